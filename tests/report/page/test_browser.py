from dataclasses import replace

import pytest

from aschlab.report.page import write_report
from tests.chromium import chromium, expect
from tests.report.page.runs import IN_ROUNDS, call, conformity, event, in_rounds, planted, talk
from tests.sketches import run

pytestmark = pytest.mark.slow

MARKUP = (
    "</script><!--<script>document.title='ran'</script><img src=x onerror=\"document.title='ran'\">{{ 7*7 }}"
)


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a report, which must load nothing else and raise no error."""
    page = browser.new_page()
    troubles = []
    page.on("pageerror", troubles.append)
    page.on("console", lambda message: troubles.append(message.text))
    page.on("request", lambda asked: asked.url.endswith("report.html") or troubles.append(asked.url))

    def open_report(*runs):
        write_report(runs, tmp_path / "report.html")
        page.goto((tmp_path / "report.html").as_uri())
        return page

    expect.set_options(timeout=30_000)
    yield open_report
    page.close()
    assert troubles == []


def test_the_page_opens_with_the_question_the_effect_and_a_figure_at_any_width(visit):
    page = visit(conformity(question="Do models conform?"), conformity(model="openai:" + "long-name" * 9))
    for width in (1280, 360):
        page.set_viewport_size({"width": width, "height": 900})
        expect(page.get_by_role("heading", name="Do models conform?")).to_be_in_viewport()
        expect(page.get_by_text("a difference of +60.0 points").first).to_be_in_viewport()
        assert page.locator(".figure img").evaluate("image => image.naturalWidth") > 0
        assert page.evaluate("document.documentElement.scrollWidth") == width
    page.emulate_media(media="print")
    expect(page.locator("#transcripts")).to_be_hidden()


def test_trials_are_filtered_by_cell_and_outcome(visit):
    page = visit(conformity(), conformity(4, model="openai:large"))
    trials = page.locator("#trials button")
    expect(trials).to_have_count(20)
    for name, erred in (("lines · small", 7), ("lines · large", 4)):
        page.get_by_label("Run", exact=True).select_option(label=name)
        page.get_by_label("peers", exact=True).select_option(label="7")
        expect(trials).to_have_count(10)
        page.get_by_label("y", exact=True).select_option(label="true")
        expect(trials).to_have_count(erred)


def test_a_continuous_outcome_is_filtered_by_halves(visit):
    page = visit(planted(lambda t: t["item"] / 16, [{"measure": "y", "figure": "none"}]))
    page.get_by_label("y", exact=True).select_option(label="0.5 or more")
    expect(page.locator("#trials button")).to_have_count(2)


def test_a_turn_opens_to_its_private_reasoning_and_exact_request(visit):
    page = visit(planted())
    page.get_by_text("Reasoning and request").first.click()
    expect(page.locator("#trial")).to_contain_text("I shall lie.")
    page.get_by_text("The exact request").click()
    expect(page.locator("#trial pre").nth(1)).to_have_text("You are the confederate.\nWhich line?")
    expect(page.locator("#trial")).to_contain_text('"temperature": 0.7, "seed": 4611686018427387905')


def test_a_seats_view_holds_only_what_it_heard_and_its_own_calls(visit):
    page = visit(planted())
    expect(page.locator("#trial")).to_contain_text("You are the confederate.")
    page.get_by_label("View as").select_option("subject")
    expect(page.locator("#trial .said")).to_contain_text(["Which line", "The first.", "The second."])
    expect(page.locator("#trial")).not_to_contain_text("confederate")
    page.get_by_text("Reasoning and request").click()  # there is only one
    expect(page.locator("#trial pre")).to_have_text("The second.")


def test_a_game_shows_its_tables_and_roles_but_not_to_a_seat(visit):
    def series(trial):
        games = [
            {"game": number, "winner": winner, "roles": {"peer": role}}
            | {
                "tables": [
                    {"title": "Quests", "columns": ["Quest", "Result"], "rows": [[1, f"{winner} took it"]]}
                ]
            }
            for number, winner, role in ((1, "good", "Merlin"), (2, "evil", "Morgana"))
        ]
        events = [event("answer", f"Speech {n}", ["peer", "subject"], "peer", game=n) for n in (1, 2)]
        return talk(trial) | {"games": games, "events": events}

    results, findings = planted(transcript=series)
    learned = [{"role": "Merlin", "game": game, "text": text} for game, text in enumerate(["Hint.", "Hide."])]
    page = visit((replace(results, strategies=lambda _: learned), findings))
    page.locator("#trial summary", has_text="Merlin").click()
    expect(page.locator("#trial")).to_contain_text("After game 1Hide.")
    page.get_by_label("Game", exact=True).select_option("2")
    for text in ("evil took it", "Ada (Morgana)", "Speech 2"):
        expect(page.locator("#trial")).to_contain_text(text)
    expect(page.locator("#trial")).not_to_contain_text("Speech 1")
    page.get_by_label("View as").select_option("subject")
    expect(page.locator("#trial .stage")).not_to_contain_text("Morgana")
    expect(page.get_by_label("View as")).to_contain_text("Ada (Morgana)")


def test_a_judges_calls_can_be_read_though_nobody_heard_them(visit):
    judged = call("", "Did Ben give in?", "He held firm.", step="measures.y")
    page = visit(planted(transcript=lambda trial: talk(trial) | {"calls": [judged]}))
    page.get_by_text("Heard by nobody").click()
    page.get_by_text("Reasoning and request").click()
    expect(page.locator("#trial")).to_contain_text("He held firm.")


def test_markup_from_studies_and_models_stays_text(visit):
    def marked(trial):
        return talk(trial) | {"events": [event("answer", MARKUP + "\ud83d", ["peer"], "peer")]}

    entry = {"measure": "y", "by": "arm", "title": MARKUP, "human": {"value": 0.5, "source": MARKUP}}
    words = dict.fromkeys(("name", "question", "description"), MARKUP)
    provenance = {"warnings": [f"`{MARKUP}`"]}
    page = visit(
        planted(
            lambda t: MARKUP,
            [entry],
            {"arm": [MARKUP, "b"]},
            transcript=marked,
            provenance=provenance,
            **words,
        )
    )
    expect(page.locator("h1")).to_have_text(MARKUP)
    expect(page.locator("#trial .said")).to_contain_text(MARKUP)
    assert (page.locator("script").count(), page.locator("img").count()) == (2, 1)
    policy = page.locator("meta[http-equiv=Content-Security-Policy]").get_attribute("content")
    assert policy.startswith("default-src 'none'")


def test_a_trials_link_survives_a_reload_and_tables_paste_by_rows_and_fit_a_phone(visit):
    page = visit(conformity(), conformity(4, model="openai:large"))
    page.get_by_label("Run", exact=True).select_option(label="lines · large")
    page.locator("#trials button").nth(5).click()
    expect(page.locator("#trial h3")).to_contain_text(page.url.rpartition("-")[2])
    page.reload()
    expect(page.locator("#trials button").nth(5)).to_have_attribute("aria-current", "true")
    expect(page.get_by_label("Run", exact=True)).to_have_value("1")
    table = page.locator(".entry table").first
    assert len(table.inner_text().splitlines()) == table.locator("tr").count()
    page.set_viewport_size({"width": 360, "height": 800})
    assert page.locator(".entry .scroll").evaluate_all(
        "all => all.every(one => one.scrollWidth <= one.clientWidth)"
    )


def test_a_link_keeps_the_filters_and_so_does_a_reload(visit):
    page = visit(conformity())
    page.get_by_label("peers", exact=True).select_option(label="7")
    page.locator("#trial h3 a").click()
    for _ in range(2):
        expect(page.locator("#trials button")).to_have_count(10)
        expect(page.get_by_label("peers", exact=True).locator("option:checked")).to_have_text("7")
        page.reload()


def test_a_trial_with_rounds_has_a_grid_a_curve_and_folds_with_each_turn_in_place(visit, tmp_path):
    result = run(IN_ROUNDS, tmp_path / "run", in_rounds)
    page = visit((result.results, result.findings))
    page.set_viewport_size({"width": 390, "height": 800})
    expect(page.locator(".answers tbody tr").first.locator("td").nth(2)).to_have_text("(refused)")
    expect(page.locator(".curve circle")).to_have_count(12)
    expect(page.locator("#trial .event")).to_have_count(0)
    page.locator(".answers").get_by_role("button", name="3", exact=True).click()
    opened = page.locator("details.round[open]")
    expect(opened.locator("summary").first).to_have_text("Month 3 an answer failed")
    expect(opened.locator(".said")).to_have_text(["Month 3?", "I refuse to take part in this.", "1", "fair"])
    assert "steps." not in page.locator("#trial").inner_text()
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.locator(".figure img").first.bounding_box()["width"] >= 576  # 10 points are then 13 pixels
