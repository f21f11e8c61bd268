"""Simulated participants in Chromium."""

import json
import re

import pytest

from aschlab.configs.asch.cards import cards
from tests.chromium import chromium, expect
from tests.loopback import Loopback
from tests.serve.proxy import behind_https
from tests.serve.site import Command, study, tree
from tests.sketches import served

pytestmark = pytest.mark.slow

MARKUP = "<img src=x onerror=\"document.title='ran'\"><b>bold</b> {{ 7*7 }}"
PHONE = {"width": 360, "height": 640}
AVALON = {
    "name": "table",
    "game": {"rules": "avalon", "players": 5},
    "seats": {"good": {"bot": "rule_based"}, "evil": {"bot": "rule_based"}},
    "measures": {"good_won": {"per": "game", "value": "{{ game.winner == 'good' }}"}},
    "people": {"delay": [0, 0]},
}


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=60_000)
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser):
    """Opens a link in a browser of its own. `received` has every frame, and `fetched` every response."""
    contexts, errors = [], []

    def open_page(link, **options):
        contexts.append(browser.new_context(reduced_motion="reduce", **options))
        page = contexts[-1].new_page()
        page.received, page.fetched = [], []
        page.on("pageerror", errors.append)
        page.on("dialog", lambda dialog: dialog.accept())
        page.on("response", lambda response: page.fetched.append(response))
        page.on(
            "websocket", lambda socket: socket.on("framereceived", lambda text: page.received.append(text))
        )
        page.goto(link)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


def press(page, name):
    page.get_by_role("button", name=name).press("Enter")


def enter(page):
    press(page, "I agree")
    press(page, "I am ready")
    return page


def move(page):
    """Make some legal move if it is this page's turn, and say whether it was."""
    if page.get_by_role("button", name="Continue").count():
        press(page, "Continue")
        expect(page.get_by_role("button", name="Continue")).to_have_count(0)
        return True
    if not (form := page.query_selector("form.card")):
        return False
    if boxes := form.query_selector_all("[type=checkbox]"):
        for box in boxes[: int(form.query_selector("fieldset .hint").inner_text().strip("Chose ."))]:
            box.press("Space")
    elif radio := form.query_selector("label:has-text('approve') input") or form.query_selector(
        "[type=radio]"
    ):
        radio.press("Space")
    else:
        form.query_selector("textarea").fill("I trust the leader.")
    form.query_selector("button").press("Enter")
    form.wait_for_element_state("hidden")
    return True


def play(pages, until=lambda page: page.locator("#code").count()):
    for _ in range(3_000):
        if all(map(until, pages)):
            return
        if not any([move(page) for page in pages]):  # noqa: C419
            pages[0].wait_for_timeout(20)
    pytest.fail("The game does not end.")


def test_optional_fields_may_stay_empty_and_a_pick_may_be_short(serve, visit):
    fields = {
        "to": {"choice": ["Oak", "Elm"], "optional": True},
        "gift": {"number": {}, "optional": True},
        "note": {"optional": True},
        "team": {"pick": {"from": ["Ann", "Bo", "Cy"], "count": [1, 3]}},
    }
    site = serve(study(steps=[{"ask": "member", "text": "Well?", "fields": fields}], more={"measures": {}}))
    page = enter(visit(f"{site.link}?PROLIFIC_PID=id1"))
    expect(page.get_by_text("Choose 1 to 3.")).to_be_visible()
    for label in ("Oak", "No answer", "Bo"):
        page.get_by_label(label, exact=True).check()
    press(page, "Send")
    expect(page.get_by_text("Choose 1 to 3.")).to_have_count(0)
    while not page.get_by_text("You have finished").count():
        move(page)
    assert site.run().answers["value"].tolist() == [{"to": None, "gift": None, "note": None, "team": ["Bo"]}]


def test_three_people_and_two_models_finish_a_group_study(serve, visit):
    fields = {
        "sure": {"scale": [1, 5], "labels": {1: "Not at all", 5: "Entirely"}},
        "gift": {"number": {"min": 0, "max": 10, "whole": True}},
        "team": {"pick": {"from": ["Ann", "Bo", "Cy"], "count": 2}, "rotate": False},
    }
    steps = [
        {"ask": "member", "text": "Say hello.", "order": "together"},
        tree(),
        {
            "ask": ["member_1", "member_2", "member_3"],
            "text": "Last.",
            "fields": fields,
            "order": "together",
            "save": "last",
        },
        {"tell": "That was all."},
    ]
    check = [{"text": "How many trees?", "choice": ["One", "Two"], "correct": "Two"}]
    with Loopback(lambda request: "Elm" if "Which tree?" in request.text else "Hello from a model.") as model:
        site = serve(
            study(
                5,
                steps,
                {"models": served(model)},
                seats=steps[2]["ask"],
                check=check,
                codes={"finished": "DONE"},
                delay=[0.05, 0.1],
            )
        )
        pages = [visit(f"{site.link}?PROLIFIC_PID=id{n}", viewport=PHONE) for n in range(3)]
        for number, page in enumerate(pages, start=1):
            press(page, "I agree")
            page.get_by_label("Two").check()
            press(page, "I am ready")
            if number < 3:
                expect(page.get_by_text(f"{number} of 3 are here")).to_be_visible()

        pages[0].get_by_label("Your answer").fill(MARKUP)
        pages[0].reload()
        expect(pages[0].get_by_label("Your answer")).to_have_value(MARKUP)
        pages[0].context.set_offline(True)
        expect(pages[0].get_by_text("The connection is lost")).to_be_visible()
        press(pages[0], "Send")
        pages[0].context.set_offline(False)
        for page in pages[1:]:
            expect(page.get_by_label("Your answer")).to_be_focused()
            for key in ("H", "i", "Tab", "Enter"):
                page.keyboard.press(key)
        for page in pages:
            expect(page.get_by_text(MARKUP)).to_be_visible()
            expect(page.get_by_text("Hello from a model.")).to_have_count(2)
            assert page.locator("main img").count() == 0
            page.get_by_label("Oak").press("Space")
            page.keyboard.press("Enter")
        for page in pages:
            expect(page.get_by_label("Not at all")).to_be_focused()
            expect(page.get_by_text("Last.", exact=True)).to_be_in_viewport()
            assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
            for key in ("ArrowDown", "Tab", "7", "Tab", "Space", "Tab", "Space", "Enter"):
                page.keyboard.press(key)
        for page in pages:
            press(page, "Continue")
            expect(page.locator("#code")).to_have_text("DONE")
            expect(
                page.get_by_text("Played by an AI language model: Participant 4, Participant 5")
            ).to_be_visible()
        assert any(MARKUP in request.text for request in model.requests)
    run = site.run()
    last = run.answers.query("name == 'last'")["value"]
    assert [(one["sure"], one["gift"], len(one["team"])) for one in last] == [(2, 7, 2)] * 3
    assert run.estimates[["played_by", "n", "estimate"]].to_numpy().tolist() == [
        ["people", 3, 1],
        ["models", 2, 0],
    ]


def test_a_person_plays_avalon_against_bots_and_no_response_holds_anothers_secret(serve, visit):
    site = serve(AVALON | {"people": {"delay": [0, 0], "seats": ["Loyal Servant"]}})
    page = enter(visit(site.link, viewport=PHONE))
    expect(page.get_by_label("Your answer")).to_be_attached()
    bar, rules = (part.bounding_box() for part in (page.locator(".bar"), page.get_by_text("This is Avalon")))
    assert bar["y"] + bar["height"] <= rules["y"] < PHONE["height"] / 2
    play([page])
    expect(page.get_by_text("Played by a computer program")).to_be_visible()
    files = [response.text() for response in page.fetched]
    run = site.run()
    record = run.transcript(run.trials["trial"][0])
    [me] = [seat for seat, one in record["seats"].items() if one["player"] == "human"]
    mine = {event["text"] for event in record["events"] if me in event["audience"]}
    secrets = {event["text"] for event in record["events"] if event["text"]} - mine
    assert sum("Your secret role" in text for text in secrets) == 4 and any(
        "In the night" in text for text in secrets
    )

    screens = list(map(json.loads, page.received))
    assert {line["text"] for screen in screens for line in screen.get("lines", ())} == mine - {""}
    besides = json.dumps([screen | {"lines": None} for screen in screens]) + "".join(files)
    besides = re.sub(r"Score: good \d, evil \d", "", besides)
    assert [
        word for word in ("Merlin", "Morgana", "Assassin", "Percival", "evil", "player_") if word in besides
    ] == []
    assert {key for screen in screens for line in screen.get("lines", ()) for key in line} == {
        "speaker",
        "text",
        "own",
    }
    panel = [screen["panel"] for screen in screens if "ask" in screen][-1]
    assert panel.startswith("Your role: Loyal Servant (good).\nScore: good ") and "Quest 1, team of" in panel
    assert run.measures["value"].notna().all()


def test_the_server_is_killed_mid_game_and_everyone_goes_on(tmp_path, visit):
    (file := tmp_path / "table.yaml").write_text(json.dumps(AVALON))
    arguments = (tmp_path / "people", file, "--people", "evil")
    with Command(*arguments) as first:
        pages = [enter(visit(first.link)) for _ in range(2)]
        play(pages, until=lambda page: page.get_by_text("Fail cards:").count())
        first.process.kill()
        for page in pages:
            expect(page.get_by_text("The connection is lost")).to_be_visible()
        before = [page.get_by_role("log").inner_text() for page in pages]
    with Command(*arguments) as second:
        assert second.monitor == first.monitor
        for page, text in zip(pages, before, strict=True):
            expect(page.get_by_text("The connection is lost")).to_be_hidden()
            expect(page.get_by_role("log")).to_contain_text(text, use_inner_text=True)
        play(pages)
        run = second.run()
    assert run.trials["status"].tolist() == ["done"]
    assert run.participants["ending"].tolist() == ["finished"] * 2
    assert set(run.answers["status"]) == {"valid"}


def test_a_drop_out_and_an_expired_lobby_end_as_declared(serve, visit):
    codes = {"no_partner": "ALONE", "removed": "OUT", "left": "LEFT", "partner_left": "PARTNER"}
    site = serve(study(3, lobby_seconds=0.5, codes=codes))
    expect(enter(visit(site.link)).locator("#code")).to_have_text("ALONE")
    site.stop()

    site = serve(study(3, codes=codes, drop_out="end"))
    leaver, removed, stayer = pages = [visit(site.link) for _ in range(3)]
    for page in pages:
        enter(page)
    expect(leaver.get_by_text("Which tree?")).to_be_visible()
    press(leaver, "Leave the study")
    press(visit(site.monitor), "Remove P3")
    play([stayer])
    for page, code in ((leaver, "LEFT"), (removed, "OUT"), (stayer, "PARTNER")):
        expect(page.locator("#code")).to_have_text(code)
    assert site.run().trials["status"].tolist() == ["invalid"]


def test_a_person_sees_a_picture_and_fills_in_only_the_action_that_they_choose(serve, visit):
    actions = {
        "like": {"fields": {"post": {"choice": ["Oak", "Elm"]}}},
        "send_note": {"description": "Only one person reads it.", "fields": {"words": "text"}},
    }
    ask = {"ask": "member", "text": "Well?", "image": cards()[0]["card"]["easy"], "actions": actions}
    site = serve(study(steps=[ask], more={"measures": {}}))
    page = enter(visit(f"{site.link}?PROLIFIC_PID=id1"))
    expect(page.get_by_role("img")).to_have_js_property("naturalWidth", 512)
    page.get_by_label("Like").check()
    expect(page.get_by_label("Oak")).to_be_visible()
    page.get_by_label("Send note").check()
    expect(page.get_by_label("Oak")).to_have_count(0)
    page.get_by_label("Words").fill(MARKUP)
    page.get_by_role("button", name="Send").click()
    expect(page.get_by_text("You have finished")).to_be_visible()
    site.stop()
    assert site.run().answers["value"].tolist() == [{"action": "send_note", "words": MARKUP}]


def test_a_paid_german_game_on_a_phone_by_keyboard_behind_https_under_a_prefix(serve, visit, tmp_path):
    ask = {"ask": "member", "text": "Wie viel?", "number": {"min": 0}, "order": "together", "save": "gabe"}
    steps = [{"tell": "Eine Regel.\n" * 40}, {"set": {"summe": 0}, "for": "member"}]
    steps += [
        {"repeat": 2, "steps": [ask, {"set": {"summe": "{{ summe[seat] + gabe[seat] }}"}, "for": "member"}]}
    ]
    more = {"language": "de", "measures": {}, "panel": "Summe: {{ summe[seat] }} " + "<b>"}
    words = {"bonus": "Dein Bonus: {amount} € <i>"}
    site = serve(study(2, steps, more, bonus="{{ summe[seat] / 100 }}", words=words))
    with behind_https(site.link, tmp_path) as link:
        page = visit(f"{link}?PROLIFIC_PID=anna", viewport=PHONE, ignore_https_errors=True)
        expect(page.locator("html")).to_have_attribute("lang", "de")

        def keys(*pressed):
            for key in pressed:
                page.keyboard.press(key) if key in (
                    "Tab",
                    "Enter",
                    "Shift+Tab",
                    "Control+a",
                ) else page.keyboard.type(key)

        expect(page.get_by_role("heading", name="Bevor du beginnst")).to_be_focused()
        page.evaluate("window.confirm = (text) => { window.asked = text; return false }; null")
        keys("Tab", "Tab", "Enter")
        assert page.evaluate("window.asked").startswith("Teilnahme ablehnen?")
        keys("Shift+Tab", "Enter")
        expect(page.get_by_role("heading", name="Anleitung")).to_be_focused()
        keys("Tab", "Enter")
        other = site.join(id="ben")

        expect(page.get_by_label("Deine Antwort")).to_be_focused()
        expect(page.get_by_text("Die Uhr läuft noch nicht")).to_be_in_viewport()
        keys("7.50", "Enter")
        expect(page.get_by_text("Bitte schreibe die Zahl so")).to_be_visible()
        expect(page.locator(".clock")).to_be_in_viewport()
        keys("Control+a", "7,50", "Enter")
        expect(page.get_by_text("Du hast geantwortet: 7,5")).to_be_in_viewport()
        expect(page.get_by_text("Andere antworten noch")).to_be_visible()
        other.answer("1")

        expect(page.get_by_label("Deine Antwort")).to_be_focused()
        for part in (
            page.locator(".clock"),
            page.get_by_text("Summe: 7.5 <b>"),
            page.get_by_label("Deine Antwort"),
        ):
            expect(part).to_be_in_viewport(ratio=1)
        assert page.evaluate("scrollY") > PHONE["height"]
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
        keys("1.500")
        expect(page.get_by_text("Gelesen als 1500")).to_be_visible()
        keys("Enter")
        other.finish(lambda screen: "1")
        expect(page.get_by_role("button", name="Weiter")).to_be_focused()
        keys("Enter")
        expect(page.locator("#bonus")).to_have_text("Dein Bonus: 15,08 € <i>")

        monitor = visit(site.monitor.replace(site.link, link), ignore_https_errors=True)
        expect(monitor.get_by_role("heading")).to_have_text(
            ["Monitor: trees", "Participants", "Trials by cell", "Completion codes"]
        )
        expect(monitor.get_by_role("link")).to_have_text(link)
        expect(monitor.get_by_role("row").filter(has_text="anna")).to_contain_text("15.08")
    assert site.run().answers.query("person == 'P1'")["value"].tolist() == [7.5, 1500]


def test_a_person_plays_werewolf_with_their_role_and_the_votes_in_sight(serve, visit):
    bots = {"bot": "random"}
    game = {"rules": "werewolf", "series": 1, "talk": 2, "rounds": 3}
    source = {"name": "village", "game": game, "seats": {"players": bots}}
    site = serve(source | {"people": {"seats": ["Seer"], "delay": [0, 0]}})
    page = enter(visit(site.link, viewport=PHONE))
    expect(page.get_by_role("region")).to_contain_text("Your role: Seer.")
    play([page])
    expect(page.get_by_text("You have finished")).to_be_visible()
    asked = [screen for screen in map(json.loads, page.received) if "ask" in screen]
    assert all(
        "speak next" in one["lines"][-1]["text"] for one in asked if one["ask"]["control"]["kind"] == "scale"
    )
    [peek] = [line["text"] for line in asked[-1]["lines"] if " is with the " in line["text"]][:1]
    assert peek in asked[-1]["panel"] and "Votes on day 1: Player" in asked[-1]["panel"]
    assert all("wolf:" not in one["panel"] for one in asked)
    assert site.run().trials["status"].tolist() == ["done"]
