"""What a player is handed, and what it hands back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from typing_extensions import TypedDict

from aschlab.agents.prompting.prompts import Prompts
from aschlab.agents.tools.toolbox import Toolbox
from aschlab.core.answers import Attempt, Read, Status
from aschlab.core.events import Event
from aschlab.core.questions import Question
from aschlab.models.gateway.caller import Caller
from aschlab.models.spec import ModelSpec

Player = Literal["model", "script", "bot", "human", "autogen", "recorded", "judge"]


class Seat(TypedDict):
    """A place in one trial, as plain data."""

    id: str
    group: str  # its key under `seats`
    name: str
    player: Player
    model: str | None  # a name under `models`
    profile: str
    settings: dict[str, Any]  # the seat's other keys that the study set, rendered


@dataclass(frozen=True)
class AnswerSettings:
    """How an answer is asked for and read."""

    read: Read = "text"
    retries: int = 1
    explain: bool = False
    cue: str | None = None  # in place of the options and the answer-format line
    trim_extra_picks: bool = False  # a pick that names too many is not asked again: a fallback cuts it
    may_use_reader: bool = True  # false for aschlab's own questions, which have a fallback
    tools: Toolbox | None = None  # what the model may call before it answers


@dataclass(frozen=True)
class Turn:
    """One ask of one seat. It holds the seat's view and never the trial's state."""

    seat: Seat
    view: list[Event]  # all that the seat has heard, this ask's text included
    names: Mapping[str, str]
    text: str
    question: Question  # as shown: rotated, and with seats by name
    answering: AnswerSettings
    caller: Caller
    models: Mapping[str, ModelSpec]
    prompts: Prompts
    private: bool = True  # no other seat will hear the answer
    round: int = 0
    mind: Mapping[str, Any] = field(default_factory=dict)  # what the player kept from its last turn
    script: Any = None  # a scripted seat's value or function, or the user's AutoGen agent
    reader: ModelSpec | None = None  # the one that the study names
    keep: Callable[[str, bool], str] | None = None  # free text and whether it was cut -> the part that counts
    panel: Callable[[], str | None] = str  # for a person. A replay never asks for it

    @property
    def model(self) -> ModelSpec:
        return self.models[self.seat["model"] or ""]


@dataclass(frozen=True)
class Answer:
    """Every attempt at one turn. The last one counts."""

    attempts: list[Attempt]
    reason: str = ""
    named: tuple[Any, ...] = ()  # what a pick of the wrong size did choose
    mind: Mapping[str, Any] | None = None  # plain data to keep for the seat's next turn
    unanswered: Literal["end", "go_on"] | None = None  # what follows where a person gave no answer

    @property
    def status(self) -> Status:
        return self.attempts[-1]["status"]

    @property
    def value(self) -> Any:
        return self.attempts[-1]["value"]
