"""Reads a file's text, and words the mistakes in a file."""

import re
from pathlib import Path

import chardet

from aschlab.core.errors import Mistake, StudyError, suggest
from aschlab.core.notices import notice

MOST_BYTES = 100_000_000
MOST_NESTING = 50
MOST_MISTAKES = 50

# Cyrillic and the other one-byte code pages are left out, since Italian and French text passes for them.
_ENCODINGS = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252 cp1250 cp932 gb18030 cp949"


def wrong(file: str | Path, problem: str, advice: str = "", line: int | None = None) -> StudyError:
    return StudyError(Mistake(problem, (), advice, str(file), line))


def raise_all(errors: list[StudyError]) -> None:
    """Raise a file's mistakes together, so that its author sees all of them at once."""
    found = sorted((one for error in errors for one in error.mistakes), key=lambda one: one.line or 0)
    if more := found[MOST_MISTAKES:]:
        found[MOST_MISTAKES:] = [
            Mistake(f"There are {len(more):,} more mistakes in this file.", file=more[0].file)
        ]
    if found:
        raise StudyError(*found)


def read_bytes(path: Path, limit: int = MOST_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        beside = sorted(other.name for other in path.parent.glob(f"*{path.suffix}") if other != path)
        raise wrong(path, f"{error.strerror}.", suggest(path.name, beside) if beside else "") from None
    if len(data) > limit:
        raise wrong(
            path, f"The file is larger than the limit of {limit / 1e6:g} MB.", "Keep only what you need."
        )
    return data


def read_text(path: str | Path, encoding: str | None = None, *, limit: int = MOST_BYTES) -> str:
    """The file's text, with "\\n" for every line ending and no byte-order mark."""
    data = read_bytes(Path(path), limit)
    found = (
        encoding or chardet.detect(data, max_bytes=limit, include_encodings=_ENCODINGS.split())["encoding"]
    )
    try:
        text = data.decode(found or "utf-8")
    except (UnicodeError, LookupError) as error:
        raise wrong(path, f"The file cannot be read as text: {error}.", "Save it as UTF-8.") from None
    if "\0" in text or data.startswith(b"PK\3\4"):
        raise wrong(path, "This is not a text file.", "Save it as plain text in UTF-8.")
    if not encoding and not data.endswith(text.encode()):
        sample = next((f", as in {line[:80]!r}" for line in text.splitlines() if not line.isascii()), "")
        notice(f"{path} was read as {found}{sample}. If that is wrong, give `encoding` or save it as UTF-8.")
    return re.sub(r"(?m)^\ufeff+", "", re.sub(r"\r{1,2}\n|\r", "\n", text))
