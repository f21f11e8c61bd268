"""Reads tensors from safetensors files, as float32."""

import math
from collections.abc import Sequence
from pathlib import Path

import ml_dtypes  # noqa: F401 - gives numpy the bfloat16 that most models are stored in
import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from aschlab.models.backends.embedded.files import ModelFiles

Floats = NDArray[np.float32]


class Weights:
    """Keeps count of the tensors that nobody has taken.

    A file is opened for each read, because the pages of an open one count as this process's memory.
    """

    def __init__(self, files: ModelFiles, paths: list[Path]) -> None:
        self._paths: dict[str, Path] = {}
        self.left: dict[str, list[int]] = {}  # name -> shape
        for path in paths:
            try:
                with safe_open(path, "numpy") as file:
                    stored = {name: file.get_slice(name) for name in file.keys()}  # noqa: SIM118
                    if odd := {one.get_dtype() for one in stored.values()} - {"F32", "F16", "BF16"}:
                        raise SafetensorError(f"it holds {min(odd)}")
                    self.left |= {name: one.get_shape() for name, one in stored.items()}
            except SafetensorError as error:
                raise files.damaged(f"{path.name} as unquantized weights", error) from error
            self._paths |= dict.fromkeys(stored, path)
        self.count = sum(map(math.prod, self.left.values()))

    def take(self, name: str) -> Floats:
        del self.left[name]
        with safe_open(self._paths[name], "numpy") as file:
            return np.asarray(file.get_tensor(name), np.float32)

    def rows(self, name: str, numbers: Sequence[int]) -> Floats:
        """Some rows of a matrix, which need not be held in memory for that."""
        with safe_open(self._paths[name], "numpy") as file:
            matrix = file.get_slice(name)
            return np.concatenate([matrix[number : number + 1] for number in numbers]).astype(np.float32)
