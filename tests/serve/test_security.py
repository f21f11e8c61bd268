"""What a browser may see and do, the monitor, the limits, and where platform ids stay."""

import json
import zipfile
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest
from websockets.exceptions import ConnectionClosed

from aschlab.replication.archive import pack, unpack
from aschlab.replication.replay import Replay
from aschlab.results.run import TABLES
from tests.serve.site import study, tree


def status(url, method="GET"):
    try:
        with urlopen(Request(url, method=method)) as reply:
            return reply.status
    except HTTPError as error:
        with error:
            return error.code


def closing_code(visitor):
    with pytest.raises(ConnectionClosed) as closed:
        while True:
            visitor.next()
    return closed.value.rcvd and closed.value.rcvd.code


def test_a_browser_gets_only_its_seats_view(serve):
    steps = [{"tell": "Your word is secret-{{ seat[-1] }}."}, tree(heard_by=[])]
    seats = {"member": {"count": 2, "human": True, "profile": "profile-{{ seat[-1] }}"}}
    site = serve(study(steps=steps, more={"seats": seats, "factors": {"arm": ["treated"]}}, seats=[]))
    visitors = [site.join(id="ann-id"), site.join(id="bo-id")]
    for visitor, answer in zip(visitors, ("Oak", "Elm"), strict=True):
        visitor.answer(answer)
    for visitor, other, answer in zip(visitors, visitors[::-1], ("Oak", "Elm"), strict=True):
        visitor.finish()
        got, screens = "".join(visitor.received), map(json.loads, visitor.received)
        own, theirs = ("1", "2") if "secret-1" in got else ("2", "1")
        texts = {line["text"] for screen in screens for line in screen.get("lines", ())}
        assert texts <= {f"Your word is secret-{own}.", "Which tree?", answer} and f"profile-{own}" in got
        hidden = [f"secret-{theirs}", f"profile-{theirs}", other.token, "treated", "-id", "member"]
        assert [word for word in hidden if word in got] == []


def test_one_participant_cannot_answer_for_another(serve):
    site = serve(study(2))
    ann, bo = site.join(), site.join()
    bo.send("answer", **ann.message("Elm"), person="P1", token=ann.token[:-1]).answer("Oak")
    ann.finish(), bo.finish()
    assert site.run().answers["value"].tolist() == ["Oak", "Oak"]


def test_a_token_is_long_and_an_altered_one_opens_no_seat(serve):
    site = serve(study())
    ann, bo = site.join(), site.join()
    serial, signature = ann.token.split(".")
    assert len(serial) == len(signature) == 32
    for forged in (
        serial,
        f"{serial}.{'0' * 32}",
        f"{serial}.{bo.token.split('.')[1]}",
        "P1",
        ["P1"],
        "\ud800",
    ):
        assert site.visit(token=forged).screen["page"] == "consent"


def test_the_monitor_needs_its_secret_and_shows_who_is_where(serve):
    site = serve(study(2, more={"factors": {"arm": ["a", "b"]}}, drop_out="go_on", codes={"removed": "OUT"}))
    ann, bo, _ = site.join(id="ann"), site.join(id="bo"), site.join(id="cy")
    ann.answer("Oak"), bo.asked()
    for guess in (ann.token, *ann.token.split("."), "0" * 32):
        assert [status(f"{site.link}monitor/{guess}{path}") for path in ("", "/state")] == [404, 404]
        assert status(f"{site.link}monitor/{guess}/remove/P2", "POST") == 404
    assert status(f"{site.link}page/..%2Fwording.yaml") == status(f"{site.link}private/secret") == 404
    assert (status(site.monitor), status(f"{site.monitor}/remove/P2")) == (200, 405)
    state = site.state()
    assert [(one["platform_id"], one["where"]) for one in state["people"]] == [
        ("ann", "waiting, item 1 of 1"), ("bo", "answering, item 1 of 1"), ("cy", "lobby"),
    ]  # fmt: skip
    assert sorted((cell["playing"], cell["planned"]) for cell in state["cells"]) == [(0, 4), (1, 4)]
    site.remove("P2")
    assert bo.until(page="ended")["code"] == "OUT"
    assert ann.finish()["title"] == "Thank you"
    site.until(lambda state: sum(cell["done"] for cell in state["cells"]) == 1)
    assert site.monitor.rpartition("/")[2] not in "".join(ann.received)


def test_a_page_that_breaks_a_limit_is_closed_and_keeps_its_seat(serve):
    site = serve(study())
    token = site.join().token
    for message, code in (("x" * 70_000, 1009), ("[1]", 1008), (b"\x00", 1008), ("[" * 50_000, 1008)):
        (visitor := site.visit(token=token)).socket.send(message)
        assert closing_code(visitor) in (code, None)  # the system may drop the last frame with the connection
    flooding = site.visit(token=token)
    with pytest.raises(ConnectionClosed):
        for _ in range(1_000):
            flooding.send("continue")
        flooding.until(page="ended")
    assert site.visit(token=token).finish()["title"] == "Thank you"


def test_waiting_participants_and_open_pages_are_limited(serve):
    site = serve(study(2, most_waiting=2))
    ann, bo = site.join(), site.visit()
    assert site.visit().screen["title"] == "Many people are waiting"
    bo.send("consent").send("ready").asked()
    assert site.visit().screen["page"] == "consent"
    assert [site.visit(token=ann.token).screen["page"] for _ in range(5)] == ["room"] * 4 + ["notice"]


def test_platform_ids_stay_out_of_the_data_the_report_and_the_pack(serve, tmp_path):
    link = {"id": "5f3a9c0de1b2a40017c8d9e2", "study": "study-77aa", "session": "session-88bb"}
    site = serve(study())
    (visitor := site.join(**link)).finish()
    run = site.run()
    secrets = [*link.values(), *visitor.token.split("."), (run.folder / "private" / "secret").read_text()]
    assert f"P1,{','.join(link.values())}" in (run.folder / "private" / "platform-ids.csv").read_text()
    pack(run.folder, archive := tmp_path / "people.zip")
    with zipfile.ZipFile(archive) as packed:
        assert {"report.html", "participants.jsonl"} <= set(packed.namelist())
        shared = [packed.read(name) for name in packed.namelist()]
    shared += [
        file.read_bytes()
        for file in run.folder.rglob("*")
        if file.is_file() and "private" not in file.relative_to(run.folder).parts
    ]
    shared += [getattr(run, table).to_csv().encode() for table in TABLES]
    assert [secret for secret in secrets if any(secret.encode() in one for one in shared)] == []
    assert Replay(unpack(archive, tmp_path / "unpacked")).first_difference() is None
