"""Any LangChain chat model can be the subject. Usage: python langchain_model.py [NAME]

This one reads OPENAI_API_KEY, and OPENAI_BASE_URL for another server. It plays 10 trials.
"""

import sys

from langchain_openai import ChatOpenAI

import aschlab

model = ChatOpenAI(model=sys.argv[1] if sys.argv[1:] else "gpt-5.4-mini", temperature=0.7)
run = aschlab.load("asch", model=model).run("runs/asch_langchain", limit=10, report=False)
print(run.trials[["arm", "item", "status", "wrong"]])
