"""Finds what is wrong with a game in YAML, and with the steps that steer one, without playing it."""

from collections.abc import Iterator

from aschlab.core.errors import Mistake, StudyError, suggest
from aschlab.core.spec import is_template
from aschlab.graphs.context import CompiledStudy
from aschlab.graphs.game_spec import group_for, seat_mistakes
from aschlab.graphs.state import PLAYERS
from aschlab.graphs.steps import EndStep, GoStep, PlayStep, Step, around, walk
from aschlab.graphs.written_game import WrittenGame
from aschlab.study.spec import StudySpec


def flow_mistakes(spec: StudySpec) -> Iterator[Mistake]:
    steps = spec.all_steps()
    plays = [key for key, step in steps.items() if isinstance(step, PlayStep)]
    if spec.game and spec.steps and not plays:
        yield Mistake("The study has steps and a game.", ("steps",), "Add `play: game` where it is played.")
    for key in plays:
        if spec.game is None:
            yield Mistake("The study has no `game`.", key)
        elif len(key) > 2 or key != plays[0] or steps[key].when is not True:
            advice = (
                "Put it once among the study's own steps, with no `when`. `game.series` repeats the game."
            )
            yield Mistake("A study plays its game once, outside all loops.", key, advice)
    for key, step in steps.items():
        in_phase = key[0] == "game" and not any(hasattr(steps[one], "groups") for one in around(key, steps))
        if isinstance(step, GoStep) and not in_phase:
            yield Mistake("`go` belongs in a game's phase, outside `groups`.", key)


def written_game_mistakes(game: WrittenGame, study: CompiledStudy) -> Iterator[Mistake]:
    for name in (game.model_extra or {}).keys() - game.options.keys():
        known = [*WrittenGame.model_fields, *game.options]
        yield Mistake(f"Unknown key '{name}'.", ("game", name), suggest(name, known))
    yield from _roles(game, study)
    yield from _phases(game)
    sides = list(dict.fromkeys(game.sides.values())) or list(study.seats)
    ends = {
        key: step.end
        for name, steps in game.phases.items()
        for key, step in walk(steps, ("game", "phases", name))
        if isinstance(step, EndStep)
    }
    named = {("game", "wins", side): side for side in game.wins}
    named |= {(*key, "end"): side for key, side in ends.items() if isinstance(side, str)}  # type: ignore[misc]
    for key, side in named.items():
        if side not in sides and not is_template(side):
            yield Mistake(f"No side is named '{side}'.", key, suggest(side, sides))
    if game.roles and not named and game.score is None:
        advice = "Add `wins`, an `end: SIDE` or a `score`."
        yield Mistake("No side can win this game, and nobody has a score.", ("game",), advice)


def _roles(game: WrittenGame, study: CompiledStudy) -> Iterator[Mistake]:
    if not game.roles:
        return
    sides = game.sides
    yield from seat_mistakes(study, sides, ["random"])
    for name, role in game.roles.items():
        key = ("game", "roles", name)
        if role.count == 0:
            yield Mistake(
                f"{name} is never dealt.", (*key, "count"), "Raise its count, or leave the role out."
            )
        if name == PLAYERS or (name in sides.values() and sides[name] != name):
            yield Mistake(
                f"'{name}' is already the name of a side, or of all players.", key, "Rename the role."
            )
        for known in (one for one in role.knows if one not in (*sides, *sides.values())):
            yield Mistake(f"No role is named '{known}'.", (*key, "knows"), suggest(known, sides))
        try:
            group_for(study, name, sides[name])
        except StudyError as error:
            yield from error.mistakes


def _phases(game: WrittenGame) -> Iterator[Mistake]:
    names = list(game.phases)
    reached = names[:1]
    for name in reached:
        following = [*names[names.index(name) + 1 :], names[0]][0]
        for key, step in walk(game.phases[name], ("game", "phases", name)):
            if isinstance(step, GoStep) and step.go not in names and not is_template(step.go):
                yield Mistake(f"No phase is named '{step.go}'.", (*key, "go"), suggest(step.go, names))
        reached += [one for one in _leads_to(game.phases[name], following, names) if one not in reached]
    for name in (name for name in names if name not in reached):
        advice = "The phases before it always `go` elsewhere or `end`. Add a `go` to it, or leave it out."
        yield Mistake(f"The phase '{name}' cannot be reached.", ("game", "phases", name), advice)


def _leads_to(steps: list[Step], following: str, names: list[str]) -> list[str]:
    """The phases that can come after one with these steps."""
    found: list[str] = []
    for step in steps:
        for jump in (one.go for _, one in walk([step]) if isinstance(one, GoStep)):
            found += [jump] if jump in names else names
        if _always_leaves(step):
            return list(dict.fromkeys(found))
    return list(dict.fromkeys([*found, following]))


def _always_leaves(step: Step) -> bool:
    if step.when is not True or hasattr(step, "groups") or hasattr(step, "repeat"):
        return False
    ends = isinstance(step, EndStep) and step.end is not False and not is_template(step.end)
    return ends or isinstance(step, GoStep) or any(map(_always_leaves, step.inner()))
