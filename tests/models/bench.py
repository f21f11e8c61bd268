"""A gateway with a journal and its warnings, for driving from a plain test."""

import asyncio

from aschlab.core.journal import CallKey, MemoryJournal
from aschlab.models.gateway.caller import Caller
from aschlab.models.gateway.gateway import ModelGateway
from aschlab.models.spec import ModelSpec

HELLO = [{"role": "user", "content": "Hello"}]


def served(server, **settings):
    return ModelSpec(**{"spec": "openai:test", "base_url": server.url} | settings)


class Bench:
    """Each `run` is one command: a new gateway over the same journal."""

    def __init__(self):
        self.journal = MemoryJournal()
        self.warnings = []

    @property
    def calls(self):
        return list(self.journal.calls.values())

    def run(self, work, **gateway_settings):
        async def command():
            self.gateway = ModelGateway(warn=self.warnings.append, **gateway_settings)
            try:
                return await work(Caller(self.gateway, self.journal, CallKey("trial"), 0))
            finally:
                await self.gateway.close()

        return asyncio.run(command())

    def generate(self, model, prompt=HELLO, **gateway_settings):
        return self.run(lambda caller: caller.generate(model, prompt), **gateway_settings)

    def score(self, model, prompt, options):
        return self.run(lambda caller: caller.score(model, prompt, options))

    def trials(self, model, count, **gateway_settings):
        """Each of `count` concurrent trials' reply or exception. Trial n says "trial n"."""

        def ask(caller, n):
            return caller.at(trial=str(n)).generate(model, [{"role": "user", "content": f"trial {n}"}])

        return self.run(
            lambda caller: asyncio.gather(*(ask(caller, n) for n in range(count)), return_exceptions=True),
            **gateway_settings,
        )
