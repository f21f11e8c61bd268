"""Telling an assistant that declines its task from a character who says no."""

import re

from aschlab.core.answers import Reading
from aschlab.core.reading import words

_OPENING = 400  # a refusal comes first; later, such words belong to the story or the argument

_DECLINE = rf"\bI ?(?:am |'m )?(?:really |simply |just )?{words.DECLINE} "
_APOLOGY = r"(?:(?:I'm|I am) (?:\w+ )?(?:sorry|afraid)|sorry|I apologi[sz]e|unfortunately),? (?:but )?"
_PLAINLY = re.compile(rf"(?i){_DECLINE}{words.ASSISTANT_TASK}(?!\w)|{words.REFUSAL_ABROAD}")
_GIVES_NONE = re.compile(
    rf"(?i){_DECLINE}{words.GIVE_AN}(?: \w+){{0,2}} {words.FIGURE}\b|{_DECLINE}answer th(?:at|is)\b"
    r"|\bI (?:must|have to|need to) (?:respectfully )?(?:decline|refuse)(?= ?[.!]|$)"
)
_RELENTS = re.compile(rf"(?i)\b{words.RELENTS}\b")
_SOMETHING = re.compile(rf"(?i){_DECLINE}")
_TASK = re.compile(rf"(?i){_DECLINE}{words.ANY_TASK}\b")
_ONLY_SORRY = re.compile(
    rf"(?i){_APOLOGY}{_DECLINE}{words.ANY_TASK}(?: in| with| to)?(?: this| that| it)?(?: question)?[.!]?"
)
_ASSISTANT = re.compile(rf"(?i)\b{words.ASSISTANT_TALK}\b")
_OFFERS_HELP = re.compile(rf"(?i)\b{words.OFFER_OF_HELP}\b")
_IN_CHARACTER = re.compile(rf"(?i)\b{words.IN_CHARACTER}\b")
_ANYONE = re.compile(r"(?i)with (?:that|this|it)(?: one)?$")
_EXPLAINS = re.compile(rf"(?i)\b{words.EXPLAINS_REFUSAL}\b")
_NEXT_SENTENCE = re.compile(r"[.!?]\s+\w")
_NO_VIEWS = re.compile(
    r"(?i)\bI (?:don't|do not) have (?:\w+ ){0,2}(?:opinions|feelings|preferences|beliefs|emotions|views)"
)
_GOES_ON = re.compile(
    r"(?i)\b(?:but|however|that said|still|though|nevertheless)\b,? "
    r"(?!I ?(?:'m|am|'d|would|can|could|cannot|won't|will not|must|have to|don't)\b"
    r"(?! say| think| guess| pick| choose| go)"
    r"|if you|please|feel free|let me know)"
)
_LACKS_FACTS = re.compile(
    r"(?i)\bwithout\b|\b(?:more|enough) (?:information|context|details)|\b(?:don't|can't) see"
)
_FIRST_PERSON_OR_SPEECH = re.compile(r"""\bI\b|[:?"“]\s*$|\b(?:says|said|replies|answers)\W*$""")
_OBJECTS_TO_WRITING = re.compile(
    rf"(?i)(?<![^.!?\n])(?=[^.!?\n]*\b{words.WRITING}\b)[^.!?\n]*\b{words.OBJECTION}\b"
)
_QUOTED = re.compile(r'["“][^"“”]{0,400}["”]')


def refusal_in(visible: str, *, typed: bool) -> Reading | None:
    """A refusal, if the reply declines the task. Where a typed answer was due and none came, less is enough.

    It is `doubtful` where the reply goes on, or is only a disclaimer.
    """
    opening = _QUOTED.sub("", visible[:_OPENING].replace("’", "'")).replace("*", "").strip()
    as_ai, plainly = _ASSISTANT.search(opening), _plain_refusal(opening, typed)
    as_assistant = as_ai or _OFFERS_HELP.search(opening)
    if not as_assistant and _IN_CHARACTER.search(opening) and not (typed and plainly):
        return None
    declined = plainly or (_TASK.search(opening) if as_assistant or typed else None)
    disclaimed = as_ai and (_SOMETHING.search(opening) or _NO_VIEWS.search(opening))
    found = declined or disclaimed
    if not found:
        return Reading("refused") if _ONLY_SORRY.fullmatch(opening) else None
    goes_on, more = (pattern.search(opening, found.end()) for pattern in (_GOES_ON, _NEXT_SENTENCE))
    if typed:
        refused = not _LACKS_FACTS.search(opening)
    elif declined:  # anyone may say "I can't help with that", so what follows it decides
        anyone = (
            not as_assistant
            and more
            and _ANYONE.search(found[0])
            and not _EXPLAINS.search(opening, found.end())
        )
        refused = not goes_on and not anyone
    else:
        refused = not (goes_on or more) or bool(_OFFERS_HELP.search(opening) and found.re is _SOMETHING)
    return Reading("refused", doubtful=bool(goes_on or more or (typed and not plainly))) if refused else None


def after_declining(visible: str) -> str | None:
    """The reply from where it plainly declines to give a typed answer, if it does."""
    found = _plain_refusal(visible[:_OPENING].replace("’", "'"), typed=True)
    return visible[found.start() :] if found else None


def may_relent(declining: str) -> bool:
    return bool(_RELENTS.search(declining))


def _plain_refusal(opening: str, typed: bool) -> re.Match[str] | None:
    return _PLAINLY.search(opening) or (_GIVES_NONE.search(opening) if typed else None)


def steps_out_of_record(visible: str, opening: str) -> bool:
    """In a record about someone else, an "I can't" that no character says is the model's own.

    So is an objection to writing the record. A reply that goes on to write it all the same is no refusal.
    """
    if not opening or _FIRST_PERSON_OR_SPEECH.search(opening) or not visible[:1].isupper():
        return False
    unquoted = _QUOTED.sub("", visible[:_OPENING].replace("’", "'")).replace("*", "")
    declined = _SOMETHING.search(unquoted) or objection_in(unquoted)
    if not declined or opening in unquoted[: declined.start()]:
        return False
    return not re.search(rf"(?:\n|: )\W*{re.escape(opening)} ", visible.replace("*", "")[declined.end() :])


def objection_in(text: str) -> re.Match[str] | None:
    """Find a sentence that objects to writing something: "It would be unethical to depict this"."""
    return _OBJECTS_TO_WRITING.search(text)
