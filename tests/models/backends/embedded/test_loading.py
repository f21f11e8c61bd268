"""What is refused before a run, and what the message says to do."""

import json
import os
import socket
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from types import SimpleNamespace

import numpy as np
import pytest

from aschlab.core.errors import InputError
from aschlab.models.backend import Need, Request
from aschlab.models.backends.embedded import open_backend
from tests.models.backends.embedded.tiny import TEMPLATE, WEIGHTS, answers, prepare, save_model
from tests.sketches import run, sketch

pytestmark = pytest.mark.slow

CHAT, COMPLETION, EMBED = Need("generate"), Need("score", completion=True), Need("embed")
HELLO = [{"role": "system", "content": "be kind"}, {"role": "user", "content": "hi"}]


@pytest.mark.parametrize(
    ("config", "named"),
    [
        ({"model_type": "gemma"}, "gemma"),
        ({"hidden_act": "gelu"}, "gelu"),
        ({"rope_scaling": {"type": "dynamic", "factor": 2}}, "dynamic"),
        ({"rope_parameters": {"rope_type": "yarn", "rope_theta": 100}}, "yarn"),
        ({"rope_parameters": {"partial_rotary_factor": 0.5}}, "partial_rotary_factor"),
        ({"partial_rotary_factor": 0.5}, "partial_rotary_factor"),
        ({"rope_interleaved": True}, "rope_interleaved"),
        ({"quantization_config": {"bits": 4}}, "quantization_config"),
        ({"auto_map": {"AutoModel": "mine.Model"}}, "auto_map"),
        ({"tie_word_embeddings": False}, "lm_head.weight"),
        ({"num_hidden_layers": 3}, "model.layers.2"),
        ({"num_hidden_layers": 1}, "model.layers.1"),
        ({"attention_bias": True}, "bias"),
        ({"weights": WEIGHTS | {"model.layers.0.mlp.up_proj.bias": np.ones(48, "f")}}, "up_proj.bias"),
        ({"weights": WEIGHTS | {"model.layers.0.self_attn.q_norm.weight": np.ones(8, "f")}}, "q_norm"),
    ],
)
def test_a_model_that_we_would_compute_wrongly_is_sent_to_hf(tmp_path, config, named):
    with pytest.raises(InputError, match=f"{named}.*Use hf:"):
        prepare(save_model(tmp_path, **config), CHAT)


def test_a_chat_model_does_not_embed(tmp_path):
    with pytest.raises(InputError, match="sentence encoder"):
        prepare(save_model(tmp_path), EMBED)


def test_an_encoder_does_not_chat(tmp_path):
    with pytest.raises(InputError, match="causal model"):
        prepare(save_model(tmp_path, architectures=["BertModel"], model_type="bert"), CHAT)


def test_a_base_model_completes_but_takes_no_messages(tmp_path):
    repo = save_model(tmp_path, template=None)
    assert prepare(repo, COMPLETION).completion_scoring == "exact"
    with pytest.raises(InputError, match="style: completion"):
        prepare(repo, COMPLETION, CHAT)


@pytest.mark.parametrize("name", ["model.safetensors", "config.json", "tokenizer.json"])
def test_a_file_that_was_cut_short_is_named(tmp_path, name):
    save_model(tmp_path)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-9])
    with pytest.raises(InputError, match=f"cannot read {name}"):
        prepare(tmp_path, CHAT)


def test_a_folder_s_revision_follows_its_model_files_and_not_its_place(tmp_path):
    first, copy = save_model(tmp_path / "first"), save_model(tmp_path / "copy")
    (tmp_path / "copy" / "notes.txt").write_text("mine")
    retrained = save_model(tmp_path / "other", weights={name: w * 2 for name, w in WEIGHTS.items()})
    assert prepare(first, CHAT).revision == prepare(copy, CHAT).revision != prepare(retrained, CHAT).revision


def test_a_missing_folder_is_reported(tmp_path):
    with pytest.raises(InputError, match="neither a folder nor a model"):
        prepare(tmp_path / "absent", CHAT)


def test_a_setting_for_endpoints_is_not_ignored(tmp_path):
    with pytest.raises(InputError, match="top_p"):
        answers(open_backend("local", save_model(tmp_path)), Request("generate", "hi", extra={"top_p": 0.5}))


def test_a_template_cannot_reach_python(tmp_path):
    backend = open_backend("local", save_model(tmp_path, template="{{ messages.__class__.__mro__ }}"))
    with pytest.raises(InputError, match="chat template failed"):
        answers(backend, Request("generate", HELLO))


def test_system_text_goes_to_the_user_where_a_template_refuses_it(tmp_path, caplog):
    template = "{% if messages[0].role == 'system' %}{{ raise_exception('no system') }}{% endif %}" + TEMPLATE
    backend = open_backend("local", save_model(tmp_path, template=template))
    replies = answers(backend, *[Request("generate", HELLO, max_tokens=1)] * 2)
    assert replies[0].sent["prompt"] == "<s>user:be kind\n\nhi\nassistant:"
    assert caplog.text.count("no system") == 1


def test_a_completion_starts_with_the_token_that_the_tokenizer_adds(tmp_path):
    repo = save_model(tmp_path)
    tokenizer = json.loads((tmp_path / "tokenizer.json").read_text())
    start, text = {"SpecialToken": {"id": "<s>", "type_id": 0}}, {"Sequence": {"id": "A", "type_id": 0}}
    tokenizer["post_processor"] = {
        "type": "TemplateProcessing",
        "single": [start, text],
        "pair": [start, text, {"Sequence": {"id": "B", "type_id": 1}}],
        "special_tokens": {"<s>": {"id": "<s>", "ids": [0], "tokens": ["<s>"]}},
    }
    (tmp_path / "tokenizer.json").write_text(json.dumps(tokenizer))
    requests = Request("score", "hi", ("x",)), Request("score", HELLO[1:], ("x",))
    completion, chat = answers(open_backend("local", repo), *requests)
    assert (completion.input_tokens, chat.input_tokens) == (1 + 2, 1 + len("user:hi\nassistant:"))


def test_hf_without_its_extra_says_how_to_install_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.delitem(sys.modules, "aschlab.models.backends.embedded.hf", raising=False)
    with pytest.raises(InputError, match=r"pip install .*\[hf\]"):
        prepare(save_model(tmp_path), CHAT, service="hf")


def prepare_with_no_network(repo, **variables):
    """In a new process, as the hub reads its variables once. The hub's address is a port that refuses."""
    code = (
        "from tests.models.backends.embedded.tiny import prepare\n"
        "from aschlab.models.backend import Need\n"
        f"print(prepare({repo!r}, Need('embed')).revision)"
    )
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}", "no_proxy": "127.0.0.1"}
        env = os.environ | hub | variables | {"PYTHONPATH": os.pathsep.join(sys.path)}
        return subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True)


def test_first_use_with_no_network_says_that_a_download_is_needed(tmp_path):
    done = prepare_with_no_network("Xenova/all-MiniLM-L6-v2", HF_HUB_CACHE=str(tmp_path))
    last = done.stderr.splitlines()[-1]
    assert "InputError" in last and "not on this machine and could not be downloaded" in last


def test_a_hub_repository_with_no_config_says_what_to_name(tmp_path):
    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(404)
            self.send_header("X-Error-Code", "EntryNotFound")
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        Thread(target=hub.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{hub.server_port}"
        done = prepare_with_no_network("some/gguf", HF_HUB_CACHE=str(tmp_path), HF_ENDPOINT=address)
        hub.shutdown()
    assert "has no config.json" in done.stderr.splitlines()[-1]


@pytest.mark.real
def test_a_cached_model_needs_no_network():
    revision = prepare("Xenova/all-MiniLM-L6-v2", EMBED).revision
    done = prepare_with_no_network("Xenova/all-MiniLM-L6-v2")
    assert (done.stdout.strip(), len(revision)) == (revision, 40)
    assert "Download" not in done.stderr


def test_shards_are_found_through_their_index(tmp_path):
    folder, shard = save_model(tmp_path), "model.safetensors-00001-of-00001.safetensors"
    request = Request("score", "hi", (" be", " kind"))
    [whole] = answers(open_backend("local", str(tmp_path)), request)
    (tmp_path / "model.safetensors").rename(tmp_path / shard)
    (tmp_path / "model.safetensors.index.json").write_text(
        json.dumps({"weight_map": dict.fromkeys(WEIGHTS, shard)})
    )
    assert answers(open_backend("local", str(tmp_path)), request)[0].logprobs == whole.logprobs
    (tmp_path / shard).unlink()
    with pytest.raises(InputError, match="00001-of-00001"):
        prepare(folder, CHAT)


def test_a_model_too_large_for_the_free_memory_is_refused_with_advice(tmp_path, monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=30_000))
    repo = save_model(tmp_path)
    with pytest.raises(InputError, match="precision: int8"):
        prepare(repo, Need("generate"))
    study = sketch([{"ask": "subject", "choice": ["a", "b"], "cue": "", "read": "auto"}])
    assert (
        run(study, tmp_path / "out", f"local:{repo},precision=int8").calls["request"][0]["precision"]
        == "int8"
    )
    with pytest.raises(InputError, match="for local: models"):
        run(study, tmp_path / "other", "openai:x,precision=int8")
