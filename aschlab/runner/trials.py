"""Compiles a study's graphs, and plays trials on them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, Protocol

from langgraph.graph.state import CompiledStateGraph

from aschlab.agents.tools.toolbox import close_tools
from aschlab.core.concurrency import all_of
from aschlab.core.errors import StudyError
from aschlab.core.langgraph_compat import direct_entry
from aschlab.core.version import __version__
from aschlab.evaluation.measures.evaluate import take_measures
from aschlab.evaluation.measures.probe import ask_probe
from aschlab.evaluation.measures.spec import names_in
from aschlab.graphs.node_functions import Work
from aschlab.graphs.services import RunServices
from aschlab.graphs.state import MEASURE, TrialState
from aschlab.graphs.steps import MOST_NODES
from aschlab.graphs.trial import build_trial, set_up
from aschlab.models.backend import Postponed
from aschlab.results.outcome import Outcome
from aschlab.results.upgrade import is_whole
from aschlab.study.design import Slot
from aschlab.study.loading import Blueprint

Graph = CompiledStateGraph[TrialState, Any, Any, Any]

PROBE = "probe"

_RECORD = (
    "seats", "groups", "neighbors", "events", "values", "saved", "skipped", "lottery", "minds",
    "games", "judged", "replaced", "about", "rewired", "recorded", "doubts", "doubted",
)  # fmt: skip
_READ = {"text": "text", "reader": "text", "json": "json", "tools": "tools", "logprobs": "logprobs"}


def compile_trial(blueprint: Blueprint, checkpointer: Any, **options: Any) -> Graph:
    """Compile a study's graph. The options are those of `build_trial`."""
    spec = blueprint.spec
    closing: dict[str, Work] = {MEASURE: partial(take_measures, spec.measures)}
    if spec.probe:
        closing[PROBE] = partial(ask_probe, spec.probe, people_go_on=spec.people.items > 1)
    graph = build_trial(blueprint.compiled, spec.steps, closing, **options).compile(
        checkpointer, name=spec.name
    )
    return graph.with_config(recursion_limit=MOST_NODES)


class Recorder(Protocol):
    """Keeps track of the trials that `TrialPlayer.play_all` plays."""

    @property
    def stopped(self) -> bool: ...

    async def begin(self, slot: Slot) -> Outcome | None:
        """Load the trial's recorded replies. Give its outcome if it only has to be measured again."""

    def finish(self, slot: Slot, outcome: Outcome) -> None: ...

    def postpone(self, slot: Slot, reason: Postponed) -> None: ...

    def fail(self, error: StudyError) -> None: ...

    def stop(self, error: Exception) -> None: ...

    def release(self, slot: Slot) -> None: ...


class TrialPlayer:
    """Plays a study's trials with no checkpointer, not even that of a user's graph that calls `arun`."""

    def __init__(self, blueprint: Blueprint) -> None:
        self.blueprint, self.design = blueprint, blueprint.design
        self._whole = direct_entry(compile_trial(blueprint, False))
        self._closing = direct_entry(compile_trial(blueprint, False, play=False))
        self._looks_back = any("then" in names_in(one) for one in blueprint.spec.measures.values())

    async def play_all(
        self, slots: Iterator[Slot], width: int, services: RunServices, recorder: Recorder
    ) -> None:
        """Play `width` trials at a time. An error goes to the recorder, so the calls in flight can finish."""

        async def work() -> None:
            while not recorder.stopped and (slot := next(slots, None)):
                try:
                    recorder.finish(slot, await self.take(slot, services, await recorder.begin(slot)))
                except Postponed as reason:
                    recorder.postpone(slot, reason)
                except StudyError as error:
                    recorder.fail(error)
                except Exception as error:
                    recorder.stop(error)
                finally:
                    recorder.release(slot)

        await all_of(work() for _ in range(width))

    async def steps_of(self, slot: Slot, services: RunServices) -> Outcome:
        """Play a trial's steps, and take no measure."""
        start = set_up(self.blueprint.compiled, services, self.design.trial_at(slot))
        try:
            return _outcome(await self._steps.ainvoke(start, context=services))
        finally:
            await close_tools(services.journal, slot.id)

    @cached_property
    def _steps(self) -> Graph:
        async def nothing(_node: Any) -> None:
            pass

        graph = build_trial(self.blueprint.compiled, self.blueprint.spec.steps, {MEASURE: nothing}).compile(
            False
        )
        return graph.with_config(recursion_limit=MOST_NODES)

    async def take(self, slot: Slot, services: RunServices, old: Outcome | None = None) -> Outcome:
        """Play a trial. Given its `old` outcome, only measure it again, and take no step."""
        trial = self.design.trial_at(slot)
        if old is not None and (is_whole(old.record) or not self._looks_back):  # or it is replayed
            old = unmeasured(old)
            start: Any = old.record | {"answers": old.answers, "error": old.error}
            start |= {"trial": trial, "status": "running", "loops": [], "own_orders": False}
            start |= {"status": "invalid", "cause": old.cause} if old.status == "invalid" else {}
            start |= {"forgot": old.record.get("forgot", {}), "table": {}}
            graph = self._closing
        else:
            start, graph = set_up(self.blueprint.compiled, services, trial), self._whole
        try:
            end = await graph(start, services)
        finally:
            await close_tools(services.journal, trial["id"])
        await services.store.flush()
        return _outcome(end)


def unmeasured(old: Outcome) -> Outcome:
    """A finished trial without what its measures and its probe added."""
    events, answers = (
        [row for row in rows if not is_closing(row["step"])] for rows in (old.record["events"], old.answers)
    )
    return replace(old, measures={}, rows=[], answers=answers, record=old.record | {"events": events})


def is_closing(step: str) -> bool:
    return step == PROBE or step.startswith("measures.")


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
        rows=state.get("rows", []),
        answers=answers,
        record={key: state[key] for key in (*_RECORD, *["forgot"] * bool(state.get("forgot")))}
        | {"version": state.get("version", __version__)},
        cause=state.get("cause"),
    )
