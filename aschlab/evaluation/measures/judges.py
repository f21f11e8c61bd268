"""Works out one row's value, by a judge model or an encoder."""

from typing import Any

from aschlab.core.errors import Key, TrialError
from aschlab.core.templates import as_text
from aschlab.evaluation.measures import discriminators
from aschlab.evaluation.measures.per_row import Row
from aschlab.evaluation.measures.spec import MeasureSpec
from aschlab.graphs.ask_from_spec import judge_from
from aschlab.graphs.driver import judge
from aschlab.graphs.node import Node
from aschlab.graphs.steps import JudgeStep
from aschlab.graphs.turns import InvalidAnswer

_SUPPORTED: dict[str, Any] = {"text": "{{ question }}", "choice": ["Yes", "No"], "show": "hidden"}


async def by_model(node: Node, spec: MeasureSpec, key: Key, row: Row) -> Any:
    """Get a row's value from a judge or an encoder. If that fails, only the value is lost."""
    name = str(key[-1])
    if spec.judge:
        return await _verdict(node, spec, key, name, row.bound)
    model = node.model_name(node.render(spec.model, (*key, "model"), **row.bound), (*key, "model"))
    written = getattr(spec, spec.way)
    given = node.render(written if spec.similarity else dict(written), (*key, spec.way), **row.bound)
    if spec.similarity:
        caller = node.caller(module="similarity")
        first, second = await caller.embed(node.models[model], map(as_text, given))
        return sum(a * b for a, b in zip(first, second, strict=True))
    step = JudgeStep(judge=model, read=spec.read if "read" in spec.model_fields_set else "auto", **_SUPPORTED)
    parts: list[Node] = []

    async def supports(statement: str, context: str) -> bool | None:
        parts.append(part := node.aside(node.place.step, (*node.place.loop, len(parts) + 1)))
        question = node.prompts.render("supported", statement=statement, context=context)
        verdict = await _verdict(part, step, key, name, {"question": question})
        return None if verdict is None else bool(verdict == "Yes")

    if spec.consistency:
        score = await discriminators.consistency(supports, as_text(given["text"]), given["samples"])
    else:
        score = await discriminators.facts_kept(supports, as_text(given["text"]), given["facts"])
    node.gather(parts)
    return score


async def _verdict(node: Node, spec: Any, key: Key, name: str, bound: dict[str, Any]) -> Any:
    try:
        answer = await judge(node, judge_from(node, spec, key, name, **bound))
    except InvalidAnswer:
        return None
    except TrialError as error:
        node.services.gateway.warn(f"The measure {name} is missing in some trials. {error}")
        return None
    return answer.value if answer else None
