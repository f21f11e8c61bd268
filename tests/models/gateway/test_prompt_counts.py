"""A server that shortens a prompt gives itself away by its count of tokens."""

import pytest

from aschlab.models.backend import Overflow
from tests.loopback import Loopback, Say
from tests.models.bench import Bench, served


def words(count, start=0):
    return " ".join(f"w{n % 97}" for n in range(start, start + count))


def overflows(*calls):
    """Whether each of these prompts, with the server's usage for it, is an overflow."""
    bench, found = Bench(), []

    async def work(caller):
        for prompt, _ in calls:
            try:
                await caller.generate(served(server), [{"role": "user", "content": prompt}])
                found.append(False)
            except Overflow:
                found.append(True)

    with Loopback(lambda request: Say("Fine.", usage=calls[request.number][1])) as server:
        bench.run(work)
    assert len(bench.calls) == len(calls)
    return found


@pytest.mark.parametrize(
    ("prompt", "usage", "shortened"),
    [
        (words(30_000), (4096, 1), True),
        (words(6000), (3900, 1), True),
        ("字" * 30_000, (4000, 1), True),
        (words(6000), (7000, 1), False),
        (words(6000), (1000, 1, 6000), False),
        (words(6000), None, False),
        (words(6000), (0, 0), False),
        (words(6000), (100, 10), False),
        ("-" * 40_000 + words(600), (1300, 1), False),
    ],
    ids=lambda value: value[:8] if isinstance(value, str) else None,
)
def test_a_count_that_is_too_low_for_the_prompt_is_an_overflow(prompt, usage, shortened):
    assert overflows((prompt, usage)) == [shortened]


def test_a_conversation_whose_count_stops_growing_has_been_shortened():
    assert overflows((words(2000), (3900, 1)), (words(3400), (3950, 1))) == [False, True]


def test_a_server_may_count_only_what_it_had_not_cached():
    assert overflows((words(3000), (3500, 1)), (words(3800), (950, 1))) == [False, False]
