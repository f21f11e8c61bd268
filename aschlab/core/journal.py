"""The journal's interface. Given the same seed and records, a trial plays out the same way again."""

import errno
import re
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from aschlab.core.errors import Stopped

MODEL_KINDS = ("generate", "score", "embed")
TOOL = "tool"  # the kind of a call to a seat's tool

# A digest that begins with one of these marks a record that is kept, and never replayed.
FAILED_TRY = "!"
RETRIED = "~"  # once for each time that --retry-invalid set the call aside

_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class DiskFull(Stopped):
    """Something could not be written, so the last replies may be missing from the journal."""


def is_disk_full(error: BaseException) -> bool:
    """Whether the system, SQLite or Chroma is saying that it has no room to write."""
    words = r"disk is full|disk I/O error|no space left|quota exceeded|file too large"
    return getattr(error, "errno", None) in _FULL or bool(re.search(words, str(error), re.I))


class CallKey(NamedTuple):
    """Where a call is made. It tells calls apart where their order or their prompts would not."""

    trial: str = ""  # empty for the probes made before a run
    step: str = ""
    loop: tuple[int, ...] = ()
    seat: str = ""
    module: str = ""
    attempt: int = 1


@dataclass(frozen=True)
class Call:
    """A model call, or anything else that cannot be worked out again, such as a person's answer."""

    key: CallKey
    digest: str  # of the request as it was meant, before any adapting to an endpoint
    kind: str  # one of MODEL_KINDS, or what else was recorded
    request: dict[str, Any]  # as sent
    reply: dict[str, Any]
    model: str = ""
    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int | None = None
    cost: float | None = None  # US dollars; None when unknown
    seconds: float = 0.0


class Journal(Protocol):
    def find(self, key: CallKey, digest: str) -> dict[str, Any] | None:
        """The recorded reply to this request at this place. Never blocks."""

    async def record(self, call: Call) -> None:
        """Return once the call would survive a kill. Raises `Stopped` if it cannot be written."""


class MemoryJournal:
    """A journal that lasts as long as the object: for dry runs and graphs invoked directly."""

    def __init__(self) -> None:
        self.calls: dict[tuple[CallKey, str], Call] = {}

    def find(self, key: CallKey, digest: str) -> dict[str, Any] | None:
        call = self.calls.get((key, digest))
        return call.reply if call else None

    async def record(self, call: Call) -> None:
        self.calls[call.key, call.digest] = call
