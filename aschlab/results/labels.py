"""People's ratings, kept in a run folder as one line of JSON each."""

import json
import os
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd

from aschlab.core.chance import fingerprint
from aschlab.core.errors import Mistake, Stopped, StudyError

FILE = "labels.jsonl"
COLUMNS = ["rater", "trial", "measure", "row", "value"]

Transcript = Callable[[str], dict[str, Any]]


def read_labels(folder: Path, transcript: Transcript | None = None) -> pd.DataFrame:
    """Each rater's latest rating of each row.

    Given the run's transcripts, it leaves out ratings of a judge's question that has since been changed.
    """
    latest = {tuple(label[name] for name in COLUMNS[:-1]): label for label in saved_in(Path(folder) / FILE)}
    labels = list(latest.values())
    if transcript is not None:
        cached = lru_cache(maxsize=1)(transcript)
        labels = [label for label in sorted(labels, key=lambda one: one["trial"]) if _stands(label, cached)]
    frame = pd.DataFrame(
        [[label[name] for name in COLUMNS] for label in labels], columns=COLUMNS, dtype=object
    )
    return frame.astype({"row": "int64"})


def save_label(
    folder: Path, rater: str, trial: str, measure: str, row: int, value: Any, judged: dict[str, Any] | None
) -> None:
    """Return once the rating would survive a crash. Several raters may append at the same time."""
    label = dict(zip(COLUMNS, (rater, trial, measure, row, value), strict=True), asked=_asked(judged))
    path = Path(folder) / FILE
    try:
        with path.open("a+b") as file:
            file.seek(max(file.tell() - 1, 0))
            torn = file.read(1) not in (b"", b"\n")
            file.write(b"\n" * torn + json.dumps(label).encode() + b"\n")
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise Stopped(f"The rating could not be saved in {path}: {error.strerror}.") from None


def judged_in(transcript: dict[str, Any], measure: str, row: int) -> dict[str, Any] | None:
    """What the judge was asked for this row of a measure."""
    asked = transcript.get("judged", ())
    return next((one for one in asked if (one["measure"], one["row"]) == (measure, row)), None)


def _asked(judged: dict[str, Any] | None) -> str | None:
    return fingerprint(judged["text"], judged["question"]["options"]) if judged else None


def _stands(label: dict[str, Any], transcript: Transcript) -> bool:
    if label.get("asked") is None:
        return True
    return bool(
        label["asked"] == _asked(judged_in(transcript(label["trial"]), label["measure"], label["row"]))
    )


def saved_in(path: Path) -> list[dict[str, Any]]:
    if not path.is_file():
        return []
    labels = []
    for number, line in enumerate(path.read_text("utf-8-sig", errors="replace").splitlines(), start=1):
        if not line.strip().endswith("}"):  # empty, or cut off by a crash before it counted as saved
            continue
        try:
            label = json.loads(line)
            sound = [type(label[name]) for name in COLUMNS[:-1]] == [str, str, str, int] and "value" in label
        except (ValueError, KeyError):
            sound = False
        if not sound:
            advice = f"It needs {', '.join(COLUMNS)}. Correct or delete it."
            raise StudyError(Mistake("This line is not a rating.", (), advice, str(path), number))
        labels.append(label)
    return labels
