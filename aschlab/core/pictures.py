"""Pictures that seats are shown. In a text, a mark with its hash stands for one until the request is sent."""

import base64
import hashlib
import io
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp")

_FORMATS = {"PNG": "png", "JPEG": "jpeg", "MPO": "jpeg", "GIF": "gif", "WEBP": "webp"}
_MARK = re.compile(r"\[image ([0-9a-f]{32}\.[a-z]{3,4})\]")
_ORIENTATION = 0x0112  # an EXIF tag


@dataclass(frozen=True)
class Picture:
    name: str  # its hash and its format, as a file's name
    width: int
    height: int
    data: bytes = field(repr=False)
    source: str = field(default="", compare=False)  # how the study names it, for messages

    @property
    def url(self) -> str:
        return data_url(self.name, self.data)


def picture_from(data: bytes, source: str) -> Picture:
    """Raises `ValueError` unless it is a still picture that every service and browser shows alike."""
    from PIL import Image

    try:
        with Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "GIF", "WEBP")) as image:
            kind, size = _FORMATS[image.format or ""], image.size
            moves = kind != "jpeg" and getattr(image, "is_animated", False)
            turned = image.getexif().get(_ORIENTATION, 1) != 1
            image.load()
    except (OSError, SyntaxError, Image.DecompressionBombError):
        raise ValueError(f"{source} is not a whole PNG, JPEG, GIF or WebP picture.") from None
    if moves:
        raise ValueError(f"{source} is animated, and a model would see one frame. Save that frame.")
    if turned:
        raise ValueError(f"{source} is turned by an EXIF tag, which some services ignore. Save it upright.")
    return Picture(f"{hashlib.sha256(data).hexdigest()[:32]}.{kind}", *size, data, source)


def media_type(name: str) -> str:
    return f"image/{name.rpartition('.')[2]}"


def data_url(name: str, data: bytes) -> str:
    return f"data:{media_type(name)};base64,{base64.b64encode(data).decode()}"


def mark(name: str) -> str:
    return f"[image {name}]"


def in_parts(text: str, known: Mapping[str, Picture]) -> Iterator[str | Picture]:
    """A text with pictures in place of their marks. The mark of one that is not `known` stays text."""
    start = 0
    for found in _MARK.finditer(text) if known else ():
        if found[1] in known:
            if before := text[start : found.start()].strip("\n"):
                yield before
            yield known[found[1]]
            start = found.end()
    if rest := text[start:].lstrip("\n") if start else text:
        yield rest
