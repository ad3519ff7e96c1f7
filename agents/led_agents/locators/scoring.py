"""What a Locator is, and how one is made from scores."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from led_agents.locators.decoding import Decoding, among, softmax
from led_env import Dialog, House, InputError

Observation = dict[str, Any]


class Locator(Protocol):
    """Any object with `act`. Evaluation and pictures also use these, when it has them:

    - `reset()`, called before each episode.
    - `act_batch(obs, houses)`, for a vector environment's observation and its `houses`.
    - `probabilities(dialog, house)`, one a node.
    - `counts`, a mapping of events (such as dialogs cut short) to how often they happened.
    - `description`, which reports print.
    """

    def act(self, obs: Observation, house: House) -> int | str:
        """A node to guess, the mask's last index to listen, or, in a live game, a message."""


class ScoringLocator:
    """Hears all there is to hear, then guesses by `scores(dialog, house)`: a logit a node.

    Wrap an object that has `scores`, or subclass this and override it.
    """

    decoding = Decoding()

    def __init__(self, scorer: Any = None) -> None:
        self.scorer = scorer

    def reset(self) -> None:
        if hasattr(getattr(self, "scorer", None), "reset"):
            self.scorer.reset()

    def scores(self, dialog: Dialog, house: House) -> ArrayLike:
        return self.scorer.scores(dialog, house)

    def probabilities_batch(self, dialogs: Sequence[Dialog], house: House) -> NDArray[np.float64]:
        """(dialogs, nodes)."""
        owner = getattr(self, "scorer", None) or self
        source = f"{type(owner).__name__}.scores"
        return softmax(np.stack([node_values(self.scores(dialog, house), house, source) for dialog in dialogs]))

    def probabilities(self, dialog: Dialog, house: House) -> NDArray[np.float64]:
        return self.probabilities_batch([dialog], house)[0]

    def choose(self, probabilities: np.ndarray, allowed: np.ndarray, house: House) -> NDArray[np.int64]:
        """A node for each row of `probabilities`, from those `allowed`."""
        gains = self.decoding.gains(among(probabilities, allowed), house)
        return np.where(allowed, gains, -np.inf).argmax(axis=-1)

    def act(self, obs: Observation, house: House) -> int | str:
        mask = obs["action_mask"]
        if mask[-1]:
            return len(mask) - 1
        return int(self.choose(self.probabilities(obs["dialog"], house)[None], mask[None, : len(house)], house)[0])

    def act_batch(self, obs: Observation, houses: Sequence[House]) -> NDArray[np.int64]:
        masks = obs["action_mask"]
        if not only_scores(self):
            rows = [{key: column[row] for key, column in obs.items()} for row in range(len(masks))]
            return np.array([self.act(row, houses[row["house"]]) for row in rows])
        actions = np.full(len(masks), masks.shape[1] - 1)
        guessing = masks[:, -1] == 0
        for number in np.unique(obs["house"][guessing]).tolist():
            envs, house = np.flatnonzero(guessing & (obs["house"] == number)), houses[number]
            probabilities = self.probabilities_batch([obs["dialog"][env] for env in envs], house)
            actions[envs] = self.choose(probabilities, masks[envs, : len(house)], house)
        return actions


def only_scores(locator: Any) -> bool:
    """Whether a Locator's guesses follow from its probabilities, with no `act` of its own."""
    return getattr(type(locator), "act", None) is ScoringLocator.act


def node_values(values: Any, house: House, source: str) -> NDArray[np.float64]:
    """What a user's method returned, checked to be a number a node. -inf rules a node out."""
    where = f"{source} in house {house.id}"
    try:
        array = np.asarray(values.tolist() if hasattr(values, "detach") else values, dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError(f"{where} returned a {type(values).__name__}; return a number a node") from None
    if array.shape != (len(house),):
        raise InputError(f"{where} returned shape {array.shape}; return {len(house)} numbers, one a node")
    if not np.isfinite(array.max()):
        raise InputError(f"{where} returned NaN or infinity; return finite numbers")
    return array


def beliefs(locator: Any, dialogs: Sequence[Dialog], house: House) -> NDArray[np.float64] | None:
    """A Locator's probabilities, (dialogs, nodes), or None if it gives none."""
    if isinstance(locator, ScoringLocator):
        return locator.probabilities_batch(dialogs, house)
    if not hasattr(locator, "probabilities"):
        return None
    source = f"{type(locator).__name__}.probabilities"
    found = np.stack([node_values(locator.probabilities(dialog, house), house, source) for dialog in dialogs])
    if found.min() < 0 or not np.allclose(found.sum(axis=1), 1, atol=1e-3):
        raise InputError(f"{source} in house {house.id} must be 0 or more, and sum to 1")
    return found


def as_locator(agent: Any) -> Locator:
    """`agent` itself if it can act; else wrapped, if it can score."""
    if callable(getattr(agent, "act", None)):
        return agent
    if callable(getattr(agent, "scores", None)):
        return ScoringLocator(agent)
    raise InputError(f"{type(agent).__name__} is no Locator; give it act(obs, house) or scores(dialog, house)")
