"""Loads `hf:` models through transformers, in float32, on a GPU if there is one."""

import copy
import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from aschlab.core.errors import InputError
from aschlab.models.backends.embedded.embedding import Encoder
from aschlab.models.backends.embedded.files import PICKLES, SAFETENSORS, VOCABULARIES, ModelFiles
from aschlab.models.backends.embedded.hf_vision import PROCESSOR, SEEING, Eyes, SeeingText
from aschlab.models.backends.embedded.jobs import Prediction, Row
from aschlab.models.backends.embedded.tokenizer import Encode, Text, Tokens, shared_length
from aschlab.models.backends.embedded.weights import Floats

try:
    import torch
    import transformers
    from transformers.cache_utils import DynamicCache, DynamicLayer, DynamicSlidingWindowLayer
except ModuleNotFoundError as error:
    raise InputError(
        f"hf: models need the hf extra, and {error.name} is not installed. Install aschlab again with [hf] "
        "after its name or folder, as in: pip install '.[hf]'"
    ) from error

PASTS_KEPT = 64


@dataclass(frozen=True, eq=False)
class Past:
    tokens: Tokens
    cache: Any

    def serves(self, row: Row) -> int:
        """How many of the row's tokens this cache can stand for."""
        shared = min(shared_length(self.tokens, row.tokens), len(row.tokens) - row.wanted)
        if self._holds_only(DynamicLayer):
            return shared
        # A sliding window keeps too little to go back, and a recurrent state goes on token by token.
        slides = self._holds_only(DynamicLayer, DynamicSlidingWindowLayer)
        return shared if shared == len(self.tokens) and (slides or len(row.tokens) == shared + 1) else 0

    def _holds_only(self, *kinds: type) -> bool:
        return type(self.cache) is DynamicCache and all(type(layer) in kinds for layer in self.cache.layers)

    def rewound(self, length: int) -> Any:
        """Give a shorter copy of the cache. Cropping makes views, so this one stays whole."""
        cache = copy.copy(self.cache)
        cache.layers = [copy.copy(layer) for layer in cache.layers]
        cache.crop(length - len(self.tokens))
        return cache


class Transformer:
    """Runs rows one by one, each from the longest beginning that is cached."""

    capacity = 16_384
    precision = "float32"

    def __init__(self, model: Any, eyes: Eyes | None = None) -> None:
        self._model, self._eyes = model, eyes
        config = model.config.get_text_config()
        stated = (getattr(config, key, None) for key in ("max_position_embeddings", "max_seq_len"))
        self.window: int = next((size for size in stated if size and size > 0), self.capacity)
        self._takes = inspect.signature(model.forward).parameters
        self._pasts: list[Past] = []

    def predict(self, rows: Sequence[Row]) -> list[Prediction]:
        with torch.inference_mode():
            return [self._predict(row) for row in rows]

    def _predict(self, row: Row) -> Prediction:
        reused, past = max(((p.serves(row), p) for p in self._pasts), key=lambda x: x[0], default=(0, None))
        arguments: dict[str, Any] = {"logits_to_keep": row.wanted} if "logits_to_keep" in self._takes else {}
        if past and reused:
            whole = reused == len(past.tokens)
            arguments["cache"] = past.cache if whole else past.rewound(reused)
            if whole:
                self._pasts.remove(past)
        output = self._model(**self._inputs(row.tokens[reused:]), use_cache=True, **arguments)
        if "cache" in self._takes and (cache := getattr(output, "cache", None)) is not None:
            self._pasts = [*self._pasts, Past(row.tokens, cache)][-PASTS_KEPT:]
            while len(self._pasts) > 1 and sum(len(past.tokens) for past in self._pasts) > self.capacity:
                del self._pasts[0]
        return Prediction(output.logits[0, -row.wanted :].cpu().numpy(), reused)

    def _inputs(self, tokens: Tokens) -> dict[str, Any]:
        ids = torch.tensor([tokens], device=self._model.device)
        return {"inputs_embeds": self._eyes.embedded(ids)} if self._eyes else {"input_ids": ids}


def load_causal(files: ModelFiles, _precision: str) -> tuple[Text, Transformer]:
    if files.config.get("model_type") in SEEING:
        model = _model(files, transformers.AutoModelForImageTextToText)
        files.fetch(PROCESSOR)
        eyes = Eyes(model, _load(files, transformers.AutoProcessor))
        return SeeingText(files, *_tokenizer(files), eyes), Transformer(model, eyes)
    model = _model(files, transformers.AutoModelForCausalLM)
    return Text(files, *_tokenizer(files)), Transformer(model)


def load_encoder(files: ModelFiles) -> Encoder:
    paired = files.config.get("is_encoder_decoder")
    model = _model(files, transformers.AutoModelForTextEncoding if paired else transformers.AutoModel)

    def states(tokens: list[int]) -> Floats:
        ids = torch.tensor([tokens], device=model.device)
        with torch.inference_mode():
            return np.asarray(model(input_ids=ids, attention_mask=torch.ones_like(ids))[0][0].cpu().numpy())

    return Encoder(files, _tokenizer(files)[0], states)


def _model(files: ModelFiles, kind: Any) -> Any:
    _load(files, transformers.AutoConfig)  # an unknown architecture is refused before its download
    if not (files.fetch(SAFETENSORS) or files.fetch(PICKLES)):
        raise InputError(
            f"{files.spec} has neither safetensors nor PyTorch weights. "
            f"If it is an encoder in ONNX form, use local:{files.repo}."
        )
    model, report = _load(files, kind, dtype=torch.float32, output_loading_info=True)
    # transformers fills missing weights with random numbers. We never use an encoder's pooler.
    if missing := sorted(name for name in report["missing_keys"] if not name.startswith("pooler.")):
        raise InputError(f"{files.spec} lacks the weight {missing[0]}. Name a complete model.")
    device = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    try:
        return model.to(device).eval()
    except RuntimeError as error:
        raise InputError(
            f"{files.spec} could not be put on the GPU ({str(error).partition('.')[0]}). It takes "
            f"{4 * model.num_parameters() / 2**30:.1f} GiB in float32. Use a smaller model, or serve this "
            "one behind an OpenAI-compatible endpoint."
        ) from error


def _tokenizer(files: ModelFiles) -> tuple[Encode, Callable[[list[int]], str]]:
    files.fetch(VOCABULARIES)
    # AutoTokenizer rebuilds a tokenizer from its class name, which can lose rules that the model was
    # trained with (SmolLM2's for digits). The plain class takes tokenizer.json as it is.
    whole = (files.folder / "tokenizer.json").is_file()
    tokenizer = _load(files, transformers.PreTrainedTokenizerFast if whole else transformers.AutoTokenizer)

    def encode(text: str, *, add_special_tokens: bool) -> list[int]:
        return list(tokenizer.encode(text, add_special_tokens=add_special_tokens, verbose=False))

    def decode(tokens: list[int]) -> str:
        return str(tokenizer.decode(tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False))

    return encode, decode


def _load(files: ModelFiles, kind: Any, **options: Any) -> Any:
    try:
        return kind.from_pretrained(files.folder, local_files_only=True, trust_remote_code=False, **options)
    except Exception as error:  # transformers and the libraries under it raise all kinds
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"transformers cannot load {files.spec}: {cause} Code that comes with a model is never run; "
            "such a model can be served behind an OpenAI-compatible endpoint."
        ) from error
