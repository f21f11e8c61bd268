"""Splits a reply into the fields that were asked for."""

import json
import re
from typing import Any

from aschlab.core.questions import Fields, Text, spell

_LEFT_OUT = re.compile(
    r"(?i)[-–—\s*_`\"'(\[]*(?:none|null|n/a|kein[es]?|ningun[oa]|aucune?|无)?[\s*_`\"')\].]*"
)
_BLANK_LINE = re.compile(r"\n\s*\n")


def is_left_out(text: str) -> bool:
    """Whether a value says that there is none: a dash, "none" or nothing."""
    return len(text) < 20 and bool(_LEFT_OUT.fullmatch(text)) and ".." not in text


def text_fields(visible: str, question: Fields) -> dict[str, Any] | None:
    """The free-text fields, each of which runs to the next field. None if one is missing or unsure.

    Nothing ends the reply's last field. If others will hear it, what follows a blank line may be an aside.
    So may a part of any heard field that is headed like a private one.
    """
    parts, values = split_fields(visible, question), dict[str, Any]()
    unfound = [re.escape(name) for name, _ in question.fields if name not in (*parts, *question.heard)]
    heads = "|".join([r"(?:private|secret)(?: \w+)?", *unfound]).replace("_", "[_ ]")
    stray = re.compile(rf"(?i)\b(?:{heads})[*_]*(?:[:：]| [-–—] )")
    for name in (name for name, inner in question.fields if isinstance(inner, Text)):
        texts, optional = parts.get(name, []), name in question.optional
        if len(set(texts)) > 1 or not (texts or optional):
            return None
        text = texts[0] if texts else ""
        aside = (_BLANK_LINE.search(text) and visible.endswith(text)) or stray.search(text)
        if aside and name in question.heard:
            return None
        text = re.sub(r'\A["“]([^"“”]*)["”]\Z', r"\1", re.sub(r"(?:\n\s*(?:```|-{3,}))+\Z", "", text).strip())
        values[name] = None if optional and is_left_out(text) else text
    return values


def split_fields(visible: str, question: Fields) -> dict[str, list[str]]:
    """What stands under each name, in a JSON object or after "name:". A name may occur several times."""
    names = [name for name, _ in question.fields]
    try:
        found = json.loads(visible[visible.index("{") : visible.rindex("}") + 1], strict=False)
        given = {_folded(key): _as_text(value) for key, value in found.items() if value is not None}
        ours = any(_folded(key) in map(_folded, names) for key in found) or visible == "{}"
        if ours and all(_folded(name) in given or name in question.optional for name in names):
            return {name: [given.get(_folded(name), "")] for name in names}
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
    return ", ".join(map(spell, value)) or "-" if isinstance(value, list) else spell(value)
