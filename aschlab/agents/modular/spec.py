"""The keys of a seat that turn a model into an agent."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, StrictBool, StrictInt, WithJsonSchema, field_serializer, model_validator

from aschlab.core.errors import Key, suggest
from aschlab.core.spec import OrTemplate, Spec, is_template
from aschlab.models.backend import Need

MODULES = ("profile", "memory", "analysis", "planning", "action", "response")
LAST_NODE = "answer"

Act = Literal["speak", "signal", "silence"]
Function = Annotated[str | Callable[..., Any], WithJsonSchema({"type": "string"})]


class MemorySpec(Spec):
    encoder: str | None = None
    """A name under `models` that embeds text. Without one, nothing is stored or recalled by relevance."""
    tokens: Annotated[Any, OrTemplate(Annotated[StrictInt, Field(ge=32)])] = 2000
    """How much is kept word for word, at four bytes to a token. The rest is summarized."""
    words: Annotated[Any, OrTemplate(Annotated[StrictInt, Field(ge=10)])] = 150
    """The length of a summary."""
    recall: Annotated[Any, OrTemplate(Annotated[StrictInt, Field(ge=0)] | None)] = None
    """How many summaries of earlier rounds are recalled by relevance. Default: 2."""

    @property
    def recalled(self) -> int:
        return 2 if self.recall is None else int(self.recall)


class LearningSpec(Spec):
    start: str | None = None
    """A run folder whose last strategies this seat starts with."""
    series: str | None = None
    """The trial in that run to take them from, where several learned the same role."""
    frozen: Annotated[Any, OrTemplate(StrictBool)] = False
    """Use the strategies, and learn no more."""
    recall: Annotated[Any, OrTemplate(Annotated[StrictInt, Field(ge=0)])] = 0
    """How many lessons of earlier games the memory module recalls by relevance at each turn."""


class AgentSpec(Spec):
    modules: Annotated[Any, OrTemplate(list[str])] = Field(default_factory=list)
    """Any of profile, memory, analysis, planning, action and response, and the names under `custom`."""
    custom: dict[str, Function] = Field(default_factory=dict)
    """Your own modules, as NAME: module:function. A built-in module's name replaces it."""
    agent: Annotated[Any, OrTemplate(Literal["modular", "baseline"])] = "modular"
    """`baseline` is the question-and-reflection agent of Xu et al. (2023), which has no modules."""
    memory: MemorySpec = MemorySpec()
    analysis: Annotated[Any, OrTemplate(Literal["all", "teammates", "adversaries"])] = "all"
    """Whom the analysis module is told to think about."""
    acts: Annotated[Any, OrTemplate(Annotated[list[Act], Field(min_length=1)])] = (
        "speak",
        "signal",
        "silence",
    )
    """What the action module may choose when it is asked for free text that others will hear."""
    learning: Annotated[Any, OrTemplate(StrictBool | LearningSpec)] = False
    """Learn from each game of a series."""

    @field_serializer("custom")
    def _by_name(self, custom: dict[str, Any]) -> dict[str, str]:
        return {
            name: code
            if isinstance(code, str)
            else f"{code.__module__}:{getattr(code, '__qualname__', name)}"
            for name, code in custom.items()
        }

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        for name in self.custom:
            if not name.isidentifier() or name in (LAST_NODE, "notes", "mind"):
                raise ValueError(f"A module cannot be named '{name}'. Use another single word.")
        listed = [] if is_template(self.modules) else self.modules
        for name in listed:
            if name == "learning":
                raise ValueError("Learning happens between games. Write `learning: true` beside `modules`.")
            if name not in (*MODULES, *self.custom) and not is_template(name):
                raise ValueError(f"There is no module '{name}'. {suggest(name, [*MODULES, *self.custom])}")
            if listed.count(name) > 1:
                raise ValueError(f"The module '{name}' is listed twice.")
        if self.agent == "baseline" and listed:
            raise ValueError("The baseline agent has no modules. Leave `modules` out.")
        learning = self.learns()
        if (self.agent == "baseline" or learning) and self.memory.encoder is None:
            raise ValueError(
                "Learning and the baseline agent need an encoder. Add one under `models`, such as `encoder: "
                "local:Xenova/all-MiniLM-L6-v2`, and give this seat `memory: {encoder: encoder}`."
            )
        if learning and self.agent == "modular" and self.modules == []:
            raise ValueError("Only a seat with `modules` can use what it learns.")
        if learning and learning.start and self.agent == "baseline":
            raise ValueError("The baseline agent keeps no strategies, so it cannot start from a saved run.")
        return self

    def learns(self) -> LearningSpec | None:
        if isinstance(self.learning, LearningSpec):
            return self.learning
        return LearningSpec() if self.learning is True else None

    def is_agent(self) -> bool:
        """Whether it is, or in some trial may be, more than a plain model."""
        return bool(self.modules) or self.agent != "modular"

    def order(self) -> list[str]:
        """The built-in modules run in their own order, and custom ones where they are listed."""
        built_in = (name for name in MODULES if name in self.modules)
        return [next(built_in) if name in MODULES else name for name in self.modules]

    def needs(self) -> list[tuple[Key, str, Need]]:
        """The models that it names beyond its own, each with its key inside the seat."""
        return [(("memory", "encoder"), self.memory.encoder, Need("embed"))] if self.memory.encoder else []


def agent_spec(settings: Mapping[str, Any]) -> AgentSpec:
    """The agent's part of a seat's rendered settings."""
    return AgentSpec.model_validate({key: settings[key] for key in AgentSpec.model_fields if key in settings})
