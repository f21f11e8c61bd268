"""The commands, and how their failures become messages and exit statuses."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Annotated, Any

import typer

from aschlab.cli.label import label
from aschlab.cli.power import power
from aschlab.cli.replication import freeze, pack, replay
from aschlab.cli.report import export, report, show
from aschlab.cli.run import run
from aschlab.cli.serve import serve
from aschlab.cli.strategies import strategies
from aschlab.cli.studies import check, graph, list_studies, new
from aschlab.cli.studio import studio
from aschlab.cli.terminal import complain
from aschlab.core.errors import InputError, Stopped, StudyError
from aschlab.core.journal import DiskFull, is_disk_full
from aschlab.core.version import __version__

_NO_ROOM = "Free some disk space, and the same command goes on. It repeats any call that was not recorded."

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def _print_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


@app.callback()
def _aschlab(
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Social experiments on language-model agents. Start with: aschlab run asch"""


def _with_exit_status(command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def guarded(**arguments: Any) -> None:
        try:
            command(**arguments)
        except InputError as error:
            count = len(error.mistakes) if isinstance(error, StudyError) else 1
            complain(f"{count} mistakes:\n{error}" if count > 1 else str(error))
            raise typer.Exit(2) from None
        except BrokenPipeError:
            raise
        except (OSError, DiskFull) as error:
            if isinstance(error, OSError) and not is_disk_full(error):  # a path that the system refuses
                complain(error)
                raise typer.Exit(2) from None
            with suppress(OSError):  # stderr may be a file on that disk
                complain(f"Stopped: {error}\n{_NO_ROOM}")
            raise typer.Exit(3) from None
        except Stopped as error:
            complain(
                f"Stopped: {error}\nAll that was answered is recorded. The same command resumes the run."
            )
            raise typer.Exit(3) from None
        except KeyboardInterrupt:
            with suppress(OSError):  # after SIGHUP there may be no terminal
                complain("Interrupted. All that was answered is recorded, and the same command resumes.")
                sys.stdout.flush()
            os._exit(130)  # an ordinary exit would wait for a model that is still computing

    return guarded


_COMMANDS: dict[str, Callable[..., None]] = {
    "run": run,
    "serve": serve,
    "check": check,
    "list": list_studies,
    "new": new,
    "graph": graph,
    "studio": studio,
    "report": report,
    "show": show,
    "export": export,
    "freeze": freeze,
    "pack": pack,
    "replay": replay,
    "label": label,
    "power": power,
    "strategies": strategies,
}
for _name, _command in _COMMANDS.items():
    app.command(_name)(_with_exit_status(_command))
