"""Hands a turn to a declared team or to the user's own agent."""

from aschlab.agents.autogen.spec import TeamSpec
from aschlab.agents.autogen.team import answer_as_committee
from aschlab.agents.autogen.user_agent import answer_by_user_agent
from aschlab.agents.turn import Answer, Turn


async def answer_by_autogen(turn: Turn) -> Answer:
    declared = turn.seat["settings"]["autogen"]
    if isinstance(declared, dict):
        return await answer_as_committee(turn, TeamSpec.model_validate(declared))
    return await answer_by_user_agent(turn)
