"""The `game` part of the study language."""

from collections.abc import Iterable, Iterator
from pkgutil import resolve_name
from typing import Annotated, Any

from pydantic import ConfigDict, Field, StrictInt, WithJsonSchema, field_serializer

from aschlab.core.answers import Read
from aschlab.core.errors import Mistake, StudyError, suggest
from aschlab.core.spec import OrTemplate, Spec
from aschlab.core.templates import templates_in
from aschlab.core.validation import Model, validated
from aschlab.games import GAMES
from aschlab.games.bots import bots_of
from aschlab.games.faults import as_mistakes
from aschlab.games.phases import cast_of
from aschlab.games.rules import END, Rules
from aschlab.graphs.context import CompiledStudy

DEAL, LEARN = "deal", "learn"
MOST_GAMES = 1000


class GameSpec(Spec):
    """A game in place of `steps`. Further keys are options of the rules."""

    model_config = ConfigDict(extra="allow")

    rules: Annotated[str | type[Rules], WithJsonSchema({"type": "string"})]
    """A bundled game, such as `avalon`, or your own rules as module:Class."""
    series: Annotated[Any, OrTemplate(Annotated[StrictInt, Field(ge=1, le=MOST_GAMES)])] = 1
    """How many games are played in a row. A series is one trial."""
    read: Annotated[Any, OrTemplate(Read)] = "text"
    """How models' moves are read. `logprobs` scores the legal moves, and `auto` does where that is exact."""

    @field_serializer("rules")
    def _by_name(self, rules: str | type[Rules]) -> str:
        return rules if isinstance(rules, str) else f"{rules.__module__}:{rules.__qualname__}"


def rules_class(study: CompiledStudy) -> type[Rules]:
    named, key = study.game.rules, ("game", "rules")
    if isinstance(named, str) and named in GAMES:
        named = resolve_name(GAMES[named])
    if isinstance(named, str) and ":" not in named:
        advice = f"Use {', '.join(GAMES)}, or module:Class."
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


def group_for(study: CompiledStudy, rules: Rules, role: str) -> str:
    """The key of `seats` that plays a role: the role's own, else its side's."""
    side = rules.roles_by_name[role].side
    if role not in study.seats and side not in study.seats:
        raise StudyError(Mistake(f"Nobody plays {role}.", ("seats",), f"Add `{side}` or `{role}` here."))
    return role if role in study.seats else side


def game_mistakes(study: CompiledStudy) -> list[Mistake]:
    """What can be seen to be wrong before a trial starts."""
    try:
        rules = rules_class(study)
    except StudyError as error:
        return list(error.mistakes)
    mistakes = list(_seat_mistakes(study, rules))
    options = study.game.model_extra or {}
    try:
        if not any(templates_in(options, ())):
            game = with_options(rules, options)
            cast = cast_of(game)
            for role in [] if mistakes else cast:
                group_for(study, game, role)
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


def _seat_mistakes(study: CompiledStudy, rules: type[Rules]) -> Iterator[Mistake]:
    keys = [
        *dict.fromkeys(role.side for role in rules.roles_by_name.values()),
        *rules.roles_by_name,
    ]
    for group, spec in study.variants:
        if group not in keys:
            yield Mistake(
                "In a game, a seat's key is a side or a role.", ("seats", group), suggest(group, keys)
            )
        for name in spec.model_dump(by_alias=True, exclude_unset=True).keys() & {"count", "from", "name"}:
            yield Mistake("The game deals and names the seats.", ("seats", group, name), "Leave this out.")
        if spec.bot and not any(templates_in(spec.bot, ())) and spec.bot not in bots_of(rules):
            yield no_such_bot(spec.bot, group, bots_of(rules))


def no_such_bot(name: str, group: str, bots: Iterable[str]) -> Mistake:
    return Mistake(f"This game has no bot '{name}'.", ("seats", group, "bot"), suggest(name, sorted(bots)))
