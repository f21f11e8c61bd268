"""A lab for social experiments on language-model agents.

Everything offered to programs is listed here. It is imported on first use, so the command line starts fast.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from aschlab.agents.scripted import View
    from aschlab.core.errors import InputError, Stopped, StudyError
    from aschlab.graphs.lone_agent import lone_agent
    from aschlab.lab.study import Study, load
    from aschlab.results.tables import Run, open_run

os.environ.setdefault(
    "ORT_DISABLE_TELEMETRY", "1"
)  # onnxruntime reads it on import, which chromadb may cause

__all__ = ["InputError", "Run", "Stopped", "Study", "StudyError", "View", "load", "lone_agent", "open_run"]

_HOMES = {
    "agents.scripted": ["View"],
    "core.errors": ["InputError", "Stopped", "StudyError"],
    "graphs.lone_agent": ["lone_agent"],
    "results.tables": ["Run", "open_run"],
    "lab.study": ["Study", "load"],
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for module, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"aschlab.{module}"), name)
        raise AttributeError(f"module 'aschlab' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
