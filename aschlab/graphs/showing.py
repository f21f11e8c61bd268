"""Works out which pictures a step shows to each seat."""

from typing import Annotated, Any

from aschlab.core.errors import Key, Mistake, StudyError, dotted
from aschlab.core.spec import OrTemplate
from aschlab.graphs.scope import Scope

Images = Annotated[Any, OrTemplate(str | list[str] | None)]


def pictures_for(scope: Scope, seats: list[str], written: Any, key: Key) -> dict[str, tuple[str, ...]]:
    """Seat -> the names of its pictures."""
    if written is None or not seats:
        return {}
    scope.refuse_shared_draw(seats, written, key)
    if scope.varies_by_seat(written):
        shown = {seat: _names(scope, scope.render(written, key, seat=seat), key) for seat in seats}
    else:
        shown = dict.fromkeys(seats, _names(scope, scope.render(written, key), key))
    for seat in (seat for seat in seats if shown[seat]):
        if scope.state["seats"][seat]["settings"].get("style") == "completion":
            raise StudyError(Mistake(f"Pictures need a chat, and {seat} has `style: completion`.", key))
    return shown


def _names(scope: Scope, given: Any, key: Key) -> tuple[str, ...]:
    if isinstance(given, list):
        return tuple(name for one in given for name in _names(scope, one, key))
    if given in (None, ""):
        return ()
    if (picture := scope.study.pictures.get((dotted(key), str(given)))) is None:
        advice = (
            "Pictures are read when the study is loaded. Check that the file exists, and write its path "
            "whole somewhere in the study, or as in cards/{{ name }}.png."
        )
        raise StudyError(Mistake(f"There is no picture {str(given)[:80]!r}.", key, advice))
    return (picture.name,)
