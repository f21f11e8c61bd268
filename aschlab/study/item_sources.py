"""The rows behind `items`, `data`, `conditions` and a factor's levels."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from aschlab.core.chance import fingerprint
from aschlab.core.errors import InputError, Key, Mistake, StudyError
from aschlab.core.questions import spell
from aschlab.core.templates.sandbox import plain
from aschlab.core.validation import validated
from aschlab.files.rows import FileSpec, read_values
from aschlab.study.document import Document
from aschlab.study.user_code import Code

Placed = tuple[Any, Mistake]
"""A row, and a blank mistake that points to it."""


def rows_at(written: Any, key: Key, document: Document, code: Code, *, mappings: bool = True) -> list[Placed]:
    """Inline rows, a file, a list of files, or a function's rows. A pool may hold plain values too."""
    if isinstance(written, str) or names_a_file(written):
        spec = validated(FileSpec, {"file": written} if isinstance(written, str) else written, key)
        path = document.file(key, spec.file)
        found = zip(*read_values(path, spec, mappings=mappings), strict=True)
        rows = [(row, Mistake("", file=str(path), line=line)) for row, line in found]
    elif isinstance(written, dict) and "function" in written:
        rows = [(row, Mistake("", key)) for row in _from_function(written, key, code)]
    elif (
        isinstance(written, list)
        and mappings
        and written
        and all(isinstance(one, str) or _is_file_in_list(one) for one in written)
    ):
        return [row for n, one in enumerate(written) for row in rows_at(one, (*key, n), document, code)]
    elif isinstance(written, list):
        rows = [(row, Mistake("", (*key, n))) for n, row in enumerate(written)]
    else:
        advice = "Write a list of rows, a file's path, {file: PATH, ...} or {function: module:name}."
        raise StudyError(Mistake(f"Found {written!r}.", key, advice))
    if not rows:
        raise StudyError(Mistake("There are no rows.", key))
    advice = "Write it like {id: first, question: ...}."
    wrong = [
        replace(place, problem=f"A row maps names to values, but this is {row!r}.", advice=advice)
        for row, place in rows
        if mappings and not (isinstance(row, dict) and all(isinstance(name, str) for name in row))
    ]
    if wrong:
        raise StudyError(*wrong[:20])
    return rows


def names_a_file(written: Any) -> bool:
    return isinstance(written, dict) and "function" not in written and "." in str(written.get("file"))


def _is_file_in_list(written: Any) -> bool:
    """Tell a file with options from an inline row, which may well have a column named `file`."""
    return (
        names_a_file(written)
        and len(written) > 1
        and written.keys() <= FileSpec.model_fields.keys()
        and "key" not in written
    )


def by_id(rows: list[Placed]) -> dict[str, dict[str, Any]]:
    """Key the rows by their `id`, or by their contents if they have none."""
    identified: dict[str, dict[str, Any]] = {}
    mistakes = list(_identify(rows, identified))
    if mistakes:
        raise StudyError(*mistakes[:20])
    return identified


def _identify(rows: list[Placed], identified: dict[str, dict[str, Any]]) -> Iterator[Mistake]:
    first: dict[str, Mistake] = {}
    for row, place in rows:
        name = (
            fingerprint(row)[:12]
            if "id" not in row
            else ""
            if row["id"] is None
            else spell(row["id"]).strip()
        )
        if not name:
            yield replace(place, problem="This row's id is empty.", advice="Give every row an id.")
        elif name in first:
            where = f" on line {first[name].line}" if first[name].line else " above"
            what = f"The id '{name}' is also used" if "id" in row else "The same row stands"
            yield replace(place, problem=f"{what}{where}.", advice="Give each row its own `id`.")
        first.setdefault(name, place)
        identified[name] = row


def _from_function(written: dict[str, Any], key: Key, code: Code) -> list[Any]:
    arguments = dict(written)
    function = code.find(str(arguments.pop("function")), (*key, "function"))
    try:
        rows = function(**arguments)
        return list(plain(rows.to_dict("records") if hasattr(rows, "to_dict") else list(rows)))
    except StudyError:
        raise
    except InputError as error:
        raise StudyError(Mistake(str(error), key)) from None
    except Exception as error:
        raise StudyError(Mistake(f"The function failed: {type(error).__name__}: {error}", key)) from None
