"""The tests that a study's headlines make: whether a placebo passes one, and whether a run passes all."""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from aschlab.evaluation.analysis.entries import work_out
from aschlab.evaluation.analysis.findings import Entry, Row
from aschlab.evaluation.analysis.frames import records, table_name
from aschlab.evaluation.analysis.inputs import Results
from aschlab.evaluation.analysis.regression import main_term
from aschlab.evaluation.analysis.spec import Analysis, same_label

ALPHA = 0.01  # over all the tests of one check, by Bonferroni's correction
_LEAST_CLUSTERS = 6  # clusters that must agree before a constant gap counts as an effect


class Tested(NamedTuple):
    subject: str
    entry: Entry
    row: Row
    against: str
    effect: float
    p: float


def tested_entries(analysis: list[Analysis]) -> list[int]:
    """The positions of the entries that lead the report and test something, less the mechanical ones."""
    leading = [n for n, entry in enumerate(analysis) if entry.headline] or range(len(analysis))[:1]
    return [n for n in leading if analysis[n].tests_something() and not analysis[n].mechanical]


def tests_in(analysis: list[Analysis], runs: Mapping[str, Results]) -> list[Tested]:
    return [
        test
        for subject, results in runs.items()
        for position in tested_entries(analysis)
        for test in _tests(subject, work_out(results, analysis[position], position))
        if not math.isnan(test.p)
    ]


def is_decided(results: Results) -> bool:
    """Whether every test of every headline is significant, which with `looks` means past its bound."""
    for position, written in enumerate(results.study["analysis"]):
        if (analysis := Analysis.model_validate(written)).headline and analysis.tests_something():
            tests = list(_tests("", work_out(results, analysis, position)))
            if not tests or not all(
                test.row.get("chance_p" if test.against == "chance" else "p", 1) < 0.05 for test in tests
            ):
                return False
    return True


def false_effects(tests: list[Tested]) -> list[Tested]:
    return [test for test in tests if test.p * len(tests) < ALPHA]


def _tests(subject: str, entry: Entry) -> Iterator[Tested]:
    analysis = entry.analysis
    wanted = analysis.headline if isinstance(analysis.headline, dict) else {}

    def is_marked(row: Row) -> bool:
        return all(same_label(row.get(table_name(name), label), label) for name, label in wanted.items())

    def tested(row: Row, against: str, effect: str, p: str) -> Tested:
        constant = math.isnan(row[p]) and abs(row[effect]) > 1e-9 and row["clusters"] >= _LEAST_CLUSTERS
        return Tested(subject, entry, row, against, row[effect], 0.0 if constant else row[p])

    if analysis.regress:
        groups: dict[str, list[Row]] = {}
        for row in records(entry.coefficients):
            groups.setdefault(repr([row[name] for name in entry.by]), []).append(row)
        yield from (tested(main_term(rows), "", "estimate", "p") for rows in groups.values())
    for row in filter(is_marked, records(entry.contrasts)):
        yield tested(row, row["control"], "difference", "p")
    for row in filter(is_marked, records(entry.estimates) if analysis.chance is not None else ()):
        yield tested(row, "chance", "above_chance", "chance_p")
