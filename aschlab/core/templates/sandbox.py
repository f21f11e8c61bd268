"""The Jinja environment: no way to Python or to files, bounded work, and no quiet wrong values."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from contextvars import ContextVar
from functools import reduce, wraps
from typing import Any

from jinja2 import StrictUndefined, Undefined, nodes, pass_context
from jinja2.exceptions import SecurityError, TemplateRuntimeError, TemplateSyntaxError
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.visitor import NodeTransformer

from aschlab.core.errors import suggest
from aschlab.core.templates import text_guards
from aschlab.core.templates.functions import mean, some, values_of
from aschlab.core.templates.gaps import Missing

MOST_PASSES = 200_000
MOST_ELEMENTS = 10_000_000
MOST_SIZE = 2_000_000
MOST_BITS = 10_000

work_done: ContextVar[list[int] | None] = ContextVar("work_done", default=None)
"""While a template renders: its loop passes, and the elements that it has gone through."""

printed: ContextVar[list[Any] | None] = ContextVar("printed", default=None)
"""While a template renders: the value of each `{{ }}` that it has written."""

_PADDING = {"center", "ljust", "rjust", "zfill", "expandtabs", "to_bytes", "translate"}
_HUGE_WIDTH = re.compile(r"(?:%|\{[^{}:]*:)[^\d\s{}]{0,4}(?:\d*\.)?(?:\d{5}|\*|\{)")
_GO_THROUGH = {
    "sort",
    "unique",
    "select",
    "reject",
    "selectattr",
    "rejectattr",
    "map",
    "first",
    "last",
    "join",
}
_STATEMENTS = (nodes.Output, nodes.If, nodes.For, nodes.Assign)


class Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset({"*", "**", "+", "%"})

    def __init__(self) -> None:
        super().__init__(undefined=StrictUndefined, keep_trailing_newline=True, finalize=_printable)
        for name in ("random", "center", "indent", "pprint", "attr", "urlize", "wordwrap", "slice"):
            del self.filters[name]
        self.filters["mean"] = mean
        self.filters = {name: _eager(name, function) for name, function in self.filters.items()}
        self.filters.update(_counted=_counted, _joined=_joined, _printed=_printed, _truth=text_guards.truth)
        for name, test in text_guards.TESTS.items():
            self.filters[f"_{name}"] = test
            self.tests |= dict.fromkeys([name, *text_guards.ALIASES.get(name, "").split()], test)
        self.tests.update(true=lambda value: _is(True, value), false=lambda value: _is(False, value))
        self.tests["none"] = lambda value: value is None or isinstance(value, Missing)
        self.globals = {name: self.globals[name] for name in ("range", "dict", "namespace")}

    def getattr(self, obj: Any, attribute: str) -> Any:
        if isinstance(obj, dict) and (attribute in obj or not hasattr(obj, attribute)):
            return self.getitem(obj, attribute)
        return super().getattr(obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        if not isinstance(obj, dict):
            return super().getitem(obj, argument)
        try:
            return obj[argument]
        except KeyError:
            return self.undefined(f"There is no '{argument}' here. {suggest(argument, obj)}")

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        return attr not in _PADDING and super().is_safe_attribute(obj, attr, value)

    def wrap_str_format(self, value: Any) -> Any:
        if (formatter := super().wrap_str_format(value)) is not None:
            _foresee("format", value.__self__)
        return formatter

    def call(__self, __context: Context, __obj: Any, *args: Any, **kwargs: Any) -> Any:
        owner = getattr(__obj, "__self__", None) if not isinstance(__obj, Undefined) else None
        if isinstance(owner, str) and args:
            joining = __obj.__name__ == "join"
            _foresee(__obj.__name__, *((args[0], owner) if joining else (owner, *args)))
        elif isinstance(owner, list | tuple | dict) and args and __obj.__name__ in ("get", "index", "count"):
            text_guards.contains(args[0], owner)
        return _sized(super().call(__context, __obj, *args, **kwargs))

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        _foresee(operator, left, right)
        if operator in "+*":
            text_guards.check_arithmetic(operator, left, right)
        return _joined(super().call_binop(context, operator, left, right))

    def guarded(self, tree: nodes.Template) -> nodes.Template:
        """The parsed template with its loops counted, its joins sized and its comparisons checked."""
        for statement in tree.find_all(nodes.Stmt):
            if not isinstance(statement, _STATEMENTS) or getattr(statement, "recursive", False):
                raise TemplateSyntaxError("only if, for and set blocks are available", statement.lineno)
        guarded: nodes.Template = _Guards().visit(tree)
        guarded.set_environment(self)
        return guarded


class _Guards(NodeTransformer):
    def visit_For(self, node: nodes.For) -> nodes.Node:
        self.generic_visit(node)
        node.iter = _through("_counted", node.iter)
        node.test = node.test and _through("_truth", node.test)
        return node

    def visit_Output(self, node: nodes.Output) -> nodes.Node:
        self.generic_visit(node)
        node.nodes = [
            one if isinstance(one, nodes.TemplateData) else _through("_printed", one) for one in node.nodes
        ]
        return node

    def visit_Concat(self, node: nodes.Concat) -> nodes.Node:
        return _through("_joined", self.generic_visit(node))

    def visit_Compare(self, node: nodes.Compare) -> nodes.Node:
        self.generic_visit(node)
        sides = [node.expr, *(operand.expr for operand in node.ops)]
        pairs: list[nodes.Expr] = []
        for operand, left, right in zip(node.ops, sides, sides[1:], strict=False):
            literal = any(isinstance(side, nodes.Const | nodes.List) for side in (left, right))
            pairs.append(_through(f"_{operand.op}", left, right, nodes.Const(literal)))
        return reduce(nodes.And, pairs).set_lineno(node.lineno)

    def visit_If(self, node: nodes.If | nodes.CondExpr) -> nodes.Node:
        self.generic_visit(node)
        node.test = _through("_truth", node.test)
        return node

    visit_CondExpr = visit_If

    def visit_And(self, node: nodes.And) -> nodes.Node:
        self.generic_visit(node)
        node.left = _through("_truth", node.left)
        return node

    def visit_Not(self, node: nodes.Not) -> nodes.Node:
        self.generic_visit(node)
        node.node = _through("_truth", node.node)
        return node


def _through(name: str, value: nodes.Node, *args: nodes.Node) -> nodes.Filter:
    return nodes.Filter(value, name, list(args), [], None, None, lineno=value.lineno)


@pass_context  # or Jinja would work out a constant when it compiles
def _printed(_context: Context, value: Any) -> Any:
    if (values := printed.get()) is not None:
        values.append(value)
    return value


def _counted(elements: Iterable[Any]) -> list[Any]:
    listed = list(elements)
    _charge(passes=len(listed))
    return listed


def _charge(passes: int = 0, elements: int = 0) -> None:
    if (done := work_done.get()) is None:
        return
    done[:] = done[0] + passes, done[1] + elements
    if done[0] > MOST_PASSES:
        raise SecurityError(f"it loops more than {MOST_PASSES:,} times")
    if done[1] > MOST_ELEMENTS:
        raise SecurityError("it goes through millions of elements")


def _sized(value: Any) -> Any:
    if isinstance(value, str | list | tuple):
        within_size(len(value))
        _charge(elements=len(value) // (100 if isinstance(value, str) else 1))
    elif isinstance(value, int):
        _within_bits(value.bit_length())
    return value


def _joined(value: Any) -> Any:
    return text_guards.Joined(value) if isinstance(_sized(value), str) else value


def within_size(size: int) -> None:
    if size > MOST_SIZE:
        raise SecurityError(f"it makes more than {MOST_SIZE:,} characters or elements")


def _within_bits(bits: float) -> None:
    if bits > MOST_BITS:
        raise SecurityError("it makes a number with thousands of digits")


def _weight(value: Any) -> int:
    """How many characters and elements a value would take to write out."""
    if isinstance(value, list | tuple):
        return 1 + sum(map(_weight, value))
    return len(value) if isinstance(value, Sized) else 1


def _foresee(operation: str, *operands: Any) -> None:
    """Refuse an operation whose result would be huge, before it is carried out."""
    match operation, operands:
        case ("*", (int(times), str() | list() | tuple() as one)) | (
            "*",
            (str() | list() | tuple() as one, int(times)),
        ):
            within_size(_weight(one) * times)
        case "**", (int(base), int(power)) if abs(base) > 1:
            _within_bits((base.bit_length() - 1) * power)
        case "round", (_, int(digits), *_):
            _within_bits(abs(digits))
        case "batch", (_, int(count), *_):
            within_size(count)
        case "replace", (str(text), str(old), str(new), *_):
            within_size(text.count(old) * len(new))
        case "join", (Sized() as parts, str(glue), *_):
            within_size(len(parts) * len(glue))
        case "%" | "format", (str(pattern), *_) if _HUGE_WIDTH.search(pattern):
            raise SecurityError("it pads to a huge or computed width")


def _eager(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    """A filter that gives a list where Jinja's gives a generator, which is true even when empty."""
    skipped = 1 if hasattr(function, "jinja_pass_arg") else 0

    @wraps(function)
    def eager(*args: Any, **kwargs: Any) -> Any:
        if name in ("min", "max", "sum"):
            many = (values_of if name == "sum" else some)(args[skipped])
            args = (*args[:skipped], many, *args[skipped + 1 :])
        operands = (*args[skipped:], *kwargs.values())
        if name in _GO_THROUGH:
            text_guards.check_by_seat(operands[0], f"given to `{name}`")
        _foresee(name, *operands)
        _charge(elements=len(operands[0]) if isinstance(operands[0], list | dict | range) else 0)
        if name in ("int", "float") and len(operands) == 1:
            return _strict_number(name, operands[0])
        if name in ("sort", "min", "max", "dictsort", "groupby"):
            args = (*args[:skipped], text_guards.sortable(operands[0]), *args[skipped + 1 :])
        _check_truths(name, *operands)
        result = function(*args, **kwargs)
        return _sized(list(result) if isinstance(result, Iterator) else result)

    return eager


def _check_truths(name: str, value: Any, *more: Any) -> None:
    """Guard the filters that test each element, or one of its keys, for truth."""
    if name in ("select", "reject", "selectattr", "rejectattr") and len(more) == name.endswith("attr"):
        for one in value:
            text_guards.truth(one.get(more[0]) if more and isinstance(one, dict) else one)


def _is(wanted: bool, value: Any) -> bool:
    if isinstance(value, str):
        text_guards.equals(value, wanted)
    return value is wanted


def _strict_number(kind: str, value: Any) -> float:
    """Convert to a number or fail. Jinja's own `int` and `float` turn anything unreadable into 0."""
    try:
        if kind == "float":
            return float(value)
        return int(float(value)) if isinstance(value, str) and not value.isdigit() else int(value)
    except (TypeError, ValueError):
        raise TemplateRuntimeError(f"{value!r} is not a number") from None


def _printable(value: Any) -> Any:
    return value if isinstance(value, str | Undefined) else plain(value)


def plain(value: Any) -> Any:
    """A template's result as JSON-like data. Undefined names and uncalled methods are errors."""
    if value is None or type(value) in (str, int, float, bool):
        return value
    if isinstance(value, Undefined):
        if type(value) is Undefined:  # an inline `if` with no `else`
            return None
        value._fail_with_undefined_error()
    if isinstance(value, str):
        return str(value)
    _charge(
        elements=10 * len(value) if isinstance(value, Sized) else 0
    )  # a list may hold itself twice, and so on
    if isinstance(value, Mapping):
        return {key: plain(inner) for key, inner in value.items()}
    if hasattr(value, "tolist"):  # numpy values from the user's functions
        return plain(value.tolist())
    if isinstance(value, set | frozenset):  # their order differs between processes
        return sorted(map(plain, value), key=repr)
    if isinstance(value, Iterable):
        return [plain(inner) for inner in value]
    what = "a function or method that was not called" if callable(value) else f"a {type(value).__name__}"
    raise TemplateRuntimeError(f"it gives {what}, where text, a number, a list or a mapping is needed")
