"""Plays one trial, or measures it again, and gives what the run folder keeps of it."""

from typing import Any

from langgraph.errors import GraphRecursionError

from aschlab.core.errors import Mistake, StudyError
from aschlab.graphs.context import Services
from aschlab.graphs.state import TrialState
from aschlab.graphs.steps import MOST_STEPS
from aschlab.graphs.trial import set_up
from aschlab.results.outcome import Outcome
from aschlab.runner.compiling import PROBE, closing_graph, run_graph
from aschlab.study.design import Slot
from aschlab.study.loading import Blueprint

_RECORD = (
    *("seats", "groups", "neighbors", "events", "values", "saved", "skipped"),
    *("lottery", "minds", "games", "judged"),
)
_READ = {"text": "text", "reader": "text", "logprobs": "logprobs"}


class TrialPlayer:
    """A study's graphs, compiled once."""

    def __init__(self, blueprint: Blueprint) -> None:
        self.blueprint, self.design = blueprint, blueprint.design
        self._whole = run_graph(blueprint)
        self._closing = closing_graph(blueprint)

    async def take(self, slot: Slot, services: Services, old: Outcome | None = None) -> Outcome:
        """Play a trial. Given its `old` outcome, only measure it again, and take no step."""
        if old is not None:
            return _outcome(await self._closing.ainvoke(self._unmeasured(slot, old), context=services))
        start = set_up(self.blueprint.compiled, services, _input(slot))
        try:
            return _outcome(await self._whole.ainvoke(start, context=services))
        except GraphRecursionError:
            advice = "Check the loops' `until`, or split the work into several trials."
            raise StudyError(
                Mistake(f"A trial took over {MOST_STEPS:,} steps.", ("steps",), advice)
            ) from None

    def _unmeasured(self, slot: Slot, old: Outcome) -> Any:
        def from_steps(rows: list[Any]) -> list[Any]:
            return [row for row in rows if not is_closing(row["step"])]

        said = {"events": from_steps(old.record["events"]), "answers": from_steps(old.answers)}
        start: dict[str, Any] = {
            "trial": self.design.trial_for(_input(slot)),
            "status": "running",
            "error": None,
            "loops": [],
        }
        return old.record | said | start


def is_closing(step: str) -> bool:
    return step == PROBE or step.startswith("measures.")


def _input(slot: Slot) -> TrialState:
    return TrialState(levels=slot.cell.labels, item=slot.item, repetition=slot.repetition)


def _outcome(state: dict[str, Any]) -> Outcome:
    done, answers = state["status"] == "done", state.get("answers", [])
    own = [one for one in answers if one["player"] == "model" and one["step"] != PROBE]
    typed = [one for one in own if "options" in one or not isinstance(one["value"], str | None)]
    ways = {_READ[one["read"]] for one in typed or own if one["read"] in _READ}
    return Outcome(
        trial=state["trial"]["id"],
        status=state["status"],
        error=state["error"],
        read="mixed" if len(ways) > 1 else next(iter(ways), None),
        expected=done and state["lottery"] is not None,
        measures=state["measures"] if done else {},
        rows=state["rows"] if done else [],
        answers=answers,
        record={key: state.get(key, []) for key in _RECORD},
    )
