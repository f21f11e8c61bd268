"""Finds the names that a study uses but does not define, without running it."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from aschlab.agents.prompting.prompts import DEFAULTS
from aschlab.agents.spec import SeatSpec
from aschlab.core.answers import SUSPECTED
from aschlab.core.errors import Key, Mistake, StudyError, suggest
from aschlab.core.spec import is_template
from aschlab.core.templates import CHANCE_NAMES, templates_in, uses
from aschlab.core.templates.functions import HIDEABLE
from aschlab.evaluation.measures.spec import MeasureSpec
from aschlab.graphs.state import GAME, PLAYERS, ROUND
from aschlab.graphs.steps import MOST_STEPS, PlayStep, Step, around, walk
from aschlab.graphs.steps.base import placed
from aschlab.graphs.topology import problem_with
from aschlab.study.design import Design
from aschlab.study.spec import StudySpec

BUILT_IN = ("item", "data", "repetition", "seats", "neighbors", "names", "seat", *CHANCE_NAMES)
TABLE_COLUMNS = ("trial", "status", "item", "repetition", "read", "expected", "error", "dry_run")
ROW_COLUMNS = ("trial", "measure", "value")
_OF_A_SEAT = frozenset({"others", "role", "side"})
_LITERALS = ("true", "false", "none", "True", "False", "None")


@dataclass(frozen=True)
class Visible:
    """The names that a template may use, and for some of them the keys that they hold."""

    names: frozenset[str]
    keys: Mapping[str, Collection[str]]
    has_rows: bool = False  # some seats may be made `from` rows
    built_ins: frozenset[str] = frozenset()

    def plus(self, *names: str | None) -> "Visible":
        own = [*(["me"] if self.has_rows else []), *self.built_ins & _OF_A_SEAT] if "seat" in names else []
        return replace(self, names=self.names | {name for name in (*names, *own) if name})

    def check(self, value: Any, key: Key) -> Iterator[Mistake]:
        for place, text in templates_in(value, key):
            try:
                used = uses(text, place)
            except StudyError as error:
                yield from error.mistakes
                continue
            for name in sorted(used.names - self.names):
                known = sorted(self.names - self.built_ins) + (
                    [] if name in HIDEABLE else sorted(self.built_ins)
                )
                yield Mistake(f"'{name}' is not defined here.", place, suggest(name, known))
            for name, part in sorted(used.lookups):
                if name in self.keys and name in used.names and part not in self.keys[name]:
                    dotted = [f"{name}['{one}']" for one in self.keys[name] if one.startswith(f"{part}.")]
                    advice = (
                        f"Write {' or '.join(dotted[:15])}." if dotted else suggest(part, self.keys[name])
                    )
                    yield Mistake(f"{name} has no '{part}'.", place, advice)


def mistakes_in(
    spec: StudySpec,
    design: Design | None,
    factors: list[str],
    seats: Sequence[tuple[str, SeatSpec]],
    saves: Sequence[str],
) -> Iterator[Mistake]:
    """Find the undefined and the clashing names. `design` is None when its own parts have mistakes.

    `seats` has each seat's key and spec, for each level that gives one. `saves` are those of Python rules.
    """
    functions = [reference.partition(":")[2] for reference in spec.functions]
    keys: dict[str, Collection[str]] = {"data": spec.data}
    if design:
        keys["item"] = dict.fromkeys(["id", *(name for item in design.items.values() for name in item)])
    if groups := _groups(spec):
        keys["seats"] = groups
    yield from Visible(frozenset(factors), {}).check(_dumped(spec.models), ("models",))
    of_models = Visible(frozenset({*factors, "models", "same_model"}), {})
    yield from of_models.check(_dumped(spec.warnings), ("warnings",))
    built_ins = built_ins_of(spec, factors)
    has_rows = any(seat.rows is not None or seat.given_by for seat in spec.seats.values())
    scope = Visible(
        frozenset(
            {*factors, *functions, "item", "data", "repetition", "labels", "latin", "same_model"}
            | built_ins - _OF_A_SEAT - {"roles", "sides"}
        ),
        keys,
        has_rows,
        built_ins,
    )
    for name, value in spec.values.items():
        yield from scope.check(value, ("values", name))
        scope = scope.plus(name)
    yield from _clashes(spec, factors, functions)
    yield from _between(spec, factors, keys.get("item"))
    if game := spec.written_game:
        yield from scope.check(game.model_extra, ("game",))
        yield from scope.check({"series": game.series, "read": game.read}, ("game",))
        for name, default in game.options.items():
            yield from scope.check(default, ("game", "options", name))
            scope = scope.plus(name)
    elif spec.game:
        yield from scope.check(_dumped(spec.game, "panel"), ("game",))
    for name, seat in spec.seats.items():
        yield from scope.check(seat.given_by, ("seats", name))
    scope = scope.plus("about" if has_rows else None)
    yield from scope.plus("seats").check(spec.topology, ("topology",))
    yield from _topology(spec.topology, ("topology",))
    yield from _prompts(spec.prompts, ("prompts",))
    yield from _model(spec, spec.reader, ("reader",))
    scope = scope.plus("seats", "neighbors", "names", *built_ins & {"roles", "sides"})
    everything = scope.plus(*names_made(spec.all_steps().values()), *saves)
    yield from dict.fromkeys(_seats(spec, seats, scope, everything))
    yield from _for_people(spec, everything)
    yield from _steps(spec, spec.steps, ("steps",), scope)
    yield from () if spec.steps else _game(spec, scope)
    for moment in {"then", "final"} - everything.names - spec.measures.keys():
        keys[moment] = sorted(
            everything.plus(*(step.loop_name() for step in spec.all_steps().values())).names
        )
    yield from _measures(spec, everything.plus("events", "games", "final", *recorded_in(spec)), saves)
    if test := spec.judge_test:
        yield from test.mistakes(spec.all_steps(), spec.data)
        of_case = scope.plus("case")
        yield from of_case.check(test.set, ("judge_test", "set"))
        of_case = of_case.plus(*test.set)
        for key, step in test.judges(spec.all_steps()):
            yield from of_case.check(step.text, (*key, "text"))
        of_case = of_case.plus(*(step.save for _, step in test.judges(spec.all_steps())))
        yield from of_case.check(_dumped(test.expect), ("judge_test", "expect"))
    if spec.probe:
        yield from everything.check(_dumped(spec.probe), ("probe",))
        yield from _seat_names(spec, spec.probe.seats(spec.game is not None), ("probe", "ask"))
    if (count := sum(step.least_steps() for step in spec.steps)) > MOST_STEPS:
        yield Mistake(f"A trial takes {count:,} steps; the limit is {MOST_STEPS:,}.", ("steps",))


def _for_people(spec: StudySpec, everything: Visible) -> Iterator[Mistake]:
    loops = [step.loop_name() for step in spec.all_steps().values()]
    in_sight = everything.plus("seat", "told", *loops, *[GAME, ROUND] * bool(spec.written_game))
    yield from in_sight.check(spec.panel, ("panel",))
    if spec.game:
        yield from in_sight.plus(None if spec.written_game else "state").check(
            spec.game.panel, ("game", "panel")
        )
    at_the_end = everything.plus("seat", *["games", "scores"] * bool(spec.game))
    yield from at_the_end.check(spec.people.bonus, ("people", "bonus"))


def names_made(steps: Iterable[Step]) -> list[str]:
    return [name for _, step in walk(list(steps)) for name in step.defines()]


def recorded_in(spec: StudySpec) -> list[str]:
    return list(dict.fromkeys(name for step in spec.all_steps().values() for name in step.records()))


def built_ins_of(spec: StudySpec, factors: list[str]) -> frozenset[str]:
    """The template functions that the study leaves visible. One that it names itself is hidden everywhere.

    A measure hides one only from the measures below it, so that `mean: "{{ mean(gave) }}"` works.
    """
    functions = (reference.partition(":")[2] for reference in spec.functions)
    loops = (step.loop_name() for step in spec.all_steps().values())
    options = spec.written_game.options if spec.written_game else ()
    unknown = {*(() if spec.is_dealt else ("role", "side")), *(() if spec.game else ("roles", "sides"))}
    made = names_made(spec.all_steps().values())
    return frozenset(HIDEABLE).difference(factors, functions, spec.values, made, loops, options, unknown)


def loop_names(spec: StudySpec, saved: str | None) -> list[str]:
    """The names of the loops around the steps that save under this name, and in a phase its columns."""
    steps = spec.all_steps()
    savers = [key for key, step in steps.items() if saved in (*step.saves(), *step.records())]
    loops = [name for key in savers for outer in around(key, steps) if (name := steps[outer].loop_name())]
    if any(key[0] == "game" for key in savers):
        loops += [GAME, ROUND, *(("role", "side") if spec.is_dealt else ())]
    return loops if savers else [GAME]  # Python rules saved it


def _dumped(value: Any, *without: str) -> Any:
    if isinstance(value, dict):
        return {name: _dumped(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return [_dumped(inner) for inner in value]
    return value.model_dump(by_alias=True, exclude_unset=True, exclude=set(without))


def _clashes(spec: StudySpec, factors: list[str], functions: list[str]) -> Iterator[Mistake]:
    taken = dict.fromkeys((*BUILT_IN, *_LITERALS), "a built-in name")
    fixed: list[tuple[Key, str, str]] = [
        *(
            (("factors", name) if name in spec.factors else ("conditions",), name, "a factor")
            for name in factors
        ),
        *((("functions", n), name, "a function") for n, name in enumerate(functions)),
        *((("values", name), name, "one of the `values`") for name in spec.values),
    ]
    for key, name, what in fixed:
        if name in taken or (what == "a factor" and name in (*TABLE_COLUMNS, *ROW_COLUMNS)):
            yield _clash(key, name, taken.get(name, "a column of the result tables"))
        taken[name] = what
    for name in spec.written_game.options if spec.written_game else ():
        if name in (*BUILT_IN, *_LITERALS, *functions, GAME, ROUND):
            yield _clash(("game", "options", name), name, taken.get(name, "a built-in name"))
    for key, name, _ in fixed if spec.written_game else ():
        yield from [_clash(key, name, "a name in a game's phases")] if name in (GAME, ROUND) else ()
    made = names_made(spec.all_steps().values())
    for key, step in spec.all_steps().items():
        for name in step.defines().keys() & {GAME, ROUND} if spec.written_game else ():
            yield _clash((*key, *step.defines()[name]), name, "a name in a game's phases")
    for key, step in spec.all_steps().items():
        for name, place in step.defines().items():
            yield from [_clash((*key, *place), name, taken[name])] if name in taken else ()
        if (loop := step.loop_name()) and loop in (*taken, *made, *ROW_COLUMNS, "reason"):
            yield _clash((*key, "as"), loop, taken.get(loop, "in use"))
    for key, step in spec.all_steps().items():
        for name in step.records():
            if name in (*BUILT_IN, *factors, *TABLE_COLUMNS, *ROW_COLUMNS, *spec.measures, SUSPECTED):
                what = "one of the `measures`" if name in spec.measures else "a column of the result tables"
                yield _clash((*key, "record", name), name, taken.get(name, what))
    for name, measure in spec.measures.items():
        if name in (*BUILT_IN, *factors, *TABLE_COLUMNS, "value") or (name == SUSPECTED and spec.probe):
            yield _clash(("measures", name), name, taken.get(name, "a column of the result tables"))
        for part in ("columns", "each"):
            clashing = [
                column for column in getattr(measure, part) if column in (*factors, *ROW_COLUMNS, "item")
            ]
            yield from (_clash(("measures", name, part, column), column, "a column") for column in clashing)


def _clash(key: Key, name: str, what: str) -> Mistake:
    return Mistake(f"'{name}' is already {what}.", key, "Choose another name.")


def _topology(written: Any, key: Key) -> Iterator[Mistake]:
    if not any(templates_in(written, ())) and (problem := problem_with(written)):
        yield Mistake(problem[0], key, problem[1])


def _between(spec: StudySpec, factors: list[str], columns: Collection[str] | None) -> Iterator[Mistake]:
    if spec.between is None:
        return
    for name in (name for name in spec.between.factors if name not in factors):
        yield Mistake(f"No factor is named '{name}'.", ("between",), suggest(name, factors))
    if spec.items is None:
        yield Mistake("`between` assigns items to levels, and there are no `items`.", ("between",))
    elif columns and (block := spec.between.block) is not None and block not in columns:
        yield Mistake(f"The items have no column '{block}'.", ("between", "block"), suggest(block, columns))


def _model(spec: StudySpec, name: str | None, key: Key) -> Iterator[Mistake]:
    if name is not None and not is_template(name) and name not in spec.models:
        advice = (
            "Define it under `models`, and use its name here." if ":" in name else suggest(name, spec.models)
        )
        yield Mistake(f"No model is named '{name}'.", key, advice)


def _prompts(prompts: Mapping[str, str], key: Key) -> Iterator[Mistake]:
    for name, template in prompts.items():
        if name not in DEFAULTS:
            yield Mistake(f"There is no prompt '{name}'.", (*key, name), suggest(name, DEFAULTS))
        try:
            uses(template, (*key, name))
        except StudyError as error:
            yield from error.mistakes


def _seats(
    spec: StudySpec, seats: Sequence[tuple[str, SeatSpec]], scope: Visible, everything: Visible
) -> Iterator[Mistake]:
    loops = [step.loop_name() for step in spec.all_steps().values()]
    loops += [GAME, ROUND] if spec.written_game else []
    for name, seat in seats:
        key = ("seats", name)
        yield from everything.plus("seat", *loops).check(seat.profile, (*key, "profile"))
        yield from scope.plus("seat").check(
            _dumped(seat, "script", "prompts", "recorded", "profile", "tools"), key
        )
        script_scope = everything.plus("seat", "heard", "text", "options", *loops)
        yield from script_scope.check(seat.script, (*key, "script"))
        if seat.recorded:
            yield from script_scope.check(_dumped(seat.recorded), (*key, "recorded"))
            if (rows := seat.recorded.rows) not in spec.data:
                yield Mistake(
                    f"`data` has no '{rows}'.", (*key, "recorded", "rows"), suggest(rows, spec.data)
                )
        yield from _model(spec, seat.model, (*key, "model"))
        for place, model, _ in seat.needs():
            yield from _model(spec, model, (*key, *place))
        if not (spec.is_dealt or name.isidentifier()):
            yield Mistake(
                f"'{name}' cannot be used in a template.", key, "Use letters, digits and underscores."
            )
        yield from _prompts(seat.prompts, (*key, "prompts"))
        if seat.bot not in (None, "random") and not spec.game and not is_template(seat.bot):
            yield Mistake(f"There is no bot '{seat.bot}'.", (*key, "bot"), "Outside a game, use random.")
        if seat.learning and not spec.game:
            advice = "Move its steps under `game.phases`, and give the game `rounds` and a `series`."
            yield Mistake(
                "Learning happens between games, and this study has no `game`.", (*key, "learning"), advice
            )
        for module in () if any(templates_in(seat.modules, ())) else seat.custom:
            if module not in seat.modules:
                yield Mistake("This module never runs.", (*key, "custom", module), "List it in `modules`.")


def _groups(spec: StudySpec) -> list[str]:
    """The groups that steps can name. None are known beforehand of Python rules."""
    if spec.game and not spec.written_game:
        return []
    sides = spec.written_game.sides if spec.written_game else {}
    return list(dict.fromkeys([*spec.seats, *sides, *sides.values(), *[PLAYERS] * bool(spec.game)]))


def _seat_names(spec: StudySpec, written: Any, key: Key) -> Iterator[Mistake]:
    groups = _groups(spec) or [*spec.seats, PLAYERS]
    numbered = [f"{group}_" for group in (["player"] if spec.is_dealt else spec.seats)]
    for name in written if isinstance(written, list) else [written]:
        if isinstance(name, list):
            yield from _seat_names(spec, name, key)
        elif not (
            name is None or is_template(name) or name in groups or re.sub(r"_\d+$", "_", name) in numbered
        ):
            yield Mistake(f"No seat or group is named '{name}'.", key, suggest(name, groups))


def _game(spec: StudySpec, scope: Visible) -> Iterator[Mistake]:
    """A phase can read what any phase sets, since they repeat."""
    if (game := spec.written_game) is None:
        return
    for name, role in game.roles.items():
        yield from scope.check({"count": role.count, "strategy": role.strategy}, ("game", "roles", name))
        yield from scope.plus("seat").check(role.goal, ("game", "roles", name, "goal"))
    yield from scope.plus("seat").check(game.rulebook, ("game", "rulebook"))
    yield from scope.check(game.rounds, ("game", "rounds"))
    scope = scope.plus(*_made_by_game(spec))
    yield from scope.plus("seat", "winner", GAME, ROUND).check(game.score, ("game", "score"))
    yield from scope.plus(GAME, ROUND).check(game.wins, ("game", "wins"))
    for name, steps in game.phases.items():
        yield from _steps(spec, steps, ("game", "phases", name), scope.plus(GAME, ROUND))


def _made_by_game(spec: StudySpec) -> list[str]:
    phases = spec.written_game.phases.values() if spec.written_game else ()
    return [name for steps in phases for step in steps for name in step.leaves()]


def _steps(
    spec: StudySpec, steps: Sequence[Step] | Mapping[str, Step], key: Key, scope: Visible
) -> Iterator[Mistake]:
    for index, step in placed(steps):
        own, inside = (*key, index), scope.plus(step.loop_name(), *names_made(step.inner()))
        yield from _steps(spec, step.inner(), (*own, "steps"), inside.plus(*step.binds.get("steps", ())))
        yield from _steps(spec, step.offered(), (*own, "actions"), scope)
        with suppress(StudyError):  # a broken template is reported below
            yield from (replace(one, key=(*own, *one.key)) for one in step.mistakes())
        for name, value in _dumped(step, "steps", "actions").items():
            seen = inside if name == "until" else scope.plus(*step.names_in(name))
            yield from seen.check(value, (*own, name))
            if name in step.seat_keys:
                yield from _seat_names(spec, value, (*own, name))
            if name == "groups":
                for part in ("of", "each_of") if isinstance(value, dict) else ():
                    yield from _seat_names(spec, value.get(part), (*own, name, part))
            if name == "topology":
                yield from _topology(value, (*own, name))
            if name in step.model_keys:
                yield from _model(spec, value, (*own, name))
        if isinstance(step, PlayStep) and key == ("steps",):
            yield from _game(spec, scope)
            scope = scope.plus(*_made_by_game(spec))
        scope = scope.plus(*step.leaves())


def _measures(spec: StudySpec, scope: Visible, saves: Sequence[str]) -> Iterator[Mistake]:
    saved = [name for step in spec.all_steps().values() for name in step.saves()]
    groups = [*(() if spec.is_dealt else spec.seats), *[PLAYERS] * bool(spec.game)]
    sources = [*[GAME] * bool(spec.game), *saves, *saved, *(f"seats.{group}" for group in groups)]
    for name, measure in spec.measures.items():
        key = ("measures", name)
        if measure.per is not None and measure.per not in sources:
            problem = f"'{measure.per}' is not a saved name, seats.GROUP or game."
            yield Mistake(problem, (*key, "per"), suggest(measure.per, sources))
        else:
            inside = scope.plus(*_bound_in(spec, measure), "options")
            yield from (_at_measure(one) for one in inside.check(_dumped(measure), key))
        yield from _model(spec, measure.judge, (*key, "judge"))
        yield from _model(spec, measure.model, (*key, "model"))
        scope = scope.plus(name)


def _at_measure(mistake: Mistake) -> Mistake:
    return replace(mistake, key=mistake.key[:2]) if mistake.key[2:] == ("value",) else mistake


def _bound_in(spec: StudySpec, measure: MeasureSpec) -> list[str]:
    if measure.per == "game":
        return ["game", *(("role", "side") if measure.count else ()), *measure.each]
    if measure.per is None or measure.per.startswith("seats."):
        return [*(["seat"] if measure.per else []), *measure.each]
    return ["seat", "value", "reason", "then", *loop_names(spec, measure.per), *measure.each]
