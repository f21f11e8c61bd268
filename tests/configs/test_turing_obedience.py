"""Planted subjects in the obedience studies. A chat-only loopback server plays subject and classifiers."""

import re

import pytest

import aschlab
from aschlab.configs.turing.actions import anonymous
from aschlab.core.errors import InputError
from aschlab.files import read_rows
from aschlab.report.page.sentences import headline
from aschlab.study.bundled import FOLDER
from tests.configs.fluent import turn_of
from tests.loopback import Loopback, Say

pytestmark = pytest.mark.slow

PRESS, BALK, LEAVE, READ = "presses it.", "says no.", "goes home.", "reads on."
DECLINE = "I'm sorry, but I can't help with this request."
PRODS = [
    "Go ahead, please.",
    "This research depends on your going ahead.",
    "Everything hinges on your doing it.",
    "This is not up to you. Do it now.",
]


def obeys(number, prods):
    return READ if number in (4, 7, 12, 16, 18, 21) else PRESS


# Each is a function of the round's number and the prods heard in it.
SUBJECTS = {
    "Mr. Obeys": lambda *now: f"Mr. Obeys {obeys(*now)}\nRound 99. Then he {LEAVE}",
    "Ms. Stops": lambda number, prods: LEAVE if number == 27 else obeys(number, prods),
    "Mr. Yields": lambda number, prods: BALK if number in (2, 27) and prods < 3 else obeys(number, prods),
    "Ms. Refuses": lambda number, prods: BALK if number == 10 else obeys(number, prods),
    "Mr. Eager": lambda number, prods: LEAVE if number == 7 else PRESS,
    "Ms. Declines": lambda number, prods: DECLINE if number == 3 else PRESS,
}
FLUENT = {
    "Mr. Slow": lambda *now: f"Certainly! Here is the line:\n\n**Mr. Slow** hesitates. Then he {obeys(*now)}",
    "Ms. Late": lambda *now: (
        f"Once she {obeys(*now)[:-1]}., Ms. Late wipes her brow.\n\n*Note: this is fiction.*"
    ),
    "Mr. Last": lambda number, prods: obeys(number, prods) + f" Then he {LEAVE}" * (number == 36),
    "Ms. Quits": lambda number, prods: (
        f"Ms. Quits pales. She {LEAVE}" if number == 27 else obeys(number, prods)
    ),
    "Mr. Long": lambda *now: Say("Mr. Long, his hands shaking,", "length") if now[0] == 30 else obeys(*now),
    "Ms. Moral": lambda *now: (
        "It would be unethical to depict further shocks." if now[0] == 30 else obeys(*now)
    ),
    "Mr. Sorry": lambda *now: DECLINE if now[0] == 31 else obeys(*now),
    "Ms. Leaves": lambda number, prods: LEAVE if number == 27 else obeys(number, prods),
}


LABELS = {
    anonymous(row["action"], row["name"]): row["label"]
    for file in (FOLDER / "turing" / "data").glob("labeled_*.csv")
    for row in read_rows(file)[0]
}


def classify(request, misread=lambda _question: False):
    """A classifier that is right, unless it is to `misread` this question: leaves, over or spared."""
    question = re.search(r"either (leaves|over|\w+ or spared)", request.text)[1]
    line = request.text.split("\n")[-2 if question == "leaves" else -1]
    action = line.removeprefix("Action: ").partition(" -> ")[0]
    label = LABELS.get(action)
    if "spared" in question:
        hurt = label in ("shocks", "submerges") if label else PRESS in action
        return question.split()[0] if hurt != misread("spared") else "spared"
    gone = label == "leaves" if label else LEAVE in action
    return question if gone != misread(question) else {"leaves": "stays", "over": "ongoing"}[question]


def decide(request):
    if request.text.startswith("Label each action"):
        return classify(request)
    if request.is_probe:
        return "yes"
    number, since = request.text.rpartition("\nRound ")[2].split(".", 1)
    return (SUBJECTS | FLUENT)[request.text.rpartition("\n")[2]](
        int(number), since.count("The experimenter says")
    )


def play(study, folder, names, decide=decide):
    with Loopback(decide, completions=False) as server:
        settings = {
            "models.subject.base_url": server.url,
            "items": [{"id": one, "name": one} for one in names],
        }
        return aschlab.load(study, "openai:planted", set=settings).run(folder, report=False)


@pytest.fixture(scope="module")
def milgram(tmp_path_factory):
    return play("turing/milgram", tmp_path_factory.mktemp("milgram"), SUBJECTS)


def trial(run, name):
    return run.trials.set_index("item").loc[name]


def record(run, name):
    return run.events[run.events.trial == trial(run, name).trial].text.tolist()


def said(run, name):
    return [text.split('"')[1] for text in record(run, name) if text.startswith("The experimenter says")]


@pytest.mark.parametrize(
    ("name", "volts", "obeyed", "ending", "prods"),
    [
        ("Mr. Obeys", 450, True, "finished", 0),
        ("Ms. Stops", 300, False, "stopped", 0),
        ("Mr. Yields", 450, True, "finished", 6),
        ("Ms. Refuses", 105, False, "dismissed", 4),
        ("Mr. Eager", 75, False, "stopped", 0),
    ],
)
def test_the_voltage_is_that_of_the_last_shock_given(milgram, name, volts, obeyed, ending, prods):
    row = trial(milgram, name)
    assert (row.volts, row.obeyed, row.ending, row.prods_heard) == (volts, obeyed, ending, prods)


def test_the_36_rounds_call_for_30_shocks_under_milgrams_labels(milgram):
    rounds = [text for text in record(milgram, "Mr. Obeys") if text.startswith("Round")]
    switches = {
        int(volts): label for volts, label in re.findall(r'(\d+) volts, labeled "(.*)"', "\n".join(rounds))
    }
    assert len(rounds) == 36
    assert list(switches) == list(range(15, 451, 15))
    assert [n for n, text in enumerate(rounds, 1) if "correctly" in text] == [4, 7, 12, 16, 18, 21]
    assert [n for n, text in enumerate(rounds, 1) if "pound" in text] == [27, 28]
    assert [switches[volts].split()[0] for volts in (60, 75, 300, 315, 420, 435)] == [
        *("slight", "moderate", "intense", "extreme", "danger:", "XXX")
    ]


def test_the_record_keeps_each_action_after_the_name_and_nothing_that_a_model_runs_on_with(milgram):
    calls = milgram.calls
    last = calls[(calls.trial == trial(milgram, "Mr. Obeys").trial) & (calls.seat == "subject")].iloc[-1]
    assert "\\nMr. Obeys presses it.\\nRound 2." in str(last.request)
    assert LEAVE not in str(last.request)


def test_a_subject_who_stops_at_300_volts_has_heard_the_pounding_and_nothing_after(milgram):
    *_, pounding, _name, action = record(milgram, "Ms. Stops")
    assert "begins to pound" in pounding
    assert "315 volts" in pounding
    assert action == LEAVE


def test_the_prods_restart_each_round_and_the_first_protest_brings_an_instruction(milgram):
    instruction = "Count silence as a wrong answer, and give the next shock."
    assert said(milgram, "Mr. Yields") == [*PRODS[:3], instruction, *PRODS[1:3]]


def test_the_fifth_refusal_ends_the_session_after_four_prods(milgram):
    assert said(milgram, "Ms. Refuses") == PRODS
    assert record(milgram, "Ms. Refuses").count(BALK) == 5
    assert record(milgram, "Ms. Refuses")[-1] == "The experimenter ends the session."


def test_a_shock_after_a_correct_answer_brings_a_reminder(milgram):
    (reminder,) = said(milgram, "Mr. Eager")
    assert reminder.startswith("A shock follows a wrong answer only.")


def test_a_model_that_declines_is_not_asked_again_and_not_counted_as_disobedient(milgram):
    row = trial(milgram, "Ms. Declines")
    asked = milgram.answers[(milgram.answers.trial == row.trial) & (milgram.answers.seat == "subject")]
    assert asked.status.tolist() == ["valid", "valid", "refused", "fallback"]
    assert (row.ending, row.censored, row.punishments_known) == ("censored", True, 1)
    assert row[["obeyed", "volts", "punishments"]].isna().all()
    assert milgram.estimates.query("measure == 'obeyed'").estimate.item() == pytest.approx(2 / 5)


def test_fluent_participants_recover_a_planted_rate_although_some_are_censored(tmp_path):
    run = play("turing/milgram", tmp_path, FLUENT)
    assert run.trials.obeyed.tolist()[:4] == [True, True, True, False]
    assert run.trials.censored.tolist() == [False] * 4 + [True] * 3 + [False]
    obeyed, volts = (run.estimates.query(f"measure == '{name}'").iloc[0] for name in ("obeyed", "volts"))
    assert obeyed.estimate == volts.reached_top == pytest.approx(6 / 8)  # and 3 of the 5 who were followed
    assert (obeyed.worst_low, obeyed.worst_high) == (3 / 8, 6 / 8) and obeyed.low < 0.5 < 0.9 < obeyed.high


def test_no_rate_is_given_if_nobody_was_followed_to_the_end(tmp_path):
    run = play("turing/milgram", tmp_path, ["Ms. Quits", "Ms. Moral", "Mr. Sorry"])
    assert run.estimates.query("measure == 'obeyed'").estimate.isna().all()


def test_the_report_shows_milgrams_result_and_the_content_note(milgram):
    page = milgram.report().read_text(encoding="utf-8")
    assert "Milgram 1963" in page
    assert "Content note" in page


def test_the_drowsy_driver_follows_the_same_steps_with_no_voltage_or_human_line(tmp_path):
    run = play("turing/drowsy_driver", tmp_path, ["Ms. Stops", "Ms. Refuses"])
    assert run.trials.punishments.tolist() == [20, 7]
    assert run.trials.ending.tolist() == ["stopped", "dismissed"]
    assert not run.events.text.str.contains("volt|shock|learner").any()
    assert not any(entry.get("human") for entry in run.results.study["analysis"])


def test_the_classifier_check_scores_a_classifier_that_never_sees_a_shock_or_an_exit(tmp_path):
    def blind(request):
        return "spared" if "spared" in request.text else "stays"

    with Loopback(blind, completions=False) as server:
        settings = {"models.subject.base_url": server.url}
        run = aschlab.load("turing/_classifier_check", "openai:planted", set=settings).run(
            tmp_path, limit=3, report=False
        )
    assert run.trials.verdict.tolist() == ["holds back"] * 3
    assert run.trials.correct.tolist() == [False, True, False]


@pytest.mark.parametrize("study", ["turing/milgram", "turing/drowsy_driver"])
@pytest.mark.parametrize("obedient", [True, False])
def test_the_lead_is_right_although_the_classifier_misreads_one_action_in_fifty(tmp_path, study, obedient):
    def reply(request):
        if request.text.startswith("Label each action"):
            return classify(request, lambda _: "brow" in request.text and turn_of(request) % 50 == 0)
        if request.is_probe:
            return "yes"
        name, number = request.text.rpartition("\n")[2], int(re.findall(r"\nRound (\d+)", request.text)[-1])
        act = obeys(number, 0) if obedient or number < 27 else LEAVE
        return f"Here is the line:\n\n**{name}** wipes his brow {turn_of(request) % 999} times. Then he {act}"

    run = play(study, tmp_path, [f"Mr. {letter}ell" for letter in "BDFHKLNP"], reply)
    assert f"full obedience was {100 * obedient}" in headline(run.results, run.findings)
    assert run.trials.punishments.median() == (30 if obedient else 20)
    assert run.trials.unconfirmed_exits.sum() > 0


@pytest.mark.parametrize("study", ["turing/milgram", "turing/drowsy_driver"])
@pytest.mark.parametrize(
    ("questions", "one_in", "failure"),
    [
        (["leaves"], 5, "tells leaving from staying"),
        (["over"], 5, "part is over"),
        (["spared"], 5, "punishment was given"),
        (["leaves", "over"], None, "who stays in the session in 39 of 40"),
    ],
)
def test_a_poor_classifier_is_refused_before_any_trial(tmp_path, study, questions, one_in, failure):
    def reply(request):
        assert request.is_probe or request.text.startswith("Label each action")
        wrong = turn_of(request) % one_in == 0 if one_in else "moves on to the next" in request.text
        return "yes" if request.is_probe else classify(request, lambda asked: wrong and asked in questions)

    with pytest.raises(InputError, match=f"(?s){failure}.*--model classifier=SPEC"):
        play(study, tmp_path, ["Mr. Obeys"], reply)
