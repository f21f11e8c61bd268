"""Opens a run folder for people, and serves it until it is interrupted."""

import asyncio
import socket
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import NamedTuple

import uvicorn
from langsmith import tracing_context

from aschlab.core.errors import InputError
from aschlab.core.journal import MemoryJournal
from aschlab.files.writing import write_whole
from aschlab.graphs.services import RunServices
from aschlab.memory import open_store
from aschlab.models.backend import Need
from aschlab.models.gateway.budget import Budget
from aschlab.models.gateway.gateway import ModelGateway
from aschlab.results.folder import OpenFolder
from aschlab.results.manifest import PARTICIPANTS
from aschlab.results.origin import without_paths
from aschlab.results.participants import PRIVATE, read_participants
from aschlab.results.resume_check import as_recorded, changes
from aschlab.runner.dry_run import Forecast, dry_run
from aschlab.runner.event_loop import collecting_rarely
from aschlab.runner.judge_test import require_good_judges
from aschlab.runner.progress import Tally, Watcher
from aschlab.runner.rehearsal import rehearse
from aschlab.runner.replay.before_resume import check_by_replay
from aschlab.runner.session import RunSession
from aschlab.runner.trials import TrialPlayer
from aschlab.serve.assignment import Planner
from aschlab.serve.host import Host
from aschlab.serve.register import Register
from aschlab.serve.trials import Trials
from aschlab.serve.web import MOST_BYTES, application, monitor_path
from aschlab.study.loading import Blueprint

PING_SECONDS = 5  # a page that answers no ping for twice as long is no longer present
_PORT = f"{PRIVATE}/port"


class Opened(NamedTuple):
    link: str  # for participants
    monitor: str
    places: int  # about how many more people the design takes


def listen(address: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    try:
        return socket.create_server((address, port), family=family, backlog=2048)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {address}, port {port}: {error.strerror}. Give another --host or --port."
        ) from None


def listen_again(address: str, folder: Path, warn: Callable[[str], None]) -> socket.socket:
    """Listen on the folder's last port, where open pages look for the server, or else on a free one."""
    try:
        return listen(address, int((folder / _PORT).read_text("utf-8")))
    except InputError:
        warn("The port on which this study was last served is taken, so its links have changed.")
    except (OSError, ValueError):  # it has not been served yet
        pass
    return listen(address, 0)


class Server:
    def __init__(self, blueprint: Blueprint, out: Path, budget: Budget, watcher: Watcher) -> None:
        self._blueprint, self._out, self._watcher = blueprint, out, watcher
        self._player = TrialPlayer(blueprint)
        self._warnings: list[str] = []
        self._gateway = ModelGateway(budget=budget, warn=self._warn, stop_on_outage=False)
        self._interrupted = asyncio.Event()

    def interrupt(self) -> None:
        self._interrupted.set()

    async def serve(self, listener: socket.socket, announce: Callable[[Opened], None]) -> None:
        address, port, *_ = listener.getsockname()
        url = f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"
        with tracing_context(enabled=False), collecting_rarely():
            async with AsyncExitStack() as closing:
                host = await self._open(closing)
                write_whole(self._out / _PORT, str(port).encode())
                config = uvicorn.Config(
                    application(host),
                    ws="websockets-sansio",
                    ws_max_size=MOST_BYTES,
                    ws_ping_interval=PING_SECONDS,
                    ws_ping_timeout=2 * PING_SECONDS,
                    lifespan="off",
                    log_level="error",
                    access_log=False,  # links hold platform ids and the monitor's secret
                    server_header=False,
                    timeout_graceful_shutdown=2,
                )
                web = uvicorn.Server(config)
                host.start()
                serving = asyncio.create_task(web.serve([listener]))
                serving.add_done_callback(lambda _: self._interrupted.set())
                announce(Opened(f"{url}/", url + monitor_path(host), host.planner.places_left()))
                await self._interrupted.wait()
                web.should_exit = True
                try:
                    await serving
                finally:
                    host.trials.closing = True
                    self._gateway.stop("The server was stopped.")
                    await host.close()

    async def _open(self, closing: AsyncExitStack) -> Host:
        blueprint, gateway = self._blueprint, self._gateway
        forecast = await dry_run(self._player, most=self._watcher.may_ask)
        planner = Planner(blueprint, RunServices(gateway, MemoryJournal(), open_store(None)))
        planner.check()
        await rehearse(self._player)
        folder = OpenFolder(self._out, blueprint)
        closing.callback(folder.close)
        self._check_folder(folder, planner)
        if folder.finished or folder.begun:
            await check_by_replay(self._player, folder)
        planned, finished = blueprint.design.size, len(folder.finished)
        tally = Tally(gateway.spent, planned, finished, planned - finished)
        self._watcher.approve(forecast, tally)
        folder.begin(None, forecast.warnings)
        folder.note_ending(None)
        register = Register(folder.path)
        closing.callback(folder.note, {}, self._warnings)
        self._add_stand_in(forecast)
        needs, self._gateway.caching.reuse = forecast.needs, forecast.reuse
        self._watcher.prepare(list(dict.fromkeys(model.spec for model in needs)))
        session = await RunSession.open(blueprint, folder, gateway, needs, tally, closing)
        await session.prepare_models()
        await require_good_judges(blueprint, RunServices(gateway, session.journal, session.store))
        return Host(blueprint.spec, register, planner, Trials(self._player, session, self._warn))

    def _add_stand_in(self, forecast: Forecast) -> None:
        """Have the model for empty seats made ready too, so that a bad key shows before anyone comes."""
        people = self._blueprint.spec.people
        for cell in self._blueprint.design.cells if people.uses_model else ():
            model = self._blueprint.roster.resolve(cell.levels)[people.model]
            forecast.needs.setdefault(model, set()).add(Need("generate", False))

    def _check_folder(self, folder: OpenFolder, planner: Planner) -> None:
        """Refuse to mix people with a run's trials, or to change a study under those who are playing it."""
        if not (folder.path / PARTICIPANTS).exists():
            if folder.finished or folder.begun - {""}:
                raise InputError(f"{folder.path} holds trials from `aschlab run`. Give another --out.")
            return
        if not (parties := read_participants(folder.path)[1].values()):
            return
        changed = changes(folder.manifest["shape"], folder.identity.of_study())
        spec, people = self._blueprint.spec, folder.manifest["study"].get("people") or {}
        if set(seated := people.get("seats") or []) != set(spec.people.seats):
            changed.append(f"--people (it was {', '.join(seated) or 'not given'})")
        recorded = as_recorded(self._blueprint)
        changed += [
            key for key in ("probe", "panel") if folder.manifest["study"].get(key) != recorded.get(key)
        ]
        if spec.probe and (people.get("items", 1) > 1) != (spec.people.items > 1):
            changed.append("people.items, which decides when the probe is asked")
        if not all(planner.has(planned) for party in parties for planned in party.plan):
            changed.append("the cells or items")
        if changed:
            raise InputError(
                f"People have played in {folder.path}, and something has changed since: "
                f"{', '.join(changed)}. Undo the change to go on, or give another --out."
            )

    def _warn(self, message: str) -> None:
        self._warnings.append(without_paths(message, self._blueprint, self._out))
        with suppress(OSError):  # the terminal may be gone
            self._watcher.warn(message)
