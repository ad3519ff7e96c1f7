"""A language model as the Locator."""

import threading
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from led_agents.chat.messages import Chat
from led_agents.chat.parsing import parse_reply
from led_agents.chat.places import brief_places, caption_characters, detailed_places
from led_agents.chat.player import ChatPlayer
from led_agents.locators.adapting import ScoringLocator, as_scorer
from led_agents.locators.contract import BaseLocator, Observation, Trace, as_dialog
from led_env import Dialog, House, InputError
from led_env.text import transcript

PROMPT = "Someone is at one of these numbered places in a house. Find out which.\n{places}\n\n{dialog}\n\n{rule}"
CAPTION_BUDGET = 3200
_PREPARING = threading.Lock()  # or every worker would describe and encode a new house at once


@dataclass(frozen=True)
class _Shortlist:
    """Workers share it, so that its Locator encodes each house once."""

    first: ScoringLocator
    size: int

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def choose(self, dialog: Dialog, allowed: np.ndarray, house: House) -> np.ndarray:
        """In the order of their numbers, so that the prompt does not show which node is preferred."""
        with _PREPARING:
            self.first.reset()
            probabilities = self.first.probabilities_batch([dialog], house)[0, allowed]
        return np.sort(allowed[np.argsort(-probabilities, kind="stable")[: self.size]])


class ChatLocator(ChatPlayer, BaseLocator):
    """Reads one line about each node, and then asks or guesses.

    A reply that cannot be parsed never becomes a guess. The Locator listens if it may, and otherwise forfeits.

    Args:
        chat: Any function from a list of chat messages to text, such as `OpenAIChat(model)`.
        retries: How often to ask again after a reply that cannot be parsed.
        live: Whether it may ask questions. Give False for recorded dialogs, to which it then listens to the end.
        prompt: The message to send. `{places}`, `{dialog}` and `{rule}`, the form of the answer, are
            filled in. Any of them that is missing is added at the end.
        caption_budget: The most characters of whole captions in one prompt, or None for no limit. A house
            that has more is described in six phrases per node, unless there is a shortlist.

    Attributes:
        counts: The replies, unparsed replies, calls and tokens so far.
    """

    costly = True

    def __init__(
        self,
        chat: Chat,
        retries: int = 1,
        live: bool = True,
        *,
        prompt: str = PROMPT,
        caption_budget: int | None = CAPTION_BUDGET,
    ) -> None:
        super().__init__(chat, retries, prompt, ("places", "dialog", "rule"))
        if caption_budget is not None and caption_budget < 0:
            raise InputError(f"caption_budget is {caption_budget}; give 0 or more characters, or None for no limit")
        self.live, self.caption_budget = live, caption_budget
        self.description = self._describe(PROMPT)
        if caption_budget != CAPTION_BUDGET:
            amount = "all" if caption_budget is None else f"up to {caption_budget} characters of"
            self.description += f"; reads {amount} captions"
        self._shortlist: _Shortlist | None = None
        self._last = Trace()

    def shortlisted_by(self, first: Any, size: int = 16) -> Self:
        """From now on describe only the `size` nodes that `first` finds likeliest, with whole captions."""
        if size < 1:
            raise InputError(f"a shortlist needs at least one node, not {size}")
        scorer = as_scorer(first, "a shortlist")
        self._shortlist = _Shortlist(scorer, size)
        self.add_training_of(scorer)
        source = f" from {scorer.description}" if scorer.description else ""
        self.description += f"; chooses from a shortlist of {size}{source}"
        return self

    def reset(self) -> None:
        self._transcript.clear()
        self._last = Trace()

    def trace(self) -> Trace:
        return self._last._replace(transcript=tuple(self._transcript))

    def act(self, obs: Observation, house: House) -> int | str:
        dialog, mask = as_dialog(obs["dialog"]), obs["action_mask"]
        listen, may_ask = len(mask) - 1, bool(mask[-1])
        if may_ask and not self.live:
            return listen
        allowed = np.flatnonzero(mask[: len(house)])
        nodes = (self._shortlist.choose(dialog, allowed, house) if self._shortlist else allowed).tolist()

        def read(reply: str) -> int | str | None:
            action = parse_reply(reply, "GUESS", "ASK" if may_ask else None)
            return action if isinstance(action, str) or action in nodes else None

        fields = {
            "places": "\n".join(self._places(dialog, nodes, house)),
            "dialog": "\n".join(transcript(dialog)),
            "rule": "Answer with one line: GUESS: <place number>" + (", or ASK: <your question>" if may_ask else ""),
        }
        action = self._decide(fields, read)
        forfeit = "no reply named exactly one of the listed places" if action is None and not may_ask else None
        self._last = Trace(shortlist=tuple(nodes) if self._shortlist else None, forfeit=forfeit)
        return listen if action is None else action

    def _places(self, dialog: Dialog, nodes: list[int], house: House) -> list[str]:
        budget = self.caption_budget
        with _PREPARING:
            if self._shortlist or budget is None or caption_characters(house) <= budget:
                return detailed_places(house, nodes, dialog, budget)
            lines = brief_places(house)
        return [lines[node] for node in nodes]
