"""Prints results on stdout and all else on stderr. Text from studies and models stays text."""

import re
import sys
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

out = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
err = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)

DRY_RUN = "DRY RUN: the answers are random, from no model. These numbers mean nothing."


def safe(text: object) -> str:
    """Spell out control characters, which could move the cursor or retitle the window."""
    spelled = _CONTROL.sub(lambda found: ascii(found[0])[1:-1], str(text).replace("\r\n", "\n"))
    encoding = sys.stdout.encoding or "utf-8"
    return spelled.encode(encoding, "backslashreplace").decode(encoding)


def say(text: object = "", style: str | None = None) -> None:
    out.print(safe(text), style=style)


def note(text: object) -> None:
    err.print(safe(text), style="dim")


def warn(text: object) -> None:
    err.print(f"Warning: {safe(text)}", style="yellow")


def complain(text: object) -> None:
    err.print(safe(text), style="red")


def say_table(header: Sequence[str], rows: Iterable[Sequence[object]], left: int = 1) -> None:
    """Print a table whose first `left` columns are words, and the rest figures."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, name in enumerate(header):
        table.add_column(safe(name), justify="left" if index < left else "right", overflow="fold")
    for row in rows:
        table.add_row(*map(safe, row))
    wide = Console(markup=False, emoji=False, highlight=False, width=None if out.is_terminal else 160)
    wide.print(table)
