"""Runs one trial's graph with a stand-in model in this process, and keeps its calls."""

import asyncio
import itertools
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from aschlab.core.journal import MemoryJournal
from aschlab.core.questions import Text
from aschlab.evaluation.measures.evaluate import take_measures
from aschlab.graphs.services import RunServices
from aschlab.graphs.trial import build_trial
from aschlab.memory import open_store
from aschlab.models.backends.random import RandomBackend
from aschlab.models.gateway.gateway import ModelGateway
from aschlab.study.loading import load_blueprint, source_from

MODULES = ["profile", "memory", "analysis", "planning", "action", "response"]
AGENT = {"model": "subject", "modules": MODULES, "memory": {"encoder": "encoder"}}
BASELINE = {"model": "subject", "agent": "baseline", "memory": {"encoder": "encoder"}}
MODELS = {"subject": "random", "encoder": "random"}
BOT = {"bot": "rule_based"}
EXAMPLES = Path(__file__).parents[1] / "examples"
WEREWOLF = EXAMPLES.parent / "aschlab/configs/werewolf.yaml"
STARTER = EXAMPLES.parent / "aschlab/study/starter_game.yaml"


class Marking(RandomBackend):
    """Each free-text reply is a word of its own (mark1x, mark2x, ...), so it can be traced wherever it goes.
    `say(prompt)` may give another reply, or raise."""

    def __init__(self, say=None):
        super().__init__()
        self._say_instead, self._numbers = say, itertools.count(1)

    async def answer(self, request):
        reply = await super().answer(request)
        if request.kind == "embed":
            return reply
        said = self._say_instead and self._say_instead("\n".join(m["content"] for m in request.prompt))
        if said is None and request.kind == "generate" and isinstance(request.question, Text | None):
            said = f"mark{next(self._numbers)}x"
        return reply if said is None else replace(reply, text=said)


@dataclass
class Played:
    state: dict
    calls: list

    def of(self, module=None, seat=None, game=None, kind=None):
        return [
            call
            for call in self.calls
            if module in (None, call.key.module)
            and seat in (None, call.key.seat)
            and kind in (None, call.kind)
            and (game is None or call.key.loop[:1] == (game,))
        ]

    def seat_of(self, role, game=1):
        return next(seat for seat, held in self.state["games"][game - 1]["roles"].items() if held == role)


def prompt_of(call):
    return "\n".join(message["content"] for message in call.request.get("messages", ()))


def graph_of(study, **settings):
    blueprint = load_blueprint(source_from(study, None if isinstance(study, dict) else "random", settings))
    return build_trial(
        blueprint.compiled,
        blueprint.spec.steps,
        {"measure": partial(take_measures, blueprint.spec.measures)},
        trial_for=blueprint.design.trial_for,
    ).compile()


def played(study, say=None, given=None, settings=None):
    async def go():
        backend = Marking(say)
        gateway, journal, store = (
            ModelGateway(open_backend=lambda _: backend),
            MemoryJournal(),
            open_store(None),
        )
        try:
            state = await graph.ainvoke(given or {}, context=RunServices(gateway, journal, store))
        finally:
            await gateway.close()
            await store.close()
        return Played(state, list(journal.calls.values()))

    graph = graph_of(study, **settings or {})
    return asyncio.run(go())


def avalon(good, evil, **game):
    return {"models": MODELS, "game": {"rules": "avalon", **game}, "seats": {"good": good, "evil": evil}}
