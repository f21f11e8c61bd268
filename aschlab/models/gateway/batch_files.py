"""Keeps each batch on disk from before it is submitted until its results are in the journal."""

import json
import uuid
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from aschlab.core.errors import InputError
from aschlab.core.journal import CallKey, DiskFull
from aschlab.files.writing import write_whole
from aschlab.models.backend import Request
from aschlab.models.gateway.calls import PendingCall

FOLDER = "batches"

_KEPT = (
    "kind",
    "prompt",
    "options",
    "texts",
    "temperature",
    "max_tokens",
    "stop",
    "schema",
    "scoring",
    "extra",
    "cap",
)


class Line(NamedTuple):
    call: PendingCall
    body: dict[str, Any]


@dataclass
class OpenBatch:
    """A batch whose results are not yet recorded. A line's `custom_id` is its position, after the name."""

    path: str
    lines: list[Line]
    name: str = field(default_factory=lambda: uuid.uuid4().hex[:12])
    file: str | None = None  # what finds it at the service, if its id is never heard
    id: str | None = None

    def custom_ids(self) -> list[str]:
        return [f"{self.name}-{number}" for number in range(len(self.lines))]

    def save(self, folder: Path) -> None:
        """Write the batch, whole or not at all."""
        lines = [
            {
                "model": call.state.shaping,
                "key": call.key,
                "digest": call.digest,
                "request": {name: getattr(call.request, name) for name in _KEPT},
                "essential": sorted(call.request.essential),
                "body": body,
            }
            for call, body in self.lines
        ]
        spec = self.lines[0].call.state.model.spec
        kept = {"spec": spec, "path": self.path, "file": self.file, "id": self.id, "lines": lines}
        try:
            write_whole(folder / f"{self.name}.json", json.dumps(kept).encode())
        except OSError as error:
            raise DiskFull(f"{folder} cannot be written: {error.strerror}. Is the disk full?") from None

    def forget(self, folder: Path) -> None:
        (folder / f"{self.name}.json").unlink(missing_ok=True)


def saved_batches(folder: Path) -> dict[str, dict[str, Any]]:
    """The batches that earlier commands left open, by name."""
    saved = {}
    for path in sorted(folder.glob("*.json")):
        try:
            saved[path.stem] = json.loads(path.read_text("utf-8"))
        except ValueError:
            raise InputError(f"{path} is damaged. Delete it, and its requests will be sent again.") from None
    return saved


def trials_in(folder: Path) -> set[str]:
    """The trials that have a call in an open batch."""
    return {call_in(line)[1].trial for saved in saved_batches(folder).values() for line in saved["lines"]}


def call_in(line: dict[str, Any]) -> tuple[Request, CallKey, str]:
    """A saved line's request, key and digest."""
    fields = line["request"] | {name: tuple(line["request"][name]) for name in ("options", "texts", "stop")}
    key = CallKey(*line["key"])
    request = Request(**fields, essential=frozenset(line["essential"]))
    return request, key._replace(loop=tuple(key.loop)), line["digest"]
