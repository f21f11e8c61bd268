"""Numbers the figures and tables, and writes their files beside the report."""

import base64
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from aschlab.files.writing import replacing
from aschlab.report.export import write_table
from aschlab.report.figures.canvas import Drawing
from aschlab.report.page.tabular import Table, latex

LEDGER = ".written"
"""Lists our files in a folder, so that the next report removes those and none of the user's."""


class Exhibits:
    def __init__(self, report: Path) -> None:
        self.stamp = ""  # a warning for the files that come next, such as "Dry run"
        self._report = report
        self._files: dict[str, dict[str, bytes | pd.DataFrame]] = {"figure": {}, "table": {}}

    @contextmanager
    def stamped(self, warning: str) -> Iterator[None]:
        """Add a warning to the stamp for a while."""
        before, self.stamp = self.stamp, ". ".join(filter(None, [self.stamp, warning]))
        try:
            yield
        finally:
            self.stamp = before

    def figure(self, name: str, drawing: Drawing | None) -> dict[str, Any] | None:
        if drawing is None:
            return None
        place = self._add("figure", name, svg=drawing.svg, pdf=drawing.pdf)
        return place | {"caption": drawing.caption, "svg": base64.b64encode(drawing.svg).decode()}

    def tables(self, tables: Iterable[Table]) -> list[dict[str, Any]]:
        shown = []
        for table in tables:
            if table.rows:
                marked = replace(table, notes=[*table.notes, f"{self.stamp}."]) if self.stamp else table
                data = table.data.assign(warning=self.stamp) if self.stamp else table.data
                shown.append(
                    self._add("table", table.name, csv=data, tex=latex(marked).encode()) | {"table": table}
                )
        return shown

    def folder(self, kind: str) -> Path:
        return self._report.with_name(f"{self._report.stem}-{kind}s")

    def save(self) -> None:
        for kind, files in self._files.items():
            folder = self.folder(kind)
            ledger = folder / LEDGER
            earlier = set(ledger.read_text("utf-8").split()) if ledger.is_file() else set()
            if not files and not earlier:
                continue
            # Listed before they are written, so that an interrupted report leaves nothing unlisted.
            _write(ledger, "\n".join(sorted(earlier | files.keys())).encode())
            for name, content in files.items():
                _write(folder / name, content)
            for path in folder.iterdir():
                if path.name in earlier and path.name not in files:
                    path.unlink(missing_ok=True)
            if files:
                _write(ledger, "\n".join(files).encode())
            else:
                ledger.unlink()
                if not any(folder.iterdir()):
                    folder.rmdir()

    def _add(self, kind: str, name: str, **contents: bytes | pd.DataFrame) -> dict[str, Any]:
        files = self._files[kind]
        number = len(files) // len(contents) + 1
        stem = "-".join([f"{number:02}", *re.findall(r"[a-z0-9]+", name.lower())])[:60]
        files.update({f"{stem}.{suffix}": content for suffix, content in contents.items()})
        return {"number": number, "file": stem}


def _write(path: Path, content: bytes | pd.DataFrame) -> None:
    if isinstance(content, pd.DataFrame):
        write_table(content, "csv", path)
    else:
        with replacing(path) as file:
            file.write(content)
