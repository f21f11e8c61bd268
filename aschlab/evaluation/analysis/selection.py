"""Joins a measure's rows to their trials and items, filters them, and splits them into groups."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from aschlab.core.errors import suggest
from aschlab.evaluation.analysis.inputs import PEOPLE, PLAYED_BY, Results
from aschlab.evaluation.analysis.spec import Label, same_label
from aschlab.statistics.samples import Floats, Integers
from aschlab.statistics.samples import Mask as Mask

Kind = Literal["rate", "number", "text"]

_TRIAL_COLUMNS = ("trial", "status", "item", "repetition", "read", "expected", "error")


class Unanswerable(Exception):
    """The data cannot answer what was asked. The message becomes a note."""


@dataclass(frozen=True)
class Column:
    """Each row's position in `labels`, which are in the study's order; -1 where there is no label."""

    codes: Integers
    labels: list[Any]

    @classmethod
    def of(cls, cells: "pd.Series[Any]", order: Sequence[Any] | None = None) -> Self:
        try:
            codes, found = pd.factorize(cells)
        except TypeError:  # lists and mappings
            codes, found = pd.factorize(cells.map(str, na_action="ignore"))
        labels = [label.item() if isinstance(label, np.generic) else label for label in found.tolist()]
        places = _places(labels, order)
        return cls(codes, labels)._ranked(sorted(range(len(labels)), key=places.__getitem__))

    def led_by(self, first: Iterable[Label]) -> Self:
        """The same column with these labels first, in this order."""
        return self._ranked(list(dict.fromkeys([*self.matching(first), *range(len(self.labels))])))

    def _ranked(self, ranked: list[int]) -> Self:
        # Missing labels have the code -1, which indexes the -1 that is appended here.
        recode = np.append(np.argsort(ranked), -1).astype(np.intp)
        return replace(self, codes=recode[self.codes], labels=[self.labels[code] for code in ranked])

    def take(self, rows: Integers | Mask) -> Self:
        return replace(self, codes=self.codes[rows])

    def matching(self, wanted: Iterable[Label]) -> list[int]:
        return [code for one in wanted for code, label in enumerate(self.labels) if same_label(label, one)]

    def label(self, code: int) -> Any:
        return None if code < 0 else self.labels[code]

    def cells(self) -> NDArray[np.object_]:
        return np.array([*self.labels, None], dtype=object)[self.codes]


def _places(labels: list[Any], order: Sequence[Any] | None) -> list[Any]:
    """Sort keys: the study's order if it has one, else by size, else as they first appear."""
    if order is not None:
        known = {str(label): place for place, label in enumerate(order)}
        known |= {str(float(label)): place for place, label in enumerate(order) if type(label) is int}
        return [known.get(str(label), len(order)) for label in labels]
    try:
        return [float(label) for label in labels]
    except (TypeError, ValueError):
        pass
    # Seats may first speak in any order, yet relay_2 belongs before relay_10.
    parts = [re.fullmatch(r"(.*?)(\d{0,9})", str(label), re.DOTALL) for label in labels]
    stems: dict[str, int] = {}
    return [(stems.setdefault(part[1], len(stems)), int(part[2] or 0)) for part in parts if part]


def measure_names(results: Results) -> list[str]:
    """Every measure, in the study's order."""
    found = [str(name) for name in results.trials if name not in (*_TRIAL_COLUMNS, *results.factors)]
    by_row = results.measures["measure"].unique().tolist() if len(results.measures) else []
    return list(dict.fromkeys([*(results.study.get("measures") or {}), *found, *results.recorded(), *by_row]))


def marked(cells: "pd.Series[Any]", wanted: object) -> Mask:
    """Mark the cells that equal a value. A missing cell equals nothing."""
    return cells.isin([wanted]).to_numpy(dtype=bool)


@dataclass(frozen=True)
class Rows:
    """The rows of one measure. A trial that did not finish has a missing value, even if it left no row."""

    results: Results
    kind: Kind
    bounded: bool
    """Whether its values cannot leave [0, 1]."""
    categories: list[str]
    """For text, the texts; `values` then holds positions in this list."""
    values: Floats
    trial: Integers
    """Each row's position in `results.trials`."""
    own: pd.DataFrame
    """The row columns, such as seat and loop names. Its index counts all of the measure's rows."""

    @classmethod
    def of(cls, results: Results, measure: str, share: bool | None = None) -> Self:
        trials = results.trials
        done = marked(trials["status"], "done")
        own = results.measures
        own = own[marked(own["measure"], measure)] if len(own) else own
        if len(own) == 0 and measure in trials:
            trial, cells, own = np.arange(len(trials)), trials[measure], pd.DataFrame(index=trials.index)
        elif len(own) or measure in measure_names(results):
            trial = pd.Index(trials["trial"]).get_indexer(pd.Index(own.get("trial", [])))
            own, trial = own[trial >= 0], trial[trial >= 0]
            trial = np.append(trial, np.flatnonzero(~done))
            own = own.astype(object).reset_index(drop=True).reindex(pd.RangeIndex(len(trial)))
            cells = own["value"] if "value" in own else pd.Series(index=own.index, dtype=object)
            own = own.drop(columns=["trial", "measure", "value"], errors="ignore")
        else:
            raise Unanswerable(f"There is no measure '{measure}'. {suggest(measure, measure_names(results))}")
        present = cells.notna().to_numpy() & (done[trial] | results.with_people)  # who keep the rounds played
        expected = "expected" in trials and bool(marked(trials["expected"], True)[trial][present].any())
        kind, categories, numbers = _read(cells[present].tolist(), expected and share is not False)
        values = np.full(len(trial), np.nan)
        values[present] = np.where(np.isfinite(numbers), numbers, np.nan)
        if share and not _within_unit(values[~np.isnan(values)]) and kind != "text":
            raise Unanswerable(f"'{measure}' has values outside 0 to 1. Leave out `share: true`.")
        # Numbers that happen to lie in [0, 1] may be free to leave it, so the study has to say.
        bounded = kind != "number" or (_gives_shares(results, measure) if share is None else share)
        if bounded and kind != "text":
            values = np.clip(values, 0, 1)
        return cls(results, kind, bool(bounded), categories, values, trial, own.reset_index(drop=True))

    def __len__(self) -> int:
        return len(self.values)

    @property
    def present(self) -> Mask:
        return ~np.isnan(self.values)

    def has(self, column: str) -> bool:
        """Whether this measure's rows fill a row column. The columns of other measures are there too."""
        return column in self.own and bool(self.own[column].notna().any())

    def whose(self, column: str, value: object) -> Mask:
        """Mark the rows whose trial has this value in this column."""
        trials = self.results.trials
        return marked(trials[column], value)[self.trial] if column in trials else np.zeros(len(self), bool)

    def doubted(self, measure: str) -> Mask:
        """Mark the rows whose value rests on a second try or on a fallback."""
        results = self.results
        if not any(name == measure for _, name, _ in results.doubted):
            return np.zeros(len(self), bool)
        every = pd.Series(Rows.of(results, measure).trial)
        numbers = every.groupby(every).cumcount().to_numpy()[self.own.index]
        trials = results.trials["trial"].to_numpy()[self.trial]
        return np.array(
            [(trial, measure, n) in results.doubted for trial, n in zip(trials, numbers, strict=True)], bool
        )

    def take(self, rows: Integers | Mask) -> Self:
        return replace(self, values=self.values[rows], trial=self.trial[rows], own=self.own.iloc[rows])

    def column(self, name: str) -> Column:
        trials, items = self.results.trials, self.results.items
        if name in self.own and (name not in trials or self.own[name].notna().any()):
            return Column.of(self.own[name])
        if name in trials:
            order = items["id"].tolist() if name == "item" and "id" in items else None
            if name == "trial":
                return Column(self.trial, trials["trial"].tolist())
            return Column.of(trials[name], self.results.factors.get(name, order)).take(self.trial)
        if name.startswith("item.") and name[5:] in items:
            place = pd.Index(items["id"].astype(str)).get_indexer(pd.Index(trials["item"].astype(str)))
            found = Column.of(items[name[5:]])
            return Column(np.append(found.codes, -1)[place][self.trial], found.labels)
        if name in (drawn := self.results.drawn):
            return Column.of(drawn.set_index("trial")[name].reindex(trials["trial"])).take(self.trial)
        if not self.present.any():  # no row is there yet to show the row columns
            return Column(np.full(len(self), -1), [])
        known = [*self.results.factors, "item", *(f"item.{column}" for column in items), *self.own]
        raise Unanswerable(f"There is no column '{name}'. {suggest(name, known)}")

    def where(self, wanted: dict[str, list[Label]]) -> tuple[Self, list[str]]:
        """Keep the rows that match, and give a note for each label that matches none."""
        keep, notes, lost = np.ones(len(self), bool), [], ~self.whose("status", "done")
        for name, labels in wanted.items():
            column = self.column(name)
            # Keep unfinished trials: their missing rows might have matched.
            keep &= np.isin(column.codes, column.matching(labels)) | (lost & (column.codes < 0))
            notes += [
                f"`where` matches no row with {name} = {label}."
                for label in labels
                if not np.isin(column.codes, column.matching([label])).any()
            ]
        return self.take(keep), notes

    def beside(self, measure: str) -> Floats:
        """Look up, for each row, another measure's value in the same row, or else in the same trial."""
        other = Rows.of(self.results, measure)
        if other.kind == "text":
            raise Unanswerable(f"'{measure}' holds text, not numbers.")
        ours, theirs = self._keys_with(other)
        if np.array_equal(ours, theirs):
            return other.values
        return np.asarray(pd.Series(other.values).groupby(theirs).mean().reindex(ours), dtype=float)

    def _keys_with(self, other: "Rows") -> tuple[Integers, Integers]:
        """Number both measures' rows by their trial and the row columns that both have."""
        keys = [name for name in other.own.columns if self.has(name) and other.has(name)]
        trial = np.append(self.trial, other.trial)
        columns = [Column.of(pd.concat([self.own[name], other.own[name]])).codes for name in keys]
        ours, theirs = np.split(combine([trial, *columns], len(trial)), [len(self)])
        return ours, theirs

    def flags(self, measure: str) -> Mask:
        """For each row, whether a true-or-false measure holds beside it. A missing value does not."""
        values = self.beside(measure)
        if not _within_unit(values[~np.isnan(values)]):
            raise Unanswerable(f"'{measure}' must be true or false, and holds other numbers.")
        return values > 0.5

    def column_or_measure(self, name: str) -> Column:
        """A column, or else another measure's value in the same row or trial."""
        if name in self.results.trials or name in self.own or name not in measure_names(self.results):
            return self.column(name)
        other = Rows.of(self.results, name)
        if other.kind != "text":
            return Column.of(pd.Series(self.beside(name)))
        ours, theirs = self._keys_with(other)
        codes = pd.Series(other.values).groupby(theirs).agg(["min", "max"]).reindex(ours)
        if (codes["min"] < codes["max"]).any():
            raise Unanswerable(f"'{name}' holds several texts for one row.")
        return Column(codes["min"].fillna(-1).to_numpy(np.intp), other.categories)

    def apart(self, names: Sequence[str]) -> list[str]:
        """List the columns to add to `names` so that no group pools two models or ways of reading, or
        people's seats with others."""
        added = ["model"] if len(self.results.factors.get("model", ())) > 1 and "model" not in names else []
        if "read" in self.results.trials and "read" not in names:
            read = self.column("read").codes
            known = self.present & (read >= 0)
            group = combine([self.column(name).codes for name in (*names, *added)], len(self))[known]
            if len(np.unique(combine([group, read[known]], len(group)))) > len(np.unique(group)):
                added.append("read")
        if self.results.with_people and PLAYED_BY in self.own and PLAYED_BY not in names:
            group = combine([self.column(name).codes for name in (*names, *added)], len(self))
            people = marked(self.own[PLAYED_BY], PEOPLE)
            if np.intersect1d(group[people], group[~people & self.present]).size:
                added.append(PLAYED_BY)
        return added


def _gives_shares(results: Results, measure: str) -> bool:
    spec = (results.study.get("measures") or {}).get(measure)
    return isinstance(spec, dict) and bool(spec.get("facts") or spec.get("consistency"))


def _read(cells: list[Any], expected: bool) -> tuple[Kind, list[str], Floats]:
    types = set(map(type, cells))
    if not all(issubclass(kind, Real | np.bool_) for kind in types):
        column = Column.of(pd.Series([str(cell) for cell in cells]), sorted({str(cell) for cell in cells}))
        return "text", column.labels, column.codes.astype(float)
    try:
        numbers = np.array(cells, dtype=float)
    except OverflowError:
        numbers = np.array([cell if abs(cell) < 1e308 else math.nan for cell in cells], dtype=float)
    truths = bool(types & {bool, np.bool_})
    return ("rate" if (truths or expected) and _within_unit(numbers) else "number"), [], numbers


def _within_unit(numbers: Floats) -> bool:
    # Probabilities that were summed may overshoot by a rounding error.
    return bool(np.all((numbers > -1e-9) & (numbers < 1 + 1e-9)))


def combine(columns: Sequence[Integers], count: int) -> Integers:
    """Number the combinations of codes from 0, in the columns' order and with -1 last."""
    key = np.zeros(count, np.intp)
    for codes in columns:
        top = int(codes.max(initial=0)) + 1
        key = np.unique(key * (top + 1) + np.where(codes < 0, top, codes), return_inverse=True)[1]
    return key


def split(columns: Sequence[Column], rows: Integers) -> dict[tuple[int, ...], Integers]:
    """Group the given rows by their combination of codes, in the columns' order."""
    key = combine([column.codes[rows] for column in columns], len(rows))
    parts = np.split(rows[np.argsort(key, kind="stable")], np.cumsum(np.bincount(key))[:-1])
    return {tuple(int(column.codes[part[0]]) for column in columns): part for part in parts if len(part)}


def describe(names: Iterable[str], labels: Iterable[Any]) -> str:
    """Put a group in words, such as "offer = 2, model = small"."""
    return ", ".join(f"{name} = {label}" for name, label in zip(names, labels, strict=True))
