"""Validity checks on how the models answered: failures, probability mass and identical repetitions."""

import math
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from aschlab.core.amounts import percent
from aschlab.core.answers import CUT, FOR_ANOTHER, STAND_IN
from aschlab.evaluation.analysis.findings import Check
from aschlab.evaluation.analysis.inputs import Results
from aschlab.evaluation.analysis.selection import Column, Mask, combine, describe, marked, split

_MODELS = ["model", "autogen", "recorded"]


class Conduct:
    """The last word of each answer that a model or a judge gave, and the cell of its trial."""

    def __init__(self, results: Results) -> None:
        self.results = results
        trials = results.trials
        self.factors = [name for name in results.factors if name in trials]
        self.columns = [Column.of(trials[name], results.factors[name]) for name in self.factors]
        self.cell = combine([column.codes for column in self.columns], len(trials))
        self.answers = _last_words(results)

    def cells(self) -> pd.DataFrame:
        """Each cell in words, by its number."""
        groups = split(self.columns, np.arange(len(self.cell)))
        labels = [
            [column.label(code) for column, code in zip(self.columns, codes, strict=True)] for codes in groups
        ]
        return pd.DataFrame({"cell": [describe(self.factors, one) or "all" for one in labels]})

    def by_model(self, answers: pd.DataFrame) -> dict[str, pd.DataFrame]:
        """The answers under each level of the factor `model`, or all of them under ""."""
        if len(self.results.factors.get("model", ())) < 2:
            return {"": answers} if len(answers) else {}
        column = self.columns[self.factors.index("model")].take(answers["place"].to_numpy())
        groups = split([column], np.arange(len(answers)))
        return {str(column.label(code)): answers.iloc[rows] for (code,), rows in groups.items()}


def cut_off(answers: pd.DataFrame) -> Mask:
    """The answers that were kept although their reply hit the token limit."""
    noted = np.array([isinstance(note, str) and CUT in note for note in answers["note"]], dtype=bool)
    return np.array(noted & marked(answers["status"], "valid"), dtype=bool)


def _last_words(results: Results) -> pd.DataFrame:
    names = ["trial", "step", "loop", "seat", "player", "name", "status", "value", "note", "read"]
    answers = results.answers.reindex(columns=[*names, "validity", "options", "probabilities"])
    answers = answers[answers["player"].isin([*_MODELS, STAND_IN, "judge"])]
    place = pd.Index(results.trials["trial"]).get_indexer(pd.Index(answers["trial"]))
    answers = answers.assign(place=place)[place >= 0]
    codes = [Column.of(answers[name]).codes for name in ("step", "loop", "seat")]
    answer = combine([answers["place"].to_numpy(), *codes], len(answers))
    last = ~pd.Series(answer).duplicated(keep="last").to_numpy()

    def ever(status: str) -> Any:
        return np.isin(answer, answer[marked(answers["status"], status)])

    refused = ever("refused")
    failed = ~marked(answers["status"], "valid")
    unnamed = pd.Series(pd.factorize(answers["step"].where(answers["name"].isna()))[0] + 1, answers.index)
    question = answers["name"].astype(object).fillna("unsaved question " + unnamed.astype(str)).astype(str)
    flags = {"invalid": failed & ~refused, "refused": failed & refused, "fallback": ever("fallback")}
    tries = pd.Series(~marked(answers["status"], "fallback")).groupby(answer).transform("sum").to_numpy()
    flags |= {"second_try": ~failed & (tries > 1), "by_reader": marked(answers["read"], "reader")}
    return pd.DataFrame(
        answers.assign(failed=failed, cut_off=cut_off(answers), question=question, **flags)[last]
    )


def failures(conduct: Conduct) -> Check:
    answers, trials = conduct.answers, conduct.results.trials
    name, title = "invalid_answers", "Invalid, refused, fallback and cut-off answers"
    lost = marked(trials["status"], "invalid")
    if answers.empty and not lost.any() and not trials.get("error", pd.Series()).notna().any():
        return Check(name, title, False, "No model has answered.", pd.DataFrame())
    grouped = answers.groupby(conduct.cell[answers["place"]])
    detail = conduct.cells().assign(answers=grouped.size()).fillna({"answers": 0}).astype({"answers": int})
    detail = detail.join(grouped[["invalid", "refused", "fallback", "cut_off"]].mean())
    helped = grouped[["second_try", "by_reader"]].sum().reindex(detail.index, fill_value=0)
    detail = detail.join(helped.astype(int))
    detail["trials"] = np.bincount(conduct.cell)
    detail["invalid_trials"] = np.bincount(conduct.cell[lost], minlength=len(detail))
    failed = int(answers["failed"].sum())
    sentence = f"All {len(answers):,} answers were valid." if len(answers) else "No model has answered."
    again, by_reader = int(answers["second_try"].sum()), int(answers["by_reader"].sum())
    if again:
        sentence = f"{len(answers) - again:,} of {len(answers):,} answers were valid at the first try."
    if failed:
        kinds = {"invalid": "unreadable", "refused": "refused", "fallback": "replaced by a fallback"}
        counts = ", ".join(f"{n:,} {words}" for kind, words in kinds.items() if (n := answers[kind].sum()))
        sentence = (
            f"{failed:,} of {len(answers):,} answers ({percent(failed / len(answers))}) failed: {counts}."
        )
    if again:
        sentence += f" {again:,} came only when the seat was asked again{_most_in(detail, 'second_try')}."
    if by_reader:
        sentence += f" A model read {by_reader:,} that the rules could not{_most_in(detail, 'by_reader')}."
    if lost.any():
        sentence += f" {lost.sum():,} of {len(trials):,} trials ended invalid and are left out."
    if short := int(
        (marked(trials["status"], "done") & trials["error"].notna()).sum() if "error" in trials else 0
    ):
        sentence += f" A failed game ended {short:,} series early; the games before it are kept."
    if cut := int(answers["cut_off"].sum()):
        sentence += (
            f" {cut:,} of {len(answers):,} answers ({percent(cut / len(answers))}) were cut off and kept "
            "as they were. Raise the model's max_tokens to let them finish."
        )

    def common(flag: str) -> bool:
        # A small share overall can still be most of one cell, or of one question.
        shares = [part[flag].agg(["mean", "sum"]) for part in (grouped, answers.groupby("question"))]
        pocket = any(((share["mean"] >= 0.2) & (share["sum"] >= 5)).any() for share in shares)
        return pocket or bool(answers[flag].sum() > 0.05 * len(answers))

    ended = int((~marked(trials["status"], "unfinished")).sum())
    flagged = short or any(map(common, ("failed", "cut_off", "second_try"))) or lost.sum() > 0.05 * ended
    return Check(name, title, bool(flagged), sentence, detail)


def _most_in(detail: pd.DataFrame, column: str) -> str:
    """Name the cell with the highest share, unless all cells have the same."""
    shares = (detail[column] / detail["answers"]).dropna()
    if shares.nunique() < 2:
        return ""
    most = detail[detail[column] / detail["answers"] == shares.max()].iloc[0]
    return f" (most in {most['cell']}: {most[column]:,} of {most['answers']:,})"


def speaking_for_others(conduct: Conduct) -> Check:
    answers = conduct.results.answers.reindex(columns=["trial", "step", "seat", "note"])
    found = answers[np.array([FOR_ANOTHER in str(note) for note in answers["note"]], dtype=bool)]
    sentence = "No reply had a line in another seat's name."
    if len(found):
        sentence = (
            f"{len(found):,} of {len(answers):,} replies, in {found['trial'].nunique():,} trials, had a "
            "line in another seat's name. Listeners were shown whose words these were."
        )
    detail = found.groupby(["step", "seat"]).size().reset_index(name="replies")
    return Check(
        "speaking_for_others", "Replies that speak for another seat", bool(len(found)), sentence, detail
    )


def uneven_failures(conduct: Conduct) -> Check:
    name, title = "uneven_failures", "Failures by cell"
    cells, rows = conduct.cells()["cell"], []
    for model, answers in conduct.by_model(conduct.answers).items():
        # One trial's answers fail together, so each trial counts once: a one-way ANOVA of their shares.
        shares = answers.groupby("place")["failed"].mean()
        grouped = shares.groupby(conduct.cell[shares.index])
        means, sizes = grouped.mean(), grouped.size()
        if not 1 < len(means) < len(shares):
            continue
        between = float((sizes * (means - shares.mean()) ** 2).sum()) / (len(means) - 1)
        within = float(((shares - grouped.transform("mean")) ** 2).sum()) / (len(shares) - len(means))
        ratio = between / within if within else math.inf if between else 0.0
        row = {
            "model": model,
            "lowest": means.min(),
            "highest": means.max(),
            "highest_in": cells.iloc[means.index[int(means.argmax())]],
        }
        rows.append(row | {"p": float(fdtrc(len(means) - 1, len(shares) - len(means), ratio))})
    if not rows:
        return Check(name, title, False, "There are too few cells or trials to compare.", pd.DataFrame())
    detail = per_model(rows)
    uneven = detail[(detail["p"] < 0.01) & (detail["highest"] - detail["lowest"] >= 0.05)]
    if uneven.empty:
        return Check(name, title, False, "Failed answers are not clearly more common in any cell.", detail)
    worst = uneven.sort_values("highest").iloc[-1]
    sentence = (
        f"The share of failed answers differs between cells, from {percent(worst['lowest'])} to "
        f"{percent(worst['highest'])} ({worst['highest_in']}), which can bias their contrasts."
    )
    return Check(name, title, True, sentence, detail)


def probability_mass(conduct: Conduct) -> Check:
    name, title = "probability_mass", "Probability mass on the options"
    scored = conduct.answers[conduct.answers["validity"].notna()]
    if scored.empty:
        return Check(name, title, False, "No answer was read from probabilities.", pd.DataFrame())
    mass = scored["validity"].astype(float)
    keys = [conduct.cell[scored["place"]], scored["question"].to_numpy()]
    detail = mass.groupby(keys).agg(["size", "mean", "min"]).reset_index()
    detail.columns = pd.Index(["cell", "question", "answers", "validity", "lowest"])
    detail["cell"] = conduct.cells()["cell"].to_numpy()[detail["cell"]]
    worst = detail.sort_values("validity", kind="stable").iloc[0]
    sentence = f"The options held {percent(mass.mean())} of the model's probability on average"
    if worst["validity"] >= 0.5:
        return Check(name, title, False, f"{sentence}.", detail)
    if len(detail) > 1:
        sentence += f", and {percent(worst['validity'])} at the lowest ({worst['question']}; {worst['cell']})"
    return Check(name, title, True, f"{sentence}: left free, it would mostly say something else.", detail)


def identical_repetitions(conduct: Conduct) -> Check:
    name, title = "identical_repetitions", "Identical repetitions"
    trials, answers = conduct.results.trials, conduct.answers
    done, expected = marked(trials["status"], "done"), marked(trials["expected"], True)
    design = combine([conduct.cell, Column.of(trials["item"]).codes], len(trials))
    repeated = done & (np.bincount(design, done) > 1)[design]
    subjects = answers["player"].isin(_MODELS).to_numpy() & ~marked(answers["step"], "probe")
    answers = answers[subjects & repeated[answers["place"]]]
    rows = []
    for model, own in conduct.by_model(answers).items():
        said: dict[int, list[str]] = {}
        cells = zip(
            *(own[name].tolist() for name in ("place", "value", "options", "probabilities")), strict=True
        )
        for place, value, options, probabilities in cells:
            if expected[place] and isinstance(probabilities, list):  # the value is then only a draw
                value = sorted(zip(map(str, options), (round(p, 6) for p in probabilities), strict=True))
            said.setdefault(place, []).append(repr(value))
        grouped = pd.Series(["\n".join(words) for words in said.values()]).groupby(design[list(said)])
        same = int((grouped.nunique() == 1).sum())
        rows.append({"model": model, "trials": len(said), "repeated": grouped.ngroups, "identical": same})
    if not rows:
        return Check(name, title, False, "No model has finished a trial more than once.", pd.DataFrame())
    detail = per_model(rows)
    stuck = detail[(detail["identical"] == detail["repeated"]) & (detail["trials"] - detail["repeated"] >= 5)]
    if stuck.empty:
        same, repeats = detail["identical"].sum(), detail["repeated"].sum()
        sentence = (
            f"In {same:,} of {repeats:,} pairs of cell and item, all repetitions gave the same answers."
        )
        return Check(name, title, False, sentence, detail)
    who = f" from {', '.join(stuck['model'])}" if "model" in stuck else ""
    sentence = (
        f"Every repetition gave the same answers{who}, so the repetitions add nothing. "
        "Check the temperature, or spend the calls on more items."
    )
    return Check(name, title, True, sentence, detail)


def per_model(rows: list[dict[str, Any]]) -> pd.DataFrame:
    """A detail table, with its `model` column only when there are several."""
    frame = pd.DataFrame(rows)
    return frame if rows[0]["model"] else frame.drop(columns="model")
