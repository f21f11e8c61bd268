"""Finds where a template compares a name's value with something else, without running the template."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from jinja2 import nodes

from aschlab.core.templates.sandbox import Sandbox

Path = tuple[Any, ...]
"""A name, then its keys. A key that is worked out is None."""

_parse = Sandbox().parse


class Comparison(NamedTuple):
    path: Path
    other: str  # as a template
    other_is_list: bool = False  # the value is looked for in it


@lru_cache(maxsize=1024)
def comparisons_in(text: str) -> tuple[Comparison, ...]:
    return tuple(_comparisons(text))


def _comparisons(text: str) -> Iterator[Comparison]:
    for compare in _parse(text).find_all(nodes.Compare):
        sign, left, right = compare.ops[0].op, compare.expr, compare.ops[0].expr
        for one, other in ((left, right), (right, left)) if sign in ("eq", "ne", "in", "notin") else ():
            if (path := _path(one)) and (written := _written(other)):
                yield Comparison(path, f"{{{{ {written} }}}}", "in" in sign and other is right)


def _path(node: nodes.Node) -> Path:
    match node:
        case nodes.Name(name=name):
            return (name,)
        case nodes.Getattr(node=inner, attr=key) | nodes.Getitem(node=inner, arg=nodes.Const(value=key)):
            return (*path, key) if (path := _path(inner)) else ()
        case nodes.Getitem(node=inner):
            return (*path, None) if (path := _path(inner)) else ()
    return ()


def _written(node: nodes.Node) -> str | None:
    """An expression as text again, if it is made of constants, look-ups and filters."""
    match node:
        case nodes.Const(value=value):
            return repr(value)
        case nodes.Name(name=name):
            return name
        case nodes.Getattr(node=inner, attr=key):
            return (own := _written(inner)) and f"{own}.{key}"
        case nodes.Getitem(node=inner, arg=key):
            return (own := _written(inner)) and (inside := _written(key)) and f"{own}[{inside}]"
        case nodes.Filter(node=nodes.Expr() as inner, name=name, args=[], kwargs=[]):
            return (own := _written(inner)) and f"({own} | {name})"
        case nodes.List(items=items) | nodes.Tuple(items=items):
            parts = list(map(_written, items))
            return None if None in parts else f"[{', '.join(map(str, parts))}]"
    return None
