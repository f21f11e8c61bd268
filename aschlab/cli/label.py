"""`aschlab label`: a person rates a run's transcripts, blind to condition."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from aschlab.core.errors import InputError

if TYPE_CHECKING:
    from aschlab.results.rating_sheet import Sheet

SKIP, BACK, QUIT = "/skip", "/back", "/quit"


def label(
    folder: Annotated[Path, typer.Argument(help="A run's folder.")],
    rater: Annotated[str, typer.Option(help="Who rates. Give each person a name of their own.")] = "rater1",
    measure: Annotated[
        str | None, typer.Option(help="A judge's measure, or one that is true or false. Default: the first.")
    ] = None,
    question: Annotated[str | None, typer.Option(help="What to ask, for a measure with no judge.")] = None,
    transcript: Annotated[
        bool, typer.Option("--transcript", help="Show the whole transcript before the judge's question.")
    ] = False,
    limit: Annotated[
        int | None, typer.Option(min=1, help="Rate only the first N of the shuffled cases.")
    ] = None,
    seed: Annotated[int, typer.Option(help="Seeds the order. Raters with one seed meet the same cases.")] = 0,
) -> None:
    """Rate transcripts, blind to condition. Each rating is saved at once; run it again to go on."""
    import aschlab
    from aschlab.results.labels import save_label
    from aschlab.results.rating_sheet import cases_of, measure_to_rate, sheet_for

    rater = rater.strip()
    if rater.casefold() in ("", "judge"):
        raise InputError(
            "Choose another --rater: it cannot be empty, and 'judge' is the study's own measure."
        )
    results = aschlab.open_run(folder).results
    name = measure_to_rate(results, measure)
    cases = cases_of(results, name, seed)[:limit]
    own = results.labels[(results.labels["rater"] == rater) & (results.labels["measure"] == name)]
    rated = set(zip(own["trial"], own["row"], strict=True))
    waiting = [case for case in cases if (case.trial, case.row) not in rated]
    total = len(cases)
    typer.echo(f"{rater} rates '{name}': {len(waiting)} of {total} left. Commands: {SKIP}, {BACK}, {QUIT}.")
    position = 0
    while position < len(waiting):
        case = waiting[position]
        sheet = sheet_for(results, name, case, question, transcript)
        if sheet is None:
            del waiting[position]
            total -= 1
            continue
        typer.echo(f"\n--- {total - len(waiting) + position + 1} of {total} ---\n{_printable(sheet.text)}")
        command, value = _ask(sheet)
        if command == QUIT:
            break
        if command is None:
            save_label(folder, rater, case.trial, name, case.row, value, sheet.judged)
            rated.add((case.trial, case.row))
        position = max(position - 1, 0) if command == BACK else position + 1
    done = sum((case.trial, case.row) in rated for case in cases)
    advice = f"`aschlab report {folder}` gives the agreement and the corrected estimates."
    if done < total:
        advice = "Run this again to go on."
    if skipped := sum((case.trial, case.row) not in rated for case in waiting[:position]):
        advice += (
            f" {skipped} were skipped: the corrected estimates take the rated cases for a random sample."
        )
    typer.echo(f"\n{rater} has rated {done} of {total}. {advice}")


def _ask(sheet: "Sheet") -> tuple[str | None, Any]:
    """Read a command or a valid answer. The end of the input quits."""
    while True:
        try:
            typed = input(f"{_printable(sheet.hint)}> ").strip()
        except EOFError:
            return QUIT, None
        if typed.casefold() in (SKIP, BACK, QUIT):
            return typed.casefold(), None
        if (value := sheet.value_of(typed)) is not None:
            return None, value
        typer.echo(f"Type {_printable(sheet.hint)}, or {SKIP}, {BACK} or {QUIT}.")


def _printable(text: str) -> str:
    """Replace the control characters that a model may have written with spaces."""
    return "".join(letter if letter.isprintable() or letter == "\n" else " " for letter in text)
