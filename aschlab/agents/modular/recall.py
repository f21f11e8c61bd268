"""A seat's way to the store. It can find only entries whose ids it holds."""

from collections.abc import Sequence
from typing import Any

from aschlab.agents.modular.desk import Desk
from aschlab.core.chance import fingerprint
from aschlab.memory.store import Entry, Labels

LESSON = "lesson"


async def keep(desk: Desk, owner: str, kind: str, texts: Sequence[tuple[str, Labels]]) -> list[str]:
    """Embed and store texts with their labels, and give their ids. Keeping them again changes nothing."""
    scope = _scope(desk, owner, kind)
    vectors = await _embed(desk, [text for text, _ in texts])
    entries = [
        Entry(id=fingerprint(scope, labels, text), text=text, labels=labels | scope, vector=vector)
        for (text, labels), vector in zip(texts, vectors, strict=True)
    ]
    await desk.store.put(entries)
    return [entry["id"] for entry in entries]


async def recall(
    desk: Desk, owner: str, kind: str, among: Sequence[str], queries: Sequence[str], count: int
) -> list[list[tuple[Entry, float]]]:
    """For each query, the nearest entries and their similarity. Journaled, so a replay recalls the same."""
    scope, vectors = _scope(desk, owner, kind), await _embed(desk, queries)

    async def search() -> dict[str, Any]:
        found = await desk.store.search({"owner": owner, "kind": kind}, among, vectors, count)
        return {"found": [[list(hit) for hit in hits] for hits in found]}

    request = {"scope": scope, "among": fingerprint(among), "queries": list(queries), "count": count}
    found = (await desk.turn.caller.remember("recall", request, search))["found"]
    return [[(entry, nearness) for entry, nearness in hits] for hits in found]


def _scope(desk: Desk, owner: str, kind: str) -> Labels:
    return {"trial": desk.turn.caller.key.trial, "owner": owner, "kind": kind}


async def _embed(desk: Desk, texts: Sequence[str]) -> list[list[float]]:
    encoder = desk.turn.models[desk.spec.memory.encoder or ""]
    return await desk.turn.caller.embed(
        encoder, [text or "." for text in texts]
    )  # services refuse empty text
