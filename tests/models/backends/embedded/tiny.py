"""A Llama small enough to check by plain arithmetic, saved as a model folder."""

import asyncio
import json
import string

import numpy as np

from aschlab.models.backends.embedded import open_backend

VOCABULARY = ["<s>", "</s>", "<unk>", *string.ascii_lowercase, *string.digits, *" :\n", " a", "ab"]
END = VOCABULARY.index("</s>")
TEMPLATE = (
    "{{ bos_token }}{% for m in messages %}{{ m.role }}:{{ m.content }}\n{% endfor %}"
    "{% if add_generation_prompt %}assistant:{% endif %}"
)
CONFIG = {
    "architectures": ["LlamaForCausalLM"],
    "model_type": "llama",
    "vocab_size": len(VOCABULARY),
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "max_position_embeddings": 200,
    "rms_norm_eps": 1e-5,
    "rope_theta": 100.0,
    "tie_word_embeddings": True,
    "bos_token_id": 0,
    "eos_token_id": END,
}


def ids(*pieces):
    return [VOCABULARY.index(piece) for piece in pieces]


def random_weights():
    shapes = {"model.embed_tokens": (len(VOCABULARY), 32), "model.norm": (32,)}
    for layer in ("model.layers.0", "model.layers.1"):
        shapes |= {f"{layer}.input_layernorm": (32,), f"{layer}.post_attention_layernorm": (32,)}
        shapes |= {f"{layer}.self_attn.{p}_proj": (32 if p in "qo" else 16, 32) for p in "qkvo"}
        shapes |= {f"{layer}.mlp.{p}_proj": (48, 32) for p in ("gate", "up")}
        shapes[f"{layer}.mlp.down_proj"] = (32, 48)
    rng = np.random.default_rng(0)
    return {f"{n}.weight": rng.normal(len(s) == 1, 0.25, s).astype(np.float32) for n, s in shapes.items()}


WEIGHTS = random_weights()


def save_tensors(path, tensors):
    header, data = {}, b""
    for name, tensor in tensors.items():
        span = [len(data), len(data) + tensor.nbytes]
        header[name] = {"dtype": "F32", "shape": tensor.shape, "data_offsets": span}
        data += tensor.tobytes()
    head = json.dumps(header).encode()
    path.write_bytes(len(head).to_bytes(8, "little") + head + data)


def save_tokenizer(folder, template=TEMPLATE):
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    tokenizer = {
        "version": "1.0",
        "added_tokens": [{"id": n, "content": VOCABULARY[n], "special": True, **flags} for n in range(3)],
        "decoder": {"type": "Fuse"},
        "model": {
            "type": "BPE",
            "unk_token": "<unk>",
            "vocab": {piece: n for n, piece in enumerate(VOCABULARY)},
            "merges": [[" ", "a"], ["a", "b"]],
        },
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    settings = {"bos_token": "<s>", "eos_token": "</s>", "chat_template": template}
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))


def save_model(folder, *, template=TEMPLATE, weights=WEIGHTS, **config):
    folder.mkdir(exist_ok=True)
    (folder / "config.json").write_text(json.dumps(CONFIG | config))
    save_tokenizer(folder, template)
    save_tensors(folder / "model.safetensors", weights)
    return str(folder)


def next_logprobs(tokens):
    """The textbook forward pass, in float64 and with no cache: [tokens, vocabulary]."""
    count = len(tokens)
    turns = np.exp(1j * np.arange(count)[:, None, None] * 100.0 ** -(np.arange(4) / 4))

    def norm(x, name):
        return x / np.sqrt((x * x).mean(-1, keepdims=True) + 1e-5) * WEIGHTS[f"{name}.weight"]

    def times(x, name):
        return x @ WEIGHTS[f"{name}.weight"].T

    x = WEIGHTS["model.embed_tokens.weight"][list(tokens)].astype(float)
    for layer in ("model.layers.0", "model.layers.1"):
        h = norm(x, f"{layer}.input_layernorm")
        q, k, v = (times(h, f"{layer}.self_attn.{p}_proj").reshape(count, -1, 8) for p in "qkv")
        q, k = ((part[..., :4] + 1j * part[..., 4:]) * turns for part in (q, k))
        shares = np.tril(np.exp(np.einsum("thd,shd->hts", q, k.repeat(2, 1).conj()).real / np.sqrt(8)))
        mixed = np.einsum("hts,shd->thd", shares / shares.sum(-1, keepdims=True), v.repeat(2, 1))
        x = x + times(mixed.reshape(count, 32), f"{layer}.self_attn.o_proj")
        h = norm(x, f"{layer}.post_attention_layernorm")
        gate, up = times(h, f"{layer}.mlp.gate_proj"), times(h, f"{layer}.mlp.up_proj")
        x = x + times(gate / (1 + np.exp(-gate)) * up, f"{layer}.mlp.down_proj")
    logits = times(norm(x, "model.norm"), "model.embed_tokens")
    return logits - np.log(np.exp(logits).sum(-1, keepdims=True))


def logprob(prompt, ending):
    table = next_logprobs(prompt + ending)
    return sum(table[len(prompt) + n - 1, token] for n, token in enumerate(ending))


def answers(backend, *requests):
    """The replies to requests that are sent at once."""

    async def gather():
        return await asyncio.gather(*map(backend.answer, requests))

    return asyncio.run(gather())


def prepare(repo, *needs, service="local"):
    return asyncio.run(open_backend(service, str(repo)).prepare(frozenset(needs)))
