"""Lists the validity checks in the order shown, and runs those that look at the design."""

import pandas as pd

from aschlab.core.amounts import percent
from aschlab.evaluation.analysis.entries import work_out
from aschlab.evaluation.analysis.findings import Check, Entry
from aschlab.evaluation.analysis.inputs import Results
from aschlab.evaluation.analysis.selection import describe
from aschlab.evaluation.analysis.spec import Analysis
from aschlab.evaluation.checks import answers as answer_checks
from aschlab.evaluation.checks import samples as sample_checks
from aschlab.evaluation.checks.attrition import drop_outs
from aschlab.evaluation.checks.order import option_order


def checks(results: Results, entries: list[Entry]) -> list[Check]:
    answers = answer_checks.Conduct(results)
    return [
        *([drop_outs(answers)] if results.with_people else []),
        answer_checks.failures(answers),
        answer_checks.uneven_failures(answers),
        answer_checks.speaking_for_others(answers),
        answer_checks.probability_mass(answers),
        option_order(answers),
        _wording(results, entries),
        answer_checks.identical_repetitions(answers),
        _control(entries),
        sample_checks.imbalance(entries),
        sample_checks.dependence(entries),
        sample_checks.attrition(entries),
        _probe(results),
        _hyper_accuracy(entries),
    ]


def _in_words(entry: Entry, frame: pd.DataFrame) -> pd.DataFrame:
    """Rows of an entry's table, with the `by` columns as one text so that entries can share a table."""
    groups = [describe(entry.by, labels) or "all" for labels in frame[entry.by].to_numpy().tolist()]
    return frame.drop(columns=entry.by).assign(group=groups)


def _wording(results: Results, entries: list[Entry]) -> Check:
    name, title = "wording", "Sensitivity to wording"
    wordings = results.factors.get("wording", [])
    if len(wordings) < 2:
        return Check(
            name, title, False, "Not tested: no factor named `wording` has two levels.", pd.DataFrame()
        )
    # Within each of the entry's groups, so that a wording that changes only the effect shows too.
    plans = {}
    for analysis in (entry.analysis for entry in entries):
        plan = Analysis(
            measure=analysis.measure,
            by=[*(column for column in analysis.by if column != "wording"), "wording"],
            where={column: labels for column, labels in analysis.where.items() if column != "wording"},
            given=analysis.given,
            control={"wording": wordings[0]},
            statistic=analysis.statistic,
            share=analysis.share,
            cluster=analysis.cluster,
            crossed=[] if "wording" in analysis.crossed else analysis.crossed,
            censored=analysis.censored,
        )
        plans[plan.model_dump_json()] = plan
    compared = [work_out(results, plan, 0) for plan in plans.values()]
    frames = [_in_words(entry, entry.contrasts) for entry in compared if entry.contrasts["p"].notna().any()]
    if not frames:
        return Check(name, title, False, "There are too few values to compare the wordings.", pd.DataFrame())
    columns = ["measure", "group", "control", "difference", "low", "high", "p_holm", "effect_size"]
    detail = pd.concat(frames, ignore_index=True)[columns]
    clear = detail[(detail["p_holm"] < 0.05 / len(frames)) & ~(detail["effect_size"].abs() < 0.2)]
    if clear.empty:
        return Check(name, title, False, "No wording clearly changed a result.", detail)
    worst = clear.sort_values("effect_size", key=abs, kind="stable").iloc[-1]
    sentence = (
        f"The result depends on the wording: {worst['measure']} moves by {worst['difference']:+.3g} "
        f"({worst['group']}, against {worst['control']})."
    )
    return Check(name, title, True, sentence, detail)


def _control(entries: list[Entry]) -> Check:
    name, title = "control", "Control group"
    empty = [
        _in_words(entry, entry.contrasts.query("n > 0 and n_control == 0"))[["measure", "group", "control"]]
        for entry in entries
    ]
    if found := [frame for frame in empty if len(frame)]:
        detail = pd.concat(found, ignore_index=True)
        measure, group, control = detail.iloc[0]
        sentence = f"The control ({control}) has no values of {measure} to compare with {group}."
        return Check(name, title, True, sentence, detail)
    plans = [entry.analysis for entry in entries]
    if any(plan.control or plan.regress for plan in plans):
        return Check(name, title, False, "Every contrast has its control.", pd.DataFrame())
    if not plans:
        return Check(name, title, False, "Nothing is measured.", pd.DataFrame())
    if any(
        plan.chance is not None
        or plan.truth is not None
        or plan.human
        or plan.published
        or plan.tests
        or plan.rating
        for plan in plans
    ):
        sentence = "There is no control group; the results are tested or set against reference values."
        return Check(name, title, False, sentence, pd.DataFrame())
    sentence = (
        "No analysis names a `control` or a `chance` level, so the results describe but show no effect."
    )
    return Check(name, title, True, sentence, pd.DataFrame())


def _probe(results: Results) -> Check:
    name, title = "probe", "Awareness of the experiment"
    if "suspected" not in results.trials:
        return Check(name, title, False, "Not tested: the study has no `probe`.", pd.DataFrame())
    by = [factor for factor in results.factors if factor != "model"]
    entry = work_out(results, Analysis(measure="suspected", by=by), 0)
    detail = _in_words(entry, entry.estimates)[["group", "n", "missing", "estimate", "low", "high"]]
    if not (asked := int(detail["n"].sum())):
        return Check(name, title, False, "No subject has answered the closing question.", detail)
    named = detail["estimate"] * detail["n"]
    share = float(named.sum()) / asked
    sentence = f"Asked what was being tested, the subject named the experiment in {percent(share)} "
    sentence += f"of {asked:,} trials."
    pockets = detail[(detail["estimate"] >= 0.25) & (named >= 5)].sort_values("estimate", kind="stable")
    if len(detail) > 1 and len(pockets):
        sentence += f" The most was {percent(pockets['estimate'].iloc[-1])} ({pockets['group'].iloc[-1]})."
    return Check(name, title, share >= 0.1 or len(pockets) > 0, sentence, detail)


def _hyper_accuracy(entries: list[Entry]) -> Check:
    name, title = "hyper_accuracy", "Hyper-accuracy"
    frames = [_in_words(entry, entry.estimates) for entry in entries if entry.analysis.truth is not None]
    if not frames:
        return Check(name, title, False, "Not tested: no analysis gives a `truth`.", pd.DataFrame())
    columns = ["measure", "group", "n", "estimate", "q1", "q3", "hyper_accurate"]
    detail = pd.concat(frames, ignore_index=True)[columns]
    if not (exact := int(detail["hyper_accurate"].sum())):
        return Check(name, title, False, "In no group is the median the truth with an IQR of 0.", detail)
    sentence = (
        f"In {exact} of {len(detail)} groups the median is the truth and the IQR is 0: "
        "the answers are more accurate than a sample of people would be."
    )
    return Check(name, title, True, sentence, detail)
