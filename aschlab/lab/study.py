"""A loaded study: check it, run it, or take its graph."""

import asyncio
import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from langsmith import tracing_context

from aschlab.models.budget import Budget
from aschlab.models.spec import spec_of
from aschlab.results.tables import Run
from aschlab.runner.compiling import Graph, trial_graph
from aschlab.runner.dry_run import Forecast, dry_run
from aschlab.runner.event_loop import run_apart
from aschlab.runner.progress import Watcher
from aschlab.runner.runner import Runner, RunOptions
from aschlab.runner.trials import TrialPlayer
from aschlab.study.loading import Blueprint, load_blueprint, source_from


def load(
    study: str | Path | Mapping[str, Any], model: Any = None, *, set: Mapping[str, Any] | None = None
) -> "Study":
    """Load a study from a file, a bundled name or a dict. Raises `StudyError` with every mistake in it.

    `model` replaces the model named `subject` with a spec or a LangChain chat model. A list of them makes
    `model` a factor, and a mapping replaces models by name. `set` maps dotted keys to new values.
    """
    return Study(load_blueprint(source_from(study, model, set or {})))


class Study:
    """Made by `aschlab.load`."""

    def __init__(self, blueprint: Blueprint) -> None:
        self._blueprint = blueprint
        self.name = blueprint.spec.name

    def __repr__(self) -> str:
        return f"<Study {self.name}: {self._blueprint.design.size:,} trials>"

    def graph(self, checkpointer: Any = None) -> Graph:
        """One trial as a compiled LangGraph graph. Its input keys, all optional, are `levels`, `item`,
        `repetition`, `model` and `seed`. Nothing that it does is saved to a run folder."""
        return trial_graph(self._blueprint, checkpointer)

    def run(
        self,
        out: str | Path | None = None,
        *,
        limit: int | None = None,
        concurrency: int | None = None,
        max_cost: float | None = None,
        max_calls: int | None = None,
        workers: int | None = None,
        scheduler: str | None = None,
        report: bool = True,
    ) -> Run:
        """Play the trials that the folder `out` lacks, and write its report.

        Raises `Stopped` when a budget or an outage ends the run early; calling again resumes it.
        """
        options = self._options(out, limit, concurrency, max_cost, max_calls, workers, scheduler)
        execute(self, options, Watcher())
        return _opened(options.out, report)

    async def arun(
        self,
        out: str | Path | None = None,
        *,
        limit: int | None = None,
        concurrency: int | None = None,
        max_cost: float | None = None,
        max_calls: int | None = None,
        workers: int | None = None,
        scheduler: str | None = None,
        report: bool = True,
    ) -> Run:
        """`run` on the caller's event loop."""
        options = self._options(out, limit, concurrency, max_cost, max_calls, workers, scheduler)
        await self._run(Runner(self._trials, options, Watcher()))
        return await asyncio.to_thread(_opened, options.out, report)

    @cached_property
    def _trials(self) -> TrialPlayer:
        return TrialPlayer(self._blueprint)

    async def _forecast(self, limit: int | None) -> Forecast:
        with tracing_context(enabled=False):
            return await dry_run(self._trials, limit)

    async def _run(self, runner: Runner) -> None:
        forecast = await self._forecast(runner.options.limit)
        with tracing_context(enabled=False):  # a run sends nothing anywhere but to its models
            await runner.run(forecast)

    def _options(
        self,
        out: str | Path | None,
        limit: int | None,
        concurrency: int | None,
        max_cost: float | None,
        max_calls: int | None,
        workers: int | None,
        scheduler: str | None,
    ) -> RunOptions:
        folder = Path(out).expanduser() if out else default_folder(self)
        return RunOptions(folder, limit, concurrency, Budget(max_calls, max_cost), workers, scheduler)


def default_folder(study: Study, name: str | None = None) -> Path:
    """runs/NAME, with any replaced models in the name, so that a dry run never blocks the real one."""
    source = study._blueprint.source
    given = [*source.models, *source.named_models.values()]
    specs = [one if isinstance(one, str) else spec_of(one) for one in given]
    models = [re.sub(r"^\w+:(.*/)?", "", spec) for spec in specs]
    return Path("runs") / re.sub(r"[^\w.]+", "-", "-".join([name or study.name, *models]))[:120].strip("-.")


def forecast_of(study: Study, limit: int | None = None) -> Forecast:
    return run_apart(study._forecast(limit))


def execute(study: Study, options: RunOptions, watcher: Watcher) -> None:
    """Run to the end. Ctrl-C lets the calls in flight land before it is raised."""
    runner = Runner(study._trials, options, watcher)

    def wind_down() -> None:
        watcher.interrupted()
        runner.gateway.stop("The run was interrupted.")

    run_apart(study._run(runner), wind_down)


def _opened(folder: Path, report: bool) -> Run:
    run = Run(folder)
    if report:
        run.report()
    return run
