"""The closing probe: did the subject see what was being tested?"""

import re

from aschlab.core.answers import SUSPECTED
from aschlab.core.errors import TrialError
from aschlab.core.questions import Text
from aschlab.core.templates import as_text
from aschlab.evaluation.measures.spec import ProbeSpec
from aschlab.graphs.ask import SKIP, Asking, put
from aschlab.graphs.node_context import NodeContext


async def ask_probe(probe: ProbeSpec, node: NodeContext) -> None:
    """Ask the closing probe. With no reply, `suspected` is missing and the trial keeps its measures."""
    text = as_text(node.render(probe.text, ("probe", "text"))) or node.prompts.render("probe")
    texts = dict.fromkeys(node.seats_in(probe.ask, ("probe", "ask")), text)
    asking = Asking(texts, Text(), heard_by=[], together=True, fallback=lambda *_: SKIP, name="probe")
    minds = node.state["minds"]
    try:
        replies = [answer.value for answer in (await put(node, asking)).values()]
    except TrialError:
        replies = []
    telling = re.compile("|".join(rf"(?<![a-z]){re.escape(word)}" for word in probe.keywords), re.IGNORECASE)
    suspected = any(map(telling.search, replies)) if replies else None
    # The probe leaves no trace in an agent, so that measuring again asks it the same and pays nothing.
    node.change(minds=minds, measures={**node.state["measures"], SUSPECTED: suspected})
