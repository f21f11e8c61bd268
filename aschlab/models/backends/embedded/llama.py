"""Runs a Llama-family model on onnxruntime, computing only the tokens that its cache lacks."""

import ctypes
import platform
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from aschlab.models.backends.embedded import llama_onnx
from aschlab.models.backends.embedded.architecture import Architecture
from aschlab.models.backends.embedded.jobs import Prediction, Row
from aschlab.models.backends.embedded.prefixes import PrefixTree, Slots
from aschlab.models.backends.embedded.tokenizer import Tokens
from aschlab.models.backends.embedded.weights import Weights

TABLE = "model.embed_tokens.weight"
CACHE_BYTES = 2 * 2**30  # and half of that for a model of over 2 billion parameters
LEAST_CAPACITY = 8192  # tokens, even where they take more than CACHE_BYTES
PASS_TOKENS = 384
SPAN_TOKENS = 48  # keeps the attention scores of a long prompt small

T = TypeVar("T")


@dataclass(frozen=True)
class Span:
    """New tokens of one row, and the row's slots up to the last of them."""

    tokens: Tokens
    slots: Slots

    @property
    def first(self) -> int:
        return len(self.slots) - len(self.tokens)


class Llama:
    def __init__(self, shape: Architecture, weights: Weights) -> None:
        self._shape, self._weights, self.precision = shape, weights, shape.precision
        untied = not shape.tied or "lm_head.weight" in weights.left
        self._head = llama_onnx.head(shape, weights, "lm_head.weight" if untied else TABLE)
        if untied:
            del weights.left[TABLE]  # its rows are read as they are needed
        with ThreadPoolExecutor(2) as pool:
            self._stages = []
            for stage in pool.map(lambda at: llama_onnx.stage(shape, weights, at), range(shape.layers + 1)):
                self._stages.append(stage)
                _give_back_memory()
        self._attention = llama_onnx.attention(shape, weights)

        token_bytes = 4 * (2 * shape.layers * shape.key_heads * shape.head_size + shape.width)
        room = CACHE_BYTES // 2 if weights.count > 2e9 else CACHE_BYTES
        self.capacity = min(max(room // token_bytes, LEAST_CAPACITY), 2**17)
        self.window = min(shape.context, self.capacity)
        self._tree = PrefixTree(self.capacity)
        size = (shape.layers, self.capacity, shape.key_heads, shape.head_size)
        self._keys, self._values = np.empty(size, np.float32), np.empty(size, np.float32)
        # With each token's last state kept too, a prompt that is wholly cached needs no pass at all.
        self._finals = np.empty((self.capacity, shape.width), np.float32)

    def predict(self, rows: Sequence[Row]) -> list[Prediction]:
        try:
            groups = _groups(rows, lambda row: len(row.tokens), self.capacity)
            return [prediction for group in groups for prediction in self._predict(group)]
        except BaseException:
            self._tree = PrefixTree(self.capacity)  # some slots were promised and never filled
            raise

    def _predict(self, rows: Sequence[Row]) -> list[Prediction]:
        placed = self._tree.place([row.tokens for row in rows])
        spans = [
            Span(row.tokens[first : first + SPAN_TOKENS], slots[: first + SPAN_TOKENS])
            for row, (slots, reused) in zip(rows, placed, strict=True)
            for first in range(reused, len(slots), SPAN_TOKENS)
        ]
        for group in _groups(spans, lambda span: len(span.tokens), PASS_TOKENS):
            self._fill(group)
        wanted = [slots[-row.wanted :] for row, (slots, _) in zip(rows, placed, strict=True)]
        distinct = np.unique(np.concatenate(wanted))
        (logits,) = self._head.run(None, {"final": self._finals[distinct]})
        return [
            Prediction(logits[np.searchsorted(distinct, slots)], reused)
            for slots, (_, reused) in zip(wanted, placed, strict=True)
        ]

    def _fill(self, spans: Sequence[Span]) -> None:
        """One pass through the network. A span may attend to an earlier span of the same pass."""
        new = np.concatenate([span.slots[span.first :] for span in spans])
        positions = np.concatenate([np.arange(span.first, len(span.slots)) for span in spans])
        angles = positions.astype(np.float32)[:, None, None] * self._shape.frequencies
        cos, sin = np.cos(angles), np.sin(angles)
        rotation = {"cos": np.concatenate([cos, cos], axis=2), "sin": np.concatenate([-sin, sin], axis=2)}
        still = {"cos": np.ones_like(rotation["cos"]), "sin": np.zeros_like(rotation["sin"])}
        masks = [llama_onnx.causal_mask(self._shape, span.first, len(span.slots)) for span in spans]
        ends = np.cumsum([len(span.tokens) for span in spans]).tolist()

        state = {"x": self._weights.rows(TABLE, [token for span in spans for token in span.tokens])}
        for layer, (keys, values) in enumerate(zip(self._keys, self._values, strict=True)):
            x, q, k, v = self._stages[layer].run(
                None, state | (still if layer in self._shape.unrotated else rotation)
            )
            keys[new], values[new] = k, v
            attended = []
            for span, mask, end in zip(spans, masks, ends, strict=True):
                inputs = {"q": q[end - len(span.tokens) : end], "slots": span.slots, "mask": mask}
                attended += self._attention.run(None, inputs | {"keys": keys, "values": values})
            state = {"x": x, "attended": np.concatenate(attended)}
            if x.nbytes > 2**20 and layer % 6 == 5:
                _give_back_memory()
        (self._finals[new],) = self._stages[-1].run(None, state)


def _give_back_memory() -> None:
    """glibc seldom reuses the aligned blocks that onnxruntime frees, and would keep 2 GB for a 3B model."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def _groups(things: Sequence[T], size: Callable[[T], int], limit: int) -> Iterator[list[T]]:
    group: list[T] = []
    total = 0
    for thing in things:
        if group and total + size(thing) > limit:
            yield group
            group, total = [], 0
        group.append(thing)
        total += size(thing)
    if group:
        yield group
