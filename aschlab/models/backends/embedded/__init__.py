"""Models that run inside this process: `local:` on onnxruntime and `hf:` through transformers."""

from aschlab.models.backend import Backend
from aschlab.models.backends.embedded.backend import EmbeddedBackend

__all__ = ["open_backend"]


def open_backend(service: str, repo: str, precision: str = "float32") -> Backend:
    """The backend for `local:REPO` or `hf:REPO`, a hub name or a folder. Nothing is read until `prepare`."""
    return EmbeddedBackend(service, repo, precision)
