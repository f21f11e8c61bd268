"""Keeps people and parties on disk. Platform ids, tokens and the server's secret are in a folder apart."""

import hmac
import json
import os
import secrets
from dataclasses import asdict
from pathlib import Path

from aschlab.files.writing import write_whole
from aschlab.results.manifest import PARTICIPANTS
from aschlab.results.participants import (
    PLATFORM_IDS,
    PRIVATE,
    Party,
    Person,
    PlatformId,
    Version,
    read_participants,
    read_platform_ids,
    read_texts,
)


class Register:
    """Every change is handed to the system before its method returns, and so outlives a kill."""

    def __init__(self, folder: Path) -> None:
        private = folder / PRIVATE
        private.mkdir(mode=0o700, exist_ok=True)
        self._log, self._ids, secret = folder / PARTICIPANTS, folder / PLATFORM_IDS, private / "secret"
        self._tokens = private / "tokens"
        if not secret.exists():
            write_whole(secret, secrets.token_hex(32).encode())
        self._secret = secret.read_bytes()
        for path in (self._log, self._ids, self._tokens):
            path.touch()
            os.truncate(path, path.read_bytes().rfind(b"\n") + 1)  # a full disk may have left half a line
        if not self._ids.stat().st_size:
            _append(self._ids, "person,platform_id,study_id,session_id")
        self.people, self.parties = read_participants(folder)
        self._texts = read_texts(folder)
        self.platform_ids = {
            name: one for name, one in read_platform_ids(folder).items() if name in self.people
        }
        self.by_platform_id = {one.id.lower(): self.people[name] for name, one in self.platform_ids.items()}
        held = (line.split() for line in self._tokens.read_text("utf-8").splitlines())
        self._holders = {serial: self.people[person] for serial, person in held if person in self.people}

    def sign(self, *purpose: object) -> str:
        """A text that only this server can work out, and that is the same after a restart."""
        return hmac.new(self._secret, json.dumps(purpose).encode(), "sha256").hexdigest()[:32]

    def token_for(self, shown: str) -> str:
        """The token that a browser shows, if this server gave it out, and else a new one."""
        serial = shown.partition(".")[0]
        if not same(shown, f"{serial}.{self.sign('token', serial)}"):
            serial = secrets.token_hex(16)
        return f"{serial}.{self.sign('token', serial)}"

    def holder_of(self, token: str) -> Person | None:
        """Whose a token from `token_for` is."""
        return self._holders.get(token.partition(".")[0])

    def give(self, token: str, person: Person) -> None:
        _append(self._tokens, f"{(serial := token.partition('.')[0])} {person.id}")
        self._holders[serial] = person

    def add(self, platform: PlatformId) -> Person:
        person = Person(f"P{len(self.people) + 1}")
        _append(self._ids, ",".join([person.id, *platform]))
        self.save(person)
        self.people[person.id] = person
        if platform.id:
            self.platform_ids[person.id], self.by_platform_id[platform.id.lower()] = platform, person
        return person

    def version_of(self, page: str, text: str) -> int:
        """The number of this wording of a page. A new one is kept."""
        known = [one for one in self._texts if one.page == page]
        if (found := next((one for one in known if one.text == text), None)) is None:
            self.save(found := Version(page, len(known) + 1, text))
            self._texts.append(found)
        return found.version

    def note_shown(self, person: Person, page: str, version: int) -> None:
        if version not in (seen := person.saw.setdefault(page, [])):
            seen.append(version)
            self.save(person)

    def save(self, changed: Person | Party | Version) -> None:
        _append(self._log, json.dumps(asdict(changed)))


def same(given: str, secret: str) -> bool:
    """Compare in a time that says nothing of the secret."""
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode(errors="replace"))


def _append(path: Path, line: str) -> None:
    with path.open("a", encoding="utf-8", newline="\n") as file:
        file.write(line + "\n")
