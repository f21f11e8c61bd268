"""Cuts a dry run's `until` loops short, since random answers may never meet their condition."""

from dataclasses import dataclass, field
from typing import NamedTuple

from aschlab.graphs.scope import Scope

MOST_PASSES = 100
_ENOUGH_ANSWERS = 150  # in a trial. From then on a loop gets only its fewest passes
_FEWEST_PASSES, _FEWEST_WITH_MODELS = 2, 7  # a model's prompt needs some passes to show how it grows


class Cut(NamedTuple):
    step: str
    outer: tuple[int, ...]  # the passes of the loops around it
    played: int
    passes: int


@dataclass
class ShortLoops:
    ignores_until: bool = False  # so that the forecast can count the most calls
    most_passes: int = MOST_PASSES
    cuts: list[Cut] = field(default_factory=list)
    ended_early: bool = False  # some `until` held

    def ends(self, scope: Scope, until: bool) -> bool:
        """Whether a loop ends here, before its last pass."""
        state, loop = scope.state, scope.state["loops"][-1]
        if until:
            self.ended_early = True
            return True
        has_models = any(seat["model"] for seat in state["seats"].values())
        played, fewest = loop["index"] + 1, _FEWEST_WITH_MODELS if has_models else _FEWEST_PASSES
        if played < self.most_passes and (played < fewest or len(state["answers"]) < _ENOUGH_ANSWERS):
            return False
        self.cuts.append(Cut(loop["step"], scope.place.loop[:-1], played, len(loop["elements"])))
        return True
