"""Reads a Llama-family config, and refuses whatever our graph would compute differently."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from aschlab.core.errors import InputError
from aschlab.models.backends.embedded.files import ModelFiles
from aschlab.models.backends.embedded.weights import Floats

# Each key that changes the math and is not read below, with the values that we implement.
IMPLEMENTED: dict[str, tuple[Any, ...]] = {
    "model_type": ("llama", "mistral", "qwen2", "qwen3", "smollm3"),
    "hidden_act": (None, "silu", "swish"),
    "rope_type": (None, "default", "linear", "llama3"),
    "partial_rotary_factor": (None, 1),
    "rope_interleaved": (None, False),
    "is_causal": (None, True),
    "quantization_config": (None,),
    "auto_map": (None,),
}
# Their defaults differ from family to family, so we don't guess them.
REQUIRED = ("hidden_size", "num_hidden_layers", "num_attention_heads", "max_position_embeddings")


@dataclass(frozen=True)
class Architecture:
    layers: int
    width: int
    heads: int
    key_heads: int
    head_size: int
    context: int
    epsilon: float
    tied: bool
    biased: frozenset[str]  # the projections that have a bias
    head_norms: bool
    frequencies: Floats
    unrotated: frozenset[int]  # the layers that take no account of position
    precision: str = "float32"


def unsupported(files: ModelFiles, what: str) -> InputError:
    return InputError(
        f"{files.spec} has {what}, which local: does not run. Use hf:{files.repo} (it needs the hf extra), "
        "or serve the model behind an OpenAI-compatible endpoint."
    )


def read_architecture(files: ModelFiles) -> Architecture:
    config = files.config
    rope = {"rope_theta": config.get("rope_theta", 2e6 if config.get("model_type") == "smollm3" else 10_000)}
    rope |= config.get("rope_scaling") or config.get("rope_parameters") or {}
    rope.setdefault("rope_type", rope.get("type"))
    for key, values in IMPLEMENTED.items():
        if (value := rope.get(key, config.get(key))) not in values:
            raise unsupported(files, key if isinstance(value, dict) else f"{key} {value!r}")
    for key in REQUIRED:
        if key not in config:
            raise unsupported(files, f"a config without {key}")
    family, heads = config["model_type"], config["num_attention_heads"]
    head_size = config.get("head_dim") or (128 if family == "qwen3" else config["hidden_size"] // heads)
    # Within its sliding window, attention is the plain kind, so the window is our context.
    slides = family == "mistral" or config.get("use_sliding_window")
    context = config["max_position_embeddings"]
    biased = {"q", "k", "v"} if family == "qwen2" else set()
    if family in ("llama", "qwen3", "smollm3") and config.get("attention_bias"):
        biased |= {"q", "k", "v", "o"}
    if family in ("llama", "smollm3") and config.get("mlp_bias"):
        biased |= {"gate", "up", "down"}
    return Architecture(
        layers=config["num_hidden_layers"],
        width=config["hidden_size"],
        heads=heads,
        key_heads=config.get("num_key_value_heads") or heads,
        head_size=head_size,
        context=min(context, config.get("sliding_window", 4096) or context) if slides else context,
        epsilon=config.get("rms_norm_eps", 1e-6),
        tied=config.get("tie_word_embeddings", family == "smollm3"),
        biased=frozenset(f"{name}_proj" for name in biased),
        head_norms=family == "qwen3",
        frequencies=_frequencies(rope, head_size),
        unrotated=_unrotated(config) if family == "smollm3" else frozenset(),
    )


def _unrotated(config: dict[str, Any]) -> frozenset[int]:
    """List SmolLM3's layers that skip the rotation. Despite its name, `no_rope_layers` has a 0 for those."""
    every = config.get("no_rope_layer_interval", 4)
    rotates = config.get("no_rope_layers") or [(n + 1) % every for n in range(config["num_hidden_layers"])]
    return frozenset(layer for layer, flag in enumerate(rotates) if not flag)


def _frequencies(rope: dict[str, Any], head_size: int) -> Floats:
    """The angle by which each pair of a head's coordinates turns per position."""
    plain = float(rope["rope_theta"]) ** -(np.arange(0, head_size, 2) / head_size)
    kept: Any = 0 if rope["rope_type"] == "linear" else 1
    if rope["rope_type"] == "llama3":
        turns = plain * rope["original_max_position_embeddings"] / (2 * np.pi)
        kept = np.interp(turns, (rope["low_freq_factor"], rope["high_freq_factor"]), (0, 1))
    return np.asarray(plain * (kept + (1 - kept) / rope.get("factor", 1)), np.float32)
