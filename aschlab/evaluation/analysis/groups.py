"""Splits an entry's rows into groups, and finds their clusters and what is missing from them."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from aschlab.core.answers import STAND_IN
from aschlab.evaluation.analysis.person_clusters import Clusters, by_person
from aschlab.evaluation.analysis.selection import Column, Rows, combine, split
from aschlab.evaluation.analysis.spec import Analysis
from aschlab.statistics.censoring import outlasting
from aschlab.statistics.samples import Floats, Integers, Mask, Sample

Codes = tuple[int, ...]


@dataclass(frozen=True)
class Group:
    labels: tuple[Any, ...]
    members: Integers
    """Its rows, with or without a value."""
    valued: Integers
    lost: Integers
    """Its rows that lack a value because their trial was invalid or an answer in it failed."""
    missing: int
    unfinished: int
    unit: str
    """What it is clustered by, in words."""
    expected: bool
    rank: int | None = None


@dataclass(frozen=True)
class Grouping:
    rows: Rows
    names: list[str]
    columns: list[Column]
    groups: dict[Codes, Group]
    cluster: Integers
    second: Integers | None
    """Each row's level of the second `crossed` column."""
    censored: Mask | None
    failed: Mask
    """The rows of trials in which an answer failed."""
    lasted: Floats | None = None
    """How far each row got, where a true-or-false measure is censored."""

    @classmethod
    def of(cls, rows: Rows, analysis: Analysis) -> Self:
        lasted = rows.beside(analysis.lasted) if analysis.lasted and analysis.censored else None
        if lasted is not None and analysis.censored and rows.kind != "rate" and rows.present.any():
            rows, lasted = (
                replace(rows, values=np.where(rows.flags(analysis.censored), lasted, rows.values)),
                None,
            )
        names = list(analysis.by)
        modeled = analysis.formula.columns if analysis.formula else []
        if "model" in analysis.control and "model" not in (*names, *modeled):
            names.append("model")
        known = [name for name in ("model", "read") if name in modeled and name in rows.results.trials]
        names += rows.apart([*names, *known])
        columns = [rows.column(name).led_by(analysis.where.get(name, [])) for name in names]
        members, strays = _members(rows, columns)

        item = _distinct_items(rows)
        # Drop a crossed column that is in `by` or has one level: it is not a random sample.
        crossed = [name for name in analysis.crossed if name not in names]
        crossed = [name for name in crossed if len(np.unique(rows.column(name).codes[rows.present])) > 1]
        past = _pasts(rows)
        named = [
            past if name == "trial" else rows.column(name).codes for name in analysis.cluster or crossed[:1]
        ]
        cluster = combine(named, len(rows)) if named else item.copy()
        second = combine([rows.column(crossed[1]).codes], len(rows)) if len(crossed) > 1 else None
        censored = rows.flags(analysis.censored) if analysis.censored else None
        failed = _failed(rows)
        lost = failed & ~rows.present
        present, unfinished = rows.present, rows.whose("status", "unfinished")
        expected = rows.whose("expected", True)
        kinds = [" and ".join(analysis.cluster)] if analysis.cluster else crossed or ["item"]
        units = dict.fromkeys(members, " crossed with ".join(kinds))
        for codes, inside in members.items():
            if not named and len(np.unique(item[inside])) < 2:
                units[codes], cluster[inside] = "trial", len(rows) + past[inside]
            if (
                expected[inside].any()
                and (merged := _without_copies(rows, inside, cluster, item)) is not None
            ):
                units[codes], cluster[inside] = "distinct prompt", merged
        usual = list(map(Clusters, [cluster] if second is None else [cluster, second], kinds))
        if rows.results.with_people and (own := by_person(rows, usual, "seat" in analysis.cluster)):
            cluster, second = own[0].codes, own[1].codes if own[1:] else None
            units = dict.fromkeys(members, " crossed with ".join(kind.unit for kind in own))
        groups = {}
        for codes, inside in members.items():
            valued, counted = inside[present[inside]], np.concatenate([inside, *strays.get(codes, [])])
            groups[codes] = Group(
                labels=tuple(column.label(code) for column, code in zip(columns, codes, strict=True)),
                members=inside,
                valued=valued,
                lost=counted[lost[counted]],
                missing=len(counted) - len(valued),
                unfinished=int(unfinished[counted].sum()),
                unit=units[codes],
                expected=bool(expected[valued].any()),
            )
        return cls(rows, names, columns, groups, cluster, second, censored, failed, lasted)

    def sample(self, group: Group | None, values: Floats) -> Sample:
        if group and len(group.valued) and self.lasted is not None and self.censored is not None:
            known = self.censored[group.members] | ~np.isnan(values[group.members])
            followed = group.members[known & ~np.isnan(self.lasted[group.members])]
            return outlasting(self.sample_of(followed, self.lasted), values[followed] == 1)
        valued = group.valued if group else np.zeros(0, np.intp)
        return self.sample_of(valued, values)

    def sample_of(self, rows: Integers, values: Floats) -> Sample:
        second = None if self.second is None else self.second[rows]
        censored = None if self.censored is None else self.censored[rows]
        return Sample(values[rows], self.cluster[rows], second=second, censored=censored)


def _prompts(rows: Rows, inside: Integers) -> "pd.Series[Any]":
    """What each row is an expectation over. Any other row gets its trial, which is like no other."""
    trials = rows.results.trials["trial"].iloc[rows.trial[inside]].reset_index(drop=True)
    return (
        trials.map(rows.results.scored_prompts()).where(rows.whose("expected", True)[inside]).fillna(trials)
    )


def _distinct_items(rows: Rows) -> Integers:
    """Each row's item. Items whose scored prompts are the same in every cell count as one."""
    item = combine([rows.column("item").codes], len(rows))
    if not item.any() or not rows.whose("expected", True).any() or not rows.results.scored_prompts():
        return item
    asked = _prompts(rows, np.arange(len(rows))).groupby(item).agg(lambda own: " ".join(sorted(set(own))))
    return np.asarray(pd.factorize(asked)[0][item], np.intp)


def _pasts(rows: Rows) -> Integers:
    """Each row's trial, where the branches of one past count as one."""
    branch = next(
        (step["branch"] for step in rows.results.study.get("steps") or () if "branch" in step), None
    )
    if branch is None:
        return rows.trial
    columns = ["item", "repetition", *(name for name in rows.results.factors if name != branch)]
    return combine([rows.column(name).codes for name in columns], len(rows))


def _without_copies(rows: Rows, inside: Integers, cluster: Integers, item: Integers) -> Integers | None:
    """Join the clusters that hold copies of one scored prompt, since an expectation has no noise to repeat.

    None if there are no such clusters.
    """
    own = pd.Series(cluster[inside])
    if (own.groupby(item[inside]).nunique() < 2).all() or not rows.results.scored_prompts():
        return None
    prompt, merged = _prompts(rows, inside), own
    while not (least := merged.groupby([item[inside], prompt]).transform("min")).equals(merged):
        merged = least.groupby(merged).transform("min")
    return None if merged is own or merged.nunique() == own.nunique() else merged.to_numpy()


def _failed(rows: Rows) -> Mask:
    """The rows of trials in which an answer failed. In another, a row that `when` leaves out is not lost."""
    lost, answers = rows.whose("status", "invalid"), rows.results.answers
    if len(answers) and (rows.results.doubted or (~rows.present & ~lost).any()):
        last = answers[answers["status"] != "fallback"]
        last = last[last["trial"].isin(last.loc[last["status"] != "valid", "trial"])]
        last = last[~last[["trial", "step", "loop", "seat"]].astype(str).duplicated(keep="last")]
        failed = rows.results.trials["trial"].isin(last.loc[last["status"] != "valid", "trial"])
        failed |= rows.results.trials["trial"].isin(answers.loc[answers["player"] == STAND_IN, "trial"])
        lost = lost | (failed.to_numpy()[rows.trial] & rows.whose("status", "done"))
    return lost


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
