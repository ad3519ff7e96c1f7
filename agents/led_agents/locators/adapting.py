"""From a user's object to a `BaseLocator`. No other module asks what members a Locator has."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from led_agents.decoding import Decoding, among, softmax
from led_agents.locators.contract import (
    BATCH_SIZE,
    Attribution,
    BaseLocator,
    Guesses,
    Observation,
    Probabilities,
    Trace,
    as_dialog,
    node_probabilities,
    node_values,
)
from led_env import Dialog, House, InputError


class _Forwarded:
    """An attribute of the wrapped agent, unless the wrapper has its own."""

    def __init__(self, default: Any) -> None:
        self._default = default

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, wrapper: Any, owner: type) -> Any:
        return self._default if wrapper is None else getattr(wrapper.agent, self._name, self._default)


class LocatorWrapper(BaseLocator):
    """A Locator built on `agent`. It passes on every member that does not choose an action."""

    agent: Any = None
    description: Any = _Forwarded(BaseLocator.description)
    counts: Any = _Forwarded(BaseLocator.counts)
    training_houses: Any = _Forwarded(BaseLocator.training_houses)
    costly: Any = _Forwarded(BaseLocator.costly)

    def __init__(self, agent: Any) -> None:
        self.agent = agent
        self.lineage = self._inner.lineage

    def reset(self) -> None:
        if hasattr(self.agent, "reset"):
            self.agent.reset()

    def trace(self) -> Trace:
        return self._inner.trace()

    def attribute(self, dialog: Dialog, house: House, nodes: Sequence[int]) -> list[Attribution] | None:
        return self._inner.attribute(dialog, house, nodes)

    def word_likeness(self, words: Sequence[str], caption_words: Sequence[str]) -> NDArray[np.floating] | None:
        return self._inner.word_likeness(words, caption_words)

    @property
    def _inner(self) -> BaseLocator:
        """The agent if it is one of ours. A user's object may use the same names for other things."""
        return self.agent if isinstance(self.agent, BaseLocator) else BaseLocator()


class ScoringLocator(LocatorWrapper):
    """A Locator that listens to every round, and then guesses from `scores(dialog, house)`.

    Wrap an object that has `scores`, or subclass this class and override `scores` or
    `probabilities`. Single, batched and vector play all give the same guess.

    Args:
        scorer: An object whose `scores(dialog, house)` returns one logit per node. Its `reset`,
            `probabilities`, `counts`, `description` and `costly` are used if it has them.

    Attributes:
        decoding: How probabilities become a guess. The default is the likeliest node.
    """

    decoding = Decoding()

    def __init__(self, scorer: Any = None) -> None:
        super().__init__(scorer)

    def scores(self, dialog: Dialog, house: House) -> ArrayLike:
        """Return one logit per node. Minus infinity rules a node out."""
        if self.agent is None:
            raise InputError(f"{self._name} has no scores; override scores(dialog, house), or pass it a scorer")
        return self.agent.scores(dialog, house)

    def probabilities(self, dialog: Dialog, house: House) -> Probabilities:
        """Return one probability per node: the softmax of `scores`."""
        if callable(getattr(self.agent, "probabilities", None)):
            source = f"{self._name}.probabilities"
            return node_probabilities(self.agent.probabilities(as_dialog(dialog), house), house, source)
        return softmax(node_values(self.scores(as_dialog(dialog), house), house, f"{self._name}.scores"))

    def probabilities_batch(self, dialogs: Sequence[Dialog], house: House) -> Probabilities:
        """Return (dialogs, nodes). Every guess is made from these."""
        source = f"{self._name}.probabilities"
        return np.stack([node_probabilities(self.probabilities(dialog, house), house, source) for dialog in dialogs])

    def guess(self, dialogs: Sequence[Dialog], allowed: np.ndarray, house: House) -> Guesses:
        """Choose one node per dialog from those that `allowed`, (dialogs, nodes), marks."""
        probabilities = among(self.probabilities_batch(dialogs, house), allowed)
        gains = self.decoding.gains(probabilities, house)
        return Guesses(np.where(allowed, gains, -np.inf).argmax(axis=-1), probabilities)

    def act(self, obs: Observation, house: House) -> int | str:
        mask = obs["action_mask"]
        if mask[-1]:
            return len(mask) - 1
        return int(self.guess([obs["dialog"]], mask[None, : len(house)], house).actions[0])

    def act_batch(self, obs: Observation, houses: Sequence[House]) -> NDArray[np.int64]:
        if self._overrides("act"):
            return super().act_batch(obs, houses)
        masks = obs["action_mask"]
        actions = np.full(len(masks), masks.shape[1] - 1)
        guessing = masks[:, -1] == 0
        for number in np.unique(obs["house"][guessing]).tolist():
            envs, house = np.flatnonzero(guessing & (obs["house"] == number)), houses[number]
            actions[envs] = self.guess([obs["dialog"][env] for env in envs], masks[envs, : len(house)], house).actions
        return actions

    def play_whole_dialogs(self, obs: Observation, houses: Sequence[House]) -> Guesses:
        house = houses[obs["house"][0]]
        if self._overrides("act_batch"):
            return _play_in_a_batch(self, obs, houses)
        if self._overrides("act"):
            return super().play_whole_dialogs(obs, houses)
        allowed = obs["action_mask"][:, : len(house)]
        if not self._has_memory():
            return self.guess(obs["dialog"], allowed, house)
        each = []
        for dialog, row in zip(obs["dialog"], allowed, strict=True):
            self.reset()
            each.append(self.guess([dialog], row[None], house))
        return Guesses(*map(np.concatenate, zip(*each, strict=True)))

    @cached_property
    def plays_in_batches(self) -> bool:  # type: ignore[override]
        return self._overrides("act_batch") or not (self._overrides("act") or self._has_memory())

    @cached_property
    def batch_size(self) -> int:  # type: ignore[override]
        faster = self._overrides("act_batch") or self._overrides("probabilities_batch")
        return BATCH_SIZE if faster and self.plays_in_batches else 1

    def _has_memory(self) -> bool:
        if self._overrides("reset"):
            return True
        return self.agent._has_memory() if isinstance(self.agent, ScoringLocator) else hasattr(self.agent, "reset")

    @property
    def _name(self) -> str:
        return type(self if self.agent is None else self.agent).__name__

    def _overrides(self, method: str) -> bool:
        return getattr(type(self), method) is not getattr(ScoringLocator, method)


class _ActingLocator(LocatorWrapper):
    """A user's object that has `act`. Its other attributes can still be read."""

    costly: Any = _Forwarded(True)

    def __init__(self, agent: Any) -> None:
        super().__init__(agent)
        self.plays_in_batches = hasattr(agent, "act_batch")
        self.batch_size = BATCH_SIZE if self.plays_in_batches else 1

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(self.agent, name)

    def act(self, obs: Observation, house: House) -> int | str:
        return self.agent.act(obs, house)

    def act_batch(self, obs: Observation, houses: Sequence[House]) -> Any:
        if self.plays_in_batches:
            return self.agent.act_batch(obs, houses)
        return super().act_batch(obs, houses)

    def probabilities_batch(self, dialogs: Sequence[Dialog], house: House) -> Probabilities | None:
        if not hasattr(self.agent, "probabilities"):
            return None
        source = f"{type(self.agent).__name__}.probabilities"
        found = (self.agent.probabilities(as_dialog(dialog), house) for dialog in dialogs)
        return np.stack([node_probabilities(values, house, source) for values in found])

    def play_whole_dialogs(self, obs: Observation, houses: Sequence[House]) -> Guesses:
        if self.plays_in_batches:
            return _play_in_a_batch(self, obs, houses)
        return super().play_whole_dialogs(obs, houses)


def _play_in_a_batch(locator: BaseLocator, obs: Observation, houses: Sequence[House]) -> Guesses:
    actions, count = locator.act_batch(obs, houses), len(obs["dialog"])
    if np.shape(actions) != (count,):
        raise InputError(f"act_batch returned shape {np.shape(actions)}; return {count} actions, one per observation")
    return Guesses(actions, locator.probabilities_batch(obs["dialog"], houses[obs["house"][0]]))


def is_locator(agent: Any) -> bool:
    return callable(getattr(agent, "act", None)) or callable(getattr(agent, "scores", None))


def as_locator(agent: Any) -> BaseLocator:
    """Adapt any object that has `act(obs, house)` or `scores(dialog, house)`. A `BaseLocator` is returned as it is."""
    if isinstance(agent, type):
        raise InputError(f"pass a Locator, not its class: {agent.__name__}()")
    if isinstance(agent, BaseLocator):
        return agent
    if not is_locator(agent):
        raise InputError(f"{type(agent).__name__} is not a Locator; give it act(obs, house) or scores(dialog, house)")
    return _ActingLocator(agent) if callable(getattr(agent, "act", None)) else ScoringLocator(agent)


def as_scorer(agent: Any, purpose: str) -> ScoringLocator:
    """As `as_locator`, where `purpose` needs the guess to follow from scores."""
    locator = as_locator(agent)
    if not isinstance(locator, ScoringLocator):
        raise InputError(f"{purpose} needs a Locator with scores(dialog, house), and no act of its own")
    return locator
