"""Another name for `aschlab.studio.examples`, which users' langgraph.json files may hold."""

from aschlab.studio.examples import GRAPHS, agent, asch, avalon, debate, milgram, rumor_chain

__all__ = ["GRAPHS", "agent", "asch", "avalon", "debate", "milgram", "rumor_chain"]
