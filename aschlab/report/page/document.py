"""Gathers what the page shows, and writes it."""

import base64
import hashlib
import json
import re
from collections.abc import Callable, Sequence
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
from aschlab.report.figures.canvas import render
from aschlab.report.figures.groups import restriction, title_of
from aschlab.report.figures.network import topology
from aschlab.report.figures.network_rounds import over_rounds
from aschlab.report.figures.select import draw
from aschlab.report.formatting import level, listing, printable
from aschlab.report.page.checklist import checklist
from aschlab.report.page.comparison import (
    ReportedRun,
    ReportedStudy,
    asked_in,
    credited,
    studies_of,
)
from aschlab.report.page.entry_tables import contrast_table, tables_of
from aschlab.report.page.exhibits import Exhibits
from aschlab.report.page.methods import methods, usage_table
from aschlab.report.page.overview import headlines_of, overview_tables, radar_of
from aschlab.report.page.participants import flow
from aschlab.report.page.progress import Progress, losses, refusals, shortfall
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
            {
                "name": f"{study.name} · {run.label}",
                "statement": own.statement,
                "trials": own.trials,
                "pictures": own.pictures,
            }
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
    names = ("page.html", "style.css", "timeline.js", "browser.js")
    template, style, *scripts = ((folder / name).read_text("utf-8") for name in names)
    script = "\n".join(scripts)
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
    drawing, lacking = radar_of(studies, lines, exhibits.stamp)
    return {
        "models": listing(dict.fromkeys(name for run in runs for name in run.models.values())),
        "figure": exhibits.figure("radar", drawing),
        "lacking": " ".join(lacking),
        "tables": exhibits.tables(overview_tables(lines) if lines else []),
        "covered": {line.study for line in lines},
    }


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
        "refusals": _of_each_run(study, refusals),
        "losses": _of_each_run(study, losses),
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


def _of_each_run(study: ReportedStudy, said: Callable[[Results], list[str]]) -> list[str]:
    return [
        f"{run.label}: {text}" if study.runs[1:] else text for run in study.runs for text in said(run.results)
    ]


def _entry(entry: Entry, study: ReportedStudy, exhibits: Exhibits) -> dict[str, Any]:
    whose, shown = study.runs[0].label, credited(entry, study.runs[0])
    tables = tables_of(shown, whose)
    if between := study.between.get(asked_in(entry)):
        what = "runs" if study.runs[1:] else "models"
        table = contrast_table(between, f"between-{what}")
        tables.append(replace(table, caption=f"Between {what}. {table.caption}"))
    kept = restriction(entry)
    with exhibits.stamped("Exploratory analysis" if entry.planned is False else ""):
        return {
            "title": title_of(entry),
            "standing": {True: "planned", False: "exploratory", None: ""}[entry.planned],
            "notes": [*filter(None, [entry.analysis.note, kept and f"Only {kept}."]), *entry.notes],
            "figure": exhibits.figure(entry.analysis.measure, draw(shown, whose, exhibits.stamp)),
            "sources": sources(entry),
            "tables": exhibits.tables(tables),
        }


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
