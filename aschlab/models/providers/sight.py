"""What a picture costs a model, and whether the model would see it as it is."""

import math
import re
from collections.abc import Iterable

from aschlab.core.errors import InputError
from aschlab.core.pictures import Picture
from aschlab.models.catalog import BLIND, SIGHTS, Sight
from aschlab.models.spec import ModelSpec


def tokens_of(model: ModelSpec, pictures: Iterable[Picture]) -> int:
    """An estimate. Raises `InputError` if the model cannot see, or if its service would shrink one."""
    sight, tokens = next(one for one in SIGHTS if re.search(one.models, model.spec)), 0.0
    for picture in pictures:
        if re.search(BLIND, model.spec):
            raise InputError(
                f"{model.spec} cannot see pictures, and its seat is shown {picture.source}. Use a model "
                "that can, such as hf:HuggingFaceTB/SmolVLM-256M-Instruct."
            )
        if not _fits(sight, picture.width, picture.height):
            sizes = ((picture.width * n // 100, picture.height * n // 100) for n in range(99, -1, -1))
            width, height = next(size for size in sizes if _fits(sight, *size))
            raise InputError(
                f"{model.spec} would shrink {picture.source}, which has {picture.width} x {picture.height} "
                f"pixels, and so change the stimulus. Save it at {width} x {height} or less."
            )
        tokens += sight.base + sight.each * _squares(sight, picture.width, picture.height)
    return math.ceil(tokens)


def _squares(sight: Sight, width: int, height: int) -> float:
    across, down = width / sight.side, height / sight.side
    return math.ceil(across) * math.ceil(down) if sight.whole_squares else across * down


def _fits(sight: Sight, width: int, height: int) -> bool:
    return (
        _squares(sight, width, height) <= sight.most_squares
        and max(width, height) <= sight.longest
        and min(width, height) <= sight.shortest
    )
