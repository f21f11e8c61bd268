"""Avalon's options: who plays, who sees whom, which variant holds and what the host says."""

from collections.abc import Iterable, Mapping
from importlib.resources import files
from string import Template
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, field_validator, model_validator
from ruamel.yaml import YAML

from aschlab.games.rules import Role, Rules, require_known

_CARDS, WORDING = (
    YAML(typ="safe").load((files(__package__) / name).read_text("utf-8"))
    for name in ("roles.yaml", "wording.yaml")
)


def _roles(cards: Mapping[str, Any]) -> dict[str, Role]:
    return {name: Role(card["side"], card["goal"], card["strategy"]) for name, card in cards.items()}


ROLES = _roles(_CARDS)

TEAM_SIZES = {5: [2, 3, 2, 3, 3], 6: [2, 3, 4, 3, 4], 7: [2, 3, 3, 4, 4]} | dict.fromkeys(
    (8, 9, 10), (3, 4, 4, 5, 5)
)
FURTHER_EVIL = {5: [], 6: [], 7: ["Oberon"], 8: ["Minion"], 9: ["Mordred"], 10: ["Mordred", "Oberon"]}

Switch = Literal["tie_passes", "fifth_team_goes", "anyone_may_fail", "strike_any_time"]
PerQuest = Annotated[list[Annotated[int, Field(ge=1)]], Field(min_length=5, max_length=5)]


class Setup(Rules):
    roles_by_name = ROLES
    texts: ClassVar[Mapping[str, Any]] = {"roles": _CARDS, "lines": WORDING}

    players: Annotated[int, Field(ge=5, le=10)] | None = None
    """Default: as many as `roles` lists, else 6."""
    roles: Annotated[list[str], Field(min_length=5, max_length=10)] | None = None
    """One role for each seat. Default: Merlin, Percival, Morgana, the Assassin, and others by size."""
    sees: dict[str, list[str]] = {}  # noqa: RUF012
    """Role -> the roles whose seats it is shown at night, in place of the official ones."""
    team_sizes: PerQuest | None = None
    fails_needed: PerQuest | None = None
    """How many fail cards sink each quest."""
    speeches: Annotated[int, Field(ge=0)] = 1
    """How often each player speaks before a proposal."""
    heard_by: dict[str, list[str]] = {}  # noqa: RUF012
    """A speaker's role or side -> the roles or sides that hear what it says. Default: the topology."""
    variant: Literal["official", "paper"] = "official"
    """`paper` turns on the four options below, unless they are set."""
    tie_passes: bool | None = None
    fifth_team_goes: bool | None = None
    """The fifth team of a quest goes even if it is rejected. Officially, evil wins."""
    anyone_may_fail: bool | None = None
    strike_any_time: bool | None = None
    """The Assassin may guess after any quest, or never. Officially, it must, after the third success."""
    wording: dict[str, str] = {}  # noqa: RUF012
    """Lines for the host to say in place of its own."""

    @field_validator("roles")
    @classmethod
    def _playable(cls, roles: list[str] | None) -> list[str] | None:
        if roles is not None:
            require_known(roles, ROLES, "role")
            if len({ROLES[role].side for role in roles}) < 2:
                raise ValueError("Both sides need a player.")
            for role in roles:
                if roles.count(role) > 1 and role not in ("Loyal Servant", "Minion"):
                    raise ValueError(
                        f"There can be only one {role}. Use Loyal Servant or Minion for the rest."
                    )
        return roles

    @field_validator("sees", "heard_by")
    @classmethod
    def _name_roles(cls, table: dict[str, list[str]], info: Any) -> dict[str, list[str]]:
        known = [*ROLES, "good", "evil"] if info.field_name == "heard_by" else [*ROLES]
        require_known([*table, *(name for names in table.values() for name in names)], known, "role")
        return table

    @field_validator("wording")
    @classmethod
    def _fillable(cls, wording: dict[str, str]) -> dict[str, str]:
        require_known(wording, WORDING, "line")
        for line, text in wording.items():
            if not Template(text).is_valid():
                raise ValueError(f"The line '{line}' has a stray $. Write $$ for a dollar sign.")
            require_known(
                Template(text).get_identifiers(), Template(WORDING[line]).get_identifiers(), "blank"
            )
        return wording

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        seats = len(self.cast())
        if self.players not in (None, seats):
            raise ValueError(f"`players` is {self.players}, but `roles` lists {seats}. Leave `players` out.")
        for quest, (size, fails) in enumerate(zip(self.sizes(), self.fails(), strict=True), 1):
            if not fails <= size <= seats:
                raise ValueError(
                    f"Quest {quest} has a team of {size}. It must be at most the {seats} players and at "
                    f"least the {fails} fail cards that sink it."
                )
        return self

    @classmethod
    def with_texts(cls, texts: Mapping[str, Any]) -> type[Self]:
        kept = {part: own | texts.get(part, {}) for part, own in cls.texts.items()}
        if kept == cls.texts:
            return cls
        roles = _roles(kept["roles"]) if cls.roles_by_name is ROLES else cls.roles_by_name
        return type(
            cls.__name__, (cls,), {"__module__": cls.__module__, "texts": kept, "roles_by_name": roles}
        )

    def cast(self) -> list[str]:
        if self.roles:
            return list(self.roles)
        players = self.players or 6
        evil = ["Morgana", "Assassin", *FURTHER_EVIL[players]]
        return ["Merlin", "Percival", *["Loyal Servant"] * (players - 2 - len(evil)), *evil]

    def sizes(self) -> list[int]:
        return self.team_sizes or list(TEAM_SIZES[len(self.cast())])

    def fails(self) -> list[int]:
        return self.fails_needed or [1, 1, 1, 2 if len(self.cast()) >= 7 else 1, 1]

    def on(self, switch: Switch) -> bool:
        chosen: bool | None = getattr(self, switch)
        return self.variant == "paper" if chosen is None else chosen

    def has_strike(self) -> bool:
        return {"Merlin", "Assassin"} <= set(self.cast())

    def seen_by(self, role: str) -> list[str]:
        """The roles of the other seats that this one is shown, in an order that tells nothing."""
        others = self.cast()
        others.remove(role)
        seen = self.sees.get(role, self.texts["roles"][role]["sees"])
        return sorted(other for other in others if other in seen)

    def say(self, line: str, **blanks: object) -> str:
        return Template(self.wording.get(line, self.texts["lines"][line])).substitute(blanks).strip()

    def listed(self, words: Iterable[object]) -> str:
        *rest, last = [*map(str, words)] or [self.say("nobody")]
        return f"{', '.join(rest)} and {last}" if rest else last

    def introduce(self, name: str, role: str) -> str:
        card = self.texts["roles"][role]
        return self.say("you_are", name=name, role=role, side=card["side"], goal=card["goal"])

    def rulebook(self) -> str:
        cast = self.cast()
        sightings = [
            self.say("rule_sighting", viewer=role, seen=self.listed(self.seen_by(role)))
            for role in dict.fromkeys(cast)
            if self.seen_by(role)
        ]
        strike = "rule_strike_any" if self.on("strike_any_time") else "rule_strike_last"
        return self.say(
            "rulebook",
            players=len(cast),
            good=self.listed(role for role in cast if ROLES[role].side == "good"),
            evil=self.listed(role for role in cast if ROLES[role].side == "evil"),
            sightings=" ".join(sightings),
            sizes=self.listed(self.sizes()),
            vote_rule=self.say("rule_tie" if self.on("tie_passes") else "rule_majority"),
            fifth_rule=self.say("rule_fifth_goes" if self.on("fifth_team_goes") else "rule_fifth_loses"),
            card_rule=self.say("rule_anyone_fails" if self.on("anyone_may_fail") else "rule_evil_fails"),
            fail_rule=self.say(
                "rule_fails" if max(self.fails()) > 1 else "rule_one_fail", fails=self.listed(self.fails())
            ),
            strike_rule=self.say(strike) if self.has_strike() else "",
        )
