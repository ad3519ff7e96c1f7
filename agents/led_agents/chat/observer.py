"""A language model as the Observer."""

import math
from typing import Any

from led_agents.chat.messages import Chat, picture_part
from led_agents.chat.parsing import parse_reply
from led_agents.chat.player import ChatPlayer
from led_agents.locators.contract import Trace
from led_env import Dialog
from led_env.observers import View
from led_env.text import printable, transcript

PROMPT = "You are the Observer, lost in a house. Help the Locator find you.\n{view}\n\n{dialog}\n\n{rule}"


class ChatObserver(ChatPlayer):
    """Reads what is in view, and then steps or replies. When no reply can be parsed, it says that it has no answer.

    Args:
        chat: Any function from a list of chat messages to text, such as `OpenAIChat(model)`.
        retries: How often to ask again after a reply that cannot be parsed.
        prompt: The message to send. `{view}`, `{dialog}` and `{rule}`, the form of the answer, are
            filled in. Any of them that is missing is added at the end.
        pictures: Whether to send the pictures, when the environment has a camera and the model takes them.

    Attributes:
        counts: The replies, unparsed replies, calls and tokens so far.
        name: The model and its settings, for reports and recorded games.
    """

    version = 2

    def __init__(self, chat: Chat, retries: int = 1, *, prompt: str = PROMPT, pictures: bool = True) -> None:
        super().__init__(chat, retries, prompt, ("view", "dialog", "rule"))
        self.pictures = pictures and self.chat.takes_pictures
        self.name = self._describe(PROMPT)

    def reset(self, seed: int | None = None) -> None:
        self._transcript.clear()

    def trace(self) -> Trace:
        """Tell what was sent and answered since the last `reset`."""
        return Trace(tuple(self._transcript))

    def act(self, dialog: Dialog, view: View) -> int | str:
        sights = [
            f"Towards {math.degrees(seen.heading):.0f} degrees: {printable(seen.text)}"
            for seen in view.captions
            if seen.elevation == 0
        ]
        exits = [
            f"Exit {number}: {math.degrees(way.heading):.0f} degrees, {way.distance:.1f} m on, {way.rise:+.1f} m up"
            for number, way in enumerate(view.exits)
        ]

        def read(reply: str) -> int | str | None:
            action = parse_reply(reply, "STEP", "SAY")
            return action if isinstance(action, str) or action in range(len(exits)) else None

        fields = {
            "view": "\n".join(sights + exits),
            "dialog": "\n".join(transcript(dialog)),
            "rule": "Answer with one line: SAY: <your reply>" + (", or STEP: <exit number>" if exits else ""),
        }
        action = self._decide(fields, read, self._pictures(view))
        return "Sorry, I have no answer." if action is None else action

    def _pictures(self, view: View) -> list[dict[str, Any]]:
        if not self.pictures or view.images is None:
            return []
        parts = []
        for number, image in enumerate(view.images):
            heading = number * 360 // len(view.images)
            parts += [{"type": "text", "text": f"Your view towards {heading} degrees:"}, picture_part(image)]
        return parts
