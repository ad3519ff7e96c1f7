"""Captions for pictures, from a Hugging Face model or an OpenAI-compatible endpoint."""

import hashlib
import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from led_agents.chat import OpenAIChat, picture_part
from led_agents.chat.cache import cached_reply
from led_agents.chat.client import SCHEME
from led_agents.chat.messages import Reply
from led_agents.pretrained import load_pretrained
from led_env import InputError

Picture = NDArray[np.uint8]  # RGB, (height, width, 3)
Captioner = Callable[[Sequence[Picture]], Sequence[str]]

DEFAULT_CAPTIONER = "Salesforce/blip-image-captioning-large"
_LOCAL_PROMPT = "Write a short caption for this photo."  # small models only echo the words of a longer prompt
_ENDPOINT_PROMPT = (
    "Describe this place in one short sentence: the kind of room, and the main furniture with its colours."
)
_BATCH = 8
_MOST_TOKENS = 48
# Openings that say nothing about the place. BLIP also opens with the non-word "arafed".
_OPENING = re.compile(r"(there (is|are)|this is|it is|it's|arr?af\w*( view of)?)\s+", re.IGNORECASE)


def load_captioner(name: str = DEFAULT_CAPTIONER, device: str | None = None) -> Captioner:
    """A function from pictures to one caption each. Captions are cached on disk, so no picture is described twice.

    Args:
        name: A Hugging Face image-to-text model or its folder, or "openai://MODEL".
        device: Where a Hugging Face model runs. The default is CUDA if there is one.
    """
    if not name.startswith(SCHEME):
        return _TransformersCaptioner(name, device)
    if device is not None:
        raise InputError(f"a device has no effect on {name}, which runs at its endpoint; leave it out")
    return partial(_ask_endpoint, OpenAIChat.from_url(name))


def _ask_endpoint(chat: OpenAIChat, pictures: Sequence[Picture]) -> list[str]:
    def ask(picture: Picture) -> str:
        content = [picture_part(picture), {"type": "text", "text": _ENDPOINT_PROMPT}]
        return _tidy(chat([{"role": "user", "content": content}]))

    with ThreadPoolExecutor(_BATCH) as pool:
        return list(pool.map(ask, pictures))


def _tidy(text: str) -> str:
    text = " ".join(text.split())
    opening = _OPENING.match(text)
    return text[opening.end() :] if opening else text


class _TransformersCaptioner:
    """The model is loaded at the first picture that is not in the cache."""

    def __init__(self, name: str, device: str | None) -> None:
        self._name, self._device = name, device
        # A folder's model may be trained further under the same name.
        self._saved_at = max((file.stat().st_mtime_ns for file in Path(name).glob("*.*")), default=0)

    def __call__(self, pictures: Sequence[Picture]) -> list[str]:
        batches = (pictures[start : start + _BATCH] for start in range(0, len(pictures), _BATCH))
        return [_tidy(text) for batch in batches for text in self._cached(batch)]

    def _cached(self, pictures: Sequence[Picture]) -> list[str]:
        generate = cache(partial(self._generate, pictures))

        def reply(number: int) -> Reply:
            return Reply(generate()[number], {})

        return [
            cached_reply(self._request(picture), partial(reply, number)).text for number, picture in enumerate(pictures)
        ]

    def _request(self, picture: Picture) -> dict[str, Any]:
        pixels = [picture.shape, hashlib.sha256(picture.tobytes()).hexdigest()]
        messages = [{"role": "user", "content": _LOCAL_PROMPT}]
        return {"model": self._name, "saved_at": self._saved_at, "picture": pixels, "messages": messages}

    @cached_property
    def _processor_and_model(self) -> tuple[Any, Any]:
        import torch

        from led_agents.devices import pick_device

        device = pick_device(self._device)
        if device.type == "cuda":
            dtype = torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
        else:
            dtype = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
        model = load_pretrained("AutoModelForImageTextToText", self._name, dtype=dtype).to(device).eval()
        return load_pretrained("AutoProcessor", self._name), model

    def _generate(self, pictures: Sequence[Picture]) -> list[str]:
        from PIL import Image

        processor, model = self._processor_and_model
        images = list(map(Image.fromarray, pictures))
        if processor.chat_template:
            message = {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": _LOCAL_PROMPT}]}
            prompts = [processor.apply_chat_template([message], add_generation_prompt=True)] * len(images)
            # Models that cut a picture into tiles, to read small print, would take many times as long.
            processor.image_processor.do_image_splitting = False
            processor.tokenizer.padding_side = "left"
            inputs = processor(images=[[image] for image in images], text=prompts, padding=True, return_tensors="pt")
        else:
            inputs = processor(images=images, return_tensors="pt")
        tokens = model.generate(**inputs.to(model.device, model.dtype), max_new_tokens=_MOST_TOKENS, do_sample=False)
        if "input_ids" in inputs and not model.config.is_encoder_decoder:
            tokens = tokens[:, inputs["input_ids"].shape[1] :]
        return processor.batch_decode(tokens, skip_special_tokens=True)
