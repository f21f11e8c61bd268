"""Gathers what the page shows, and writes it."""

import base64
import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup, escape

from aschlab.evaluation.analysis.findings import Entry, Findings
from aschlab.evaluation.analysis.inputs import Results
from aschlab.evaluation.checks.attrition import DROP_OUTS
from aschlab.files.writing import replacing
from aschlab.report.export import plain
from aschlab.report.figures.canvas import Drawing, render
from aschlab.report.figures.groups import measure_name, quantity, real, restriction
from aschlab.report.figures.network import topology
from aschlab.report.figures.network_rounds import over_rounds
from aschlab.report.figures.radar import radar
from aschlab.report.figures.select import draw
from aschlab.report.formatting import column_name, level, listing, printable
from aschlab.report.page.checklist import checklist
from aschlab.report.page.comparison import (
    Headline,
    ReportedRun,
    ReportedStudy,
    asked_in,
    headlines_of,
    overview_tables,
    short_titles,
    studies_of,
)
from aschlab.report.page.entry_tables import contrast_table, tables_of
from aschlab.report.page.exhibits import Exhibits
from aschlab.report.page.methods import methods, usage_table
from aschlab.report.page.participants import flow
from aschlab.report.page.progress import Progress, losses, shortfall
from aschlab.report.page.references import sources
from aschlab.report.page.sentences import lead
from aschlab.report.page.tabular import from_frame
from aschlab.report.page.transcripts import Sample, sample

TRANSCRIPT_BYTES = 10_000_000  # half of what an email can carry; figures and tables take far less

_WHO = ("models", "people")  # the keys in which runs are meant to differ


def write(pairs: Sequence[tuple[Results, Findings]], path: Path) -> None:
    studies, exhibits = studies_of(pairs), Exhibits(path)
    overview = _overview(studies, exhibits) if len(studies) > 1 else None
    sections, browsed = [], []
    for study in studies:
        samples = [sample(run.results, TRANSCRIPT_BYTES // len(pairs), 1 / len(pairs)) for run in study.runs]
        sections.append(_section(study, samples, exhibits))
        browsed += [
            {"name": f"{study.name} · {run.label}", "statement": own.statement, "trials": own.trials}
            for run, own in zip(study.runs, samples, strict=True)
        ]
    page = _page(
        studies=sections,
        overview=overview,
        notices=_notices(studies),
        transcripts=Markup(json.dumps(browsed, separators=(",", ":")).replace("<", "\\u003c")),
        version=listing(dict.fromkeys(str(results.provenance.get("version", "")) for results, _ in pairs)),
        folders={kind: exhibits.folder(kind).name for kind in ("figure", "table")},
    )
    with replacing(path) as file:
        file.write(page.encode())
        exhibits.save()


def _page(**context: Any) -> str:
    folder = files(__package__) / "assets"
    template, style, script = (
        (folder / name).read_text("utf-8") for name in ("page.html", "style.css", "browser.js")
    )
    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters["code"] = _with_code
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return environment.from_string(template).render(
        context, style=Markup(style), script=Markup(script), digest=digest
    )


def _with_code(text: str) -> Markup:
    """Escape text for HTML, and set `words` between backticks as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(printable(text)))))


def _notices(studies: list[ReportedStudy]) -> list[tuple[str, str]]:
    runs = [(f"{study.name} ({run.label})", run.results) for study in studies for run in study.runs]
    notices = []
    if dry := [name for name, results in runs if results.provenance.get("dry_run")]:
        which = "" if len(dry) == len(runs) else f" in {listing(dry)}"
        notices.append(("Dry run", f"Answers{which} were drawn at random, and say nothing about any model."))
    short: dict[str, list[tuple[str, str]]] = {}
    for name, results in runs:
        if found := shortfall(results):
            short.setdefault(found[0], []).append((name, found[1]))
    for kind, own in short.items():
        if kind == "Limited" and len(own) > 2:
            notices.append((kind, f"As `--limit` asked, only some trials were played in {len(own)} runs."))
        else:
            notices += [(kind, f"{name}: {text}" if len(runs) > 1 else text) for name, text in own]
    return notices


def _stamp(runs: list[ReportedRun]) -> str:
    """Put the notices in a few words, for figures and tables that leave the page."""
    dry = [bool(run.results.provenance.get("dry_run")) for run in runs]
    if any(dry):
        return "Dry run: random answers" if all(dry) else "Includes a dry run"
    kinds = sorted(found[0] for run in runs if (found := shortfall(run.results)))
    return f"{kinds[-1]} run" if kinds else ""


def _overview(studies: list[ReportedStudy], exhibits: Exhibits) -> dict[str, Any]:
    lines = headlines_of(studies)
    runs = [run for study in studies for run in study.runs]
    exhibits.stamp = _stamp(runs)
    sparse = {
        study.name
        for study in studies
        for run in study.runs
        if Progress.of(run.results).done <= run.results.provenance.get("cells", 0)
    }
    drawn = [line for line in lines if line.rate and not line.is_thin and line.study not in sparse]
    return {
        "models": listing(dict.fromkeys(name for run in runs for name in run.models.values())),
        "figure": exhibits.figure("radar", _radar(drawn, exhibits.stamp)),
        "tables": exhibits.tables(overview_tables(lines) if lines else []),
        "covered": {line.study for line in lines},
    }


def _radar(lines: list[Headline], stamp: str) -> Drawing | None:
    rates = {
        model: [real(line.models.get(model, {}).get("estimate")) for line in lines]
        for model in dict.fromkeys(model for line in lines for model in line.models)
    }
    people, published = [line.people for line in lines], [line.published for line in lines]
    return render(lambda: radar(short_titles(lines), rates, people, published), stamp)


def _section(study: ReportedStudy, samples: list[Sample], exhibits: Exhibits) -> dict[str, Any]:
    first = study.runs[0].results.study
    exhibits.stamp = _stamp(study.runs)
    entries = sorted(study.entries, key=lambda entry: not entry.analysis.headline)
    warnings = [level(text) for run in study.runs for text in run.results.provenance.get("warnings") or []]
    keys = dict.fromkeys(key for run in study.runs for key in run.results.study if key not in _WHO)
    if differing := [
        key for key in keys if any(run.results.study.get(key) != first.get(key) for run in study.runs)
    ]:
        warnings.append(
            f"These runs differ in more than their models: see {listing(differing)} under Methods."
        )
    networks = next((own.networks for own in samples if own.networks), None)
    courses = next((own.courses for own in samples if own.courses), None)
    return {
        "name": study.name,
        "question": first.get("question") or "",
        "description": first.get("description") or "",
        "models": listing(name for run in study.runs for name in run.models.values()),
        "counts": Progress(*map(sum, zip(*(Progress.of(run.results) for run in study.runs), strict=True))),
        "losses": [
            f"{run.label}: {text}" if len(study.runs) > 1 else text
            for run in study.runs
            for text in losses(run.results)
        ],
        "day": str(study.runs[0].results.provenance.get("started") or "")[:10],
        "sentences": lead(study.entries),
        "warnings": list(dict.fromkeys(warnings)),
        "biting": list(
            dict.fromkeys(c.title for run in study.runs for c in run.findings.checks if c.flagged)
        ),
        "entries": [_entry(entry, study, exhibits) for entry in entries],
        "participants": [_participants(run, exhibits) for run in study.runs if run.results.with_people],
        "checks": [_checks(run, exhibits) for run in study.runs],
        "topology": exhibits.figure("topology", render(lambda: topology(networks)) if networks else None),
        "rounds": exhibits.figure("rounds", render(lambda: over_rounds(courses)) if courses else None),
        "methods": [_methods(run, exhibits) for run in study.runs],
    }


def _entry(entry: Entry, study: ReportedStudy, exhibits: Exhibits) -> dict[str, Any]:
    analysis, whose = entry.analysis, study.runs[0].label
    tables = tables_of(entry, whose)
    if between := study.between.get(asked_in(entry)):
        table = contrast_table(between, "between-runs")
        tables.append(replace(table, caption=f"Between runs. {table.caption}"))
    title = quantity(entry) + (f" by {listing(map(column_name, analysis.by))}" if analysis.by else "")
    if analysis.regress:
        title = f"regression of {measure_name(entry)}"
    kept = restriction(entry)
    return {
        "title": analysis.title or title[0].upper() + title[1:],
        "standing": _standing(entry, study),
        "notes": [*filter(None, [entry.analysis.note, kept and f"Only where {kept}."]), *entry.notes],
        "figure": exhibits.figure(analysis.measure, draw(entry, whose, exhibits.stamp)),
        "sources": sources(entry),
        "tables": exhibits.tables(tables),
    }


def _standing(entry: Entry, study: ReportedStudy) -> str:
    """Call an entry planned if every run that has it had frozen it. "" if no run has a frozen plan."""
    if not any(run.results.provenance.get("plan") for run in study.runs):
        return ""

    def is_planned(run: ReportedRun, own: Entry) -> bool:
        if not (plan := run.results.provenance.get("plan")) or plan["late"]:
            return False
        return bool(plan["planned"][own.position] if plan["planned"] else not plan["changes"])

    asking = [
        (run, own) for run in study.runs for own in run.findings.entries if asked_in(own) == asked_in(entry)
    ]
    return "planned" if all(is_planned(*one) for one in asking) else "exploratory"


def _participants(run: ReportedRun, exhibits: Exhibits) -> dict[str, Any]:
    check = next(check for check in run.findings.checks if check.name == DROP_OUTS)
    caption = (
        "Attrition by cell. A person dropped out if they ran out of time, left or were removed, and was cut "
        "short if a partner did or the study stopped. p compares the cell with the others (Fisher's exact "
        "test over parties, with Bonferroni's correction)."
    )
    tables = exhibits.tables([from_frame("attrition", caption, check.detail)])
    return {"label": run.label, "text": f"{flow(run.results)} {check.sentence}", "tables": tables}


def _checks(run: ReportedRun, exhibits: Exhibits) -> dict[str, Any]:
    checks = [
        {
            "check": check,
            "tables": exhibits.tables([from_frame(f"check-{check.name}", f"{check.title}.", check.detail)])
            if check.name != DROP_OUTS  # its table stands under Participants
            else [],
        }
        for check in sorted(run.findings.checks, key=lambda check: not check.flagged)
    ]
    caption = (
        "Agreement between raters, and with the judge: what each gave on the rows that both rated, and "
        "Cohen's kappa with its 95% confidence interval. For numbers, quadratically weighted kappa and "
        "Krippendorff's interval alpha give credit for near misses."
    )
    agreement = exhibits.tables([from_frame("agreement", caption, run.findings.agreement)])
    return {"label": run.label, "checks": checks, "agreement": agreement}


def _without_people(study: dict[str, Any]) -> dict[str, Any]:
    """Replace people's own rows by their count, since a report is sent around."""
    for entry in study.get("analysis") or ():
        human = entry.get("human") or []
        for reference in human if isinstance(human, list) else [human]:
            if isinstance(reference.get("rows"), list):
                reference["rows"] = f"({len(reference['rows']):,} rows, kept in the run folder)"
    return study


def _methods(run: ReportedRun, exhibits: Exhibits) -> dict[str, Any]:
    return {
        "label": run.label,
        "text": methods(run.results, run.findings),
        "tables": exhibits.tables([usage_table(run.results), checklist(run.results)]),
        "plan": run.results.provenance.get("plan"),
        "study": json.dumps(_without_people(plain(run.results.study)), indent=2, ensure_ascii=False)[
            :100_000
        ],
    }
