"""The `game` part of the study language."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import ConfigDict, Field, StrictInt, ValidationError, WithJsonSchema, field_serializer

from aschlab.agents.turn import Read
from aschlab.core.errors import Mistake, StudyError, suggest
from aschlab.core.spec import OrTemplate, Spec
from aschlab.core.templates import templates_in
from aschlab.games.faults import blaming
from aschlab.games.play import bots_of, cast_of
from aschlab.games.rules import END, Rules

if TYPE_CHECKING:
    from aschlab.graphs.context import CompiledStudy

DEAL, LEARN = "deal", "learn"
MOST_GAMES = 1000


class GameSpec(Spec):
    """A game in place of `steps`. Further keys are options of the rules."""

    model_config = ConfigDict(extra="allow")

    rules: Annotated[str | type[Rules], WithJsonSchema({"type": "string"})]
    """`avalon`, or your own rules as module:Class."""
    series: Annotated[Any, OrTemplate(Annotated[StrictInt, Field(ge=1, le=MOST_GAMES)])] = 1
    """How many games are played in a row. A series is one trial."""
    read: Annotated[Any, OrTemplate(Read)] = "text"
    """How models' moves are read. `logprobs` scores the legal moves, and `auto` does where that is exact."""

    @field_serializer("rules")
    def _by_name(self, rules: str | type[Rules]) -> str:
        return rules if isinstance(rules, str) else f"{rules.__module__}:{rules.__qualname__}"


def rules_class(study: "CompiledStudy") -> type[Rules]:
    named, key = study.game.rules, ("game", "rules")
    if named == "avalon":
        from aschlab.games.avalon import Avalon

        return Avalon
    if isinstance(named, str) and ":" not in named:
        raise StudyError(Mistake(f"No game is named '{named}'.", key, "Use avalon, or module:Class."))
    found = study.code(named) if isinstance(named, str) else named
    if not (isinstance(found, type) and issubclass(found, Rules)):
        raise StudyError(Mistake(f"{named} is not a subclass of aschlab.games.Rules.", key))
    if problems := list(_faults_of(found)):
        raise StudyError(*(Mistake(f"{found.__name__} {problem}", key) for problem in problems))
    return found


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


def validated(model: type[Any], values: dict[str, Any]) -> Any:
    """Keys of `game` as the rules or the table take them."""
    with blaming(f"Checking the options of {model.__name__}"):
        try:
            return model.model_validate(values)
        except ValidationError as error:
            raise StudyError(*(_mistake(model, one) for one in error.errors())) from None


def _mistake(model: type[Any], error: Any) -> Mistake:
    key = ("game", *error["loc"])
    if error["type"] == "extra_forbidden":
        known = [*GameSpec.model_fields, *model.model_fields]
        return Mistake(f"{model.__name__} has no option '{key[-1]}'.", key, suggest(key[-1], known))
    problem = error["msg"].removeprefix("Value error, ")
    return Mistake(problem if problem.endswith((".", "?")) else f"{problem}, not {error['input']!r}.", key)


def group_for(study: "CompiledStudy", rules: Rules, role: str) -> str:
    """The key of `seats` that plays a role: the role's own, else its side's."""
    side = rules.roles_by_name[role].side
    if role not in study.seats and side not in study.seats:
        raise StudyError(Mistake(f"Nobody plays {role}.", ("seats",), f"Add `{side}` or `{role}` here."))
    return role if role in study.seats else side


def game_mistakes(study: "CompiledStudy") -> list[Mistake]:
    """What can be seen to be wrong before a trial starts."""
    try:
        rules = rules_class(study)
    except StudyError as error:
        return list(error.mistakes)
    mistakes = list(_seat_mistakes(study, rules))
    options = study.game.model_extra or {}
    try:
        if not any(templates_in(options, ())):
            game = validated(rules, options)
            cast = cast_of(game)
            for role in [] if mistakes else cast:
                group_for(study, game, role)
            mistakes += _never_dealt(study, game, cast)
    except StudyError as error:
        mistakes += error.mistakes
    return mistakes


def _never_dealt(study: "CompiledStudy", rules: Rules, cast: list[str]) -> Iterator[Mistake]:
    sides = {role.side for role in rules.roles_by_name.values()}
    advice = (
        f"This table deals {', '.join(dict.fromkeys(cast))}. Change the game's options, or leave this out."
    )
    for group in study.seats:
        if group in rules.roles_by_name and group not in (*cast, *sides):
            yield Mistake(f"{group} is never dealt.", ("seats", group), advice)


def _seat_mistakes(study: "CompiledStudy", rules: type[Rules]) -> Iterator[Mistake]:
    keys = [
        *dict.fromkeys(role.side for role in rules.roles_by_name.values()),
        *rules.roles_by_name,
    ]
    for group, spec in study.seats.items():
        if group not in keys:
            yield Mistake(
                "In a game, a seat's key is a side or a role.", ("seats", group), suggest(group, keys)
            )
        for name in spec.model_fields_set & {"count", "name"}:
            yield Mistake("The game deals and names the seats.", ("seats", group, name), "Leave this out.")
        if spec.bot and not any(templates_in(spec.bot, ())) and spec.bot not in bots_of(rules):
            yield no_such_bot(spec.bot, group, rules)


def no_such_bot(name: str, group: str, rules: type[Rules]) -> Mistake:
    return Mistake(f"This game has no bot '{name}'.", ("seats", group, "bot"), suggest(name, bots_of(rules)))
