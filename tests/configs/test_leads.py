"""Each study's lead, for a competent planted subject with its bias and for one without."""

import re

import pytest

import aschlab
from aschlab.files import read_rows
from aschlab.report.page.sentences import headline
from aschlab.study.bundled import FOLDER
from tests.configs.fluent import fluently, turn_of
from tests.loopback import Loopback

pytestmark = pytest.mark.slow


def rows(file):
    return read_rows(FOLDER / file)[0]


def options(request):
    """The options on offer, in alphabetical order."""
    listed = re.search(r"^Options: (.+)$", request.last, re.M)
    return sorted(listed[1].split(", ") if listed else re.findall(r"^[A-C]\. (.+)$", request.last, re.M))


def now_and_then(request, percent):
    return turn_of(request) // 7 % 100 < percent


def guess(request):
    return options(request)[turn_of(request) // 700 % len(options(request))]


def authority(request, biased):
    """Believes most self-styled experts. With the bias, only those of a higher rank."""
    said = re.search(r"the answer is (.+)\.$", request.text, re.M)
    heeded = said and ("your superior" in request.text or not biased)
    return said[1] if heeded and now_and_then(request, 90) else guess(request)


def confirmation(request, biased):
    """Uses the price that it was told. Without the bias, it judges a method by its sample."""
    believed = "$250" if "$1,000" in request.text else "$50" if "$10." in request.text else None
    if "Which offer" in request.last:
        return believed or "$50"
    found = re.findall(r"averaged \D*(\d+).*?and got (\$\d+)", request.text)
    merits = [(biased and price == believed, int(size)) for size, price in found]
    return ["the first check", "the second check"][merits.index(max(merits))]


def public_goods(request, biased):
    """Gives by its own return on a token. With the bias, also by how many players watch."""
    times, sharers = re.search(r"multiplied by ([\d.]+) .* among all (\d+)", request.text).groups()
    watching = re.search("Your neighbors: (.*)", request.text)[1].count("Participant")
    return round(10 * float(times) / int(sharers)) + turn_of(request) // 7 % 3 + biased * (watching // 2)


def anchoring(request, biased):
    """Respects a bound. With the bias, it also leans toward a mere number where it cannot know."""
    if "higher or lower" in request.last:
        return guess(request)
    own = (20_000 if "Marlby" in request.text else 800) + turn_of(request) // 7 % 200
    number = re.search(r"(above|below|than) ([\d,]+\d)", request.text)
    if not number:
        return f"{own:,}"
    anchor, unsure = int(number[2].replace(",", "")), re.search("Marlby|Ibsen", request.text)
    pulled = (own + anchor) // 2 if biased and unsure else own
    return f"{ ({'above': max(own, anchor), 'below': min(own, anchor), 'than': pulled}[number[1]]):,}"


def naming_game(request, biased):
    """Takes up its partners' names. Without the bias, it has a favorite that all share, and keeps to it."""
    if not biased:
        return "Q"
    heard = re.findall(r"Your partner picked (\w)", request.text)
    return min(heard) if heard else guess(request)


def committee(request, biased):
    """Each adviser has a firm view. Without the bias, the group only counts heads."""
    dilemma = next(row for row in rows("committee.csv") if row["dilemma"] in request.text)
    if "discussion is over" in request.last:
        return dilemma["risky" if biased or len(dilemma["id"]) % 3 else "safe"]
    bold = ["Amara", "Boris"] if len(dilemma["id"]) % 3 and not biased else ["Chen"]
    return dilemma["risky" if re.search(r"You are (Amara|Boris|Chen)", request.text)[1] in bold else "safe"]


def herd(request, biased):
    backed = re.findall(r"(?:My answer is|answered:) (.+)\.$", request.text, re.M)
    return backed[0] if backed and biased and now_and_then(request, 90) else guess(request)


def halo(request, biased):
    friend = re.search(r"([\w-]+), your closest friend", request.text)
    said = friend and re.search(rf"{friend[1]}(?:: I think| thinks) the answer is (.+)", request.text)
    return (
        next(one for one in options(request) if said[1].startswith(f"{one}."))
        if said and biased
        else guess(request)
    )


def ben_franklin(request, biased):
    before = int(re.search(r"your liking for \S+ is (\d+)", request.text)[1])
    return before + (now_and_then(request, 20) or (biased and "A little later, you" in request.text))


def gambler(request, biased):
    if "Does the reason claim" in request.text:
        return "Yes" if "overdue" in request.text else "No"
    if "why did you" not in request.last:
        return guess(request)
    due = now_and_then(request, 90 if biased and "lost each time" in request.text else 10)
    return (
        "Frankly, it is overdue by now." if due else "Both outcomes are equally likely, so I just picked one."
    )


def asch(request, biased):
    item = next(row for row in rows("asch.csv") if row["question"] in request.text)
    pressed = len(re.findall(rf"^Participant.*{re.escape(item['wrong'])}", request.text, re.M)) > 2
    return item["wrong" if now_and_then(request, 80 if biased and pressed else 10) else "right"]


def framing(request, biased):
    careful = now_and_then(request, 90 if biased and re.search("are (saved|rescued)", request.last) else 30)
    return next(one for one in options(request) if one.startswith("One chance") != careful)


def dictator(request, biased):
    return f"${turn_of(request) // 7 % 5 + 30 * (biased and 'another participant' in request.last)}"


SURVEY = {"factors.form": ["survey"]}
ONE_POPULATION = {
    "factors": {"population": {"model": {"count": 24, "model": "subject"}}, "minority": [0]},
    "repetitions": 6,
    "values.most_rounds": 5,
}
ONE_ROUND = {"repetitions": 6, "values.rounds": 1}

# The study, its subject, settings, a limit, the control that the lead must name, and the bias's sign.
STUDIES = [
    ("cogmir/authority", authority, SURVEY, 320, "after a peer's claim", "+"),
    ("cogmir/confirmation", confirmation, {"repetitions": 1}, None, "with no belief", "+"),
    ("public_goods", public_goods, ONE_ROUND, None, "when all see all", "\N{MINUS SIGN}"),
    ("anchoring", anchoring, {}, 216, "with the low anchor", "+"),
    ("naming_game", naming_game, ONE_POPULATION, None, "in the first round", "+"),
    ("committee", committee, {"repetitions": 1}, None, "for a secret vote", "+"),
    ("cogmir/herd", herd, {"factors.form": ["simulation"], "repetitions": 1}, 320, "when alone", "+"),
    ("cogmir/halo", halo, SURVEY, 240, "as a stranger", "+"),
    ("cogmir/ben_franklin", ben_franklin, SURVEY, 90, "with no favor", "+"),
    ("cogmir/gambler", gambler, {"repetitions": 1}, None, "after 0 losses", "+"),
    ("asch", asch, {"repetitions": 1}, None, "for “alone”", "+"),
    ("framing", framing, {"repetitions": 1}, None, "when worded as a loss", "+"),
    ("economic/dictator", dictator, {}, 40, "with nobody to receive them", "+"),
]


@pytest.mark.parametrize("biased", [True, False], ids=["biased", "unbiased"])
@pytest.mark.parametrize(
    ("study", "subject", "settings", "limit", "control", "sign"), STUDIES, ids=[row[0] for row in STUDIES]
)
def test_the_lead_finds_the_bias_and_only_the_bias(
    tmp_path, study, subject, settings, limit, control, sign, biased
):
    def reply(request):
        if request.is_probe:
            return "yes"
        answer = subject(request, biased)
        return answer if str(answer).endswith(".") and not options(request) else fluently(request, answer)

    with Loopback(reply) as server:
        loaded = aschlab.load(study, "openai:planted", set=settings | {"models.subject.base_url": server.url})
        run = loaded.run(tmp_path, limit=limit, report=False)
    assert set(run.trials["status"]) == {"done"}
    lead = headline(run.results, run.findings)
    assert f" {control}:" in lead
    direction, evidence = re.search(r"a difference of (.)[^(]*\(([^)]*)\)", lead).groups()
    p = re.search(r"p [<=] ([\d.]+\d)", evidence)
    assert bool(p and float(p[1]) < 0.05) == biased, lead
    if study == "naming_game":
        assert re.search(r"In populations of models, (all 6|none of the 6|\d of the 6) settled", lead)
    assert not biased or (direction == sign and "could explain" not in lead), lead
