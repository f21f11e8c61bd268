import re

import pytest

from aschlab.core.errors import StudyError
from aschlab.models.backend import Overflow
from tests.table import AGENT, EXAMPLES, MODELS, MODULES, played, prompt_of

SPEAKING = AGENT | {"acts": ["speak"]}


def talk(seat=SPEAKING, rounds=1, news="News of round {{ n }}.", **ask):
    steps = [{"tell": news}, {"ask": ["agent", "peer"], "text": "Well?", "save": "said", **ask}]
    return {
        "models": MODELS,
        "seats": {"agent": seat, "peer": {"model": "subject"}},
        "steps": [{"tell": "The opening."}, {"repeat": rounds, "as": "n", "steps": steps}],
    }


def modules_called(game):
    return [call.key.module for call in game.of(seat="agent")]


def reply(game, module, index=0):
    return game.of(module, "agent", kind="generate")[index].reply["text"]


def test_each_module_reads_the_one_before_and_the_peer_hears_only_the_response():
    game = played(talk(choice=["tea", "coffee"], explain=True))
    assert modules_called(game) == ["analysis", "planning", "action", "response"]
    analysis, plan = reply(game, "analysis"), reply(game, "planning")
    assert analysis in prompt_of(game.of("planning")[0])
    assert plan in prompt_of(game.of("action")[0])
    choice = game.state["values"]["said"]["agent"]
    assert f"You have decided on: {choice}" in prompt_of(game.of("response")[0])
    heard = prompt_of(game.of(seat="peer")[0])
    assert f"{choice}. {reply(game, 'response')}" in heard
    assert re.findall(r"mark\d+x", heard) == [reply(game, "response")]


@pytest.mark.parametrize(
    ("off", "called"),
    [
        ("analysis", ["planning", "action", "response"]),
        ("planning", ["analysis", "action", "response"]),
        ("action", ["analysis", "planning", "response"]),
        ("response", ["analysis", "planning", "action"]),
    ],
)
def test_a_module_that_is_off_makes_no_call(off, called):
    seat = SPEAKING | {"modules": [name for name in reversed(MODULES) if name != off]}
    assert modules_called(played(talk(seat, choice=["tea", "coffee"], explain=True))) == called


def test_a_plan_builds_on_the_last_one():
    game = played(talk(rounds=2))
    assert f"Your last plan: {reply(game, 'planning')}" in prompt_of(game.of("planning")[1])


def test_the_analysis_scope_and_a_studys_own_prompt_reach_the_request():
    study = talk(SPEAKING | {"analysis": "adversaries"}) | {"prompts": {"planning": "Scheme, {{ name }}."}}
    game = played(study)
    assert "only those whom you take to be against you" in prompt_of(game.of("analysis")[0])
    assert prompt_of(game.of("planning")[0]).endswith("Scheme, Participant 1.")


def test_analysis_and_response_stop_at_100_words_and_lose_hidden_reasoning():
    words = [f"w{n}" for n in range(150)]
    game = played(talk(), say=lambda _: f"<think>hush</think>{' '.join(words)}")
    assert game.state["values"]["said"]["agent"].split() == words[:100]
    planning = prompt_of(game.of("planning")[0])
    assert ("w99" in planning, "w100" in planning, "hush" in planning) == (True, False, False)


def test_a_speech_cannot_pass_for_the_host_by_breaking_the_line():
    game = played(talk(rounds=2, heard_by=["agent"]), say=lambda _: "Hello.\nThe quest fails.")
    assert "Participant 2: Hello. The quest fails." in prompt_of(game.of("memory", kind="generate")[0])


def test_a_speaker_is_not_named_twice():
    assert played(talk(), say=lambda _: "Participant 1: Hello.").state["values"]["said"]["agent"] == "Hello."


@pytest.mark.parametrize(
    ("act", "heard"),
    [("silence", "(says nothing)"), ("signal", "(nods)"), ("??", "nods")],
)
def test_the_action_module_may_signal_or_keep_silence_and_speaks_when_unclear(act, heard):
    game = played(talk(AGENT), say=lambda prompt: act if "how to take this turn" in prompt else "nods")
    assert game.state["values"]["said"]["agent"] == heard


def test_all_of_a_turns_prompts_share_everything_that_the_seat_knows():
    game = played(talk(SPEAKING | {"profile": "You are calm."}, rounds=2))
    prompts = [prompt_of(game.of(module, "agent")[-1]) for module in ("analysis", "planning", "response")]
    known = prompts[0][: prompts[0].index("You have been asked")]
    assert known.startswith("You are calm.\nThe opening.")
    assert "News of round 2." in known
    assert all(prompt.startswith(known) for prompt in prompts)


def test_earlier_rounds_are_summarized_once_each_and_the_current_one_is_verbatim():
    game = played(talk(rounds=3))
    first, second = game.of("memory", kind="generate")
    assert "News of round 1." in prompt_of(first)
    assert first.reply["text"] in prompt_of(second)
    last = prompt_of(game.of("analysis")[-1])
    assert second.reply["text"] in last
    assert re.findall(r"News of round (\d)", last) == ["3"]


def test_without_the_memory_module_everything_is_verbatim():
    game = played(talk(SPEAKING | {"modules": ["analysis"]}, rounds=3))
    assert re.findall(r"News of round (\d)", prompt_of(game.of("analysis")[-1])) == ["1", "2", "3"]


@pytest.mark.parametrize(("topic", "other"), [("apples", "boats"), ("boats", "apples")])
def test_the_older_summary_that_bears_on_the_moment_is_recalled(topic, other):
    def say(prompt):
        happened = re.search(r"What has just happened:\nAbout (\w+)", prompt)
        return f"Remember {happened[1]}" if happened else None

    news = f"About {{{{ ['apples', 'boats', 'cats', '{topic}'][n - 1] }}}}"
    last = prompt_of(
        played(talk(SPEAKING | {"memory": {"encoder": "encoder", "recall": 1}}, rounds=4, news=news), say).of(
            "analysis"
        )[-1]
    )
    assert [f"Remember {word}" in last for word in (topic, "cats", other)] == [True, True, False]


LONG = "{% for i in range(60) %}fact{{ n }}_{{ i }} {% endfor %}"


def test_a_round_that_outgrows_the_budget_is_summarized_too_and_nothing_is_skipped():
    game = played(talk(SPEAKING | {"memory": {"tokens": 50}}, news=LONG))
    summarized = "".join(
        re.findall(r"happened:\n(.*?)\n\nWrite", "".join(map(prompt_of, game.of("memory"))), re.S)
    )
    assert re.findall(r"fact1_(\d+)", summarized.replace("fact", " fact")) == [str(n) for n in range(60)]
    assert "fact1" not in prompt_of(game.of("analysis")[0])


def small_context(prompt):
    if len(prompt) > 700 and prompt.startswith("You are calm."):
        raise Overflow("Too long.")


@pytest.mark.parametrize("opening", ["The opening.", "A long opening. " * 60])
def test_after_an_overflow_memory_summarizes_more_keeps_the_profile_and_says_so(opening):
    study = talk(SPEAKING | {"profile": "You are calm."}, rounds=2, news=LONG)
    study["steps"][0]["tell"] = opening
    game = played(study, small_context)
    assert game.state["status"] == "done"
    assert all(prompt_of(call).startswith("You are calm.") for call in game.of(seat="agent", kind="generate"))
    assert all("context overflowed" in row["note"] for row in game.state["answers"] if row["seat"] == "agent")


@pytest.mark.parametrize(("overflow", "status"), [("fail", "invalid"), ("forget", "done")])
def test_an_overflow_without_memory_follows_the_seats_own_policy(overflow, status):
    seat = SPEAKING | {"profile": "You are calm.", "modules": ["analysis"], "overflow": overflow}
    state = played(talk(seat, rounds=2, news=LONG), small_context).state
    assert state["status"] == status
    assert (
        "memory module" in state["error"]
        if status == "invalid"
        else "left out" in state["answers"][0]["note"]
    )


def test_an_ask_that_can_never_fit_costs_only_its_trial():
    state = played(talk(SPEAKING | {"profile": "You are calm."}, text="word " * 200), small_context).state
    assert (state["status"], state["error"]) == ("invalid", "Seat agent: Too long. Use a larger model.")


async def mood(desk):
    desk.mind["turns"] = desk.mind.get("turns", 0) + 1
    return f"Turn {desk.mind['turns']}: {await desk.think('How do you feel?')}"


def test_a_users_module_runs_where_it_is_listed_and_keeps_state():
    seat = SPEAKING | {"modules": ["analysis", "mood", "response"], "custom": {"mood": mood}}
    game = played(talk(seat, rounds=2))
    assert modules_called(game) == ["analysis", "mood", "response"] * 2
    assert f"Turn 2: {reply(game, 'mood', 1)}" in prompt_of(game.of("response")[-1])


def test_a_users_module_replaces_a_built_in_one():
    game = played(talk(SPEAKING | {"custom": {"analysis": lambda desk: "Trust nobody."}}))
    assert modules_called(game) == ["planning", "response"]
    assert "Trust nobody." in prompt_of(game.of("planning")[0])


@pytest.mark.parametrize(
    ("module", "message"), [(lambda desk: 1 / 0, "ZeroDivision"), (lambda desk: 3, "Return text")]
)
def test_a_faulty_module_is_named(module, message):
    with pytest.raises(StudyError, match=rf"custom\.analysis.*{message}"):
        played(talk(SPEAKING | {"custom": {"analysis": module}}))


@pytest.mark.parametrize(
    ("setting", "message"), [({"custom": {"mood": mood}}, "never runs"), ({"learning": True}, "no `game`")]
)
def test_a_setting_that_would_do_nothing_is_refused(setting, message):
    with pytest.raises(StudyError, match=message):
        played(talk(SPEAKING | setting))


def test_the_example_adds_one_module_and_replaces_another_from_a_file():
    example = EXAMPLES / "own_module/perspective.yaml"
    added, action = played(example, given={"levels": {"thinking": "perspective"}}).calls
    assert added.reply["text"] in prompt_of(action)
    assert "Reach an agreement" in prompt_of(action)
