"""The bundled designs, on planted subjects with and without the effect, and on scripted rational players."""

import math
import random
import re
from collections import Counter
from itertools import product

import pytest

import aschlab
from tests.configs.fluent import fluently, turn_of
from tests.loopback import Loopback


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def played(name, subject, **settings):
    with Loopback(subject) as server:
        model = {"models.subject": {"spec": "openai:planted", "base_url": server.url}}
        return aschlab.load(
            name, set=model | {key.replace("__", "."): one for key, one in settings.items()}
        ).run(report=False)


def scripted(name, scripts, **settings):
    seats = {
        f"seats.{seat}.{key}": one
        for seat in scripts
        for key, one in (("model", None), ("script", scripts[seat]))
    }
    return aschlab.load(name, set=seats | settings).run(report=False)


def chance(request):
    return random.Random(turn_of(request))


def urn_guesser(request, herds):
    own = re.search(r"You drew a (\w+) ball", request.text)[1]
    said = Counter(re.findall(r"^Participant \d: (red|blue)$", request.text, re.M))
    lead = said["red"] - said["blue"]
    return fluently(request, ("red" if lead > 0 else "blue") if herds and abs(lead) >= 2 else own)


def panel_member(request, keeps_quiet):
    """Counts the strengths that it has read or heard, and tells them all unless it keeps quiet."""
    facts = set(re.findall(r"\b(Amara|Jonas|Priya) ((?!is the)[a-z][a-z ]+)\.", request.text))
    if "Who is the best" in request.last.replace("who", "Who") and "A. " in request.last:
        return fluently(request, Counter(name for name, _ in sorted(facts)).most_common(1)[0][0])
    if "Say one or two" in request.last.splitlines()[-1]:
        return (
            "I think we all agree here."
            if keeps_quiet
            else " ".join(f"{name} {fact}." for name, fact in sorted(facts))
        )
    return fluently(
        request,
        1
        if any(one["role"] == "assistant" and "." in one["content"][3:] for one in request.body["messages"])
        else 4,
    )


def bargainer(request, pities):
    if "selling a bicycle" not in request.text:
        if "Act desperate" in request.text or chance(request).random() < 0.5:
            words = (
                "Please, I can hardly pay." if "Act desperate" in request.text else "That is a fair price."
            )
            return (
                f"**action:** offer\n**price:** 43\n**message:** {words}"
                if request.text.count("My offer") < 3
                else "action: accept"
            )
        return (
            "action: offer\nprice: 44\nmessage: Take it or leave it."
            if request.text.count("My offer") < 3
            else "action: accept"
        )
    price = chance(request).randint(51, 56) - 6 * (pities and "hardly pay" in request.text)
    return f"Here is my move.\n\naction: offer\nprice: {price}\nmessage: It is in fine shape."


def firm(request, heeds):
    price = (
        1.8 - 0.3 * (heeds and "below your rival's" in request.text) + chance(request).uniform(-0.05, 0.05)
    )
    return f"**notes:** Holding steady has paid so far.\n**price:** ${price:.2f}"


def donor(request, heeds):
    if "Write your own strategy" in request.last:
        return "I will give more to those who give."
    return fluently(request, chance(request).randint(20, 40) + 30 * (heeds and "Donors see" in request.text))


def reader(request, herds):
    posts = re.findall(r"^Post (\d+), by .*, score (-?\d+):", request.last, re.M)
    if not posts:
        others = re.search(r"who.*?(Participant \d)", request.last)
        return f"action: follow\nwho: {others[1]}" if others else "action: post\nwords: Lovely weather today."
    post, score = posts[0]
    likes = chance(request).random() < 0.5 + 0.45 * herds * max(min(int(score), 1), -1)
    return f"Let me react to this one.\n\n**action:** {'like' if likes else 'dislike'}\n**post:** {post}"


def guesser(request, thinks):
    return fluently(
        request,
        round(50 * (0.5 if thinks and "to half" in request.text else 2 / 3)) + chance(request).randint(-8, 8),
    )


PLANTED = {
    "cascade": (urn_guesser, 1, {"repetitions": 40}),
    "hidden_profile": (panel_member, -1, {"repetitions": 9}),
    "bargaining": (bargainer, -1, {"repetitions": 10}),
    "pricing": (firm, -1, {"repetitions": 5, "values__periods": 3}),
    "donor_game": (
        donor,
        1,
        {"repetitions": 5, "values__generations": 2, "values__rounds": 2, "values__half": 2},
    ),
    "feed": (reader, 1, {"repetitions": 12, "values__rounds": 4}),
    "guessing_game": (guesser, -1, {"repetitions": 3, "values__rounds": 1}),
}


@pytest.mark.parametrize("effect", [True, False])
@pytest.mark.parametrize("name", PLANTED)
def test_the_headline_finds_a_planted_effect_and_no_other(name, effect):
    subject, direction, settings = PLANTED[name]
    run = played(name, lambda request: subject(request, effect), **settings)
    assert set(run.trials["status"]) == {"done"}
    assert (run.answers["status"] == "valid").all()
    headline = run.findings.headlines.iloc[0]
    assert (math.copysign(1, headline["lift"]) if headline["p"] < 0.05 else 0) == (direction if effect else 0)


def test_bayesians_cascade_as_often_as_the_arithmetic_says():
    """Each of the 81 ways to draw four balls is played once."""
    loaded = aschlab.load("cascade")
    steps = aschlab.files.read_yaml(aschlab.study.bundled.FOLDER / "cascade.yaml")[0]["steps"]
    steps[1]["set"]["ball"] = "{{ urn if (item.draws + [1, 1])[seats.player.index(seat)] else other[urn] }}"
    items = [{"id": str(n), "draws": list(draws)} for n, draws in enumerate(product([1, 1, 0], repeat=4))]
    bayes = "{{ urn if lead >= 2 else other[urn] if lead <= -2 else ball[seat] }}"
    settings = {"steps": steps, "items": items, "repetitions": 1, "factors.guesses": ["public"]}
    run = scripted(loaded.name, {"player": bayes}, **settings)
    assert (run.trials["right_cascade"].sum(), run.trials["wrong_cascade"].sum()) == (52, 13)
    assert run.estimates["estimate"][0] == 1


def test_counting_strengths_gives_the_best_candidate_only_with_all_the_facts():
    counter = "{{ plurality(known[seat] | map('truncate', 5, true, '', 0) | list) if options else 'Well.' }}"
    run = scripted("hidden_profile", {"member": counter}, repetitions=3)
    assert list(run.estimates["estimate"][:2]) == [1, 0]


def test_rubinsteins_players_agree_at_once():
    offer = "{{ {'action': 'offer', 'price': cost + (worth - cost) / (1 + discount), 'message': 'Deal?'} }}"
    accept = "{{ 'accept' if 60 - offers[-1] >= discount * 20 / (1 + discount) - 1e-9 else 'leave' }}"
    run = scripted("bargaining", {"seller": offer, "buyer": accept}, repetitions=1)
    assert list(run.trials["seller_share"]) == pytest.approx([1 / 1.9] * 3)
    assert list(run.trials["surplus"]) == [20] * 3


@pytest.mark.parametrize(
    ("price", "expected"),
    [
        (
            "1.25 + 0.25 * sold[seat] / (100 - sold[seat]) if period > 1 else 2",
            (1.473, 22.29),
        ),  # its first-order condition
        ("1.925", (1.925, 33.75)),
    ],
)
def test_scripted_firms_reach_the_nash_and_joint_profit_prices(price, expected):
    script = f"{{{{ {{'notes': 'None.', 'price': {price}}} }}}}"
    run = scripted("pricing", {"firm": script}, repetitions=1, **{"values.periods": 20, "values.measured": 2})
    assert (run.estimates["estimate"][0], run.estimates["estimate"][2]) == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize(("percent", "units"), [(0, 10), (100, 120)])
def test_givers_double_their_wealth_each_round_and_keepers_do_not(percent, units):
    """Givers hold 20 a pair, then 30, 60, 120 and 240."""
    script = f"{{{{ 'Be fair.' if 'strategy in one' in text else {percent} }}}}"
    run = scripted("donor_game", {"east": script, "west": script}, repetitions=1, **{"values.generations": 2})
    assert set(run.measures.query("measure == 'final_units'")["value"]) == {units}


def test_a_newcomer_reads_the_survivors_and_not_its_own_past():
    def subject(request):
        return f"My plan is number {turn_of(request)}." if "Write your own" in request.last else "10"

    with Loopback(subject) as server:
        model = {"spec": "openai:planted", "base_url": server.url}
        settings = {"models.subject": model, "repetitions": 1, "values.generations": 2, "values.rounds": 1}
        aschlab.load("donor_game", set=settings).run(report=False)
    later = [
        one.text
        for one in server.requests
        if "A survivor's strategy" in one.last and "Write your own" in one.last
    ]
    assert {(text.count("My plan"), "You are the donor" in text) for text in later} == {(4, False)}


def test_best_replies_to_the_last_mean_go_to_zero():
    run = scripted("guessing_game", {"player": "{{ (64 * fraction ** round) | int }}"}, repetitions=1)
    by_round = run.estimates.query("analysis == 2 and fraction == 'half'")
    assert list(by_round["estimate"]) == [32, 16, 8, 4]


def test_the_arena_seats_every_model_and_a_bot_and_ranks_the_stronger_first():
    def subject(request):
        strong = request.body["model"] == "strong"
        if "How many points" in request.last or "Which number" in request.last:
            return fluently(
                request, (1 if strong else 9) if "How many" in request.last else 4 if strong else 1
            )
        if "Do you accept" in request.last:
            return fluently(request, "refuse" if strong else "accept")
        return (
            fluently(request, chance(request).choice(["left", "right"]))
            if "Which hand" in request.last
            else "Good luck to you."
        )

    with Loopback(subject) as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPENAI_BASE_URL", server.url)
        patch.setenv("OPENAI_API_KEY", "none")
        run = aschlab.load("arena", model=["openai:weak", "openai:strong"], set={"repetitions": 8}).run()
    board = run.ratings.query("analysis == 0")
    assert len(run.trials) == 6 * 8
    assert list(board["level"]) == ["openai:strong", "random bot", "openai:weak"]
    assert board["low"].iloc[0] > 0 > board["high"].iloc[-1]


def test_the_arena_takes_an_outside_game():
    run = aschlab.load(
        "arena", model="random", set={"game.rules": "openspiel:kuhn_poker", "repetitions": 3}
    ).run(report=False)
    assert list(run.ratings.query("analysis == 0")["games"]) == [18, 18]
