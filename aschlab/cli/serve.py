"""`aschlab serve`."""

import json
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from aschlab.cli.options import Models, Settings, load_recorded, load_study
from aschlab.cli.terminal import note, say, warn
from aschlab.core.errors import InputError


def serve(
    study: Annotated[
        str,
        typer.Argument(metavar="STUDY", help="A file, a bundled name (asch), or a folder that was served."),
    ],
    people: Annotated[
        list[str] | None, typer.Option(metavar="SEAT", help="Put people in this seat, group, side or role.")
    ] = None,
    model: Models = None,
    settings: Settings = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The run folder. Default: runs/NAME-people.")
    ] = None,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="0 takes the folder's last, or a free one.")
    ] = 8000,
    max_cost: Annotated[
        float | None, typer.Option(min=0, metavar="USD", help="The most that this command spends on models.")
    ] = None,
    max_calls: Annotated[int | None, typer.Option(min=0, help="The most new model calls.")] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Start a large paid study without asking.")] = False,
) -> None:
    """Let people play a study in their browsers. The same command again goes on."""
    if not all(map(find_spec, ("starlette", "uvicorn", "websockets"))):
        raise InputError('Serving needs the serve extra. In the checkout, run: pip install ".[serve]"')
    from aschlab.cli.progress import TerminalWatcher
    from aschlab.models.gateway.budget import Budget
    from aschlab.runner.event_loop import run_apart
    from aschlab.serve.server import Opened, Server, listen, listen_again

    settings = [*(settings or ()), *([f"people.seats={json.dumps(people)}"] if people else ())]
    if len(recorded := load_recorded(study, out, model, settings)) > 1:
        raise InputError(f"{study} holds several runs. Give one of them.")
    if recorded:
        [(loaded, folder)] = recorded.items()
    else:
        loaded = load_study(study, model, settings)
        folder = out or loaded.default_folder(f"{loaded.name}-people")
    watcher = TerminalWatcher(yes or max_cost is not None or max_calls is not None, [])
    watcher.title = loaded.name
    loaded = loaded.going_on_in(folder, watcher)

    def announce(opened: Opened) -> None:
        if loaded.blueprint.spec.people.consent is None:
            warn("The study has no `people.consent`, so a general text is shown. Give your approved one.")
        say(f"Participants: {opened.link}")
        say(f"Monitor: {opened.monitor}")
        sys.stdout.flush()
        note(f"There is room for about {opened.places:,} more people. `repetitions` raises that.")
        note(f"Keep the monitor's link to yourself. Ctrl-C stops. For the results: aschlab report {folder}")

    server = Server(loaded.blueprint, folder, Budget(max_calls, max_cost), watcher)
    with listen(host, port) if port else listen_again(host, folder, warn) as listener:
        run_apart(server.serve(listener, announce), server.interrupt)
