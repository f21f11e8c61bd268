"""Times `local:` against plain transformers loops on the same prompts, and prints Markdown.

Needs the hf extra. Run: python benchmarks/embedded.py [--model REPO]
"""

import argparse
import asyncio
import json
import os
import tempfile
import time
from functools import partial

import numpy as np
import torch
import transformers

import aschlab
from aschlab.models.backend import Need, Request
from aschlab.models.backends.embedded import open_backend
from aschlab.models.backends.embedded.files import ModelFiles

SMALL, DEFAULT = "HuggingFaceTB/SmolLM2-135M-Instruct", "HuggingFaceTB/SmolLM2-360M-Instruct"
IN_FLIGHT = 16  # as in a run
SEATS, TURNS, TURN_TOKENS = 4, 3, 20
FOLLOW_UP = {"role": "user", "content": "The others disagree. Give your reasons at length."}


def scored_requests(study, **limits):
    """What a study asks to have scored, in the order of its calls."""
    with tempfile.TemporaryDirectory() as out:
        calls = aschlab.load(study, model="random").run(out=f"{out}/run", **limits).calls
    sent = [json.loads(request) if isinstance(request, str) else request for request in calls["request"]]
    return [Request("score", s.get("messages") or s["prompt"], tuple(s["options"])) for s in sent]


def timed(work):
    start = time.perf_counter()
    result = work()
    return result, time.perf_counter() - start


def with_fresh_backend(repo, work):
    """The result, its seconds, and the seconds of loading. The cache starts empty."""
    backend = open_backend("local", repo)
    _, loading = timed(lambda: asyncio.run(backend.prepare(frozenset({Need("score")}))))
    result, seconds = timed(lambda: asyncio.run(work(backend)))
    asyncio.run(backend.close())
    return result, seconds, loading


async def answer_all(requests, backend):
    gate = asyncio.Semaphore(IN_FLIGHT)

    async def answer(request):
        async with gate:
            return await backend.answer(request)

    return await asyncio.gather(*map(answer, requests))


async def converse(openings, backend):
    """Each seat's turns in order and the seats side by side, as concurrent trials would ask."""

    async def seat(messages):
        replies = []
        for _ in range(TURNS):
            messages = [*messages, FOLLOW_UP]
            request = Request("generate", messages, temperature=0, max_tokens=TURN_TOKENS)
            replies.append(await backend.answer(request))
            messages = [*messages, {"role": "assistant", "content": replies[-1].text}]
        return replies

    return [reply for replies in await asyncio.gather(*map(seat, openings)) for reply in replies]


class Plain:
    """transformers in float32, one prompt at a time, with no cache between calls."""

    def __init__(self, repo):
        folder = ModelFiles("hf", repo).folder
        self.tokenizer = transformers.PreTrainedTokenizerFast.from_pretrained(folder)
        self.model = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
        self.model(torch.tensor([[0, 1]]))
        self.first_passes = 0.0

    def tokens(self, prompt, ending=""):
        if isinstance(prompt, str):
            return self.tokenizer.encode(prompt + ending)
        text = self.tokenizer.apply_chat_template(prompt, tokenize=False, add_generation_prompt=True)
        return self.tokenizer.encode(text + ending, add_special_tokens=False)

    def logprob(self, prompt, option):
        tokens = self.tokens(prompt, option)
        ending = tokens[len(self.tokens(prompt)) :]
        logits = self.model(torch.tensor([tokens[:-1]]), logits_to_keep=len(ending)).logits[0]
        return logits.log_softmax(-1)[range(len(ending)), ending].sum().item()

    def score(self, requests):
        scores, self.first_passes = [], 0.0
        for request in requests:
            passes = [timed(partial(self.logprob, request.prompt, option)) for option in request.options]
            scores.append([logprob for logprob, _ in passes])
            self.first_passes += passes[0][1]
        return scores

    def write(self, prompts):
        texts = []
        for prompt in prompts:
            ids = torch.tensor([self.tokens(prompt)])
            settings = {"attention_mask": torch.ones_like(ids), "max_new_tokens": TURN_TOKENS}
            written = self.model.generate(ids, do_sample=False, **settings)[0, ids.shape[1] :]
            texts.append(self.tokenizer.decode(written, skip_special_tokens=True))
        return texts


def probabilities(logprobs):
    return np.exp(logprobs - np.logaddexp.reduce(logprobs))


def computed(replies):
    total = sum(reply.input_tokens for reply in replies)
    return f"{total - sum(reply.cached_tokens for reply in replies):,} of {total:,}"


def row(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


def compare_scoring(name, requests, repo, plain):
    replies, ours, _ = with_fresh_backend(repo, partial(answer_all, requests))
    scores, theirs = timed(partial(plain.score, requests))
    pairs = zip(replies, scores, strict=True)
    gap = max(abs(probabilities(reply.logprobs) - probabilities(score)).max() for reply, score in pairs)
    ratio = f"{theirs / ours:.1f} ({plain.first_passes / ours:.1f})"
    work = f"{name}, {len(requests)} prompts"
    row(work, computed(replies), f"{ours:.1f}", f"{theirs:.1f}", ratio, f"probabilities within {gap:.0e}")


def compare_generation(openings, repo, plain):
    replies, ours, _ = with_fresh_backend(repo, partial(converse, openings))
    texts, theirs = timed(partial(plain.write, [reply.sent["messages"] for reply in replies]))
    same = sum(reply.text == text for reply, text in zip(replies, texts, strict=True))
    work = f"{SEATS} seats x {TURNS} turns, {sum(reply.output_tokens for reply in replies)} tokens written"
    agreement = f"{same} of {len(texts)} replies identical"
    row(work, computed(replies), f"{ours:.1f}", f"{theirs:.1f}", f"{theirs / ours:.1f}", agreement)


async def decoding_rates(backend):
    rates = {}
    for size in (1, 4, 16):
        requests = [Request("generate", "Once upon a", max_tokens=24, seed=seed) for seed in range(size)]
        start = time.perf_counter()
        replies = await answer_all(requests, backend)
        rates[size] = sum(reply.output_tokens for reply in replies) / (time.perf_counter() - start)
    return rates


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--model", default=SMALL, help="the model that is compared; a larger one takes longer"
    )
    repo = parser.parse_args().model
    asch, ultimatum = scored_requests("asch"), scored_requests("turing/ultimatum", limit=44)
    openings = sorted((request.prompt for request in asch), key=lambda prompt: -len(str(prompt)))

    asyncio.run(open_backend("local", repo).prepare(frozenset()))  # downloads and imports stay untimed
    torch.set_grad_enabled(False)
    plain = Plain(repo)
    print(f"{repo}, {os.cpu_count()} cores, transformers {transformers.__version__}\n")
    row("Work", "Prompt tokens computed", "`local:` s", "transformers s", "Times as fast", "Agreement")
    row(*["---"] * 6)
    compare_scoring("Asch", asch, repo, plain)
    compare_scoring("Ultimatum", ultimatum, repo, plain)
    compare_generation(openings[: 2 * SEATS : 2], repo, plain)
    del plain
    print("\nThe loop makes one pass per option; the ratio in parentheses counts only its first.")

    rates, _, _ = with_fresh_backend(repo, decoding_rates)
    listed = ", ".join(f"{rate:.0f} with {size}" for size, rate in rates.items())
    print(f"Tokens written per second, by requests at once: {listed}.")
    _, seconds, loading = with_fresh_backend(DEFAULT, partial(answer_all, asch))
    print(f"Asch on {DEFAULT}: {loading:.1f} s to load and {seconds:.1f} s to score.")


if __name__ == "__main__":
    main()
