"""Samples transcripts evenly over the cells, and compresses them for the page."""

import base64
import json
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from aschlab.core.pictures import data_url
from aschlab.core.view_limits import left_view
from aschlab.evaluation.analysis.inputs import Results
from aschlab.report.export import plain
from aschlab.report.figures.network import Network
from aschlab.report.figures.network_rounds import Course, course_of
from aschlab.report.formatting import column_name, counted, describe, level, listing
from aschlab.report.page.outcomes import Outcomes
from aschlab.report.rounds import Rounds
from aschlab.report.timeline import curves, timeline

MOST_TRIALS = 300
MOST_INVALID = 10  # more of them, since a fair sample would hide rare failures
MOST_CALLS = 20_000  # reading and packing them is what takes time
MOST_NETWORKS, MOST_COURSES = 6, 6
PICTURE_BYTES = 10_000_000

_CALL_KEYS = ("step", "loop", "seat", "module", "attempt", "kind", "model", "reply", "reasoning", "logprobs")
_GAME_KEYS = ("game", "winner", "roles", "tables")


@dataclass(frozen=True)
class Sample:
    statement: str
    trials: list[dict[str, Any]]
    networks: list[Network]
    courses: list[Course]
    pictures: dict[str, str]  # as data URLs


def sample(results: Results, budget: int, share: float = 1.0) -> Sample:
    """Sample as many trials as fit in `budget` bytes. `share` is this run's part of the limits on counts."""
    trials, factors = results.trials, list(results.factors)
    outcomes, rounds = Outcomes(results), Rounds(results.study)
    # Ids are hashes, so their order is a random one that every report of this run shares.
    ended = trials[trials["status"] != "unfinished"].sort_values("trial")
    cells = pd.Series(
        [tuple(map(level, row)) for row in ended[factors].to_numpy(dtype=object)], ended.index, object
    )
    turn = cells.groupby(cells).cumcount().sort_values(kind="stable")
    count = max(int(MOST_TRIALS * share), 60, min(cells.nunique(), 2 * MOST_TRIALS))
    if len(turn) > count:  # whole rounds of the cells, if one fits
        count = int((turn < turn.iloc[count]).sum()) or count
    chosen = ended.loc[turn.index[:count]]
    invalid = ended[(ended["status"] == "invalid") & ~ended.index.isin(chosen.index)].head(MOST_INVALID)
    limit = int(0.95 * budget) // max(min(cells.nunique(), 40), 1)  # so that each cell can have a trial
    shown: list[dict[str, Any]] = []
    networks: dict[tuple[str, ...], Network] = {}
    courses: dict[tuple[str, ...], Course | None] = {}
    named: dict[str, None] = {}
    spent = calls = extra = 0
    for index, row in pd.concat([chosen, invalid]).astype(object).iterrows():
        if calls > MOST_CALLS * share and turn[index] > 0:  # type: ignore[call-overload]
            break
        transcript = results.transcript(row["trial"])
        record = _record(row.to_dict(), results, outcomes, rounds, transcript, limit)
        spent += len(json.dumps(record))
        if spent > budget and shown:
            break
        calls += len(transcript["calls"])
        extra += index in invalid.index
        if len(results.items) < 2:
            record["item"] = ""
        named |= dict.fromkeys(name for event in transcript["events"] for name in event.get("images", ()))
        shown.append(record | {"place": trials.index.get_loc(index)})
        if transcript.get("neighbors") and not transcript.get("games"):
            groups = {seat: level(about.get("group")) for seat, about in transcript["seats"].items()}
            networks.setdefault(cells[index], Network("", groups, transcript["neighbors"]))  # type: ignore[call-overload]
            if (cell := cells[index]) not in courses and len(courses) < MOST_COURSES:  # type: ignore[call-overload]
                courses[cell] = course_of(transcript, rounds, ", ".join(cell))
    shown.sort(key=lambda record: record.pop("place"))
    return Sample(
        _statement(shown, extra, len(ended), cells.nunique()),
        shown,
        _distinct(networks, results),
        [one for _, one in sorted(courses.items()) if one],
        _pictures(named, results, int(PICTURE_BYTES * share)),
    )


def _pictures(names: Iterable[str], results: Results, room: int) -> dict[str, str]:
    """Each picture once, as far as there is room."""
    urls = {}
    for name in names:
        if (data := results.picture(name)) and len(data) <= room:
            urls[name], room = data_url(name, data), room - len(data)
    return urls


def _statement(shown: list[dict[str, Any]], extra: int, ended: int, cells: int) -> str:
    if not ended:
        return "No trial has finished yet."
    if len(shown) == ended:
        return f"All {counted(ended, 'finished trial')}." if ended > 1 else "The one finished trial."
    covered = len({tuple(record["cell"].values()) for record in shown})
    spread = (
        f"spread evenly over all {cells:,} cells"
        if covered == cells
        else f"from {covered:,} of the {cells:,} cells"
    )
    return (
        f"A random sample of {len(shown) - extra:,} of the {ended:,} finished trials"
        f"{f', {spread}' if cells > 1 else ''}{f', plus {extra} that ended invalid' if extra else ''}. "
        "The command “aschlab show” prints any other."
    )


def _record(
    row: dict[Any, Any],
    results: Results,
    outcomes: Outcomes,
    rounds: Rounds,
    transcript: dict[str, Any],
    limit: int,
) -> dict[str, Any]:
    verdicts = outcomes.verdicts(row, transcript)
    events = [
        event | {"verdicts": verdicts[index]} if index in verdicts else event
        for index, event in enumerate(transcript["events"])
    ]
    for index, left in left_view(transcript["events"], transcript["answers"]).items():
        events[index] = events[index] | {"left": left}
    judges = {
        f"measures.{name}": results.label(name) or column_name(name)
        for name in results.study.get("measures") or ()
    }
    strategies = results.strategies(row["trial"]) if transcript.get("games") else []
    shown = transcript | timeline(transcript | {"events": events}, rounds)
    rows = outcomes.rows(row["trial"])
    shown["curves"] = curves(rows, {name: outcomes.title(name) for name in rows}, rounds)
    shown |= {"strategies": strategies, "judges": judges}
    return {
        "id": row["trial"],
        "status": row["status"],
        "item": level(row["item"])[:200],
        "repetition": level(row["repetition"]),
        "error": plain(row.get("error")),
        "cell": {name: level(row[name])[:200] for name in results.factors},
        "measures": outcomes.of(row, transcript),
        "packed": _packed(shown, limit),
    }


def _packed(transcript: dict[str, Any], limit: int) -> str:
    """Compress a transcript into `limit` bytes, with as much of its beginning as fits."""
    room = 4 * limit  # prose deflates to about a third
    while True:
        packer, deflated, length = zlib.compressobj(), bytearray(), 0
        for text in _beginning(transcript, room):
            deflated += packer.compress(text.encode())
            length += len(text)
        packed = base64.b64encode(deflated + packer.flush()).decode()
        if len(packed) <= limit or not room:
            return packed
        room = int(min(room, length) * 0.9 * limit / len(packed))


def _beginning(transcript: dict[str, Any], room: int) -> Iterator[str]:
    """A transcript's JSON, cut to about `room` characters. Events come first, and calls get what is left.

    It is given row by row, since the calls of a long trial grow with the square of its length.
    """
    pieces: dict[str, int] = {}
    games = [{key: game.get(key) for key in _GAME_KEYS} for game in transcript.get("games", [])]
    kept = dict.fromkeys(("games", "curves", "grids", "strategies", "events", "answers", "calls"), 0)
    yield "{"
    for kind in kept:
        yield f'"{kind}":['
        for row in games if kind == "games" else transcript[kind]:
            if room <= 0:
                break
            if kind == "calls":
                parts = _pieces(row["request"])
                room -= sum(len(part) for part in parts if part not in pieces)
                numbers = [pieces.setdefault(part, len(pieces)) for part in parts]
                shown = {key: plain(row.get(key)) for key in _CALL_KEYS} | {"request": numbers}
            else:
                shown = plain(row)
            yield (text := "," * bool(kept[kind]) + json.dumps(shown, separators=(",", ":")))
            room -= len(text)
            kept[kind] += 1
        yield "],"
    lost = [
        f"the first {kept[kind]:,} of its {len(transcript[kind]):,} {kind}"
        for kind in ("events", "calls")
        if kept[kind] < len(transcript[kind])
    ]
    cut = f"To keep this file small, this trial shows only {listing(lost)}." if lost else None
    rest = {"seats": plain(transcript["seats"]), "judges": transcript["judges"], "pieces": list(pieces)}
    yield json.dumps(rest | {"cut": cut}, separators=(",", ":")).removeprefix("{")


def _pieces(request: Any) -> list[str]:
    """Split a request's JSON after each line and message, so that repeated text is stored once."""
    text = json.dumps(request, ensure_ascii=False, default=str)  # never holds a raw NUL
    return text.replace("\\n", "\\n\0").replace("}, ", "}, \0").split("\0")


def _distinct(by_cell: dict[tuple[str, ...], Network], results: Results) -> list[Network]:
    """List the distinct networks, each titled by the levels that its cells have in common."""
    alike: dict[str, tuple[Network, list[tuple[str, ...]]]] = {}
    order = [list(map(level, labels)) for labels in results.factors.values()]
    for cell in sorted(
        by_cell, key=lambda cell: [o.index(x) if x in o else 0 for o, x in zip(order, cell, strict=True)]
    ):
        alike.setdefault(json.dumps(by_cell[cell].neighbors), (by_cell[cell], []))[1].append(cell)
    if all(
        len(heard) >= len(net.groups) - 1 for net, _ in alike.values() for heard in net.neighbors.values()
    ):
        return []  # everyone hears everyone
    shaping = [name for name in results.factors if name in json.dumps([results.study.get("topology")])]
    networks: dict[str, Network] = {}
    for network, cells in alike.values():
        levels = {name: {cell[at] for cell in cells} for at, name in enumerate(results.factors)}
        common = {
            name: min(own) for name, own in levels.items() if len(own) == 1 < len(results.factors[name])
        }
        title = describe({name: common[name] for name in shaping if name in common} or common)
        if 1 < len(network.groups) <= 200:
            networks.setdefault(title, Network(title, network.groups, network.neighbors))
    return list(networks.values())[:MOST_NETWORKS]
