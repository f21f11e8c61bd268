"""Where summaries and learned strategies are kept. Everything that goes in or out is plain data, so that a
worker on another machine can reach a run's store through a proxy with the same methods."""

import asyncio
import shutil
import tempfile
import threading
from collections import deque
from collections.abc import Collection, Container, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import compress, groupby, islice
from pathlib import Path
from typing import Any, NotRequired, Protocol

from typing_extensions import TypedDict

from aschlab.core.errors import InputError, Stopped
from aschlab.core.journal import DiskFull, is_disk_full

FORMAT = 1
FOLDER = "memory"
"""The store's place inside a run folder."""

_COLLECTION = "memories"
_DATABASE = "chroma.sqlite3"
_MOST_ENTRIES = 5_000  # in one write; Chroma takes 5,461
_opening = (
    threading.Lock()
)  # Chroma's clients share process-wide state that is not safe to build twice at once

Labels = dict[str, str | int]


class Entry(TypedDict):
    id: str
    text: str
    labels: Labels  # `trial`, `owner` (a seat or a role) and `kind`, with whatever else helps a reader
    vector: NotRequired[list[float]]  # given to `put`; never returned


class Store(Protocol):
    async def put(self, entries: Sequence[Entry]) -> None:
        """Keep these. An id that is already there is replaced, so a replay adds no duplicates."""

    async def flush(self) -> None:
        """Have all that was put on disk. A trial waits for this, since a finished one is not played again."""

    async def search(
        self, scope: Labels, among: Sequence[str], vectors: Sequence[Sequence[float]], count: int
    ) -> list[list[tuple[Entry, float]]]:
        """For each vector, the `count` nearest entries with their cosine similarity, nearest first.

        Only entries that carry all the labels in `scope` and whose id is `among` those given are looked at.
        """

    async def saved(self, run: str, scope: Labels) -> list[Entry]:
        """The entries with these labels in the store of another run folder, which is left untouched."""


class ChromaStore:
    """One Chroma collection in `folder`, to which only one process may write. Without a folder, a temporary
    one for each size of vector, since such a store can outlive a choice of encoder. Chroma's client in memory
    is left to the user's script: a process has only one.

    Nothing is imported or created until the first use. Entries wait until a search or a flush needs them,
    because Chroma takes six times as long for each if it is given them one by one.
    """

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        self._lock = threading.Lock()
        self._client: Any = None
        self._scratch: tempfile.TemporaryDirectory[str] | None = None
        self._collections: dict[int, Any] = {}
        self._waiting: deque[Entry] = deque()  # each stays here until it is written

    async def put(self, entries: Sequence[Entry]) -> None:
        self._waiting.extend(entries)

    async def flush(self) -> None:
        if self._waiting:
            await asyncio.to_thread(self._flush)

    async def search(
        self, scope: Labels, among: Sequence[str], vectors: Sequence[Sequence[float]], count: int
    ) -> list[list[tuple[Entry, float]]]:
        if not among or not vectors:
            return [[] for _ in vectors]
        return await asyncio.to_thread(self._search, scope, among, vectors, count)

    async def saved(self, run: str, scope: Labels) -> list[Entry]:
        return await asyncio.to_thread(read_saved, Path(run), scope)

    async def close(self) -> None:
        with suppress(InputError, Stopped):  # the entries are of unfinished trials, which put them again
            await self.flush()
        if self._client is not None:
            await asyncio.to_thread(self._close)

    def _open(self, size: int = 0, settings: Mapping[str, Any] = {}) -> Any:
        size = size if self._folder is None else 0
        if size in self._collections:
            return self._collections[size]
        self._client = self._client or self._connect()
        name = _COLLECTION if self._folder else f"{_COLLECTION}-{size}"
        collection = self._client.get_or_create_collection(
            name, embedding_function=None, metadata={"format": FORMAT, "hnsw:space": "cosine", **settings}
        )
        if (found := (collection.metadata or {}).get("format")) != FORMAT:
            raise InputError(
                f"This memory store has format {found}, and this aschlab reads format {FORMAT}. "
                "Upgrade aschlab to use it."
            )
        self._collections[size] = collection
        return collection

    def _connect(self) -> Any:
        with _opening:
            import chromadb
            from chromadb.config import Settings

            if self._folder is None:
                self._scratch = tempfile.TemporaryDirectory(prefix="aschlab-", ignore_cleanup_errors=True)
            path = self._scratch.name if self._scratch else str(self._folder)
            try:
                return chromadb.PersistentClient(path, Settings(anonymized_telemetry=False))
            except ValueError as error:
                if "different settings" not in str(error):
                    raise
                return chromadb.PersistentClient(path)  # the user's script has this folder open

    @contextmanager
    def _using(self) -> Iterator[None]:
        """Hold the store, and put Chroma's failures in our terms. They come in many types."""
        try:
            with self._lock:
                yield
        except (InputError, KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # a panic in its Rust code is no Exception
            if "dimension" in str(error):
                raise InputError(f"Give all seats of a run the same encoder. {error}") from error
            problem = f"The memory store in {self._folder or tempfile.gettempdir()} cannot be used: {error}."
            if is_disk_full(error):
                raise DiskFull(f"{problem} The disk is full.") from error
            raise Stopped(f"{problem} Is the disk full?") from error

    def _flush(self, needed: Sequence[str] | None = None) -> None:
        """Write what is waiting, unless none of it is `needed`."""
        with self._using():
            waiting = self._waiting.copy()
            if needed is not None and set(needed).isdisjoint(entry["id"] for entry in waiting):
                return
            for size, alike in groupby(waiting, lambda entry: len(entry["vector"])):
                while part := list(islice(alike, _MOST_ENTRIES)):
                    unique = {entry["id"]: entry for entry in part}
                    self._open(size).upsert(
                        ids=list(unique),
                        documents=[entry["text"] for entry in unique.values()],
                        metadatas=[entry["labels"] for entry in unique.values()],
                        embeddings=[entry["vector"] for entry in unique.values()],
                    )
                    for _ in part:
                        self._waiting.popleft()

    def _search(
        self, scope: Labels, among: Sequence[str], vectors: Sequence[Sequence[float]], count: int
    ) -> list[list[tuple[Entry, float]]]:
        import numpy as np

        self._flush(among)
        with self._using():
            found = self._open(len(vectors[0])).get(
                ids=list(dict.fromkeys(among)), include=["documents", "metadatas", "embeddings"]
            )
        entries = _entries(found)
        if not entries:
            return [[] for _ in vectors]
        # Chroma fetches and we rank. Its approximate index drops matches under a narrow filter when many
        # trials store the same text, and what a seat recalls must not depend on other trials.
        stored, asked = (np.asarray(rows, dtype=float) for rows in (found["embeddings"], vectors))
        lengths = np.outer(np.linalg.norm(asked, axis=1), np.linalg.norm(stored, axis=1))
        nearness = np.round(asked @ stored.T / np.maximum(lengths, 1e-12), 5).tolist()
        inside = [scope.items() <= entry["labels"].items() for entry in entries]
        hits = (compress(zip(entries, row, strict=True), inside) for row in nearness)
        return [sorted(own, key=lambda hit: (-hit[1], hit[0]["id"]))[:count] for own in hits]

    def _close(self) -> None:
        with self._lock, _opening:
            self._client.close()
            if self._scratch:
                self._scratch.cleanup()
            self._client, self._scratch, self._collections = None, None, {}


def read_saved(run: Path, scope: Labels) -> list[Entry]:
    """The entries with these labels in a run folder's store, which is left untouched."""
    with _copy_of(run) as collection:
        found = collection.get(where=_where(scope), include=["documents", "metadatas"])
    return sorted(_entries(found), key=lambda entry: entry["id"])


def has_store(run: Path) -> bool:
    return (run / FOLDER / _DATABASE).is_file()


def forget(run: Path, trials: Collection[str]) -> None:
    """Remove these trials' entries from a run folder's store."""
    if trials and has_store(run):
        with _opened(run / FOLDER) as collection:
            listed = iter(trials)
            while part := list(islice(listed, _MOST_ENTRIES)):
                collection.delete(where={"trial": {"$in": part}})


def copy_store(run: Path, into: Path, trials: Container[str]) -> None:
    """Write these trials' entries into a new store. Chroma's files keep a deleted entry's text."""
    with _copy_of(run) as old, _opened(into / FOLDER, {"hnsw:sync_threshold": 2**30}) as new:
        for start in range(0, old.count(), _MOST_ENTRIES):
            found = old.get(
                limit=_MOST_ENTRIES, offset=start, include=["documents", "metadatas", "embeddings"]
            )
            if any(kept := [labels["trial"] in trials for labels in found["metadatas"]]):
                parts = ("ids", "documents", "metadatas", "embeddings")
                new.upsert(**{part: list(compress(found[part], kept)) for part in parts})
    # Chroma pads its index files with whatever this process had in memory. It builds them again from its log,
    # which is whole, since the index was never synced.
    for index in filter(Path.is_dir, list((into / FOLDER).iterdir())):
        shutil.rmtree(index)


@contextmanager
def _opened(folder: Path, settings: Mapping[str, Any] = {}) -> Iterator[Any]:
    store = ChromaStore(folder)
    try:
        with store._using():
            yield store._open(settings=settings)
    finally:
        if store._client is not None:
            store._close()


@contextmanager
def _copy_of(run: Path) -> Iterator[Any]:
    """Open a copy, because Chroma writes to a folder that it opens and the run may still be going."""
    if not has_store(run):
        raise InputError(f"{run} has no memory store. Name the folder of a run in which agents learned.")
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(shutil.copytree(run / FOLDER, Path(scratch) / FOLDER))
        for copied in Path(scratch).rglob("*"):  # the original may be read-only
            copied.chmod(0o700)
        with _opened(copy) as collection:
            yield collection


def _where(scope: Labels) -> dict[str, Any] | None:
    tests: list[dict[str, Any]] = [{label: value} for label, value in scope.items()]
    return {"$and": tests} if len(tests) > 1 else next(iter(tests), None)


def _entries(found: Mapping[str, Any]) -> list[Entry]:
    rows = zip(found["ids"], found["documents"], found["metadatas"], strict=True)
    return [Entry(id=id_, text=text, labels=dict(sorted(labels.items()))) for id_, text, labels in rows]
