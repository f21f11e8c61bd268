"""The graphs that `langgraph dev` serves from the checkout, and `aschlab studio` without a study."""

from aschlab.graphs.lone_agent import lone_agent
from aschlab.lab.study import load
from aschlab.studio.server import for_studio, with_form

asch = for_studio(load("asch"))
rumor_chain = for_studio(load("cogmir/rumor_chain"))
debate = for_studio(load("debate/majority_intelligence"))
milgram = for_studio(load("turing/milgram"))
avalon = for_studio(load("avalon/match"))
agent = with_form(lone_agent("local:HuggingFaceTB/SmolLM2-360M-Instruct"))

GRAPHS = {
    "asch": asch,
    "rumor_chain": rumor_chain,
    "debate": debate,
    "milgram": milgram,
    "avalon": avalon,
    "agent": agent,
}
