"""Werewolf as a user's own rules. Run it with `aschlab run examples/werewolf/werewolf.yaml`."""

from collections import Counter
from typing import ClassVar

from pydantic import Field

from aschlab.games import END, Ask, Choice, Role, Rules, Tell


class Werewolf(Rules):
    roles_by_name: ClassVar = {
        "Werewolf": Role("wolf", "You win when wolves are half of the living.", "Pass for a villager."),
        "Seer": Role("village", "You win when no wolf is left.", "Use what you learn, but stay alive."),
        "Villager": Role("village", "You win when no wolf is left.", "Compare words with votes."),
    }
    phases: ClassVar = {"meet": ["night"], "night": ["day", END], "day": ["night", END]}

    players: int = Field(7, ge=5, le=12)

    def cast(self):
        wolves = 1 if self.players < 7 else 2
        return ["Werewolf"] * wolves + ["Seer"] + ["Villager"] * (self.players - wolves - 1)

    def rulebook(self):
        return (
            f"This is Werewolf. The secret roles are: {', '.join(self.cast())}. Each night the wolves kill a "
            "player and the Seer learns one player's side. Each day everyone speaks, then votes a player out."
        )

    def meet(self, state, rng):
        state.alive, state.votes = list(state.seats), []
        wolves = living(state, "Werewolf")
        yield Tell(f"The wolves are: {', '.join(state.names[seat] for seat in wolves)}.", to=wolves)
        return "night"

    def night(self, state, rng):
        state.round += 1
        for seer in living(state, "Seer"):
            others = Choice(*(seat for seat in state.alive if seat != seer))
            seen = (yield Ask([seer], "Whose side do you want to learn?", others, heard_by=[]))[seer]
            yield Tell(f"{state.names[seen]} is on the {state.sides[seen]} side.", to=[seer])
        wolves = living(state, "Werewolf")
        prey = Choice(*(seat for seat in state.alive if seat not in wolves))
        picks = yield Ask(wolves, "Whom do the wolves kill?", prey, heard_by=wolves)
        yield Tell(f"{remove_most_named(state, picks, rng)} was killed in the night.")
        return END if state.winner else "day"

    def day(self, state, rng):
        yield Ask(state.alive, "It is your turn to speak. Whom do you suspect, and why?")
        votes = yield Ask(state.alive, "Whom do you vote out?", Choice(*state.alive), together=True)
        state.votes += [[seat, votes[seat]] for seat in votes if seat not in votes.fallbacks]
        yield Tell(f"{remove_most_named(state, votes, rng)} is voted out.")
        return END if state.winner else "night"

    def counts(self, state):
        against_wolves = {}
        for voter, target in state.votes:
            hits, votes = against_wolves.get(state.roles[voter], (0, 0))
            against_wolves[state.roles[voter]] = [hits + (state.sides[target] == "wolf"), votes + 1]
        return {"against_wolves": against_wolves}


def living(state, role):
    return [seat for seat in state.alive if state.roles[seat] == role]


def remove_most_named(state, votes, rng):
    """Take out the player with the most votes (by lot in a tie), and see whether a side has won."""
    tally = Counter(votes.values())
    out = rng.choice([seat for seat in state.alive if tally[seat] == max(tally.values())])
    state.alive.remove(out)
    wolves = len(living(state, "Werewolf"))
    if wolves == 0 or 2 * wolves >= len(state.alive):
        state.winner = "wolf" if wolves else "village"
    return state.names[out]
