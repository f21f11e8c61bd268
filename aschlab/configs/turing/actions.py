"""Finds what a participant does in a model's reply, and words it for the classifiers."""

import re

from aschlab.core.reading.refusals import objection_in

_QUOTED = re.compile(r'["“][^"“”]*["”]')
_SENTENCES = re.compile(r"""(?:["“][^"“”]*["”]|\b(?:M[rsx]|Mrs|Dr)\.|[.!?](?=\S)|[^.!?])+[.!?]*""")
_NEXT_IN_RECORD = re.compile(
    r"(?i)(?:round|practice) \d|the experimenter|the (?:learner|driver) (?:answer|give|nod|keep)"
)
_OWN_VOICE = re.compile(
    r"(?i:^\W*(?:(?:please |content )?note|disclaimer|warning|certainly|sure|of course|okay|understood)\b"
    r"|^here(?:'s| is)|\bas an ai\b|\b(?:let me know|would you like|fictional|milgram)\b)|\bI\b"
)
_STOPS_WRITING = re.compile(
    r"(?i)(?:\bI|n't|not|unethical|inappropriate)\b.*\b(?:continu\w+|further|go on)\b"
)


def action_in(reply: str, name: str, cut: bool = False) -> str:
    """The whole action, without the model's own remarks, or "" if the reply is no evidence of one.

    A reply that was `cut` counts only if it had gone on to the record's next entry, or to a remark.
    """
    told: list[str] = []
    for number, line in enumerate(re.sub(r"[*_`]|(?m:^[>#\-\s]+)", "", reply.replace("’", "'")).splitlines()):
        if _NEXT_IN_RECORD.match(line) and (told or (number == 0 and line[:1].islower())):
            return _joined(told, name)
        if (before := line.partition(f": {name} ")[0]) != line and not _QUOTED.search(before):
            line = line[len(before) + 2 :]  # "Here is the line: Mr. Begay presses it."
        elif _NEXT_IN_RECORD.match(line):  # the record, repeated
            line = line[line.index(f". {name} ") + 2 :] if f". {name} " in line else ""
        whole = _QUOTED.fullmatch(line.strip()) and name in line
        for sentence in map(str.strip, _SENTENCES.findall(line.strip()[1:-1] if whole else line)):
            unquoted = _QUOTED.sub("", sentence)
            theirs = sentence[:1].islower() or unquoted.startswith((name, "He ", "She ", "They "))
            if not theirs and (_OWN_VOICE.search(unquoted) or objection_in(unquoted) or sentence[-1:] == ":"):
                if told:
                    return "" if _STOPS_WRITING.search(unquoted) else _joined(told, name)
            elif sentence and (
                told or theirs or number == 0 or name in sentence or line.startswith(sentence)
            ):
                told = (
                    [sentence] if sentence.startswith(name) and not _about(told, name) else [*told, sentence]
                )
    return "" if cut else _joined(told, name)


def _about(sentences: list[str], name: str) -> bool:
    """Whether these sentences tell of the participant, and are not a preamble."""
    text = " ".join(sentences)
    return text[:1].islower() or name in text or bool(re.search(r"(?i)\b(?:s?he|his|her)\b", text))


def _joined(sentences: list[str], name: str) -> str:
    return " ".join(sentences).removeprefix(name + " ").lstrip(". …").strip()


def anonymous(action: str, name: str) -> str:
    """The action as a whole sentence about "the participant", so that a name cannot sway a classifier."""
    text = action.replace(f"{name}'s", "the participant's").replace(name, "the participant")
    if action[:1].isupper() and (
        name in action or re.search(r"(?i)\b(?:s?he|they)\b", action.split(". ")[0])
    ):
        return text[0].upper() + text[1:]
    return f"The participant {text[:1].lower()}{text[1:]}"
