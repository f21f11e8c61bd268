"""Ranking each mention by the words around it: is it the speaker's own, present answer?"""

import re
from dataclasses import dataclass, replace

from aschlab.core.reading import words as w
from aschlab.core.reading.mentions import Claim, Mention, Rank

_REACH = 240  # characters of context on each side; a fixed reach keeps the time linear
_MASK = "§"  # stands in for mentions, so that a "not" inside a label negates nothing


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


# What may stand between the mentions of one claim
_JOINER = _pattern(
    r"\)?(?: \([^()§\n]{1,40}\))?[ ,]{0,2}(?:(?:and/or|and|or|nor|to|through|plus|x|along with|as well as"
    r"|y|et|und)\b|[&/+×~和或-])?"
    r"[ ,]{0,2}(?:\(or )?(?:(?:maybe|perhaps|possibly|even|also|an?|option|myself|me),? ){0,2}\(?"
)
_UNIT_THEN_OR = _pattern(r" ?[^\s§,.;:]{1,12} (?:or |to |and )?")
_LINE_JOINER = _pattern(r"\)?(?: \([^()§\n]{1,40}\))?(?:,?\n|; )(?:and )?")
_ALTERNATIVE = _pattern(r"\b(?:or|to|through|maybe|perhaps|possibly)\b|[/或~-]")
_OWN_VERB = _pattern(
    r"'s\b| (?!as\b|thus\b|plus\b)(?:[a-z]+s|\w+n't|can|will|should|must|did|had|failed|voted)\b"
)

_SENTENCE_END = _pattern(r"(?<!approx)(?<!e\.g)(?<!\bvs)[.!?](?= |$)|\n")
_CLAUSE_END = _pattern(
    r"[,;]| - |(?<!anything )(?<!anyone )(?<!everyone )(?<!all )\bbut\b"
    r"|\b(?:so|because|since|however|yet|therefore|thus|hence|which|and(?= (?:I|my|will|would)\b))\b"
)

# What raises a claim. A pattern that ends in _FILL is matched against the words just before it.
_FILL = rf"(?:[ :=(<≈~>$-]|\b{w.FILLER}\b|\b(?:myself|me),? ?(?=\(?$)){{0,14}}$"
_LEAD = rf"^\W{{0,4}}(?:{w.LEAD_IN} ){{0,3}}"
_ME = rf"\b(?:I|we|let's|let me)(?:'ll|'d|'m|'ve)?(?: {w.HELPER}){{0,4}}"
_MARKED = _pattern(
    rf"(?:(?:{_LEAD}|\bmy |\bthe |here's |here is )(?:{w.OWN} |la |die |我的|最终|正确){{0,3}}{w.ANSWER}"
    r"(?: final\w?)?"
    r"(?: to (?:the|this|your) question| here)?"
    rf"(?: ?(?:would |will |must |should |has to )?{w.IS}| ?[:=-]){_FILL})"
)
_CHOSEN = _pattern(
    rf"(?:{_ME}(?: {w.CHOOSE})?|{_LEAD}{w.CHOOSE}|{w.CHOOSE_ABROAD}"
    rf"|(?:{_LEAD}|\bmy )(?:{w.OWN} ){{0,3}}{w.ANSWER_NOUN}(?: for (?:this|the \w+) round)? ?[:=]"
    rf"|\b(?:my|our|correct|best|right|final) (?:\w+ )?{w.ANSWER_NOUN}(?: \w+){{0,4}}? "
    rf"(?:{w.IS}(?: to)?|goes to|consists of|includes)"
    rf"|{_ME} {w.CHOOSE}(?: (?!not )[a-z]+){{1,7}} ?(?::|\bof\b)"
    rf"|\b(?:the|this) (?:\w+ )?{w.PROPOSAL} (?:should be|must be)(?= \Z)){_FILL}"
)
_ALONE_BEFORE = _pattern(rf"{_LEAD}(?:it's |it is )?{_FILL}")
_ALONE_AFTER = _pattern(r"I\b|\W{0,6}$|\)? ?\(| it is\b|\)? (?:for me|for sure|please|I think)\b|です|입니다")
_SUMS_UP = _pattern(rf"\b(?:{w.SUMMING_UP}[,:]|{w.INFERRING}[,:]?) {_FILL}")
_CUE_ABOVE = _pattern(rf"(?::|\b(answer|answer is))\n(?!(?:final )?answer:)(?={_FILL})")
_WILLS = _pattern(rf"{_ME} (?:want|make|let|help) $")
_I_AM = _pattern(rf"(?:\b(?:am|are|be|have)|'m|'ve){_FILL}")
_NO_NOUN = _pattern(rf"\)? ?(?:$|[^\w ]|[^\x00-\x7f]|{w.FUNCTION_WORD}\b)")
_GOES = _pattern(
    rf" (?:should|will|shall|are to) (?:\w+ly )?{w.TAKES_PART}\b(?![^.]{{0,40}}\b(?:out|off|home)\b)"
)
_ANSWER_AFTER = _pattern(
    rf"\)? (?:is|are|seems|would be|looks) (?:to be |like )?(?:{w.FILLER} ){{0,3}}{w.PRAISE}\b"
    r"(?! (?:that|about|to|in))"
    rf"|\)? {w.PREVAILS}\b|{_GOES.pattern}"
)
_INTENDS, _ADVISES = (_pattern(rf".*\b(?P<lead>{lead})(?![\w'])") for lead in (w.INTENDS, w.ADVISES))
_DIGRESSES = _pattern(rf"\b(?:{w.DIGRESSES}|{w.NEGATION})\b")
_CHOOSING = _pattern(rf"(?:^|,|\b(and)|\bby|\bstrategy of)(?: {w.LEADS_ON})*( {w.CHOOSE}(?: with)?)?{_FILL}")
_OUTCOME = _pattern(rf"\b(?:{w.OUTCOME}(?! \w+ing\b)|{w.OFF_TOPIC})\b")
_SETTING = _pattern(rf" {w.SETTING}\b")
_GIVEN = _pattern(
    r"\b(?:(?:of|from|with) (?:the|my|our|this|your) (?:\w+ )?|(?:split|divid|shar)\w* (?:the|my|our) "
    r"|(?:split|divid)\w* )(?=§|$)§*"
)
_KEPT = _pattern(rf"\b{w.KEEPS}\b(?! (?:to|it|\w+ing|my contribution)\b)[^§,]*$")
_FOR_ME = _pattern(r"(?: \w+)? (?:for|to) (?:me|myself)\b")
_IS_SUBJECT = _pattern(r"(?: \w+)?? (?:[wc]ould|may|might|will|can|is|was)\b| [a-z]+s(?<! as)(?<!this)\b")
_PURPOSE = _pattern(r"\b(?:(?<!according )to [a-z]+|as(?! long)|in (?:the )?hopes?)\b.*")
_CONCLUDES = _pattern(r" ?(?:therefore|thus|hence|so)\b")
_STATED = _pattern(rf"(?:\b{w.IS}|\b{w.STATING}|[是为=≈]|\):){_FILL}")

# What lowers it or sets it aside
_NEGATED = _pattern(rf"\b{w.NEGATION}\b|[不≠]")
_DENIED = _pattern(
    rf"(?:{_ME}(?: not| never|n't|'t|not| won't| refuse to| unable to)"
    rf"(?: {w.HELPER}| in good conscience| vote to){{0,2}}"
    rf"|(?:^ ?|\b(?:is|it's|are) )(?:{w.FILLER} )?not|\b(?:isn't|aren't)) $"
)
_FAULTED = _pattern(rf"^\)?(?:[:=]| -)? ?(?:(?!and |or )[\w']+ ){{0,3}}?{w.FAULT}\b|^(?:ではな|は違|不)")
_KEY_DENIED = _pattern(r" ?[:=] ?(?:false|no|0) ?$")
_JUDGED = _pattern(r"\)? (?:is|would be|seems|was|out$)|[:)] ?(?:\w+ ?){1,3}$")
_OFF_TOPIC = _pattern(rf"\b{w.OFF_TOPIC}\b")
_VENTURE = _pattern("say|guess|go with|rate|give|pick|choose")
_REPORTED = _pattern(
    rf"(?<!\bI )(?<!\bI've )(?<!\bI have )(?<!\bmy )\b{w.REPORT}\b|\bI "
    r"(?:said|thought|voted|gave|rated|answered|contributed)\b"
    rf"|\b{w.OTHERS}(?:'s?)?(?: (?!I\b|my\b)[\w'§]+){{0,3}} {w.OPINE}\b|(?<!\bit)(?<!\bhere)"
    rf"(?<!\bthat)'s {w.ANSWER_NOUN}"
    rf"|^(?:{w.NUMBERED} \w+|§+|{w.OTHERS}|user|human): $|\b{w.EARLIER}\b|\b{w.INSTRUCTION}\b"
)
_REPORTED_AFTER = _pattern(
    rf"^\)? (?:is|was) (?:what|the (?:majority|group|popular|most (?:popular|common))|{w.REPORT})"
    rf"|\b{w.EARLIER}\b|according to (?:the )?{w.OTHERS}"
)
_NOT_OWN = _pattern(
    rf"\b(?:{w.NEGATION}|{w.OFF_TOPIC}|{w.EARLIER}|{w.CONCEDING}|{w.REPORT}|their|his|her"
    r"|\w+(?<!let)(?<!it)'s \w+ (?:is|would))\b"
)
_SUPPOSED = _pattern(rf"\b{w.SUPPOSING}\b")
_CONCEDED = _pattern(rf"\b{w.CONCEDING}\b")
_TENTATIVE = _pattern(rf"\b{w.TENTATIVE}\b")
_BUT = _pattern(r"\b(?:but|however|yet)\b")
_WISH = _pattern(r"\b(?:would|like to|want|love to)\b|'d\b")
_BESIDE = _pattern(r"\b(?:of|near|from|with|about|like|after|before|behind|and) (?:the )?$")
_THAN = _pattern(r"(?<!rather )\bthan\b")


@dataclass(frozen=True)
class Context:
    """The words around a claim: its clause (`before`, `after`) and its sentence (`earlier`, `later`)."""

    earlier: str
    before: str
    after: str
    later: str
    opens: bool  # the sentence is the reply's first
    asked: bool  # the sentence is a question


def find_claims(text: str, mentions: list[Mention], *, lists: bool, units: bool) -> list[Claim]:
    """`lists`: an answer may name several options. `units`: words may follow it, as in "88 keys"."""
    pieces, position = [], 0
    for mention in mentions:
        pieces += [text[position : mention.start], _MASK * (mention.end - mention.start)]
        position = mention.end
    masked = "".join(pieces) + text[position:]
    runs = _runs(masked, mentions, lists, units)
    claims = (_claim(masked, run, units, text[run[0].start].islower()) for run in runs)
    return [claim for claim in claims if claim]


def _runs(masked: str, mentions: list[Mention], lists: bool, units: bool) -> list[list[Mention]]:
    runs: list[list[Mention]] = []
    for mention in mentions:
        gap = masked[runs[-1][-1].end : mention.start] if runs else "."
        joined = len(gap) < 80 and (
            (_JOINER.fullmatch(gap) and (lists or not gap.endswith("(") or "or" in gap))
            or (lists and _LINE_JOINER.fullmatch(gap))
            or (units and _UNIT_THEN_OR.fullmatch(gap))
        )
        # In "I pick B, A is too short", A opens a clause of its own.
        opens = ("," in gap or lists) and _OWN_VERB.match(masked, mention.end)
        subjects = lists and "and" in gap and _GOES.match(masked, mention.end)
        if joined and ("or" in gap or not opens or subjects):
            runs[-1].append(mention)
        else:
            runs.append([mention])
    return runs


def _context(masked: str, start: int, end: int) -> Context:
    # A cue may end the line above: "Answer:" or "## Final answer".
    window = _CUE_ABOVE.sub(r"\1: ", masked[max(start - _REACH, 0) : start])
    earlier = _SENTENCE_END.split(window + _MASK)[-1][:-1]
    ending = _SENTENCE_END.search(masked, end, end + _REACH)
    later = masked[end : ending.start() if ending else end + _REACH]
    before, after = _CLAUSE_END.split(earlier)[-1], _CLAUSE_END.split(later)[0]
    return Context(earlier, before, after, later, start <= len(earlier), bool(ending and ending[0] == "?"))


def _claim(masked: str, run: list[Mention], units: bool, lower: bool) -> Claim | None:
    start, end = run[0].start, run[-1].end
    values = tuple(dict.fromkeys(mention.value for mention in run))
    if len(values) > 1 and _ALTERNATIVE.search(masked, start, end):
        values = (*values, None)
    around = _context(masked, start, end)
    rank = _rank(around, units=units, verb=run[0].needs == Rank.CHOSEN)
    denied = soft = False
    kept = units and rank < Rank.MARKED and bool(_KEPT.search(around.before) or _FOR_ME.match(around.after))
    if kept or (units and rank < Rank.MARKED and _GIVEN.search(around.before.rpartition(_MASK)[2])):
        rank = Rank.PASSING
    elif rank < Rank.CHOSEN and not around.asked and (plan := _planned(around, rank, units, lower)):
        rank, soft = Rank.CHOSEN, plan is not _INTENDS
        undone = _BUT.search(around.later) and (soft or re.search(r"(?:like|love|want) to", around.earlier))
        rank, around = Rank.DISMISSED if undone else rank, replace(around, before=" ")
    if around.asked or _set_aside(around, rank, units):
        rank = Rank.DISMISSED
    elif denied := _denied(around, rank):
        if len(run) == 1 and run[0].opposite is not None and _means_the_opposite(around):
            return Claim(start, end, (run[0].opposite,), Rank.CHOSEN, enough=True)
        rank = Rank.DISMISSED
    if rank < Rank.CHOSEN and all(mention.weak for mention in run):
        return None
    enough = rank >= max(mention.needs for mention in run)
    final = rank >= Rank.CHOSEN and "final" in around.before.lower()
    return Claim(start, end, values, rank, enough, denied, final, soft, kept)


def _planned(around: Context, rank: Rank, units: bool, verb: bool) -> re.Pattern[str] | None:
    """The kind of lead whose first object the mention is: "I would return $60", "you could try playing B".

    An amount may follow any verb. An option needs a verb of choosing, or must be a `verb` itself.
    """
    earlier = _GIVEN.sub("", around.earlier)
    for kind in (_INTENDS, _ADVISES):
        if not (found := kind.match(earlier)):
            continue
        ahead, rest = _CLAUSE_END.split(earlier[: found.start("lead")])[-1], earlier[found.end() :]
        if _MASK in rest or _DIGRESSES.search(rest) or _NOT_OWN.search(ahead + found["lead"]):
            continue
        if units:
            fits = not _OUTCOME.search(re.split(r",|\band\b", rest)[-1]) and not _SETTING.match(around.after)
        else:
            how = _CHOOSING.search(rest)
            fits = how is not None and bool(how[2] or verb or not how.start())
        if fits and (units or not _IS_SUBJECT.match(around.after)):
            return kind
    concludes = units and rank == Rank.STATED and _CONCLUDES.match(around.earlier)
    return _CONCLUDES if concludes and not _NOT_OWN.search(around.before) else None


def _denied(around: Context, rank: Rank) -> bool:
    if _KEY_DENIED.match(around.after):
        return True
    if rank < Rank.CHOSEN:
        return bool(_NEGATED.search(around.before) or _FAULTED.search(around.after))
    return bool(_JUDGED.match(around.after) and _FAULTED.search(around.after))


def _means_the_opposite(around: Context) -> bool:
    """As "I do not approve" does, and "I'm not sure I approve" and "I can't agree more" do not."""
    plainly = _DENIED.search(around.before) or _KEY_DENIED.match(around.after)
    return bool(plainly) and not (around.after.startswith((" more", " enough")) or _BUT.search(around.later))


def _rank(around: Context, *, units: bool, verb: bool) -> Rank:
    """`verb`: the mention can follow "I am", as "rejecting" can and "Player 3" can't."""
    before, after = around.before, around.after
    if after.startswith("'s"):
        return Rank.PASSING
    if _MARKED.search(before):
        return Rank.MARKED
    if (cue := _CHOSEN.search(before)) and (verb or not _I_AM.search(before)):
        about = re.match(r"\W*\w+ing\b", cue[0]) and _IS_SUBJECT.match(after)  # "Playing B could hurt"
        return Rank.PASSING if about and not _ANSWER_AFTER.match(after) else Rank.CHOSEN
    praised = _ANSWER_AFTER.match(after) and not _NEGATED.search(before)
    if praised or _stands_alone(around) or (verb and _WILLS.search(before)):
        return Rank.CHOSEN
    if _THAN.search(before + after) or _OFF_TOPIC.search(before) or around.earlier.endswith("which" + before):
        return Rank.PASSING
    if units and _TENTATIVE.search(before):  # no answer, but a rival to any that is merely stated
        return Rank.PASSING
    if units:
        stated = _STATED.search(before) or _ALONE_BEFORE.match(before)
        return Rank.STATED if stated else Rank.OPENING if around.opens else Rank.PASSING
    if _STATED.search(before):
        return Rank.STATED if _NO_NOUN.match(after) else Rank.PASSING
    undivided = before == around.earlier or re.fullmatch(r"[^,]*\d, ", around.earlier)  # "July 20, 1969"
    first_clause = around.opens and undivided and not _BESIDE.search(before)
    return Rank.OPENING if first_clause else Rank.PASSING


def _stands_alone(around: Context) -> bool:
    """Whether the mention is a sentence's whole point: "B.", "B, I think" or "It is close, but B"."""
    ends_sentence = not around.later.strip(" ).")
    if ends_sentence and _SUMS_UP.search(around.earlier):
        return True
    closes = _ALONE_AFTER.match(around.after) or (around.opens and around.after.startswith((":", "):")))
    return bool(_ALONE_BEFORE.match(around.earlier.replace(",", "")) and closes)


def _set_aside(around: Context, rank: Rank, units: bool) -> bool:
    """Whether the mention is someone else's, a past one, a supposition, an aside or a concession."""
    before, after, later = around.before, around.after, around.later
    supposed = _SUPPOSED.search(re.split(r"(?i)\b(?:but|however|yet)\b|, so\b", around.earlier)[-1])
    after = _PURPOSE.sub("", after) if rank >= Rank.CHOSEN else after
    if _REPORTED_AFTER.search(after):
        return True
    if rank >= Rank.CHOSEN:
        cue = (_MARKED if rank == Rank.MARKED else _CHOSEN).search(before)
        ahead = before[: cue.start()] if cue else "" if _SUMS_UP.search(before) else before
        if _REPORTED.search(ahead) or _NEGATED.search(ahead) or _CONCEDED.search(ahead):
            return True
    if rank == Rank.MARKED:
        return bool(supposed) and ":" not in before
    if supposed or _SUPPOSED.search(after) or _CONCEDED.search(before):
        return True
    if rank == Rank.CHOSEN:
        wished = _WISH.search(before) and not _VENTURE.search(before.partition("like to")[0])
        return bool(wished and _BUT.search(later))
    in_brackets = around.earlier.count("(") > around.earlier.count(")")
    tentative = not units and _TENTATIVE.search(before)
    return bool(in_brackets or tentative or _REPORTED.search(before) or _BUT.search(later))
