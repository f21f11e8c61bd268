"""Plays a design, for free, on subjects that ignore it, and says which headline finds an effect anyway."""

import asyncio
import tempfile
from contextlib import AsyncExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from aschlab.evaluation.measures.spec import names_in
from aschlab.evaluation.placebo import Tested, false_effects, tested_entries, tests_in
from aschlab.graphs.placebo_players import Placebo
from aschlab.graphs.services import RunServices
from aschlab.models.backends.random import RandomBackend
from aschlab.models.gateway.gateway import ModelGateway
from aschlab.report.formatting import in_words, p_value, span
from aschlab.results.folder import OpenFolder
from aschlab.results.tables import FolderReader
from aschlab.runner.forecast import Forecast
from aschlab.runner.progress import Tally
from aschlab.runner.session import RunSession
from aschlab.runner.trials import TrialPlayer
from aschlab.study.loading import Blueprint

SUBJECTS: dict[Placebo, str] = {
    "lot": "answers by lot",
    "first": "always takes the first option or the lowest number",
    "last": "always takes the last option or the highest number",
}
MOST_TRIALS, MOST_ANSWERS = 1_000, 20_000  # for each subject. Of more, an even part of each cell is played
QUICK_TRIALS, QUICK_ANSWERS = 300, 1_000
LEAST_IN_A_CELL = 10  # trials, for a sample to be worth playing


@dataclass
class PlaceboCheck:
    """What `check --placebo` found."""

    trials: int = 0
    """How many each of the three subjects played."""
    tests: int = 0
    effects: list[str] = field(default_factory=list)
    """A sentence for each test that showed an effect."""


async def check_placebo(trials: TrialPlayer, forecast: Forecast, quick: bool = False) -> PlaceboCheck:
    """With `quick`, a design is left unchecked if not even a fair sample of it is small."""
    analysis, design = trials.blueprint.spec.analysis, trials.design
    fitting = int((QUICK_ANSWERS if quick else MOST_ANSWERS) / max(forecast.answers_in_a_trial, 1))
    least = min(LEAST_IN_A_CELL * forecast.cells, forecast.trials)
    if not tested_entries(analysis) or (quick and fitting < least):
        return PlaceboCheck()
    limit = min(max(min(fitting, QUICK_TRIALS if quick else MOST_TRIALS), least), forecast.trials)
    trials = TrialPlayer(_with_tested_measures(trials.blueprint))
    with tempfile.TemporaryDirectory(prefix="aschlab-") as scratch:
        for placebo in SUBJECTS:
            await _play(trials, placebo, Path(scratch, placebo), limit)
        runs = ((words, FolderReader(Path(scratch, placebo))) for placebo, words in SUBJECTS.items())
        tests = await asyncio.to_thread(
            lambda: tests_in(analysis, {words: run.results for words, run in runs})
        )
    return PlaceboCheck(design.within(limit), len(tests), list(map(_in_words, false_effects(tests))))


def _with_tested_measures(blueprint: Blueprint) -> Blueprint:
    """Leave out the probe and the measures that no tested entry needs, since judges take most of the time."""
    spec = blueprint.spec
    entries = (spec.analysis[position] for position in tested_entries(spec.analysis))
    needed = {name for one in entries for _, name in (*one.measures(), *one.columns_or_measures())}
    for name, measure in reversed(spec.measures.items()):
        needed |= names_in(measure) if name in needed else set()
    measures = {name: measure for name, measure in spec.measures.items() if name in needed}
    spec = spec.model_copy(update={"measures": measures, "probe": None})
    return replace(blueprint, spec=spec, design=replace(blueprint.design, looks=None))


async def _play(trials: TrialPlayer, placebo: Placebo, path: Path, limit: int) -> None:
    """Judges and encoders answer at random."""
    gateway = ModelGateway(open_backend=lambda _: RandomBackend(), warn=lambda _: None)
    wanted = trials.design.within(limit)
    async with AsyncExitStack() as closing:
        folder = await asyncio.to_thread(OpenFolder, path, trials.blueprint)
        closing.callback(folder.close)
        await asyncio.to_thread(folder.begin, limit, [])
        session = await RunSession.open(
            trials.blueprint, folder, gateway, {}, Tally(gateway.spent, wanted), closing
        )
        services = RunServices(gateway, session.journal, session.store, placebo=placebo)
        await trials.play_all(session.in_order(trials.design.slots(limit)), 1, services, session)
        if ending := session.ending(wanted):
            raise ending


def _in_words(test: Tested) -> str:
    entry, row = test.entry, test.row
    rate = entry.kind != "number" and entry.analysis.family != "logit"
    group = in_words({name: row[name] for name in entry.by if name in row})
    effect = span(test.effect, None, None, rate, True)[0] + " points" * rate
    what = f"against {test.against}" if test.against else f"in the term {row['term']}"
    evidence = f"p {'' if test.p < 0.001 else '= '}{p_value(test.p)}" if test.p else "every time"
    return (
        f"analysis.{entry.position} ({entry.analysis.title or entry.analysis.measure}) finds an "
        f"effect in a subject that {test.subject}: {effect}{f' for {group}' * bool(group)} {what} "
        f"({evidence}). Look for what differs there besides the treatment. If the effect follows from the "
        "design, give the entry `mechanical: true`."
    )
