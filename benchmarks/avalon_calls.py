"""Calls and sequential depth of six-module Avalon, against what Lan et al. (2024) spend on the same moves.

    python benchmarks/avalon_calls.py [GAMES]

A stand-in model moves at random after a fixed delay. It always chooses to speak, which costs the most calls.
Depth is the longest chain of calls in which each began after the one before had ended.
"""

import asyncio
import sys
import time
from dataclasses import replace
from typing import Any

import aschlab
from aschlab.core.journal import MODEL_KINDS, MemoryJournal
from aschlab.core.option_letters import LETTERS
from aschlab.core.questions import Choice
from aschlab.graphs.services import RunServices
from aschlab.memory import open_store
from aschlab.models.backend import Reply, Request
from aschlab.models.backends.random import RandomBackend
from aschlab.models.gateway.gateway import ModelGateway

DELAY = 0.1
CALLS_PER_DECISION, CALLS_PER_LESSON = 5, 3

AGENT = {
    "model": "subject",
    "modules": ["profile", "memory", "analysis", "planning", "action", "response"],
    "memory": {"encoder": "subject"},
    "learning": True,
}
STUDY = {
    "models": {"subject": "random"},
    "game": {"rules": "avalon", "variant": "paper"},
    "seats": {"good": AGENT, "evil": AGENT},
}


class Timed(RandomBackend):
    def __init__(self, delay: float) -> None:
        super().__init__()
        self.delay = delay
        self.spans: list[tuple[float, float]] = []

    async def answer(self, request: Request) -> Reply:
        start = time.perf_counter()
        await asyncio.sleep(self.delay)
        reply, question = await super().answer(request), request.question
        self.spans.append((start, time.perf_counter()))
        if isinstance(question, Choice) and "speak" in question.options:
            return replace(reply, text=LETTERS[question.options.index("speak")])
        return reply


def depth(spans: list[tuple[float, float]]) -> int:
    longest, free = 0, float("-inf")
    for start, end in sorted(spans, key=lambda span: span[1]):
        if start >= free:
            longest, free = longest + 1, end
    return longest


def authors_calls(state: dict[str, Any]) -> int:
    """Five calls a decision, one for each message heard and three for each role's lesson, all in sequence.

    Counted in their favor: the briefing and the host's questions are not messages, and six votes are one.
    """
    events = state["events"]
    decisions = sum(event["kind"] == "answer" for event in events)
    heard = sum(
        len(set(event["audience"]) - {event["speaker"]})
        for event in events
        if event["round"] and event["kind"] != "ask"
    )
    roles = len(set(state["games"][0]["roles"].values()))
    return CALLS_PER_DECISION * decisions + heard + CALLS_PER_LESSON * roles


async def measure(seed: int, delay: float = DELAY) -> dict[str, int]:
    """Our calls include the embeddings."""
    backend, journal, store = Timed(delay), MemoryJournal(), open_store(None)
    gateway = ModelGateway(open_backend=lambda _: backend)
    try:
        state = (
            await aschlab.load(STUDY)
            .graph()
            .ainvoke({"seed": seed}, context=RunServices(gateway, journal, store))
        )
    finally:
        await gateway.close()
        await store.close()
    return {
        "quests": state["games"][0]["rounds"],
        "authors": authors_calls(state),
        "calls": sum(call.kind in MODEL_KINDS for call in journal.calls.values()),
        "depth": depth(backend.spans),
    }


def main(games: int) -> None:
    print("| Seed | Quests | Authors' calls and depth | Our calls | Our depth |\n|---|---|---|---|---|")
    for seed in range(games):
        row = asyncio.run(measure(seed))
        ours = " | ".join(f"{row[name]} ({row[name] / row['authors']:.0%})" for name in ("calls", "depth"))
        print(f"| {seed} | {row['quests']} | {row['authors']} | {ours} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 5)
