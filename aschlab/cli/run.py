"""`aschlab run`."""

from pathlib import Path
from typing import Annotated

import typer

from aschlab.cli.options import Limit, Models, Settings, load_recorded, load_studies
from aschlab.cli.terminal import say
from aschlab.core.errors import Stopped, StudyError
from aschlab.core.journal import DiskFull


def run(
    study: Annotated[
        str,
        typer.Argument(
            metavar="STUDY",
            help="A file, a bundled name (asch), a folder (cogmir), or a run folder to go on with.",
        ),
    ],
    model: Models = None,
    settings: Settings = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The run folder. Default: runs/NAME.")
    ] = None,
    limit: Limit = None,
    concurrency: Annotated[int | None, typer.Option(min=1, help="The most calls in flight at once.")] = None,
    max_cost: Annotated[
        float | None, typer.Option(min=0, metavar="USD", help="Stop before this command spends more.")
    ] = None,
    max_calls: Annotated[int | None, typer.Option(min=0, help="Stop after this many new calls.")] = None,
    workers: Annotated[int | None, typer.Option(min=1, help="Start this many local Dask workers.")] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Use this Dask cluster.")] = None,
    batch: Annotated[
        bool,
        typer.Option("--batch", help="Use the service's batch interface: half price, up to a day a step."),
    ] = False,
    retry_invalid: Annotated[
        bool, typer.Option("--retry-invalid", help="Play invalid trials again.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Start a large paid run without asking.")] = False,
) -> None:
    """Run a study and print its effect. The same command again resumes it."""
    from aschlab.cli.progress import TerminalWatcher
    from aschlab.cli.summary import print_summary
    from aschlab.models.gateway.budget import Budget
    from aschlab.results.run import Run, report_on
    from aschlab.runner.runner import RunOptions

    root = Path(study).expanduser()
    if not (folders := load_recorded(study, out, model, settings)):
        studies = load_studies(study, model, settings)
        several = len(studies) > 1
        most_replaced = max(studies.values(), key=lambda one: len(one.blueprint.source.named_models))
        root = out or most_replaced.default_folder(Path(study).name if several else None)
        folders = {one: root / file.stem if several else root for file, one in studies.items()}
    # Every study of a folder is tried, and priced, before the first call is made.
    later = {one: one.check(limit, people=False) for one in list(folders)[1:]}
    unstarted = [forecast for one, forecast in later.items() if not folders[one].exists()]
    watcher = TerminalWatcher(yes or max_cost is not None or max_calls is not None, unstarted)
    budget = Budget(max_calls, max_cost)
    runs: list[Run] = []
    ending: Exception | None = None
    for one, folder in folders.items():
        watcher.title, watcher.started = one.name, False
        try:
            one.execute(
                RunOptions(
                    folder,
                    limit,
                    concurrency,
                    budget,
                    workers,
                    scheduler,
                    retry_invalid=retry_invalid,
                    batch=batch,
                ),
                watcher,
            )
        except (Stopped, StudyError) as error:
            if not watcher.started or isinstance(error, DiskFull):
                raise
            ending = error
        runs.append(Run(folder))
        print_summary(runs[-1])
        if ending:
            break
    try:
        say(f"Report: {report_on(runs, root / 'report.html')}")
    finally:
        if ending:  # it says more than a report that could not be written for the same reason
            raise ending
