"""The commands that read a run folder: report, show and export."""

from enum import StrEnum
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import typer

from aschlab.cli.options import Folder
from aschlab.cli.terminal import DRY_RUN, say, warn
from aschlab.core.errors import InputError, suggest


class Format(StrEnum):
    csv = "csv"
    jsonl = "jsonl"
    parquet = "parquet"


def report(
    folders: Annotated[
        list[Path], typer.Argument(metavar="DIR...", help="Run folders, or a folder of them.")
    ],
    output: Annotated[Path | None, typer.Option(help="Default: report.html in the first folder.")] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Pay for many new judge calls without asking.")] = False,
) -> None:
    """Write the HTML report of one run or several. Edits to a study's measures and analysis are taken up."""
    from aschlab.cli.progress import TerminalWatcher
    from aschlab.cli.summary import print_between_runs, print_summary
    from aschlab.lab.remeasure import refresh
    from aschlab.results.manifest import runs_in
    from aschlab.results.run import Run, report_on

    runs = []
    for folder in dict.fromkeys(inner for given in folders for inner in runs_in(given)):
        refresh(folder, TerminalWatcher(yes, []))
        runs.append(Run(folder))
        print_summary(runs[-1])
    print_between_runs(runs)
    say(f"Report: {report_on(runs, output or folders[0] / 'report.html')}")


def show(
    folder: Folder,
    trial: Annotated[str, typer.Argument(help="A trial's id, the start of one, or its number from 1.")] = "1",
    seat: Annotated[
        str | None, typer.Option("--as", metavar="SEAT", help="Only what this seat heard.")
    ] = None,
) -> None:
    """Print what was said in a trial, or only what one seat heard of it."""
    from aschlab.cli.transcript import print_transcript
    from aschlab.results.run import Run

    run = Run(folder)
    print_transcript(run, _find_trial(run.trials, trial), seat)


def _find_trial(trials: Any, written: str) -> dict[str, Any]:
    if written.isdecimal() and len(written) < 8 and 1 <= int(written) <= len(trials):
        found = trials.iloc[[int(written) - 1]]
    else:
        found = trials[trials["trial"].str.startswith(written)]
    if len(found) != 1:
        problem = "No trial's id begins" if found.empty else f"{len(found)} trials' ids begin"
        raise InputError(
            f"{problem} with '{written}'. Give an id from the trials table, or 1 to {len(trials)}."
        )
    return dict(found.to_dict("records")[0])


def export(
    folder: Folder,
    table: Annotated[
        str,
        typer.Option(
            help="trials, measures, answers, events, calls, estimates, contrasts, tests, coefficients, "
            "likeness, wordings, ratings, meetings, reliability, labels, participants, texts or bonuses."
        ),
    ] = "trials",
    format: Annotated[Format | None, typer.Option(help="Default: by the output's ending, else csv.")] = None,
    output: Annotated[Path | None, typer.Option(help="Default: stdout.")] = None,
) -> None:
    """Write one of a run's tables."""
    import pandas as pd

    from aschlab.report.export import write_table
    from aschlab.results.bonuses import payments
    from aschlab.results.run import TABLES, Run
    from aschlab.results.tables import CALL_TYPES

    if table not in TABLES:
        raise InputError(f"There is no table '{table}'. {suggest(table, TABLES)}")
    ending = output.suffix.lower().removeprefix(".") if output else ""
    chosen: Any = (format or Format.__members__.get(ending, Format.csv)).value
    if table == "bonuses":  # with the platform's ids, which no other table has
        lines = pd.DataFrame(payments(folder.expanduser(), warn), columns=["id", "amount"])
        return write_table(
            lines if chosen == "csv" else lines.astype({"amount": float}), chosen, output, header=False
        )
    run = Run(folder)
    parts = run.calls_in_parts() if table == "calls" else iter([getattr(run, table)])
    if "dry_run" in (first := next(parts)):
        warn(DRY_RUN)
    write_table(chain([first], parts) if table == "calls" else first, chosen, output, CALL_TYPES)
