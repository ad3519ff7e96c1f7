"""A rule for when to stop listening."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from led_agents.locators.adapting import ScoringLocator, as_scorer
from led_agents.locators.contract import Guesses, Observation, Probabilities
from led_env import Dialog, House, InputError


class StopWhenSure(ScoringLocator):
    """Guesses as soon as the guess of `locator` has an expected error of at most `metres`.

    Args:
        locator: A Locator with scores.
        metres: The greatest expected geodesic error at which to stop listening.
    """

    agent: ScoringLocator

    def __init__(self, locator: Any, metres: float) -> None:
        super().__init__(as_scorer(locator, "a stopping rule"))
        if not metres >= 0:
            raise InputError(f"a stopping rule needs 0 or more metres, not {metres}")
        self.decoding, self.metres = self.agent.decoding, metres
        self.plays_in_batches = not self.agent._has_memory()
        self.description = "; ".join(
            filter(None, [self.agent.description, f"stops at an expected error of {metres:g} m"])
        )

    def probabilities(self, dialog: Dialog, house: House) -> Probabilities:
        return self.agent.probabilities(dialog, house)

    def probabilities_batch(self, dialogs: Sequence[Dialog], house: House) -> Probabilities:
        return self.agent.probabilities_batch(dialogs, house)

    def guess(self, dialogs: Sequence[Dialog], allowed: np.ndarray, house: House) -> Guesses:
        return self.agent.guess(dialogs, allowed, house)

    def act(self, obs: Observation, house: House) -> int:
        mask = obs["action_mask"]
        (guess,), probabilities = self.guess([obs["dialog"]], mask[None, : len(house)], house)
        assert probabilities is not None
        unsure = house.distances[guess] @ probabilities[0] > self.metres
        return len(mask) - 1 if mask[-1] and unsure else int(guess)
