"""Scores a recorded game by feeding its moves to the same rules that run a live one."""

import random
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from aschlab.games.avalon.rules import Avalon
from aschlab.games.moves import Answers, Ask, Tell
from aschlab.games.phases import seated
from aschlab.games.play import play_phases
from aschlab.games.rules import Counts, State


@dataclass(frozen=True)
class Outcome:
    winner: str
    counts: Counts
    """`qer`, `fvr` and `lar`: role -> [numerator, denominator]."""


def replay(record: Mapping[str, Any], variant: str = "official", **options: Any) -> Outcome:
    """Score a game from its `roles`, `quests` and `assassin_target`. `options` are those of `Avalon`.

    Raises ValueError, naming the first move that the rules do not allow.
    """
    try:
        given = {str(seat): role for seat, role in record["roles"].items()}
        order = record.get("seats") or sorted(given, key=lambda seat: int(seat) if seat.isdigit() else 0)
        roles = {str(seat): given[str(seat)] for seat in order}
        rules = Avalon.model_validate({**options, "variant": variant, "roles": list(roles.values())})
        state = seated(rules, roles)
        state.leader = _first_leader(record, state)
        moves = _Moves(record, state)
        play_phases(rules, state, random.Random(0), moves.handle)
        moves.finish()
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"This is not a whole record of Avalon: {type(error).__name__}: {error}") from error
    counts = rules.counts(state)
    return Outcome(str(state.winner), {name: counts[name] for name in ("qer", "fvr", "lar")})


def _first_leader(record: Mapping[str, Any], state: State) -> str:
    """Take the first leader from the record. If it names none, the rules will report the fault."""
    proposals = record["quests"][0]["proposals"] if record["quests"] else []
    leader = str(proposals[0]["leader"]) if proposals else None
    return leader if leader in state.seats else state.seats[0]


class _Moves:
    """Answers the rules from the record, and raises where the record breaks them."""

    def __init__(self, record: Mapping[str, Any], state: State) -> None:
        self.quests, self.state = record["quests"], state
        self.target = record.get("assassin_target")

    def handle(self, _place: object, move: Tell | Ask) -> Answers | None:
        if isinstance(move, Tell):
            return None
        kind, number = move.data["move"], self.state.round
        if kind == "speak":
            return Answers({})
        if kind == "propose":
            return self._propose(move)
        quest, attempt = self.quests[number - 1], len(self.state.quests[-1]["proposals"])
        if kind == "vote":
            proposal = quest["proposals"][attempt - 1]
            votes = _each(
                proposal.get("votes"), move.seats, move, f"Quest {number}, proposal {attempt}", "vote"
            )
            return Answers(votes, map(str, proposal.get("vote_fallbacks", ())))
        if kind == "card":
            if len(quest["proposals"]) > attempt:
                raise ValueError(
                    f"Quest {number}: proposal {attempt} sent its team, but another proposal follows."
                )
            cards = _each(quest.get("cards"), move.data["team"], move, f"Quest {number}", "card")
            for seat, card in cards.items():
                if seat not in move.seats and card == "fail":
                    raise ValueError(f"Quest {number}: seat {seat} is good and may not play a fail card.")
            return Answers(cards, map(str, quest.get("card_fallbacks", ())))
        choice = quest.get("assassin_choice")
        if kind == "strike":
            return Answers(
                _each({move.seats[0]: choice}, move.seats, move, f"Quest {number}", "assassin_choice")
            )
        if choice != "strike":
            raise ValueError(
                f"Quest {number}: the Assassin must strike after the third success, but did not."
            )
        return Answers(
            _each({move.seats[0]: str(self.target)}, move.seats, move, f"Quest {number}", "target")
        )

    def _propose(self, move: Ask) -> Answers:
        state, number = self.state, self.state.round
        attempt = len(state.quests[-1]["proposals"]) + 1
        self._check_strikes(number - 1)
        if number > len(self.quests):
            raise ValueError(f"Quest {number}: the record ends, but nobody has won yet.")
        proposals = self.quests[number - 1]["proposals"]
        if attempt > len(proposals):
            cause = (
                f"proposal {attempt - 1} was rejected, so its team cannot go"
                if proposals
                else "no team is proposed"
            )
            raise ValueError(f"Quest {number}: {cause}.")
        proposal, where = proposals[attempt - 1], f"Quest {number}, proposal {attempt}"
        leader, team = str(proposal["leader"]), [str(seat) for seat in proposal["team"]]
        if leader != move.seats[0]:
            raise ValueError(f"{where}: seat {leader} leads, but it is the turn of seat {move.seats[0]}.")
        if not move.question.allows(team):
            raise ValueError(
                f"{where}: the team {proposal['team']} is not {move.data['size']} different seats."
            )
        return Answers({leader: team}, [leader] if proposal.get("team_fallback") else [])

    def _check_strikes(self, quests: int) -> None:
        for number, (told, real) in enumerate(zip(self.quests[:quests], self.state.quests, strict=False), 1):
            if told.get("assassin_choice") == "strike" and real["assassin_choice"] != "strike":
                raise ValueError(f"Quest {number}: the Assassin strikes, which is not allowed at this point.")

    def finish(self) -> None:
        number, last = self.state.round, self.state.quests[-1]
        told = self.quests[number - 1]
        if not last["cards"] and (told.get("cards") or len(told["proposals"]) > len(last["proposals"])):
            raise ValueError(
                f"Quest {number}: five teams were rejected, which ends the game, but play goes on."
            )
        self._check_strikes(number)
        if len(self.quests) > number:
            raise ValueError(f"Quest {number + 1}: the game was already over.")
        if self.target is not None and self.state.assassin_target is None:
            raise ValueError("The record has an `assassin_target`, but no quest has a strike.")


def _each(given: Mapping[Any, Any] | None, seats: Any, move: Ask, where: str, what: str) -> dict[str, Any]:
    values = {str(seat): value for seat, value in (given or {}).items()}
    for seat in [*seats, *values]:
        if seat not in seats:
            raise ValueError(f"{where}: seat {seat} has no {what} to give.")
        if not move.question.allows(values.get(seat)):
            raise ValueError(f"{where}: {values.get(seat)!r} from seat {seat} is not a legal {what}.")
    return {seat: values[seat] for seat in seats}
