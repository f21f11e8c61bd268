"""The groups of one analysis entry: their rows, their clusters and what is missing from them."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from aschlab.evaluation.spec import Analysis
from aschlab.evaluation.statistics.intervals import Floats, Integers, Sample
from aschlab.evaluation.statistics.selection import Column, Rows, combine, split

Codes = tuple[int, ...]


@dataclass(frozen=True)
class Group:
    labels: tuple[Any, ...]
    members: Integers
    """Its rows, with or without a value."""
    valued: Integers
    missing: int
    unfinished: int
    unit: str
    """What it is clustered by, in words."""
    expected: bool


@dataclass(frozen=True)
class Grouping:
    rows: Rows
    names: list[str]
    columns: list[Column]
    groups: dict[Codes, Group]
    cluster: Integers

    @classmethod
    def of(cls, rows: Rows, analysis: Analysis) -> Self:
        names = list(analysis.by)
        if "model" in analysis.control and "model" not in names:
            names.append("model")
        names += rows.apart(names)
        columns = [rows.column(name).led_by(analysis.where.get(name, [])) for name in names]
        members, strays = _members(rows, columns)

        item = combine([rows.column("item").codes], len(rows))
        named = [rows.column(name).codes for name in analysis.cluster]
        cluster = combine(named, len(rows)) if named else item.copy()
        present, unfinished = rows.present, rows.whose("status", "unfinished")
        expected = rows.whose("expected", True)
        groups = {}
        for codes, inside in members.items():
            unit = " and ".join(analysis.cluster) or "item"
            if not named and len(np.unique(item[inside])) < 2:
                unit, cluster[inside] = "trial", len(rows) + rows.trial[inside]
            valued, counted = inside[present[inside]], np.concatenate([inside, *strays.get(codes, [])])
            groups[codes] = Group(
                labels=tuple(column.label(code) for column, code in zip(columns, codes, strict=True)),
                members=inside,
                valued=valued,
                missing=len(counted) - len(valued),
                unfinished=int(unfinished[counted].sum()),
                unit=unit,
                expected=bool(expected[valued].any()),
            )
        return cls(rows, names, columns, groups, cluster)

    def sample(self, group: Group | None, values: Floats) -> Sample:
        valued = group.valued if group else np.zeros(0, np.intp)
        return Sample(values[valued], self.cluster[valued])


def _members(rows: Rows, columns: list[Column]) -> tuple[dict[Codes, Integers], dict[Codes, list[Integers]]]:
    """Each group's rows, and the lost trials that lack one of its labels and so might have been in it."""
    unlabeled = np.zeros(len(rows), bool)
    for column in columns:
        unlabeled |= column.codes < 0
    vague = unlabeled & ~rows.whose("status", "done")
    known = split(columns, np.flatnonzero(~vague))
    table = np.array(list(known), np.intp).reshape(len(known), len(columns))
    keys, placed = list(known), ~vague
    strays: dict[Codes, list[Integers]] = {}
    for codes, lost in split(columns, np.flatnonzero(vague)).items():
        fitting = np.flatnonzero(((table == codes) | (np.array(codes) < 0)).all(axis=1))
        placed[lost] = len(fitting) == 0
        for index in fitting:
            strays.setdefault(keys[index], []).append(lost)
    members = split(columns, np.flatnonzero(placed))
    return members or ({} if columns else {(): np.zeros(0, np.intp)}), strays
