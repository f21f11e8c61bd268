"""Finds where a template compares a name's value with something else, without running the template."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from jinja2 import nodes

from aschlab.core.templates.sandbox import Sandbox

Path = tuple[Any, ...]
"""A name, then its keys. A key that is worked out is None."""

_parse = Sandbox().parse
_TIDYING = ("lower", "upper", "title", "capitalize", "trim", "strip", "string", "casefold")
_SIGNS = ("eq", "ne", "in", "notin", "equalto")


class Comparison(NamedTuple):
    path: Path
    other: str  # as a template
    other_is_list: bool = False  # the value is looked for in it
    tidied: bool = False  # its case, spaces or type are changed first


@lru_cache(maxsize=1024)
def comparisons_in(text: str) -> tuple[Comparison, ...]:
    return tuple(_comparisons(text))


def _comparisons(text: str) -> Iterator[Comparison]:
    tree = _parse(text)
    found = [(one.ops[0].op, one.expr, one.ops[0].expr) for one in tree.find_all(nodes.Compare)]
    found += [(one.name, one.node, one.args[0]) for one in tree.find_all(nodes.Test) if one.args]
    for sign, left, right in found:
        for one, other in ((left, right), (right, left)) if sign in _SIGNS else ():
            if (path := _path(bare := _untidied(one))) and (written := _written(other)):
                yield Comparison(
                    path, f"{{{{ {written} }}}}", "in" in sign and other is right, bare is not one
                )


def _untidied(node: nodes.Node) -> nodes.Node:
    match node:
        case (
            nodes.Filter(node=nodes.Expr() as inner, name=name)
            | nodes.Call(node=nodes.Getattr(node=inner, attr=name), args=[])
        ) if name in _TIDYING:
            return _untidied(inner)
    return node


def _path(node: nodes.Node) -> Path:
    match node:
        case nodes.Name(name=name):
            return (name,)
        case nodes.Getattr(node=inner, attr=key) | nodes.Getitem(node=inner, arg=nodes.Const(value=key)):
            return (*path, key) if (path := _path(inner)) else ()
        case (
            nodes.Getitem(node=inner)
            | nodes.Call(node=nodes.Name(name="plurality" | "majority"), args=[inner])
        ):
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
        case nodes.Call(node=nodes.Getattr(attr=name) as method, args=[]) if name in _TIDYING:
            return (own := _written(method)) and f"{own}()"
        case nodes.List(items=items) | nodes.Tuple(items=items):
            parts = list(map(_written, items))
            return None if None in parts else f"[{', '.join(map(str, parts))}]"
    return None
