"""The `people` part of the study language: how people take part in browsers."""

from collections.abc import Collection, Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import Field, StrictBool, StrictInt, model_validator

from aschlab.core.errors import Mistake, suggest
from aschlab.core.spec import OrTemplate, Spec, Words
from aschlab.study.page_words import word_mistakes

Ending = Literal[
    "finished", "declined", "failed_check", "no_partner", "partner_left", "timed_out", "left", "removed",
    "full", "broken", "stopped",
]  # fmt: skip

Seconds = Annotated[float, Field(ge=0, le=86_400, strict=True)]


class CheckQuestion(Spec):
    """A question about the instructions."""

    text: Words
    choice: list[Words] = Field(min_length=2)
    correct: Words

    @model_validator(mode="after")
    def _can_be_passed(self) -> Self:
        if self.correct not in self.choice:
            raise ValueError(f"`correct` is '{self.correct}', which is not under `choice`.")
        return self


class PeopleSpec(Spec):
    """How people take part under `aschlab serve`. Its texts are shown as written."""

    seats: list[str] = Field(default_factory=list)
    """What `--people` sets: seats, groups, sides or roles that people fill, whoever the study puts there."""
    consent: Words | None = None
    """The first page. Default: a short general text."""
    instructions: Words = ""
    check: list[CheckQuestion] = Field(default_factory=list)
    """Questions that must all be answered correctly before the lobby."""
    check_tries: StrictInt = Field(default=2, ge=1)
    debriefing: Words = ""
    """Shown at the end to all who consented, above the list of partners that were not people."""
    profile: StrictBool = True
    """Whether people see their seat's profile. Turn it off where that is a persona for a model."""
    items: StrictInt = Field(default=1, ge=1)
    """How many items a person plays."""
    within: StrictBool = False
    """Whether a person's items come from different cells. The levels under `between` stay the same."""
    lobby_seconds: Seconds = Field(default=300, gt=0)
    no_partner: Literal["leave", "model"] = "leave"
    """When the lobby's time is up: the person leaves with a code, or a model fills the empty seats."""
    answer_seconds: Seconds = Field(default=180, gt=0)
    reading_seconds: Seconds | None = None
    """How long the clock waits while the rules are first read. Default: three times `answer_seconds`."""
    misses: StrictInt = Field(default=1, ge=1)
    """After this many timed-out answers in a row, a person has dropped out."""
    drop_out: Literal["end", "go_on", "model"] = "end"
    """When someone drops out: the trial ends, goes on without their answers, or a model takes the seat."""
    model: str = "subject"
    """The model that takes an empty seat: a name under `models`."""
    delay: tuple[Seconds, Seconds] = (1, 4)
    """The least and the most seconds that other seats take to answer. Free text takes longer."""
    codes: dict[Ending, Annotated[Words, Field(min_length=1)]] = Field(default_factory=dict)
    """The completion code of each ending. Default: a random one for each."""
    bonus: Annotated[Any, OrTemplate(Annotated[float, Field(strict=True)] | None)] = None
    """A template that gives a person's pay for one trial, with `seat` bound."""
    words: dict[str, Words] = Field(default_factory=dict)
    """Replacements for the pages' own words."""
    needs_id: StrictBool = False
    """Turn away those whose link has no id."""
    most_waiting: StrictInt = Field(default=500, ge=1)
    """How many may be connected who are not playing yet."""

    @property
    def uses_model(self) -> bool:
        return "model" in (self.no_partner, self.drop_out)

    @property
    def skips(self) -> bool:
        """Whether a trial may go on with nobody to answer for a person."""
        return self.drop_out == "go_on" or (self.misses > 1 and self.drop_out == "end")

    def mistakes(self, models: Collection[str]) -> Iterator[Mistake]:
        yield from word_mistakes(self.words)
        if self.uses_model and self.model not in models:
            problem = f"No model is named '{self.model}', so none can take an empty seat."
            yield Mistake(problem, ("people", "model"), suggest(self.model, models))
        if self.delay[0] > self.delay[1]:
            yield Mistake("The first number is above the second.", ("people", "delay"), "Swap them.")
