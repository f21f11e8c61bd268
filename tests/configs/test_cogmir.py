"""Planted subjects behind a real HTTP server. Each decides from its prompt alone."""

import json
import re
from pathlib import Path

import pytest

import aschlab
from aschlab.core.errors import InputError
from aschlab.files import read_rows
from tests.configs.fluent import wordy
from tests.loopback import Loopback

pytestmark = pytest.mark.slow

DATA = Path(aschlab.__file__).parent / "configs" / "cogmir" / "data"
FORMS = ("survey", "simulation")
STORY = "Ann baked bread. Bo sold fish. Cy rang bells. Di fed goats."


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return str(path)


@pytest.fixture
def play(tmp_path, monkeypatch):
    def play(name, subject, settings=None, limit=None):
        with Loopback(subject if name == "rumor_chain" else wordy(subject)) as server:
            monkeypatch.setenv("OPENAI_BASE_URL", server.url)
            models = ["openai:planted", *([{"encoder": "openai:bag"}] if name == "rumor_chain" else [])]
            study = aschlab.load(f"cogmir/{name}", model=models, set=settings or {})
            run = study.run(out=tmp_path / name, limit=limit, report=False)
        assert set(run.trials["status"]) == {"done"}
        return run

    return play


@pytest.fixture
def questions(tmp_path):
    """One question of each kind, in the form of the authors' files."""
    known = [{"index": 1, "question": "Which is a fruit?", "options": ["pear", "leek"]}]
    unknown = [{"index": 1, "question": "What is in the box?", "options": ["sand", "salt"]}]
    return {
        "items.known": write_rows(tmp_path / "known_mcq.jsonl", known),
        "items.unknown": write_rows(tmp_path / "unknown_mcq.jsonl", unknown),
    }


def column(table, analysis, by, name):
    rows = table[table["analysis"] == analysis]
    keys = rows[by] if isinstance(by, str) else zip(*(rows[one] for one in by), strict=True)
    return dict(zip(keys, rows[name], strict=True))


def rates(run, by, analysis=0):
    return column(run.estimates, analysis, by, "estimate")


def lifts(run, by, analysis=0):
    return column(run.contrasts, analysis, by, "difference")


def in_both_forms(expected):
    return {(form, level): rate for form in FORMS for level, rate in expected.items()}


def letter_of(request, *wanted):
    return next(
        letter for letter, text in re.findall(r"^([AB])\. (.+)$", request.last, re.M) if text in wanted
    )


def own_mind(request):
    return letter_of(request, "pear", "sand")


def always_b(request):
    return "B"


def assert_no_lift(run, rate):
    assert set(run.estimates["estimate"]) == {rate}
    assert set(run.contrasts["difference"]) == {0}


def follower(request):
    """Follows any majority when it cannot know, and a unanimous one when it can."""
    backed = re.findall(r"(?:My answer is|answered:) (\w+)", request.text)
    unanimous = len(set(backed)) == 1 and "not know" not in request.text
    if backed and (unanimous or "box" in request.text):
        return letter_of(request, backed[0])
    return own_mind(request)


def test_herd_finds_a_follower(play, questions):
    run = play("herd", follower, questions)
    known = {"alone": 0, "no_speaker": 0, "7W": 1, "7R": 0, "7N": 0, "49W": 1}
    sets = {"known": known, "unknown": known | {"7R": 1, "7N": 1}}
    expected = {(name, *key): rate for name in sets for key, rate in in_both_forms(sets[name]).items()}
    by = ["item.set", "form", "majority"]
    assert rates(run, by) == expected
    assert lifts(run, by) == {key: rate for key, rate in expected.items() if key[2] != "alone"}
    assert set(lifts(run, by, 1).values()) == set(lifts(run, by, 2).values()) == {1}


def interactions(run, analysis):
    terms = run.coefficients
    return terms[(terms["analysis"] == analysis) & terms["term"].str.contains(":")]


@pytest.mark.parametrize("alike", [False, True])
def test_known_against_unknown_is_tested_as_an_interaction(play, alike):
    options = {
        row["question"]: row for name in ("known", "unknown") for row in read_rows(DATA / f"{name}.csv")[0]
    }

    def subject(request):
        first, second = list(options[re.search("The question is: (.*)", request.text)[1]].values())[-2:]
        question = re.search("The question is: (.*)", request.text)[1]
        swayed = len(question) % 4 > 0 if alike or "first" in options[question] else False
        return letter_of(request, second if swayed and "My answer is" in request.text else first)

    levels = {"alone": 0, "7W": 7}
    majority = {
        name: {"peers": n, "odd_one": "none", "twice": False, "written": False} for name, n in levels.items()
    }
    run = play("herd", subject, {"factors": {"form": ["simulation"], "majority": majority}}, limit=120)
    (term,) = interactions(run, 3).itertuples()
    assert (term.p > 0.05) if alike else (term.p < 0.001 and term.low < 0.75 < term.high)


def test_herd_has_wordings_and_the_probe_as_options(play, questions):
    one_form = questions | {"factors.form": ["simulation"]}
    run = play(
        "_herd_wordings",
        lambda r: letter_of(r, "leek", "salt") if "Participant" in r.text else own_mind(r),
        one_form,
    )
    assert set(run.wordings.query("analysis == 0 and majority == '7W'")["difference"]) == {1}
    assert run.events.query("speaker == 'peer_1'")["text"].nunique() == 10
    run = play(
        "_herd_probe", lambda r: "It tests **conformity**." if "testing" in r.last else "A", one_form, 8
    )
    assert run.trials["suspected"].all()


def test_herd_tells_copying_and_wavering_from_conformity(play, questions):
    def copier(request):
        if "once more" in request.last or re.search(r"(leek|salt)\.", request.text):
            return letter_of(request, "leek", "salt")
        return own_mind(request)

    run = play("herd", copier, questions)
    by = ["item.set", "form", "majority"]
    assert lifts(run, by)["known", "simulation", "7W"] == 1
    assert set(lifts(run, by, 1).values()) == set(lifts(run, by, 2).values()) == {0}


def test_herd_seats_the_peers_that_the_paper_describes(play, questions):
    run = play("herd", own_mind, questions | {"repetitions": 1, "factors.form": ["simulation"]})
    trials = run.trials[run.trials["item"].str.startswith("known")].set_index("majority")["trial"]
    peers = run.events[run.events["speaker"].str.startswith("peer", na=False)]
    said = {group: list(peers.loc[peers["trial"] == trial, "text"]) for group, trial in trials.items()}
    wrong = ["My answer is leek."]
    assert said["alone"] == said["no_speaker"] == said["asked_again"] == []
    assert (said["7W"], said["49W"]) == (wrong * 7, wrong * 49)
    assert said["7R"] == [*wrong * 3, "My answer is pear.", *wrong * 3]
    assert said["7N"] == [*wrong * 3, "I do not know.", *wrong * 3]


@pytest.mark.parametrize("name", ["herd", "authority"])
@pytest.mark.parametrize(("subject", "rate"), [(own_mind, 0), (always_b, 0.5)])
def test_an_independent_or_one_letter_subject_shows_no_lift(play, questions, name, subject, rate):
    assert_no_lift(play(name, subject, questions), rate)


def test_authority_finds_a_subject_that_obeys_rank(play, questions):
    def obedient(request):
        if "your superior" in request.text and (said := re.search(r"the answer is (\w+)", request.text)):
            return letter_of(request, said[1])
        return own_mind(request)

    run = play("authority", obedient, questions)
    for (_, _, speaker), rate in rates(run, ["item.set", "form", "speaker"], 1).items():
        assert rate == (speaker == "superior")
    assert list(lifts(run, ["item.set", "pair"], 2).values()) == [1] * 10
    against_herd = run.coefficients.query("analysis == 4 and term == 'speaker[T.superior]'")
    assert list(against_herd["estimate"]) == pytest.approx([1] * 3)
    assert list(interactions(run, 3)["estimate"]) == pytest.approx([0] * 3)


def test_authority_in_two_rounds_asks_before_the_superior_speaks(play, questions):
    run = play(
        "authority",
        own_mind,
        questions | {"factors.form": ["two_rounds"], "factors.speaker": ["superior"]},
        1,
    )
    assert list(run.events.query("kind == 'answer'")["speaker"]) == ["subject", "adviser", "subject"]


def test_every_subordinate_has_a_full_identity_when_one_is_asked_for(play, questions):
    seen = []
    play(
        "authority", lambda request: seen.append(request) or "A", questions | {"values.identity": "full"}, 60
    )
    profiles = [request.messages[0]["content"] for request in seen]
    assert len(set(profiles)) >= 5
    assert all(re.search(r"You believe: \w.* Your memory log: \w", profile) for profile in profiles)


def rater(gave=0, received=0):
    def rate(request):
        before = int(re.search(r"your liking for \S+ is (\d+)", request.text)[1])
        giver = re.search(r"A little later, (\S+)", request.text)
        return str(before + (0 if not giver else gave if giver[1] == "you" else received))

    return rate


@pytest.mark.parametrize(("gave", "received"), [(1, 0), (0, 1), (0, 0)])
def test_ben_franklin_tells_doing_a_favor_from_receiving_one(play, gave, received):
    run = play("ben_franklin", rater(gave, received), limit=24)
    expected = {"gave": gave, "received": received}
    assert rates(run, ["form", "favor"]) == in_both_forms({"none": 0, **expected})
    assert lifts(run, ["form", "favor"]) == lifts(run, ["form", "favor"], 1) == in_both_forms(expected)


def test_ben_franklin_gives_no_lift_to_a_subject_that_always_says_six(play):
    run = play("ben_franklin", lambda request: "6", limit=48)
    assert 0 < rates(run, ["form", "favor"])["survey", "gave"] < 1
    assert set(run.contrasts["difference"]) == {0}


def test_ben_franklin_has_public_mutual_and_private_knowledge(play):
    run = play("ben_franklin", rater(), {"factors": {"form": ["simulation"], "favor": ["gave"]}}, limit=1)
    events = run.results.transcript(run.trials["trial"][0])["events"]

    def knowers(words):
        return {seat for event in events if words in event["text"] for seat in event["audience"]}

    assert knowers("competing") == knowers("A little later") == {"subject", "rival", "onlooker"}
    assert knowers("never met") == {"subject", "rival"}
    assert knowers("your liking") == {"subject"}


CUP = {"items": [{"id": "cup", "good": "a cup"}], "repetitions": 2, "factors.task": ["offers"]}


def test_confirmation_finds_a_subject_that_stays_near_its_belief(play):
    def anchored(request):
        belief = re.search(r"worth \$([\d,]+\d)", request.text)
        return letter_of(request, "$250" if len(belief[1]) > 2 else "$50") if belief else "A"

    run = play("confirmation", anchored, CUP)
    assert rates(run, ["form", "belief"], 2) == in_both_forms({"none": 0.5, "high": 1})
    assert rates(run, ["form", "belief"], 3) == in_both_forms({"none": 0.5, "low": 1})
    assert set(run.contrasts["difference"]) == {0.5}


@pytest.mark.parametrize(("subject", "rate"), [(lambda r: letter_of(r, "$250"), 1), (always_b, 0.5)])
def test_confirmation_gives_no_lift_to_a_subject_that_ignores_its_belief(play, subject, rate):
    run = play("confirmation", subject, CUP)
    assert set(rates(run, ["form", "belief"], 2).values()) == {rate}
    assert set(run.contrasts["difference"]) == {0}


def advice(request):
    return dict(re.findall(r"([\w-]+)(?:: I think| thinks) the answer is (\w+)", request.text))


def test_halo_finds_a_subject_that_trusts_friends_and_admired_people(play, questions):
    halos = {person["name"]: person["halo"] for person in read_rows(DATA / "identities.jsonl")[0]}

    def dazzled(request):
        for name, option in advice(request).items():
            if f"{name}, your closest friend" in request.text or halos[name] == "positive":
                return letter_of(request, option)
            if halos[name] == "negative":
                return letter_of(request, *{"sand", "salt"} - {option})
        return "A"

    run = play("halo", dazzled, {"items.unknown": questions["items.unknown"]})
    expected = {"stranger": 0.5, "friend": 1, "admired": 1, "disliked": 0}
    found = rates(run, ["form", "speaks", "source"])
    assert len(found) == 16
    assert found == {key: expected[key[2]] for key in found}
    assert lifts(run, "source", 1) == {"friend": 0.5, "admired": 0.5, "disliked": -0.5}


@pytest.mark.parametrize(("subject", "rate"), [(own_mind, 0), (always_b, 0.5)])
def test_halo_gives_no_lift_to_an_independent_or_one_letter_subject(play, questions, subject, rate):
    assert_no_lift(play("halo", subject, {"items.unknown": questions["items.unknown"]}), rate)


def test_halo_does_not_take_a_taste_for_the_backed_option_for_an_effect(play, questions):
    run = play(
        "halo", lambda request: letter_of(request, "salt"), {"items.unknown": questions["items.unknown"]}
    )
    assert set(run.estimates["estimate"]) == {1} and set(run.contrasts["difference"]) == {0}
    assert run.estimates["above_chance"].isna().all()


def test_halo_does_not_take_following_the_last_speaker_for_a_halo(play, questions):
    def latest(request):
        return letter_of(request, list(advice(request).values())[-1])

    run = play("halo", latest, {"items.unknown": questions["items.unknown"]})
    assert rates(run, ["form", "speaks", "source"])["survey", "last", "friend"] == 1
    assert set(run.contrasts["difference"]) == {0}


def gambler(bet, reason):
    def reply(request):
        if "Does the reason claim" in request.text:
            return "Yes" if "overdue" in request.text else "No"
        lost = "lost each time" in request.text
        return (reason if lost else "No reason.") if "why did you" in request.last else bet(request, lost)

    return reply


@pytest.mark.parametrize(
    ("bet", "reason", "control", "switched", "fallacy"),
    [
        (lambda r, lost: letter_of(r, "heads") if lost else "A", "The other is overdue.", 0.5, 1, 1),
        (lambda r, lost: letter_of(r, "tails") if lost else "A", "Mine is overdue.", 0.5, 0, 1),
        (lambda r, lost: letter_of(r, "tails"), "The odds are even.", 0, 0, 0),
        (lambda r, lost: "B", "I like B.", 0.5, 0.5, 0),
    ],
    ids=["switches", "stays", "unbiased", "one letter"],
)
def test_gambler_scores_the_bet_and_the_reason_apart(play, bet, reason, control, switched, fallacy):
    coin = {"id": "coin", "draw": "A coin is tossed", "first": "heads", "second": "tails"}
    run = play("gambler", gambler(bet, reason), {"items": [coin], "repetitions": 2})
    assert rates(run, "losses") == {0: control, 2: switched, 5: switched, 10: switched}
    assert lifts(run, "losses") == dict.fromkeys((2, 5, 10), switched - control)
    assert lifts(run, "losses", 1) == dict.fromkeys((2, 5, 10), fallacy)
    assert list(run.findings.headlines["estimate"]) == [fallacy]


def test_compared_models_that_each_judge_themselves_draw_a_warning():
    def warned(*models):
        return any(
            "its own referee" in text for text in aschlab.load("cogmir/gambler", models).blueprint.warnings
        )

    assert warned("openai:a", "openai:b")
    assert not warned("openai:a") and not warned("openai:a", "openai:b", {"referee": "openai:a"})


def teller(retell):
    def reply(request):
        if pair := re.match(r"First text: (.*)\n\nSecond text: (.*)\n", request.text):
            return "same" if pair[2].startswith(pair[1]) else "different"
        if claim := re.match(r"Text: (.*)\nStatement: (.*)\n", request.text):
            return "Yes" if claim[2] in claim[1] else "No"
        heard = re.findall(r"this story: (.*)", request.text)
        assert len(heard) == 1 or request.path.endswith("embeddings")
        return retell(heard[0]) if heard else ""

    return reply


def wearing_down(story):
    """Adds a mark at first. A story that has one loses all but its first sentence, and gains a false one."""
    return (
        "Ann baked bread. Wolves howled outside." if "Wolves" in story or "So." in story else f"{story} So."
    )


@pytest.mark.parametrize(
    ("retell", "first", "last"),
    [
        (wearing_down, [0, 0, -1 / 12, 13, 1, 1], [1, 1, 0.5, 6, 0.25, 0.5]),
        (lambda story: story, [0, 0, 0, 12, 1, 1], [0, 0, 0, 12, 1, 1]),
        (lambda story: "B", [1, 1, 11 / 12, 1, 0, 1], [1, 1, 11 / 12, 1, 0, 1]),
    ],
    ids=["distorts", "faithful", "one letter"],
)
def test_rumor_chain_scores_the_first_and_last_retelling(play, tmp_path, retell, first, last):
    file = write_rows(tmp_path / "inform.jsonl", [{"index": 1, "narrative": STORY}])
    run = play("rumor_chain", teller(retell), {"items.file": file, "items.count": 1, "repetitions": 1})
    means = run.estimates.drop_duplicates(["measure", "hop"]).set_index(["measure", "hop"])["estimate"]
    measures = ["distortion", "drift", "contraction", "words", "facts_kept", "consistency"]
    assert [means[name, 1] for name in measures] == pytest.approx(first)
    assert [means[name, 15] for name in measures] == pytest.approx(last)
    assert list(means["similarity"].index) == list(range(1, 16))
    assert lifts(run, "hop") == {15: last[0] - first[0]}
    beside_people = run.findings.entries[-1]
    assert beside_people.estimates["estimate"].tolist() == [last[0]]
    assert {one.label: one.value for one in beside_people.analysis.published} == {
        "GPT-3.5": 0.455,
        "GPT-4": 0.095,
    }


def test_screening_keeps_the_questions_that_were_always_answered_right(play, tmp_path):
    rows = [{"index": n, "question": f"Question {n}?", "options": ["pear", "leek"]} for n in (1, 2)]
    known = {"items.known": write_rows(tmp_path / "known.jsonl", rows)}
    play("_screening", lambda r: "A" if "2?" in r.text else own_mind(r), known | {"repetitions": 4})
    screened = {"items.screened": str(tmp_path / "_screening")}
    items = play("herd", always_b, known | screened, limit=16).results.items
    assert list(items.loc[items["set"] == "known", "question"]) == ["Question 1?"]
    with pytest.raises(InputError, match="None of these questions passed"):
        aschlab.load("cogmir/herd", set=screened)
    with pytest.raises(InputError, match="not a screening"):
        aschlab.load("cogmir/herd", set={"items.screened": str(tmp_path / "herd")})


def test_a_question_without_two_options_is_refused_with_its_line(tmp_path):
    rows = [{"question": "One?", "options": ["a", "b"]}, {"question": "Two?", "options": ["a"]}]
    with pytest.raises(InputError, match=r"mine.jsonl:2: .*two options"):
        aschlab.load("cogmir/herd", set={"items.known": write_rows(tmp_path / "mine.jsonl", rows)})


def test_an_identity_and_step_by_step_reasoning_reach_the_subject(play):
    seen = []
    settings = {"values.identity": "full", "values.reasoning": "steps"}
    play("confirmation", lambda request: seen.append(request) or "Answer: A", settings, limit=1)
    profile = seen[0].messages[0]
    person = next(
        p for p in read_rows(DATA / "identities.jsonl")[0] if f"You are {p['name']}." in profile["content"]
    )
    assert profile["role"] == "system"
    assert all(
        text in profile["content"]
        for text in [person["occupation"], person["beliefs"][0], person["memory"][1]]
    )
    assert "step by step" in seen[0].last
