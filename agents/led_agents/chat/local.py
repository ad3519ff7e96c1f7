"""A chat model that runs in this process."""

import threading
from collections.abc import Sequence
from typing import Any

from led_agents.chat.messages import ChatModel, Message, Reply
from led_agents.pretrained import load_pretrained


class TransformersChat(ChatModel):
    """A Hugging Face chat model as a `messages -> text` callable. It decodes greedily, and reads only text.

    Args:
        model: A name on the Hugging Face Hub, or a folder.
        max_new_tokens: The longest reply.
    """

    takes_pictures = False

    def __init__(self, model: str = "HuggingFaceTB/SmolLM2-135M-Instruct", max_new_tokens: int = 40) -> None:
        from led_agents.devices import pick_device

        self.description = f"{model} (max_new_tokens={max_new_tokens})"
        self._name, self._max_new_tokens = model, max_new_tokens
        self._tokenizer = load_pretrained("AutoTokenizer", model)
        device = pick_device(None)
        dtype = "float32" if device.type == "cpu" else "auto"
        self._model = load_pretrained("AutoModelForCausalLM", model, dtype=dtype).to(device)
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return TransformersChat, (self._name, self._max_new_tokens)

    def reply(self, messages: Sequence[Message]) -> Reply:
        with self._lock:
            prompt = self._tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_tensors="pt")
            ids = self._model.generate(
                **prompt.to(self._model.device), max_new_tokens=self._max_new_tokens, do_sample=False
            )
            read = prompt["input_ids"].shape[1]
            text = self._tokenizer.decode(ids[0, read:], skip_special_tokens=True)
        return Reply(text, {"calls": 1, "prompt tokens": read, "completion tokens": ids.shape[1] - read})
