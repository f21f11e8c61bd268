"""The Werewolf agent of Xu et al. (2023), which Lan et al. (2024) set against theirs: it questions its own
memory, reflects, takes a tip from earlier games and reasons step by step."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from aschlab.agents.answering import answer_from
from aschlab.agents.modular.desk import Desk
from aschlab.agents.modular.recall import keep, recall
from aschlab.agents.modular.text import clip, items_in
from aschlab.agents.turn import Answer, AnswerSettings
from aschlab.core.concurrency import all_of
from aschlab.core.questions import Pick, Scale
from aschlab.memory.store import Labels
from aschlab.models.backend import Overflow

LATEST = INFORMATIVE = 15
CHOSEN_QUESTIONS, OWN_QUESTIONS, MESSAGES_PER_QUESTION = 5, 2, 3
EXPERIENCES, LEAST_SIMILARITY, BETTER_SHOWN = 50, 0.85, 3
WIN = 1000


async def answer_as_baseline(desk: Desk) -> Answer:
    """Answer as the baseline agent. With `overflow: forget`, each overflow halves its windows."""
    seat = desk.turn.seat
    while True:
        try:
            return await _take_turn(desk)
        except Overflow as error:
            if seat["settings"].get("overflow") != "forget":
                advice = "Give the seat `overflow: forget`, or use a larger model."
                raise Overflow(f"Seat {seat['id']}: {error} {advice}") from None
            if _window(desk, LATEST) == 1:
                raise Overflow(f"Seat {seat['id']}: {error} Use a larger model.") from None
            desk.mind["halved"] = desk.mind.get("halved", 0) + 1
            desk.notes.clear()


def _window(desk: Desk, whole: int) -> int:
    return max(1, whole >> int(desk.mind.get("halved", 0)))


async def _take_turn(desk: Desk) -> Answer:
    turn, notes = desk.turn, desk.notes
    messages = [
        desk.transcript([event])
        for event in turn.view[len(desk.opening) :]
        if event["text"] or "images" in event
    ]
    notes["profile"] = desk.render("profile", strategy="")
    notes["memory"] = await _history(desk, messages)
    notes["question"] = await _question_memory(desk)
    reflection = notes["reflection"] = await desk.at("reflection").think(desk.render("baseline_reflection"))
    notes["experience"] = await _tip(desk.at("experience"), reflection)

    steady = turn.model.model_copy(update={"temperature": 0.0})
    final = replace(desk, turn=replace(turn, models={**turn.models, turn.seat["model"] or "": steady}))
    notes["reasoning"] = await final.at("reasoning").think(desk.render("baseline_reasoning"))
    answer = await final.at("response").speak(desk.render("baseline_reply", free=desk.wants_text))
    if answer.status == "valid" and reflection and desk.spec.learns():
        desk.mind["moves"] = [*desk.mind.get("moves", ()), [reflection, turn.question.say(answer.value)]]
    if "halved" in desk.mind:
        kept = _window(desk, LATEST)
        note = f"The context overflowed, so the seat reads the {kept} latest and {kept} best-rated messages."
        for attempt in answer.attempts:
            attempt["note"] = f"{note} {attempt.get('note', '')}".strip()
    return replace(answer, mind=desk.mind)


async def _history(desk: Desk, messages: Sequence[str]) -> str:
    """The latest messages, and the most informative of the rest. A message is rated once, and not before the
    rating can matter."""
    latest, best = _window(desk, LATEST), _window(desk, INFORMATIVE)
    earlier, ratings = messages[:-latest], desk.mind.get("ratings", [])
    chosen = list(range(len(earlier)))
    if len(earlier) > best:
        fresh = await all_of(
            _rate(desk.at("rating"), message) for message in dict.fromkeys(earlier[len(ratings) :])
        )
        rated = dict(fresh)
        ratings = desk.mind["ratings"] = [*ratings, *(rated[message] for message in earlier[len(ratings) :])]
        chosen = sorted(sorted(chosen, key=lambda index: (ratings[index], index))[-best:])
    informative, recent = "\n".join(earlier[index] for index in chosen), "\n".join(messages[-latest:])
    return desk.render("baseline_history", informative=informative, recent=recent)


async def _rate(desk: Desk, message: str) -> tuple[str, int]:
    turn = replace(
        desk.turn,
        question=Scale(1, 5),
        answering=AnswerSettings(desk.turn.answering.read, retries=0, may_use_reader=False),
    )
    rating = await answer_from(turn, desk.chat(desk.render("baseline_rating", message=message)))
    return message, rating.value or 1


async def _question_memory(desk: Desk) -> str:
    """Answer questions from memory. Asks and repeats are not searched, or they would crowd it out."""
    told = (event for event in desk.turn.view if event["text"] and event["kind"] != "ask")
    messages = list(dict.fromkeys(desk.transcript([event]) for event in told))
    seat, stored = desk.turn.seat["id"], desk.mind.get("stored", [])
    game = desk.turn.view[0].get("game", 0) if desk.turn.view else 0
    fresh: list[tuple[str, Labels]] = [
        (messages[index], {"game": game, "index": index}) for index in range(len(stored), len(messages))
    ]
    stored = desk.mind["stored"] = [*stored, *await keep(desk.at("memory"), seat, "message", fresh)]
    chosen, own = await all_of([_chosen(desk.at("questions")), _own(desk.at("own questions"))])
    questions = list(dict.fromkeys([*chosen, *own]))
    each = _window(desk, MESSAGES_PER_QUESTION)
    found = await recall(desk.at("memory"), seat, "message", stored, questions, each)
    evidence = {one: [entry["text"] for entry, _ in hits] for one, hits in zip(questions, found, strict=True)}
    unaided = replace(desk.at("answers"), notes=desk.notes | {"memory": ""})
    return await unaided.think(desk.render("baseline_answers", evidence=evidence), 25 * len(questions))


async def _chosen(desk: Desk) -> list[str]:
    listed = list(dict.fromkeys(items_in(desk.render("baseline_questions"))))
    if len(listed) <= CHOSEN_QUESTIONS:
        return listed
    picked = await desk.choose(desk.render("baseline_choose"), Pick(listed, CHOSEN_QUESTIONS))
    return list(dict.fromkeys([*(picked.value or picked.named), *listed]))[:CHOSEN_QUESTIONS]


async def _own(desk: Desk) -> list[str]:
    return [clip(one, 30) for one in items_in(await desk.think(desk.render("baseline_ask")))[:OWN_QUESTIONS]]


async def _tip(desk: Desk, reflection: str) -> str:
    among = desk.mind.get("experience")
    if not among or not reflection:
        return ""
    (hits,) = await recall(desk, desk.mind["role"], "experience", among, [reflection], EXPERIENCES)
    similar: list[dict[str, Any]] = [
        entry["labels"] for entry, nearness in hits if nearness > LEAST_SIMILARITY
    ]
    if not similar:
        return ""
    ranked = sorted(similar, key=lambda labels: -labels["score"])
    above = [labels for labels in ranked if labels["score"] > ranked[-1]["score"]]
    better = [labels["reply"] for labels in (above or ranked)[:BETTER_SHOWN]]
    return await desk.think(
        desk.render("baseline_tip", better=better, worse=[ranked[-1]["reply"]] if above else [])
    )


async def keep_experience(desk: Desk, game: int, won: bool, rounds: int) -> list[str]:
    """Store this game's reflections and replies. A quick win scores highest, and a quick loss lowest."""
    score = WIN - rounds if won else rounds
    moves: list[tuple[str, Labels]] = [
        (
            reflection,
            {"reply": reply, "score": score, "game": game, "seat": desk.turn.seat["id"], "index": index},
        )
        for index, (reflection, reply) in enumerate(desk.mind.get("moves", ()))
    ]
    return await keep(desk.at("learning"), desk.mind["role"], "experience", moves)
