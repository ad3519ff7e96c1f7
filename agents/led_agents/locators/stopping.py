"""A rule for when to stop listening."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from led_agents.locators.decoding import among
from led_agents.locators.scoring import Observation, ScoringLocator
from led_env import Dialog, House


class StopWhenSure(ScoringLocator):
    """Guesses as soon as the guess of `locator` has an expected error of at most `metres`."""

    def __init__(self, locator: ScoringLocator, metres: float) -> None:
        super().__init__(locator)
        self.decoding, self.metres = locator.decoding, metres

    @property
    def counts(self) -> Any:
        return getattr(self.scorer, "counts", {})

    def probabilities_batch(self, dialogs: Sequence[Dialog], house: House) -> np.ndarray:
        return self.scorer.probabilities_batch(dialogs, house)

    def act(self, obs: Observation, house: House) -> int:
        mask = obs["action_mask"]
        belief = among(self.probabilities(obs["dialog"], house), mask[: len(house)])
        guess = int(self.scorer.choose(belief[None], mask[None, : len(house)], house)[0])
        return len(mask) - 1 if mask[-1] and house.distances[guess] @ belief > self.metres else guess
