"""A lab for social experiments on language-model agents.

Everything offered to programs is listed here. It is imported on first use, so the command line starts fast.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from aschlab.core.version import __version__ as __version__

if TYPE_CHECKING:
    from aschlab.agents.modular.desk import Desk
    from aschlab.agents.scripted import View
    from aschlab.agents.turn import Answer
    from aschlab.core.chance import fingerprint
    from aschlab.core.errors import InputError, Mistake, Stopped, StudyError
    from aschlab.core.questions import Choice, Number, Pick, Scale, Text
    from aschlab.core.reading import read
    from aschlab.files import read_rows
    from aschlab.graphs.lone_agent import lone_agent
    from aschlab.lab.playthrough import play
    from aschlab.lab.study import Study, load
    from aschlab.results.run import Run, open_run
    from aschlab.runner.dry_run import Forecast

# onnxruntime reads this on import, which chromadb may cause.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__all__ = [
    "Answer", "Choice", "Desk", "Forecast", "InputError", "Mistake", "Number", "Pick", "Run", "Scale",
    "Stopped", "Study", "StudyError", "Text", "View", "fingerprint", "load", "lone_agent", "open_run",
    "play", "read", "read_rows",
]  # fmt: skip

_HOMES = {
    "agents.modular.desk": ["Desk"],
    "agents.scripted": ["View"],
    "agents.turn": ["Answer"],
    "core.chance": ["fingerprint"],
    "core.errors": ["InputError", "Mistake", "Stopped", "StudyError"],
    "core.questions": ["Choice", "Number", "Pick", "Scale", "Text"],
    "core.reading": ["read"],
    "files": ["read_rows"],
    "graphs.lone_agent": ["lone_agent"],
    "lab.playthrough": ["play"],
    "lab.study": ["Study", "load"],
    "results.run": ["Run", "open_run"],
    "runner.dry_run": ["Forecast"],
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for module, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"aschlab.{module}"), name)
        raise AttributeError(f"module 'aschlab' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
