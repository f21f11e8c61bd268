"""The kinds of answer that an ask can call for. Each is a frozen value that validates itself."""

import math
import random
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, ClassVar, Literal, Self, TypeGuard, get_args

from pydantic import Field

from aschlab.core.option_letters import LETTERS, layout_of
from aschlab.core.spec import Condition, Name, OrTemplate, Spec, Whole

Show = Literal["letters", "words", "hidden"]

Rotate = bool | Literal["each"]

MOST_SCORED_NUMBERS = 101

LEFT_OUT = "-"  # written for an optional field with no value, and for a pick of nothing

_FLAGS = ("heard", "optional")  # of a field

_FILLER = "random words stand here because no model was asked and this reply means nothing at all"

_List = Annotated[Any, OrTemplate(list[Any])]
_Bound = Annotated[Any, OrTemplate(Annotated[Any, Field(json_schema_extra={"type": "number"})])]


class Question(ABC):
    """An answer type. A new one subclasses this and is listed in `ANSWER_TYPES`."""

    in_yaml: ClassVar[Any]
    """The pydantic type of its key in a study."""

    @classmethod
    def from_yaml(cls, value: Any, settings: Mapping[str, Any]) -> Self:
        """Build it from its key's rendered value and the ask's other settings, or raise `ValueError`."""
        return cls(**value)

    @abstractmethod
    def allows(self, value: object) -> bool:
        """Whether the value is a legal answer."""

    @abstractmethod
    def draw(self, rng: random.Random) -> Any:
        """A legal answer, uniformly at random."""

    def completed(self, value: Any) -> Any:
        """An answer that was given as a value, with the parts that may be left out filled in."""
        return value

    def parse(self, reply: str) -> Any:
        """The value that a reply gives, or None. Options, numbers and text are read by `reading` instead."""
        raise NotImplementedError(f"{type(self).__name__} needs a `parse` method.")

    def say(self, value: Any) -> str:
        """An answer as listeners hear it: an option's words, never its letter."""
        return spell(value)

    def as_reply(self, value: Any) -> str:
        """An answer as a model is asked to write it."""
        return self.say(value)

    def candidates(self) -> dict[str, Any] | None:
        """Each reply that can be scored, with its value; None where there are too many."""
        return None

    def json_schema(self) -> dict[str, Any]:
        """The schema of an answer under `read: json`."""
        return {"type": "string"}

    def parts(self) -> dict[str, Any]:
        """What prompts can say about the question. A new type adds `wanted`, such as "a date"."""
        return {"kind": type(self).__name__.lower(), "options": [], "show": "hidden", "letters": LETTERS}

    def shown(self, names: Mapping[str, str], offset: int) -> Self:
        """This question as a player meets it: seats go by their names, and the options are rotated."""
        return self

    def in_own_order(self) -> Self:
        """This question with a new order of its options for each seat, unless they are pinned."""
        return self

    def in_words(self) -> Self:
        """This question with its options spelled out, where letters or hidden options would not do."""
        return self


@dataclass(frozen=True)
class Text(Question):
    """Free text."""

    def allows(self, value: object) -> bool:
        return isinstance(value, str)

    def draw(self, rng: random.Random, words: int = 12) -> str:
        return " ".join(rng.choices(_FILLER.split(), k=words)).capitalize() + "."


@dataclass(frozen=True, init=False)
class Options(Question):
    """What `Choice` and `Pick` share: options in the order shown, and the words shown for each."""

    options: tuple[Any, ...]
    labels: tuple[str, ...]
    show: Show
    rotate: Rotate
    pinned: frozenset[int] = field(repr=False)  # the positions of options such as "None of the above"
    of_seats: bool = field(repr=False)  # any option that is a seat's id stands for that seat

    def __init__(self, options: Iterable[Any], show: Show, rotate: Rotate) -> None:
        listed = tuple(options)
        if not listed:
            raise ValueError("There are no options.")
        if any(not isinstance(option, str | int | float) for option in listed):
            raise ValueError(f"Options must be text or numbers, but these are {list(listed)!r}.")
        if show == "letters" and len(listed) > len(LETTERS):
            raise ValueError(f"{len(listed)} options are too many for letters. Use `show: words`.")
        labels = [spell(option) for option in listed]
        layout = layout_of(labels)
        vars(self).update(show=show, rotate=rotate, pinned=layout.pinned, of_seats=False)
        self._arrange(listed, layout.labels if show == "letters" else labels, layout.lettered)

    def _arrange(self, options: Sequence[Any], labels: Sequence[str], lettered: bool) -> None:
        folded = {label.strip().casefold() for label in labels}
        distinct = {label.strip() for label in labels} if self.show == "letters" else folded  # TT and Tt
        if "" in folded or len(distinct) < len(labels):
            raise ValueError(f"Options must differ and not be empty, but these are {list(labels)!r}.")
        vars(self).update(options=tuple(options), labels=tuple(labels))
        if self.show == "letters" and not (lettered and folded.isdisjoint(LETTERS[: len(labels)].lower())):
            vars(self).update(show="words")  # under "A. B, B. C", the reply "B" would have two meanings

    def shown(self, names: Mapping[str, str], offset: int) -> Self:
        places = [place for place in range(len(self.options)) if self.rotate and place not in self.pinned]
        start = offset % (len(places) or 1)
        moved = places[start:] + places[:start]
        if self.rotate == "each" and offset:
            moved = random.Random(offset).sample(places, len(places))
        order = dict(zip(places, moved, strict=True))
        pairs = [
            (self.options[at], self.labels[at]) for at in (order.get(n, n) for n in range(len(self.options)))
        ]
        named = self._seats_among(names)
        labels = [names[option] if option in named else label for option, label in pairs]
        layout = layout_of(labels) if named else None  # such as Player A and Player B, which must still move
        arranged = copy(self)
        arranged._arrange(
            [option for option, _ in pairs], labels, not layout or (layout.lettered and not layout.pinned)
        )
        return arranged

    def _seats_among(self, names: Mapping[str, str]) -> set[Any]:
        """The options that stand for seats. One word, as `subject` beside `object`, may be none."""
        seats = {option for option in self.options if option in names}
        sure = self.of_seats or len(seats) >= min(2, len(self.options))
        return {seat for seat in seats if sure or seat[-1].isdigit()}

    def in_own_order(self) -> Self:
        return self._set(rotate="each") if self.rotate else self

    def in_order(self, options: Sequence[Any]) -> Self:
        """The same options in another order."""
        return self._set(options=tuple(options), labels=tuple(map(self.label, options)))

    def in_words(self) -> Self:
        return self._set(show="words")

    def _set(self, **changes: Any) -> Self:
        changed = copy(self)
        vars(changed).update(changes)
        return changed

    def label(self, option: object) -> str:
        return self.labels[self.options.index(option)]

    def say(self, value: Any) -> str:
        return self._spelled(value, self.labels)

    def as_reply(self, value: Any) -> str:
        return self._spelled(value, LETTERS if self.show == "letters" else self.labels)

    def _spelled(self, value: Any, spellings: Sequence[str]) -> str:
        if not self.allows(value):
            return spell(value)
        chosen = value if isinstance(value, list | tuple) else [value]
        return ", ".join(spellings[self.options.index(option)] for option in chosen) or LEFT_OUT

    def candidates(self) -> dict[str, Any] | None:
        return self._replies()

    def _replies(self) -> dict[str, Any]:
        return dict(zip(LETTERS if self.show == "letters" else self.labels, self.options, strict=False))

    def json_schema(self) -> dict[str, Any]:
        one = {"type": "string"} | ({} if self.show == "hidden" else {"enum": list(self._replies())})
        count, least = getattr(self, "count", None), getattr(self, "least", None)
        return {"type": "array", "items": one, "minItems": least, "maxItems": count} if count else one

    def parts(self) -> dict[str, Any]:
        size = {"count": getattr(self, "count", 1), "least": getattr(self, "least", 1)}
        return super().parts() | {"options": list(self.labels), "show": self.show} | size


@dataclass(frozen=True, init=False)
class Choice(Options):
    """One of the options."""

    in_yaml = _List

    def __init__(self, *options: Any, show: Show = "letters", rotate: Rotate = True) -> None:
        super().__init__(options, show, rotate)

    @classmethod
    def from_yaml(cls, value: Any, settings: Mapping[str, Any]) -> Self:
        return cls(*_listed(value), show=settings["show"], rotate=settings["rotate"])._set(
            of_seats=settings.get("of_seats", False)
        )

    def allows(self, value: object) -> bool:
        return value in self.options

    def draw(self, rng: random.Random) -> Any:
        return rng.choice(self.options)


class PickSpec(Spec):
    options: _List = Field(alias="from")
    count: Annotated[Any, OrTemplate(Whole | tuple[Whole, Whole])] = 1
    """How many, or [least, most]."""


@dataclass(frozen=True, init=False)
class Pick(Options):
    """From `least` to `count` different options, as a list. Give `count` as a number or as (least, most)."""

    in_yaml = PickSpec | None

    count: int
    least: int = field(repr=False)

    def __init__(
        self,
        options: Iterable[Any],
        count: int | Sequence[int],
        *,
        show: Show = "letters",
        rotate: Rotate = True,
    ) -> None:
        super().__init__(options, show, rotate)
        least, most = count if isinstance(count, list | tuple) and len(count) == 2 else (count, count)
        if not (_is_whole(least) and _is_whole(most) and 0 <= least <= most and most):
            raise ValueError(f"Cannot pick {count!r} options. Write a number, or [least, most].")
        if least > len(self.options):
            raise ValueError(f"Cannot pick {count!r} of {len(self.options)} options.")
        vars(self).update(count=min(int(most), len(self.options)), least=int(least))

    @classmethod
    def from_yaml(cls, value: Any, settings: Mapping[str, Any]) -> Self:
        pick = cls(_listed(value["from"]), value["count"], show=settings["show"], rotate=settings["rotate"])
        return pick._set(of_seats=settings.get("of_seats", False))

    def allows(self, value: object) -> bool:
        return (
            isinstance(value, list | tuple)
            and all(one in self.options for one in value)
            and self.least <= len(set(value)) == len(value) <= self.count
        )

    def draw(self, rng: random.Random) -> list[Any]:
        size = self.count if self.least == self.count else rng.randint(self.least, self.count)
        return rng.sample(self.options, size)

    def candidates(self) -> dict[str, Any] | None:
        """The options' probabilities do not say how many a model would pick."""
        return self._replies() if self.least == self.count else None


@dataclass(frozen=True)
class Scale(Question):
    """A whole number from `low` to `high`."""

    in_yaml = Annotated[Any, OrTemplate(tuple[Whole, Whole])]

    low: int
    high: int
    labels: tuple[tuple[int, str], ...] = field(default=(), repr=False)
    """Words for some or all points. A mapping of points to words will do."""

    def __post_init__(self) -> None:
        vars(self).update(labels=tuple(sorted(dict(self.labels).items())))
        if not (type(self.low) is int and type(self.high) is int and self.low < self.high):
            raise ValueError(f"A scale needs two rising whole numbers, not {self.low!r} and {self.high!r}.")
        if odd := [point for point, _ in self.labels if not self.allows(point)]:
            raise ValueError(f"`labels` names {odd[0]!r}, which is not on the scale.")
        if len({words.strip().casefold() for _, words in self.labels} - {""}) < len(self.labels):
            raise ValueError("The labels must differ and not be empty.")

    @classmethod
    def from_yaml(cls, value: Any, settings: Mapping[str, Any]) -> Self:
        if not isinstance(value, list) or len(value) != 2:
            raise ValueError(f"Expected [low, high], but got {value!r}.")
        scale, labels = cls(*value), settings.get("labels") or {}
        if isinstance(labels, list):
            if len(labels) != scale.high - scale.low + 1:
                raise ValueError(
                    "A list of labels needs one for each point. For fewer, write {1: words, ...}."
                )
            labels = dict(enumerate(labels, scale.low))
        return replace(
            scale, labels=tuple((int(point), spell(words)) for point, words in dict(labels).items())
        )

    def allows(self, value: object) -> bool:
        return _is_whole(value) and self.low <= value <= self.high

    def draw(self, rng: random.Random) -> int:
        return rng.randint(self.low, self.high)

    def candidates(self) -> dict[str, Any] | None:
        return _whole_numbers(self.low, self.high)

    def json_schema(self) -> dict[str, Any]:
        return Number(self.low, self.high, whole=True).json_schema()

    def parts(self) -> dict[str, Any]:
        labeled = {"show": "labels", "options": [f"{point} = {words}" for point, words in self.labels]}
        return (
            super().parts()
            | {"low": self.low, "high": self.high, "whole": True}
            | (labeled if self.labels else {})
        )


class NumberSpec(Spec):
    min: _Bound = None
    max: _Bound = None
    whole: Condition = False


@dataclass(frozen=True)
class Number(Question):
    """A number, within the bounds that are given."""

    in_yaml = NumberSpec | None

    min: float | None = None
    max: float | None = None
    whole: bool = False

    def __post_init__(self) -> None:
        for bound in (self.min, self.max):
            if bound is not None and not _is_number(bound):
                raise ValueError(f"A bound must be a number, not {bound!r}.")
        if self.min is not None and self.max is not None:
            lowest = math.ceil(self.min) if self.whole else self.min
            if lowest > self.max:
                raise ValueError(f"No answer lies between min {self.min} and max {self.max}.")

    def allows(self, value: object) -> bool:
        return (
            _is_number(value)
            and (not self.whole or _is_whole(value))
            and (self.min is None or value >= self.min)
            and (self.max is None or value <= self.max)
        )

    def draw(self, rng: random.Random) -> float:
        least, most = self.min, self.max
        if least is None:
            least = 0 if most is None or most > 0 else most - 100
        if most is None:
            most = least + 100
        if self.whole:
            return rng.randint(math.ceil(least), math.floor(most))
        return min(max(round(rng.uniform(least, most), 2), least), most)

    def candidates(self) -> dict[str, Any] | None:
        if not self.whole or self.min is None or self.max is None:
            return None
        return _whole_numbers(math.ceil(self.min), math.floor(self.max))

    def json_schema(self) -> dict[str, Any]:
        schema = {"type": "integer" if self.whole else "number", "minimum": self.min, "maximum": self.max}
        return {key: value for key, value in schema.items() if value is not None}

    def parts(self) -> dict[str, Any]:
        return super().parts() | {"low": self.min, "high": self.max, "whole": self.whole}


@dataclass(frozen=True)
class Fields(Question):
    """Several typed answers from one reply, as a mapping. Only a field with `heard: true` reaches others."""

    in_yaml = Annotated[Any, OrTemplate(Annotated[dict[Name, Any], Field(min_length=1)])]

    fields: tuple[tuple[str, Question], ...]
    """Each name with its answer type. A mapping will do."""
    heard: tuple[str, ...] = ()
    rotate: Rotate = True
    optional: tuple[str, ...] = field(default=(), repr=False)
    """The fields that may be missing, and are then None."""

    def __post_init__(self) -> None:
        fields = tuple(dict(self.fields).items())
        vars(self).update(fields=fields, heard=tuple(self.heard), optional=tuple(self.optional))

    @classmethod
    def from_yaml(cls, value: Any, settings: Mapping[str, Any]) -> Self:
        keys: dict[str, Any] = {
            name: {} if one in (None, "text") else one for name, one in dict(value).items()
        }
        fields = tuple((name, _field(name, one, settings)) for name, one in keys.items())
        each = any(getattr(question, "rotate", None) == "each" for _, question in fields)
        heard, optional = (tuple(name for name in keys if keys[name].get(flag)) for flag in _FLAGS)
        return cls(fields, heard, "each" if each else True, optional)

    def allows(self, value: object) -> bool:
        return (
            isinstance(value, dict)
            and value.keys() == dict(self.fields).keys()
            and all(
                question.allows(value[name]) or (value[name] is None and name in self.optional)
                for name, question in self.fields
            )
        )

    def completed(self, value: Any) -> Any:
        return dict.fromkeys(self.optional) | value if isinstance(value, dict) else value

    def draw(self, rng: random.Random) -> dict[str, Any]:
        return {
            name: None if name in self.optional and rng.random() < 0.5 else question.draw(rng)
            for name, question in self.fields
        }

    def say(self, value: Any) -> str:
        return "\n".join(
            f"{name}: {LEFT_OUT if value[name] is None else one.say(value[name])}"
            for name, one in self.fields
        )

    def as_reply(self, value: Any) -> str:
        return "\n".join(
            f"{name}: {LEFT_OUT if value[name] is None else one.as_reply(value[name])}"
            for name, one in self.fields
        )

    def aloud(self, value: Any) -> str:
        """What the others hear: the one field that is heard, or several under their names."""
        given = [(name, one) for name, one in self.fields if name in self.heard and value[name] is not None]
        said = {name: question.say(value[name]) for name, question in given}
        return "; ".join(f"{name}: {text}" if len(self.heard) > 1 else text for name, text in said.items())

    def json_schema(self) -> dict[str, Any]:
        fields = {name: question.json_schema() for name, question in self.fields}
        # A strict schema must require every field, so an optional one may be null instead.
        fields |= {name: {"anyOf": [fields[name], {"type": "null"}]} for name in self.optional}
        return {
            "type": "object",
            "properties": fields,
            "required": list(fields),
            "additionalProperties": False,
        }

    def shown(self, names: Mapping[str, str], offset: int) -> Self:
        return replace(self, fields=tuple((name, one.shown(names, offset)) for name, one in self.fields))

    def in_own_order(self) -> Self:
        return replace(
            self, fields=tuple((name, one.in_own_order()) for name, one in self.fields), rotate="each"
        )


def _field(name: str, keys: Any, outer: Mapping[str, Any]) -> Question:
    known = [kind for kind in ANSWER_TYPES if kind != "fields"]
    settings = {"show": "words", "rotate": outer["rotate"], "labels": None} | dict.fromkeys(_FLAGS, False)
    kinds = [key for key in keys if key not in (*settings, "text")] if isinstance(keys, dict) else [keys]
    if kinds[1:] or any(kind not in known for kind in kinds) or not isinstance(keys, dict):
        raise ValueError(
            f"The field {name} has {kinds[-1]!r}. Write `text`, or a mapping with one of {', '.join(known)}."
        )
    if any(not isinstance(keys.get(flag, False), bool) for flag in _FLAGS) or keys.get(
        "show", "words"
    ) not in get_args(Show):
        raise ValueError(
            f"In the field {name}, `heard` and `optional` are true or false, and `show` "
            f"is one of {get_args(Show)}."
        )
    if not kinds:
        return Text()
    written = {"count": 1} | keys["pick"] if kinds == ["pick"] else keys[kinds[0]]
    return ANSWER_TYPES[kinds[0]].from_yaml({} if written is None else written, {**outer, **settings, **keys})


ANSWER_TYPES: dict[str, type[Question]] = {
    "choice": Choice,
    "scale": Scale,
    "number": Number,
    "pick": Pick,
    "fields": Fields,
}
"""The key of each answer type in an ask. An ask with none of them is for free text."""


def spell(value: object) -> str:
    """A plain value as a study's author would write it."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def _listed(value: Any) -> list[Any]:
    if not isinstance(value, list):
        advice = " For a list in a cell, give the items `types: {COLUMN: list}`." * isinstance(value, str)
        raise ValueError(f"Expected a list, but got {value!r}.{advice}")
    return value


def _whole_numbers(low: int, high: int) -> dict[str, Any] | None:
    return {str(n): n for n in range(low, high + 1)} if high - low < MOST_SCORED_NUMBERS else None


def _is_number(value: object) -> TypeGuard[float]:
    return type(value) is int or (isinstance(value, float) and math.isfinite(value))


def _is_whole(value: object) -> TypeGuard[float]:
    return _is_number(value) and value == int(value)
