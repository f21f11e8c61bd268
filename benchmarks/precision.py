"""Compares `local:` in int8 with float32: peak memory, speed, and the probabilities on the Asch prompts.

Run: python benchmarks/precision.py [REPO]
"""

import asyncio
import json
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import replace

import numpy as np

from aschlab.models.backend import Message, Need, Request
from aschlab.models.backends.embedded import open_backend

STORY = [Message(role="user", content="Tell me a long story about a lighthouse.")]


async def measure(repo: str, precision: str, requests: list[Request]) -> dict[str, object]:
    backend = open_backend("local", repo, precision)
    await backend.prepare(frozenset({Need("score")}))

    async def timed(*batch: Request) -> tuple[list, float]:
        start = time.perf_counter()
        return await asyncio.gather(*map(backend.answer, batch)), time.perf_counter() - start

    scored, scoring = await timed(*requests)
    await timed(Request("generate", STORY, max_tokens=1, thinking=False))
    (written,), writing = await timed(
        Request("generate", STORY, temperature=0, max_tokens=40, thinking=False)
    )
    raw = np.exp([reply.logprobs for reply in scored])
    return {
        "memory": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9,
        "reading": sum(reply.input_tokens - reply.cached_tokens for reply in scored) / scoring,
        "writing": written.output_tokens / writing,
        "chances": (raw[:, 0] / raw.sum(axis=1)).tolist(),
    }


def asch_prompts() -> list[dict]:
    import aschlab

    with tempfile.TemporaryDirectory() as out:
        return list(aschlab.load("asch", "random").run(out, report=False).calls["request"])


if __name__ == "__main__" and sys.argv[2:]:
    asked = [Request("score", one["messages"], tuple(one["options"])) for one in json.load(sys.stdin)]
    print(json.dumps(asyncio.run(measure(*sys.argv[1:], [replace(one, thinking=False) for one in asked]))))
elif __name__ == "__main__":
    repo, prompts, found = (sys.argv[1:] or ["HuggingFaceTB/SmolLM3-3B"])[0], json.dumps(asch_prompts()), []
    print("| Precision | Peak memory | Prompt tokens a second | Tokens written a second |\n|---|---|---|---|")
    for precision in ("float32", "int8"):
        output = subprocess.check_output(
            [sys.executable, __file__, repo, precision], input=prompts, text=True
        )
        found.append(one := json.loads(output))
        print(
            f"| {precision} | {one['memory']:.1f} GB | {one['reading']:.0f} | {one['writing']:.1f} |",
            flush=True,
        )
    errors = np.abs(np.subtract(found[0]["chances"], found[1]["chances"]))
    print(f"\nError in {len(errors)} probabilities: mean {errors.mean():.3f}, largest {errors.max():.3f}")
