"""A model with no modules: its view is the prompt, and an ask is one call."""

from aschlab.agents.answering import answer_from
from aschlab.agents.prompting.views import prompt_from
from aschlab.agents.turn import Answer, Turn
from aschlab.models.backend import Overflow


async def answer_plainly(turn: Turn) -> Answer:
    """Ask the model. With `overflow: forget`, drop the oldest half of the view until the prompt fits."""
    forgotten: int = turn.mind.get("forgotten", 0)
    here = (turn.caller.key.step, list(turn.caller.key.loop))
    past = sum((event["step"], event["loop"]) != here for event in turn.view)
    while True:
        try:
            answer = await answer_from(turn, prompt_from(turn, turn.view[forgotten:]))
            break
        except Overflow as error:
            if turn.seat["settings"].get("overflow") != "forget":
                advice = "Give the seat `overflow: forget` or the memory module, or use a larger model."
                raise Overflow(f"Seat {turn.seat['id']}: {error} {advice}") from None
            if forgotten >= past:
                raise
            forgotten += (past - forgotten + 1) // 2
    if not forgotten:
        return answer
    note = f"The context overflowed, so the seat's oldest {forgotten} events were left out."
    for attempt in answer.attempts:
        attempt["note"] = f"{note} {attempt.get('note', '')}".strip()
    moves = turn.seat["settings"].get("view")  # a limited view shifts between turns, so do not keep the count
    return Answer(answer.attempts, answer.reason, answer.named, None if moves else {"forgotten": forgotten})
