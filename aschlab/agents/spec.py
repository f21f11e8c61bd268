"""The `seats` part of the study language."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, StrictInt, model_validator
from pydantic.json_schema import SkipJsonSchema

from aschlab.agents.autogen.spec import Autogen
from aschlab.agents.modular.spec import AgentSpec
from aschlab.agents.recorded import RecordedSpec
from aschlab.agents.tools.spec import ToolEntry
from aschlab.agents.turn import Player
from aschlab.core.spec import OrTemplate, Spec, is_template

MOST_SEATS = 2_000

PLAYERS: tuple[Player, ...] = ("script", "bot", "human", "autogen", "recorded", "model")


class ViewSpec(Spec):
    """How much of its past a seat is shown, after the opening."""

    last: Annotated[Any, OrTemplate(Annotated[StrictInt, Field(ge=0)] | None)] = None
    """Everything from its Nth-last earlier ask on, with what was told before that ask in its own pass."""
    rounds: Annotated[Any, OrTemplate(Annotated[StrictInt, Field(ge=1)] | None)] = None
    """The present round and the N - 1 before it."""

    @model_validator(mode="after")
    def _has_one_limit(self) -> Self:
        if len(self.model_fields_set) != 1:
            raise ValueError("A view has either `last` or `rounds`.")
        return self


class SeatSpec(AgentSpec):
    """A seat, or with `count` a group of them."""

    count: Annotated[Any, OrTemplate(Annotated[StrictInt, Field(ge=0, le=MOST_SEATS)] | None)] = None
    """Makes a group with the ids NAME_1 to NAME_N. 0 is an empty group."""
    rows: Annotated[Any, OrTemplate(Annotated[list[Any], Field(max_length=MOST_SEATS)] | None)] = Field(
        None, alias="from"
    )
    """Makes a group with one seat for each row. `me` is a seat's row, and `about[seat]` anyone's."""
    given_by: SkipJsonSchema[str | None] = None  # the template, where a seat is written as one
    name: str | None = None
    """What the others call this seat. Default: Participant n."""
    model: str | None = None
    """A name under `models`."""
    profile: str = ""
    """Who the player is: the system message of a chat. It is rendered for each ask."""
    style: Annotated[Any, OrTemplate(Literal["chat", "completion"])] = "chat"
    """`completion` sends plain text to be continued, with no chat template, names or cue."""
    reasoning: Annotated[Any, OrTemplate(Literal["direct", "steps"])] = "direct"
    """`steps` has the model think aloud before a typed answer. No other seat hears that."""
    overflow: Annotated[Any, OrTemplate(Literal["fail", "forget"])] = "fail"
    """When the view outgrows the context: end the trial as invalid, or drop the oldest events."""
    view: Annotated[Any, OrTemplate(ViewSpec | None)] = None
    """Limits what the seat's prompt holds. Default: all that it has heard."""
    prompts: dict[str, str] = Field(default_factory=dict)
    """Replacements for aschlab's own prompts, for this seat alone."""
    tools: list[ToolEntry] = Field(default_factory=list)
    """What its model may call in private before any answer: module:name, or {mcp: ...}."""
    tool_calls: Annotated[Any, OrTemplate(Annotated[StrictInt, Field(ge=0, le=1000)])] = 8
    """The most calls before one answer. With 0, no tool is offered."""
    tool_timeout: Annotated[Any, OrTemplate(Annotated[float, Field(gt=0, allow_inf_nan=False)])] = 60.0
    """Seconds after which a call gives the model an error."""
    script: Any = None
    """The seat's answer, worked out at each ask; or a function of the seat's view, as module:function."""
    recorded: RecordedSpec | None = None
    """Replies from rows under `data`, read as a model's would be."""
    bot: str | None = None
    """`random`, or one of the game's own bots."""
    human: bool = False
    """A person answers, at the terminal or in Studio."""
    autogen: Autogen | None = None
    """An AutoGen agent as module:function, or a team of `members`. Its calls go to the seat's `model`."""

    @model_validator(mode="after")
    def _has_one_player(self) -> Self:
        if self.given_by is not None:
            return self
        if self.count is not None and self.rows is not None:
            raise ValueError("Give `count` or `from`, not both.")
        chosen = [player for player in PLAYERS if self._has(player)]
        if len(chosen) != 1 and chosen != ["autogen", "model"]:
            found = f"This one has {' and '.join(chosen)}." if chosen else "This one has none."
            raise ValueError(
                f"A seat needs exactly one of model, script, recorded, bot, human and autogen. {found}"
            )
        if self.is_agent() and (chosen != ["model"] or self.style == "completion"):
            raise ValueError("`modules` and `agent` are for a seat with a `model` and the chat style.")
        if self.tools and (chosen != ["model"] or self.style == "completion"):
            raise ValueError("`tools` are for a seat with a `model` and the chat style, and no `autogen`.")
        if "autogen" in chosen and (self.style == "completion" or self.overflow == "forget"):
            raise ValueError("An AutoGen seat cannot use `style: completion` or `overflow: forget`.")
        if isinstance(self.view, ViewSpec) and (self.agent == "baseline" or "memory" in list(self.modules)):
            raise ValueError(
                "The memory module and the baseline agent choose what to recall. Leave out `view`."
            )
        return self

    def _has(self, player: str) -> bool:
        return self.human if player == "human" else getattr(self, player) is not None

    @property
    def script_is_code(self) -> bool:
        return (
            isinstance(self.script, str)
            and re.fullmatch(r"[a-z_][\w.]*:[A-Za-z_]\w*", self.script) is not None
        )

    @property
    def player(self) -> Player:
        return next(player for player in PLAYERS if self._has(player))


def _or_template(seat: Any) -> Any:
    return {"given_by": seat} if is_template(seat) else seat


AnySeat = Annotated[SeatSpec, BeforeValidator(_or_template, json_schema_input_type=str | SeatSpec)]
"""A seat's mapping, or a template that gives one."""
