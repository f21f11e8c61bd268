"""The `measures` and `probe` parts of the study language."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from aschlab.core.spec import Condition, Name, OrTemplate, Spec, Words, is_template
from aschlab.core.templates import names_used
from aschlab.graphs.spec import Asks, Seats

WAYS = ("value", "count", "judge", "similarity", "consistency", "facts")


class Consistency(Spec):
    text: Words
    samples: Annotated[Any, OrTemplate(list[Words])]
    """Other tellings that should bear out each sentence of the text."""


class Facts(Spec):
    text: Words
    facts: Words | list[Words]
    """A list of facts, or a text whose sentences are the facts."""


class MeasureSpec(Asks):
    """One value per trial, or with `per` or `each` one value per row."""

    label: Words | None = None
    """The measure's words in sentences and on axes, such as "wrong answers"."""
    per: str | None = None
    """A saved name, seats.GROUP, or game."""
    each: dict[Name, Annotated[Any, OrTemplate(list[Any])]] = Field(default_factory=dict)
    """Splits each row: one row for every element of every list, bound to its name."""
    when: Condition = True
    """There is no row, or no value, unless this gives true."""
    columns: dict[Name, Any] = Field(default_factory=dict)
    """Further columns of each row, for `by` and `where`. Without `per`, the trial is the one row."""
    value: Any = None
    count: str | None = None
    """With `per: game`: one of the game's counts, as true and false rows for each role."""
    judge: str | None = None
    """A model that answers `text`."""
    style: Annotated[Any, OrTemplate(Literal["chat", "completion"])] = "chat"
    similarity: tuple[Words, Words] | None = None
    """The cosine of two texts' embeddings."""
    consistency: Consistency | None = None
    """How far other tellings bear out a text, from 0 to 1."""
    facts: Facts | None = None
    """The share of the facts that a text keeps."""
    model: str | None = None
    """The encoder for `similarity`, or the judge for `consistency` and `facts`."""

    @model_validator(mode="after")
    def _has_one_way(self) -> Self:
        ways = [way for way in WAYS if getattr(self, way) is not None]
        if len(ways) != 1:
            raise ValueError(f"A measure needs exactly one of {', '.join(WAYS)}. This has {len(ways)}.")
        if (self.model is None) == (ways[0] in ("similarity", "consistency", "facts")):
            raise ValueError("`model` goes with `similarity`, `consistency` and `facts`, and they need it.")
        if self.count and (self.per != "game" or self.each):
            raise ValueError("`count` needs `per: game`, and takes no `each`.")
        stray = sorted(self.model_fields_set & set(Asks.model_fields) - {"read"})
        if stray and not self.judge:
            raise ValueError(f"`{stray[0]}` belongs to a `judge`, and this measure has none.")
        return self

    @property
    def has_rows(self) -> bool:
        return self.per is not None or bool(self.each or self.columns)

    @property
    def way(self) -> str:
        return next(way for way in WAYS if getattr(self, way) is not None)


def templates_of(measure: MeasureSpec) -> list[Any]:
    written = [getattr(measure, key) for key in measure.model_fields_set]
    return [one.model_dump() if isinstance(one, Spec) else one for one in written]


def names_in(measure: MeasureSpec) -> frozenset[str]:
    """The names that a measure's templates use."""
    return names_used(templates_of(measure))


def _expression(measure: Any) -> Any:
    if isinstance(measure, str) and not is_template(measure):
        raise ValueError(f'This would be the same text in every trial. Write "{{{{ {measure} }}}}".')
    return measure if isinstance(measure, dict) else {"value": measure}


Measure = Annotated[
    MeasureSpec, BeforeValidator(_expression, json_schema_input_type=str | float | MeasureSpec)
]


class ProbeSpec(Spec):
    """A closing question, asked privately after the measures are taken."""

    ask: Seats | None = None
    """Default: `subject`, and in a game `players`."""
    text: Words | None = None
    """Default: the prompt `probe`."""
    keywords: list[Words] = Field(min_length=1)
    """The measure `suspected` is true if a word of a reply begins with one of these."""

    def seats(self, in_a_game: bool) -> Any:
        return self.ask or ("players" if in_a_game else "subject")
