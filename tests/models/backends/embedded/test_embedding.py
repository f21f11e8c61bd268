"""Pooling and chunking, around a fake encoder whose state for the digit n is [n, 1]."""

import json

import numpy as np
import pytest

from aschlab.core.errors import InputError
from aschlab.models.backends.embedded.embedding import Encoder
from aschlab.models.backends.embedded.files import ModelFiles
from tests.models.backends.embedded.tiny import save_tensors


def encode(text, *, add_special_tokens):
    tokens = [int(digit, 16) for digit in text]
    return [7, *tokens, 0] if add_special_tokens else tokens


def encoder(folder, files):
    for name, content in ({"config.json": {"max_position_embeddings": 512}} | files).items():
        (folder / name).parent.mkdir(exist_ok=True, parents=True)
        (folder / name).write_text(json.dumps(content))
    return Encoder(ModelFiles("hf", str(folder)), encode, lambda ids: np.array([[n, 1] for n in ids], "f"))


def modules(*kinds):
    listed = enumerate(("Transformer", *kinds))
    return [{"path": f"{n}_{kind}", "type": f"sentence_transformers.models.{kind}"} for n, kind in listed]


def unit(*vector):
    return np.array(vector) / np.linalg.norm(vector)


@pytest.mark.parametrize(
    ("pooling", "first"),
    [
        ({"pooling_mode_mean_tokens": True, "pooling_mode_cls_token": False}, (7 + 9 + 2 + 0) / 4),
        ({"pooling_mode_cls_token": True, "include_prompt": True}, 7),
        ({"pooling_mode_max_tokens": True}, 9),
        ({"pooling_mode_lasttoken": True}, 0),
        ({"pooling_mode_weightedmean_tokens": True}, (7 + 2 * 9 + 3 * 2) / 10),
        ({"pooling_mode": "cls"}, 7),
    ],
)
def test_the_model_s_pooling_settings_are_followed(tmp_path, pooling, first):
    model = encoder(tmp_path, {"modules.json": modules("Pooling"), "1_Pooling/config.json": pooling})
    assert model.embed(["92"]).vectors[0] == pytest.approx(unit(first, 1))


@pytest.mark.parametrize(("name", "first"), [("plain", 4.5), ("sup-SimCSE-roberta-base", 7)])
def test_without_settings_the_family_decides_the_pooling(tmp_path, name, first):
    assert encoder(tmp_path / name, {}).embed(["92"]).vectors[0] == pytest.approx(unit(first, 1))


def test_a_dense_layer_is_applied(tmp_path):
    (tmp_path / "2_Dense").mkdir()
    layer = {"linear.weight": np.array([[0, 1], [0.1, 0]], "f"), "linear.bias": np.array([0, -1], "f")}
    save_tensors(tmp_path / "2_Dense/model.safetensors", layer)
    files = {
        "modules.json": modules("Pooling", "Dense"),
        "1_Pooling/config.json": {"pooling_mode_cls_token": True},
        "2_Dense/config.json": {"activation_function": "torch.nn.modules.activation.Tanh"},
    }
    assert encoder(tmp_path, files).embed(["92"]).vectors[0] == pytest.approx(unit(*np.tanh([1, -0.3])))


def test_an_unknown_module_is_refused(tmp_path):
    with pytest.raises(InputError, match="LSTM"):
        encoder(tmp_path, {"modules.json": modules("LSTM")})


def test_a_long_text_is_the_mean_of_equal_chunks(tmp_path):
    reply = encoder(tmp_path, {"sentence_bert_config.json": {"max_seq_length": 5}}).embed(["1188"])
    chunks = unit((7 + 1 + 1) / 4, 1) + unit((7 + 8 + 8) / 4, 1)
    assert reply.vectors[0] == pytest.approx(unit(*chunks))
    assert reply.input_tokens == 8
