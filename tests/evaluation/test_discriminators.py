import asyncio

import pytest

from aschlab.core.errors import Stopped
from aschlab.evaluation.measures.discriminators import consistency, facts_kept, sentences


async def quoted(statement, context):
    return None if "???" in statement + context else statement in context


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It rained. Did it stop? No!", ["It rained.", "Did it stop?", "No!"]),
        ("Dr. Ferreira paid $3.50. J. Smith left.", ["Dr. Ferreira paid $3.50.", "J. Smith left."]),
        ('She said "Go." He went.', ['She said "Go."', "He went."]),
        ("So did I. It was 5 p.m. on Monday.", ["So did I.", "It was 5 p.m. on Monday."]),
        ("1. A cat\n\n2. A dog\n---", ["1. A cat", "2. A dog"]),
        ("下雨了。他走了。", ["下雨了。", "他走了。"]),
        (" ... ", []),
    ],
)
def test_text_is_split_where_a_reader_would_split_it(text, expected):
    assert sentences(text) == expected


def test_facts_kept_is_the_share_of_facts_that_the_text_supports():
    facts = ["Ann ran.", "Bo sat.", "Cy hid.", "Di won."]
    assert asyncio.run(facts_kept(quoted, "Ann ran. Ed fell. Cy hid. Di won.", facts)) == 0.75


def test_an_original_text_stands_for_its_sentences():
    assert asyncio.run(facts_kept(quoted, "Bo sat.", "Ann ran. Bo sat.")) == 0.5


def test_consistency_averages_over_sentences_and_samples():
    samples = ["Ann ran. Bo sat.", "Ann ran.", "Ann ran.", "Cy hid."]
    assert asyncio.run(consistency(quoted, "Ann ran. Bo sat.", samples)) == (3 / 4 + 1 / 4) / 2


def test_an_unreadable_verdict_counts_neither_way():
    assert asyncio.run(facts_kept(quoted, "Ann ran.", ["Ann ran.", "Who???"])) == 1
    assert asyncio.run(consistency(quoted, "Ann ran.", ["Ann ran.", "???", "Bo sat."])) == 0.5


def test_without_a_verdict_a_score_is_missing_and_not_zero():
    assert asyncio.run(facts_kept(quoted, "???", ["Ann ran."])) is None
    assert asyncio.run(facts_kept(quoted, "Ann ran.", [])) is None
    assert asyncio.run(consistency(quoted, "", ["Ann ran."])) is None
    assert asyncio.run(consistency(quoted, "Ann ran.", [])) is None


def test_calls_in_flight_finish_before_a_stop_is_raised():
    finished = []

    async def judge(statement, context):
        if statement == "first":
            raise Stopped("The budget is spent.")
        await asyncio.sleep(0.01)
        finished.append(statement)
        return True

    with pytest.raises(Stopped):
        asyncio.run(facts_kept(judge, "text", ["first", "second"]))
    assert finished == ["second"]
