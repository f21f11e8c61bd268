"""The commands that let others check a result: freeze, pack and replay."""

import sys
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from aschlab.cli.options import Folder, Models, Settings, StudyName, load_studies
from aschlab.cli.terminal import err, note, say, warn
from aschlab.core.errors import InputError


def freeze(study: StudyName, model: Models = None, settings: Settings = None) -> None:
    """Record a study's design, items, code, analysis and planned n under one hash, to preregister it."""
    from aschlab.results import preregistration

    for file, one in load_studies(study, model, settings).items():
        one.check()
        path = preregistration.frozen_path(file)
        frozen = preregistration.freeze(one.blueprint, path)
        say(f"{path}: {frozen['plan']['trials']:,} trials, frozen on {frozen['frozen'][:10]}.")
        say(f"SHA-256: {frozen['sha256']}")
    note("A hash proves no date. Lodge it, or the file, with a registry before you run the study.")


def pack(
    folder: Folder,
    output: Annotated[Path | None, typer.Option(metavar="FILE.zip", help="Default: DIR.zip.")] = None,
) -> None:
    """Write a run as one archive that anyone can check with `aschlab replay`."""
    from aschlab.replication import archive

    output = output or Path(f"{folder.resolve()}.zip")
    for sentence in archive.pack(folder, output):
        note(sentence)
    say(f"Package: {output}")


def replay(
    run: Annotated[Path, typer.Argument(metavar="DIR_OR_ZIP", help="A run folder, or what `pack` wrote.")],
    yes: Annotated[bool, typer.Option("--yes", help="Run the study's Python without asking.")] = False,
) -> None:
    """Play every trial again from its recorded replies, with no model. Status 1 if anything differs."""
    from aschlab.replication.archive import unpack
    from aschlab.replication.replay import Replay
    from aschlab.results.preregistration import FROZEN, SEALED, read_frozen
    from aschlab.study.user_code import announcing

    announced: set[str] = set()

    def announce(reference: str) -> None:
        if reference in announced:
            return
        warn(f"This runs the study's Python, {reference}, which can do whatever you can.")
        asks = not (yes or announced) and sys.stdin.isatty()
        if asks and err.input("Do you trust its author? [y/N] ", markup=False).strip().lower() not in (
            "y",
            "yes",
        ):
            raise InputError("Nothing was run. The code is in the folder study/.")
        announced.add(reference)

    with tempfile.TemporaryDirectory(prefix="aschlab-") as scratch, announcing(announce):
        check = Replay(folder := unpack(run, Path(scratch)) if run.is_file() else run)
        difference = check.first_difference()
        frozen = read_frozen(folder / FROZEN) if not difference and (folder / FROZEN).is_file() else None
    if difference:
        say(f"Different. {difference}")
        raise typer.Exit(1)
    if not check.trials:
        raise InputError(f"{run} has no finished trial to replay.")
    say(f"The same: {check.trials:,} trials, played again with no model, and {check.tables:,} saved tables.")
    if frozen and SEALED in frozen:
        say(
            f"The plan's hash is given as {frozen['sha256']}. "
            "It rests on rows that are not packed, so it was not checked."
        )
    elif frozen:
        say(f"The plan's hash is {frozen['sha256']}. Compare it with the one that was registered.")
