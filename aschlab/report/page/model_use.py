"""Words which model played which part, and with which settings, from the calls that were made."""

import json
from typing import Any

from aschlab.evaluation.analysis.inputs import Results
from aschlab.models.catalog import NOT_SAMPLING
from aschlab.models.providers.settings import ignored_by, unassured
from aschlab.report.formatting import column_name, counted, level, listing

_SCORING = {
    "exact": "exact probabilities",
    "echo": "echoed prompt probabilities",
    "first_token": "first-token probabilities",
}
_PLAYERS = {
    "script": "followed a script",
    "bot": "were played by rule-based bots",
    "human": "were played by people",
    "autogen": "were played by AutoGen agents",
    "recorded": "gave replies that had been recorded elsewhere, with no call to a model",
}


def models_used(results: Results) -> str:
    """Name each model with its version."""
    described = []
    for spec in _models(results):
        info = _info(results, spec)
        facts = [f"revision {info['revision']}"] if info.get("revision") else []
        facts += _served(spec, (results.provenance.get("versions_seen") or {}).get(spec, {}), info)
        if spec == "random":
            facts = ["seeded random answers in place of a model"]
        described.append(f"{spec} ({'; '.join(facts)})" if facts else spec)
    if not described:
        return "No model was called."
    return f"The model{'s were' if len(described) > 1 else ' was'} {listing(described)}."


def parts_played(results: Results, settings: bool = True) -> str:
    """A sentence for each model and part. Names that were played alike share one."""
    uses: dict[tuple[str, str, str], list[dict[str, Any]]] = {}
    for role in (role for role in results.roles if role["part"] != "unused"):
        uses.setdefault((role["model"], role["part"], role["name"]), []).append(role)
    alike: dict[tuple[Any, ...], dict[str, list[dict[str, Any]]]] = {}
    for (spec, part, name), roles in uses.items():
        roles.sort(key=lambda role: role["kind"])
        ways = [_way(results, role) for role in roles] if settings else []
        alike.setdefault((spec, part, *ways), {})[name] = roles
    sentences = []
    for (spec, part, *ways), named in alike.items():
        names = listing(_judged(results, name) if part == "judge" else column_name(name) for name in named)
        did = {
            "seat": f"played {names}",
            "judge": f"judged {names}",
            "reader": "read the replies that the rules could not",
            "encoder": "embedded texts",
        }[part]
        counts = [sum(roles[at]["calls"] for roles in named.values()) for at in range(len(ways))]
        how = "; ".join(
            f"{counted(count, 'call')} {way}".strip() for count, way in zip(counts, ways, strict=True)
        )
        who = spec if len(_models(results)) > 1 else "It"
        sentences.append(f"{who} {did}" + (f" ({how})." if how else "."))
    return " ".join(sentences)


def other_calls(results: Results) -> str:
    """Account for the calls that played no part, so that the parts add up to the total."""
    unused = sum(role["calls"] for role in results.roles if role["part"] == "unused")
    checks = int(results.usage["calls"].sum()) - sum(role["calls"] for role in results.roles)
    parts = [f"{checks:,} tested the models outside any trial"] * bool(checks)
    parts += [f"{unused:,} served trials or models that the results no longer hold"] * bool(unused)
    return f"Of these calls, {listing(parts)}." if parts else ""


def _models(results: Results) -> list[str]:
    """The models that were called, but for those that only `unused` calls went to."""
    parts = {
        used: {role["model"] for role in results.roles if (role["part"] != "unused") == used}
        for used in (True, False)
    }
    return [str(spec) for spec in results.usage["model"].unique() if spec not in parts[False] - parts[True]]


def _judged(results: Results, measure: str) -> str:
    return (
        f"“{results.label(measure) or column_name(measure)}”" if measure else "replies as the trials went on"
    )


def other_players(results: Results) -> str:
    seats = results.answers[["player", "seat"]].drop_duplicates()
    sentences = []
    for player, words in _PLAYERS.items():
        names = seats.loc[seats["player"] == player, "seat"].astype(str).str.replace(r"_\d+$", "", regex=True)
        if len(names):
            named = (
                "Some seats"
                if results.study.get("game")
                else f"The seats named {listing(map(column_name, names.unique()))}"
            )
            sentences.append(f"{named} {words}.")
    return " ".join(sentences)


def _info(results: Results, spec: str) -> dict[str, Any]:
    return (results.provenance.get("models") or {}).get(spec) or {}


def _way(results: Results, role: dict[str, Any]) -> str:
    spec = role["model"]
    if role["kind"] == "score":
        info = _info(results, spec)
        ways = (info.get("chat_scoring"), info.get("completion_scoring"))
        how = " and ".join(dict.fromkeys(_SCORING[way] for way in ways if way in _SCORING))
        return f"with options scored by {how}" if how and spec != "random" else "with options scored"
    if role["kind"] == "embed":
        return ""
    if spec == "random":
        return "sampled"
    return f"sampled with {_settings(spec, role['settings']) or 'the default settings'}"


def _settings(spec: str, distinct: list[dict[str, Any]]) -> str:
    """The settings that took effect, each with its values. A schema is not one, as it differs by question."""
    effective = []
    for sent in distinct:
        left_out = {*NOT_SAMPLING, *ignored_by(spec, sent), *unassured(spec, sent), "response_format"}
        effective.append(
            {
                key: json.dumps(value, ensure_ascii=False, default=str)
                for key, value in sent.items()
                if key not in left_out and value not in (None, [], ())
            }
        )
    words = []
    for key in dict.fromkeys(key for one in effective for key in one):
        values = sorted({one.get(key, "unset") for one in effective}, key=lambda text: (len(text), text))
        words.append(f"{key} {' or '.join(values) if len(values) <= 6 else f'at {len(values)} values'}")
    return ", ".join(words)


def _served(spec: str, versions: dict[str, int], info: dict[str, Any]) -> list[str]:
    if len(versions) > 1:
        each = (f"{level(version)} in {counted(calls, 'call')}" for version, calls in versions.items())
        return [f"served as {listing(each)}"]
    named = info.get("revision") or not versions or spec.endswith(tuple(versions))
    return [] if named else [f"served as {level(*versions)}"]
