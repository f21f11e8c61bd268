"""Renders the `{{ }}` in a study's values. Results are never rendered again."""

from collections.abc import Iterator, Mapping
from contextvars import Token
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

from jinja2 import Template, TemplateError, meta, nodes

from aschlab.core.cells import number_in
from aschlab.core.errors import Key, Mistake, StudyError, TrialError
from aschlab.core.questions import spell
from aschlab.core.spec import is_template
from aschlab.core.templates.functions import ALWAYS, Chance, chance
from aschlab.core.templates.sandbox import Sandbox, plain, printed, within_size, work_done
from aschlab.core.templates.text_guards import IS_REPLY, SEATS, is_reply, seat_ids

Names = Mapping[str, Any]

CHANCE_NAMES = tuple(ALWAYS)

_TRUTHS = {"true": True, "True": True, "false": False, "False": False}
_NO_NAMES = frozenset[str]()
_sandbox = Sandbox()


def render(value: Any, names: Names, key: Key, seed: tuple[object, ...] = ()) -> Any:
    """`value` with its templates rendered, through lists and mappings. `key` places any mistake,
    and with `seed` it seeds the random functions."""
    if isinstance(value, str):
        return _render_text(value, names, key, seed) if is_template(value) else value
    if isinstance(value, list | tuple):
        return [render(inner, names, (*key, index), seed) for index, inner in enumerate(value)]
    if isinstance(value, dict):
        return {name: render(inner, names, (*key, name), seed) for name, inner in value.items()}
    return value


def as_text(value: Any) -> str:
    return "" if value is None else spell(value)


def as_boolean(value: Any, key: Key) -> bool:
    if not isinstance(value, bool):
        advice = 'Write a comparison inside braces, such as "{{ count > 0 }}".'
        raise StudyError(Mistake(f"This must give true or false, but it gave {value!r}.", key, advice))
    return value


@dataclass(frozen=True)
class Uses:
    """What a template reads: names, and `name.key` pairs."""

    names: frozenset[str]
    lookups: frozenset[tuple[str, str]]


@lru_cache(maxsize=4096)
def uses(text: str, key: Key) -> Uses:
    """Parse without running. Raises `StudyError` on bad syntax or an unknown filter."""
    try:
        _compile(text)
    except (TemplateError, RecursionError) as error:
        raise _failure(error, key) from None
    tree = _sandbox.parse(text)
    methods = {id(call.node) for call in tree.find_all(nodes.Call)}
    optional = {id(test.node) for test in tree.find_all((nodes.Test, nodes.Filter)) if _tolerates(test)}
    lookups = {
        (lookup.node.name, lookup.attr)
        for lookup in tree.find_all(nodes.Getattr)
        if isinstance(lookup.node, nodes.Name) and id(lookup) not in methods | optional
    }
    lookups |= {
        ("then", lookup.arg.value)
        for lookup in tree.find_all(nodes.Getitem)
        if lookup.node == nodes.Name("then", "load") and isinstance(lookup.arg, nodes.Const)
    }
    names = meta.find_undeclared_variables(tree) - set(CHANCE_NAMES)
    return Uses(frozenset(names), frozenset(lookups))


@lru_cache(maxsize=4096)
def draws(text: str, built_ins: frozenset[str]) -> bool:
    """Whether a template calls a random function."""
    called = {
        call.node.name
        for call in _sandbox.parse(text).find_all(nodes.Call)
        if isinstance(call.node, nodes.Name)
    }
    return bool(called & {*ALWAYS, *built_ins & {"uniform", "normal"}})


def gives_truth(value: Any) -> bool:
    """Whether a value is one template whose result is that of a comparison or a test."""

    def is_truth(node: nodes.Node | None) -> bool:
        if isinstance(node, nodes.CondExpr):
            return is_truth(node.expr1)
        if isinstance(node, nodes.And | nodes.Or):
            return is_truth(node.right)
        return isinstance(node, nodes.Compare | nodes.Not | nodes.Test)

    outputs = _sandbox.parse(value.strip()).body if is_template(value) else []
    parts = [part for output in outputs for part in output.iter_child_nodes()]
    return len(parts) == 1 and is_truth(parts[0])


def names_used(value: Any) -> frozenset[str]:
    """The names that the templates in a value read."""
    if isinstance(value, str):
        return uses(value, ()).names if is_template(value) else _NO_NAMES
    if isinstance(value, list | tuple | dict):
        return _NO_NAMES.union(*map(names_used, value.values() if isinstance(value, dict) else value))
    return _NO_NAMES


def templates_in(value: Any, key: Key) -> Iterator[tuple[Key, str]]:
    if is_template(value):
        yield key, value
    elif isinstance(value, list | tuple | dict):
        for name, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from templates_in(inner, (*key, name))


def _tolerates(test: Any) -> bool:
    """Whether a test or filter is one that expects what it is given to be undefined at times."""
    return test.name in ("defined", "undefined", "default", "d")


@lru_cache(maxsize=4096)
def _compile(text: str) -> tuple[Template, bool]:
    """The template, and whether it is one expression, which keeps its type."""
    match _sandbox.guarded(_sandbox.parse(text.strip())).body:
        case [nodes.Output(nodes=[expression])] if not isinstance(expression, nodes.TemplateData):
            assignment = nodes.Assign(nodes.Name("result", "store"), expression, lineno=1)
            return _sandbox.from_string(nodes.Template([assignment], lineno=1)), True
    return _sandbox.from_string(_sandbox.guarded(_sandbox.parse(text))), False


def _render_text(text: str, names: Names, key: Key, seed: tuple[object, ...]) -> Any:
    test, values = names.get(IS_REPLY), list[Any]()
    tokens: list[Token[Any]] = [
        work_done.set([0, 0]),
        printed.set(values),
        chance.set(Chance(*seed, key)),
        seat_ids.set(names.get(SEATS, ())),
        is_reply.set(test and partial(test, text)),
    ]
    try:
        template, typed = _compile(text)
        context = template.new_context({**_sandbox.globals, **ALWAYS, **names}, shared=True)
        pieces, size = [], 0
        for piece in template.root_render_func(context):
            pieces.append(piece)
            within_size(size := size + len(piece))
        return plain(context.vars["result"]) if typed else _one_value_or(str("".join(pieces)), values)
    except (TrialError, StudyError):
        raise
    except Exception as error:  # the study's own expressions and functions can raise anything
        raise _failure(error, key) from None
    finally:
        for token in tokens:
            token.var.reset(token)


def _one_value_or(text: str, values: list[Any]) -> Any:
    """The one value that blocks gave with only white space besides, or else their text."""
    bare = text.strip()
    if not values:
        return number if str(number := number_in(bare)) == bare != "None" else _TRUTHS.get(bare, text)
    if len(values) == 1:
        value = plain(values[0])
        return value if bare == str(value).strip() else text
    return text


def _failure(error: Exception, key: Key) -> StudyError:
    cause = error.message if isinstance(error, TemplateError) else f"{type(error).__name__}: {error}"
    cause = str(cause) if str(cause).endswith((".", "?")) else f"{cause}."
    return StudyError(Mistake(f"The template failed: {cause}", key))
