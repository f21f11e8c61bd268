"""Cells, items and repetitions: which trials a study has, and in which order."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations
from typing import Any, NamedTuple

from aschlab.core.chance import fingerprint
from aschlab.core.errors import InputError, Key, Mistake, StudyError, suggest
from aschlab.core.questions import spell
from aschlab.evaluation.analysis.spec import Analysis, same_label
from aschlab.files import FileSpec
from aschlab.graphs.state import Trial, TrialState
from aschlab.study.assignment import BetweenSpec, assign
from aschlab.study.document import Document
from aschlab.study.item_sources import by_id, names_a_file, rows_at
from aschlab.study.looks import Cluster, cluster_columns, clusters_at, in_seeded_order
from aschlab.study.user_code import Code

MOST_CELLS = 100_000
MOST_TRIALS = 100_000_000


@dataclass(frozen=True)
class Cell:
    labels: dict[str, Any]
    levels: dict[str, Any]

    @cached_property
    def id(self) -> str:
        return fingerprint(self.labels)


class Slot(NamedTuple):
    """A trial's place in the design."""

    cell: Cell
    item: str
    repetition: int

    @property
    def id(self) -> str:
        return fingerprint(self.cell.id, self.item, self.repetition)


@dataclass(frozen=True)
class Design:
    cells: list[Cell]
    items: dict[str, dict[str, Any]]
    repetitions: int
    seed: int = 0
    between: BetweenSpec | None = None
    looks: int | None = None
    analysis: Sequence[Analysis] = ()  # whose headlines' clusters the looks keep whole

    @cached_property
    def size(self) -> int:
        if not self.between:
            return len(self.cells) * len(self.items) * self.repetitions
        return sum(len(self.cells_of(item)) for item in self.items) * self.repetitions

    def cells_of(self, item: str) -> list[Cell]:
        """The cells that an item meets."""
        return self._arms[self._assigned[item]] if self.between else self.cells

    @cached_property
    def _arms(self) -> dict[str, list[Cell]]:
        """The cells under each combination of the `between` factors' levels."""
        arms: dict[str, list[Cell]] = {}
        for cell in self.cells:
            labels = {name: cell.labels.get(name) for name in (self.between.factors if self.between else ())}
            arms.setdefault(fingerprint(labels), []).append(cell)
        return arms

    @cached_property
    def _assigned(self) -> dict[str, str]:
        return assign(self.items, list(self._arms), self.between.block if self.between else None, self.seed)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        """Each item's position among those that meet the same cells."""
        counters = {arm: itertools.count() for arm in self._arms}
        only = next(iter(counters))
        return {item: next(counters[self._assigned[item] if self.between else only]) for item in self.items}

    @cached_property
    def factors(self) -> dict[str, list[Any]]:
        """Each factor and condition column with its labels."""
        names = self.cells[0].labels
        return {name: list(dict.fromkeys(cell.labels[name] for cell in self.cells)) for name in names}

    @cached_property
    def clusters(self) -> list[Cluster]:
        """With `looks`, the trials as they are taken."""
        columns, arms = cluster_columns(self.analysis, self.items), self._assigned if self.between else {}
        return in_seeded_order(self.items, arms, self.repetitions, columns, self.seed)

    @cached_property
    def look_sizes(self) -> tuple[int, ...]:
        """The number of trials at each look."""
        if not self.looks:
            return ()
        sizes = (sum(len(self.cells_of(item)) for item in items) * len(own) for items, own in self.clusters)
        so_far = list(itertools.accumulate(sizes))
        return tuple(so_far[count - 1] for count in clusters_at(self.looks, len(so_far)))

    def within(self, limit: int | None) -> int:
        """How many trials a limit allows: the same number in every cell, where it covers them all."""
        if limit is None or limit >= self.size:
            return self.size
        return limit - limit % len(self.cells) or limit

    def items_within(self, limit: int | None) -> dict[str, dict[str, Any]]:
        """The items that a run with this limit plays."""
        if limit is None or limit >= self.size:
            return self.items
        return {slot.item: self.items[slot.item] for slot in self.slots(limit)}

    def slots(self, limit: int | None = None) -> Iterator[Slot]:
        """List the trials with cells changing fastest, so that a run that stops early is balanced."""
        clusters = self.clusters if self.looks else [(self.items, range(1, self.repetitions + 1))]
        every = (
            Slot(cell, item, repetition)
            for items, repetitions in clusters
            for repetition in repetitions
            for item in items
            for cell in self.cells_of(item)
        )
        return itertools.islice(every, self.within(limit))

    def trial_for(self, given: TrialState) -> Trial:
        """The trial that a graph's input names. What it leaves out is taken from the first trial."""
        for name, least in (("repetition", 1), ("seed", -math.inf)):
            if (value := given.get(name)) is not None and (type(value) is not int or value < least):
                raise InputError(f"{name} must be a whole number{' from 1' * (least == 1)}, not {value!r}.")
        item = next(iter(self.items)) if given.get("item") is None else spell(given["item"])
        if item not in self.items:
            raise InputError(f"The study has no item '{item}'. {suggest(item, self.items)}")
        levels: Any = given.get("levels") or {}
        labels = levels.model_dump(by_alias=True) if hasattr(levels, "model_dump") else levels
        slot = Slot(self._cell_with(labels), item, given.get("repetition") or 1)
        return self.trial_at(slot, given.get("seed"))

    def trial_at(self, slot: Slot, seed: int | None = None) -> Trial:
        item = self.items[slot.item]
        return Trial(
            id=slot.id,
            labels=slot.cell.labels,
            levels=slot.cell.levels,
            item_id=slot.item,
            item=item if "id" in item else {"id": slot.item, **item},
            item_number=self._numbers[slot.item],
            repetition=slot.repetition,
            seed=self.seed if seed is None else seed,
        )

    @cached_property
    def _cells_by_id(self) -> dict[str, Cell]:
        return {cell.id: cell for cell in self.cells}

    def _cell_with(self, labels: Mapping[str, Any]) -> Cell:
        if cell := self._cells_by_id.get(fingerprint(labels)):
            return cell
        wanted = {name: label for name, label in labels.items() if label is not None}
        for name, label in wanted.items():
            if name not in self.factors:
                raise InputError(f"The study has no factor '{name}'. {suggest(name, self.factors)}")
            if not any(same_label(label, known) for known in self.factors[name]):
                raise InputError(f"{name} has no level {label!r}. {suggest(label, self.factors[name])}")
        for cell in self.cells:
            if all(same_label(cell.labels[name], label) for name, label in wanted.items()):
                return cell
        raise InputError(f"No condition of the study has the levels {wanted}.")


def levels_of(name: str, written: Any, document: Document, code: Code) -> list[Cell]:
    key: Key = ("factors", name)
    from_file = names_a_file(written) and written.keys() <= FileSpec.model_fields.keys()
    if is_round_robin(written):
        pairs = _seatings(written, key)
    elif isinstance(written, dict) and "function" not in written and not from_file:
        pairs = list(written.items())
    elif isinstance(written, list) and not all(
        isinstance(level, dict) and "id" in level for level in written
    ):
        pairs = [(label_of(level), level) for level in written]
    elif isinstance(written, str) and "." not in written:
        raise StudyError(Mistake(f"Found {written!r}.", key, f"Write the levels as a list: [{written}]."))
    else:
        rows = rows_at(written, key, document, code, mappings=False)
        named = all(isinstance(row, dict) for row, _ in rows)
        pairs = list(by_id(rows).items()) if named else [(label_of(row), row) for row, _ in rows]
    labels = [label for label, _ in pairs]
    if not labels or len(set(labels)) < len(labels):
        raise StudyError(Mistake("A factor needs one or more levels, all different.", key))
    return [Cell({name: label}, {name: level}) for label, level in pairs]


def is_round_robin(written: Any) -> bool:
    return (
        isinstance(written, dict) and "round_robin" in written and written.keys() <= {"round_robin", "seats"}
    )


def _seatings(written: dict[str, Any], key: Key) -> list[tuple[Any, Any]]:
    """Every way to fill the seats, in every order. A level is a list, with one entry for each seat."""
    players, seats = written["round_robin"], written.get("seats", 2)
    if not isinstance(players, list | dict):
        raise StudyError(Mistake(f"Found {players!r}.", (*key, "round_robin"), "List the players."))
    if type(seats) is not int or not 1 <= seats <= len(players):
        problem = f"`seats` must be a whole number from 1 to the {len(players)} players that are listed."
        raise StudyError(Mistake(problem, (*key, "seats")))
    if (count := math.perm(len(players), seats)) > MOST_CELLS:
        raise StudyError(Mistake(f"There are {count:,} seatings; the limit is {MOST_CELLS:,}.", key))
    named = players.items() if isinstance(players, dict) else [(label_of(one), one) for one in players]
    return [
        (" vs ".join(str(name) for name, _ in seating), [player for _, player in seating])
        for seating in permutations(named, seats)
    ]


def conditions_of(written: Any, document: Document, code: Code) -> list[Cell]:
    rows = rows_at(written, ("conditions",), document, code)
    columns = list(rows[0][0])
    cells: dict[str, Cell] = {}
    mistakes = []
    for row, place in rows:
        cell = Cell({name: label_of(row.get(name)) for name in columns}, row)
        if odd := sorted(map(str, row.keys() ^ set(columns))):
            problem = f"This condition and the first differ in having '{odd[0]}'."
            mistakes.append(replace(place, problem=problem, advice="Give every row the same columns."))
        elif cells.setdefault(cell.id, cell) is not cell:
            mistakes.append(replace(place, problem="The same condition stands above.", advice="Remove one."))
    if mistakes:
        raise StudyError(*mistakes)
    return list(cells.values())


def crossed(parts: list[list[Cell]]) -> list[Cell]:
    if (count := math.prod(map(len, parts))) > MOST_CELLS:
        advice = "Make the largest factor the study's `items`."
        raise StudyError(
            Mistake(f"There are {count:,} cells; the limit is {MOST_CELLS:,}.", ("factors",), advice)
        )
    return [
        Cell(
            {name: label for part in chosen for name, label in part.labels.items()},
            {name: level for part in chosen for name, level in part.levels.items()},
        )
        for chosen in itertools.product(*parts)
    ]


def label_of(level: Any) -> Any:
    """How tables show a level that has no label of its own."""
    if isinstance(level, dict):
        return ", ".join(f"{name}: {label_of(value)}" for name, value in level.items())
    if isinstance(level, list):
        return "[" + ", ".join(spell(label_of(value)) for value in level) + "]"
    return "null" if level is None else level
