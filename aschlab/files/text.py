"""Reads a file's text, and words the mistakes in a file."""

import gzip
import io
import re
import zlib
from pathlib import Path

import chardet

from aschlab.core.errors import Mistake, StudyError, suggest

MOST_BYTES = 100_000_000
MOST_NESTING = 50
MOST_MISTAKES = 50

# Only Unicode shows itself in the bytes. The same byte is "£" in one code page and "Ł" in the next.
_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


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


def format_of(path: Path) -> str:
    """The suffix that names a file's format: ".csv" for both items.csv and items.csv.gz."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_bytes(path: Path, limit: int = MOST_BYTES) -> bytes:
    """The file's bytes, unpacked if it is gzip."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
        if data.startswith(b"\x1f\x8b"):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limit + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise wrong(path, f"The file cannot be unpacked: {error}.", "Pack or download it again.") from None
    except OSError as error:
        beside = sorted(other.name for other in path.parent.glob(f"*{path.suffix}") if other != path)
        raise wrong(path, f"{error.strerror}.", suggest(path.name, beside) if beside else "") from None
    if len(data) > limit:
        raise wrong(
            path, f"The file is larger than the limit of {limit / 1e6:g} MB.", "Keep only what you need."
        )
    if data.startswith(b"version https://git-lfs"):
        raise wrong(path, "This is a Git LFS pointer, not the file itself.", "Fetch it with `git lfs pull`.")
    return data


def read_text(path: str | Path, encoding: str | None = None, *, limit: int = MOST_BYTES) -> str:
    """The file's text, with "\\n" for every line ending and no byte-order mark."""
    data = read_bytes(Path(path), limit)
    found = (
        encoding or chardet.detect(data, include_encodings=_UNICODE, no_match_encoding="utf-8")["encoding"]
    )
    try:
        text = data.decode(found or "utf-8")
    except (UnicodeError, LookupError) as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1 if found == "utf-8" else None
        advice = (
            'Save it as UTF-8 ("CSV UTF-8" in Excel). Items, data and levels also take an `encoding`, as in '
            f"{{file: {Path(path).name}, encoding: cp1252}} for Western Windows; cp1250 is Central European, "
            "cp1251 Cyrillic, cp932 Japanese, gb18030 Chinese and cp949 Korean."
        )
        raise wrong(path, f"The file cannot be read as text: {error}.", advice, line) from None
    if "\0" in text or data.startswith(b"PK\3\4"):
        raise wrong(path, "This is not a text file.", "Save it as plain text in UTF-8.")
    return re.sub(r"(?m)^\ufeff+", "", re.sub(r"\r{1,2}\n|\r", "\n", text))
