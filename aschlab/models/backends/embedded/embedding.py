"""Sentence vectors from an encoder's token states, pooled as the model's own settings say."""

import math
import threading
from collections.abc import Callable, Sequence

import numpy as np

from aschlab.core.errors import InputError
from aschlab.models.backend import Reply
from aschlab.models.backends.embedded.files import DENSE, ModelFiles
from aschlab.models.backends.embedded.tokenizer import Encode, frame
from aschlab.models.backends.embedded.weights import Floats, Weights

POOLINGS: dict[str, Callable[[Floats], Floats]] = {
    "cls": lambda states: states[0],
    "max": lambda states: states.max(axis=0),
    "mean": lambda states: states.mean(axis=0),
    "mean_sqrt_len": lambda states: states.sum(axis=0) / math.sqrt(len(states)),
    "weightedmean": lambda states: np.average(states, axis=0, weights=np.arange(1, len(states) + 1)),
    "lasttoken": lambda states: states[-1],
}
ACTIVATIONS: dict[str, Callable[[Floats], Floats]] = {"Identity": lambda vector: vector, "Tanh": np.tanh}
# These families are trained on their first token, and their copies often come without settings.
FIRST_TOKEN_FAMILIES = ("simcse", "bge-", "arctic-embed")


class Encoder:
    def __init__(self, files: ModelFiles, encode: Encode, states: Callable[[list[int]], Floats]) -> None:
        self._encode, self._states = encode, states
        self._before, self._after = frame(encode)
        self._lock = threading.Lock()
        settings = files.read("sentence_bert_config.json")
        self._lowercase = settings.get("do_lower_case", False)
        self._room = (settings.get("max_seq_length") or _window(files)) - len(self._before + self._after)
        name = f"{files.repo} {files.config.get('_name_or_path')}".lower()
        self._poolings = ["cls" if any(family in name for family in FIRST_TOKEN_FAMILIES) else "mean"]
        self._layers: list[Callable[[Floats], Floats]] = []
        for module in files.read("modules.json"):
            kind = module["type"].rpartition(".")[2]
            if kind == "Pooling":
                self._poolings = _poolings(files, module["path"])
            elif kind == "Dense":
                self._layers.append(_dense(files, module["path"]))
            elif kind == "Normalize":
                self._layers.append(_unit)
            elif kind != "Transformer":
                raise _unsupported(files, f"a {kind} module")

    def embed(self, texts: Sequence[str]) -> Reply:
        """Each text goes through alone, so that its vector does not depend on the others."""
        vectors, count = [], 0
        with self._lock:
            for text in texts:
                tokens = self._encode(text.lower() if self._lowercase else text, add_special_tokens=False)
                chunks = np.array_split(np.array(tokens, int), math.ceil(len(tokens) / self._room) or 1)
                vectors.append(_unit(np.mean([self._vector(chunk.tolist()) for chunk in chunks], axis=0)))
                count += len(tokens) + len(chunks) * len(self._before + self._after)
        return Reply(
            vectors=[vector.tolist() for vector in vectors],
            sent={"texts": list(texts), "pooling": "+".join(self._poolings)},
            input_tokens=count,
            output_tokens=0,
        )

    def _vector(self, tokens: list[int]) -> Floats:
        states = self._states(self._before + tokens + self._after)
        vector = np.concatenate([POOLINGS[name](states) for name in self._poolings])
        for layer in self._layers:
            vector = layer(vector)
        return _unit(vector)


def _unit(vector: Floats) -> Floats:
    return vector / np.float32(np.linalg.norm(vector))


def _window(files: ModelFiles) -> int:
    positions: int = files.config.get("max_position_embeddings", 512)
    stated: int = files.read("tokenizer_config.json").get("model_max_length", positions + 1)
    return stated if stated <= positions else positions - 2  # RoBERTa keeps two positions for itself


def _poolings(files: ModelFiles, path: str) -> list[str]:
    config = files.read(f"{path}/config.json")
    flags = {key.removesuffix("_tokens").removesuffix("_token") for key, on in config.items() if on is True}
    named = config.get("pooling_mode") or [name for name in POOLINGS if f"pooling_mode_{name}" in flags]
    names = [name.removesuffix("_tokens") for name in ([named] if isinstance(named, str) else named)]
    if not names or set(names) - POOLINGS.keys():
        raise _unsupported(files, f"no known pooling in {path}/config.json")
    return names


def _dense(files: ModelFiles, path: str) -> Callable[[Floats], Floats]:
    activation = files.read(f"{path}/config.json").get("activation_function", "").rpartition(".")[2]
    weights = Weights(files, [file for file in files.fetch(DENSE) if file.parent.name == path])
    if activation not in ACTIVATIONS or not weights.left:
        raise _unsupported(files, f"a module {path} that is not a plain or tanh layer in safetensors")
    matrix = weights.take("linear.weight")
    bias = weights.take("linear.bias") if weights.left else np.float32(0)
    return lambda vector: ACTIVATIONS[activation](matrix @ vector + bias)


def _unsupported(files: ModelFiles, what: str) -> InputError:
    return InputError(
        f"{files.spec} has {what}, so its vectors would not be the published ones. Use another encoder, or "
        "serve this one behind an OpenAI-compatible endpoint."
    )
