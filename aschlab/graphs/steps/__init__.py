"""The steps of a study. Each kind is one class, which holds its keys and runs as one LangGraph node."""

from typing import TYPE_CHECKING, Annotated, Any, Union

from pydantic import BeforeValidator, Discriminator, Tag

from aschlab.core.errors import suggest
from aschlab.graphs.steps.actions import ActionSpec
from aschlab.graphs.steps.asks import AskStep, JudgeStep
from aschlab.graphs.steps.base import MOST_NODES, MOST_STEPS, Step, add_steps, around, subgraph_of, walk
from aschlab.graphs.steps.flow import BranchStep, EndStep, ForgetStep, GoStep, OutStep, PlayStep
from aschlab.graphs.steps.groups import GroupsStep
from aschlab.graphs.steps.repeat import BlockStep, RepeatStep
from aschlab.graphs.steps.simple import RecordStep, SetStep, TellStep, TopologyStep

__all__ = [
    "MOST_NODES",
    "MOST_STEPS",
    "STEP_KINDS",
    "AnyStep",
    "AskStep",
    "BlockStep",
    "BranchStep",
    "EndStep",
    "GoStep",
    "JudgeStep",
    "PlayStep",
    "Step",
    "add_steps",
    "around",
    "subgraph_of",
    "walk",
]

STEP_KINDS: dict[str, type[Step]] = {
    "out": OutStep,  # which may hold a `tell`
    "tell": TellStep,
    "ask": AskStep,
    "judge": JudgeStep,
    "set": SetStep,
    "record": RecordStep,
    "repeat": RepeatStep,
    "groups": GroupsStep,
    "topology": TopologyStep,
    "forget": ForgetStep,
    "end": EndStep,
    "go": GoStep,
    "play": PlayStep,
    "branch": BranchStep,
    "steps": BlockStep,  # with no other kind
}
"""The key that marks each kind of step."""


def _kind_of(step: Any) -> str | None:
    keys = step if isinstance(step, dict) else type(step).model_fields
    return next((f"<{kind}>" for kind in STEP_KINDS if kind in keys), None)


def _is_one_step(step: Any) -> Any:
    if not isinstance(step, dict):
        raise ValueError(f"A step is a mapping such as `tell: Hello`, but this is {step!r}.")
    kinds = [kind for kind in STEP_KINDS if kind in step and not (kind == "tell" and "out" in step)]
    if len(kinds) > 1 + ("steps" in kinds):
        raise ValueError(f"This step has both {' and '.join(kinds[:2])}. Start a new step with a dash.")
    if not kinds:
        hints = [suggest(key, STEP_KINDS) for key in step]
        near = next((hint for hint in hints if hint.startswith("Did")), "")
        raise ValueError(f"A step needs one of {', '.join(STEP_KINDS)}. {near}".strip())
    return step


if TYPE_CHECKING:
    AnyStep = Step
else:
    _tagged = tuple(Annotated[kind, Tag(f"<{key}>")] for key, kind in STEP_KINDS.items())
    AnyStep = Annotated[Union[_tagged], Discriminator(_kind_of), BeforeValidator(_is_one_step)]  # noqa: UP007

for _kind in ({"action": ActionSpec} | STEP_KINDS).values():
    _kind.model_rebuild(_types_namespace={"AnyStep": AnyStep})
