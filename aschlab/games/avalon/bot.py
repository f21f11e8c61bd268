"""A sensible player that costs no calls. It reads only the data of the events that its seat has heard."""

from collections.abc import Sequence
from itertools import combinations
from random import Random
from typing import Any

from aschlab.core.events import Event
from aschlab.core.questions import Question
from aschlab.games.avalon.setup import ROLES

NEARLY_AS_SAFE = 0.75
"""A good bot approves a team whose chance of being clean is at least this share of the best team's."""


def rule_based(seat: str, heard: Sequence[Event], question: Question, rng: Random) -> Any:
    news = [event.get("data", {}) for event in heard]
    ask, view = news[-1], _View(seat, news)
    if view.role == "Merlin" and ask["move"] in ("speak", "vote") and view.won(False) < 2:
        # Until the game is at stake, Merlin talks and votes as one who saw nothing at night.
        view = _View(seat, [data for data in news if "seen" not in data])
    match ask["move"]:
        case "speak":
            numbers = [str(view.seats.index(member) + 1) for member in view.best_team(ask["size"], rng)]
            return f"I would send Player {', Player '.join(numbers)}."
        case "propose":
            return view.best_team(ask["size"], rng)
        case "vote":
            return "approve" if view.approves(ask["team"], ask["last"], rng) else "reject"
        case "card":
            return "fail" if view.sabotages(ask["team"], ask["needed"]) else "success"
        case "strike":
            return "strike" if view.won(True) == 3 else "pass"
    return view.likeliest_merlin(rng)


class _View:
    """What a seat can work out: every set of evil seats that fits its role, the night and the quests."""

    def __init__(self, seat: str, news: Sequence[dict[str, Any]]) -> None:
        facts = {key: value for data in reversed(news) for key, value in data.items()}
        self.seat, self.seats, self.evil = seat, facts["seats"], facts["side"] == "evil"
        self.role = facts["role"]
        self.quests = [data for data in news if "fails" in data]
        self.votes = [data for data in news if "votes" in data]
        seen = set(facts.get("seen", ()))
        evil_seen = sum(ROLES[role].side == "evil" for role in facts.get("among", ()))
        self.allies = seen if self.evil and evil_seen == len(seen) else set()
        exposed = {facts["assassin"]} if "assassin" in facts else set()
        worlds = [
            world
            for world in map(set, combinations(self.seats, facts["evil_seats"]))
            if (seat in world) == self.evil and len(world & seen) == evil_seen and exposed <= world
        ]
        # Where good players may fail a quest too, no set may explain the cards; then they tell nothing.
        self.worlds = [
            world for world in worlds if all(len(world & {*q["team"]}) >= q["fails"] for q in self.quests)
        ] or worlds

    def won(self, good: bool) -> int:
        return sum(quest["succeeded"] == good for quest in self.quests)

    def clean(self, team: Sequence[str]) -> float:
        return sum(world.isdisjoint(team) for world in self.worlds) / len(self.worlds)

    def best_team(self, size: int, rng: Random) -> list[str]:
        """A team with itself on it: for good the safest, for evil one without allies to share the blame."""
        teams = [team for team in combinations(self.seats, size) if self.seat in team]
        rng.shuffle(teams)
        if self.evil:
            return list(min(teams, key=lambda team: len(self.allies.intersection(team))))
        return list(max(teams, key=self.clean))

    def approves(self, team: Sequence[str], last: bool, rng: Random) -> bool:
        if self.evil:
            return self.seat in team or not self.allies.isdisjoint(team)
        return last or self.clean(team) >= NEARLY_AS_SAFE * self.clean(self.best_team(len(team), rng))

    def sabotages(self, team: Sequence[str], needed: int) -> bool:
        """Whether to play a fail card. Only as many allies do as it takes, the first in table order."""
        ours = [member for member in team if member == self.seat or member in self.allies]
        return self.evil and len(ours) >= needed and self.seat in ours[:needed]

    def likeliest_merlin(self, rng: Random) -> str:
        """Whoever most often voted as if they knew the evil seats."""
        ours = self.allies | {self.seat}
        others = [seat for seat in self.seats if seat not in ours] or sorted(self.allies)
        rng.shuffle(others)
        return str(
            max(
                others,
                key=lambda seat: sum(
                    (vote["votes"][seat] == "approve") == ours.isdisjoint(vote["team"]) for vote in self.votes
                ),
            )
        )
