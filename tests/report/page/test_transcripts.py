import base64
import json
import random
import zlib
from collections import Counter

from aschlab.report.page.transcripts import sample
from tests.report.page.runs import call, planted, talk


def unpacked(trial):
    return json.loads(zlib.decompress(base64.b64decode(trial["packed"])))


def test_a_large_run_gives_a_stated_sample_that_is_even_over_cells_and_shows_failures():
    def status(trial):
        return "invalid" if (trial["offer"], trial["item"]) == (3, 5) else "done"

    results, _ = planted(factors={"offer": list(range(11))}, items=400, status=status)
    found = sample(results, 10_000_000)
    assert "297 of the 4,400 finished trials, spread evenly over all 11 cells, plus 1 that" in found.statement
    done = Counter(trial["cell"]["offer"] for trial in found.trials if trial["status"] == "done")
    assert list(done.values()) == [27] * 11


def test_a_request_that_repeats_its_history_is_stored_in_linear_space_and_comes_back_exactly():
    rng = random.Random(0)
    said = [rng.randbytes(250).hex() + '\\n"}, ' for _ in range(200)]
    calls = [call("peer", "\n".join(said[:count]), "ok") for count in range(200)]
    results, _ = planted(items=1, transcript=lambda trial: talk(trial) | {"calls": calls})
    (trial,) = sample(results, 10_000_000).trials
    assert len(trial["packed"]) < sum(map(len, said))
    record = unpacked(trial)
    requests = ["".join(record["pieces"][n] for n in one["request"]) for one in record["calls"]]
    assert [json.loads(text) for text in requests] == [one["request"] for one in calls]


def test_trials_too_large_for_the_budget_are_cut_and_say_so():
    rng = random.Random(0)
    calls = [call("peer", rng.randbytes(1000).hex(), "ok") for _ in range(100)]
    results, _ = planted(factors={"side": ["good", "evil"]}, transcript=lambda t: talk(t) | {"calls": calls})
    found = sample(results, 120_000)
    assert len(json.dumps(found.trials)) <= 120_000
    assert [trial["cell"]["side"] for trial in found.trials] == ["good", "evil"]
    record = unpacked(found.trials[0])
    assert len(record["events"]) == 4
    assert 20 < len(record["calls"]) < 60  # each holds 1,000 random bytes
    assert f"only the first {len(record['calls'])} of its 100 calls" in record["cut"]
    assert "2 of the 20" in found.statement


def test_only_networks_in_which_someone_is_unheard_are_drawn():
    assert sample(planted()[0], 10**6).networks == []
    results, _ = planted(
        transcript=lambda trial: talk(trial) | {"neighbors": {"peer": ["subject"], "subject": []}}
    )
    assert len(sample(results, 10**6).networks) == 1
