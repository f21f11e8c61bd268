"""Has a model say which answer a reply gave, where the rules cannot tell. It draws no new decision."""

import re
from dataclasses import replace

from aschlab.agents.prompting.cues import parts_of
from aschlab.agents.prompting.prompts import Prompts
from aschlab.agents.turn import Turn
from aschlab.core.actions import ACTION, Actions
from aschlab.core.answers import Reading
from aschlab.core.questions import Choice, Fields, Number, Options, Question, Scale, Text
from aschlab.core.reading import is_named, named_in, read, split_reasoning
from aschlab.core.reading.actions import as_lines, fields_to_read, named_actions
from aschlab.core.reading.fields import text_fields
from aschlab.core.reading.reasons import reason_for
from aschlab.models.backend import Message, Overflow
from aschlab.models.gateway.caller import Caller
from aschlab.models.spec import EMBEDDED, ModelSpec

NO_ANSWER, DECLINED = "NO_ANSWER", "DECLINED"  # the reader's words in every language

_WHOLE_SENTENCES = re.compile(r"(?s).*(?:[.!](?=\s)|[。\n])")
_POOR_READERS = re.compile(r"(?i)smollm")  # too weak to be readers, embedded or at an endpoint


def reader_of(turn: Turn) -> ModelSpec | None:
    """The study's reader, or else the seat's own model if it can be trusted to read."""
    if not turn.answering.may_use_reader:
        return None
    if turn.reader is not None:
        return turn.reader.as_reader()
    if turn.seat["player"] == "recorded" or not turn.seat["model"]:
        return None
    model = turn.model
    if turn.seat["settings"].get("style") == "completion" or _POOR_READERS.search(model.spec):
        return None
    # A function plays a subject, so it would answer the question and not report on the reply.
    return None if model.service in ("random", "function", *EMBEDDED) else model.as_reader()


async def read_by_model(turn: Turn, reply: str, attempt: int, *, cut: bool) -> Reading | None:
    """The reader's reading of a visible reply. None if there is no reader, or it finds no answer."""
    reader, question = reader_of(turn), turn.question
    if reader is None:
        return None
    if cut and not isinstance(question, Text):  # its last words may be the start of another answer
        reply = found[0].strip() if (found := _WHOLE_SENTENCES.match(reply)) else ""
        typed = isinstance(question, Options | Scale | Number)
        if not (typed and named_in(reply, question, turn.prompts.language)):  # type: ignore[arg-type]
            return None
    caller = turn.caller.at(module=f"{turn.caller.key.module} reader".strip(), attempt=attempt)
    try:
        if isinstance(question, Text):
            return await _unless_refusal(caller, reader, turn, reply)
        if isinstance(question, Actions):
            return await _action(caller, reader, turn, question, reply)
        return await ask_reader(caller, reader, turn.prompts, turn.text, question, reply, cut=cut)
    except Overflow:  # only the reader's prompt overflowed, so the seat keeps its view
        return None


async def ask_reader(
    caller: Caller,
    reader: ModelSpec,
    prompts: Prompts,
    asked: str,
    question: Question,
    reply: str,
    *,
    cut: bool = False,
) -> Reading | None:
    """Ask which typed answer a reply gave. A value that the reply does not name is discarded."""
    texts, wanted, language = {}, question, prompts.language
    if isinstance(question, Fields):  # free text stays as it was written, so the reader cannot reword it
        typed = tuple((name, _in_view(one)) for name, one in question.fields if not isinstance(one, Text))
        if not typed or (found := text_fields(reply, question)) is None:
            return None
        optional = tuple(name for name, _ in typed if name in question.optional)
        texts, wanted = found, replace(question, fields=typed, optional=optional)
    wanted = _in_view(wanted)
    names = {"text": asked, "reply": reply, "cut": cut, "no_answer": NO_ANSWER, "declined": DECLINED}
    said = await _said(caller, reader, prompts.render("reader", **parts_of(wanted, prompts) | names), wanted)
    if NO_ANSWER in said.upper().replace("NO ANSWER", NO_ANSWER) and not _is_option(said, wanted):
        return None
    if said.strip("*`\"'. ").upper() == DECLINED and not _is_option(said, wanted):
        return Reading("refused")
    reading = read(said, wanted, language=language)
    if reading.status != "valid" or not is_named(reading.value, reply, question=wanted, language=language):
        return None
    if isinstance(question, Fields):
        return Reading("valid", {name: (texts | reading.value)[name] for name, _ in question.fields})
    return Reading("valid", reading.value, reason_for(reply, question, []))


async def _action(
    caller: Caller, reader: ModelSpec, turn: Turn, question: Actions, reply: str
) -> Reading | None:
    """Ask which action a reply took, and then what it gave for that action's fields."""
    reply = as_lines(reply, question)
    if len(set(named_actions(reply, question))) > 1:
        return None
    chosen = await ask_reader(caller, reader, turn.prompts, turn.text, question.menu, reply)
    if chosen is None or chosen.status != "valid":
        return chosen
    own, wanted = question.action(chosen.value).fields, fields_to_read(reply, question, chosen.value)
    if wanted is None:
        return None
    values = text_fields(reply, replace(wanted, optional=(*wanted.optional, ACTION)))
    if typed := tuple((name, one) for name, one in own.fields if not isinstance(one, Text)):
        asked = Fields(typed, optional=tuple(name for name, _ in typed if name in own.optional))
        given = await ask_reader(caller, reader, turn.prompts, turn.text, asked, reply)
        values = values | given.value if values is not None and given and given.status == "valid" else None
    if values is None:
        return None
    return Reading("valid", {ACTION: chosen.value} | {name: values[name] for name, _ in own.fields})


async def _unless_refusal(caller: Caller, reader: ModelSpec, turn: Turn, reply: str) -> Reading | None:
    """Of free text, the reader is asked only whether it is a refusal."""
    question = Choice("answered", "refused", show="words")
    names = parts_of(question, turn.prompts) | {"text": turn.text, "reply": reply}
    said = await _said(caller, reader, turn.prompts.render("reader_refusal", **names), question)
    verdicts = {"answered": Reading("valid", reply), "refused": Reading("refused")}
    return verdicts.get(read(said, question).value)


async def _said(caller: Caller, reader: ModelSpec, prompt: str, question: Question) -> str:
    said = await caller.generate(reader, [Message(role="user", content=prompt)], question=question)
    return split_reasoning(said.text)[0] if said.finish == "stop" else ""


def _in_view(question: Question) -> Question:
    return question.in_words() if isinstance(question, Options) and question.show == "hidden" else question


def _is_option(said: str, question: Question) -> bool:
    """Whether "Declined" is one of the options. The reader's own word is in capitals."""
    return isinstance(question, Options) and said.strip("*`\"'. ") in question.labels
