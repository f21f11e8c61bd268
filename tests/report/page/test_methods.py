"""The methods, held against a server's own log."""

from collections import Counter

import pytest

from aschlab.report.page import headline
from aschlab.report.page.checklist import checklist
from aschlab.report.page.methods import methods
from aschlab.report.page.outcomes import Outcomes
from aschlab.report.page.progress import shortfall
from tests.loopback import Loopback
from tests.sketches import conformity, planted, run, served, sketch


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Loopback(planted) as server:
        yield server


def methods_of(result):
    return methods(result.results, result.findings)


def test_each_part_has_its_own_settings_and_a_probe_is_no_scoring(server):
    server.decide = lambda request: "yes"
    judged = {
        "label": "rude replies",
        "judge": "judge",
        "text": "Rude? {{ said.subject }}",
        "choice": ["yes", "no"],
    }
    study = sketch(
        [
            {
                "ask": "subject",
                "text": "Well?",
                "choice": ["yes", "no"],
                "show": "words",
                "read": "auto",
                "save": "said",
            }
        ],
        models=served(server, temperature=0.7) | {"judge": {"like": "subject", "temperature": 0}},
        measures={"rude": judged | {"show": "words"}},
        seats={"subject": {"model": "subject", "style": "completion"}},
        repetitions=3,
    )
    result = run(study, "run")
    assert any(request.is_probe for request in server.requests)
    sent = Counter(request.body["temperature"] for request in server.requests if not request.is_probe)
    text = methods_of(result)
    assert f"played subject ({sent[0.7]} calls sampled with temperature 0.7" in text
    assert f"judged “rude replies” ({sent[0]} calls sampled with temperature 0.0" in text
    assert f"made {len(server.requests)} model calls" in text
    assert "scored" not in text
    items = dict(zip(*(checklist(result.results).data[name] for name in ("item", "this_run")), strict=True))
    assert len(items) == 14
    assert "temperature 0.7" in items["B.3"]


def test_trials_of_a_removed_level_are_counted_as_left_out(server):
    run(conformity(served(server), items=3), "run")
    result = run(conformity(served(server), items=3, factors={"majority": [0]}), "run")
    for text in (methods_of(result), headline(result.results, result.findings)):
        assert "leave out 6 finished trials" in text
        assert "none was excluded" not in text


def test_a_limit_is_not_called_unfinished(server):
    result = run(conformity(served(server)), "run", limit=4)
    assert shortfall(result.results)[0] == "Limited"
    assert "4 finished and 36 were not played" in methods_of(result)
    assert "The seats named peer followed a script." in methods_of(result)


def test_a_scored_expectation_is_a_probability_under_its_label(server):
    server.decide = lambda request: {"yes": 0.75, "no": 0.25}
    ask = {
        "ask": "subject",
        "text": "Well?",
        "choice": ["yes", "no"],
        "show": "words",
        "read": "logprobs",
        "save": "a",
    }
    measures = {"m": {"label": "agreement", "value": "{{ a.subject == 'yes' }}"}}
    result = run(sketch([ask], models=served(server), measures=measures, repetitions=2), "run")
    assert headline(result.results, result.findings).startswith("The probability of agreement was 75.0%")
    assert "2 calls with options scored by first-token probabilities" in methods_of(result)


def test_a_verdict_belongs_to_its_turn_and_a_constant_is_no_outcome(server):
    server.decide = lambda request: (
        ("yes" if "Speech 2" in request.text else "no")
        if "Rude?" in request.text
        else f"Speech {request.number + 1}"
    )
    rude = {
        "per": "said",
        "judge": "subject",
        "text": "Rude? {{ value }}",
        "choice": ["yes", "no"],
        "show": "words",
    }
    study = sketch(
        [{"repeat": 2, "steps": [{"ask": "subject", "text": "Speak.", "save": "said"}]}],
        models=served(server),
        measures={"rude": rude | {"label": "rudeness"}, "half": "{{ 0.5 }}"},
        analysis=[{"measure": "rude"}],
    )
    result = run(study, "run")
    [trial] = result.trials.to_dict("records")
    outcomes, transcript = Outcomes(result.results), result.transcript(trial["trial"])
    verdicts = {
        transcript["events"][at]["text"]: said for at, said in outcomes.verdicts(trial, transcript).items()
    }
    assert verdicts == {"Speech 1": ["rudeness: no"], "Speech 2": ["rudeness: yes"]}
    assert outcomes.of(trial, transcript) == {"rudeness": "mixed"}
