"""JSON and JSON Lines. Either may be a list of objects, or objects one after another."""

import json
import math
import re
from collections import Counter
from pathlib import Path
from typing import Any

from aschlab.files import limits
from aschlab.files.mistakes import Mistakes, excerpt
from aschlab.files.table import Rows
from aschlab.files.text import line_at, read_text

SPACE = re.compile(r"\s*")
SEPARATOR = re.compile(r"\s*,?\s*")
WRAPPER = re.compile(r'\s*\{\s*"[^"]*"\s*:\s*(?=\[\s*\{)')
NEXT_ROW = re.compile(r"\n(?=\{)")
HALF_CHARACTER = re.compile("[\ud800-\udfff]")
TOO_DEEP = f"Lists and objects are nested deeper than the limit of {limits.NESTING} levels."


def read_json(path: Path) -> Rows:
    text, mistakes = read_text(path), Mistakes(path)
    reader = _Reader(text, mistakes)
    start = _after(SPACE, text, 0)
    if text.startswith("[", start):
        reader.read_list(start, closing="]")
    elif path.suffix.lower() == ".json" and (wrapper := WRAPPER.match(text)):
        reader.read_list(wrapper.end(), closing="]}")
    else:
        reader.read_sequence(start)
    return checked_rows(reader.values, reader.lines, mistakes)


def checked_rows(values: list[Any], lines: list[int], mistakes: Mistakes) -> Rows:
    for value, line in zip(values, lines, strict=True):
        if not isinstance(value, dict):
            problem = f"A row must have names and values, but this is {excerpt(json.dumps(value))}."
            mistakes.add(problem, 'Write it like {"text": ...}.', line)
    mistakes.raise_any()
    if not values:
        raise mistakes.fatal("The file holds no rows.", "Add at least one.")
    return values, lines


class _Reader:
    """Decodes one row at a time, which is how each gets its line."""

    def __init__(self, text: str, mistakes: Mistakes) -> None:
        self.values: list[Any] = []
        self.lines: list[int] = []
        self._text, self._mistakes = text, mistakes
        self._position, self._line = 0, 1
        self._decoder = json.JSONDecoder(object_pairs_hook=self._object)

    def read_list(self, start: int, closing: str) -> None:
        text = self._text
        position = _after(SPACE, text, start + 1)
        while not text.startswith("]", position):
            try:
                position = _after(SEPARATOR, text, self._row(text, 0, position))
            except json.JSONDecodeError as error:
                raise self._mistakes.fatal(*_explain(error), line_at(text, error.pos)) from None
        if "".join(text[position:].split()) != closing:
            problem = "The list of rows ends here, but the file does not end with it."
            raise self._mistakes.fatal(problem, "Keep one list and nothing else.", line_at(text, position))

    def read_sequence(self, position: int) -> None:
        text = self._text
        while position < len(text):
            # A row ends before the next line that opens one, so a broken row cannot take in others.
            following = NEXT_ROW.search(text, position)
            end = following.start() if following else len(text)
            try:
                position = _after(SEPARATOR, text, self._row(text[position:end], position, position))
            except json.JSONDecodeError as error:
                within = error.doc[: error.pos].rstrip().count("\n")
                self._mistakes.add(*_explain(error), self._line + within)
                position = end + 1

    def _row(self, text: str, offset: int, start: int) -> int:
        """Reads the row at `start` and returns its end. `text` is the file from `offset` on."""
        self._line += self._text.count("\n", self._position, start)
        self._position = start
        try:
            value, stop = self._decoder.raw_decode(text, start - offset)
        except RecursionError:
            raise self._mistakes.fatal(TOO_DEEP, "Flatten them.", self._line) from None
        except json.JSONDecodeError:
            raise
        except ValueError:
            raise self._mistakes.fatal(
                "A number here is too long.", "Put it in quotes.", self._line
            ) from None
        self._check(value, 1)
        self.values.append(value)
        self.lines.append(self._line)
        return offset + stop

    def _object(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        row = dict(pairs)
        if len(row) < len(pairs):
            for key, count in Counter(key for key, _ in pairs).items():
                if count > 1:
                    self._mistakes.add(f"This row has the key {excerpt(key)} twice.", "Keep one.", self._line)
        return row

    def _check(self, value: Any, depth: int) -> None:
        if isinstance(value, dict | list):
            if depth > limits.NESTING:
                raise self._mistakes.fatal(TOO_DEEP, "Flatten them.", self._line)
            for inner in value.values() if isinstance(value, dict) else value:
                self._check(inner, depth + 1)
        elif isinstance(value, float) and not math.isfinite(value):
            self._mistakes.add(
                f"This row holds {json.dumps(value)}.", "Write null for a missing value.", self._line
            )
        elif isinstance(value, str) and HALF_CHARACTER.search(value):
            self._mistakes.add(
                "A \\u escape here is half of a character.", "Complete or delete it.", self._line
            )


def _after(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position


def _explain(error: json.JSONDecodeError) -> tuple[str, str]:
    rest = error.doc[error.pos : error.pos + 100].partition("\n")[0]
    if not rest.strip():
        return "The JSON breaks off here.", "Close every quote and bracket, and write a line break as \\n."
    cause = error.msg.removesuffix(" at").removesuffix(" starting")
    problem = f"This is not valid JSON: {cause[0].lower()}{cause[1:]} at {excerpt(rest, 20)}."
    return problem, "JSON needs straight double quotes, and allows no comments and no comma before a }."
