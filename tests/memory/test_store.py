import asyncio
import subprocess
import sys

import pytest

from aschlab.core.errors import InputError
from aschlab.memory import store as store_module
from aschlab.memory.store import ChromaStore, copy_store, read_saved

MINE = {"trial": "t1", "owner": "a"}


def entry(id_, vector, **labels):
    return {"id": id_, "text": f"text of {id_}", "labels": MINE | labels, "vector": vector}


def searched(entries, among, vector, count=9, folder=None):
    async def go():
        store = ChromaStore(folder)
        await store.put(entries)
        (hits,) = await store.search(MINE, among, [vector], count)
        await store.close()
        return [(found["id"], nearness) for found, nearness in hits]

    return asyncio.run(go())


def test_entries_come_back_by_cosine_similarity():
    entries = [entry("far", [0, 1]), entry("near", [1, 0]), entry("between", [3, 4])]
    assert searched(entries, ["far", "near", "between"], [1, 0], 2) == [("near", 1.0), ("between", 0.6)]


def test_a_search_reaches_no_other_seat_no_other_trial_and_nothing_that_the_seat_has_yet_to_write():
    entries = [
        entry("mine", [0, 1]),
        entry("theirs", [1, 0], owner="b"),
        entry("elsewhere", [1, 0], trial="t2"),
        entry("future", [1, 0]),
    ]
    assert searched(entries, ["mine", "theirs", "elsewhere"], [1, 0]) == [("mine", 0.0)]


def test_the_same_text_in_many_other_trials_hides_nothing():
    crowd = [entry(f"other{n}", [1, n % 2], trial=f"t{n + 2}") for n in range(800)]
    mine = [entry(f"mine{n}", [1, n % 2]) for n in range(5)]
    assert len(searched(crowd[:400] + mine + crowd[400:], [one["id"] for one in mine], [1, 0])) == 5


def test_putting_again_after_reopening_adds_no_duplicate(tmp_path):
    for _ in range(2):
        searched([entry("one", [1, 0])] * 2, ["one"], [1, 0], folder=tmp_path / "memory")
    assert read_saved(tmp_path, MINE) == [{"id": "one", "text": "text of one", "labels": MINE}]


def test_reading_a_saved_store_leaves_it_untouched(tmp_path):
    searched([entry("one", [1, 0])], ["one"], [1, 0], folder=tmp_path / "memory")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    read_saved(tmp_path, {})
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before


def test_a_store_of_a_newer_format_is_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as newer:
        newer.setattr(store_module, "FORMAT", store_module.FORMAT + 1)
        searched([entry("one", [1, 0])], ["one"], [1, 0], folder=tmp_path / "memory")
    with pytest.raises(InputError, match="Upgrade aschlab"):
        read_saved(tmp_path, {})


def test_a_folder_without_a_store_is_refused(tmp_path):
    with pytest.raises(InputError, match="no memory store"):
        read_saved(tmp_path, {})


def test_vectors_of_two_lengths_are_refused_in_a_run(tmp_path):
    async def go():
        store = ChromaStore(tmp_path)
        await store.put([entry("one", [1, 0])])
        await store.put([entry("two", [1, 0, 0])])
        await store.flush()

    with pytest.raises(InputError, match="same encoder"):
        asyncio.run(go())


def test_an_unused_store_imports_nothing_and_makes_no_folder(tmp_path):
    code = (
        "import asyncio, pathlib, sys; from aschlab.memory.store import ChromaStore;"
        "asyncio.run(ChromaStore(pathlib.Path(sys.argv[1])).close()); sys.exit('chromadb' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code, tmp_path / "memory"]).returncode == 0
    assert not (tmp_path / "memory").exists()


def test_a_store_in_memory_serves_one_encoder_after_another():
    async def go():
        store, found = ChromaStore(), []
        for vector in ([1, 0], [0, 3, 4]):
            await store.put([entry("same", vector)])
        for vector in ([3, 4], [0, 0, 1]):
            ((hit,),) = await store.search(MINE, ["same"], [vector], 1)
            found.append(hit[1])
        await store.close()
        return found

    assert asyncio.run(go()) == [0.6, 0.8]


def test_a_scripts_own_client_neither_clashes_with_ours_nor_sees_its_entries():
    import chromadb

    with chromadb.EphemeralClient() as own:
        own.create_collection("mine")
        assert searched([entry("a", [1, 0])], ["a"], [1, 0]) == [("a", 1.0)]
        assert [collection.name for collection in own.list_collections()] == ["mine"]


def test_a_full_disk_stops_the_run_and_is_named(tmp_path):
    script = """
import asyncio, resource, signal, sys, pathlib, chromadb
from aschlab.memory.store import ChromaStore
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
entry = {"id": "a", "text": "a", "labels": {"a": 1}, "vector": [1.0]}
store = ChromaStore(pathlib.Path(sys.argv[1]))
asyncio.run(store.put([entry]))
asyncio.run(store.flush())
"""
    ended = subprocess.run([sys.executable, "-B", "-c", script, tmp_path], capture_output=True, text=True)
    assert "DiskFull: The memory store" in ended.stderr.splitlines()[-1]


def test_a_copy_holds_the_wanted_trials_with_their_vectors_and_no_index_file(tmp_path):
    entries = [
        {"id": str(n), "text": "text", "labels": {"trial": "kept" if n else "gone"}, "vector": [1.0, n]}
        for n in range(1200)
    ]

    async def fill():
        await (store := ChromaStore(tmp_path / "memory")).put(entries)
        await store.close()

    async def nearest():
        store = ChromaStore(tmp_path / "copy" / "memory")
        [[(entry, _)]] = await store.search({}, ["0", "1", "1199"], [[1.0, 0.0]], 1)
        await store.close()
        return entry["id"]

    asyncio.run(fill())
    copy_store(tmp_path, tmp_path / "copy", {"kept"})
    assert [file.name for file in (tmp_path / "copy" / "memory").iterdir()] == ["chroma.sqlite3"]
    assert (len(read_saved(tmp_path / "copy", {})), asyncio.run(nearest())) == (1199, "1")
