"""`aschlab studio`."""

from typing import Annotated

import typer

from aschlab.cli.options import Models, Settings, load_studies
from aschlab.cli.terminal import say
from aschlab.core.errors import InputError


def studio(
    study: Annotated[
        str | None,
        typer.Argument(metavar="[STUDY]", help="A file, a bundled name or a folder. Default: six examples."),
    ] = None,
    model: Models = None,
    settings: Settings = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="On 127.0.0.1. With 0, any free one.")] = 2024,
    browser: Annotated[bool, typer.Option(help="Open Studio's page.")] = True,
) -> None:
    """Serve a study's graph to LangGraph Studio, to step through trials and fork them."""
    from aschlab.studio.server import HOST, for_studio, free_port, require_server, serve

    require_server()
    if study is None and (model or settings):
        raise InputError("--model and --set change a study, so name one: aschlab studio STUDY.")
    port = free_port(port)
    if study is None:
        from aschlab.studio.examples import GRAPHS as graphs
    else:
        graphs = {file.stem: for_studio(one) for file, one in load_studies(study, model, settings).items()}
    address = f"http://{HOST}:{port}"
    say(f"Serving {', '.join(graphs)} at {address} until Ctrl-C.")
    say(f"Studio: https://smith.langchain.com/studio/?baseUrl={address}")
    serve(graphs, port, browser=browser)
