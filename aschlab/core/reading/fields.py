"""Splits a reply into the fields that were asked for."""

import json
import re
from collections.abc import Sequence
from typing import Any

from aschlab.core.questions import spell


def split_fields(visible: str, names: Sequence[str]) -> dict[str, list[str]]:
    """What stands under each name, in a JSON object or after "name:". A name may occur several times."""
    try:
        found = json.loads(visible[visible.index("{") : visible.rindex("}") + 1], strict=False)
        given = {_folded(key): _as_text(value) for key, value in found.items() if value is not None}
        if all(_folded(name) in given for name in names):
            return {name: [given[_folded(name)]] for name in names}
    except (ValueError, RecursionError):
        pass
    by_fold = {_folded(name): name for name in names}
    heads = "|".join(re.escape(name).replace("_", "[_ ]") for name in sorted(names, key=len, reverse=True))
    lead, aside = r"^[^\w\n]*(?:\d+[.)] \W*)?(?:answer:\W*)?(?:my )?", r"(?: \([^()\n]*\))?"
    head = rf"(?:{lead}|;[ *_]*)({heads}){aside}[*_`\"]*{aside} ?(?:[:：][*_]*|$(?<=[*\w])(?=\n))"
    # Inside a line, a field is set off by a semicolon, and only if it has no line of its own.
    own_lines = {_folded(name) for name in re.findall(rf"(?im){lead}({heads})\W*[:：]", visible)}
    marks = [
        mark
        for mark in re.finditer(head, visible, re.I | re.M)
        if not (mark[0].startswith(";") and _folded(mark[1]) in own_lines)
    ]
    parts: dict[str, list[str]] = {}
    for mark, end in zip(marks, [*(one.start() for one in marks[1:]), None], strict=False):
        parts.setdefault(by_fold[_folded(mark[1])], []).append(visible[mark.end() : end].strip())
    return parts


def _folded(name: str) -> str:
    return name.casefold().replace(" ", "_")


def _as_text(value: Any) -> str:
    return ", ".join(map(spell, value)) if isinstance(value, list) else spell(value)
