"""Pictures for the `hf:` models that see.

In a row of tokens, each picture's patches have a negative id of their own. So two prompts share a cached
beginning only as far as they show the same pictures.
"""

import io
import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from aschlab.core.errors import InputError
from aschlab.core.pictures import Picture, in_parts
from aschlab.models.backend import Request
from aschlab.models.backends.embedded.files import ModelFiles
from aschlab.models.backends.embedded.tokenizer import Encode, Text, Tokens

SEEING = ("idefics3", "smolvlm")
PROCESSOR = ("preprocessor_config.json", "processor_config.json", "chat_template.json")

_PICTURES_KEPT = 256


class Eyes:
    """Turns pictures into tokens, and tokens into the model's input."""

    def __init__(self, model: Any, processor: Any) -> None:
        self._model, self._processor = model, processor
        self.token: str = processor.image_token
        self._pictures: list[Picture] = []  # the first has the id -1
        self._tokens: dict[Picture, Tokens] = {}
        self._patches = lru_cache(_PICTURES_KEPT)(self._look_at)

    def tokens(self, picture: Picture) -> Tokens:
        if picture not in self._tokens:
            ids = self._processed(picture)["input_ids"][0].tolist()
            self._pictures.append(picture)
            own, patch = -len(self._pictures), self._model.config.image_token_id
            self._tokens[picture] = tuple(own if token == patch else token for token in ids)
        return self._tokens[picture]

    def embedded(self, ids: Any) -> Any:
        vectors = self._model.get_input_embeddings()(ids.clamp(min=0))
        for own in ids[ids < 0].unique().tolist():
            places, patches = ids == own, self._patches(self._pictures[-own - 1])
            vectors[places] = patches.repeat(int(places.sum()) // len(patches), 1)
        return vectors

    def _look_at(self, picture: Picture) -> Any:
        inputs = self._processed(picture).to(self._model.device)
        seen = self._model.get_image_features(inputs["pixel_values"], inputs["pixel_attention_mask"])
        return seen.pooler_output[0].flatten(end_dim=-2)

    def _processed(self, picture: Picture) -> Any:
        """It gets as many tiles as hold it. By default even a small picture would be blown up to 17."""
        from PIL import Image

        tile, most = (
            getattr(self._processor.image_processor, one)["longest_edge"]
            for one in ("max_image_size", "size")
        )
        if (edge := tile * math.ceil(max(picture.width, picture.height) / tile)) > most:
            raise InputError(
                f"The model would shrink {picture.source}. Save it with at most {most} pixels a side."
            )
        return self._processor(
            text=self.token,
            images=[Image.open(io.BytesIO(picture.data))],
            size={"longest_edge": edge},
            add_special_tokens=False,
            return_tensors="pt",
        )


class SeeingText(Text):
    """Its chat template takes each message as a list of texts and pictures."""

    def __init__(
        self, files: ModelFiles, encode: Encode, decode: Callable[[list[int]], str], eyes: Eyes
    ) -> None:
        super().__init__(files, encode, decode)
        self._eyes = eyes

    def tokens_of(self, request: Request, thinking: bool | None) -> tuple[str, list[Tokens]]:
        if isinstance(request.prompt, str):
            return super().tokens_of(request, thinking)
        token, chat, pictures = self._eyes.token, list[Any](), list[Picture]()
        for message in request.prompt:
            parts = list(in_parts(message["content"], request.pictures if message["role"] == "user" else {}))
            pictures += (part for part in parts if isinstance(part, Picture))
            content = [
                # Words that spell the model's own token for a picture must not be taken for one.
                {"type": "text", "text": part.replace(token, f"< {token[1:]}")}
                if isinstance(part, str)
                else {"type": "image"}
                for part in parts or [""]
            ]
            chat.append({"role": message["role"], "content": content})
        rendered = self._render(chat, thinking, request.tools)
        *before, last = rendered.split(token)
        start: Tokens = ()
        for text, picture in zip(before, pictures, strict=True):
            start += (*self._encode(text, add_special_tokens=False), *self._eyes.tokens(picture))
        endings = ("", *(_after(last, option) for option in request.options))
        return rendered, [(*start, *self._encode(last + end, add_special_tokens=False)) for end in endings]


def _after(text: str, option: str) -> str:
    """An option as the model would write it. Its template ends with "Assistant:", and no space."""
    return f" {option}" if text.endswith(":") else option
