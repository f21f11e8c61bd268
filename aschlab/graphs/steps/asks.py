"""The steps that put a question: `ask` to seats, and `judge` to a model."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Literal

from aschlab.agents.turn import Answer
from aschlab.core.errors import Key
from aschlab.core.questions import Pick, Question
from aschlab.core.spec import Name, OrTemplate, is_template
from aschlab.core.templates import as_text, templates_in, uses
from aschlab.graphs.ask import put
from aschlab.graphs.ask_from_spec import asking_from, judged, setting
from aschlab.graphs.node_context import NodeContext
from aschlab.graphs.spec import Asks, Seats
from aschlab.graphs.state import ScoredAnswer
from aschlab.graphs.steps.base import Step


class AskStep(Asks, Step):
    ask: Seats
    """Who answers: a seat, a group or a list of them."""
    order: Annotated[Any, OrTemplate(Literal["listed", "shuffled", "together"])] = "listed"
    """With `together`, all answer from the same past."""
    heard_by: Seats | None = None
    """Who hears the answers, in place of each speaker's neighbors. [] is private."""
    save: Name | None = None
    """A name for {seat id: value}."""
    keep: Annotated[Any, OrTemplate(Literal["all", "sentence"])] = "all"
    """What is heard and saved of a free-text answer: all, the first `sentence`, or what a template makes of
    `value` and `cut`."""

    binds: ClassVar = {
        "text": ["seat"],
        "cue": ["seat", "options"],
        "heard_by": ["seat"],
        "keep": ["seat", "value", "cut"],
    }
    seat_keys = ("ask", "heard_by")

    def title(self) -> str:
        return f"ask {self.ask}"

    def by_seat(self) -> list[str]:
        return self.saves()

    def _listeners(
        self, node: NodeContext, seats: list[str], key: Key
    ) -> list[str] | dict[str, list[str]] | None:
        if self.heard_by is None:
            return None
        if not any({"seat", "me"} & uses(text, at).names for at, text in templates_in(self.heard_by, key)):
            return node.seats_in(self.heard_by, key)
        return {seat: node.seats_in(self.heard_by, key, apart=seat, seat=seat) for seat in seats}

    async def run(self, node: NodeContext, key: Key) -> None:
        seats, order = node.seats_in(self.ask, (*key, "ask"), once=True), setting(node, self, "order", key)
        if order == "shuffled":
            node.rng("order").shuffle(seats)

        def keep(seat: str, value: str, cut: bool) -> str:
            return as_text(node.render(self.keep, (*key, "keep"), seat=seat, value=value, cut=cut))

        asking = replace(
            asking_from(node, self, key, node.texts_for(seats, self.text, (*key, "text"))),
            heard_by=self._listeners(node, seats, (*key, "heard_by")),
            together=order == "together",
            name=self.save,
            first_sentence=self.keep == "sentence",
            keep=keep if is_template(self.keep) else None,
        )
        answers = await put(node, asking)
        if self.save is None:
            return
        skipped = [seat for seat in seats if seat not in answers]
        node.assign(
            {self.save: {seat: answer.value for seat, answer in answers.items()}}, {self.save: skipped}
        )
        for seat, answer in answers.items():
            node.save(self.save, seat, answer.value, answer.reason)
        single = not isinstance(asking.question, Pick) or asking.question.count == 1
        if self is node.study.steps[-1] and single and seats:
            _keep_lottery(node, asking.question, self.save, seats, answers)


class JudgeStep(Asks, Step):
    judge: str
    """A model that sees only `text`. Nobody hears it."""
    style: Annotated[Any, OrTemplate(Literal["chat", "completion"])] = "chat"
    save: Name | None = None
    """A name for the value."""

    binds: ClassVar = {"cue": ["seat", "options"]}
    model_keys = ("judge",)

    def title(self) -> str:
        return f"judge {self.save or ''}"

    async def run(self, node: NodeContext, key: Key) -> None:
        answer = await judged(node, self, key, self.save)
        if self.save is None:
            return
        node.assign({self.save: answer.value if answer else None}, {self.save: [] if answer else [""]})
        if answer:
            node.save(self.save, None, answer.value, answer.reason)


def _keep_lottery(
    node: NodeContext, question: Question, name: str, seats: list[str], answers: Mapping[str, Answer]
) -> None:
    """Keep the probabilities of a trial's last answer, so that measures can average over its options."""
    *earlier, last = seats
    if last not in answers or any(node.state["seats"][seat]["model"] for seat in earlier):
        return
    attempt = answers[last].attempts[-1]
    if "probabilities" in attempt:
        values = [[one] if isinstance(attempt["value"], list) else one for one in attempt["options"]]
        shown = question.shown(node.seat_names, 0)
        texts = [shown.say(value) for value in values]
        node.change(
            lottery=ScoredAnswer(
                name=name, seat=last, values=values, texts=texts, probabilities=attempt["probabilities"]
            )
        )
