"""The Jinja templates in a study's values."""

from aschlab.core.templates.rendering import (
    CHANCE_NAMES,
    Names,
    as_boolean,
    as_text,
    draws,
    gives_truth,
    names_used,
    render,
    templates_in,
    uses,
)

__all__ = [
    "CHANCE_NAMES",
    "Names",
    "as_boolean",
    "as_text",
    "draws",
    "gives_truth",
    "names_used",
    "render",
    "templates_in",
    "uses",
]
