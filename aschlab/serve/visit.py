"""One open page: whose it is, and what its messages may do."""

import re
import time
from collections.abc import Callable
from typing import Any

from aschlab.results.participants import Person, PlatformId
from aschlab.serve import screens
from aschlab.serve.forms import NotAccepted
from aschlab.serve.host import Host
from aschlab.serve.register import same

MOST_PAGES = 5  # that one person may have open
ARRIVALS = (1_000, 5)  # new participants: at once, and then each second

_ID = re.compile(r"([A-Za-z0-9][A-Za-z0-9_.@-]{0,99})?")
_HARD_TO_GUESS = re.compile(r"[A-Za-z0-9-]{20,}")  # Prolific's ids have 24 hexadecimal digits


class Allowance:
    """Allows `most` events at once, and then `each_second`."""

    def __init__(self, most: int, each_second: float) -> None:
        self._most, self._each_second = most, each_second
        self._left, self._at = float(most), time.monotonic()

    def take(self) -> bool:
        now = time.monotonic()
        self._left, self._at = min(self._most, self._left + (now - self._at) * self._each_second), now
        allowed = self._left >= 1
        self._left -= allowed
        return allowed


class Entrance:
    """Counts the open pages, and limits those who are not playing yet."""

    def __init__(self, host: Host) -> None:
        self.host, self.visits, self.arrivals = host, set[Visit](), Allowance(*ARRIVALS)

    def is_crowded(self) -> bool:
        waiting = (not one.person or one.person.stage in ("instructions", "lobby") for one in self.visits)
        return sum(waiting) >= self.host.spec.most_waiting


class Visit:
    """Nothing is kept of a visitor until they consent or decline."""

    def __init__(self, entrance: Entrance, hello: dict[str, Any], wake: Callable[[], None]) -> None:
        self._entrance, self._host, self._wake = entrance, entrance.host, wake
        self._platform = PlatformId(*(str(hello.get(part) or "").strip() for part in PlatformId._fields))
        self._token = self._host.register.token_for(str(hello.get("token")))
        self.person: Person | None = None
        self.turned_away: str | None = None
        if person := self._host.register.holder_of(self._token):
            self._become(person)
        elif not all(map(_ID.fullmatch, self._platform)):
            self.turned_away = "bad_id"
        elif self._host.spec.needs_id and not self._platform.id:
            self.turned_away = "no_id"
        elif not self._comes_back() and entrance.is_crowded():
            self.turned_away = "busy"
        if not self.turned_away:
            entrance.visits.add(self)

    def _comes_back(self) -> bool:
        """Whether the link's id is known.

        In another browser it gets its seat back only if nobody sits there, and the link cannot be guessed.
        """
        register, link = self._host.register, self._platform
        if (person := register.by_platform_id.get(link.id.lower())) is None:
            return False
        secret = any(map(_HARD_TO_GUESS.fullmatch, (link.id, link.session)))
        if not (secret and same(link.session, register.platform_ids[person.id].session)):
            self.turned_away = "used"
        elif self._host.is_present(person.id) and not person.ending:
            self.turned_away = "elsewhere"
        else:
            register.give(self._token, person)
            self._become(person)
        return True

    def _become(self, person: Person) -> None:
        if len(pages := self._host.pages.setdefault(person.id, [])) >= MOST_PAGES:
            self.turned_away = "elsewhere"
            return
        self.person = person
        pages.append(self._wake)
        if person.stage == "lobby":
            self._host.match()

    def close(self) -> None:
        self._entrance.visits.discard(self)
        if self.person:
            self._host.pages[self.person.id].remove(self._wake)
            if self.person.stage == "lobby":
                self._host.match()

    def screen(self) -> screens.Screen:
        if self.turned_away:
            return screens.notice(self._host, self.turned_away)
        # The consent page has the token already, so that losing the reply to it loses no seat.
        screen = screens.screen_of(self._host, self.person) if self.person else screens.consent(self._host)
        page = "debriefing" if screen.get("debriefing") else screen["page"]
        if self.person and page in self._host.versions:
            self._host.register.note_shown(self.person, page, self._host.versions[page])
        return screen | {"token": self._token}

    def receive(self, message: dict[str, Any]) -> None:
        """Act on a message that fits where the person is, and ignore any other. Raises `NotAccepted`."""
        host, person, action = self._host, self.person, message.get("do")
        if person is None:
            if action in ("consent", "decline") and not self.turned_away:
                self._arrive(action == "consent", message.get("version", host.versions["consent"]))
        elif action == "leave":
            host.leave(person)
        elif action == "ready" and person.stage == "instructions":
            self._check(person, message)
        elif action == "answer" and (room := host.room_of(person)):
            room.answer(person, message.get("ask"), message.get("value"), message.get("reason"))
        elif action == "begin" and (room := host.room_of(person)):
            room.begin(person, message.get("ask"))
        elif action == "continue":
            host.read_on(person)
        if self.person:
            host.wake(self.person.id)

    def _arrive(self, consents: bool, version: object) -> None:
        register = self._host.register
        if person := register.holder_of(self._token):  # they answered in another tab
            self._become(person)
            return
        if self._comes_back() or self._host.closed or version != self._host.versions["consent"]:
            return
        if not self._entrance.arrivals.take():
            raise NotAccepted(self._host.words.say("need_patience"))
        register.give(self._token, person := register.add(self._platform))
        register.note_shown(person, "consent", self._host.versions["consent"])
        self._become(person)
        if not consents:
            self._host.end(person, "declined")

    def _check(self, person: Person, message: dict[str, Any]) -> None:
        host, questions, given = self._host, self._host.spec.check, message.get("answers", [])
        if message.get("failed", 0) != person.failed_checks:  # the same try again
            return
        if not isinstance(given, list) or [type(one) for one in given] != [int] * len(questions):
            raise NotAccepted(host.words.say("need_all"))
        if given == [one.choice.index(one.correct) for one in questions]:
            host.enter_lobby(person)
            return
        person.failed_checks += 1
        host.register.save(person)
        if person.failed_checks >= host.spec.check_tries:
            host.end(person, "failed_check")
