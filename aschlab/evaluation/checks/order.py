"""Checks whether an option is chosen more often when it is shown first."""

from collections import Counter

import numpy as np
import pandas as pd

from aschlab.core.actions import as_option
from aschlab.evaluation.analysis.findings import Check
from aschlab.evaluation.analysis.selection import Column, combine, marked
from aschlab.evaluation.checks.answers import Conduct, per_model
from aschlab.statistics.means import mean_interval
from aschlab.statistics.samples import Floats, Integers, Sample


def option_order(conduct: Conduct) -> Check:
    name, title = "option_order", "Option order"
    answers = conduct.answers
    answers = answers[answers["options"].notna() & marked(answers["status"], "valid")]
    answers = answers.assign(value=pd.Series(list(map(as_option, answers["value"])), answers.index, object))
    item = Column.of(conduct.results.trials["item"]).codes
    rows = [
        {"model": model, "question": question, **effect}
        for model, own in conduct.by_model(answers).items()
        for question, asked in own.groupby("question", sort=False)
        if (effect := _first_place_effect(asked, item[asked["place"]]))
    ]
    if shared := _shared_order(answers):
        return Check(name, title, True, shared, per_model(rows) if rows else pd.DataFrame())
    if not rows:
        return Check(name, title, False, "Not tested: no options were shown in two orders.", pd.DataFrame())
    detail = per_model(rows)
    clear = detail[(detail["p"] < 0.01) & (detail["effect"].abs() >= 0.1)]
    if clear.empty:
        sentence = "Being shown first had no clear effect of 10 points or more."
        return Check(name, title, False, sentence, detail)
    worst = clear.sort_values("effect", key=abs, kind="stable").iloc[-1]
    where = ", ".join(str(worst[column]) for column in ("question", "model") if column in worst)
    shift = f"{abs(worst['effect']) * 100:.0f} points {'more' if worst['effect'] > 0 else 'less'}"
    sentence = (
        f"An option was chosen {shift} often when it was shown first ({where}). "
        "Rotation keeps this from favoring a cell, but it pulls the rates toward chance."
    )
    return Check(name, title, True, sentence, detail)


def _shared_order(answers: pd.DataFrame) -> str:
    """Say so if seats that answer the same ask agree, see one order, and mostly take the same place in it."""
    answers = answers[answers["player"] != "judge"]
    ask = combine([Column.of(answers[name]).codes for name in ("place", "step", "loop")], len(answers))
    several = np.bincount(ask, minlength=1)[ask] > 1
    asks: dict[int, list[tuple[tuple[object, ...], object]]] = {}
    for number, options, value in zip(
        ask[several], answers["options"][several], answers["value"][several], strict=True
    ):
        asks.setdefault(number, []).append((tuple(options), value))
    alike = [seats for seats in asks.values() if len({order for order, _ in seats}) == 1]
    places = Counter(
        order.index(value)
        for (order, value), *others in alike
        if value in order and all(one == value for _, one in others)
    )
    if len(alike) < 0.9 * len(asks) or not places or places.total() < 0.5 * len(asks):
        return ""
    place, count = places.most_common(1)[0]
    if count < 0.8 * places.total():
        return ""
    return (
        f"Seats that answered the same ask saw one order of options, and in {count:,} of {len(asks):,} such "
        f"asks all chose the option in place {place + 1}. That order alone could explain their agreement: "
        "leave out `rotate: false`."
    )


def _one_row_per_option(answers: pd.DataFrame) -> tuple[Integers, Integers, Floats]:
    """For each option shown: its answer, a number for that option in that set, and whether it was chosen."""
    numbers: dict[tuple[frozenset[str], str], int] = {}
    known: dict[tuple[object, ...], list[int]] = {}
    counts, option, chosen = [], [], []
    cells = (answers[name].tolist() for name in ("options", "value", "probabilities"))
    for options, value, probabilities in zip(*cells, strict=True):
        if (shown := tuple(options)) not in known:
            texts = frozenset(map(str, shown))
            known[shown] = [numbers.setdefault((texts, str(one)), len(numbers)) for one in shown]
        if not isinstance(probabilities, list):
            probabilities = [one in (value if isinstance(value, list) else [value]) for one in shown]
        counts.append(len(shown))
        option += known[shown]
        chosen += probabilities
    return np.repeat(np.arange(len(counts)), counts), np.array(option, np.intp), np.array(chosen, float)


def _first_place_effect(answers: pd.DataFrame, item: Integers) -> dict[str, float] | None:
    """Regress being chosen on being shown first, within each option."""
    answer, option, chosen = _one_row_per_option(answers)
    first = np.diff(answer, prepend=-1).astype(float)
    # Compare orders within an item if possible, and else between items with the same options.
    for stratum in (combine([option, item[answer]], len(answer)), option):
        sizes = np.bincount(stratum)
        early, liked = (part - (np.bincount(stratum, part) / sizes)[stratum] for part in (first, chosen))
        weights, products = np.bincount(answer, early**2), np.bincount(answer, early * liked)
        varied = weights > 0
        if varied.sum() < max(len(answers) / 10, 2):
            continue
        effect = float(products.sum() / weights.sum())
        residuals, cluster = (products - effect * weights)[varied] / weights[varied].mean(), item[varied]
        if stratum is not option and len(np.unique(cluster)) < 10:
            # With few items the trials are the clusters, and centering costs one degree of freedom an item.
            together = sizes[stratum[first == 1]][varied]
            residuals *= np.sqrt(together / (together - 1))
            cluster = answers["place"].to_numpy()[varied]
        sample = Sample(effect + residuals, cluster)
        found = mean_interval(sample, 0)
        low, high = np.clip([found.low, found.high], -1, 1)
        return {"answers": int(varied.sum()), "effect": effect, "low": low, "high": high, "p": found.p}
    return None
