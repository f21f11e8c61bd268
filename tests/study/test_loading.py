import json
from pathlib import Path

import pytest

import aschlab
from tests.loopback import Loopback
from tests.sketches import conformity, heard, play, run, served, sketch

FAULTY = """\
models:
  subject: {spec: random, temprature: 1}
factors: {majority: [0, 3]}
items: [{id: a, right: Oak, wrong: Elm}]
repetitions: many
seats:
  peer: {count: "{{ majorty }}", script: "{{ item.wrong }}"}
  subject: {model: subjct}
steps:
  - tel: Hello
  - ask: [peers, subject]
    choice: ["{{ item.rigth }}", "{{ item.wrong }}"]
    shwo: words
    save: answer
  - tell: "{{ answer. }}"
measures:
  conformed: "{{ answer.subject == item.wrong }}"
analysis:
  - {measure: conformd}
  - {measure: conformed, by: [majority], control: {majority: 1}}
"""


def write(folder, **files):
    for name, text in files.items():
        (folder / name.replace("__", "/").replace("_", ".")).parent.mkdir(exist_ok=True)
        (folder / name.replace("__", "/").replace("_", ".")).write_text(text)
    return folder / "study.yaml"


def test_every_mistake_is_listed_at_once_with_its_file_line_key_and_a_suggestion(tmp_path):
    path = write(tmp_path, study_yaml=FAULTY)
    with pytest.raises(aschlab.StudyError) as caught:
        aschlab.load(path)
    expected = [
        (2, "models.subject.temprature", "'temperature'"),
        (5, "repetitions", "whole number"),
        (7, "seats.peer.count", "'majority'"),
        (8, "seats.subject.model", "'subject'"),
        (10, "steps.0", "'tell'"),
        (11, "steps.1.ask", "'peer'"),
        (12, "steps.1.choice.0", "'right'"),
        (13, "steps.1.shwo", "'show'"),
        (15, "steps.2.tell", "expected name"),
        (19, "analysis.0.measure", "'conformed'"),
        (20, "analysis.1.control.majority", "0, 3"),
    ]
    lines = str(caught.value).splitlines()
    assert len(lines) == len(expected)
    for text, (line, key, advice) in zip(lines, expected, strict=True):
        assert text.startswith(f"{path}:{line}: {key}: ")
        assert advice in text


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"items": [{"id": 1}, {"id": "1"}]}, "also used"),
        ({"items": "nowhere.csv"}, "no file"),
        ({"factors": {"item": [1, 2]}}, "built-in name"),
        ({"factors": {"a": [1, 1]}}, "all different"),
        ({"factors": {"a": [1]}, "steps": [{"set": {"a": 2}}]}, "already a factor"),
        ({"conditions": [{"a": 1}, {"b": 1}]}, "same columns"),
        ({"steps": [{"repeat": 2, "as": "n", "steps": [{"tell": "x"}]}, {"tell": "{{ n }}"}]}, "not defined"),
        ({"steps": [{"ask": "subject", "choice": ["a", "b"], "scale": [1, 2]}]}, "one type"),
        (
            {"steps": [{"repeat": 999, "steps": [{"repeat": 999, "steps": [{"tell": "x"}]}]}]},
            "limit is 50,000",
        ),
        ({"seats": {"subject": {"count": 10**6, "script": ""}}}, "2000"),
        ({"repetitions": 10**9}, "limit"),
        ({"models": {"subject": {"like": "subject"}}}, "circle"),
        ({"models": {"subject": "gpt-4o"}}, "openai:gpt-4o"),
        ({"measures": {"m": "answer.subject == 1"}}, "same text in every trial"),
        ({"functions": ["nowhere:f"]}, "no module"),
        ({"items": [{1: "a", "b": "c"}]}, "maps names"),
        ({"items": "~nobody-here/" + "x" * 300}, "no file"),
        ({"models": {"subject": "{{ [1] }}"}}, "must give text"),
        ({"steps": 3}, "list"),
        ({"seats": None}, "mapping"),
    ],
)
def test_a_study_that_cannot_mean_what_was_meant_is_refused(change, cause):
    with pytest.raises(aschlab.StudyError, match=cause):
        aschlab.load(sketch([{"tell": "x"}]) | change)


def test_a_mistake_that_only_playing_shows_is_found_before_any_call(tmp_path):
    with Loopback() as server:
        study = conformity(served(server), measures={"m": "{{ answer.subjct }}"}, analysis=[])
        with pytest.raises(aschlab.StudyError, match="Did you mean 'subject'"):
            run(study, tmp_path / "run")
    assert server.requests == []
    assert not (tmp_path / "run").exists()


def test_extends_merges_mappings_replaces_lists_and_keeps_paths_by_their_own_file(tmp_path):
    base = (
        "items: rows.csv\nvalues: {a: 1, b: 2}\nseats: {s: {script: x}}\nsteps: [{tell: old}, {tell: older}]"
    )
    study = "extends: base/first.yaml\nvalues: {b: 3}\nsteps: [{tell: '{{ a }}{{ b }}{{ item.w }}'}]"
    path = write(tmp_path, study_yaml=study, base__first_yaml=base, base__rows_csv="w\n007\n")
    assert heard(play(path), "s") == ["13007"]


def test_studies_that_extend_each_other_are_refused(tmp_path):
    with pytest.raises(aschlab.StudyError, match="extends itself"):
        aschlab.load(write(tmp_path, study_yaml="extends: other", other_yaml="extends: study"))


def test_functions_and_item_functions_are_found_beside_the_study(tmp_path):
    code = "double = lambda n: 2 * n\nrows = lambda count: [{'n': n + 4} for n in range(count)]\n"
    study = (
        "functions: [mine:double]\nitems: {function: 'mine:rows', count: 2}\n"
        "seats: {s: {script: x}}\nsteps: [{tell: x}]\nmeasures: {m: '{{ double(item.n) }}'}"
    )
    assert list(run(write(tmp_path, study_yaml=study, mine_py=code), tmp_path / "run").trials["m"]) == [8, 10]


def test_factors_are_crossed_with_conditions_and_tables_show_labels(tmp_path):
    design = {"factors": {"size": {"small": 1, "large": 50}}, "conditions": [{"k": 2}, {"k": 3}]}
    trials = run(sketch([{"tell": "x"}], measures={"m": "{{ size * k }}"}, **design), tmp_path).trials
    assert trials[["size", "k", "m"]].to_numpy().tolist() == [
        ["small", 2, 2],
        ["small", 3, 3],
        ["large", 2, 100],
        ["large", 3, 150],
    ]


def test_set_reaches_into_lists_and_into_a_model_written_as_a_spec():
    with Loopback() as server:
        changes = {
            "steps.0.text": "New?",
            "models.subject.base_url": server.url,
            "models.subject.temperature": 0,
        }
        aschlab.load(sketch([{"ask": "subject", "text": "Old?"}]), "openai:test", set=changes).graph().invoke(
            {}
        )
    assert (server.requests[0].last, server.requests[0].body["temperature"]) == ("New?", 0)


def test_several_models_make_a_factor_and_like_follows_the_subject(tmp_path):
    with Loopback() as server:
        models = served(server, max_tokens=9) | {"cold": {"like": "subject", "temperature": 0}}
        study = sketch([{"ask": "subject"}, {"judge": "cold", "text": "?"}], models=models)
        trials = run(study, tmp_path, ["openai:a", "openai:b"]).trials
    assert list(trials["model"]) == ["openai:a", "openai:b"]
    sent = sorted((request.body["model"], request.body["temperature"]) for request in server.requests)
    assert sent == [("a", 0), ("a", 1), ("b", 0), ("b", 1)]


def test_a_model_setting_can_be_a_factor(tmp_path):
    with Loopback() as server:
        run(
            sketch(
                [{"ask": "subject"}], models=served(server, temperature="{{ t }}"), factors={"t": [0, 0.5]}
            ),
            tmp_path,
        )
    assert sorted(request.body["temperature"] for request in server.requests) == [0, 0.5]


@pytest.mark.parametrize(
    "name", ["ben_franklin", "debate_a", "milgram", "public_goods", "rumor_chain", "ultimatum"]
)
def test_the_sketches_run_as_written(name, tmp_path):
    result = run(Path(__file__).parent / "sketches" / f"{name}.yaml", tmp_path, "random", limit=3)
    assert set(result.trials["status"]) == {"done"}
    assert result.estimates["estimate"].notna().any()


def test_each_study_gets_the_modules_beside_itself_and_their_edits_are_noticed(tmp_path):
    study = "functions: [f:rate]\nseats: {s: {script: x}}\nsteps: [{set: {r: '{{ rate() }}'}}]"
    code = "from lib import rates\nrate = lambda: rates.R\n"

    def saved(name, rate):
        (tmp_path / name).mkdir(exist_ok=True)
        return write(tmp_path / name, study_yaml=study, f_py=code, lib__rates_py=f"R = {rate}\n")

    assert [play(saved(name, rate))["values"]["r"] for name, rate in [("a", 1), ("b", 2)]] == [1, 2]
    run(saved("a", 1), tmp_path / "run")
    with pytest.raises(aschlab.InputError, match="the code of rate"):
        run(saved("a", 333), tmp_path / "run")


def test_replacing_a_model_never_leaves_the_tables_naming_another(tmp_path):
    def study(factor):
        return sketch(
            [{"ask": "subject"}], models={"subject": f"{{{{ {factor} }}}}"}, factors={factor: ["openai:a"]}
        )

    with Loopback() as server:
        loaded = aschlab.load(study("model"), "openai:b", set={"models.subject.base_url": server.url})
        assert list(loaded.run(tmp_path, report=False).trials["model"]) == ["openai:b"]
    with pytest.raises(aschlab.InputError, match="wrong one"):
        aschlab.load(study("size"), "openai:b")


def test_an_address_and_a_key_stay_with_their_own_service(tmp_path):
    own = {"spec": "openai:a", "base_url": "http://127.0.0.1:1/v1", "api_key_env": "MINE", "max_tokens": 9}
    base = write(tmp_path, study_yaml=json.dumps(sketch([{"ask": "subject"}], models={"subject": own})))

    def settings(study, **levels):
        model = study.blueprint.roster.resolve(levels)["subject"]
        return model.base_url, model.api_key_env, model.max_tokens

    both = aschlab.load(base, ["openai:b", "mistral:c"])
    assert settings(both, model="openai:b") == (own["base_url"], "MINE", 9)
    assert settings(both, model="mistral:c") == (None, None, 9)
    assert settings(aschlab.load({"extends": str(base), "models": {"subject": "mistral:c"}})) == (
        None,
        None,
        9,
    )


@pytest.mark.parametrize(
    ("setting", "problem"),
    [
        ("custom: {extra: f:extra}", "custom.extra: This module never runs"),
        ("learning: true\n    memory: {encoder: m}", "learning: Learning happens between games"),
    ],
)
def test_a_setting_that_would_do_nothing_is_found_on_loading(tmp_path, setting, problem):
    seat = f"seats:\n  s:\n    model: m\n    modules: [profile]\n    {setting}\n"
    file = write(
        tmp_path, study_yaml=f"models: {{m: random}}\n{seat}steps: [{{ask: s}}]", f_py="extra = print"
    )
    with pytest.raises(aschlab.StudyError, match=rf"study\.yaml:6: seats\.s\.{problem}"):
        aschlab.load(file)
