"""Reads YAML 1.2 as plain values, with the line of every key. No tag can construct an object."""

import math
import re
import warnings
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, MappingNode, ScalarNode
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError

from aschlab.core.errors import Key, StudyError
from aschlab.files.text import MOST_NESTING, raise_all, read_text, wrong

MOST_BYTES, MOST_VALUES, MOST_CHARACTERS = 2_000_000, 1_000_000, 50_000_000

_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_NUMBER = re.compile(r"[-+]?((?P<whole>0|[1-9][0-9]{0,99})(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
_TOO_DEEP = f"This is nested deeper than the limit of {MOST_NESTING} levels, or an alias holds itself."
_TEMPLATE = (
    'YAML takes the braces of this template for a mapping. Put the whole value in quotes: "{{ ... }}".'
)
_NO_BREAK = "This line has a no-break space where YAML needs an ordinary one. Retype its spaces."
# The first pattern that is found in the parser's message or in the line explains a syntax error.
_CAUSES = {
    r"'\\t'|\n *\t": "YAML does not allow a tab here. Use spaces.",
    r"\n[ -]*(\w+:)?\xa0": _NO_BREAK,
    r"\A.*escape": "In double quotes, a backslash begins an escape. Use single quotes, or write \\\\.",
    r"\A.*quoted scalar": "The quote that opens here is never closed. Close it.",
    r"""(\n\s*|[:-]\s+|[\[{][^"']*)\{[{%]""": _TEMPLATE,
    r"\A.*mapping values": "Put text that holds ': ' in quotes. If this is a key, line it up.",
    r"\A.*simple key": "Put a colon and a space after the key, or indent the text.",
}


def read_yaml(path: str | Path) -> tuple[Any, dict[Key, int]]:
    """The file's value, and the line of every mapping key and list position in it."""
    reader = _Reader(path)
    return reader.read(read_text(path, limit=MOST_BYTES)), reader.lines


def parse_yaml_value(text: str) -> Any:
    """The value of `--set KEY=VALUE`, by the same rules as a file."""
    return _Reader("--set").read(text)


class _Reader:
    def __init__(self, file: str | Path) -> None:
        self.file, self.values, self.characters = file, 0, 0
        self.lines: dict[Key, int] = {(): 1}
        self.errors: list[StudyError] = []

    def read(self, text: str) -> Any:
        self.text = text
        try:
            with warnings.catch_warnings(action="ignore"):  # about an anchor that is defined again
                documents = [one for one in YAML(typ="safe", pure=True).compose_all(text) if one.value != ""]
        except MarkedYAMLError as error:
            raise self._explain(error, text.split("\n")) from None
        except ReaderError as error:
            line = text.count("\n", 0, error.position) + 1
            raise wrong(
                self.file, "YAML does not allow this control character.", "Delete it.", line
            ) from None
        except RecursionError:
            raise wrong(self.file, _TOO_DEEP) from None
        for extra in documents[1:]:
            self._add(extra, "A second YAML document begins here. Remove the '---' above it.")
        value = self._plain(documents[0], (), documents[0]) if documents else None
        raise_all(self.errors)
        return value

    def _plain(self, node: Any, path: Key, named_at: Any) -> Any:
        self.lines[path] = line = named_at.start_mark.line + 1
        self.values += 1
        if len(path) > MOST_NESTING:
            raise wrong(self.file, _TOO_DEEP, "", line)
        if self.values > MOST_VALUES or self.characters > MOST_CHARACTERS:
            problem = f"Its aliases make over {MOST_VALUES:,} values or {MOST_CHARACTERS:,} characters."
            raise wrong(self.file, problem, "Use fewer aliases inside aliases.", line)
        if not re.fullmatch(r"tag:yaml.org,2002:(?!binary|set|omap|pairs)\w+", node.tag):
            self._add(
                node, f"The YAML tag '{node.tag}' is not allowed. Put text that begins with ! in quotes."
            )
        if isinstance(node, ScalarNode):
            return self._scalar(node)
        if isinstance(node, MappingNode):
            return {key: self._plain(one, (*path, key), at) for key, (at, one) in self._entries(node).items()}
        return [self._plain(one, (*path, index), one) for index, one in enumerate(node.value)]

    def _scalar(self, node: Any) -> Any:
        text = node.value
        self.characters += len(text)
        if node.style or (
            node.tag.endswith(":str") and node.end_mark.index - node.start_mark.index > len(text)
        ):
            # JSON, which is also YAML, escapes an emoji as two halves.
            return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        if text.lower() in _WORDS and text in (text.lower(), text.upper(), text.title()):
            return _WORDS[text.lower()]
        if (number := _NUMBER.fullmatch(text)) and math.isfinite(float(text)):
            return int(text) if text.lstrip("+-") == number["whole"] else float(text)
        return text

    def _entries(self, node: Any, depth: int = 0) -> dict[Any, tuple[Any, Any]]:
        """Each key of a mapping with its own node and its value's, after `<<` has merged in others."""
        own: dict[Any, tuple[Any, Any]] = {}
        for at, value in node.value:
            self.values += 1
            if not isinstance(at, ScalarNode) or at.value.startswith("\xa0"):
                self._add(at, _NO_BREAK if isinstance(at, ScalarNode) else _TEMPLATE)
            elif (
                node.flow_style
                and value.value == ""
                and not value.style
                and ":" not in self.text[at.end_mark.index : value.start_mark.index]
            ):
                self._add(
                    at, f"{at.value!r} has no value. Inside {{ }}, put text that holds a comma in quotes."
                )
            elif (first := own.setdefault(key := self._scalar(at), (at, value))[0]) is not at:
                self._add(at, f"The key {str(key)!r} is already on line {first.start_mark.line + 1}.")
        merged: dict[Any, tuple[Any, Any]] = {}
        if others := own.pop("<<", (None, None))[1]:
            for other in others.value if others.id == "sequence" else [others]:
                if not isinstance(other, MappingNode) or depth > MOST_NESTING or self.values > MOST_VALUES:
                    raise wrong(
                        self.file, "'<<' cannot merge this.", "Write <<: *name.", other.start_mark.line + 1
                    )
                merged |= self._entries(other, depth + 1) | merged
        return merged | own

    def _add(self, node: Any, problem: str) -> None:
        self.errors.append(wrong(self.file, problem, line=node.start_mark.line + 1))

    def _explain(self, error: MarkedYAMLError, lines: list[str]) -> StudyError:
        began = error.context_mark if re.search("quoted scalar|simple key", str(error.context)) else None
        line = min((began or error.problem_mark or error.context_mark).line + 1, len(lines))
        seen = f"{error.context} {error.problem}\n{lines[line - 1]}"
        other = f"This is not valid YAML: {error.problem}. Check brackets, quotes and indentation."
        return wrong(
            self.file, next((why for mark, why in _CAUSES.items() if re.search(mark, seen)), other), "", line
        )
