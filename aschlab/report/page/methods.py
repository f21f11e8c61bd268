"""Writes a run's methods paragraph and its table of model calls."""

from typing import Any

from aschlab.core.amounts import dollars
from aschlab.evaluation.analysis.findings import GROUP_TABLES, Findings
from aschlab.evaluation.analysis.inputs import Results
from aschlab.evaluation.checks.answers import Conduct, cut_off
from aschlab.report.figures.groups import title_of
from aschlab.report.formatting import MISSING, column_name, counted, known, level, listing, number, spoken
from aschlab.report.page.model_use import models_used, other_calls, other_players, parts_played
from aschlab.report.page.participants import procedure
from aschlab.report.page.progress import Progress, losses
from aschlab.report.page.tabular import Table, tabulate
from aschlab.report.savings import looks_in_words
from aschlab.statistics.methods import ADDITIONS, SOURCES, Method

_PARTS = {
    "values": "value",
    "models": "model",
    "factors": "factor",
    "data": "pool",
    "seats": "seat",
    "measures": "measure",
}
_READING = {
    "text": "read from sampled replies",
    "logprobs": "drawn from the options' normalized probabilities",
    "tools": "read from the functions that the model called",
    "json": "read from sampled replies that were held to a JSON schema",
    "reader": "read from sampled replies",
}


def methods(results: Results, findings: Findings) -> str:
    parts = [
        _design(results),
        _game(results),
        looks_in_words(results),
        _plan(results, findings),
        models_used(results),
        parts_played(results),
    ]
    parts += [other_players(results), procedure(results), reading(results), exclusions(results)]
    return " ".join(filter(None, [*parts, _statistics(findings), _cost(results), other_calls(results)]))


def _design(results: Results) -> str:
    study, provenance = results.study, results.provenance
    day = f", starting on {str(provenance['started'])[:10]}" if provenance.get("started") else ""
    factors = [f"{column_name(name)} ({_levels(labels)})" for name, labels in results.factors.items()]
    varied = f"varied {listing(factors)}" if factors else "had one condition"
    if len(factors) > 1:  # the columns of `conditions` are not crossed
        cells = Progress.of(results).planned // max(len(results.items), 1) // (study.get("repetitions") or 1)
        varied += f" over {counted(results.provenance.get('cells') or cells, 'cell')}"
    items = f"{counted(len(results.items), 'item')} and " if len(results.items) > 1 else ""
    repetitions = counted(study.get("repetitions") or 1, "repetition")
    return (
        f"We ran the study {level(study.get('name'))} with aschlab {provenance.get('version', '')} "
        f"(seed {study.get('seed', 0)}){day}. The design {varied}, with {items}{repetitions}, "
        f"for {counted(Progress.of(results).planned, 'trial')}."
    )


def _levels(labels: list[Any]) -> str:
    if labels in ([False, True], [True, False]) and all(isinstance(label, bool) for label in labels):
        return "with and without"
    named = (level(label).replace("_", " ") for label in labels)
    return ", ".join(named) if len(labels) <= 11 else counted(len(labels), "level")


def _game(results: Results) -> str:
    if not isinstance(game := results.study.get("game"), dict):
        return ""

    def shown(value: Any) -> str:
        if not (isinstance(value, str) and "{{" in value):
            return level(value)
        labels = results.factors.get(value.strip("{} "))
        return " or ".join(map(level, labels)) if labels else "set by the condition"

    options = [
        f"{column_name(name)} {shown(one)}"
        for name, one in game.items()
        if name not in ("rules", "series", "read", "panel")
        and ("rules" in game or name in game.get("options", ()))
    ]
    dealt = [
        f"{shown((role or {}).get('count', 1))} {name}"
        for name, role in (game.get("roles") or {} if "phases" in game else {}).items()
    ]
    rounds = f"at most {shown(game.get('rounds', 100))} rounds" + (
        f", dealing {listing(dealt)} by lot" * bool(dealt)
    )
    series = shown(game.get("series", 1))
    length = (
        "one game"
        if series == "1"
        else f"a series of {series} games"
        if series[0].isdigit()
        else "a series of games"
    )
    return f"Each trial was {length} of {level(game['rules']) if 'rules' in game else rounds}" + (
        f" ({', '.join(options)})." if options else "."
    )


def _plan(results: Results, findings: Findings) -> str:
    if not (plan := results.provenance.get("plan")):
        return ""
    when = "after trials had finished" if plan["late"] else "before any trial had finished"
    frozen = f"A plan for {counted(plan['trials'], 'trial')} was frozen on {plan['frozen'][:10]}"
    text = [f"{frozen}, {when} (SHA-256 {plan['sha256']})."]
    for planned, kind in ((True, "planned"), (False, "exploratory")):
        titles = [f"“{title_of(entry)}”" for entry in findings.entries if entry.planned == planned]
        if titles:
            text.append(f"The {kind} analys{'es were' if titles[1:] else 'is was'} {listing(titles)}.")
        elif planned:
            text.append("No analysis is as planned.")
    changes = [_deviation(change) for change in plan["changes"]]
    return " ".join(
        [
            *text,
            f"We deviated from the plan as follows: {'; '.join(changes)}."
            if changes
            else "Nothing was changed since.",
        ]
    )


def _deviation(change: str) -> str:
    """Put "`values.cut` was changed" in words."""
    if not change.startswith("`"):
        return change[0].lower() + change[1:].replace("`", "")
    key, _, rest = change[1:].partition("`")
    part, _, name = key.partition(".")
    return f"the {_PARTS[part]} “{column_name(name)}”{rest}" if part in _PARTS else f"“{key}”{rest}"


def reading(results: Results) -> str:
    answers = results.answers
    typed = answers[answers["player"].isin(["model", "judge", "recorded"]) & answers["options"].notna()]
    ways = dict.fromkeys(_READING[way] for way in typed["read"].dropna().unique() if way in _READING)
    text = [f"Choices were {' or '.join(ways)}."] if ways else []
    if by_reader := int((answers["read"] == "reader").sum()):
        text.append(
            f"Fixed rules left {by_reader:,} of the replies to a model, which was shown the question and the "
            "reply and reported the answer given, or a refusal."
        )
    if results.trials["expected"].fillna(False).astype(bool).any():
        text.append("Measures were recorded as their expectations over the scored options.")
    return " ".join(text)


def exclusions(results: Results) -> str:
    counts, attempts = Progress.of(results), results.answers["status"].value_counts()
    lost = losses(results)
    if counts.done == counts.planned:
        text = (
            "Every trial of this design finished." if lost else "Every trial finished, and none was excluded."
        )
    else:
        why = "" if results.with_people else ", as we limited the run"
        parts = [
            f"{counts.done:,} finished",
            f"{counts.invalid:,} ended invalid, with their measures left missing" if counts.invalid else "",
            f"{counts.unfinished:,} had not finished when this was written" if counts.unfinished else "",
            f"{counts.beyond_limit:,} were not played{why}" if counts.beyond_limit else "",
        ]
        text = f"Of the design's trials, {listing(filter(None, parts))}."
    text = " ".join([text, *lost[bool(counts.invalid) :]])
    if retried := results.provenance.get("retried"):
        text += f" We retried {counted(retried, 'trial')} that had ended invalid, and kept the last outcome."
    failed = [
        f"{attempts[status]:,} {status}"
        for status in ("refused", "unreadable", "truncated")
        if attempts.get(status)
    ]
    if failed:
        text += f" Attempts to answer included {listing(failed)}."
    if again := int(Conduct(results).answers["second_try"].sum()):
        text += f" We kept {counted(again, 'answer')} that came only after asking again."
    if cut := int(cut_off(results.answers).sum()):
        text += f" We kept {counted(cut, 'answer')} whose reply was cut off at the token limit."
    if fallbacks := int(attempts.get("fallback", 0)):
        text += f" The study's fallback applied to {counted(fallbacks, 'answer')}."
    return text


def _statistics(findings: Findings) -> str:
    def used(frame: Any) -> str:
        shown = frame.reindex(columns=["low", "p"]).notna().any(axis="columns")
        return spoken("; ".join(frame.loc[shown, "method"].drop_duplicates().head(6)))

    text = (
        [f"Estimates have 95% confidence intervals ({ways})."] if (ways := used(findings.estimates)) else []
    )
    if ways := used(findings.contrasts):
        text.append(
            f"Groups were compared with their control ({ways}), with Holm's correction within each analysis."
        )
    if ways := used(findings.coefficients):
        text.append(f"Regressions allow for the clusters ({ways}).")
    if findings.contrasts["p_equivalent"].notna().any():
        text.append("Equivalence was tested by two one-sided tests.")
    if findings.estimates["corrected_estimate"].notna().any():
        text.append(
            f"People's ratings of a random sample corrected each group's estimate by {Method.PPI} "
            f"({SOURCES[Method.PPI]}), for rates with Bonett and Price's (2012) adjustment."
        )
    named = " ".join(
        {str(one) for table in GROUP_TABLES for one in getattr(findings, table).get("method", ())}
    )
    if "clustered by" in named:
        text.append("Variances of means and rates are those of the leave-one-cluster-out jackknife.")
    if "crossed with" in named:
        text.append("Crossed clusters follow Cameron, Gelbach and Miller (2011).")
    if sources := [f"{method} ({source})" for method, source in SOURCES.items() if method in named]:
        text.append(f"The methods' sources are: {listing(sources)}.")
    return " ".join(
        [*text, *(words for addition, words in ADDITIONS.items() if addition.removeprefix("with ") in named)]
    )


def _cost(results: Results) -> str:
    usage = results.usage
    if usage.empty:
        return ""
    text = f"The run made {counted(int(usage['calls'].sum()), 'model call')}"
    if usage["input_tokens"].notna().all() and usage["output_tokens"].notna().all():
        read, written = int(usage["input_tokens"].sum()), int(usage["output_tokens"].sum())
        text += f" with {read:,} input and {written:,} output tokens"
    if usage["cost"].isna().any():
        return f"{text}; its cost is unknown."
    return (
        f"{text}, at a cost of {dollars(usage['cost'].sum())}."
        if usage["cost"].sum()
        else f"{text}, at no charge."
    )


def usage_table(results: Results) -> Table:
    rows = results.usage.to_dict("records")
    counts = {"Calls": "calls", "Input tokens": "input_tokens", "Output tokens": "output_tokens"}
    numbers = [(title, [(number(row[name], 100), "") for row in rows]) for title, name in counts.items()]
    numbers.append(("Cost", [(dollars(row["cost"]) if known(row["cost"]) else MISSING, "") for row in rows]))
    words = [(name, [level(row[name]) for row in rows]) for name in ("model", "kind")]
    return tabulate("usage", "Model calls.", words, numbers, results.usage, folded=True)
