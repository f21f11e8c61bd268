"""Games of other libraries, as rules: `openspiel:NAME` and `textarena:ID`."""

from functools import cache
from pkgutil import resolve_name

from aschlab.core.errors import Mistake, StudyError
from aschlab.games.faults import KEY
from aschlab.games.rules import Rules

_LIBRARIES = {
    "openspiel": "aschlab.games.outside.open_spiel:OpenSpiel",
    "textarena": "aschlab.games.outside.text_arena:TextArena",
}


def is_outside(named: object) -> bool:
    return isinstance(named, str) and ":" in named and named.partition(":")[0] in _LIBRARIES


@cache
def outside_rules(named: str) -> type[Rules]:
    library, _, game = named.partition(":")
    try:
        base = resolve_name(_LIBRARIES[library])
    except ImportError:
        advice = f"Install it with: pip install 'aschlab[{library}]'"
        raise StudyError(Mistake(f"{named} needs a library that is not installed.", KEY, advice)) from None
    if advice := base.refusal(game):
        raise StudyError(Mistake(f"{named} cannot be played.", KEY, advice))
    return type(base.__name__, (base,), {"game": game, "__module__": base.__module__})
