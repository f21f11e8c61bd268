"""Says who took part in a run that people played, and how their parts ended."""

from aschlab.core.answers import AS_TYPED, DRAWN, STAND_IN
from aschlab.evaluation.analysis.inputs import TEXTS, Results
from aschlab.report.formatting import counted, listing

_ENDINGS = {
    "finished": "finished",
    "declined": "declined",
    "failed_check": "failed the comprehension check",
    "no_partner": "found no partners in time",
    "full": "found the study full",
    "timed_out": "ran out of time",
    "left": "left",
    "removed": "removed by the researcher",
    "partner_left": "cut short by a partner's leaving",
    "broken": "cut short when their trial broke off",
    "stopped": "cut short when the study stopped",
    "": "still taking part",
}
_RULES = {
    "end": "A drop-out ended the trial, and the study for that party.",
    "go_on": "After a drop-out, the others went on without that seat's answers.",
    "model": "After a drop-out, a model took the seat.",
}


def flow(results: Results) -> str:
    """Count everyone who answered the consent page by their ending. "" for a run without people."""
    if not results.with_people:
        return ""
    endings = results.participants.drop_duplicates("person")["ending"].fillna("").value_counts()
    if not (total := int(endings.sum())):
        return "Nobody has taken part yet."
    parts = [f"{endings[ending]:,} {words}" for ending, words in _ENDINGS.items() if ending in endings]
    return f"{total:,} {'person' if total == 1 else 'people'} came: {listing(parts)}."


def unanswered(results: Results) -> list[str]:
    """Say which of people's answers are missing, and what stood in their place."""
    if not results.with_people:
        return []
    answers, lines = results.answers, []
    if late := int((answers["status"] == "timed_out").sum()):
        lines.append(f"Time ran out for {counted(late, 'answer')}.")
    moved = (answers["player"] == "human") & (answers["status"] == "fallback") & answers["value"].notna()
    for who, own in (("a model", answers["player"] == STAND_IN), ("a fallback", moved)):
        if trials := answers.loc[own, "trial"].nunique():
            lines.append(
                f"In {counted(trials, 'trial')} {who} answered in a person's seat, so the measures that "
                "rest on it, that seat's totals and those of the whole trial or game are missing."
            )
    if drawn := int((answers["note"] == DRAWN).sum()):
        lines.append(
            f"The lot stood in for {counted(drawn, 'answer')} of other seats, so that people could go on."
        )
    if typed := int((answers["note"] == AS_TYPED).sum()):
        lines.append(
            f"Of people's open answers, {typed:,} matched no hidden option and count as typed. "
            "Read them in `answers`."
        )
    return lines


def procedure(results: Results) -> str:
    if not results.with_people:
        return ""
    rule = _RULES[(results.study.get("people") or {}).get("drop_out") or "end"]
    changed = [page for page in TEXTS if results.participants[page].nunique() > 1]
    rule += f" Not all saw the same {listing(changed)}; the table `texts` has each version." * bool(changed)
    return f"People took part in browsers, and each party was given the emptiest cell. {rule} {flow(results)}"
