"""SmolVLM-256M under `hf:`, against transformers' own processor and forward pass."""

import io
import math

import pytest
from PIL import Image

from aschlab.core.pictures import mark, picture_from
from aschlab.models.backend import Request
from aschlab.models.backends.embedded import open_backend
from tests.models.backends.embedded.tiny import answers

pytestmark = pytest.mark.hf

REPO = "HuggingFaceTB/SmolVLM-256M-Instruct"
QUESTION, OPTIONS = "What color is this? Answer in one word.", ("Red", "Blue")


def request(color, kind="score", **settings):
    Image.new("RGB", (512, 512), color).save(file := io.BytesIO(), "PNG")
    picture = picture_from(file.getvalue(), color)
    chat = [{"role": "user", "content": f"{mark(picture.name)}\n{QUESTION}"}]
    return Request(kind, chat, pictures={picture.name: picture}, **settings)


def test_it_sees_each_picture_and_scores_as_transformers_does():
    import torch
    import transformers

    asked = [
        request("red", options=OPTIONS),
        request("blue", options=OPTIONS),
        request("blue", "generate", temperature=0),
    ]
    red, blue, said = answers(open_backend("hf", REPO), *asked)
    assert math.exp(red.logprobs[0]) > 0.5 < math.exp(blue.logprobs[1])
    assert said.text.strip(" .") == "Blue"

    processor = transformers.AutoProcessor.from_pretrained(REPO)
    model = transformers.AutoModelForImageTextToText.from_pretrained(REPO, dtype=torch.float32)
    chat = [{"role": "user", "content": [{"type": "image"}, {"type": "text", "text": QUESTION}]}]
    text, image = (
        processor.apply_chat_template(chat, add_generation_prompt=True),
        Image.new("RGB", (512, 512), "blue"),
    )
    inputs = processor(text=text, images=[image], size={"longest_edge": 512}, return_tensors="pt")
    with torch.inference_mode():
        logprobs = model(**inputs).logits[0, -1].log_softmax(0)
    tokens = [processor.tokenizer.encode(f" {one}", add_special_tokens=False)[0] for one in OPTIONS]
    assert blue.input_tokens == inputs["input_ids"].shape[1]
    assert blue.logprobs == pytest.approx(logprobs[tokens].tolist(), abs=1e-3)
