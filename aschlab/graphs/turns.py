"""Turns an ask into one seat's turn, and settles what comes back: the fallback, and the record."""

from dataclasses import replace
from functools import partial
from typing import Any

from aschlab.agents.autogen.spec import TeamSpec
from aschlab.agents.prompting.views import speaks_for_another
from aschlab.agents.scripted import view_of
from aschlab.agents.spec import SeatSpec
from aschlab.agents.tools.spec import McpEntry
from aschlab.agents.tools.toolbox import Toolbox
from aschlab.agents.turn import Answer, AnswerSettings, Seat, Turn
from aschlab.core.answers import CUT, DRAWN, FOR_ANOTHER, Attempt
from aschlab.core.chance import rng_from, seed_from
from aschlab.core.errors import TrialError
from aschlab.core.events import Event
from aschlab.core.questions import Choice, Fields, Pick, Question, Text
from aschlab.core.reading import first_sentence
from aschlab.core.templates import as_text, names_used
from aschlab.core.view_limits import without
from aschlab.core.views import as_in_a_game
from aschlab.games.moves import Ask
from aschlab.graphs.node import Node
from aschlab.graphs.panel import panel_of
from aschlab.graphs.scope import READERS
from aschlab.graphs.seating import profile_varies
from aschlab.graphs.stand_in import drawn_answer
from aschlab.models.gateway.caller import Caller


class InvalidAnswer(TrialError):
    """An answer could not be had, and the ask has no fallback."""


def turn_for(node: Node, ask: Ask, seat: Seat, private: bool = True) -> Turn:
    """All that a player is handed. `private` says that no other seat will hear the answer."""
    group, names = seat["group"], node.seat_names
    spec = node.seat_spec(group) if group in node.study.seats else None
    if spec and profile_varies(node, group):
        seat = seat | {"profile": node.profile_of(seat)}
    is_code = spec and callable(_script_of(node, spec))
    if (node.services.dry_run and seat["player"] == "human") or (
        is_code and (node.dry_run or node.services.placebo)
    ):
        seat, spec = seat | {"player": "bot", "settings": {"bot": "random"}}, None
    view = node.heard_by(seat["id"])
    if (gone := node.gone_from(seat["id"], view, seat["settings"].get("view"))) is not None:
        node.out_of_view[seat["id"]] = gone
        view = without(view, gone)
    question = _as_shown(node, ask.question_for(seat["id"]), seat)
    cue = ask.cue(seat["id"], question.parts()["options"]) if callable(ask.cue) else ask.cue
    trims = ask.conventions.completes_picks and ask.fallback == "random"
    turn = Turn(
        seat=seat,
        view=as_in_a_game(view, seat["id"], len(names)) if ask.conventions.hides_audience else view,
        names=names,
        text=node.by_name(ask.text_for(seat["id"])),
        question=question,
        answering=AnswerSettings(
            ask.read or "text", ask.retries, ask.explain, cue, trims, tools=_tools(node, spec, seat)
        ),
        caller=_with_pictures(node, node.caller(seat["id"]), view),
        models=node.models,
        prompts=node.prompts.over(spec.prompts, ("seats", group, "prompts")) if spec else node.prompts,
        private=private,
        round=node.place.round,
        mind=node.state["minds"].get(seat["id"], {}),
        reader=node.reader,
        keep=partial(ask.keep, seat["id"]) if callable(ask.keep) else None,
    )
    if seat["player"] == "human":
        return replace(turn, panel=partial(panel_of, node, seat["id"]))
    if spec and spec.autogen is not None and not isinstance(spec.autogen, TeamSpec):
        return replace(turn, script=node.study.user_object(spec.autogen))
    if spec and spec.player == "script":
        return replace(turn, script=_script(node, turn, _script_of(node, spec)))
    return turn


def settle(node: Node, ask: Ask, turn: Turn, answer: Answer) -> Answer:
    """Keep what counts of an answer or apply the fallback, and record every attempt."""
    seat, question, place = turn.seat, turn.question, node.place
    if answer.status != "valid":
        answer = _apply_fallback(node, ask, turn, answer)
    elif ask.keep == "sentence" and isinstance(question, Text):
        answer = _first_sentence(turn, answer)
    heard = answer.value if isinstance(question, Text) else ask.explain and answer.reason
    if isinstance(question, Fields) and answer.status == "valid":
        heard = question.aloud(answer.value)
    if heard and not turn.private and speaks_for_another(heard, seat["name"], turn.names.values()):
        answer.attempts[-1]["note"] = f"{answer.attempts[-1].get('note', '')} {FOR_ANOTHER}".strip()
    row: dict[str, Any] = {
        "step": place.step,
        "loop": list(place.loop),
        "seat": seat["id"],
        "player": seat["player"],
    }
    row |= {"name": ask.name or ask.save} | ({"game": place.game} if place.game else {})
    row |= {"model": turn.model.spec} if seat["model"] else {}
    row |= {"out_of_view": ranges} if (ranges := node.out_of_view.pop(seat["id"], None)) else {}
    node.change(answers=[{**row, "attempt": n, **one} for n, one in enumerate(answer.attempts, start=1)])
    if answer.mind is not None:
        node.change(minds={**node.state["minds"], seat["id"]: dict(answer.mind)})
    return answer


def require_value(turn: Turn, answer: Answer) -> bool:
    """False if the answer was skipped. Raises `InvalidAnswer` if it is neither valid nor a fallback."""
    if answer.status == "valid" or answer.status == "fallback":
        return answer.value is not None
    last = answer.attempts[-1]
    who = turn.seat["id"] or "the judge"
    reply = f" Its reply: {as_text(last['reply'])[:120]!r}." if last["reply"] is not None else ""
    problem = f"At {turn.caller.key.step}, the answer of {who} was {answer.status}."
    if answer.unanswered:
        problem = f"At {turn.caller.key.step}, {who} gave no answer."
    unscored = last["read"] == "logprobs" and answer.status == "unreadable"
    raise InvalidAnswer(
        f"{problem}{reply} {last.get('note', '')}".strip(), "unscored" if unscored else answer.status
    )


def _first_sentence(turn: Turn, answer: Answer) -> Answer:
    *earlier, last = answer.attempts
    kept = last | {"value": first_sentence(last["value"], turn.text)}
    if kept.get("note") == CUT and not last["value"].endswith(kept["value"]):
        del kept["note"]  # the cut came after the part that counts
    return replace(answer, attempts=[*earlier, kept])


def _apply_fallback(node: Node, ask: Ask, turn: Turn, answer: Answer) -> Answer:
    question, value = turn.question, ask.fallback
    is_option = isinstance(question, Choice) and question.allows(value)
    fallback = Attempt(status="fallback", value=None, reply=None, read="fallback")
    if value is None and answer.unanswered == "go_on":
        value, is_option = "skip", False
    if answer.unanswered == "end" or (value is None and not (turn.seat["id"] and _seats_people(node))):
        return answer
    if value is None:
        rng = rng_from(turn.caller.seed, turn.caller.key, "fallback")
        fallback["value"], fallback["note"] = drawn_answer(question, rng), DRAWN
    elif value == "skip" and not is_option:
        fallback["note"] = "skipped"
    elif value == "random" and not is_option:
        fallback["value"] = drawn = question.draw(rng_from(turn.caller.seed, turn.caller.key, "fallback"))
        if isinstance(question, Pick) and ask.conventions.completes_picks:
            fallback["value"] = list(dict.fromkeys([*answer.named, *drawn]))[: question.count]
    else:
        fallback["value"] = value
    return Answer([*answer.attempts, fallback], mind=answer.mind)


def _seats_people(node: Node) -> bool:
    return any(seat["player"] == "human" for seat in node.state["seats"].values())


def _as_shown(node: Node, question: Question, seat: Seat) -> Question:
    trial = node.state["trial"]
    if seat["settings"].get("style") == "completion":
        return question.in_words().shown(node.seat_names, 0)
    offset = seed_from(trial["item_id"]) + trial["repetition"] + (node.place.game or 0)
    if seat["player"] in READERS and node.state["own_orders"]:
        question = question.in_own_order()
    if getattr(question, "rotate", None) == "each":
        offset = node.rng("options", seat["id"]).getrandbits(64) + 1
    return question.shown(node.seat_names, offset)


def _with_pictures(node: Node, caller: Caller, view: list[Event]) -> Caller:
    """Only the pictures in a seat's view can go into its calls."""
    if not (known := node.study.pictures_by_name):
        return caller
    return replace(caller, pictures={name: known[name] for event in view for name in event.get("images", ())})


def _tools(node: Node, spec: SeatSpec | None, seat: Seat) -> Toolbox | None:
    if not (spec and spec.tools and seat["player"] == "model"):
        return None
    most, seconds = (seat["settings"].get(key, getattr(spec, key)) for key in ("tool_calls", "tool_timeout"))
    sources = [
        node.study.user_object(one.mcp.label if isinstance(one, McpEntry) else one) for one in spec.tools
    ]
    return Toolbox(seat["group"], sources, most, seconds, node.dry_run) if most else None


def _script_of(node: Node, spec: SeatSpec) -> Any:
    return node.study.user_object(spec.script) if spec.script_is_code else spec.script


def _script(node: Node, turn: Turn, script: Any) -> Any:
    wanted = names_used(script) & {"heard", "text", "options"} - node.names.keys()
    extras = {name: getattr(view_of(turn), name) for name in wanted}
    key, seat = ("seats", turn.seat["group"], "script"), turn.seat["id"]
    return node.render(script, key, apart=f"{node.place.step} {seat}", seat=seat, **extras)
