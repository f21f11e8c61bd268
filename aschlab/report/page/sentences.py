"""Puts the main result in plain words."""

import math
from dataclasses import replace
from typing import Any

from aschlab.evaluation.analysis.findings import COEFFICIENTS, Entry, Findings
from aschlab.evaluation.analysis.frames import labels_in
from aschlab.evaluation.analysis.inputs import PLAYED_BY, Results
from aschlab.evaluation.analysis.judges_apart import JUDGES_DIFFER
from aschlab.evaluation.analysis.regression import main_term
from aschlab.report.export import plain
from aschlab.report.figures.groups import (
    APART,
    Row,
    cited,
    is_rate,
    key_of,
    measure_name,
    quantity,
    restriction,
    rows_of,
    split,
    title_of,
    within,
)
from aschlab.report.formatting import (
    amount,
    estimate_span,
    known,
    level,
    listing,
    model_name,
    p_value,
    placed,
    span,
)
from aschlab.report.page.clauses import events, group_of, hyper_accuracy, leaders, ranking, where_played
from aschlab.report.page.progress import Progress, losses, refusals
from aschlab.report.page.references import values_cited
from aschlab.statistics.methods import Method

MOST_MODELS, MOST_GROUPS, MOST_CONTRASTS = 3, 6, 8

_NO_CLAIM = "No effect can be claimed, as the gap may come from answers that were asked for again or lost"
_APART_BY = {"read": "answers read by", PLAYED_BY: "seats played by"}


def headline(results: Results, findings: Findings) -> str | None:
    """Word the main effect and its interval, and what people did. None if nothing could be estimated."""
    if not (lines := [*refusals(results), *lead(findings.entries)]):
        return None
    counts = Progress.of(results)
    marks = ["Dry run, with random answers."] if results.provenance.get("dry_run") else []
    marks += [f"From {counts.done:,} of {counts.planned:,} trials."] if counts.ended < counts.planned else []
    return " ".join([*marks, *lines, *losses(results)])


def lead(entries: list[Entry]) -> list[str]:
    """Word every entry marked `headline`, else the first, and then each `rival`, a paragraph for each.

    Results play no part in the choice."""
    estimated = [
        entry
        for entry in entries
        if any(map(known, (entry.coefficients if entry.analysis.regress else entry.estimates)["estimate"]))
    ]
    chosen = [entry for entry in entries if entry.analysis.headline] or entries[:1]
    main = [entry for entry in estimated if any(entry is one for one in chosen)]
    lines = [
        _paragraph(entry, [*(leaders(entry) or sentences(entry)), level(entry.analysis.note)])
        if any(entry is one for one in main)
        else f"There are no values for “{title_of(entry)}”."
        for entry in (chosen if main else ())
    ]
    for entry in (entry for entry in estimated if entry.analysis.rival):
        effects = (one for one in main if one.analysis.measure == entry.analysis.measure and one is not entry)
        lines.append(
            _paragraph(
                entry, _against_rival(entry, next((one for one in effects if len(one.contrasts)), None))
            )
        )
    return list(filter(None, lines))


def _paragraph(entry: Entry, said: list[str]) -> str:
    text = " ".join(filter(None, said))
    return f"Exploratory, and not as planned: {text}" if text and entry.planned is False else text


def _against_rival(entry: Entry, effect: Entry | None) -> list[str]:
    """Say for each model whether the main effect goes beyond the control that stands for a rival."""
    if effect and not entry.analysis.headline:  # the same group as in the main sentence
        group = effect.analysis.headline if isinstance(effect.analysis.headline, dict) else {}
        group = {name: label for name, label in group.items() if name in entry.analysis.by}
        entry = replace(entry, analysis=entry.analysis.model_copy(update={"headline": group}))
    apart = [name for name in entry.by if name in APART and name not in entry.analysis.control]
    mains = split(effect.contrasts.to_dict("records"), apart) if effect else {}
    rival, lines = level(entry.analysis.rival), []
    for key, contrasts in list(split(entry.contrasts.to_dict("records"), apart).items())[:MOST_MODELS]:
        if (contrast := _quoted_contrast(entry, contrasts)) is None:
            continue
        rate = is_rate(entry)
        difference, interval = span(contrast["difference"], contrast["low"], contrast["high"], rate, True)
        whose = f" for {', '.join(map(model_name, key))}" if apart else ""
        control = placed(entry.analysis.control, entry.words).removeprefix("for ")
        lines.append(
            f"Against {rival} ({control}), the {_gap(contrast)}{whose} was "
            f"{difference}{' points' * rate} ({_evidence(interval, contrast['p'])})."
        )
        main = _quoted_contrast(effect, mains.get(key, [])) if effect else None
        if main and known(contrast["p"]) and (direction := _direction(main)):
            beyond = _direction(contrast) == direction
            lines.append(
                f"So the effect goes beyond {rival}." if beyond else f"So {rival} could explain the effect."
            )
    return lines


def _direction(contrast: Row) -> int:
    """1 or -1 for an effect that stands, else 0."""
    return (1 if contrast["difference"] > 0 else -1) if contrast["robust"] is True else 0


def _gap(contrast: Row) -> str:
    return "shift" if Method.SHIFT in str(contrast["method"]) else "difference"


def _why_no_effect(contrast: Row, rate: bool) -> str:
    words, unit = f". {_NO_CLAIM}", " points" * rate
    if known(contrast["first_difference"]):
        value, interval = span(
            contrast["first_difference"], contrast["first_low"], contrast["first_high"], rate, True
        )
        words += f". On first answers, the difference was {value}{unit} ({_evidence(interval, None)})"
    if known(contrast["worst_low"]):
        ends = span(contrast["difference"], contrast["worst_low"], contrast["worst_high"], rate, True)[1]
        words += (
            f". With the lost values, the difference could be anything from {ends}{unit}, give or take chance"
        )
    return words


def sentences(entry: Entry) -> list[str]:
    """Write one sentence for each model, then one for the human result."""
    if entry.analysis.regress:
        return _last_terms(entry)
    apart = [
        name
        for name in entry.by
        if name in APART and name not in (*entry.analysis.control, entry.analysis.rank)
    ]
    contrasts = split(entry.contrasts.to_dict("records"), apart)
    parts = split((row for row in rows_of(entry) if known(row["estimate"])), apart)
    own = [name for name in entry.by if name not in apart]
    lines, quoted, several = [], [], False
    for key, rows in list(parts.items())[:MOST_MODELS]:
        if entry.analysis.rank:
            clause, about = ranking(entry, own, rows), _marked(entry, rows)
        elif entry.analysis.event:
            clause, about = events(entry, own, _marked(entry, rows) or rows, rows), []
        else:
            clause, about = _clause(entry, own, rows, contrasts.get(key, []))
            clause += _caveats(entry, about) + _contrast_note(entry, contrasts.get(key, []))
            others = _other_contrasts(entry, own, contrasts.get(key, []))
            clause, several = clause + others + hyper_accuracy(rows), several or bool(others)
        names = [
            model_name(label) if name == "model" else f"{_APART_BY[name]} {label}"
            for name, label in zip(apart, key, strict=True)
            if (name, label) != (PLAYED_BY, level(None))  # a run without people has no such column
        ]
        lines.append(f"For {', '.join(names)}, {clause}." if names else f"{clause[0].upper()}{clause[1:]}.")
        quoted += about
    if len(parts) > MOST_MODELS:
        lines.append(f"The tables give {len(parts) - MOST_MODELS} more.")
    lines += [level(note) for note in entry.notes if note.startswith(JUDGES_DIFFER)]
    for c in values_cited(entry):
        if c.human and any(map(c.fits, quoted)):
            where = (
                f", {placed(c.reference.group, entry.words)},"
                if c.reference.group and (several or len(quoted) > len(parts))
                else ""
            )
            note = level(c.reference.note).rstrip(".")
            aside = "; ".join(
                filter(None, [level(c.reference.source).rstrip("."), note * note[:1].islower()])
            )
            value = amount(c.reference.value, is_rate(entry)) + (f" ({aside})" if aside else "")
            return [
                *lines,
                f"In people{where} it was {value}." + (f" {note}." if note and not note[0].islower() else ""),
            ]
    return lines


def _evidence(interval: str, p: Any, holm: Any = None) -> str:
    """Word an interval with the p that belongs to it, and then any adjusted one."""

    def p_is(value: float) -> str:
        return f"p {'' if value < 0.001 else '= '}{p_value(value)}"

    words = f"95% CI {interval}" if interval else "no interval could be estimated"
    if not known(p):
        return words
    adjusted = known(holm) and p_is(holm) != p_is(p)
    return f"{words}; {p_is(p)}" + (f", or {p_is(holm)} after Holm's correction" if adjusted else "")


def _last_terms(entry: Entry) -> list[str]:
    """Word the regression's main term for each group: its last interaction, else its first predictor."""
    by, logit = labels_in(entry.coefficients, COEFFICIENTS), entry.analysis.family == "logit"
    points = is_rate(entry) and not logit
    unit = " in log odds" if logit else " points" if points else ""
    lines = []
    for rows in split(
        (row for row in entry.coefficients.to_dict("records") if known(row["estimate"])), by
    ).values():
        row = main_term(rows)
        value, interval = span(row["estimate"], row["low"], row["high"], points, True)
        where = f" {placed({name: row[name] for name in by}, entry.words)}" if by else ""
        subject = f"In the regression of {measure_name(entry)}{where}"
        meaning = level(row["meaning"]) + "," * ("," in row["meaning"])
        if row["robust"] is False:
            lines.append(f"{subject}, {meaning} is in doubt. {_NO_CLAIM}.")
        else:
            lines.append(f"{subject}, {meaning} was {value}{unit} ({_evidence(interval, row['p'])}).")
    more = [f"The tables give {len(lines) - MOST_MODELS} more."] if len(lines) > MOST_MODELS else []
    return lines[:MOST_MODELS] + more


def _caveats(entry: Entry, rows: list[Row]) -> str:
    """Add what lost values, censoring or people's ratings say about the one estimate that is quoted."""
    if len(rows) != 1:
        return ""
    row, rate, words = rows[0], is_rate(entry), ""
    if plain(row["at_least"]):
        words += f". None of the {row['n']:,} had ended by then"
    elif known(row["reached_top"]) and row["n_censored"] and not rate:
        value, interval = span(row["reached_top"], row["reached_low"], row["reached_high"], True)
        words += f". Had none been cut off, {value} would have reached {amount(row['top_value'], False)}"
        words += f" ({_evidence(interval, None)})"
    elif known(row["worst_low"]):
        ends = span(row["estimate"], row["worst_low"], row["worst_high"], rate)[1]
        words += f". With the lost values, the {quantity(entry)} could be anything from {ends}"
    if known(row["corrected_estimate"]):
        value, interval = span(row["corrected_estimate"], row["corrected_low"], row["corrected_high"], rate)
        words += f". Corrected by people's ratings, the {quantity(entry)} was {value}"
        words += f" ({_evidence(interval, None)})"
    return words


def _contrast_note(entry: Entry, contrasts: list[Row]) -> str:
    """Say why there is no contrast or no interval, or how far censored values were compared."""
    quoted = _quoted_contrast(entry, contrasts)
    row = quoted or next(iter(_marked(entry, contrasts)), None)
    note = level(row["note"]).rstrip(".") if row and row["note"] else ""
    if not note or note.startswith(JUDGES_DIFFER):
        return ""
    if quoted is None:
        return f". No contrast could be estimated. {note}"
    return f". {note}" if entry.analysis.censored or not known(quoted["low"]) else ""


def _other_contrasts(entry: Entry, own: list[str], contrasts: list[Row]) -> str:
    """Word the further groups that `headline` covers, so that the first does not stand for them all."""
    quoted, rate = _quoted_contrast(entry, contrasts), is_rate(entry)
    others = [row for row in _marked(entry, contrasts) if row is not quoted and known(row["difference"])]
    if not (entry.analysis.headline and quoted and others) or entry.kind == "text":
        return ""
    varying = [name for name in own if len(split([quoted, *others], [name])) > 1]
    said = []
    for row in others[:MOST_CONTRASTS]:
        value, interval = span(row["difference"], row["low"], row["high"], rate, True)
        found = f"{value}{' points' * rate} ({_evidence(interval, None)})"
        where = placed({name: row[name] for name in varying}, entry.words)
        said.append(f"{'in doubt' if row['robust'] is False else found} {where}")
    more = sum(known(row["difference"]) for row in contrasts) - 1 - len(said)
    return f". The {_gap(quoted)} was {listing(said)}" + f". The tables give {more:,} more" * bool(more)


def _marked(entry: Entry, rows: list[Row]) -> list[Row]:
    group: dict[str, Any] = entry.analysis.headline if isinstance(entry.analysis.headline, dict) else {}
    group = {name: label for name, label in group.items() if name != "model"}
    return [row for row in rows if within(row, group)]


def _quoted_contrast(entry: Entry, contrasts: list[Row]) -> Row | None:
    """Choose by the design and never by size: a group that people were measured in, else the first.

    Where the control is a number, the last level is the full dose."""
    if not (compared := [row for row in _marked(entry, contrasts) if known(row["difference"])]):
        return None
    people = [c for c in cited(entry) if c.human and c.reference.group]
    compared = [row for row in compared if any(c.fits(row) for c in people)] or compared
    return compared[-1 if all(map(known, entry.analysis.control.values())) else 0]


def _clause(entry: Entry, own: list[str], rows: list[Row], contrasts: list[Row]) -> tuple[str, list[Row]]:
    """Word one model's result, and give the rows that the words are about."""
    rate, subject = is_rate(entry), f"the {quantity(entry)}"
    if kept := restriction(entry):
        subject += f" ({kept})"
    if entry.kind == "text":
        totals = {
            key: sum(row["estimate"] for row in part) for key, part in split(rows, ["category"]).items()
        }
        common = max(totals, key=totals.__getitem__)
        rows, contrasts = (
            [row for row in some if key_of(row, ["category"]) == common] for some in (rows, contrasts)
        )
        subject = (
            subject.replace("share of", f"share of “{common[0][:60]}”, the most common value of", 1) + ","
        )

    def group(row: Row) -> str:
        return f" {where}" if (where := group_of(entry, own, row)) else ""

    def value_of(row: Row) -> str:
        return estimate_span(row, rate)[0].replace("≥", "at least")

    def estimate(row: Row) -> str:
        evidence = _evidence(estimate_span(row, rate)[1], None)
        return value_of(row) if plain(row["at_least"]) else f"{value_of(row)} ({evidence})"

    if contrast := _quoted_contrast(entry, contrasts):
        treated = split(rows, own)[key_of(contrast, own)][0]
        rest = [name for name in own if name.removeprefix("by.") not in entry.analysis.control]
        base = [
            row for row in split(rows, rest)[key_of(treated, rest)] if within(row, entry.analysis.control)
        ]
        control, value = value_of(base[0]) if len(base) == 1 else "that", value_of(treated)
        difference, interval = span(contrast["difference"], contrast["low"], contrast["high"], rate, True)
        evidence = _evidence(interval, contrast["p"], contrast["p_holm"])
        if known(contrast["p_equivalent"]):
            shown = "shown" if contrast["p_equivalent"] < 0.05 else "not shown"
            evidence += f"; equivalence within ±{entry.analysis.equivalent:g} is {shown}"
        if (
            len(base) == 1
            and _gap(contrast) != "shift"
            and not math.isclose(
                contrast["difference"], treated["estimate"] - base[0]["estimate"], abs_tol=1e-9
            )
        ):
            evidence = f"like for like; {evidence}"
        scripted = len(base) == 1 and plain(base[0]["scripted"])
        against = f"against {control} {where_played(entry, entry.analysis.control, scripted)}"
        if contrast["robust"] is False:
            return f"{subject} was {value}{group(treated)}, {against}{_why_no_effect(contrast, rate)}", [
                treated
            ]
        return (
            f"{subject} was {value}{group(treated)}, {against}: "
            f"a {_gap(contrast)} of {difference}{' points' if rate else ''} ({evidence})"
        ), [treated]
    rows = _marked(entry, rows) or rows
    lowest, highest = (pick(rows, key=lambda row: row["estimate"]) for pick in (min, max))
    if len(rows) == 1:
        chance = f", where chance gives {amount(lowest['chance'], rate)}" if known(lowest["chance"]) else ""
        if lowest["robust"] is False:
            chance += f". {_NO_CLAIM}"
        elif known(p := lowest["chance_p"]):
            chance += f" (p {'' if p < 0.001 else '= '}{p_value(p)})"
        return f"{subject} was {estimate(lowest)}{group(lowest)}{chance}", rows
    if entry.analysis.headline and len(rows) <= MOST_GROUPS and lowest is not highest:
        return f"{subject} was {listing(estimate(row) + group(row) for row in rows)}", rows
    least, most = (estimate(row) + group(row) for row in (lowest, highest))
    if lowest is highest:
        return f"{subject} was {amount(lowest['estimate'], rate)} in all {len(rows):,} groups", rows
    return (
        f"{subject} ranged from {least} to {most}",
        [lowest, highest],
    )
