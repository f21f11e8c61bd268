"""Says what each person is owed, in the lines that Prolific takes."""

from collections.abc import Callable, Iterator
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

from aschlab.core.errors import InputError
from aschlab.results.manifest import PARTICIPANTS, read_manifest
from aschlab.results.participants import PLATFORM_IDS, Person, read_participants, read_platform_ids


def owed_to(person: Person) -> Decimal | None:
    """The sum over their trials, to the cent and never below 0. None if a part of it is not known."""
    if None in person.bonuses or (person.last_trial is not None and not person.bonuses):
        return None
    total = sum((Decimal(f"{amount:.9f}") for amount in person.bonuses), Decimal(0))
    return max(Decimal(0), total).quantize(Decimal("0.01"), ROUND_HALF_UP)


def has_bonus(folder: Path) -> bool:
    people = read_manifest(folder)["study"].get("people") or {}
    return people.get("bonus") is not None and (folder / PARTICIPANTS).exists()


def bonus_rows(folder: Path) -> Iterator[tuple[str, str, float | None]]:
    """The number, ending and amount of each person whose part has ended."""
    for person in read_participants(folder)[0].values() if has_bonus(folder) else ():
        if person.ending:
            yield person.id, person.ending, None if (amount := owed_to(person)) is None else float(amount)


def payments(folder: Path, warn: Callable[[str], None]) -> list[tuple[str, str]]:
    """Each id with its amount, unless that is 0. Where no link had an id, P1 and so on stand in."""
    if not has_bonus(folder):
        raise InputError(f"{folder} has no bonuses. They take `people.bonus` and `aschlab serve`.")
    if not (folder / PLATFORM_IDS).exists():
        raise InputError(f"{folder} lacks {PLATFORM_IDS}, as a pack does. Use the folder that was served.")
    ids, lines = read_platform_ids(folder), []
    left_out: dict[str, list[str]] = {}
    for person in read_participants(folder)[0].values():
        if not person.ending:
            left_out.setdefault("They are still taking part", []).append(person.id)
        elif (amount := owed_to(person)) is None:
            left_out.setdefault("`people.bonus` had no value when their part ended", []).append(person.id)
        elif amount and ids and person.id not in ids:
            left_out.setdefault("Their links had no id", []).append(f"{person.id} ({amount})")
        elif amount:
            lines.append((ids[person.id].id if ids else person.id, str(amount)))
    for why, people in left_out.items():
        warn(f"Left out: {', '.join(people)}. {why}.")
    return lines
