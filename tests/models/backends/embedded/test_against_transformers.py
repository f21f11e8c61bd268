"""Tiny random models of each family, saved and run by transformers itself."""

import json

import pytest

from aschlab.core.errors import InputError
from aschlab.models.backend import Need, Overflow, Request
from aschlab.models.backends.embedded import open_backend
from tests.models.backends.embedded.tiny import (
    CONFIG,
    WEIGHTS,
    answers,
    ids,
    prepare,
    save_model,
    save_tokenizer,
)

pytestmark = pytest.mark.hf

PROMPT = "the quick fox jumps over the dog:" * 2
LLAMA3 = {"factor": 8.0, "low_freq_factor": 1.0, "high_freq_factor": 4.0}
BOTH = {
    "biases": ("llama", {"attention_bias": True, "mlp_bias": True, "tie_word_embeddings": False}),
    "wide heads": ("llama", {"head_dim": 16, "num_key_value_heads": 4}),
    "linear rope": ("llama", {"rope_scaling": {"rope_type": "linear", "factor": 4.0}}),
    "llama3 rope": (
        "llama",
        {"rope_scaling": {"rope_type": "llama3", "original_max_position_embeddings": 40, **LLAMA3}},
    ),
    "mistral": ("mistral", {"sliding_window": 100}),
    "qwen2": ("qwen2", {}),
    "qwen3": ("qwen3", {"head_dim": 16}),
    "smollm3": ("smollm3", {"no_rope_layers": [1, 0], "pad_token_id": 2}),
}
HF_ONLY = {
    "gpt2": ("gpt2", {}),
    "past a sliding window": ("mistral", {"sliding_window": 8}),
    "gemma2": ("gemma2", {"sliding_window": 8, "head_dim": 8}),
    "mamba": ("mamba", {}),
    "lfm2": ("lfm2", {"layer_types": ["conv", "full_attention"]}),
}


def build(folder, family, settings, dtype="float32"):
    import torch
    import transformers

    shape = {key: value for key, value in CONFIG.items() if key not in ("model_type", "architectures")}
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(family, **shape | settings)
    model = transformers.AutoModelForCausalLM.from_config(config)
    for parameter in model.parameters():
        torch.nn.init.normal_(parameter, float(parameter.dim() == 1), 0.25)
    model.to(getattr(torch, dtype)).save_pretrained(folder, max_shard_size="30KB")
    save_tokenizer(folder)
    return transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)


def check(service, folder, reference):
    import torch

    backend = open_backend(service, str(folder))
    # The cache is extended by one token, then by several, and then rewound.
    for prompt in (PROMPT, PROMPT + "n", PROMPT + "none", PROMPT[:40]):
        options = ("no", "yes") if len(prompt) > len(PROMPT) + 1 else ("n", "y")
        (reply,) = answers(backend, Request("score", prompt, options))
        for option, found in zip(options, reply.logprobs, strict=True):
            tokens = torch.tensor(ids(*prompt, *option))
            table = reference(tokens[None]).logits[0, :-1].log_softmax(-1).gather(1, tokens[1:, None])
            assert found == pytest.approx(table[-len(option) :].sum().item(), abs=1e-3)


@pytest.mark.parametrize("service", ["local", "hf"])
@pytest.mark.parametrize("variant", BOTH)
def test_each_supported_variant_scores_as_transformers_does(tmp_path, service, variant):
    check(service, tmp_path, build(tmp_path, *BOTH[variant]))


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_half_precision_weights_are_widened_exactly(tmp_path, dtype):
    check("local", tmp_path, build(tmp_path, "llama", {}, dtype))


@pytest.mark.parametrize("variant", HF_ONLY)
def test_hf_runs_other_families_too(tmp_path, variant):
    check("hf", tmp_path, build(tmp_path, *HF_ONLY[variant]))


def test_local_stops_at_a_sliding_window(tmp_path):
    build(tmp_path, "mistral", {"sliding_window": 8})
    with pytest.raises(Overflow, match="takes 8"):
        answers(open_backend("local", str(tmp_path)), Request("score", PROMPT, ("x",)))


def test_missing_weights_are_not_made_up(tmp_path):
    weights = {name: weight for name, weight in WEIGHTS.items() if "1.mlp.up" not in name}
    with pytest.raises(InputError, match="lacks the weight"):
        prepare(save_model(tmp_path, weights=weights), Need("generate"), service="hf")


def test_a_model_s_own_code_is_never_run(tmp_path):
    (tmp_path / "mine.py").write_text(f"open({json.dumps(str(tmp_path / 'ran'))}, 'w')")
    repo = save_model(tmp_path, model_type="mine", auto_map={"AutoConfig": "mine.Config"})
    with pytest.raises(InputError, match="never run"):
        prepare(repo, Need("generate"), service="hf")
    assert not (tmp_path / "ran").exists()


@pytest.mark.real
def test_hf_splits_digits_as_the_model_s_tokenizer_file_says():
    request = Request("score", "Prices:\n\n 1. Tea  3\n\n 2. Milk ", (" 4", " 15"))
    ours, theirs = (
        answers(open_backend(service, "HuggingFaceTB/SmolLM2-135M-Instruct"), request)[0]
        for service in ("local", "hf")
    )
    assert ours.logprobs == pytest.approx(theirs.logprobs, abs=1e-3)
