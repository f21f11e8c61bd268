"""From a file's bytes to its text, whichever editor or spreadsheet saved it."""

import codecs
import re
from pathlib import Path

from aschlab.core.errors import suggest
from aschlab.files import limits
from aschlab.files.mistakes import Mistakes, excerpt

SAVE_AS_UTF8 = "Save the file as UTF-8 (in Excel: 'CSV UTF-8')."

# UTF-32 comes first because its little-endian mark begins with that of UTF-16.
MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}

NOT_TEXT = {
    b"PK\x03\x04": "a ZIP archive or an office document",
    b"\xd0\xcf\x11\xe0": "an old or password-protected office document",
    b"\x1f\x8b": "a gzip archive",
    b"%PDF-": "a PDF document",
    b"{\\rtf": "a rich-text document",
}

UTF8_SEQUENCE = re.compile(rb"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}")

# Nearly any bytes decode as Windows-1252, so other code pages show in what Western text never holds:
# runs of accented letters (Cyrillic, Greek, East Asian) or signs inside words (Mac, DOS, Central Europe).
NOT_WESTERN = re.compile(r"[¡-ÿ]{5}|[a-z][ŽŠŸŒ]|[A-Za-z][ƒˆ˜‡†‰‚„¤¦¨¬¯¸¹³¼¾¿±£¥¢§][a-z]|[ƒ‚][^\s\w]?[ƒ‚]")


def read_text(path: str | Path, *, limit: int = limits.FILE_BYTES) -> str:
    """The file's text, with "\\n" for every line ending and no byte-order mark."""
    mistakes = Mistakes(path)
    data = read_bytes(path, limit=limit)
    for start, kind in NOT_TEXT.items():
        if data.startswith(start):
            raise mistakes.fatal(f"This is {kind}, not a text file.", "Save it as plain text in UTF-8.")
    text = _unix_lines(_decode(data, mistakes))
    if "\0" in text:
        raise mistakes.fatal(
            "This is not text: it holds a zero byte.", SAVE_AS_UTF8, line_at(text, text.index("\0"))
        )
    # Files that were joined together have a mark where each part began.
    return re.sub("^\ufeff+", "", text, flags=re.MULTILINE) if "\ufeff" in text else text


def read_bytes(path: str | Path, *, limit: int = limits.FILE_BYTES) -> bytes:
    path, mistakes = Path(path), Mistakes(path)
    try:
        if path.is_dir():
            raise mistakes.fatal("This is a folder.", "Name a file in it.")
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except FileNotFoundError:
        beside = sorted(other.name for other in path.parent.glob(f"*{path.suffix}"))
        advice = suggest(path.name, beside) if beside else "Check the path."
        raise mistakes.fatal("There is no such file.", advice) from None
    except OSError as error:
        raise mistakes.fatal(f"The file cannot be read: {error.strerror}.") from None
    if len(data) > limit:
        raise mistakes.fatal(
            f"The file is larger than the limit of {limit / limits.MEGABYTE:g} MB.",
            "Keep long lists in CSV or JSON Lines files, with only the rows and columns that you need.",
        )
    return data


def line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def _decode(data: bytes, mistakes: Mistakes) -> str:
    encoding = _wide_encoding(data) or "utf-8"
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        before = _unix_lines(data[: error.start].decode(encoding, "replace"))
        line = line_at(before, len(before))
    if encoding != "utf-8":
        raise mistakes.fatal(
            f"The file is {encoding.upper()}, but damaged or cut off here.", SAVE_AS_UTF8, line
        )
    text = _unix_lines(data.decode("cp1252", "replace"))
    if odd := NOT_WESTERN.search(text) or re.search("\ufffd", text):
        found = excerpt(text[max(odd.start() - 5, 0) : odd.end() + 5])
        problem = f"The file is not UTF-8, and as Windows-1252 it would read {found}."
        raise mistakes.fatal(problem, SAVE_AS_UTF8, line_at(text, odd.start()))
    if UTF8_SEQUENCE.search(data):
        raise mistakes.fatal(
            "Part of the file is UTF-8, but this line is not.",
            f"Retype its special characters. {SAVE_AS_UTF8}",
            line,
        )
    return text


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in MARKS.items():
        if data.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows in the zero half of its ASCII characters.
    start = data[:4096]
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) > max(len(start) // 20, 4 * min(even, odd), 1):
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _unix_lines(text: str) -> str:
    # Python's csv module writes "\r\r\n" on Windows when its file was opened carelessly.
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
