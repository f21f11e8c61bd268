"""How the rumor chain's threshold was chosen. No subject's retellings play a part in it."""

import asyncio
from pathlib import Path

import numpy as np
import pytest

import aschlab
from aschlab.files import read_rows, read_yaml
from aschlab.models.backend import Need, Request
from aschlab.models.backends.embedded import open_backend

FOLDER = Path(aschlab.__file__).parent / "configs" / "cogmir"


async def embedded(spec, *columns):
    backend = open_backend(*spec.split(":"))
    await backend.prepare(frozenset({Need("embed")}))
    try:
        return [
            np.array((await backend.answer(Request("embed", texts=tuple(texts)))).vectors)
            for texts in columns
        ]
    finally:
        await backend.close()


@pytest.mark.real
def test_the_threshold_best_separates_faithful_from_distorted_retellings():
    study = read_yaml(FOLDER / "rumor_chain.yaml")[0]
    rows = read_rows(Path(__file__).with_name("cogmir_retellings.jsonl"))[0]
    columns = zip(*((row["story"], row["faithful"], row["distorted"]) for row in rows), strict=True)
    originals, *retellings = asyncio.run(embedded(study["models"]["encoder"], *columns))
    faithful, distorted = ((originals * vectors).sum(axis=1) for vectors in retellings)
    errors = {
        step / 100: ((faithful < step / 100).sum(), (distorted >= step / 100).sum()) for step in range(100)
    }
    best = min(errors, key=lambda threshold: sum(errors[threshold]))
    assert best == study["measures"]["threshold"]
    assert errors[best] == (4, 2)
