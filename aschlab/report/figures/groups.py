"""Arranges an entry's estimates and references for drawing and for tables."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from aschlab.evaluation.analysis.findings import Entry
from aschlab.evaluation.analysis.inputs import PLAYED_BY
from aschlab.evaluation.analysis.phrases import phrase
from aschlab.evaluation.analysis.spec import Reference, same_label
from aschlab.report.formatting import column_name, known, level, listing, model_name

Row = dict[Any, Any]
Key = tuple[str, ...]

OURS = "This run"
"""The name of our own result where its model has none."""

SCRIPTED = "Scripted players"
"""What stands in place of the model's name for a group in which no model played."""

APART = ("model", "read", PLAYED_BY)
"""The columns that the statistics add so that unlike results are not pooled."""


@dataclass(frozen=True)
class Cited:
    """A human or published result under the name that legends and tables give it."""

    reference: Reference
    human: bool
    name: str

    def fits(self, row: Row) -> bool:
        if not self.reference.group:
            return True
        return self.reference.fits({str(name).removeprefix("by."): label for name, label in row.items()})


def cited(entry: Entry) -> list[Cited]:
    found = []
    sides = ((entry.analysis.human, True, "People"), (entry.analysis.published, False, "Published"))
    for references, human, usual in sides:
        for reference in references:
            namesakes = {other.source for other in references if _rival(other, reference)}
            source = re.split(r"[,;]", reference.source)[0] if len(namesakes) > 1 else ""
            if source and sum(other.startswith(source) for other in namesakes) > 1:
                source = reference.source
            if reference.label:
                name = f"{reference.label} ({', '.join(filter(None, [usual.lower(), source]))})"
            else:
                name = f"{usual} ({source})" if source else usual
            found.append(Cited(reference, human, level(name)))
    return found


def _rival(first: Reference, second: Reference) -> bool:
    """Whether two references have the same label and group, so that their sources must name them."""
    apart = any(second.group.get(name, label) != label for name, label in first.group.items())
    return first.label == second.label and not apart


def rows_of(entry: Entry) -> list[Row]:
    return list(entry.estimates.to_dict("records"))


def dimensions(entry: Entry) -> list[str]:
    """The columns that tell the entry's estimates apart."""
    return [*entry.by, "category"] if entry.kind == "text" else list(entry.by)


def is_rate(entry: Entry) -> bool:
    return entry.kind != "number"


def measure_name(entry: Entry) -> str:
    return level(entry.label) if entry.label else column_name(entry.analysis.measure)


def quantity(entry: Entry) -> str:
    """Name what is estimated, such as "rate of wrong answers"."""
    rate = "probability of" if entry.expected else "rate of"
    usual = {"rate": rate, "text": "share of", "number": "mean"}[entry.kind]
    named = {"median": "median", "sd": "standard deviation of"}.get(entry.analysis.statistic, usual)
    return f"{named} {measure_name(entry)}"


def within(row: Row, group: Mapping[str, Any]) -> bool:
    """Whether a row lies in a group that the study names, such as its control."""
    for name, label in group.items():
        own = row.get(f"by.{name}", row.get(name))
        if not (same_label(own, label) or (name == "model" and own == model_name(str(label)))):
            return False
    return True


def title_of(entry: Entry) -> str:
    analysis = entry.analysis
    title = quantity(entry) + (f" by {listing(map(column_name, analysis.by))}" if analysis.by else "")
    if analysis.regress:
        title = f"regression of {measure_name(entry)}"
    return level(analysis.title) if analysis.title else title[0].upper() + title[1:]


def restriction(entry: Entry) -> str:
    """Put the entry's `where` in words, less the columns whose levels its groups already show."""
    parts, plainly = [], []
    for name, labels in entry.analysis.where.items():
        phrases = [phrase(entry.words, name, label) for label in labels]
        if name in entry.analysis.by:
            continue
        if isinstance(entry.words.get(name), str):
            phrases = [phrase(entry.words, name, listing(map(level, labels), "or"))]
        if None in phrases:
            named = listing((level(label).replace("_", " ") for label in labels), "or")
            plainly.append(f"{column_name(name)} is {named}")
        else:
            parts.append(listing(map(level, filter(None, phrases)), "or"))
    return " ".join(filter(None, [*parts, *[f"where {listing(plainly)}"] * bool(plainly)]))


def key_of(row: Row, columns: Sequence[str]) -> Key:
    return tuple(level(row.get(name)) for name in columns)


def split(rows: Iterable[Row], columns: Sequence[str]) -> dict[Key, list[Row]]:
    """Group rows by their labels in these columns, in order of appearance."""
    parts: dict[Key, list[Row]] = {}
    for row in rows:
        parts.setdefault(key_of(row, columns), []).append(row)
    return parts


def name_of(key: Key, columns: Sequence[str], bare: bool = False) -> str:
    """Name a group. Unless `bare`, a number or a boolean gets its column's name before it."""
    words = []
    for name, label in zip(columns, key, strict=True):
        mute = label in ("true", "false", "yes", "no", "(none)") or as_number(label) is not None
        words.append(f"{column_name(name)} = {label}" if mute and not bare else label)
    return " · ".join(words)


def as_number(label: str) -> float | None:
    try:
        value = float(label)
    except ValueError:
        return None
    return value if math.isfinite(value) and abs(value) < 1e100 else None


def levels(rows: Iterable[Row], column: str) -> list[str]:
    """List a column's labels: numbers in their order, anything else in the study's."""
    labels = list(dict.fromkeys(level(row.get(column)) for row in rows))
    places = positions(labels)
    return sorted(labels, key=places.__getitem__) if places else labels


def positions(labels: Sequence[str]) -> dict[str, float] | None:
    """Place labels on a number line, if they are numbers or seats of one group (relay_1, relay_2)."""
    seats = [re.fullmatch(r"(.+)_([0-9]+)", label) for label in labels]
    numbered = [seat for seat in seats if seat]
    if len(numbered) == len(labels) and len({seat[1] for seat in numbered}) == 1:
        return {seat[0]: float(seat[2]) for seat in numbered}
    places = {label: place for label in labels if (place := as_number(label)) is not None}
    return places if len(places) == len(labels) else None


def x_column(entry: Entry) -> str | None:
    """Pick the column to draw along: of those that hold numbers, the one with most levels; else the first."""
    rows = rows_of(entry)
    own = [name for name in entry.by if name not in APART]
    ordered = [name for name in own if positions(levels(rows, name))]
    return max(ordered, key=lambda name: len(levels(rows, name))) if ordered else next(iter(own), None)


def real(value: Any) -> float:
    """Make a value fit to plot: NaN when missing, and small enough for the axes' arithmetic."""
    return min(max(float(value), -1e100), 1e100) if known(value) else math.nan


def short_names(specs: Iterable[str]) -> dict[str, str]:
    """Give models their short names, unless two would share one."""
    names = {spec: model_name(spec) for spec in specs}
    return names if len(set(names.values())) == len(names) else {spec: spec for spec in names}
