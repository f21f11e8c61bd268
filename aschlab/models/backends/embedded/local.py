"""Loads `local:` models: onnxruntime in float32, with no torch."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import psutil
from tokenizers import Tokenizer

from aschlab.core.errors import InputError
from aschlab.models.backends.embedded.architecture import read_architecture, unsupported
from aschlab.models.backends.embedded.embedding import Encoder
from aschlab.models.backends.embedded.files import ONNX, SAFETENSORS, ModelFiles
from aschlab.models.backends.embedded.llama import Llama
from aschlab.models.backends.embedded.llama_onnx import open_session
from aschlab.models.backends.embedded.tokenizer import Encode, Text
from aschlab.models.backends.embedded.weights import Floats, Weights


def load_causal(files: ModelFiles, precision: str = "float32") -> tuple[Text, Llama]:
    shape = read_architecture(files)
    text = Text(files, *_tokenizer(files))
    paths = [path for path in files.fetch(SAFETENSORS) if path.suffix == ".safetensors"]
    if not paths:
        raise unsupported(files, "its weights in another form than model.safetensors")
    weights = Weights(files, paths)
    _check_memory(files, weights.count, precision)
    try:
        model = Llama(replace(shape, precision=precision), weights)
    except KeyError as error:
        raise unsupported(files, f"weights without {error}") from error
    if unused := [name for name in weights.left if not name.endswith("rotary_emb.inv_freq")]:
        raise unsupported(files, f"the weight {unused[0]}")
    return text, model


def _check_memory(files: ModelFiles, count: int, precision: str) -> None:
    needed, free = 1.05 * count * (1 if precision == "int8" else 4), psutil.virtual_memory().available
    if needed > free:
        smaller = (
            f"`precision: int8` (--model {files.spec},precision=int8), which needs a quarter of that, or "
        )
        raise InputError(
            f"{files.spec} needs {needed / 1e9:.1f} GB of memory in {precision}, and {free / 1e9:.1f} GB is "
            f"free. Use {smaller * (precision != 'int8')}a smaller model."
        )


def load_encoder(files: ModelFiles) -> Encoder:
    encode, _ = _tokenizer(files)
    paths = [path for path in files.fetch(ONNX) if path.suffix == ".onnx"]
    if not paths:
        raise unsupported(files, "an encoder without an onnx/model.onnx")
    try:
        session = open_session(str(paths[0]))
    except Exception as error:  # onnxruntime's errors have no common base
        raise files.damaged(paths[0].name, error) from error
    names, output = [node.name for node in session.get_inputs()], session.get_outputs()[0]
    known = {"input_ids", "attention_mask", "token_type_ids"}
    if set(names) - known or len(output.shape) != 3 or output.name == "logits":
        raise unsupported(files, "an ONNX graph that does not map tokens to their states")

    def states(tokens: list[int]) -> Floats:
        ids = np.array([tokens], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return np.asarray(session.run([output.name], {name: inputs[name] for name in names})[0][0])

    return Encoder(files, encode, states)


def _tokenizer(files: ModelFiles) -> tuple[Encode, Callable[[list[int]], str]]:
    if not (path := files.folder / "tokenizer.json").is_file():
        raise unsupported(files, "a tokenizer without a tokenizer.json")
    try:
        tokenizer = Tokenizer.from_file(str(path))
    except Exception as error:  # the library raises plain Exception
        raise files.damaged(path.name, error) from error
    # The file may ask for padding and truncation of its own.
    if hasattr(tokenizer, "compile"):
        tokenizer.padding = tokenizer.truncation = None
        tokenizer = tokenizer.compile()
    else:  # the versions before 1.0, which transformers requires
        tokenizer.no_padding()
        tokenizer.no_truncation()

    def encode(text: str, *, add_special_tokens: bool) -> list[int]:
        return list(tokenizer.encode(text, add_special_tokens=add_special_tokens).ids)

    return encode, tokenizer.decode
