"""The commands that look at a study without running it: check, list, new and graph."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from aschlab.cli.options import Limit, Models, Settings, StudyName, load_studies, load_study
from aschlab.cli.terminal import say, say_table, warn
from aschlab.core.amounts import counted, dollars
from aschlab.core.errors import StudyError, dotted

if TYPE_CHECKING:
    from aschlab.runner.dry_run import Forecast
    from aschlab.runner.placebo import PlaceboCheck


def check(
    study: StudyName,
    model: Models = None,
    settings: Settings = None,
    limit: Limit = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    placebo: Annotated[
        bool,
        typer.Option(
            "--placebo", help="Also play it on subjects that ignore it. Status 1 if they show an effect."
        ),
    ] = False,
) -> None:
    """Find a study's mistakes, and count its trials, calls, tokens and cost. No model is called."""
    try:
        studies = load_studies(study, model, settings).values()
        forecasts = [(one.name, one.check(limit)) for one in studies]
        placebos = [one.placebo(limit) if placebo else None for one in studies]
    except StudyError as error:
        if as_json:
            print(
                json.dumps({"mistakes": [asdict(one) | {"key": dotted(one.key)} for one in error.mistakes]})
            )
        raise
    if as_json:
        plain = [{"name": name} | forecast.as_dict() for name, forecast in forecasts]
        plain = [
            one | ({"placebo": asdict(found)} if found else {})
            for one, found in zip(plain, placebos, strict=True)
        ]
        print(json.dumps(plain[0] if len(plain) == 1 else plain, indent=1))
    else:
        _print_forecasts(forecasts, placebos)
    if any(found and found.effects for found in placebos):
        raise typer.Exit(1)


def _print_forecasts(forecasts: list[tuple[str, "Forecast"]], placebos: "list[PlaceboCheck | None]") -> None:
    for (name, forecast), placebo in zip(forecasts, placebos, strict=True):
        _print_forecast(name, forecast)
        if placebo and not placebo.tests:
            say("Placebo check: No headline has a contrast or a test against chance to check.")
        elif placebo:
            found = f"{len(placebo.effects) or 'None'} of {placebo.tests:,} headline tests showed an effect"
            played = f"Three subjects that ignore the design played {placebo.trials:,} trials each"
            say(f"Placebo check: {played}. {found}.")
            for effect in placebo.effects:
                say(effect, "yellow")
        say()
    if len(forecasts) > 1:
        costs = [forecast.cost for _, forecast in forecasts]
        cost = None if None in costs else sum(filter(None, costs))
        calls, most = (sum(getattr(one, name) for _, one in forecasts) for name in ("calls", "most_calls"))
        say(f"In all: about {calls:,} calls{f' (at most {most:,})' * (most > calls)}, cost {dollars(cost)}.")


def _print_forecast(name: str, forecast: "Forecast") -> None:
    design = " x ".join(
        counted(getattr(forecast, f"{noun}s"), noun) for noun in ("cell", "item", "repetition")
    )
    say(f"{name}: no mistakes found. {design}; {forecast.trials:,} trials to run.", "bold")
    rows = [
        [
            spec,
            *(f"{count:,.0f}" for count in (one.calls, one.input_tokens, one.output_tokens)),
            dollars(one.cached_cost),
        ]
        for spec, one in forecast.usage.items()
    ]
    if rows:
        say_table(["model", "calls", "tokens in", "tokens out", "cost"], rows)
        say(
            "Estimated from a dry run with random answers. "
            "Retries, reader calls and hidden reasoning come on top.",
            "dim",
        )
    if forecast.most_calls > forecast.calls:
        say(
            f"About {forecast.calls:,} calls are expected. If no loop or game ends early, the most is "
            f"{forecast.most_calls:,} calls, cost {dollars(forecast.most_cost)}."
        )
    if forecast.cost and forecast.uncached_cost and forecast.uncached_cost > 1.005 * forecast.cost:
        say(f"That allows for prompt caching. With nothing cached it is {dollars(forecast.uncached_cost)}.")
    if forecast.cost and forecast.batch_cost and (saved := forecast.cost - forecast.batch_cost) > 0:
        say(f"With --batch the cost is {dollars(forecast.batch_cost)}, which saves {dollars(saved)}.")
    if forecast.cost is None:
        say(
            "For a cost, give each model `price: {input: ..., output: ...}` in dollars per million tokens.",
            "dim",
        )
    if forecast.runs_code:
        say(f"This study runs Python code with your permissions: {', '.join(forecast.runs_code)}.")
    for server in forecast.servers:
        does = (
            "connects to the MCP server"
            if server.startswith(("http://", "https://"))
            else "starts, with your permissions"
        )
        say(f"This study {does}: {server}")
    if forecast.tool_calls:
        say(
            "No tool was run. Each round of tool calls adds a model call, and a server's tools add tokens. "
            "These come on top, so set --max-cost.",
        )
    for warning in forecast.warnings:
        warn(warning)


def list_studies() -> None:
    """List the bundled studies."""
    from aschlab.study.bundled import FOLDER, bundled_names, find_study
    from aschlab.study.document import from_file

    studies = {name: from_file(find_study(name, FOLDER)).data for name in bundled_names()}
    rows = [[name, data.get("question") or data.get("description", "")] for name, data in studies.items()]
    say_table(["study", "question"], rows, left=2)


def new(
    name: Annotated[Path, typer.Argument(help="The study's name, or the path of its file.")],
    base: Annotated[str | None, typer.Option("--from", metavar="STUDY", help="Copy this study.")] = None,
    game: Annotated[bool, typer.Option("--game", help="Start from a game with roles.")] = False,
) -> None:
    """Write a commented starter study, or a copy of another study, to edit."""
    from aschlab.study.scaffold import start_study

    study, *others = start_study(name, base, game)
    say(f"Wrote {', '.join(map(str, [study, *others]))}.\nNext: aschlab check {study}")


def graph(
    study: StudyName,
    model: Models = None,
    settings: Settings = None,
    xray: Annotated[bool, typer.Option("--xray", help="Draw the agents' modules too.")] = False,
) -> None:
    """Print a study's graph as a Mermaid diagram."""
    from aschlab.graphs.mermaid import mermaid

    print(mermaid(load_study(study, model, settings).graph().get_graph(xray=xray)))
