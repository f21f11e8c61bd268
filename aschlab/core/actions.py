"""The answer type of an ask with `actions`: one action from a menu, with that action's own fields."""

import random
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from aschlab.core.questions import Choice, Fields, Question, Rotate

ACTION = "action"  # the key under which an answer names its action


class Action(NamedTuple):
    name: str
    description: str
    fields: Fields


@dataclass(frozen=True)
class Actions(Question):
    """An answer is {action: NAME, ...its fields}. Nobody else hears it."""

    offered: tuple[Action, ...]
    menu: Choice  # their names, in the order shown
    withheld: tuple[str, ...] = field(default=(), repr=False)  # the ask's actions that are not on offer now

    @property
    def rotate(self) -> Rotate:
        inner = (action.fields.rotate for action in self.offered)
        return "each" if "each" in inner else self.menu.rotate

    def in_order(self) -> list[Action]:
        return [self.action(name) for name in self.menu.options]

    def action(self, name: str) -> Action:
        return next(action for action in self.offered if action.name == name)

    def as_fields(self, name: str) -> Fields:
        """The whole answer, for one who takes this action."""
        own = self.action(name).fields
        return replace(own, fields=((ACTION, Choice(name, show="words")), *own.fields))

    def completed(self, value: Any) -> Any:
        if not (isinstance(value, dict) and self.menu.allows(value.get(ACTION))):
            return value
        return value | {name: value.get(name) for name in self.action(value[ACTION]).fields.optional}

    def allows(self, value: object) -> bool:
        return (
            isinstance(value, dict)
            and self.menu.allows(value.get(ACTION))
            and self.as_fields(value[ACTION]).allows(value)
        )

    def draw(self, rng: random.Random) -> Any:
        return self.as_fields(self.menu.draw(rng)).draw(rng)

    def say(self, value: Any) -> str:
        return self.as_fields(value[ACTION]).say(value)

    def as_reply(self, value: Any) -> str:
        return self.as_fields(value[ACTION]).as_reply(value)

    def candidates(self) -> dict[str, Any] | None:
        """The actions' names. Their fields are asked for one by one, once the action is known."""
        return self.menu.candidates()

    def json_schema(self) -> dict[str, Any]:
        return {"anyOf": [self.as_fields(name).json_schema() for name in self.menu.options]}

    def parts(self) -> dict[str, Any]:
        return super().parts() | {"options": list(self.menu.options)}

    def shown(self, names: Mapping[str, str], offset: int) -> Self:
        offered = (one._replace(fields=one.fields.shown(names, offset)) for one in self.offered)
        return replace(self, offered=tuple(offered), menu=self.menu.shown({}, offset))

    def in_own_order(self) -> Self:
        offered = (one._replace(fields=one.fields.in_own_order()) for one in self.offered)
        return replace(self, offered=tuple(offered), menu=self.menu.in_own_order())


def as_option(value: Any) -> Any:
    """The option that an answer stands for: of an action, its name."""
    return value.get(ACTION) if isinstance(value, dict) else value
