"""Works out the panel: what stays in a person's sight, such as their role or their score."""

from typing import Any

from aschlab.core.errors import Key, StudyError
from aschlab.core.templates import as_text, names_used
from aschlab.core.templates.gaps import MissingValue
from aschlab.games.faults import as_mistakes
from aschlab.games.rules import State
from aschlab.graphs.game_spec import GameSpec, rules_class, with_options
from aschlab.graphs.scope import Scope


def panel_of(scope: Scope, seat: str) -> str | None:
    """The study's panel, and under it the game's. None while one reads a name that has no value."""
    parts = [_written(scope, seat, scope.study.panel, ("panel",)), _of_game(scope, seat)]
    return None if None in parts else "\n".join(filter(None, parts))


def _of_game(scope: Scope, seat: str) -> str | None:
    game = scope.study.game
    if game is None or not scope.place.game:
        return ""
    if not isinstance(game, GameSpec):
        return _written(scope, seat, game.panel or "", ("game", "panel"))
    state = scope.rules_state or State(**scope.state["table"]["state"])
    if game.panel is not None:
        return _written(scope, seat, game.panel, ("game", "panel"), state=vars(state))
    rules = with_options(rules_class(scope.study), scope.state["table"]["options"])
    with as_mistakes(f"{type(rules).__name__}.panel()"):
        if scope.has_view(seat):  # the rules cannot know what has left it
            return rules.introduce(state.names[seat], state.roles[seat])
        return rules.panel(state, seat)


def _written(scope: Scope, seat: str, template: str, key: Key, **bound: Any) -> str | None:
    used = names_used(template)
    if "told" in used:
        bound["told"] = [
            one["text"] for one in scope.in_view(seat) if one["kind"] == "tell" and not one["speaker"]
        ]
    bound = {name: one for name, one in bound.items() if name not in scope.names}
    try:
        text = as_text(scope.render(template, key, apart=seat, seat=seat, **bound))
    except MissingValue:
        return None
    except StudyError:
        if used <= {*scope.names, *bound, "seat", "me", *scope.study.built_ins}:
            raise
        return None
    return "\n".join(filter(None, map(str.strip, scope.by_name(text).splitlines())))
