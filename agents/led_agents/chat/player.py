"""What a language model does in either role: read a prompt, and give a reply that can be parsed."""

import hashlib
import re
from collections import Counter, deque
from collections.abc import Callable, Sequence
from typing import Any

from led_agents.chat.messages import Chat, Message, as_chat_model, without_pictures
from led_env import InputError

UNPARSED = "unparsed replies"
_KEPT_MESSAGES = 5000  # a loop that never calls `reset` must not fill the memory
_FIELD = re.compile(r"\{(\w+)\}")


class ChatPlayer:
    """The part that `ChatLocator` and `ChatObserver` share. `fields` are what `prompt` may name in braces."""

    def __init__(self, chat: Chat, retries: int, prompt: str, fields: Sequence[str]) -> None:
        if retries < 0:
            raise InputError(f"retries is {retries}; give 0 or more")
        named = _FIELD.findall(prompt)
        if unknown := [name for name in named if name not in fields]:
            known = ", ".join(f"{{{name}}}" for name in fields)
            raise InputError(f"the prompt has the unknown field {{{unknown[0]}}}; use {known}")
        self.chat, self.retries = as_chat_model(chat), retries
        self.prompt = "\n\n".join([prompt.strip(), *(f"{{{name}}}" for name in fields if name not in named)])
        self.counts: Any = Counter({"replies": 0, UNPARSED: 0})
        self._transcript: deque[dict[str, str]] = deque(maxlen=_KEPT_MESSAGES)

    def _describe(self, default_prompt: str) -> str:
        model = self.chat.description or "a chat model"
        digest = hashlib.sha256(ascii(self.prompt).encode()).hexdigest()[:8]
        return model if self.prompt == default_prompt else f"{model}; custom prompt {digest}"

    def _decide(
        self, fields: dict[str, str], read: Callable[[str], int | str | None], pictures: Sequence[dict[str, Any]] = ()
    ) -> int | str | None:
        """The action that `read` finds in a reply. If it finds none, the rule is repeated, `retries` times."""
        text = _FIELD.sub(lambda found: fields[found[1]], self.prompt)
        content = [*pictures, {"type": "text", "text": text}] if pictures else text
        messages: list[Message] = [{"role": "user", "content": content}]
        for _ in range(1 + self.retries):
            reply = self.chat.reply(messages)
            self.counts.update({"replies": 1, **reply.counts})
            answer = {"role": "assistant", "content": reply.text}
            self._transcript += [without_pictures(messages[-1]), answer]
            if (action := read(reply.text)) is not None:
                return action
            self.counts[UNPARSED] += 1
            # Some servers refuse an empty message.
            messages += [answer | {"content": reply.text or "..."}, {"role": "user", "content": fields["rule"]}]
        return None
