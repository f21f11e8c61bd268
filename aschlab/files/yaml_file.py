"""YAML 1.2 as plain values, with the line of every key.

The values are built from the parser's events, so that no tag can construct an object, every duplicate
key is found, and an alias is measured before it is written out.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError

from aschlab.core.errors import Key
from aschlab.files import limits
from aschlab.files.mistakes import Mistakes, excerpt
from aschlab.files.text import line_at, read_text

WORDS = {
    **dict.fromkeys(["true", "True", "TRUE"], True),
    **dict.fromkeys(["false", "False", "FALSE"], False),
    **dict.fromkeys(["null", "Null", "NULL", "~", ""]),
}
WHOLE = re.compile(r"[-+]?(0|[1-9][0-9]{0,99})")
DECIMAL = re.compile(r"[-+]?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
TEXT_TAG = "tag:yaml.org,2002:str"

BARE_TEMPLATE = re.compile(r"""(^\s*|[:-]\s+|[\[{][^"']*)\{[{%]""")
TEMPLATE_PROBLEM = "YAML takes the braces of this template for a mapping."
TEMPLATE_ADVICE = 'Put the whole value in quotes: "{{ ... }}".'

# Text copied from a web page or a word processor brings these along.
NO_BREAK_SPACE = re.compile(r"^[ -]*\xa0|^[ -]*\w+:\xa0")
NO_BREAK_PROBLEM = "This line has a no-break space where YAML needs an ordinary one."
NO_BREAK_ADVICE = "Retype the spaces at its start and after its colon."


def read_yaml(path: str | Path) -> tuple[Any, dict[Key, int]]:
    """The file's value, and the line of every mapping key and list position in it."""
    return _parse(read_text(path, limit=limits.YAML_BYTES), Mistakes(path))


def parse_yaml_value(text: str) -> Any:
    """The value of `--set KEY=VALUE`, by the same rules as a file."""
    return _parse(text, Mistakes("--set"))[0]


@dataclass(frozen=True)
class Node:
    """A scalar, a list of nodes or a mapping of key to (line, node). Its extent counts every alias."""

    content: Any
    line: int
    values: int = 1
    characters: int = 0
    depth: int = 0


def _parse(text: str, mistakes: Mistakes) -> tuple[Any, dict[Key, int]]:
    try:
        root = _Composer(YAML(typ="safe", pure=True).parse(text), mistakes).document()
    except MarkedYAMLError as error:
        raise mistakes.fatal(*_explain(error, text.split("\n"))) from None
    except ReaderError as error:
        problem = f"YAML does not allow the control character U+{error.character:04X}."
        raise mistakes.fatal(problem, "Delete it.", line_at(text, error.position)) from None
    mistakes.raise_any()
    lines: dict[Key, int] = {(): root.line}
    return _write_out(root, (), lines), lines


def _write_out(node: Node, path: Key, lines: dict[Key, int]) -> Any:
    def child(key: Any, line: int, inner: Node) -> Any:
        lines[*path, key] = line
        return _write_out(inner, (*path, key), lines)

    if isinstance(node.content, list):
        return [child(index, inner.line, inner) for index, inner in enumerate(node.content)]
    if isinstance(node.content, dict):
        return {key: child(key, line, inner) for key, (line, inner) in node.content.items()}
    return node.content


class _Composer:
    def __init__(self, stream: Iterator[Any], mistakes: Mistakes) -> None:
        self._stream = stream
        self._mistakes = mistakes
        self._anchors: dict[str, Node] = {}

    def document(self) -> Node:
        documents = [
            self._node(next(self._stream), 0)
            for event in self._stream
            if isinstance(event, events.DocumentStartEvent)
        ]
        filled = [node for node in documents if node.content is not None] or [Node(None, 1)]
        for extra in filled[1:]:
            self._mistakes.add(
                "A second YAML document begins here.", "Remove the '---' above it.", extra.line
            )
        return filled[0]

    def _node(self, event: Any, depth: int) -> Node:
        line = event.start_mark.line + 1
        if isinstance(event, events.AliasEvent):
            return self._alias(event.anchor, line)
        if event.tag not in (None, TEXT_TAG):
            tag = str(event.tag).replace("tag:yaml.org,2002:", "!!")
            self._mistakes.add(
                f"The YAML tag '{tag}' is not allowed.", "Put text that begins with ! in quotes.", line
            )
        if isinstance(event, events.ScalarEvent):
            node = Node(self._scalar(event, line), line, characters=len(event.value))
        else:
            self._check_depth(depth + 1, line)
            inner = list(self._children(depth + 1))
            is_list = isinstance(event, events.SequenceStartEvent)
            node = self._collection(inner if is_list else self._mapping(inner), inner, line)
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _children(self, depth: int) -> Iterator[Node]:
        while not isinstance(event := next(self._stream), events.CollectionEndEvent):
            yield self._node(event, depth)

    def _alias(self, name: str, line: int) -> Node:
        if node := self._anchors.get(name):
            return Node(node.content, line, node.values, node.characters, node.depth)
        self._mistakes.add(
            f"The alias *{name} has no finished anchor &{name} above it.",
            "Define the anchor first, or put text that begins with * in quotes.",
            line,
        )
        return Node({}, line)

    def _scalar(self, event: Any, line: int) -> Any:
        text: str = event.value
        if event.style or event.tag:
            try:
                # JSON, which is also YAML, escapes an emoji as two halves.
                return text.encode("utf-16", "surrogatepass").decode("utf-16")
            except UnicodeError:
                self._mistakes.add(
                    "A \\u escape here is half of a character.", "Type the character itself.", line
                )
                return text
        if text in WORDS:
            return WORDS[text]
        if WHOLE.fullmatch(text):
            return int(text)
        if DECIMAL.fullmatch(text) and math.isfinite(float(text)):
            return float(text)
        return text

    def _mapping(self, inner: list[Node]) -> dict[Any, tuple[int, Node]]:
        own: dict[Any, tuple[int, Node]] = {}
        for key, value in zip(inner[::2], inner[1::2], strict=True):
            if isinstance(key.content, dict):
                self._mistakes.add(TEMPLATE_PROBLEM, TEMPLATE_ADVICE, key.line)
            elif isinstance(key.content, list):
                self._mistakes.add("A list cannot be a key.", "Put the key in quotes.", key.line)
            elif str(key.content).startswith("\xa0"):
                self._mistakes.add(NO_BREAK_PROBLEM, NO_BREAK_ADVICE, key.line)
            elif key.content in own:
                problem = f"The key {excerpt(str(key.content))} is already on line {own[key.content][0]}."
                self._mistakes.add(problem, "Keep one of the two.", key.line)
            else:
                own[key.content] = (key.line, value)
        return {**self._merged(own.pop("<<")[1]), **own} if "<<" in own else own

    def _merged(self, node: Node) -> dict[Any, tuple[int, Node]]:
        merged: dict[Any, tuple[int, Node]] = {}
        for source in node.content if isinstance(node.content, list) else [node]:
            if isinstance(source.content, dict):
                merged |= {key: entry for key, entry in source.content.items() if key not in merged}
            else:
                self._mistakes.add("'<<' merges mappings only.", "Write <<: *name.", source.line)
        return merged

    def _collection(self, content: Any, inner: list[Node], line: int) -> Node:
        values = 1 + sum(node.values for node in inner)
        characters = sum(node.characters for node in inner)
        depth = 1 + max((node.depth for node in inner), default=0)
        self._check_depth(depth, line)
        if values > limits.EXPANDED_VALUES or characters > limits.EXPANDED_CHARACTERS:
            raise self._mistakes.fatal(
                f"With its aliases written out, this holds more than the limit of {limits.EXPANDED_VALUES:,} "
                f"values or {limits.EXPANDED_CHARACTERS:,} characters.",
                "Use fewer aliases inside aliases.",
                line,
            )
        return Node(content, line, values, characters, depth)

    def _check_depth(self, depth: int, line: int) -> None:
        if depth > limits.NESTING:
            problem = f"Lists and mappings are nested deeper than the limit of {limits.NESTING} levels."
            raise self._mistakes.fatal(problem, "Flatten them.", line)


def _explain(error: MarkedYAMLError, lines: list[str]) -> tuple[str, str, int]:
    """The problem, advice and line of a syntax error, in the author's terms where the cause is known."""
    problem, context = str(error.problem), str(error.context)
    line = min((error.problem_mark or error.context_mark).line + 1, len(lines))
    began = error.context_mark.line + 1 if error.context_mark else line
    source = lines[line - 1]
    indent = source[: len(source) - len(source.lstrip())]
    if "\t" in indent or "'\\t'" in problem:
        return "YAML does not allow a tab here.", "Use spaces.", line
    for number in (line, began, max(line - 1, 1)):
        if NO_BREAK_SPACE.search(lines[number - 1]):
            return NO_BREAK_PROBLEM, NO_BREAK_ADVICE, number
    if "escape" in problem:
        return "In double quotes, a backslash begins an escape.", "Use single quotes, or write \\\\.", line
    if "quoted scalar" in context:
        return "The quote that opens here is never closed.", "Close it.", began
    if BARE_TEMPLATE.search(source):
        return TEMPLATE_PROBLEM, TEMPLATE_ADVICE, line
    if "mapping values are not allowed" in problem:
        advice = "Put text that holds ': ' in quotes. If this is a key, line it up with the keys around it."
        return "A colon here would begin a mapping inside a value.", advice, line
    if "simple key" in context:
        return (
            "This line is not 'key: value'.",
            "Put a colon and a space after the key, or indent the text.",
            began,
        )
    if "flow" in context:
        advice = (
            f"Close the bracket from line {began}, and put text that holds any of , : [ ] {{ }} in quotes."
        )
        return f"This is not valid YAML: {problem}.", advice, line
    advice = (
        "Check the indentation, and put quotes around the whole of a text that begins with a sign or a quote."
    )
    return f"This is not valid YAML: {problem}.", advice, line
