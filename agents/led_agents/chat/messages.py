"""Chat messages in OpenAI's form, and what every chat model provides."""

import base64
import io
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from led_env import InputError

Message = dict[str, Any]
Chat = Callable[[list[Message]], str | None]


class Reply(NamedTuple):
    """A model's text, and what it cost, such as `{"calls": 1, "prompt tokens": 900}`."""

    text: str
    counts: Mapping[str, int]


class ChatModel:
    """A `messages -> text` callable that also tells what each reply cost. Workers share it.

    Attributes:
        description: The model and its settings, for reports.
        takes_pictures: Whether messages may hold `picture_part`s.
    """

    description = ""
    takes_pictures = True

    def reply(self, messages: Sequence[Message]) -> Reply:
        """Return the model's next message. It may be called from several threads."""
        raise NotImplementedError

    def __call__(self, messages: Sequence[Message]) -> str:
        return self.reply(messages).text

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


class _FunctionChat(ChatModel):
    def __init__(self, function: Chat) -> None:
        self._function = function

    def reply(self, messages: Sequence[Message]) -> Reply:
        text = self._function(list(messages))
        if not isinstance(text, str | None):
            raise InputError(f"the chat function returned a {type(text).__name__}; return the reply's text")
        return Reply(text or "", {"calls": 1})


def as_chat_model(chat: Chat) -> ChatModel:
    if not callable(chat):
        raise InputError(f"{chat!r} is not a chat model; pass a function from messages to text, or OpenAIChat(model)")
    return chat if isinstance(chat, ChatModel) else _FunctionChat(chat)


def picture_part(picture: Any) -> dict[str, Any]:
    """A PIL image, or a (height, width, 3) array of bytes, as one part of a message's `content`."""
    from PIL import Image

    image = Image.fromarray(picture) if isinstance(picture, np.ndarray) else picture
    encoded = io.BytesIO()
    image.convert("RGB").save(encoded, "JPEG", quality=90)
    url = f"data:image/jpeg;base64,{base64.b64encode(encoded.getvalue()).decode()}"
    return {"type": "image_url", "image_url": {"url": url}}


def without_pictures(message: Message) -> dict[str, str]:
    """A message as a transcript keeps it: as text, with a mark for each picture."""
    content = message["content"]
    if not isinstance(content, str):
        content = "\n".join(part.get("text", "[picture]") for part in content)
    return {"role": message["role"], "content": content}
