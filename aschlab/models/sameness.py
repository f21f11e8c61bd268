"""Says whether two of a study's names stand for one model."""

from collections.abc import Mapping

from aschlab.models.spec import ModelSpec

_IDENTITY = ("spec", "base_url", "thinking", "precision", "extra")


def same_model(models: Mapping[str, ModelSpec], first: str, second: str) -> bool:
    """Temperature and token limits make no other model. Another address or effort of reasoning does."""
    if unknown := [name for name in (first, second) if name not in models]:
        raise ValueError(f"no model is named {unknown[0]!r}")
    return all(getattr(models[first], key) == getattr(models[second], key) for key in _IDENTITY)
