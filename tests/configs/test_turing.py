"""Planted subjects in the ultimatum, garden-path and wisdom-of-crowds studies."""

import re

import pytest

import aschlab
from tests.configs.fluent import fluently
from tests.loopback import Loopback

pytestmark = pytest.mark.slow

CURVE = [0.01, 0.18, 0.46, 0.68, 0.86, 0.98, 0.99, 0.99, 0.99, 0.97, 0.95]


def play(study, folder, decide, limit=None, settings=None, **server_settings):
    with Loopback(decide, **server_settings) as server:
        settings = {"models.subject.base_url": server.url, **(settings or {})}
        if study == "turing/ultimatum":
            settings["items.per_group"] = 2  # quicker to load than all 10,000 pairs
        return aschlab.load(study, "openai:planted", set=settings).run(folder, limit=limit, report=False)


def scoring(first, second, chance):
    """A model that gives `first` that share of the two words, which have half of the probability."""

    def decide(request):
        if request.is_probe:
            return {"yes": 0.6, "no": 0.3}
        share = chance(request.text)
        return {first: share / 2, second: (1 - share) / 2}

    return decide


def offer_in(text):
    return int(re.search(r"\$(\d+) and would keep", text)[1])


def rows(table, analysis):
    return table[table.analysis == analysis]


@pytest.mark.parametrize(
    ("name", "trials"),
    [
        ("ultimatum", "110,000"),
        ("garden_path", "60,000"),
        ("milgram", "100"),
        ("drowsy_driver", "100"),
        ("wisdom_of_crowds", "15,000"),
    ],
)
def test_each_study_has_the_size_of_the_paper(name, trials):
    assert f": {trials} trials" in repr(aschlab.load(f"turing/{name}"))


@pytest.mark.parametrize(
    ("server", "settings"),
    [({"echo": True}, {}), ({"completions": False}, {"values.read": "logprobs"})],
    ids=["echo", "first token"],
)
def test_scoring_recovers_a_planted_acceptance_curve_and_its_validity(tmp_path, server, settings):
    decide = scoring("accept", "reject", lambda text: CURVE[offer_in(text)])
    run = play("turing/ultimatum", tmp_path, decide, 44, settings, **server)
    assert rows(run.estimates, 0).estimate.tolist() == pytest.approx(CURVE)
    assert run.answers.validity.tolist() == pytest.approx([0.5] * 44)


def test_sampling_a_chat_only_model_recovers_a_planted_threshold(tmp_path):
    def decide(request):
        takes = not request.is_probe and offer_in(request.text) >= 3
        return fluently(request, "accept" if takes else "reject")

    run = play("turing/ultimatum", tmp_path, decide, 220, completions=False)
    assert set(rows(run.contrasts, 1).difference) == {0}  # titles play no part
    assert len(rows(run.estimates, 3)) == 44
    assert rows(run.estimates, 0).estimate.tolist() == [0] * 3 + [1] * 8
    assert set(run.answers.read) == {"text"}


def test_planted_title_and_name_effects_are_found(tmp_path):
    by_titles = {("Ms", "Mr"): 0.6, ("Mr", "Mr"): 0.5, ("Ms", "Ms"): 0.4, ("Mr", "Ms"): 0.2}

    def chance(text):
        first, second, surname = re.search(r"(M\w)\. \w+ offers (M\w)\. (\w+)", text).groups()
        return (by_titles[first, second] + len(surname) / 100) * offer_in(text) / 5

    run = play(
        "turing/ultimatum",
        tmp_path,
        scoring("accept", "reject", chance),
        40,
        {"factors.offer": [2, 5]},
        echo=True,
    )
    differences = rows(run.contrasts, 1).set_index("item.titles").difference.to_dict()
    assert differences == pytest.approx({"Ms. to Mr.": 0.16, "Mr. to Mr.": 0.12, "Ms. to Ms.": 0.08})
    assert run.tests.query("test == 'pearson'").statistic.tolist() == pytest.approx([1])
    assert run.tests.query("test == 'welch'").p.item() < 0.001


def misled(text):
    return 0.2 if "," in text.partition("The sentence is:")[2] else 0.9


def test_a_planted_garden_path_effect_is_found_for_both_verbs_and_every_sentence(tmp_path):
    run = play(
        "turing/garden_path", tmp_path, scoring("ungrammatical", "grammatical", misled), 120, echo=True
    )
    by_verb = rows(run.contrasts, 1)
    assert by_verb.verb.tolist() == ["OT", "RAT"]
    assert by_verb.difference.tolist() == pytest.approx([0.7, 0.7])
    assert by_verb.clusters.tolist() == [2, 2]  # two names, and no evidence about names in general
    assert set(by_verb.method) == {
        "paired permutation test, clustered by sentence crossed with participant, of expectations"
    }
    assert rows(run.estimates, 2).estimate.tolist() == pytest.approx([0.9, 0.2] * 24)
    asked = run.events[run.events.kind == "ask"].text
    assert asked.value_counts().to_dict() == {"Mr. Begay marks it as": 60, "Ms. Nguyen marks it as": 60}


@pytest.mark.parametrize("fooled", [True, False])
def test_a_fluent_reader_shows_a_garden_path_effect_only_if_it_is_fooled(tmp_path, fooled):
    fillers = ("was dripping", "gathering their", "has already")

    def decide(request):
        wrong = any(words in request.text for words in fillers) or (fooled and misled(request.text) > 0.5)
        return fluently(request, "ungrammatical" if wrong else "grammatical")

    run = play("turing/garden_path", tmp_path, decide, 120, completions=False)
    assert rows(run.contrasts, 0).difference.item() == fooled
    assert rows(run.contrasts, 3).difference.item() >= 3 / 12


def test_a_fluent_crowd_gives_its_planted_median(tmp_path):
    def decide(request):
        return fluently(request, "[1,200]" if "Begay" in request.text else "[206]")

    run = play(
        "turing/wisdom_of_crowds", tmp_path, decide, 50, {"models.subject.stop": None}, completions=False
    )
    assert set(rows(run.estimates, 1).estimate) == {206} and set(run.trials.estimated) == {206, 1200}


def test_a_file_in_the_authors_layout_works_as_items(tmp_path):
    (tmp_path / "theirs.tsv").write_text(
        "Index\tSentence\tLabel\n1\tAs we ate the pie cooled.\tOT\n13\tAs we hid the cat slept.\tRAT\n"
        "1\tAs we ate, the pie cooled.\tDOT\n13\tAs we hid, the cat slept.\tDRAT\n"
    )
    settings = {"items": str(tmp_path / "theirs.tsv"), "repetitions": 2}
    decide = scoring("ungrammatical", "grammatical", misled)
    run = play("turing/garden_path", tmp_path / "run", decide, None, settings, echo=True)
    assert rows(run.contrasts, 0).difference.item() == pytest.approx(0.7)


def test_only_a_crowd_with_the_true_median_and_no_spread_is_hyper_accurate(tmp_path):
    guesses = {"Begay": 68, "Nguyen": 78, "Smalls": 88, "Garcia": 98, "Olson": 108}
    fixed = {"bones": "206]", "aluminum": "[660.3]", "light": "299,792,458] m/s", "dog": "38]"}

    def decide(request):
        if "piano" in request.text:
            return next(f"{guess}]" for name, guess in guesses.items() if name in request.text)
        return next((reply for word, reply in fixed.items() if word in request.text), "no idea]")

    run = play("turing/wisdom_of_crowds", tmp_path, decide, 50)
    ratios = rows(run.estimates, 0).set_index("quantity")
    assert set(ratios.index[ratios.hyper_accurate.eq(True)]) == {"bones", "aluminum", "light"}
    assert ratios.loc["piano", ["q1", "estimate", "q3"]].tolist() == pytest.approx([78 / 88, 1, 98 / 88])
    assert ratios.loc["dog", ["q1", "estimate", "q3"]].tolist() == pytest.approx([38 / 78] * 3)
    assert (ratios.loc["mars", "n"], ratios.loc["mars", "missing"]) == (0, 5)
    assert len(run.answers) == 50
