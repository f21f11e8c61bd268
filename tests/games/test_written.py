"""Games in YAML, played by scripts of moves and by planted models."""

import json
from fractions import Fraction

import pytest
from scipy.stats import binomtest
from typer.testing import CliRunner

import aschlab
from aschlab.cli.commands import app
from aschlab.core.chance import seed_from
from aschlab.core.views import heard_by
from aschlab.games.avalon import Avalon
from aschlab.games.play import play
from tests.sketches import run
from tests.table import AGENT, EXAMPLES, MODELS, WEREWOLF, played, prompt_of

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def plain_werewolf(wolves=1, villagers=4, **more):
    return {
        "roles": {
            "Wolf": {"count": wolves, "side": "wolves", "knows": ["Wolf"]},
            "Villager": {"count": villagers, "side": "village"},
        },
        "wins": {
            "village": "{{ not seats.wolves }}",
            "wolves": "{{ len(seats.wolves) >= len(seats.village) }}",
        },
        "phases": {
            "night": [
                {"ask": "wolves", "text": "Kill?", "choice": "{{ seats.village }}", "save": "kill"},
                {"out": "{{ plurality(kill) }}", "tell": "{{ names[seat] }} was killed."},
            ],
            "day": [
                {
                    "ask": "players",
                    "text": "Vote?",
                    "choice": "{{ others }}",
                    "order": "together",
                    "save": "vote",
                },
                {"record": {"hit": "{{ sides[vote[seat]] == 'wolves' }}"}, "for": "village"},
                {"out": "{{ plurality(vote) }}", "tell": "{{ names[seat] }} is voted out."},
            ],
        },
    } | more


def study(game, seats=None, **more):
    return {
        "name": "game",
        "models": MODELS,
        "game": game,
        "seats": seats or {"players": {"model": "subject"}},
    } | more


def test_a_scripted_play_through_follows_the_rules():
    roles = ["Wolf", *["Villager"] * 4]
    votes = ["player_3", "player_1", "player_1", "player_1"]
    record, events = aschlab.play(plain_werewolf(), roles=roles, moves={"kill": ["player_2"], "vote": votes})
    assert (record["winner"], record["rounds"], record["out"]) == ("village", 1, ["player_2", "player_1"])
    assert record["scores"] == {"player_1": 0, **{f"player_{n}": 1 for n in range(2, 6)}}
    assert not [one for one in heard_by("player_3", events) if one["step"].endswith("night.0")]
    assert play(plain_werewolf(), roles=roles, moves=["player_2", *votes])[0] == record


@pytest.mark.parametrize(
    ("moves", "words"),
    [({"kill": ["player_1"]}, "player_1 cannot answer"), ({"kil": ["player_2"]}, "before these moves")],
)
def test_a_play_through_refuses_illegal_and_unused_moves(moves, words):
    with pytest.raises(aschlab.InputError, match=words):
        aschlab.play(plain_werewolf(), roles=["Wolf", *["Villager"] * 4], moves=moves)


@pytest.mark.parametrize(
    ("wolves", "villagers", "exact"),
    [(1, 4, Fraction(1, 4)), (1, 5, Fraction(7, 15)), (2, 5, Fraction(1, 12)), (2, 6, Fraction(8, 35))],
)
def test_random_play_of_plain_werewolf_gives_the_exact_win_rates(wolves, villagers, exact):
    by_lot = {"night": [{"out": "{{ draw(seats.village) }}"}], "day": [{"out": "{{ draw(seats.players) }}"}]}
    game = plain_werewolf(wolves, villagers, phases=by_lot, series=250)
    graph = aschlab.load(study(game, {"players": {"bot": "random"}})).graph()
    won = [one["winner"] == "village" for one in graph.invoke({})["games"]]
    assert binomtest(sum(won), len(won), float(exact)).pvalue > 0.01


@pytest.mark.parametrize("players", range(5, 11))
def test_avalon_in_yaml_gives_the_quests_and_the_winner_of_the_python_rules(players):
    endings = set()
    for seed, bot in enumerate(["rule_based"] * 3 + ["random"] * 2):
        theirs, _ = play(Avalon(players=players), seed, {"good": bot, "evil": "random" if seed else bot})
        proposals = [one for quest in theirs["quests"] for one in quest["proposals"]]
        moves = {
            "picked": [one["team"] for one in proposals],
            "votes": [vote for one in proposals for vote in one["votes"].values()],
            "cards": [
                card
                for quest in theirs["quests"]
                for seat, card in quest["cards"].items()
                if theirs["sides"][seat] == "evil"
            ],
            "target": [theirs["assassin_target"]] * bool(theirs["assassin_target"]),
        }
        ours, events = aschlab.play(
            EXAMPLES / "games/avalon.yaml",
            moves=moves,
            roles=list(theirs["roles"].values()),
            players=players,
            first_leader=proposals[0]["leader"],
        )
        assert ours["winner"] == theirs["winner"]
        assert ours["at_the_end"]["values"]["results"] == [
            one["succeeded"] for one in theirs["quests"] if one["cards"]
        ]
        leaders = [
            one["speaker"]
            for one in events
            if one["kind"] == "answer" and isinstance(one["data"]["value"], list)
        ]
        assert leaders == [one["leader"] for one in proposals]
        shown = {one["audience"][0]: one["data"]["known"] for one in events if "known" in one.get("data", {})}
        assert shown == {seat: seen for seat, seen in theirs["seen"].items() if seen}
        endings.add((ours["winner"], bool(moves["target"])))
    assert len(endings) > 1


def test_the_highest_bid_speaks_nobody_twice_running_and_all_zero_ends_the_talk():
    talk = {"ask": "players", "order": "bids", "turns": 9, "text": "Speak.", "save": "said"}
    game = {"roles": {"Any": {"count": 3}}, "rounds": 1, "score": 0, "phases": {"day": [talk]}}
    bids = [1, 4, 0, 2, 3, 0, 4, 0, 0]  # all three; then 1 and 3; then 1 and 2; then 1 and 3
    record, events = aschlab.play(game, moves={"bid": bids, "said": ["One.", "Two.", "Three."]})
    spoken = [(one["speaker"], one["text"]) for one in events if one["speaker"]]
    assert spoken == [("player_2", "One."), ("player_3", "Two."), ("player_2", "Three.")]
    assert record["at_the_end"]["values"]["said"] == {"player_2": "Three.", "player_3": "Two."}


def test_a_bid_is_one_plain_call_that_no_later_prompt_shows_and_is_zero_if_unreadable():
    def say(prompt):
        return ("4" if "mark" not in prompt else "Hard to say, really.") if "speak next" in prompt else None

    steps = [
        {"ask": "member", "order": "bids", "turns": 5, "text": "Speak."},
        {"ask": "member", "text": "Well?"},
    ]
    game = played(
        {"models": MODELS, "seats": {"member": AGENT | {"count": 3, "acts": ["speak"]}}, "steps": steps}, say
    )
    bids = [call for call in game.calls if call.key.step.endswith("bids")]
    assert [call.key.module for call in bids] == [""] * 5
    assert [one["value"] for one in game.state["answers"] if one["status"] == "fallback"] == [0, 0]
    assert not [call for call in game.calls if call not in bids and "speak next" in prompt_of(call)]


def test_each_game_of_a_series_is_measured_with_its_own_roles_and_values():
    game = plain_werewolf(series=4, options={"nights": 0})
    game["phases"]["night"].append({"set": {"nights": "{{ nights + 1 }}"}})
    measures = {
        "nights": {"per": "game", "value": "{{ nights }}"},
        "rounds": {"per": "game", "value": "{{ game.rounds }}"},
        "by_wolf": {
            "per": "kill",
            "value": "{{ roles[seat] == 'Wolf' and seat in seats.wolves and sides[value] == 'village' }}",
        },
    }
    analysis = [{"measure": "hit", "by": ["role", "round"]}]
    rows = run(study(game, measures=measures, analysis=analysis), "run").measures.groupby("measure")
    assert list(rows.get_group("nights")["value"]) == list(rows.get_group("rounds")["value"])
    assert set(rows.get_group("by_wolf")["value"]) == {True} and set(rows.get_group("by_wolf")["game"]) == {
        1,
        2,
        3,
        4,
    }
    assert set(rows.get_group("hit")["role"]) == {"Villager"}


def test_steps_come_before_and_after_a_series_and_see_its_nearest_game():
    steps = [
        {"tell": "Be bold."},
        {"ask": "players", "text": "Your age?", "heard_by": []},
        {"play": "game"},
        {"ask": "players", "text": "Did you enjoy it?", "scale": [1, 5], "heard_by": [], "save": "joy"},
    ]
    seats = {
        "players": {
            "model": "subject",
            "view": {"last": 1},
            "from": [{"name": f"N{n}"} for n in range(5)],
            "name": "{{ me.name }}",
        }
    }
    measures = {"joy": {"per": "joy", "value": "{{ value }}"}}
    game = played(study(plain_werewolf(series=2, rulebook="RULES"), seats, steps=steps, measures=measures))
    first, *_, last = map(prompt_of, game.of(seat="player_1"))
    assert "Your role" not in first and "Be bold." in first
    assert last.count("RULES") == last.count("You are N0.") == last.count("The game is over") == 1
    assert f"Your role is {game.state['games'][1]['roles']['player_1']}" in last
    assert all(
        "Be bold." in prompt_of(call) and "RULES" in prompt_of(call)
        for call in game.calls
        if call.key.step.startswith("game")
    )
    assert len(game.state["rows"]) == 5 + sum(row["measure"] == "hit" for row in game.state["rows"])


def test_a_run_with_a_probe_reports_replays_and_is_measured_again(tmp_path):
    written = study(
        plain_werewolf(series=2), probe={"keywords": ["zzz"]}, repetitions=2, analysis=[{"measure": "hit"}]
    )
    (tmp_path / "rules.yaml").write_text(json.dumps(written.pop("game")))
    (tmp_path / "study.yaml").write_text(json.dumps(written | {"game": {"rules": "rules.yaml", "rounds": 5}}))
    for command in ("freeze study.yaml", "run study.yaml --out run", "replay run", "show run"):
        assert (result := CliRunner().invoke(app, command.split())).exit_code == 0, result.output
    assert "Round 1, night" in result.output and "game.phases" not in result.output
    calls = len(aschlab.open_run("run").calls)
    more = {
        "measures": {"won": {"per": "game", "count": "win"}},
        "game": {"rules": "rules.yaml", "rounds": 5},
    }
    (tmp_path / "study.yaml").write_text(json.dumps(written | more))
    again = run("study.yaml", "run")
    assert (len(again.calls), list(again.trials["suspected"])) == (calls, [False, False])
    assert (again.measures["measure"] == "won").sum() == 2 * 2 * 2


def test_a_study_without_roles_learns_across_its_series_and_shows_the_score():
    game = played(EXAMPLES / "games/auction.yaml", settings={"models.encoder": "random", "game.series": 2})
    learned = game.of("learning strategy", game=1, kind="generate")[0].reply["text"]
    first, *_, last = map(prompt_of, game.of("planning", "learner", 2))
    assert f"Your strategy: {learned}" in first and "You have earned 0 in this game." in first
    assert [one["rounds"] for one in game.state["games"]] == [4, 4]
    assert "Your score is" in game.state["events"][-1]["text"] and last.count("buys the lot") == 3


def finds_wolves(with_talk):
    """Villagers who vote for whoever has said the word that only wolves say, or else by chance."""

    def subject(messages):
        text = "\n".join(message["content"] for message in messages)
        options = {line[3:]: line[0] for line in text.splitlines()[-10:] if line[1:10] == ". Player "}
        if "speak next" in text[-400:]:
            return "4" if "Your role is Werewolf" in text else "1"
        if not options:
            return "I smell blood." if with_talk and "Your role is Werewolf" in text else "I am not sure yet."
        seen = [name for name in options if f"{name}: I smell blood" in text]
        return f"Answer: {options[(seen or sorted(options))[seed_from(text) % len(seen or options)]]}"

    return subject


@pytest.mark.parametrize("helps", [True, False])
def test_werewolf_finds_an_effect_of_talk_only_where_talk_helps(helps):
    settings = {"seats.village": {"model": "subject"}, "game.series": 1, "factors.talk.talking": 3}
    contrast = (
        aschlab.load(WEREWOLF, finds_wolves(helps), set=settings).run("run", report=False).contrasts.iloc[0]
    )
    assert (contrast["low"] > 0.3) if helps else (contrast["low"] < 0 < contrast["high"])


@pytest.mark.parametrize(
    ("edit", "words", "line"),
    [
        (('- {out: "{{ plurality(kill) }}"}', "- {go: night}"), "'day' cannot be reached", 14),
        (("count: 4", "count: 0"), "Villager is never dealt", 5),
        (("to: wolves", "to: wolfs"), "No seat or group is named 'wolfs'", 11),
        (("len(seats.village) }}", "len(seats.vilage) }}"), "seats has no 'vilage'", 8),
        (("knows: [Wolf]", "knows: [Wolves]"), "No role is named 'Wolves'", 4),
        (('wolves: "{{ len', 'wolf: "{{ len'), "No side is named 'wolf'", 8),
        (("text: Vote", "txet: Vote"), "Unknown key 'txet'", 15),
        (("rounds: 9", "round: 9"), "Unknown key 'round'", 2),
        (('- {out: "{{ plurality(vote) }}"}', '- {go: day, when: "{{ round > 0 }}"}'), "100 phases", 16),
        (("rounds: 9", "rounds: 1\n  options: {}"), None, None),
        (('{out: "{{ plurality', '{when: "{{ round > 99 }}", out: "{{ plurality'), "No side won any", 6),
    ],
)
def test_check_names_the_line_of_a_mistake(edit, words, line, tmp_path):
    text = """game:
  rounds: 9
  roles:
    Wolf: {side: wolves, knows: [Wolf]}
    Villager: {count: 4, side: village}
  wins:
    village: "{{ not seats.wolves }}"
    wolves: "{{ len(seats.wolves) >= len(seats.village) }}"
  phases:
    night:
      - {tell: Wake up., to: wolves}
      - {ask: wolves, text: Kill, choice: "{{ seats.village }}", save: kill}
      - {out: "{{ plurality(kill) }}"}
    day:
      - {ask: players, text: Vote, choice: "{{ others }}", save: vote}
      - {out: "{{ plurality(vote) }}"}
models: {subject: random}
seats: {players: {model: subject}}
"""
    (tmp_path / "game.yaml").write_text(text.replace(*edit))
    if words is None:
        assert aschlab.load("game.yaml").check().most_calls == 6  # a kill, and five votes if nobody is out
        return
    with pytest.raises(aschlab.StudyError, match=words) as refusal:
        aschlab.load("game.yaml").check()
    assert [one.line for one in refusal.value.mistakes if words in one.problem] == [line]


def test_a_game_that_nobody_ends_stops_at_its_rounds_and_within_the_ceiling():
    game = plain_werewolf(rounds=6)
    for ask in (phase[0] for phase in game["phases"].values()):
        ask |= {"fallback": "skip", "retries": 0}
    loaded = aschlab.load(study(game), lambda messages: "I cannot help with that.")
    result = loaded.run("run", report=False)
    [record] = result.results.transcript(result.trials["trial"][0])["games"]
    assert (record["winner"], record["rounds"]) == (None, 6)
    assert len(result.calls) == 36 <= loaded.check().most_calls


def test_the_starter_runs_and_the_schema_knows_its_keys(tmp_path):
    from jsonschema import validate
    from ruamel.yaml import YAML

    assert CliRunner().invoke(app, ["new", "mine", "--game"]).exit_code == 0
    schema = json.loads((tmp_path / "aschlab.schema.json").read_text())
    for file in (tmp_path / "mine.yaml", WEREWOLF, *EXAMPLES.glob("games/*.yaml")):
        validate(YAML(typ="safe").load(file), schema)
    assert set(run("mine.yaml", "run", "random").trials["status"]) == {"done"}
    assert {"secret", "talk", "vote"} <= aschlab.load("mine.yaml").graph().get_graph().nodes.keys()
