"""`image` on tells and asks: who gets a picture, in which form, and where it is kept."""

import base64
import json
import zipfile

import pytest
from PIL import Image

import aschlab
from aschlab.core.errors import InputError, Stopped, StudyError
from aschlab.replication.archive import pack, unpack
from aschlab.replication.replay import Replay
from aschlab.results.preregistration import plan_of
from aschlab.study.loading import load_blueprint, source_from
from tests.loopback import Loopback
from tests.sketches import served, sketch

PAIR = {name: {"model": "subject", "profile": name} for name in ("ann", "bo")}
SHOW = [{"ask": "subject", "text": "What is this?", "image": "red.png"}]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for color in ("red", "blue"):
        Image.new("RGB", (300, 250), color).save(tmp_path / f"{color}.png")
    return tmp_path


def on_file(folder, study):
    (folder / "study.yaml").write_text(json.dumps(study))
    return aschlab.load(folder / "study.yaml")


def encoded(folder, color):
    return base64.b64encode((folder / f"{color}.png").read_bytes()).decode()


def test_a_picture_reaches_only_those_told_even_if_another_spells_its_mark(folder):
    steps = [
        {"tell": "Before."},
        {"tell": "Look.", "image": ["red.png", "blue.png"], "to": "ann"},
        {"ask": ["ann", "bo"]},
    ]
    with Loopback() as server:
        study = on_file(folder, sketch(steps, PAIR, models=served(server)))
        name = study.graph().invoke({})["events"][1]["images"][0]
        server.decide = lambda _: f"[image {name}]"
        study.graph().invoke({})
    ann, bo = server.requests[2:]
    assert ann.last == [
        {"type": "text", "text": "Before."},
        *(
            {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{encoded(folder, one)}"}}
            for one in ("red", "blue")
        ),
        {"type": "text", "text": "Look."},
    ]
    assert bo.last == f"Before.\nParticipant 1: [image {name}]"


def test_anthropic_gets_its_own_form_and_the_order_not_to_shrink_it(folder):
    with Loopback() as server:
        on_file(
            folder, sketch(SHOW, models=served(server, spec="anthropic:claude-haiku-4-5"))
        ).graph().invoke({})
    source = {"type": "base64", "media_type": "image/png", "data": encoded(folder, "red")}
    assert server.requests[0].last[0] == {
        "type": "image",
        "source": source,
        "transformations": {"oversized_image": "error"},
    }


def test_an_agents_modules_see_the_picture(folder):
    seats = {"subject": {"model": "subject", "modules": ["memory", "analysis", "response"]}}
    with Loopback() as server:
        on_file(
            folder,
            sketch([{"tell": "", "image": "red.png"}, {"ask": "subject"}], seats, models=served(server)),
        ).graph().invoke({})
    assert [encoded(folder, "red") in json.dumps(one.body) for one in server.requests] == [True, True]


@pytest.mark.parametrize("image", ["{{ color }}.png", "{{ files[color] }}"])
def test_a_picture_can_be_chosen_while_the_trial_is_played(folder, image):
    steps = [{"repeat": ["blue", "red"], "as": "color", "steps": [SHOW[0] | {"image": image}]}]
    study = sketch(steps, values={"files": {"red": "red.png", "blue": "blue.png"}})
    done = on_file(folder, study).run(folder / "run", report=False)
    shown = [(folder / "run/study" / name).read_bytes() for [name] in done.events["images"].dropna()]
    assert shown == [(folder / f"{color}.png").read_bytes() for color in ("blue", "red")]
    assert Replay(folder / "run").first_difference() is None


@pytest.mark.slow
def test_a_picture_is_stored_once_and_packed_and_reported(folder):
    (folder / "twin.png").write_bytes((folder / "red.png").read_bytes())
    items = [{"id": name, "file": f"{name}.png"} for name in ("red", "twin")]
    with Loopback() as server:
        study = sketch([SHOW[0] | {"image": "{{ item.file }}"}] * 2, items=items, models=served(server))
        done = on_file(folder, study).run(folder / "run")
    assert len(list((folder / "run/study").glob("*.png"))) == 1
    assert encoded(folder, "red") not in str(done.calls["request"].tolist())
    assert (folder / "run/report.html").read_text("utf-8").count(encoded(folder, "red")) == 1
    pack(folder / "run", folder / "run.zip")
    for file in folder.glob("*.png"):
        file.unlink()
    assert (
        sum(
            name.startswith("study/") and name.endswith(".png")
            for name in zipfile.ZipFile(folder / "run.zip").namelist()
        )
        == 1
    )
    assert Replay(unpack(folder / "run.zip", folder / "unpacked")).first_difference() is None


def test_an_edited_picture_changes_the_plan_and_stops_a_resume(folder):
    on_file(folder, sketch(SHOW)).run(folder / "run", report=False)
    before = plan_of(load_blueprint(source_from(folder / "study.yaml", None, {})))
    (folder / "red.png").write_bytes((folder / "blue.png").read_bytes())
    assert plan_of(load_blueprint(source_from(folder / "study.yaml", None, {})))["files"] != before["files"]
    with pytest.raises(InputError, match=r"the picture red\.png"):
        aschlab.load(folder / "study.yaml").run(folder / "run")


@pytest.mark.parametrize(
    ("spec", "tokens"), [("anthropic:claude-haiku-4-5", 300 * 250 / 750), ("openai:gpt-5.4", 10 * 8 * 1.2)]
)
def test_check_counts_a_pictures_tokens(folder, spec, tokens):
    counts = [
        on_file(folder, sketch([SHOW[0] | {"image": image}], models={"subject": spec}))
        .check()
        .usage[spec]
        .input_tokens
        for image in (None, "red.png")
    ]
    assert counts[1] - counts[0] == pytest.approx(tokens, abs=15)


def test_a_budget_reserves_for_pictures(folder):
    with Loopback() as server:
        models = served(server, price={"input": 1000, "output": 0})
        on_file(folder, sketch([SHOW[0] | {"image": None}], models=models)).run(
            folder / "a", max_cost=0.1, report=False
        )
        with pytest.raises(Stopped, match="max-cost"):
            on_file(folder, sketch(SHOW, models=models)).run(folder / "b", max_cost=0.1, report=False)
    assert len(server.requests) == 1


def test_check_refuses_a_blind_model_and_any_picture_that_would_be_shrunk(folder):
    with pytest.raises(InputError, match="cannot see pictures"):
        on_file(folder, sketch(SHOW, models={"subject": "deepseek:deepseek-chat"})).check()
    Image.new("RGB", (1500, 1500)).save(folder / "large.png")
    items = [{"id": str(n), "file": "large.png" if n == 250 else "red.png"} for n in range(400)]
    study = sketch(
        [SHOW[0] | {"image": "{{ item.file }}"}],
        items=items,
        models={"subject": "anthropic:claude-haiku-4-5"},
    )
    with pytest.raises(InputError, match=r"would shrink large\.png.* 1095 x 1095 or less"):
        on_file(folder, study).check()


@pytest.mark.parametrize(
    ("image", "seat", "message"),
    [
        ("green.png", {}, "There is no file"),
        ("study.yaml", {}, "not a whole PNG"),
        ("red.png", {"style": "completion"}, "need a chat"),
    ],
)
def test_check_finds_mistakes_in_pictures(folder, image, seat, message):
    with pytest.raises(StudyError, match=message):
        on_file(
            folder, sketch([SHOW[0] | {"image": image}], {"subject": {"model": "subject", **seat}})
        ).check()
