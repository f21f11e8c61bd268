"""The `game` part of the study language."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from pkgutil import resolve_name
from typing import Annotated, Any

from pydantic import ConfigDict, Field, StrictInt, WithJsonSchema, field_serializer

from aschlab.core.answers import Read
from aschlab.core.errors import Mistake, StudyError, suggest
from aschlab.core.spec import OrTemplate, Spec, Words
from aschlab.core.templates import templates_in
from aschlab.core.validation import Model, validated
from aschlab.games import GAMES
from aschlab.games.bots import bots_of
from aschlab.games.faults import as_mistakes
from aschlab.games.outside import is_outside, outside_rules
from aschlab.games.phases import cast_of
from aschlab.games.rules import END, Rules
from aschlab.graphs.context import CompiledStudy
from aschlab.graphs.state import DEAL, LEARN, PLAYERS

MOST_GAMES = 1000


class SeriesSpec(Spec):
    """The keys that every game has."""

    model_config = ConfigDict(extra="allow")

    series: Annotated[Any, OrTemplate(Annotated[StrictInt, Field(ge=1, le=MOST_GAMES)])] = 1
    """How many games are played in a row. A series is one trial."""
    read: Annotated[Any, OrTemplate(Read)] = "text"
    """How models' moves are read. `logprobs` scores the legal moves, and `auto` does where that is exact."""
    panel: Words | None = None
    """A template that stays in a person's sight during the game, with `seat` bound."""


class GameSpec(SeriesSpec):
    """A game whose rules are elsewhere. Further keys are options of the rules."""

    rules: Annotated[str | type[Rules], WithJsonSchema({"type": "string"})]
    """A bundled game, such as `avalon` or `werewolf`; a YAML file; `openspiel:NAME`;
    `textarena:ID`; or Python rules as module:Class."""

    @field_serializer("rules")
    def _by_name(self, rules: str | type[Rules]) -> str:
        return rules if isinstance(rules, str) else f"{rules.__module__}:{rules.__qualname__}"


def rules_class(study: CompiledStudy) -> type[Rules]:
    named, key = study.game.rules, ("game", "rules")
    if is_outside(named):
        return outside_rules(named)
    if isinstance(named, str) and named in GAMES:
        named = resolve_name(GAMES[named])
    if isinstance(named, str) and ":" not in named:
        advice = f"Use {', '.join(GAMES)} or werewolf, a YAML file, or module:Class."
        raise StudyError(Mistake(f"No game is named '{named}'.", key, advice))
    found = study.user_object(named)
    if not (isinstance(found, type) and issubclass(found, Rules)):
        raise StudyError(Mistake(f"{named} is not a subclass of aschlab.games.Rules.", key))
    if problems := list(_faults_of(found)):
        raise StudyError(*(Mistake(f"{found.__name__} {problem}", key) for problem in problems))
    return found.with_texts(study.game_texts) if study.game_texts else found


def _faults_of(rules: type[Rules]) -> Iterator[str]:
    lacking = [name for name in ("roles_by_name", "phases") if not getattr(rules, name, None)]
    lacking += [name for name in ("cast", "rulebook") if getattr(rules, name) is getattr(Rules, name)]
    if lacking:
        yield f"needs {' and '.join(f'`{name}`' for name in lacking)}."
        return
    for phase, following in rules.phases.items():
        if phase in (DEAL, LEARN, END, "measure", "probe"):
            yield f"has a phase named '{phase}', which the table uses. Rename it."
        elif not callable(getattr(rules, phase, None)):
            yield f"lists the phase '{phase}', but has no such method."
        for name in following:
            if name not in (*rules.phases, END):
                yield f"lets '{phase}' lead to '{name}', which is not among its phases."


def with_options(model: type[Model], values: dict[str, Any]) -> Model:
    """Validate keys of `game`. The rules' own validators may raise anything."""
    with as_mistakes(f"Checking the options of {model.__name__}"):
        return validated(model, values, ("game",))


def group_for(study: CompiledStudy, role: str, side: str) -> str:
    """The key of `seats` that plays a role: the role's own, else its side's, else `players`."""
    if (group := next((key for key in (role, side, PLAYERS) if key in study.seats), None)) is None:
        raise StudyError(Mistake(f"Nobody plays {role}.", ("seats",), f"Add `{side}` or `{role}` here."))
    return group


def game_mistakes(study: CompiledStudy) -> list[Mistake]:
    """What can be seen to be wrong before a trial starts."""
    try:
        rules = rules_class(study)
    except StudyError as error:
        return list(error.mistakes)
    sides = {name: role.side for name, role in rules.roles_by_name.items()}
    mistakes = list(seat_mistakes(study, sides, bots_of(rules)))
    options = study.game.model_extra or {}
    try:
        if not any(templates_in(options, ())):
            game = with_options(rules, options)
            cast = cast_of(game)
            for role in [] if mistakes else cast:
                group_for(study, role, game.roles_by_name[role].side)
            mistakes += _never_dealt(study, game, cast)
    except StudyError as error:
        mistakes += error.mistakes
    return mistakes


def _never_dealt(study: CompiledStudy, rules: Rules, cast: list[str]) -> Iterator[Mistake]:
    sides = {role.side for role in rules.roles_by_name.values()}
    advice = (
        f"This table deals {', '.join(dict.fromkeys(cast))}. Change the game's options, or leave this out."
    )
    for group in study.seats:
        if group in rules.roles_by_name and group not in (*cast, *sides):
            yield Mistake(f"{group} is never dealt.", ("seats", group), advice)


def seat_mistakes(study: CompiledStudy, sides: Mapping[str, str], bots: Collection[str]) -> Iterator[Mistake]:
    """`sides` has each role's."""
    keys = list(dict.fromkeys([*sides.values(), *sides, PLAYERS]))
    for group, spec in study.variants:
        if group not in keys:
            problem = "In a game, a seat's key is a side, a role or `players`."
            yield Mistake(problem, ("seats", group), suggest(group, keys))
        if spec.count is not None:
            yield Mistake("The game deals the seats.", ("seats", group, "count"), "Leave this out.")
        if spec.bot and not any(templates_in(spec.bot, ())) and spec.bot not in bots:
            yield no_such_bot(spec.bot, group, bots)


def no_such_bot(name: str, group: str, bots: Iterable[str]) -> Mistake:
    return Mistake(f"This game has no bot '{name}'.", ("seats", group, "bot"), suggest(name, sorted(bots)))
