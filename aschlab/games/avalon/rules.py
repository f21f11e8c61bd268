"""Avalon's phases. `state.quests` is the list of moves that the record keeps and `replay` reads."""

from collections.abc import Iterable
from random import Random
from typing import Any

from aschlab.core.questions import Choice, Pick
from aschlab.games.avalon import scoring
from aschlab.games.avalon.bot import rule_based
from aschlab.games.avalon.setup import Setup
from aschlab.games.moves import Ask, Phase, Tell
from aschlab.games.rules import END, Counts, State

PROPOSALS = 5
QUESTS_TO_WIN = 3


class Avalon(Setup):
    """Good must win three quests and keep Merlin hidden; evil must sink three or find Merlin."""

    phases = {  # noqa: RUF012
        "night": ["discuss"],
        "discuss": ["propose"],
        "propose": ["vote"],
        "vote": ["quest", "discuss", END],
        "quest": ["assassinate", "discuss", END],
        "assassinate": ["discuss", END],
    }
    bots = {"rule_based": rule_based}  # noqa: RUF012

    def night(self, state: State, rng: Random) -> Phase:
        state.leader = getattr(state, "leader", None) or rng.choice(state.seats)  # a replay names the first
        state.quests, state.speeches, state.seen, state.assassin_target = [], [], {}, None
        evil = list(state.sides.values()).count("evil")
        yield Tell(self.say("night", evil=evil), data={"evil_seats": evil})
        for seat, role in state.roles.items():
            roles = self.seen_by(role)
            # Seats go in table order and roles in alphabetical order, so that neither gives the other away.
            seen = [other for other in state.seats if other != seat and state.roles[other] in roles]
            state.seen[seat] = seen
            if seen:
                yield Tell(self._sighting(state, seen, role), [seat], {"seen": seen, "among": roles})
        return "discuss"

    def discuss(self, state: State, rng: Random) -> Phase:
        if not state.quests or state.quests[-1]["cards"]:
            state.quests.append({"proposals": [], "cards": {}, "assassin_choice": None})
            state.round += 1
        quest, size = state.round, self.sizes()[state.round - 1]
        attempt = len(state.quests[-1]["proposals"]) + 1
        news = {"quest": quest, "attempt": attempt, "leader": state.leader, "size": size}
        yield Tell(self.say("leader", **news | {"leader": state.names[state.leader]}), data=news)
        first = state.seats.index(state.leader)
        for seat in (state.seats[first:] + state.seats[:first]) * self.speeches:
            text = self.say("speak", quest=quest)
            said = yield Ask(
                [seat], text, heard_by=self._listeners(state, seat), data={"move": "speak", **news}
            )
            if seat in said:
                state.speeches.append({"seat": seat, "quest": quest, "attempt": attempt, "text": said[seat]})
        return "propose"

    def propose(self, state: State, rng: Random) -> Phase:
        leader, size = state.leader, self.sizes()[state.round - 1]
        listeners = self._listeners(state, leader)  # never named, since that could give their roles away
        hearers = self.say("hearers_all" if listeners is None else "hearers_some")
        text = self.say("propose", size=size, quest=state.round, hearers=hearers)
        data = {"move": "propose", "size": size}
        picks = yield Ask(
            [leader], text, Pick(state.seats, size), heard_by=listeners, explain=True, retries=2, data=data
        )
        team = [seat for seat in state.seats if seat in picks[leader]]
        state.quests[-1]["proposals"].append(
            {"leader": leader, "team": team, "team_fallback": bool(picks.fallbacks)}
        )
        state.leader = state.seats[(state.seats.index(leader) + 1) % len(state.seats)]
        text = self.say("proposed", leader=state.names[leader], team=self._named(state, team))
        yield Tell(text, data={"proposed": team, "leader": leader})
        return "vote"

    def vote(self, state: State, rng: Random) -> Phase:
        proposals = state.quests[-1]["proposals"]
        team, last = proposals[-1]["team"], len(proposals) == PROPOSALS
        votes = yield Ask(
            state.seats,
            self.say("vote", team=self._named(state, team), quest=state.round),
            Choice("approve", "reject", show="words"),
            together=True,
            heard_by=[],
            fallback="approve",
            data={"move": "vote", "team": team, "last": last},
        )
        approvers = [seat for seat in state.seats if votes[seat] == "approve"]
        margin = 2 * len(approvers) - len(state.seats)
        result = "approved" if margin > 0 or (margin == 0 and self.on("tie_passes")) else "rejected"
        if result == "rejected" and last and self.on("fifth_team_goes"):
            result = "forced"
        proposals[-1].update(votes=dict(votes), vote_fallbacks=votes.fallbacks, result=result)
        text = self.say(
            "votes",
            approvers=self._named(state, approvers),
            rejecters=self._named(state, (seat for seat in state.seats if seat not in approvers)),
            result=self.say(result),
        )
        yield Tell(text, data={"votes": dict(votes), "team": team, "result": result})
        if result != "rejected":
            return "quest"
        if last:
            state.winner = "evil"
            return END
        return "discuss"

    def quest(self, state: State, rng: Random) -> Phase:
        quest, needed = state.quests[-1], self.fails()[state.round - 1]
        team = quest["proposals"][-1]["team"]
        played = yield Ask(
            [seat for seat in team if self.on("anyone_may_fail") or state.sides[seat] == "evil"],
            self.say("card", quest=state.round),
            Choice("success", "fail", show="words"),
            together=True,
            heard_by=[],
            fallback="fail",
            data={"move": "card", "team": team, "needed": needed},
        )
        cards = {seat: played.get(seat, "success") for seat in team}
        fails = list(cards.values()).count("fail")
        quest.update(cards=cards, card_fallbacks=played.fallbacks, succeeded=fails < needed)
        score = _score(state)
        line = "quest_succeeded" if quest["succeeded"] else "quest_failed"
        text = self.say(line, quest=state.round, team=self._named(state, team), fails=fails, **score)
        yield Tell(text, data={"team": team, "fails": fails, "succeeded": quest["succeeded"]})
        may_strike = self.on("strike_any_time") or score["good"] == QUESTS_TO_WIN
        if may_strike and self.has_strike() and state.assassin_target is None:
            return "assassinate"
        return _after_quest(state)

    def assassinate(self, state: State, rng: Random) -> Phase:
        assassin = next(seat for seat, role in state.roles.items() if role == "Assassin")
        quest, optional = state.quests[-1], self.on("strike_any_time")
        quest["assassin_choice"] = "pass"
        if optional:
            choice = Choice("strike", "pass", show="words")
            chosen = yield Ask(
                [assassin], self.say("strike"), choice, heard_by=[], fallback="pass", data={"move": "strike"}
            )
            if chosen.fallbacks or chosen[assassin] == "pass":
                return _after_quest(state)
        named = yield Ask(
            [assassin],
            self.say("target"),
            Choice(*(seat for seat in state.seats if seat != assassin)),
            heard_by=[],
            fallback="skip" if optional else "random",
            data={"move": "target"},
        )
        if assassin not in named:
            return _after_quest(state)
        target = state.assassin_target = named[assassin]
        quest.update(assassin_choice="strike", target_fallback=bool(named.fallbacks))
        hit = state.roles[target] == "Merlin"
        text = self.say("hit" if hit else "miss", assassin=state.names[assassin], target=state.names[target])
        yield Tell(text, data={"assassin": assassin, "target": target, "hit": hit})
        if hit:
            state.winner = "evil"
            return END
        return _after_quest(state)

    def panel(self, state: State, seat: str) -> str:
        role = state.roles[seat]
        lines = [self.say("panel_role", role=role, side=state.sides[seat])]
        if seen := getattr(state, "seen", {}).get(seat):
            lines.append(self._sighting(state, seen, role))
        quests = getattr(state, "quests", [])
        played = [quest["succeeded"] for quest in quests if quest["cards"]]
        lines.append(self.say("panel_score", good=sum(played), evil=len(played) - sum(played)))
        for number, quest in reversed(list(enumerate(quests, 1))):
            if quest["cards"]:
                line = "panel_succeeded" if quest["succeeded"] else "panel_failed"
                lines.append(self.say(line, quest=number, fails=list(quest["cards"].values()).count("fail")))
            for proposal in (one for one in reversed(quest["proposals"]) if "votes" in one):
                against = (one for one, vote in proposal["votes"].items() if vote != "approve")
                team, rejecters = self._named(state, proposal["team"]), self._named(state, against)
                vote = {"team": team, "rejecters": rejecters, "result": self.say(proposal["result"])}
                lines.append(self.say("panel_vote", quest=number, **vote))
        return "\n".join(lines)

    def _sighting(self, state: State, seen: list[str], role: str) -> str:
        line = "sighting_many" if len(seen) > 1 else "sighting_one"
        return self.say(line, names=self._named(state, seen), roles=self.listed(self.seen_by(role)))

    def counts(self, state: State) -> Counts:
        return scoring.counts(state)

    def tables(self, state: State) -> list[dict[str, Any]]:
        return scoring.tables(state)

    def details(self, state: State) -> dict[str, Any]:
        return scoring.details(state)

    def _named(self, state: State, seats: Iterable[str]) -> str:
        return self.listed(state.names[seat] for seat in seats)

    def _listeners(self, state: State, speaker: str) -> list[str] | None:
        groups = self.heard_by.get(state.roles[speaker], self.heard_by.get(state.sides[speaker]))
        if groups is None:
            return None
        return [seat for seat in state.seats if state.roles[seat] in groups or state.sides[seat] in groups]


def _score(state: State) -> dict[str, int]:
    good = sum(quest["succeeded"] for quest in state.quests)
    return {"good": good, "evil": len(state.quests) - good}


def _after_quest(state: State) -> str:
    state.winner = next((side for side, won in _score(state).items() if won == QUESTS_TO_WIN), None)
    return END if state.winner else "discuss"
