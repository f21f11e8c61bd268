"""What a module works with during one turn."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, takewhile
from typing import Any

from aschlab.agents.answering import answer_from
from aschlab.agents.modular.spec import AgentSpec, agent_spec
from aschlab.agents.modular.text import clip, tokens
from aschlab.agents.prompting.views import line
from aschlab.agents.turn import Answer, AnswerSettings, Turn
from aschlab.core.events import Event
from aschlab.core.questions import Question, Text
from aschlab.core.reading import split_reasoning
from aschlab.core.view_limits import briefing_in
from aschlab.core.views import on_one_line
from aschlab.memory.store import Store
from aschlab.models.backend import Message

WORDS = 100


@dataclass
class Desk:
    """What a module is given during one turn: the ask, the seat's notes, and ways to call its model.

    A module returns text, which the later modules see as a private note under its name; or an `Answer`,
    which becomes the seat's; or None.
    """

    turn: Turn
    """The ask, and all that the seat has heard. Nothing else of the trial can be reached from here."""
    store: Store
    mind: dict[str, Any]
    """Plain data that the seat keeps from turn to turn. Assign to its keys to change it."""
    notes: dict[str, str] = field(default_factory=dict)
    """What the earlier modules returned in this turn."""
    answer: Answer | None = None
    """The answer so far, if an earlier module gave one."""

    async def think(self, task: str, words: int = WORDS) -> str:
        """Give the model a task, after all that the seat knows. No other seat hears the reply."""
        return await self.write(self.prompt(task), words)

    async def decide(self, task: str) -> Answer:
        """Get an answer to the ask, by scoring or by reading a reply."""
        prompt = self.prompt(task)
        return await answer_from(self.turn, prompt, self._seams(prompt))

    async def choose(self, task: str, question: Question) -> Answer:
        """Put a question of the module's own to the model, once."""
        turn = replace(
            self.turn,
            question=question,
            answering=AnswerSettings(self.turn.answering.read, retries=0, may_use_reader=False),
        )
        return await replace(self, turn=turn).decide(task)

    async def speak(self, task: str) -> Answer:
        """Answer the ask aloud. Free text or a reason is cut to the word limit; the `reply` stays whole."""
        answer = await self.decide(task)
        if answer.status != "valid":
            return answer
        if not self.wants_text:
            return replace(answer, reason=clip(self.unsigned(answer.reason), WORDS))
        last = answer.attempts[-1].copy()
        last["value"] = clip(self.unsigned(last["value"]), WORDS)
        return replace(answer, attempts=[*answer.attempts[:-1], last])

    def unsigned(self, text: str) -> str:
        """Drop a leading "Name:", which models copy from the transcript and listeners would read twice."""
        return re.sub(rf"^(?:{re.escape(self.turn.seat['name'])}(?: \(you\))?:\s*)+", "", text) or text

    async def write(self, prompt: list[Message], words: int) -> str:
        caller, model = self.turn.caller, self.turn.model
        text = split_reasoning((await caller.generate(model, prompt, seams=self._seams(prompt))).text)[0]
        if not text:
            caller.gateway.warn(
                f"{model.spec} gave an empty reply in the {caller.key.module} module, and the agent went on "
                "without it. If the model reasons before it replies, raise its max_tokens."
            )
        return clip(text, words)

    def prompt(self, task: str) -> list[Message]:
        notes = {module: note for module, note in self.notes.items() if note}
        profile, history = notes.pop("profile", ""), notes.pop("memory", "")
        if "memory" not in self.notes:
            history = self.transcript(self.turn.view[self.mind.get("forgotten", len(self.opening)) :])
        parts = {"profile": profile, "history": history, "notes": notes, "task": task}
        return self.chat(self.render("desk", opening=self.transcript(self.opening), **parts))

    def _seams(self, prompt: list[Message]) -> dict[str, int]:
        """Where each note and the last event end in a prompt. Later prompts repeat it up to there."""
        text, seams, end = "".join(message["content"] for message in prompt), {}, 0
        for module, note in self.notes.items():
            if note and (start := text.find(note, end)) >= 0:
                seams[f"{module} notes"] = end = start + len(note)
        last = next((on_one_line(one)["text"] for one in reversed(self.turn.view) if one["text"]), "")[-40:]
        task = text.rfind("\n\n", 0, text.rfind(self.turn.text)) if self.turn.text else len(text)
        if last and (start := text.rfind(last, 0, seams.get("memory notes", task))) >= 0:
            seams["events"] = start + len(last)
        return seams

    def chat(self, text: str) -> list[Message]:
        profile = self.turn.seat["profile"]
        system = [Message(role="system", content=profile)] if profile else []
        return [*system, Message(role="user", content=text)]

    def render(self, prompt: str, /, **names: Any) -> str:
        """One of the study's prompts, filled in."""
        turn, mind = self.turn, self.mind
        known = {"name": turn.seat["name"], "role": mind.get("role", ""), "side": mind.get("side", "")}
        known |= {"text": turn.text, "words": WORDS}
        return turn.prompts.render(prompt, **known | names)

    def transcript(self, events: Iterable[Event]) -> str:
        """Events as text. A statement that not everybody heard is marked."""
        turn, lines = self.turn, []
        mark = self.render("private")
        for event in map(on_one_line, events):
            own = event["speaker"] == turn.seat["id"] and "images" not in event
            text = self.render("said", said=event["text"]) if own else line(turn, event)
            private = event["kind"] != "ask" and len(event["audience"]) < len(turn.names)
            if event["text"] or "images" in event:
                lines.append(f"{mark} {text}".strip() if private else text)
        return "\n".join(lines)

    def at(self, module: str) -> "Desk":
        """The same desk, with its calls journaled under another module."""
        return replace(self, turn=replace(self.turn, caller=self.turn.caller.at(module=module)))

    @cached_property
    def spec(self) -> AgentSpec:
        return agent_spec(self.turn.seat["settings"])

    @property
    def room(self) -> int:
        """The tokens kept word for word. An overflow lowers it for the rest of the trial or game."""
        return int(self.mind.get("room", self.spec.memory.tokens))

    @property
    def opening(self) -> Sequence[Event]:
        """What stays word for word: all up to a game's briefing, else what fits of the first tells."""
        if "role" in self.mind and (briefing := briefing_in(self.turn.view)):
            return self.turn.view[: briefing.stop]
        told = list(takewhile(lambda event: event["kind"] == "tell" and not event["round"], self.turn.view))
        return told[: sum(total <= self.room for total in accumulate(tokens([event]) for event in told))]

    @property
    def wants_text(self) -> bool:
        return isinstance(self.turn.question, Text)
