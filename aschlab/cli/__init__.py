"""Commands, progress and messages. The heavy stack is imported inside the commands, so --help is quick."""

import gc
import os
import sys


def main() -> None:
    """The `aschlab` command."""
    gc.set_threshold(50_000)  # or collecting takes a fifth of the time that imports need
    from aschlab.cli.commands import app

    try:
        app(prog_name="aschlab")
    except BrokenPipeError:  # as in `aschlab export ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
