"""Works out a seat that is written as a template, such as one that a factor's level fills."""

import json
from collections.abc import Mapping
from typing import Any

from aschlab.agents.spec import SeatSpec
from aschlab.core.errors import Key, Mistake, StudyError
from aschlab.core.spec import is_template
from aschlab.core.templates import Names, render, templates_in
from aschlab.core.validation import validated


def seat_given_by(
    template: str, names: Names, levels: Mapping[str, Any], key: Key, seed: tuple[object, ...] = ()
) -> SeatSpec:
    """The seat that a template gives. Templates in a level stay templates; any other text stays text."""
    factor = template.strip().removeprefix("{{").removesuffix("}}").strip()
    if factor in levels:  # taken whole, since from Python it may hold a function
        written = levels[factor]
    else:
        own = {text for _, text in templates_in(dict(levels), ())}
        written = _as_text_unless(own, render(template, names, key, seed))
    if not isinstance(written, dict) or "given_by" in written:
        advice = "It must give a seat's mapping, such as {model: subject} or {script: A}."
        raise StudyError(Mistake(f"The template gave {written!r}.", key, advice))
    return validated(SeatSpec, written, key)


def _as_text_unless(own: set[str], value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _as_text_unless(own, inner) for name, inner in value.items()}
    if isinstance(value, list):
        return [_as_text_unless(own, inner) for inner in value]
    return (
        f"{{{{ {json.dumps(value, ensure_ascii=False)} }}}}"
        if is_template(value) and value not in own
        else value
    )
