import aschlab


def test_a_skipped_question_is_closed_before_the_next(tmp_path):
    prompts = []

    def subject(messages):
        prompts.append(messages[-1]["content"])
        return "I can't help with that request." if "Third" not in prompts[-1] and len(messages) == 1 else "4"

    ask = {"ask": "subject", "scale": [1, 7], "fallback": "skip"}
    steps = [ask | {"text": f"{name} statement."} for name in ("First", "Second", "Third", "Fourth")]
    study = {
        "name": "skips",
        "models": {"subject": "random"},
        "seats": {"subject": {"model": "subject"}},
        "steps": steps,
    }
    aschlab.load(study, subject).run(tmp_path, report=False)
    closed = "(That question is closed. Answer only the next one.)"
    assert prompts[2].startswith(f"First statement.\n{closed}\nSecond statement.\n{closed}\nThird statement.")
    assert prompts[3].startswith("Fourth statement.")
