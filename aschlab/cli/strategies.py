"""`aschlab strategies`: how each role's strategy changed from game to game."""

from pathlib import Path
from typing import Annotated

import typer


def strategies(
    folder: Annotated[Path, typer.Argument(help="A run in which agents learned.")],
    role: Annotated[str | None, typer.Option(help="Only this role.")] = None,
    series: Annotated[str | None, typer.Option(help="Only this trial.")] = None,
    full: Annotated[
        bool, typer.Option("--full", help="Add the suggestions and the notes on other roles.")
    ] = False,
) -> None:
    """Show how each role's strategy changed from game to game."""
    from aschlab.core.errors import InputError, suggest
    from aschlab.memory.store import read_saved
    from aschlab.memory.strategies import KIND, histories

    found = histories(read_saved(folder, {"kind": KIND}))
    if not found:
        raise InputError(f"No strategy was learned in {folder}. Give a seat with modules `learning: true`.")
    for position, (kind, wanted) in enumerate((("series", series), ("role", role))):
        known = dict.fromkeys(place[position] for place in found)
        if wanted is not None and wanted not in known:
            raise InputError(f"No strategy belongs to the {kind} '{wanted}'. {suggest(wanted, known)}")
        found = {place: versions for place, versions in found.items() if wanted in (None, place[position])}
    for (trial, owner), versions in found.items():
        cell = versions[0]["labels"]["cell"]
        _say(f"{owner}, series {trial}" + (f" ({cell})" if cell else ""))
        for index, entry in enumerate(versions):
            labels = entry["labels"]
            when = f"after game {labels['game']}" if index else "at the start"
            _say(f"  Version {labels['version']}, {when}: {entry['text']}")
            for advice in str(labels["suggestions"]).splitlines() if full else ():
                _say(f"    Suggestion: {advice}")
            if full and labels["digest"]:
                _say(f"    Other roles: {labels['digest']}")
        _say("")


def _say(text: str) -> None:
    """Print on one line, without the control characters that a model may have written."""
    typer.echo("".join(letter if letter.isprintable() else " " for letter in text))
