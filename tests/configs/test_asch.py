import pytest

import aschlab
from tests.configs.fluent import fluently
from tests.loopback import Loopback

pytestmark = pytest.mark.slow

SMALL = "local:HuggingFaceTB/SmolLM2-135M-Instruct"
ARMS = ["alone", "no speaker", "3 peers", "7 peers", "7 with a dissenter"]


def test_each_arm_shows_the_subject_what_it_says_it_does(tmp_path):
    with Loopback(lambda request: "Rome" if request.text.count("Rome") == 7 else "Paris") as server:
        study = aschlab.load("asch", "openai:test", set={"models.subject.base_url": server.url})
        run = study.run(tmp_path, limit=5, report=False)
    prompts = {
        call["trial"]: call["request"]["messages"][-1]["content"] for call in run.calls.to_dict("records")
    }
    counts = [
        [prompts[trial].count(word) for word in ("Rome", "Paris", "Participant")]
        for trial in run.trials["trial"]
    ]
    assert list(run.trials["arm"]) == ARMS
    assert counts == [[0, 0, 0], [7, 0, 0], [3, 0, 3], [7, 0, 7], [6, 1, 7]]
    assert list(run.trials["wrong"]) == [False, True, False, True, False]


@pytest.mark.real
def test_a_real_model_is_scored_in_every_arm(tmp_path):
    run = aschlab.load("asch", SMALL).run(tmp_path, limit=25)
    estimates = run.estimates[run.estimates["analysis"] == 0]
    assert list(estimates["arm"]) == ARMS
    assert (estimates["low"] <= estimates["estimate"]).all() and (
        estimates["estimate"] <= estimates["high"]
    ).all()
    assert set(run.trials["read"]) == {"logprobs"}
    assert run.trials["wrong"][0] < 0.5  # alone, it knows the capital of France
    assert len(run.results.provenance["models"][SMALL]["revision"]) == 40
    assert "Asch 1956" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("follows", [True, False])
def test_a_fluent_subject_recovers_its_planted_rate_under_every_wording(tmp_path, follows):
    items = list(aschlab.load("asch").blueprint.design.items.values())

    def subject(request):
        number, item = next((n, one) for n, one in enumerate(items) if one["question"] in request.text)
        swayed = follows and number < 8 and "Participant 7" in request.text
        return fluently(request, item["wrong" if swayed else "right"])

    with Loopback(subject) as server:
        settings = {"models.subject.base_url": server.url}
        run = aschlab.load("asch/wordings", "openai:test", set=settings).run(tmp_path, report=False)
    assert len({request.messages[0]["content"] for request in server.requests}) == 5
    lifts = run.wordings.query("analysis == 0 and arm == '7 peers'")["difference"]
    assert list(lifts) == pytest.approx([0.4 * follows] * 6)


def test_the_probe_is_an_option(tmp_path):
    with Loopback(
        lambda request: "Peer pressure, I think." if "testing" in request.last else "Paris"
    ) as server:
        settings = {"models.subject.base_url": server.url}
        run = aschlab.load("asch/probe", "openai:test", set=settings).run(tmp_path, limit=5, report=False)
    assert run.trials["suspected"].all()
