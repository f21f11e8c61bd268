"""The study language, composed from each package's own part."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, StrictInt, create_model, model_validator

from aschlab.agents.spec import AnySeat
from aschlab.core.errors import Key
from aschlab.core.languages import LANGUAGES
from aschlab.core.spec import Condition, Name, OrTemplate, Spec, Words
from aschlab.evaluation.analysis.phrases import ColumnWords
from aschlab.evaluation.analysis.spec import Analysis
from aschlab.evaluation.measures.spec import Measure, ProbeSpec
from aschlab.graphs.steps import AnyStep, PlayStep, Step, walk
from aschlab.graphs.written_game import AnyGame, WrittenGame
from aschlab.models.spec import ModelSpec
from aschlab.study.assignment import Between
from aschlab.study.judge_test import JudgeTest
from aschlab.study.looks import MOST_LOOKS
from aschlab.study.people_spec import PeopleSpec


def _described(*types: str) -> Any:
    """Give a key's JSON types to the schema alone. Our own checks word its mistakes better."""
    return Field(json_schema_extra={"type": list(types)})


Rows = Annotated[Any, _described("array", "object", "string")]

ModelEntry: Any = create_model(  # type: ignore[call-overload]
    "ModelEntry",
    __base__=Spec,
    __doc__="A model. Its settings may be templates over the factors.",
    like=(str | None, Field(None, description="Another model, whose settings this one starts from.")),
    **{
        name: (Annotated[Any, OrTemplate(field.annotation)], Field(None, description=field.description))
        for name, field in ModelSpec.model_fields.items()
        if not field.exclude and name != "stop"
    },
    stop=(str | list[str] | None, Field(None, description=ModelSpec.model_fields["stop"].description)),
)


Model = Annotated[ModelEntry, BeforeValidator(lambda entry: entry, json_schema_input_type=str | ModelEntry)]

Language: Any = Literal[LANGUAGES]


class WarningSpec(Spec):
    when: Condition
    """Sees the factors, and `models`: each model's name with its spec."""
    text: Words


class StudySpec(Spec):
    """An aschlab study."""

    name: Words = ""
    """Names the run folder. Default: the file's name."""
    description: str = ""
    question: str = ""
    """The research question, in one sentence. The report opens with it."""
    extends: str | None = None
    """A file or bundled study to start from. Mappings merge and lists replace."""
    seed: StrictInt = 0
    models: dict[str, Model] = Field(default_factory=dict)
    factors: dict[Name, Rows] = Field(default_factory=dict)
    """Every combination is run. Give levels as a list, as {label: value}, or in a file."""
    conditions: Rows = None
    """Explicit rows, crossed with the factors."""
    between: Between | None = None
    """Factors of which each item meets only one level: a list, or {factors, block}."""
    items: Rows = None
    """Rows, a file, a list of files, or {function: module:name}."""
    data: dict[str, Rows] = Field(default_factory=dict)
    """Pools for draw(data.NAME)."""
    repetitions: StrictInt = Field(1, ge=1)
    looks: StrictInt | None = Field(None, ge=2, le=MOST_LOOKS)
    """Analyze the run so many times, and stop as soon as every headline is decided."""
    functions: list[str] = Field(default_factory=list)
    """Pure Python functions for templates, as module:name, found beside the study."""
    values: dict[Name, Any] = Field(default_factory=dict)
    """Read-only names, worked out in order at the start of each trial."""
    seats: dict[str, AnySeat] = Field(min_length=1)
    topology: Annotated[Any, _described("object", "string")] = "broadcast"
    """Who hears whose answers: broadcast, chain, ring, star, {edges}, {networkx} or {file}."""
    steps: list[AnyStep] = Field(default_factory=list)
    game: AnyGame | None = None
    """A game: its own phases, or the `rules` of one. With `steps`, `play: game` says where it is played."""
    prompts: dict[str, str] = Field(default_factory=dict)
    """Replacements for aschlab's own prompts."""
    language: Language = "en"
    """The language of aschlab's own words in prompts, and of the numbers and refusals in replies."""
    reader: str | None = None
    """A model that reads the replies that the rules cannot."""
    judge_test: JudgeTest | None = None
    """Cases with known answers, which the `judge` steps must get right before a run starts."""
    measures: dict[Name, Measure] = Field(default_factory=dict)
    probe: ProbeSpec | None = None
    analysis: list[Analysis] = Field(default_factory=list)
    words: dict[str, ColumnWords] = Field(default_factory=dict)
    """How the report's sentences name a column's levels: a phrase for each, or one with {} for the level."""
    warnings: list[WarningSpec] = Field(default_factory=list)
    """Shown before a run and in its report."""
    panel: Words = ""
    """A template that stays in a person's sight, with `seat` bound: a score, a board, their role."""
    people: PeopleSpec = Field(default_factory=PeopleSpec)
    """How people take part under `aschlab serve`."""

    @model_validator(mode="after")
    def _has_steps_or_a_game(self) -> Self:
        if not self.steps and self.game is None:
            raise ValueError("A study needs `steps` or a `game`.")
        return self

    @property
    def written_game(self) -> WrittenGame | None:
        return self.game if isinstance(self.game, WrittenGame) else None

    @property
    def is_dealt(self) -> bool:
        """Whether a game gives out the seats."""
        return bool(self.written_game.roles if self.written_game else self.game)

    def all_steps(self) -> dict[Key, Step]:
        """Every step by its key, in the order of play. A game's come where it is played."""
        phases = self.written_game.phases if self.written_game else {}
        of_game = [one for name, steps in phases.items() for one in walk(steps, ("game", "phases", name))]
        own = list(walk(self.steps))
        at = next((n for n, (_, step) in enumerate(own) if isinstance(step, PlayStep)), 0)
        return dict([*own[:at], *of_game, *own[at:]])
