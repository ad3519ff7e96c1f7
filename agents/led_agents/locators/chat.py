"""A language model in either seat, through any `messages -> text` callable."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable

from led_agents.locators.contract import Observation
from led_agents.pretrained import load_pretrained
from led_env import Caption, Dialog, House
from led_env.observers import View
from led_env.observers.lexicon import mentions
from led_env.observers.perception import BACKGROUND
from led_env.text import transcript

Chat = Callable[[list[dict[str, str]]], str]
UNPARSED = "unparsed replies"


class _Player:
    def __init__(self, chat: Chat, retries: int = 1) -> None:
        self.chat, self.retries = chat, retries
        self.counts = Counter({"replies": 0, UNPARSED: 0})

    def _decide(
        self, prompt: str, rule: str, words: tuple[str, str], choices: int, may_speak: bool
    ) -> int | str | None:
        """The number after `words[0]:`, or the text after `words[1]:`. None if no reply gave either."""
        messages = [{"role": "user", "content": f"{prompt}\n\n{rule}"}]
        for _ in range(1 + self.retries):
            reply = self.chat(messages)
            self.counts["replies"] += 1
            pattern = rf"^\W*(?:{words[0]}\W*:[\s*]*(\d{{1,6}})[\s*.]*$|{words[1]}\W*:[\s*]*(\S.*))"
            found = set(re.findall(pattern, reply, re.IGNORECASE | re.MULTILINE))
            if len(found) == 1:
                number, text = found.pop()
                if number and int(number) < choices:
                    return int(number)
                if text and may_speak:
                    return text.strip()
            self.counts[UNPARSED] += 1
            messages = [*messages, {"role": "assistant", "content": reply}, {"role": "user", "content": rule}]
        return None


class ChatLocator(_Player):
    """Reads a line about each node, then asks or guesses. Set `live=False` for recorded dialogs.

    When no reply can be parsed it listens if it may, and otherwise forfeits: it never makes up a guess.
    """

    def __init__(self, chat: Chat, retries: int = 1, live: bool = True) -> None:
        super().__init__(chat, retries)
        self.live = live

    def act(self, obs: Observation, house: House) -> int | str:
        listen, may_ask = len(obs["action_mask"]) - 1, bool(obs["action_mask"][-1])
        if may_ask and not self.live:
            return listen
        seen = house.captions or [()] * len(house)
        places = [f"{node}: floor {house.floors[node]}; {summary(seen[node])}" for node in range(len(house))]
        prompt = "\n".join(
            [
                "Someone is at one of these numbered places in a house. Find out which.",
                *places,
                "",
                *transcript(obs["dialog"]),
            ]
        )
        rule = "Answer with one line: GUESS: <place number>" + (", or ASK: <your question>" if may_ask else "")
        action = self._decide(prompt, rule, ("GUESS", "ASK"), len(house), may_ask)
        return listen if action is None else action


class ChatObserver(_Player):
    """Reads what is in view, then steps or replies. When no reply can be parsed, it says so."""

    def act(self, dialog: Dialog, view: View) -> int | str:
        sights = [
            f"Towards {math.degrees(seen.heading):.0f} degrees: {seen.text}"
            for seen in view.captions
            if seen.elevation == 0
        ]
        exits = [
            f"Exit {number}: {math.degrees(way.heading):.0f} degrees, {way.distance:.1f} m on, {way.rise:+.1f} m up"
            for number, way in enumerate(view.exits)
        ]
        prompt = "\n".join(
            [
                "You are the Observer, lost in a house. Help the Locator find you.",
                *sights,
                *exits,
                "",
                *transcript(dialog),
            ]
        )
        rule = "Answer with one line: SAY: <your reply>" + (", or STEP: <exit number>" if exits else "")
        action = self._decide(prompt, rule, ("STEP", "SAY"), len(exits), may_speak=True)
        return "Sorry, I have no answer." if action is None else action


def summary(captions: Iterable[Caption], most: int = 6) -> str:
    """The things that captions name most."""
    named = Counter(
        f"{colour} {name}" if colour else name
        for caption in captions
        for name, colour in mentions(caption.text)
        if name not in BACKGROUND
    )
    return ", ".join(phrase for phrase, _ in named.most_common(most))


class TransformersChat:
    """A Hugging Face chat model as a `messages -> text` callable, decoding greedily."""

    def __init__(self, model: str = "HuggingFaceTB/SmolLM2-135M-Instruct", max_new_tokens: int = 40) -> None:
        from led_agents.devices import pick_device

        self._tokenizer = load_pretrained("AutoTokenizer", model)
        device = pick_device(None)
        dtype = "float32" if device.type == "cpu" else "auto"
        self._model = load_pretrained("AutoModelForCausalLM", model, dtype=dtype).to(device)
        self._max_new_tokens = max_new_tokens

    def __call__(self, messages: list[dict[str, str]]) -> str:
        prompt = self._tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_tensors="pt")
        ids = self._model.generate(
            **prompt.to(self._model.device), max_new_tokens=self._max_new_tokens, do_sample=False
        )
        return self._tokenizer.decode(ids[0, prompt["input_ids"].shape[1] :], skip_special_tokens=True)
