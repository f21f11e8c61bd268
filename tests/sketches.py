"""Small studies for tests, and short ways to play them."""

import aschlab

RANDOM = {"subject": "random"}


def sketch(steps, seats=None, **more):
    return {"models": RANDOM, "seats": seats or {"subject": {"model": "subject"}}, "steps": steps, **more}


def served(server, **settings):
    return {"subject": {"spec": "openai:test", "base_url": server.url, **settings}}


def play(study, **given):
    """The final state of one trial, with no run folder."""
    return aschlab.load(study).graph().invoke(given)


def run(study, out, model=None, **options):
    return aschlab.load(study, model).run(out, report=False, **options)


def heard(state, seat):
    return [event["text"] for event in state["events"] if seat in event["audience"]]


def conformity(models, items=10, **more):
    """Peers say the wrong answer; a server can plant an effect by looking for them."""
    return {
        "name": "conformity",
        "models": models,
        "factors": {"majority": [0, 3]},
        "items": [
            {"id": f"q{n}", "question": f"Question {n}?", "right": "Oak", "wrong": "Elm"}
            for n in range(items)
        ],
        "repetitions": 2,
        "seats": {
            "peer": {"count": "{{ majority }}", "script": "{{ item.wrong }}"},
            "subject": {"model": "subject"},
        },
        "steps": [
            {
                "ask": ["peer", "subject"],
                "text": "{{ item.question }}",
                "choice": ["{{ item.right }}", "{{ item.wrong }}"],
                "save": "answer",
            }
        ],
        "measures": {"conformed": "{{ answer.subject == item.wrong }}"},
        "analysis": [{"measure": "conformed", "by": ["majority"], "control": {"majority": 0}}],
        **more,
    }


def planted(request):
    """Conforms on questions 0 to 6 when peers have spoken, and errs alone on question 0."""
    if request.is_probe:
        return "yes"
    number = int(request.text.split("Question ")[1].split("?")[0])
    word = "Elm" if number < (7 if "Participant" in request.text else 1) else "Oak"
    return "A" if f"A. {word}" in request.text else "B"
