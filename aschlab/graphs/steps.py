"""Compiles a study's steps: one node for each, with a readable name."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from aschlab.agents.turn import Answer
from aschlab.core.errors import Key, Mistake, StudyError, dotted
from aschlab.core.questions import Options, Pick, Question, say
from aschlab.core.templates import as_text
from aschlab.graphs.ask import put
from aschlab.graphs.ask_from_spec import asking_from, judged, setting
from aschlab.graphs.context import CompiledStudy
from aschlab.graphs.node_context import NodeContext
from aschlab.graphs.nodes import Builder, make_node, router
from aschlab.graphs.players import agent_graph, player_for
from aschlab.graphs.spec import AskStep, JudgeStep, RepeatStep, SetStep, Step, TellStep
from aschlab.graphs.state import Loop, Lottery, TrialState

MOST_STEPS = 50_000
DRY_RUN_PASSES = 100


def add_steps(
    builder: Builder, study: CompiledStudy, steps: list[Step], then: str, key: Key = ("steps",)
) -> str:
    """Add the steps in a row that leads to the node `then`, and give the name of the first."""
    keys = [(*key, index) for index in range(len(steps))]
    names = [*map(_node_name, steps, keys), then]
    for step, own, name, following in zip(steps, keys, names, names[1:], strict=False):
        draws = agent_graph(study) if isinstance(step, AskStep) else None
        builder.add_node(name, make_node(study, dotted(own), partial(_take, step, own), draws=draws))
        if isinstance(step, RepeatStep):
            body = add_steps(builder, study, step.steps, name, (*own, "steps"))
            choose = router(partial(_way_on, dotted(own)))
            builder.add_conditional_edges(name, choose, {"next pass": body, "done": following})
        else:
            builder.add_edge(name, following)
    return names[0]


def _node_name(step: Step, key: Key) -> str:
    number = ".".join(str(part + 1) for part in key if isinstance(part, int))
    match step:
        case TellStep():
            words = f"tell {step.to or 'everyone'}"
        case AskStep():
            words = f"ask {step.ask}"
        case JudgeStep():
            words = f"judge {step.save or ''}"
        case SetStep():
            words = f"set {', '.join(step.set)}"
        case RepeatStep():
            words = f"repeat {step.name or step.repeat}"
    tidy = " ".join(re.sub(r"[^\w,]", " ", words).split()).replace(" ,", ",")
    return f"{number} {tidy[:40]}".strip()


async def _take(step: Step, key: Key, node: NodeContext) -> None:
    if isinstance(step, RepeatStep) and _is_inside(node.step, node.state):
        return _next_pass(step, key, node)
    if not node.holds(step.when, (*key, "when")):
        return None
    match step:
        case TellStep():
            to = node.state["seats"] if step.to is None else node.seats_in(step.to, (*key, "to"))
            node.announce("tell", _texts(node, step.tell, (*key, "tell"), list(to)))
        case AskStep():
            await _ask(step, key, node)
        case JudgeStep():
            await _judge(step, key, node)
        case SetStep():
            node.assign(node.render(step.set, (*key, "set")))
        case RepeatStep():
            _enter(step, key, node)


def _texts(node: NodeContext, template: str, key: Key, seats: list[str]) -> dict[str, str]:
    if seats and "seat" not in template:
        return dict.fromkeys(seats, as_text(node.render(template, key)))
    return {seat: as_text(node.render(template, key, seat=seat)) for seat in seats}


async def _ask(step: AskStep, key: Key, node: NodeContext) -> None:
    seats, order = node.seats_in(step.ask, (*key, "ask"), once=True), setting(node, step, "order", key)
    if order == "shuffled":
        node.rng("order").shuffle(seats)
    asking = replace(
        asking_from(node, step, key, _texts(node, step.text, (*key, "text"), seats)),
        heard_by=None if step.heard_by is None else node.seats_in(step.heard_by, (*key, "heard_by")),
        together=order == "together",
        name=step.save,
        first_sentence=step.keep == "sentence",
    )
    answers = await put(node, asking, player_for(node))
    if step.save is None:
        return
    skipped = [seat for seat in seats if seat not in answers]
    node.assign({step.save: {seat: answer.value for seat, answer in answers.items()}}, {step.save: skipped})
    for seat, answer in answers.items():
        node.save(step.save, seat, answer.value, answer.reason)
    single = not isinstance(asking.question, Pick) or asking.question.count == 1
    if step is node.study.steps[-1] and single and seats:
        _keep_lottery(node, asking.question, step.save, seats, answers)


def _keep_lottery(
    node: NodeContext, question: Question, name: str, seats: list[str], answers: Mapping[str, Answer]
) -> None:
    """Nothing follows the last seat's draw, so the measures can average over it instead."""
    *earlier, last = seats
    if last not in answers or any(node.state["seats"][seat]["model"] for seat in earlier):
        return
    attempt = answers[last].attempts[-1]
    if "probabilities" in attempt:
        values = [[one] if isinstance(attempt["value"], list) else one for one in attempt["options"]]
        shown = question.shown(node.seat_names, 0) if isinstance(question, Options) else question
        texts = [say(shown, value) for value in values]
        node.change(
            lottery=Lottery(
                name=name, seat=last, values=values, texts=texts, probabilities=attempt["probabilities"]
            )
        )


async def _judge(step: JudgeStep, key: Key, node: NodeContext) -> None:
    answer = await judged(node, step, key, step.save)
    if step.save is None:
        return
    node.assign({step.save: answer.value if answer else None}, {step.save: [] if answer else [""]})
    if answer:
        node.save(step.save, None, answer.value, answer.reason)


def _enter(step: RepeatStep, key: Key, node: NodeContext) -> None:
    passes = node.render(step.repeat, (*key, "repeat"))
    if type(passes) is int and 0 <= passes <= MOST_STEPS:
        passes = list(range(1, passes + 1))
    if not isinstance(passes, list):
        problem = f"Expected a list, or from 0 to {MOST_STEPS:,} passes, but got {passes!r}."
        raise StudyError(Mistake(problem, (*key, "repeat")))
    if node.services.dry_run and step.until is not False:  # random answers may never meet the condition
        passes = passes[:DRY_RUN_PASSES]
    if passes:
        loop = Loop(step=node.step, name=step.name, elements=passes, index=0)
        node.change(loops=[*node.state["loops"], loop])


def _next_pass(step: RepeatStep, key: Key, node: NodeContext) -> None:
    *outer, loop = node.state["loops"]
    finished = node.holds(step.until, (*key, "until")) or loop["index"] + 1 == len(loop["elements"])
    node.change(loops=outer if finished else [*outer, loop | {"index": loop["index"] + 1}])


def _is_inside(step: str, state: TrialState) -> bool:
    return bool(state["loops"]) and state["loops"][-1]["step"] == step


def _way_on(step: str, state: TrialState) -> str:
    return "next pass" if state["status"] != "invalid" and _is_inside(step, state) else "done"
