"""The closing probe: did the subject see what was being tested?"""

import re

from aschlab.agents.human.browser import KIND
from aschlab.core.answers import SUSPECTED
from aschlab.core.errors import TrialError
from aschlab.core.templates import as_text
from aschlab.evaluation.measures.spec import ProbeSpec
from aschlab.games.moves import Ask
from aschlab.graphs.driver import TrialTable
from aschlab.graphs.node import Node


async def ask_probe(probe: ProbeSpec, node: Node, people_go_on: bool = False) -> None:
    """Ask the closing probe. With no reply, `suspected` is missing and the trial keeps its measures.

    With `people_go_on`, a person may play several trials, and is asked only after the last.
    """
    text = as_text(node.render(probe.text, ("probe", "text"))) or node.prompts.render("probe")
    texts = dict.fromkeys(node.seats_in(probe.seats(node.study.game is not None), ("probe", "ask")), text)
    others = {seat: text for seat in texts if node.state["seats"][seat]["player"] != "human"}
    if people_go_on and others != texts and not await _is_peoples_last(node):
        texts = others
    ask = Ask(list(texts), texts, heard_by=[], together=True, fallback="skip", name="probe")
    minds = node.state["minds"]
    try:
        replies = list((await TrialTable(node).ask(node.place, ask)).values())
    except TrialError:
        replies = []
    telling = re.compile("|".join(rf"(?<![a-z]){re.escape(word)}" for word in probe.keywords), re.IGNORECASE)
    suspected = any(map(telling.search, replies)) if replies else None
    # The probe leaves no trace in an agent, so that measuring again asks it the same and pays nothing.
    node.change(minds=minds, measures={**node.state["measures"], SUSPECTED: suspected})


async def _is_peoples_last(node: Node) -> bool:
    """Journaled, since a replay has no room to ask."""

    async def look() -> dict[str, bool]:
        return {"last": node.services.room is None or node.services.room.is_last}

    return bool((await node.caller().remember(KIND, {}, look))["last"])
