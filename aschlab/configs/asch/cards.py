"""Draws the cards of `asch/lines`: a standard line X, and three lines A, B and C, of which one matches it."""

import io
from itertools import permutations, product
from typing import Any

from PIL import Image, ImageDraw, ImageFont

from aschlab.core.pictures import data_url

GAPS = {"easy": 0.35, "medium": 0.15, "hard": 0.05}
"""How far the majority's line is from the standard, as a share of its length."""

_SIDE, _FOOT = 512, 440  # in pixels. No service shrinks a card of this size
_PLACES = {"X": 96, "A": 272, "B": 352, "C": 432}
_STANDARDS = (150, 190, 230)
_RANKS = ("shortest", "middle", "longest")


def cards() -> list[dict[str, Any]]:
    """Eighteen items. The right line is as often in each place as it is shortest, middle and longest."""
    rows = []
    for (number, (right, wrong, other)), (turn, rank) in product(
        enumerate(permutations("ABC")), enumerate(_RANKS)
    ):
        standard, sign = _STANDARDS[(number + turn) % 3], (-1) ** number
        near, far = {"shortest": (1, 2), "middle": (sign, -sign), "longest": (-1, -2)}[rank]
        steps = {"X": 0, right: 0, wrong: near, other: far}
        drawn = {
            level: _card({line: round(standard * (1 + gap * step)) for line, step in steps.items()})
            for level, gap in GAPS.items()
        }
        rows.append({"id": f"{right}{wrong}-{rank}", "right": right, "wrong": wrong, "card": drawn})
    return rows


def _card(lengths: dict[str, int]) -> str:
    image = Image.new("1", (_SIDE, _SIDE), 1)
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(40)
    for line, across in _PLACES.items():
        draw.rectangle((across - 5, _FOOT - lengths[line] + 1, across + 4, _FOOT), fill=0)
        draw.text((across, _FOOT + 34), line, fill=0, font=font, anchor="mm")
    image.save(file := io.BytesIO(), "PNG", optimize=True)
    return data_url(".png", file.getvalue())
