"""A loaded study: check it, run it, or take its graph."""

import asyncio
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from langsmith import tracing_context

from aschlab.core.errors import StudyError
from aschlab.lab.recorded import as_begun
from aschlab.models.clients import spec_of
from aschlab.models.gateway.budget import Budget
from aschlab.runner.dry_run import Forecast, dry_run
from aschlab.runner.event_loop import run_apart
from aschlab.runner.progress import Watcher
from aschlab.runner.rehearsal import rehearse
from aschlab.runner.runner import Runner, RunOptions
from aschlab.runner.trials import Graph, TrialPlayer, compile_trial
from aschlab.study.input_form import input_form
from aschlab.study.loading import Blueprint, load_blueprint, source_from

if TYPE_CHECKING:
    from aschlab.results.run import Run
    from aschlab.runner.placebo import PlaceboCheck


def load(
    study: str | Path | Mapping[str, Any], model: Any = None, *, set: Mapping[str, Any] | None = None
) -> "Study":
    """Load a study from a file, a bundled name or a dict. Raises `StudyError` with every mistake in it.

    `model` replaces the model named `subject` with a spec, a LangChain chat model, or a function from a
    list of messages to text. A list of them makes `model` a factor, and a mapping replaces models by name.
    `set` maps dotted keys to new values.
    """
    return Study(load_blueprint(source_from(study, model, set or {})))


class Study:
    """A checked study, made by `aschlab.load`."""

    def __init__(self, blueprint: Blueprint) -> None:
        self.blueprint = blueprint
        """The study as the other packages use it. Its form may change between versions."""
        self.name = blueprint.spec.name

    def __repr__(self) -> str:
        return f"<Study {self.name}: {self.blueprint.design.size:,} trials>"

    def _repr_html_(self) -> str:
        from aschlab.results.notebook import study_as_html

        return study_as_html(self.blueprint)

    def check(self, limit: int | None = None, *, people: bool = True) -> Forecast:
        """Play a sample of the trials with random answers, and forecast the run's calls, tokens and cost.

        No model is called. Raises `StudyError` with the mistakes that the sample met. With `people`, those
        include what only `aschlab serve` would meet.
        """

        async def check() -> Forecast:
            forecast = await self._forecast(RunOptions(Path(), limit).limit)
            if people:
                with tracing_context(enabled=False):
                    await rehearse(self._trials)
            return forecast

        return run_apart(check())

    def placebo(self, limit: int | None = None) -> "PlaceboCheck":
        """Play the design on subjects that ignore it, and list the headlines that find an effect anyway."""
        from aschlab.runner.placebo import check_placebo  # which needs pandas, as `check` does not

        async def check() -> "PlaceboCheck":
            forecast = await self._forecast(RunOptions(Path(), limit).limit, most=False)
            with tracing_context(enabled=False):
                return await check_placebo(self._trials, forecast)

        return run_apart(check())

    def graph(self, checkpointer: Any = None) -> Graph:
        """One trial as a compiled LangGraph graph. Its input keys, all optional, are `levels`, `item`,
        `repetition`, `model` and `seed`. Nothing that it does is saved to a run folder."""
        design = self.blueprint.design
        return compile_trial(
            self.blueprint, checkpointer, trial_for=design.trial_for, form=input_form(design)
        )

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
        batch: bool = False,
        retry_invalid: bool = False,
        report: bool = True,
        progress: bool | None = None,
    ) -> "Run":
        """Play the trials that the folder `out` lacks, and give the results.

        Args:
            out: The run folder. Default: runs/NAME.
            limit: Play at most this many trials, the same number in every cell.
            concurrency: The most calls in flight at once.
            max_cost: Stop before this call of `run` spends more US dollars.
            max_calls: Stop after this many new model calls.
            workers: Start this many local Dask workers.
            scheduler: The address of a Dask cluster to use.
            batch: Send the calls through the service's batch interface, at half price.
            retry_invalid: Play the trials that ended invalid again.
            report: Whether to write report.html into the folder.
            progress: Whether to show progress. Default: in a terminal or a notebook.

        Raises `Stopped` when a budget or an outage ends the run early; calling again resumes it.
        """
        options = RunOptions(
            self._folder(out),
            limit,
            concurrency,
            Budget(max_calls, max_cost),
            workers,
            scheduler,
            retry_invalid=retry_invalid,
            batch=batch,
        )
        self.execute(options, Watcher(progress))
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
        batch: bool = False,
        retry_invalid: bool = False,
        report: bool = True,
        progress: bool | None = None,
    ) -> "Run":
        """Do what `run` does, on the caller's event loop."""
        options = RunOptions(
            self._folder(out),
            limit,
            concurrency,
            Budget(max_calls, max_cost),
            workers,
            scheduler,
            retry_invalid=retry_invalid,
            batch=batch,
        )
        watcher = Watcher(progress)
        study = await asyncio.to_thread(self.going_on_in, options.out, watcher)
        await study._run(Runner(study._trials, options, watcher))
        return await asyncio.to_thread(_opened, options.out, report)

    def execute(self, options: RunOptions, watcher: Watcher) -> None:
        """Run for the command line. Ctrl-C lets the calls in flight finish before it is raised."""
        study = self.going_on_in(options.out, watcher)
        runner = Runner(study._trials, options, watcher)

        def wind_down() -> None:
            runner.gateway.stop("The run was interrupted.")
            with suppress(OSError):  # after SIGHUP there may be no terminal
                watcher.interrupted()

        run_apart(study._run(runner), wind_down)

    def going_on_in(self, folder: Path, watcher: Watcher) -> "Study":
        """This study, or the folder's own copy if this is a bundled study that has changed since."""
        if (copy := as_begun(self.blueprint, folder)) is None:
            return self
        watcher.warn(
            f"The bundled study {self.name} is no longer the one that {folder} began with. The run goes on "
            "with the folder's own copy, so nothing is paid for again. For the present study, give another "
            "--out."
        )
        return Study(copy)

    def default_folder(self, name: str | None = None) -> Path:
        """runs/NAME, with any replaced models in the name, so that a dry run never blocks the real one."""
        source = self.blueprint.source
        given = [*source.models, *source.named_models.values()]
        specs = [one if isinstance(one, str) else spec_of(one) for one in given]
        words = "-".join([name or self.name, *(re.sub(r"^\w+:(.*/)?", "", spec) for spec in specs)])
        return Path("runs") / re.sub(r"[^\w.]+", "-", words)[:120].strip("-.")

    def _folder(self, out: str | Path | None) -> Path:
        return Path(out).expanduser() if out else self.default_folder()

    @cached_property
    def _trials(self) -> TrialPlayer:
        return TrialPlayer(self.blueprint)

    async def _forecast(self, limit: int | None, most: bool = True) -> Forecast:
        with tracing_context(enabled=False):
            return await dry_run(self._trials, limit, most)

    async def _run(self, runner: Runner) -> None:
        rosters = (self.blueprint.roster.resolve(cell.levels) for cell in self.blueprint.design.cells)
        paid = not all(one.is_free for models in rosters for one in models.values())
        forecast = await self._forecast(runner.options.limit, most=paid and runner.watcher.may_ask)
        with tracing_context(enabled=False):  # a run sends nothing anywhere but to its models
            if paid and self.blueprint.spec.analysis and not runner.options.measure_only:
                from aschlab.runner.placebo import check_placebo

                with suppress(StudyError):  # such as a division by a bound of 0, which a model may never give
                    forecast.warnings += (await check_placebo(self._trials, forecast, quick=True)).effects
            await runner.run(forecast)


def _opened(folder: Path, report: bool) -> "Run":
    from aschlab.results.run import Run

    run = Run(folder)
    if report:
        run.report()
    return run
