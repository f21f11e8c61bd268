"""Runs the classical tests. They allow for the entry's clusters, unless a `unit` is given."""

import math
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations

import numpy as np
from scipy import optimize, stats

from aschlab.evaluation.analysis.findings import Row
from aschlab.evaluation.analysis.groups import Grouping
from aschlab.evaluation.analysis.judges_apart import JudgeCheck
from aschlab.evaluation.analysis.selection import Column, Rows, Unanswerable, combine, describe, split
from aschlab.evaluation.analysis.spec import Analysis, Test
from aschlab.statistics import least_squares
from aschlab.statistics.intervals import critical, two_sided
from aschlab.statistics.methods import SOURCES, Method
from aschlab.statistics.samples import Floats, Integers, Sample, variance_between

_MOST_PAIRED = 25
_MOST_CELLS = 1000


@dataclass(frozen=True)
class _Cell:
    """One group's observations, each the mean of one unit's rows."""

    name: str
    codes: tuple[int, ...]
    units: Integers
    values: Floats
    sample: Sample
    """The observations in their clusters. With a `unit`, each is a cluster of its own."""


@dataclass(frozen=True)
class _Layout:
    factors: list[str]
    cells: list[_Cell]

    @cached_property
    def pooled(self) -> Sample:
        parts = [cell.sample for cell in self.cells]
        seconds = [part.second for part in parts if part.second is not None]
        cluster = np.concatenate([part.cluster for part in parts])
        return Sample(
            np.concatenate(self.samples), cluster, second=np.concatenate(seconds) if seconds else None
        )

    @property
    def independent(self) -> bool:
        return self.pooled.clusters == len(self.pooled.values)

    @property
    def term(self) -> str:
        return " × ".join(self.factors)

    @property
    def samples(self) -> list[Floats]:
        return [cell.values for cell in self.cells]


def run_test(grouping: Grouping, test: Test, analysis: Analysis) -> list[Row]:
    """Run a test for each level of `within`. One that cannot be run gives a row with a note."""
    rows, by, across_items = grouping.rows, analysis.by, test.test == "pearson" and test.against is None
    clustered = test.unit is None and not across_items
    usual = "row" if test.test == "chi_square" else "trial" if test.against else "cluster mean"
    unit = "item" if across_items else test.unit or usual
    factors = test.by if test.by is not None else [name for name in by if name not in test.within]
    if test.by is None and len(factors) > 1:
        factors = [name for name in factors if name != "model"]
    within = list(test.within)
    if test.against is not None:  # a correlation compares no groups, so each group gets its own
        within, factors = within + factors, []
    head: Row = {"test": test.test, "within": "", "term": " × ".join(factors), "unit": unit, "n": 0}
    try:
        within += rows.apart([*within, *factors])
        strata, columns = [rows.column(name) for name in within], [rows.column(name) for name in factors]
        units = _units(grouping, unit)
        other = None if test.against is None else rows.beside(test.against)
    except Unanswerable as problem:
        return [head | {"note": str(problem)}]
    usable = rows.present if other is None else rows.present & ~np.isnan(other)
    found, judges = [], JudgeCheck(rows, analysis.measure)
    for codes, members in split(strata, np.flatnonzero(usable)).items():
        cells, parts = [], split(columns, members)
        for key, part in parts.items():
            ids, values = _averaged(rows.values[part], units[part])
            first = part[np.unique(units[part], return_index=True)[1]]
            sample = (
                grouping.sample_of(first, rows.values).holding(values) if clustered else Sample(values, first)
            )
            cells.append(_Cell(_name(factors, columns, key), key, ids, values, sample))
        count = sum(len(cell.units) for cell in cells)
        row = head | {"within": _name(within, strata, codes), "n": count}
        try:
            if rows.kind == "text" and test.test != "chi_square":
                raise Unanswerable("The measure holds text, which only chi_square can test.")
            if refusal := judges.refusal(parts.values()):
                raise Unanswerable(refusal)
            with warnings.catch_warnings(), np.errstate(all="ignore"):
                warnings.simplefilter("ignore")  # what scipy warns of is in the notes
                if other is None:
                    lines = list(_TESTS[test.test](_Layout(factors, cells)))
                else:
                    second = _averaged(other[members], units[members])[1]
                    lines = [{"term": test.against, **_correlation_in(cells[0].sample, second)}]
        except Unanswerable as problem:
            found.append(row | {"note": str(problem)})
            continue
        for line in lines:
            if math.isnan(line.get("p", 0)) and not line.get("note"):
                line["note"] = "The values are too extreme to compute it."
        assumption = test.test in ("shapiro", "levene")
        caveat = (
            "" if assumption or clustered or unit == "item" else _dependence(rows, columns, members, count)
        )
        found += [row | line | {"note": f"{line.get('note', '')} {caveat}".strip()} for line in lines]
    return found or [head | {"note": "There are no values."}]


def _units(grouping: Grouping, unit: str) -> Integers:
    rows = grouping.rows
    if unit == "cluster mean":
        return combine([one for one in (grouping.cluster, grouping.second) if one is not None], len(rows))
    return np.arange(len(rows)) if unit == "row" else rows.column(unit).codes


def _name(names: list[str], columns: list[Column], codes: tuple[int, ...]) -> str:
    return describe(names, [column.label(code) for column, code in zip(columns, codes, strict=True)])


def _averaged(values: Floats, units: Integers) -> tuple[Integers, Floats]:
    ids, index = np.unique(units, return_inverse=True)
    return ids, np.bincount(index, values) / np.bincount(index)


def _dependence(rows: Rows, columns: list[Column], members: Integers, observations: int) -> str:
    """A warning when a group's observations share trials or items, which makes p too small."""
    cell = combine([column.codes[members] for column in columns], len(members))
    trial, item = rows.trial[members], rows.column("item").codes[members]
    trials, items = len(np.unique(trial)), len(np.unique(item))
    if observations > trials:
        return f"It takes {observations:,} observations from {trials:,} trials as independent."
    # A group with a single item makes no claim about other items.
    if cell.max() < combine([cell, item], len(cell)).max() < observations - 1:
        return f"It takes {observations:,} observations from {items:,} items as independent."
    return ""


def _need_groups(layout: _Layout, each: int = 1, most: int = _MOST_CELLS) -> None:
    if len(layout.cells) < 2:
        raise Unanswerable("It needs at least two groups with values.")
    if len(layout.cells) > most:
        raise Unanswerable(f"It compares at most {most:,} groups, and there are {len(layout.cells):,}.")
    if small := [cell.name for cell in layout.cells if len(cell.values) < each]:
        raise Unanswerable(f"It needs {each} observations in each group, and {small[0]} has fewer.")


def _varies(values: Floats) -> bool:
    return bool(np.ptp(values) > max(1e-12 * np.abs(values).max(), 1e-150))  # or its square underflows


def _chi_square(layout: _Layout) -> Iterator[Row]:
    _need_groups(layout)
    outcomes = np.unique(np.concatenate(layout.samples))
    if np.any(outcomes % 1) or len(outcomes) > 50:
        raise Unanswerable("It counts outcomes, and these values are continuous. Use welch.")
    if len(outcomes) < 2:
        raise Unanswerable("Every row has the same outcome.")
    counts = np.array([[np.sum(values == outcome) for outcome in outcomes] for values in layout.samples])
    result = stats.chi2_contingency(counts, correction=True)
    notes = ["With Yates' correction."] if result.dof == 1 and layout.independent else []
    if (least := float(np.min(result.expected_freq))) < 5:
        notes.append(f"An expected count is {least:.1f}, below 5, so p is unreliable.")
    line: Row = {
        "symbol": "χ²",
        "statistic": result.statistic,
        "df": result.dof,
        "p": result.pvalue,
        "effect_size": stats.contingency.association(counts),
        "effect_name": "Cramér's V",
        "note": " ".join(notes),
    }
    pearson = float(stats.chi2_contingency(counts, correction=False).statistic)
    if not layout.independent:
        line |= _rao_scott(pearson, int(result.dof), layout)
        line["note"] = " ".join([line["note"], *notes])
    yield line


def _rao_scott(statistic: float, freedom: int, layout: _Layout) -> Row:
    """A chi-square whose rows share clusters, divided by their mean design effect and taken as an F."""
    cells, samples = layout.cells, [cell.sample for cell in layout.cells]
    if min(sample.clusters for sample in samples) < 2:
        return {"p": math.nan, "note": "A group's rows all come from one cluster, so there is no p."}
    values = np.concatenate([cell.values for cell in cells])
    outcomes, counts = np.unique(values, return_counts=True)
    effects, dfs = [], []
    for sample, other in zip(samples, [*samples[1:], samples[0]], strict=True):
        for outcome, share in zip(outcomes, counts / len(values), strict=True):
            sides = [side.holding((side.values == outcome).astype(float)) for side in (sample, other)]
            variance, df = variance_between(*sides)
            effects.append(variance / (share * (1 - share) * sum(1 / len(side.values) for side in sides)))
            dfs.append(df)
    # With no spread to go by, each cluster counts as one answer.
    effect = max(float(np.mean(effects)), 1) if max(effects) > 1e-20 else len(values) / layout.pooled.clusters
    f, df2 = statistic / effect / freedom, freedom * float(np.mean(dfs))
    note = (
        f"{_allowing(Method.RAO_SCOTT, layout)} χ² is {statistic:,.1f}, and the design effect {effect:.1f}."
    )
    return {"symbol": "F", "statistic": f, "df2": df2, "p": stats.f.sf(f, freedom, df2), "note": note}


def _allowing(method: Method, layout: _Layout) -> str:
    return f"It allows for {layout.pooled.clusters:,} clusters ({method}; {SOURCES[method]})."


def _wald(layout: _Layout, others: list[int], tested: int | None) -> Row:
    """Test one factor, or with None all differences between cells, beyond the main effects of others."""
    codes = np.repeat([cell.codes for cell in layout.cells], list(map(len, layout.samples)), axis=0)

    def indicators(factors: Iterable[int]) -> Floats:
        level = combine([codes[:, factor] for factor in factors], len(codes))
        return np.asarray(np.eye(level.max() + 1)[level], float)

    held = np.column_stack([indicators([]), *(indicators([other]) for other in others)])
    added = indicators(range(codes.shape[1]) if tested is None else [tested])
    f, df, df2, p = least_squares.joint_test(held, added, layout.pooled)
    note = (
        "The clusters are too few, or too alike, to test it."
        if math.isnan(p)
        else _allowing(Method.HTZ, layout)
    )
    return {"symbol": "F", "statistic": f, "df": df, "df2": df2, "p": p, "note": note}


def _squares(layout: _Layout) -> tuple[float, int]:
    """The sum of squares within the cells, and its df."""
    squares = sum(float(values.var()) * len(values) for values in layout.samples)
    return squares, sum(len(values) - 1 for values in layout.samples)


def _unexplained(layout: _Layout, factors: list[int]) -> tuple[float, int]:
    """The sum of squares between cells that these main effects leave, and how many parameters they use.

    statsmodels' anova_lm miscounts the df when a cell is empty, so the nested models are fitted here.
    """
    codes = np.array([cell.codes for cell in layout.cells])
    levels = [combine([codes[:, factor]], len(codes)) for factor in factors]
    design = np.column_stack([np.ones(len(codes)), *(np.eye(level.max() + 1)[level] for level in levels)])
    weights = np.sqrt([len(values) for values in layout.samples])
    means = np.array([values.mean() for values in layout.samples])
    design, means = design * weights[:, None], (means - means.mean()) * weights
    fit, _, rank, _ = np.linalg.lstsq(design, means, rcond=1e-10)
    return float(((means - design @ fit) ** 2).sum()), int(rank)


def _anova(layout: _Layout) -> Iterator[Row]:
    """An ANOVA with type II sums of squares, which do not depend on the order of the factors."""
    _need_groups(layout)
    if len(layout.factors) > 2:
        raise Unanswerable("It takes one or two columns. Name them in the test's own `by`.")
    if not any(map(_varies, layout.samples)):
        raise Unanswerable("The values do not vary within any group.")
    error, error_df = _squares(layout)
    every = list(range(len(layout.factors)))
    left, used = _unexplained(layout, every)
    terms = []
    for factor, name in enumerate(layout.factors):
        without, fewer = _unexplained(layout, [other for other in every if other != factor])
        terms.append((name, max(without - left, 0), used - fewer))
    if len(every) == 2:
        terms.append((layout.term, left, len(layout.cells) - used))
    for place, (term, squares, df) in enumerate(terms):
        if df == 0:
            yield {"term": term, "note": "The design cannot tell this term from the others."}
            continue
        f = (squares / df) / (error / error_df)
        row = {"term": term, "symbol": "F", "statistic": f, "df": df, "df2": error_df}
        row |= {"p": stats.f.sf(f, df, error_df)} | _eta_squared(squares, error)
        others = [other for other in every if other != place]
        yield row if layout.independent else row | _wald(layout, others, place if place in every else None)


def _eta_squared(squares: float, error: float) -> Row:
    return {"effect_size": squares / (squares + error), "effect_name": "partial eta squared"}


def _shapiro(layout: _Layout) -> Iterator[Row]:
    """Shapiro and Wilk's test of the residuals, which an ANOVA takes to be normal."""
    residuals = np.concatenate([values - values.mean() for values in layout.samples])
    if len(residuals) < 3 or not any(map(_varies, layout.samples)):
        raise Unanswerable("It needs three observations that vary within a group.")
    result = stats.shapiro(residuals)
    note = "p is approximate above 5,000 observations." if len(residuals) > 5000 else ""
    yield {"symbol": "W", "statistic": result.statistic, "p": result.pvalue, "note": note}


def _levene(layout: _Layout) -> Iterator[Row]:
    _need_groups(layout, each=2)
    if not any(_varies(np.abs(values - np.median(values))) for values in layout.samples):
        raise Unanswerable("The distances from the median do not vary within any group.")
    result = stats.levene(*layout.samples, center="median")
    df = {"df": len(layout.cells) - 1, "df2": _squares(layout)[1]}
    yield {"symbol": "W", "statistic": result.statistic, "p": result.pvalue, **df}


def _welch(layout: _Layout) -> Iterator[Row]:
    from statsmodels.stats.oneway import anova_oneway

    _need_groups(layout, each=2)
    if not layout.independent and any(map(_varies, layout.samples)):
        yield _wald(layout, [], None) | _eta_squared(_unexplained(layout, [])[0], _squares(layout)[0])
        return
    if flat := [cell.name for cell in layout.cells if not _varies(cell.values)]:
        raise Unanswerable(f"It needs values that vary in every group, and those of {flat[0]} do not.")
    result = anova_oneway(layout.samples, use_var="unequal")
    row = {"symbol": "F", "statistic": result.statistic, "df": result.df_num, "df2": result.df_denom}
    yield row | {"p": result.pvalue} | _eta_squared(_unexplained(layout, [])[0], _squares(layout)[0])


def _games_howell(layout: _Layout) -> Iterator[Row]:
    # scipy's tukey_hsd integrates for every ordered pair and cannot skip one that has no variance.
    _need_groups(layout, each=2, most=_MOST_PAIRED)
    count = len(layout.cells)
    for first, second in combinations(layout.cells, 2):
        gap = float(first.values.mean() - second.values.mean())
        row: Row = {"term": f"{first.name} against {second.name}", "difference": gap}
        row["n"] = len(first.values) + len(second.values)
        few = min(first.sample.clusters, second.sample.clusters) < 2
        variance, df = (0, 1) if few else variance_between(first.sample, second.sample)
        if (error := math.sqrt(variance)) <= max(first.sample.totals.noise, second.sample.totals.noise):
            yield row | {"note": "The difference does not vary between clusters."}
            continue
        t, raw = gap / error, two_sided(gap / error, df)
        # Far out the integral is only noise, and p lies between the raw one and Bonferroni's.
        p = min(
            max(stats.studentized_range.sf(abs(t) * math.sqrt(2), count, df), raw), raw * math.comb(count, 2)
        )
        reach = _range_critical(count, float(df)) * error
        row |= {"symbol": "t", "statistic": t, "df": df, "p": p}
        yield row | {"low": gap - reach, "high": gap + reach}


def _range_critical(count: int, df: float) -> float:
    """The studentized range's 95th percentile over √2."""
    if count == 2:
        return critical(df)
    # Exact values are slow. Their ratio to Bonferroni's hardly changes with the df, so it is reused.
    return _bonferroni(count, df) * _range_ratio(count, float(f"{df:.2g}"))


def _bonferroni(count: int, df: float) -> float:
    return float(stats.t.isf(0.025 / math.comb(count, 2), df))


@cache
def _range_ratio(count: int, df: float) -> float:
    def excess(t: float) -> float:
        return math.log(float(stats.studentized_range.sf(t * math.sqrt(2), count, df)) / 0.05)

    most = _bonferroni(count, df)
    return float(optimize.brentq(excess, critical(df), most, xtol=1e-5)) / most


def _consistency(layout: _Layout) -> Iterator[Row]:
    """For each pair of groups, the correlation over the items that both have."""
    _need_groups(layout, most=_MOST_PAIRED)
    for first, second in combinations(layout.cells, 2):
        _, here, there = np.intersect1d(first.units, second.units, return_indices=True)
        found = _correlation(first.values[here], second.values[there])
        yield {"term": f"{first.name} against {second.name}", **found}


def _correlation_in(sample: Sample, other: Floats) -> Row:
    """A correlation whose pairs may share clusters. Then it is tested as the slope of standard scores."""
    row = _correlation(sample.values, other)
    if "p" not in row or sample.clusters == len(other):
        return row
    design = np.column_stack([np.ones(len(other)), stats.zscore(other)])
    slope = least_squares.fit(design, sample.holding(stats.zscore(sample.values)))[1]
    note = slope.note or f"It allows for {sample.clusters:,} clusters ({Method.CR2}; {SOURCES[Method.CR2]})."
    ends = {"low": np.clip(slope.low, -1, 1), "high": np.clip(slope.high, -1, 1)}
    return row | ends | {"df": math.nan, "p": slope.p, "note": note}


def _correlation(first: Floats, second: Floats) -> Row:
    row: Row = {"n": len(first), "symbol": "r"}
    if len(first) < 4 or not (_varies(first) and _varies(second)):
        return row | {"note": "It needs four pairs, and values that vary on both sides."}
    result = stats.pearsonr(first, second)
    low, high = result.confidence_interval()
    return row | {
        "statistic": result.statistic,
        "df": len(first) - 2,
        "p": result.pvalue,
        "low": low,
        "high": high,
    }


_TESTS: dict[str, Callable[[_Layout], Iterator[Row]]] = {
    "chi_square": _chi_square,
    "anova": _anova,
    "shapiro": _shapiro,
    "levene": _levene,
    "welch": _welch,
    "games_howell": _games_howell,
    "pearson": _consistency,
}
