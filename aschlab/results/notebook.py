"""Shows a study and a run as HTML in a notebook. Text from studies and models is escaped."""

from html import escape
from pathlib import Path

import pandas as pd

from aschlab.core.questions import spell
from aschlab.evaluation.analysis.findings import Findings
from aschlab.evaluation.analysis.inputs import Results
from aschlab.report.page import headline
from aschlab.study.loading import Blueprint

_MOST_ROWS = 20


def study_as_html(blueprint: Blueprint) -> str:
    spec, design = blueprint.spec, blueprint.design
    models = blueprint.roster.resolve(design.cells[0].levels)
    parts = {f"factor {name}": list(map(spell, labels)) for name, labels in design.factors.items()}
    parts["models"] = [f"{name} = {model.spec}" for name, model in models.items()]
    parts |= {"seats": list(spec.seats), "measures": list(spec.measures)}
    table = pd.DataFrame({"": {name: ", ".join(values[:_MOST_ROWS]) for name, values in parts.items()}})
    size = f"{len(design.cells):,} cells x {len(design.items):,} items x {design.repetitions:,} repetitions"
    return _page(
        spec.name, [spec.question, f"{design.size:,} trials: {size}."], [table.to_html(header=False)]
    )


def run_as_html(folder: Path, results: Results, findings: Findings) -> str:
    counts = ", ".join(f"{n:,} {status}" for status, n in results.trials["status"].value_counts().items())
    lines = [f"Trials in {folder}: {counts}.", headline(results, findings) or ""]
    lines += ["It is a dry run: the answers are random."] if results.provenance["dry_run"] else []
    lines += [f"Check - {check.title}: {check.sentence}" for check in findings.checks if check.flagged]
    tables = [
        table.replace("", None)
        .dropna(axis="columns", how="all")
        .to_html(index=False, max_rows=_MOST_ROWS, na_rep="", float_format="{:.3g}".format)
        for table in (findings.estimates, findings.contrasts)
        if len(table)
    ]
    return _page(results.study["name"], lines, tables)


def _page(title: str, lines: list[str], tables: list[str]) -> str:
    return "".join(
        [f"<h4>{escape(title)}</h4>", *(f"<p>{escape(line)}</p>" for line in lines if line), *tables]
    )
