"""The keys that an ask, a judge step and a judge measure share."""

from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, StrictBool, StrictInt, create_model, model_validator

from aschlab.core.answers import Read
from aschlab.core.questions import ANSWER_TYPES, Show
from aschlab.core.spec import Condition, OrTemplate, Spec, Words


def _seats(value: Any) -> Any:
    if not all(isinstance(one, str) for one in (value if isinstance(value, list) else [value])):
        raise ValueError(f"Expected a seat, a group or a list of them, but found {value!r}.")
    return value


Seats = Annotated[str | list[str], BeforeValidator(_seats)]

if TYPE_CHECKING:
    AnswerKeys = Spec
else:
    _keys = {key: (kind.in_yaml, Field(None, description=kind.__doc__)) for key, kind in ANSWER_TYPES.items()}
    AnswerKeys = create_model("AnswerKeys", __base__=Spec, **_keys)


class Asks(AnswerKeys):
    """The keys that say what kind of answer is wanted and how it is read."""

    text: Words = ""
    """What the asked are told."""
    labels: Annotated[Any, OrTemplate(dict[int, Words] | list[Words])] = None
    """Words for some or all points of a `scale`. They are shown, and read as their numbers."""
    show: Annotated[Any, OrTemplate(Show)] = "letters"
    """How options are shown. `hidden` asks an open question."""
    rotate: Annotated[Any, OrTemplate(StrictBool | Literal["each"])] = True
    """`false` pins the options' order. `each` shuffles it at every ask, as where several seats choose."""
    read: Annotated[Any, OrTemplate(Read)] = "text"
    """Parse a reply, hold it to a JSON schema, score the options, or (`auto`) score where that is exact."""
    explain: Condition = False
    """Let a reason accompany a typed answer."""
    retries: Annotated[Any, OrTemplate(Annotated[StrictInt, Field(ge=0, le=20)])] = 1
    """How often an unreadable reply is asked again."""
    fallback: Any = None
    """A value, `random` or `skip`. Without one, an invalid answer ends the trial as invalid."""
    cue: Words | None = None
    """Replaces the options and the answer-format line."""

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        types = self.answer_types()
        if len(types) > 1:
            raise ValueError(f"An answer has one type, but this has {' and '.join(types)}. Keep one.")
        if self.read == "logprobs" and (not types or self.explain is True):
            raise ValueError("`read: logprobs` scores options, not free text or reasons. Use `read: auto`.")
        if self.read == "json" and not types:
            raise ValueError("`read: json` needs an answer type, such as `choice` or `number`.")
        if types in (["fields"], ["actions"]) and self.explain is not False:
            raise ValueError(f"`explain` does not go with `{types[0]}`. Add a text field for the reason.")
        if self.labels is not None and types != ["scale"]:
            raise ValueError("`labels` belong to a `scale`.")
        return self

    def answer_types(self) -> list[str]:
        return [key for key in ANSWER_TYPES if getattr(self, key) is not None]

    def answer_keys(self) -> list[Any]:
        """The answer type and its labels, as written."""
        written = [getattr(self, key) for key in (*self.answer_types(), "labels")]
        return [one.model_dump() if isinstance(one, Spec) else one for one in written]

    def offers_options(self) -> bool:
        return self.rotate is not False and bool(
            {"choice", "pick", "fields", "actions"} & {*self.answer_types()}
        )
