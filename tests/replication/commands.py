"""Short ways to run commands and to edit a run folder behind their back."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from typer.testing import CliRunner

from aschlab.cli.commands import app


def command(*arguments, status=0):
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return " ".join(result.output.split())


def edit_json(file, change):
    data = json.loads(Path(file).read_text())
    change(data)
    Path(file).write_text(json.dumps(data))


def edit_journal(folder, statement):
    with closing(sqlite3.connect(Path(folder, "journal.sqlite"))) as journal, journal:
        assert journal.execute(statement).rowcount
