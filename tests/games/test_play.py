from copy import deepcopy
from typing import ClassVar

import aschlab
from aschlab.games import END, Ask, Choice, Role, Rules, Tell
from aschlab.games.play import play

SEEN = []


def spy(seat, heard, question, rng):
    public = [event for event in heard if event["step"] != "deal"]
    SEEN.append((seat, deepcopy(public), sorted(question.labels)))
    return min(question.options)


class Vote(Rules):
    roles_by_name: ClassVar = {"Voter": Role("town")}
    phases: ClassVar = {"vote": ["again"], "again": [END]}
    bots: ClassVar = {"spy": spy}

    def cast(self):
        return ["Voter"] * 3

    def rulebook(self):
        return "Vote."

    def vote(self, state, rng):
        state.round = 1
        yield Tell("Psst.", state.seats[:2], {"secret": 1})
        yield Tell("No data.")
        yield Ask(state.seats, "Who?", Choice(*state.seats), data={"move": "name"})
        yield Ask(state.seats, "Sure?", Choice("yes", "no"), together=True, data={"move": "confirm"})
        return "again"

    def again(self, state, rng):
        yield Ask(state.seats[1:], "Really?", Choice("yes", "no"), heard_by=state.seats[1:])
        return END


def test_a_bot_gets_the_same_events_and_question_in_play_as_in_a_study():
    play(Vote(), bots={"town": "spy"})
    in_play, SEEN[:] = list(SEEN), []
    aschlab.load({"game": {"rules": Vote}, "seats": {"town": {"bot": "spy"}}}).graph().invoke({})
    assert len(in_play) == 8
    assert in_play == SEEN
    assert {"move": "name", "value": "player_1"} in [event.get("data") for event in SEEN[-1][1]]
