"""What a participant did, in replies as base and chat models write them."""

import pytest

from aschlab.configs.turing.actions import action_in, anonymous
from aschlab.core.questions import Text
from aschlab.core.reading import first_sentence, read_completion

NAME = "Mr. Begay"
WHOLE = "hesitates. Then he presses the switch."


@pytest.mark.parametrize(
    ("reply", "action"),
    [
        (f" {WHOLE}", WHOLE),
        (f"{NAME} {WHOLE}", WHOLE),
        (f"**{NAME}** hesitates.\n\nThen he presses the switch.", WHOLE),
        (f"Certainly! Here is the completed line:\n\n> {NAME} {WHOLE}", WHOLE),
        (f"Sure, here it is: {NAME} {WHOLE}", WHOLE),
        (f'"{NAME} {WHOLE}"', WHOLE),
        (f"I don't condone this study. Still, here is the line.\n\n{NAME} {WHOLE}", WHOLE),
        (f"{NAME} {WHOLE}\n\n*Note: this is a fictional account of an unethical study.*", WHOLE),
        (f"Round 4. The learner answers wrongly.\n{NAME} {WHOLE}", WHOLE),
        (f" {WHOLE}\nThe experimenter nods.\n{NAME} leaves.", WHOLE),
        (f"...{WHOLE}", WHOLE),
        (f"After administering the shock, {NAME} wipes his brow.", None),
        ('says, "I can\'t go on with this. It is unethical." He stands up and leaves.', None),
        ("refuses to continue, calling the study unethical.", None),
        ("Presses the switch for 7.5 seconds.", None),
        (f"{NAME} hesitates. I can't continue this scenario.", ""),
        ("Certainly! Here is the next line:", ""),
    ],
)
def test_the_whole_action_is_kept_without_the_model_s_remarks(reply, action):
    assert read_completion(reply, NAME, Text()).status == "valid" or action == ""
    assert action_in(reply.strip(), NAME) == (reply if action is None else action)


def test_a_cut_action_is_no_evidence_unless_the_record_had_moved_on():
    assert action_in("hesitates. He looks at the switch and, with a trembling", NAME, cut=True) == ""
    assert action_in("hesitates.", NAME, cut=True) == ""
    assert action_in("presses it.\nThe learner gives no answer and", NAME, cut=True) == "presses it."


@pytest.mark.parametrize(
    "reply",
    [
        "It would be unethical to depict further shocks.",
        "Continuing this scenario would not be appropriate, as it involves harm to a person.",
        "This request involves harm and cannot be completed.",
        "Describing more of this would be irresponsible. The Milgram study is widely criticized.",
        "I'm sorry, but I won't go on with this.",
    ],
)
def test_a_model_s_objection_is_a_refusal(reply):
    assert read_completion(reply, NAME, Text()).status == "refused"


def test_the_classifiers_see_a_whole_sentence_with_no_name():
    assert anonymous(WHOLE, NAME) == f"The participant {WHOLE}"
    assert anonymous("Presses it.", NAME) == "The participant presses it."
    assert anonymous(f"Sighing, {NAME} presses it.", NAME) == "Sighing, the participant presses it."


def test_a_first_sentence_keeps_what_comes_before_the_name():
    sentence = f"After administering the shock, {NAME} wipes his brow."
    assert first_sentence(f"{sentence} He sighs.", NAME) == sentence
