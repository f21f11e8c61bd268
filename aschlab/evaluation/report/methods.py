"""Writes a run's methods paragraph and its table of model calls."""

import json
from typing import Any

from aschlab.evaluation.export import plain
from aschlab.evaluation.figures.labels import MISSING, column_name, counted, known, level, listing, number
from aschlab.evaluation.report.comparison import spec_of
from aschlab.evaluation.report.sentences import progress
from aschlab.evaluation.report.tabular import Table, tabulate
from aschlab.evaluation.results import Results
from aschlab.evaluation.statistics.answer_checks import cut_off
from aschlab.evaluation.statistics.findings import Findings
from aschlab.models.services import NOT_SAMPLING
from aschlab.models.settings import ignored_by, unassured

_SCORING = {
    "exact": "exact probabilities",
    "echo": "echoed prompt probabilities",
    "first_token": "first-token probabilities",
}
_READING = {
    "text": "read from sampled replies",
    "logprobs": "drawn from the options' normalized probabilities",
    "json": "read from sampled replies that were held to a JSON schema",
    "reader": "read from sampled replies by a second model",
}


def methods(results: Results, findings: Findings) -> str:
    parts = [_design(results), _models(results), _answers(results), _exclusions(results)]
    return " ".join(filter(None, [*parts, _statistics(findings), _cost(results)]))


def _design(results: Results) -> str:
    study, provenance = results.study, results.provenance
    day = f", starting on {str(provenance['started'])[:10]}" if provenance.get("started") else ""
    factors = [f"{column_name(name)} ({_levels(labels)})" for name, labels in results.factors.items()]
    varied = f"varied {listing(factors)}" if factors else "had one condition"
    if len(factors) > 1:  # the columns of `conditions` are not crossed
        cells = progress(results)[1] // max(len(results.items), 1) // (study.get("repetitions") or 1)
        varied += f" over {counted(cells, 'cell')}"
    items = f"{counted(len(results.items), 'item')} and " if len(results.items) > 1 else ""
    repetitions = counted(study.get("repetitions") or 1, "repetition")
    return (
        f"We ran the study {level(study.get('name'))} with aschlab {provenance.get('version', '')} "
        f"(seed {study.get('seed', 0)}){day}. The design {varied}, with {items}{repetitions}, "
        f"for {counted(progress(results)[1], 'trial')}."
    )


def _levels(labels: list[Any]) -> str:
    return ", ".join(map(level, labels)) if len(labels) <= 11 else counted(len(labels), "level")


def _settings(spec: str, sent: dict[str, Any]) -> str:
    """The settings that took effect. A schema is not one of them, as it differs by question."""
    left_out = {*NOT_SAMPLING, *ignored_by(spec, sent), *unassured(spec, sent), "response_format"}
    shown = {key: value for key, value in sent.items() if key not in left_out and value not in (None, [], ())}
    return ", ".join(
        f"{key} {json.dumps(value, ensure_ascii=False, default=str)}" for key, value in shown.items()
    )


def _models(results: Results) -> str:
    known_models = results.provenance.get("models") or {}
    named = results.study.get("models") or {}
    described = []
    for spec, usage in results.usage.groupby("model", sort=False):
        info = known_models.get(spec) or {}
        roles = [name for name in named if spec_of(named, name) == spec]
        facts = [f"as {listing(roles)}"] if roles and len(named) > 1 else []
        facts += [f"revision {info['revision']}"] if info.get("revision") else []
        facts += _served(str(spec), (results.provenance.get("served") or {}).get(spec, {}), info)
        for kind, sent in zip(usage["kind"], usage["settings"], strict=True):
            if kind == "generate":
                settings = [
                    *filter(None, dict.fromkeys(_settings(str(spec), one) for one in plain(sent) or []))
                ]
                more = f", and {counted(len(settings) - 3, 'other setting')}" if len(settings) > 3 else ""
                facts.append(f"sampled with {' or '.join(settings[:3]) or 'the default settings'}{more}")
            elif kind == "score":
                ways = (info.get("chat_scoring"), info.get("completion_scoring"))
                how = " and ".join(dict.fromkeys(_SCORING[way] for way in ways if way in _SCORING))
                facts.append(f"options scored by {how}" if how else "options scored")
            elif kind == "embed":
                facts.append("for embeddings")
        if spec == "random":
            facts = ["seeded random answers in place of a model"]
        described.append(f"{spec} ({'; '.join(facts)})" if facts else str(spec))
    if not described:
        return "No model was called."
    return f"The model{'s were' if len(described) > 1 else ' was'} {listing(described)}."


def _served(spec: str, versions: dict[str, int], info: dict[str, Any]) -> list[str]:
    if len(versions) > 1:
        each = (f"{level(version)} in {counted(calls, 'call')}" for version, calls in versions.items())
        return [f"served as {listing(each)}"]
    named = info.get("revision") or not versions or spec.endswith(tuple(versions))
    return [] if named else [f"served as {level(*versions)}"]


def _answers(results: Results) -> str:
    answers = results.answers
    typed = answers[answers["player"].isin(["model", "judge"]) & answers["options"].notna()]
    ways = [_READING[way] for way in typed["read"].dropna().unique() if way in _READING]
    text = [f"Choices were {' or '.join(ways)}."] if ways else []
    if results.trials["expected"].fillna(False).astype(bool).any():
        text.append("Measures were recorded as their expectations over the scored options.")
    return " ".join(text)


def _exclusions(results: Results) -> str:
    statuses, attempts = results.trials["status"].value_counts(), results.answers["status"].value_counts()
    finished, planned = progress(results)
    done, invalid = int(statuses.get("done", 0)), int(statuses.get("invalid", 0))
    if done == planned:
        text = "Every trial finished, and none was excluded."
    else:
        counts = [
            f"{done:,} finished",
            f"{invalid:,} ended invalid, with their measures left missing" if invalid else "",
            f"{planned - finished:,} had not finished when this was written" if planned > finished else "",
        ]
        text = f"Of these trials, {listing(filter(None, counts))}."
    if retried := results.provenance.get("retried"):
        text += f" We retried {counted(retried, 'trial')} that had ended invalid, and kept the last outcome."
    failed = [
        f"{attempts[status]:,} {status}"
        for status in ("refused", "unreadable", "truncated")
        if attempts.get(status)
    ]
    if failed:
        text += f" Attempts to answer included {listing(failed)}."
    if cut := int(cut_off(results.answers).sum()):
        text += f" We kept {counted(cut, 'answer')} whose reply was cut off at the token limit."
    if fallbacks := int(attempts.get("fallback", 0)):
        text += f" The study's fallback applied to {counted(fallbacks, 'answer')}."
    return text


def _statistics(findings: Findings) -> str:
    def used(frame: Any) -> str:
        return "; ".join(frame.loc[frame["low"].notna(), "method"].drop_duplicates().head(6))

    text = (
        [f"Estimates have 95% confidence intervals ({ways})."] if (ways := used(findings.estimates)) else []
    )
    if ways := used(findings.contrasts):
        text.append(
            f"Groups were compared with their control ({ways}), with Holm's correction within each analysis."
        )
    if ways := used(findings.coefficients):
        text.append(f"Regressions have small-sample cluster-robust errors ({ways}).")
    if findings.contrasts["p_equivalent"].notna().any():
        text.append("Equivalence was tested by two one-sided tests.")
    if findings.estimates["corrected_estimate"].notna().any():
        text.append(
            "People's ratings of a random sample gave prediction-powered estimates within each group."
        )
    return " ".join(text)


def _dollars(cost: Any) -> str:
    return f"${cost:,.2f}" if cost == 0 or cost >= 0.01 else f"${number(cost)}"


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
        f"{text}, at a cost of {_dollars(usage['cost'].sum())}."
        if usage["cost"].sum()
        else f"{text}, at no charge."
    )


def usage_table(results: Results) -> Table:
    rows = results.usage.to_dict("records")
    counts = {"Calls": "calls", "Input tokens": "input_tokens", "Output tokens": "output_tokens"}
    numbers = [(title, [(number(row[name], 100), "") for row in rows]) for title, name in counts.items()]
    numbers.append(("Cost", [(_dollars(row["cost"]) if known(row["cost"]) else MISSING, "") for row in rows]))
    words = [(name, [level(row[name]) for row in rows]) for name in ("model", "kind")]
    return tabulate("usage", "Model calls.", words, numbers, results.usage, folded=True)
