"""Learning between games: a role revises its strategy and its notes on the other roles."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial

from aschlab.agents.modular.desk import WORDS, Desk
from aschlab.agents.modular.memory import memory, within_context
from aschlab.agents.modular.recall import LESSON, keep
from aschlab.agents.modular.text import clip, items_in, without_asides
from aschlab.core.concurrency import all_of
from aschlab.memory.store import Labels
from aschlab.memory.strategies import KIND, Lesson
from aschlab.models.backend import Message

SUGGESTIONS, SENTENCES = 3, 2

_ANOTHER = r"(?:,? and |,? or |, ?| ?[&/] ?)#?\d+\b"
_COUNTING = ("more", "of", "other", "time", "round", "card", "team")


async def learn(desk: Desk, lesson: Lesson, names_to_roles: Callable[[str], str], labels: Labels) -> Lesson:
    """The next version of a lesson, from the view of one seat that has heard the game's end.

    `names_to_roles` is `by_role` for this game. Version 1 of a series is stored with the one it began from.
    """
    suggestions, digest = await within_context(desk, partial(_look_back, lesson, names_to_roles))
    merging = desk.at("learning strategy")
    task = desk.render("strategy", strategy=lesson["strategy"], suggestions=suggestions)
    written = await merging.write(desk.chat(task), WORDS) if suggestions else ""
    strategy = (
        first_sentences(" ".join(items_in(names_to_roles(without_asides(written))))).strip('"“”')
        or lesson["strategy"]
    )
    learned = lesson.copy()
    learned.update(
        {"strategy": strategy, "digest": digest or lesson["digest"], "version": lesson["version"] + 1}
    )
    if suggestions:
        ids = await keep(
            merging, desk.mind["role"], LESSON, [(one, labels) for one in suggestions.split("\n")]
        )
        learned["lessons"] = [*lesson.get("lessons", ()), *ids]
    versions = [(lesson, "")] if labels["game"] == 1 else []
    texts: list[tuple[str, Labels]] = [
        (
            one["strategy"],
            labels | {"version": one["version"], "digest": one["digest"], "suggestions": advice},
        )
        for one, advice in [*versions, (learned, suggestions)]
    ]
    await keep(merging, desk.mind["role"], KIND, texts)
    return learned


async def _look_back(lesson: Lesson, names_to_roles: Callable[[str], str], desk: Desk) -> list[str]:
    desk = replace(desk, mind=dict(desk.mind))
    if "memory" in desk.spec.modules:
        desk = replace(desk, notes={"memory": await memory(desk.at("memory"))})

    async def write(prompt: str, words: int) -> str:
        chat = desk.prompt(desk.render(prompt, strategy=lesson["strategy"], digest=lesson["digest"]))
        chat = [Message(role=message["role"], content=names_to_roles(message["content"])) for message in chat]
        return names_to_roles(without_asides(await desk.at(f"learning {prompt}").write(chat, words)))

    advice, digest = await all_of([write("suggestions", 2 * WORDS), write("digest", WORDS)])
    return ["\n".join(map(first_sentences, items_in(advice)[:SUGGESTIONS])), clip(digest, WORDS)]


def by_role(text: str, roles: Mapping[str, str], nouns: Iterable[str] = ()) -> str:
    """Put roles in place of the seats' names, which mean nothing in the next game.

    "Seat 1 and 2" names two seats. "Seat 1 and 2 others" names one, as it does before any of the `nouns`.
    """
    title = next(iter(roles)).rpartition(" ")[0]
    if not all(re.fullmatch(rf"{re.escape(title)} \d+", name) for name in roles):
        names = "|".join(map(re.escape, sorted(roles, key=len, reverse=True)))
        return re.sub(rf"(?<!\w)(?:{names})(?!\w)", lambda name: roles[name[0]], text)
    seat, counted = f"(?:{re.escape(title)}|seat)", "|".join(map(re.escape, [title, *_COUNTING, *nouns]))
    several = rf"{seat}s\W?#?\d+(?:{_ANOTHER})*"
    one = rf"(?:{seat}|{re.escape(title[:1])})[ _#-]{{0,2}}\d+(?:{_ANOTHER}(?!%| (?:{counted})s?\b))*"

    def named(seats: re.Match[str]) -> str:
        return " and ".join(roles.get(f"{title} {n}", "someone") for n in re.findall(r"\d+", seats[0]))

    return re.sub(rf"(?i)\b(?:{several}|{one})\b", named, text)


def first_sentences(text: str) -> str:
    return " ".join(re.split(r"(?<=[.!?])\s+", text.strip())[:SENTENCES])
