"""Finds a trial's outcomes, for the transcripts' filters, and the turn that each verdict is about."""

from collections import Counter
from statistics import fmean
from typing import Any

from aschlab.evaluation.analysis.inputs import Results
from aschlab.evaluation.analyze import plan
from aschlab.report.export import plain
from aschlab.report.formatting import column_name, known, level

Row = dict[Any, Any]

_NOT_MEASURES = {"trial", "status", "item", "repetition", "read", "expected", "error", "dry_run"}
_NOT_ABOUT = {"trial", "measure", "value", "seat", "game"}


class Outcomes:
    def __init__(self, results: Results) -> None:
        self._results, trials, factors = results, results.trials, list(results.factors)
        self._places = results.measures.groupby("trial").indices
        single = [name for name in trials.columns if name not in _NOT_MEASURES and name not in factors]
        entries = sorted(plan(results), key=lambda entry: not entry.headline)
        analyzed = [entry.measure for entry in entries]
        done = trials[trials["status"] == "done"]
        cells = [done[name].astype(str) for name in factors]
        # A measure that the cell alone decides, such as a chance level, is no outcome.
        varying = [
            name
            for name in single
            if name not in analyzed
            and done[name].astype(str).groupby(cells or [done["status"]]).nunique().gt(1).any()
        ]
        self._names = list(dict.fromkeys([*analyzed, *varying]))

    def of(self, trial: Row, transcript: dict[str, Any]) -> dict[str, str]:
        """Each outcome under its label. A measure with several rows is summed up."""
        rows, found = self.rows(trial["trial"]), {}
        if wins := Counter(level(game.get("winner")) for game in transcript.get("games", ())).most_common(2):
            found["winner"] = "tie" if wins[1:] and wins[0][1] == wins[1][1] else wins[0][0]
        for name in self._names:
            values = [plain(trial[name])] if name in trial else [row["value"] for row in rows.get(name, ())]
            if values := [value for value in values if value is not None]:
                title = self.title(name)
                found[name if title in found else title] = _summed_up(values)
        return found

    def verdicts(self, trial: Row, transcript: dict[str, Any]) -> dict[int, list[str]]:
        """A turn's place among the events -> the verdicts on it. One on several turns belongs to none."""
        spoken = [
            (index, event)
            for index, event in enumerate(transcript["events"])
            if event["kind"] == "answer" and event["text"].strip()
        ]
        rows, found, used = self.rows(trial["trial"]), dict[int, list[str]](), Counter[str]()
        for one in transcript.get("judged", ()):
            name = one["measure"]
            row = rows[name][one["row"]] if name in rows else {"value": plain(trial.get(name))}
            quoted = [
                (index, event)
                for index, event in spoken
                if row.get("game") in (None, event.get("game"))
                and row.get("seat") in (None, event["speaker"])
                and event["text"] in one["text"]
            ]
            longest = max((event["text"] for _, event in quoted), key=len, default="")
            others = one["text"].replace(longest, "")
            if not quoted or any(len(event["text"]) > 20 and event["text"] in others for _, event in quoted):
                continue
            same = [index for index, event in quoted if event["text"] == longest]
            about = self._about(name, row)
            asked = repr([name, one["text"], row.get("seat"), row.get("game")])
            index = same[used[asked] % len(same)]  # the same words twice are judged in their order
            used[asked] += 1
            value = "no verdict" if row["value"] is None else _summed_up([row["value"]])
            found.setdefault(index, []).append(f"{self.title(name)}{about}: {value}")
        return found

    def title(self, name: str) -> str:
        return level(self._results.label(name)) or column_name(name)

    def _about(self, name: str, row: Row) -> str:
        """The row's columns that tell apart several verdicts on one turn."""
        written = self._results.study["measures"][name]
        last = list(written.get("each") or ())[1:]
        uses = [
            key
            for key, text in (written.get("columns") or {}).items()
            if any(one in str(text) for one in last)
        ]
        named = [key for key in uses or last if key not in _NOT_ABOUT and row.get(key) is not None]
        return "".join(f" {column_name(key)} {level(row[key])}" for key in named)

    def rows(self, trial: str) -> dict[str, list[Row]]:
        """A trial's rows of each measure that has rows."""
        rows: dict[str, list[Row]] = {}
        for row in self._results.measures.iloc[self._places.get(trial, [])].to_dict("records"):
            rows.setdefault(row["measure"], []).append(plain(row))
        return rows


def _summed_up(values: list[Any]) -> str:
    if len(values) > 1 and all(map(known, values)):
        values = [fmean(values)]
    if len({level(value) for value in values}) > 1:
        return "mixed"
    value = values[0]
    return f"{value:.4g}" if isinstance(value, float) and not value.is_integer() else level(value)[:200]
