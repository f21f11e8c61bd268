"""Chooses the trials that the next party plays, so that the cells fill evenly."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from aschlab.core.chance import rng_from, seed_from
from aschlab.core.errors import InputError, suggest
from aschlab.core.templates import names_used
from aschlab.graphs.node import Node
from aschlab.graphs.services import RunServices
from aschlab.graphs.state import PLAYERS
from aschlab.graphs.trial import SET_UP, set_up
from aschlab.study.design import Cell, Slot
from aschlab.study.loading import Blueprint

Planned = tuple[str, str, int]
"""A trial's cell, item and repetition."""


@dataclass(frozen=True)
class Plan:
    size: int  # how many people it takes
    trials: list[Planned]


class Planner:
    def __init__(self, blueprint: Blueprint, services: RunServices) -> None:
        self._study, self._design, self._spec = blueprint.compiled, blueprint.design, blueprint.spec.people
        self._services = services
        self.cells = {cell.id: cell for cell in self._design.cells}
        self.taken: set[Planned] = set()
        self._load: Counter[str] = Counter()
        self._sizes: dict[object, int] = {}
        self._next: list[Plan | None] = []
        self._items: dict[str, list[str]] = {cell: [] for cell in self.cells}
        # People may fill only a part of the design, and a file's first items are no fair sample of it.
        # Every cell has the same order, so that their items pair up.
        for item in sorted(self._design.items, key=lambda item: seed_from(self._design.seed, "item", item)):
            for cell in self._design.cells_of(item):
                self._items[cell.id].append(item)
        shaping = [[one.given_by, one.count, one.rows] for one in self._study.seats.values()]
        game = self._study.game
        written = [
            shaping,
            game and game.model_dump(exclude={"phases", "wins", "score", "rulebook", "series", "panel"}),
        ]
        names = names_used(written)
        self._by_cell = names <= self._design.factors.keys()  # the cell alone decides how many people play

    def slot(self, planned: Planned) -> Slot:
        return Slot(self.cells[planned[0]], *planned[1:])

    def has(self, planned: Planned) -> bool:
        return planned[0] in self.cells and planned[1] in self._design.items

    def trials_in(self, cell: str) -> int:
        return len(self._items[cell]) * self._design.repetitions

    def check(self) -> None:
        """Raise `InputError` if `--people` names no seat, or nobody would be seated."""
        if self._study.branch:
            raise InputError("A person cannot live through several branches. Take the `branch` step out.")
        if self._design.looks:
            raise InputError(
                "`looks` is for runs on models, since people arrive in no set order. Leave it out."
            )
        samples = [Slot(self.cells[cell], items[0], 1) for cell, items in self._items.items() if items]
        known = dict.fromkeys(name for slot in samples for names, _ in self._seats(slot) for name in names)
        for name in self._study.people:
            if name not in known:
                raise InputError(f"--people {name}: no seat or role has that name. {suggest(name, known)}")
        if not any(self.size_of(slot) for slot in self._design.slots()):
            raise InputError(
                f"This study seats no person. Add --people with one of: {', '.join(self._study.seats)}."
            )

    def places_left(self) -> int:
        """About how many more people can play, judging by the first trial of each cell."""
        seats = sum(
            self.size_of(Slot(self.cells[cell], items[0], 1)) * (self.trials_in(cell) - self._load[cell])
            for cell, items in self._items.items()
            if items
        )
        plan = self.next_plan()
        return -(-seats // len(plan.trials)) if plan else 0

    def size_of(self, slot: Slot) -> int:
        key = slot.cell.id if self._by_cell else slot.id
        if key not in self._sizes:
            self._sizes[key] = sum(human for _, human in self._seats(slot))
        return self._sizes[key]

    def _seats(self, slot: Slot) -> list[tuple[list[str], bool]]:
        """Each seat of a trial: the names that it goes by, and whether a person fills it."""
        study, state = self._study, set_up(self._study, self._services, self._design.trial_at(slot))
        if not study.is_dealt:
            return [([one["group"], one["id"]], one["player"] == "human") for one in state["seats"].values()]
        node, roles = Node(study, self._services, state, SET_UP), state["table"]["state"]["roles"]
        seats = [[one["group"], roles[seat], seat, PLAYERS] for seat, one in state["seats"].items()]
        by_id = [names[2] in study.people for names in seats]
        by_role = [
            node.seat_spec(one[0]).human or not {*one[:2], PLAYERS}.isdisjoint(study.people) for one in seats
        ]
        if any(by_id) and any(by_role):  # the deal would decide how many people play
            raise InputError("In a game, give people either sides and roles, or seats such as player_1.")
        return list(zip(seats, by_id if any(by_id) else by_role, strict=True))

    def take(self, trials: Iterable[Planned]) -> None:
        for planned in trials:
            self.taken.add(planned)
            self._load[planned[0]] += 1
        self._next.clear()

    def give_back(self, trials: Iterable[Planned]) -> None:
        for planned in trials:
            self.taken.discard(planned)
            self._load[planned[0]] -= 1
        self._next.clear()

    def next_plan(self) -> Plan | None:
        """What the next party will play. None if every trial is taken."""
        if not self._next:
            self._next.append(self._plan())
        return self._next[0]

    def _plan(self) -> Plan | None:
        first = next(self._free(self._design.cells, []), None)
        if first is None:
            return None
        between = self._design.between.factors if self._design.between else []
        cells = [
            cell
            for cell in (self._design.cells if self._spec.within else [first.cell])
            if all(cell.labels[name] == first.cell.labels[name] for name in between)
        ]
        chosen, size = [first], self.size_of(first)
        while len(chosen) < self._spec.items:
            fitting = (slot for slot in self._free(cells, chosen) if self.size_of(slot) == size)
            if (slot := next(fitting, None)) is None:
                break
            chosen.append(slot)
        rng_from(self._design.seed, "order", len(self.taken)).shuffle(chosen)
        return Plan(size, [(slot.cell.id, slot.item, slot.repetition) for slot in chosen])

    def _free(self, cells: list[Cell], chosen: list[Slot]) -> Iterator[Slot]:
        """List the free trials that seat people, from the emptiest cell on. None repeats a chosen item."""
        own, met, design = (
            Counter(slot.cell.id for slot in chosen),
            {one.item for one in chosen},
            self._design,
        )

        def fullness(cell: Cell) -> tuple[int, int, int]:
            load = self._load[cell.id]
            return own[cell.id], load, seed_from(design.seed, cell.id, load)

        for cell in sorted(cells, key=fullness):
            for repetition in range(1, design.repetitions + 1):
                for item in self._items[cell.id]:
                    repeats = item in met if len(design.items) > 1 else cell.id in own
                    free = not repeats and (cell.id, item, repetition) not in self.taken
                    if free and self.size_of(slot := Slot(cell, item, repetition)):
                        yield slot
