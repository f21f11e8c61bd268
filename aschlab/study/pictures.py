"""Finds and reads the pictures that a study's steps can show, since a node may not touch the disk."""

import base64
import binascii
import re
from collections.abc import Iterator, Mapping
from glob import escape, glob
from typing import Any

from aschlab.core.errors import Key, Mistake, StudyError, TrialError, dotted
from aschlab.core.pictures import SUFFIXES, Picture, picture_from
from aschlab.core.spec import is_template
from aschlab.core.templates import names_used, render
from aschlab.core.templates.functions import FUNCTIONS
from aschlab.study.design import Design
from aschlab.study.document import Document

_DATA_URL = re.compile(r"data:image/\w+;base64,")
_BLANK = re.compile(r"\{\{.*?\}\}")


def pictures_in(
    written: Mapping[Key, Any], design: Design, library: Mapping[str, Any], document: Document
) -> dict[tuple[str, str], Picture]:
    """(a step's dotted `image` key, a path or data URL that it can give) -> the picture."""
    found: dict[tuple[str, str], Picture] = {}
    read: dict[Any, Picture] = {}
    for key, value in written.items():
        for one in value if isinstance(value, list) else [value]:
            for name in _names(one, key, design, library, document):
                if (dotted(key), name) not in found:
                    source = name if _DATA_URL.match(name) else document.file(key, name)
                    read[source] = found[dotted(key), name] = read.get(source) or _read(source, name, key)
    return found


def _names(
    written: Any, key: Key, design: Design, library: Mapping[str, Any], document: Document
) -> Iterator[str]:
    """What one entry can give. That is known exactly where it depends on the design alone."""
    used = names_used(written)
    if used <= {*FUNCTIONS, *design.factors, *library, "item"} and not used & {"uniform", "normal"}:
        cells = {repr([cell.labels.get(name) for name in sorted(used)]): cell for cell in design.cells}
        for cell in cells.values():
            for item in design.items.values() if "item" in used else [None]:
                try:
                    given = render(written, {**FUNCTIONS, **library, **cell.levels, "item": item}, key)
                except (StudyError, TrialError):  # the step may be skipped there; if not, it says so itself
                    continue
                yield from (text for text in _texts(given) if text)
    elif document.is_copy:
        yield from (path for place, path in list(document.named) if place == dotted(key))
        yield from filter(_DATA_URL.match, _texts(document.data))
    else:
        yield from _guessed(
            written,
            key,
            [document.data, design.items, library["data"], [cell.levels for cell in design.cells]],
            document,
        )


def _guessed(written: str, key: Key, sources: list[Any], document: Document) -> Iterator[str]:
    """The files that fit a template such as cards/{{ n }}.png, or else every picture that the study names."""
    folder, fixed = document.path(key, ""), _BLANK.split(written)
    if "{%" not in written and any(fixed):
        paths = sorted(glob("*".join(map(escape, fixed)), root_dir=folder))  # noqa: PTH207 - they stay as written
        yield from (path.replace("\\", "/") for path in paths if path.lower().endswith(SUFFIXES))
        return
    quoted = re.findall(r"""['"]([^'"]+)['"]""", written) + re.split(r"\s*\{%.*?%\}\s*", written)
    for text in _texts([sources, quoted]):
        is_path = text.lower().endswith(SUFFIXES) and len(text) < 250 and not is_template(text)
        if _DATA_URL.match(text) or (is_path and document.path(key, text).is_file()):
            yield text


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for inner in value.values() if isinstance(value, Mapping) else value:
            yield from _texts(inner)


def _read(source: Any, name: str, key: Key) -> Picture:
    try:
        if isinstance(source, str):
            return picture_from(base64.b64decode(source.partition(",")[2]), f"a picture of {dotted(key)}")
        return picture_from(source.read_bytes(), name)
    except (ValueError, OSError, binascii.Error) as error:
        raise StudyError(Mistake(str(error), key)) from None
