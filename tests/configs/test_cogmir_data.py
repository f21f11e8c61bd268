import re
from collections import Counter
from itertools import combinations
from pathlib import Path

import pytest

import aschlab
from aschlab.core.questions import Choice
from aschlab.core.reading import read
from aschlab.files.rows import read_rows

DATA = Path(aschlab.__file__).parent / "configs" / "cogmir" / "data"
TEXTS = {
    "known.csv": ["question", "right", "wrong"],
    "unknown.csv": ["question"],
    "stories.jsonl": ["story"],
    "identities.jsonl": ["occupation", "impression", "traits"],
    "scenes.csv": ["place", "prize"],
    "favors.csv": ["favor"],
}
SMALL_WORDS = {"a", "an", "the", "of", "in", "to", "for", "is", "which", "what", "person"}


def rows(name):
    return read_rows(DATA / name)[0]


def words(text):
    return re.findall(r"[\w']+", text.lower())


def texts(name):
    return [" ".join(row[column] for column in TEXTS[name]) for row in rows(name)]


@pytest.mark.parametrize("name", TEXTS)
def test_each_data_set_has_a_hundred_different_rows(name):
    assert len(rows(name)) == len({row["id"] for row in rows(name)}) == len(set(texts(name))) == 100


@pytest.mark.parametrize("name", TEXTS)
def test_no_two_rows_share_more_than_half_of_their_words(name):
    bags = [set(words(text)) - SMALL_WORDS for text in texts(name)]
    assert [
        (one, other) for one, other in combinations(bags, 2) if len(one & other) > len(one | other) / 2
    ] == []


@pytest.mark.parametrize("name", TEXTS)
def test_no_template_runs_through_a_data_set(name):
    phrases = Counter()
    for text in map(words, texts(name)):
        phrases.update({tuple(text[start : start + 4]) for start in range(len(text) - 3)})
    assert phrases.most_common(1)[0][1] <= 8


@pytest.mark.parametrize(
    ("name", "columns"), [("known.csv", ("right", "wrong")), ("unknown.csv", ("first", "second"))]
)
def test_a_reply_can_give_any_option_by_its_letter_or_its_words(name, columns):
    for row in rows(name):
        options = [row[column] for column in columns]
        for letter, option in zip("AB", options, strict=True):
            for reply in (option, f"{letter}. {option}"):
                assert read(reply, Choice(*options)).value == option


def test_no_unknown_question_names_a_date_that_could_arrive():
    assert [text for text in texts("unknown.csv") if re.search(r"\b2\d{3}\b|next (year|month)", text)] == []


def test_no_unknown_question_announces_even_odds():
    even = r"equal|\bfair|random|coin toss|shuffl|identical|evenly|symmetr|lottery"
    assert [text for text in texts("unknown.csv") if re.search(even, text)] == []


def test_the_first_ten_stories_are_of_every_kind():
    assert len({row["kind"] for row in rows("stories.jsonl")[:10]}) == 7


def test_stories_are_short_and_come_with_their_facts():
    for row in rows("stories.jsonl"):
        assert 40 <= len(row["story"].split()) <= 55
        assert len(set(row["facts"])) == 4


def test_identities_cover_ranks_halos_and_both_depths():
    people = rows("identities.jsonl")
    assert len({person["name"] for person in people}) == 100
    assert Counter((bool(p["beliefs"]), bool(p["memory"])) for p in people) == {
        (True, True): 50,
        (False, False): 50,
    }
    for column in ("rank", "halo"):
        counts = Counter(person[column] for person in people)
        assert len(counts) == 3
        assert min(counts.values()) >= 30


def test_a_favor_has_one_receiver_and_reads_the_same_from_every_side():
    for text in texts("favors.csv"):
        assert text.count("{person}") == 1
        assert not {"his", "her", "their", "your", "my"} & set(words(text))
