"""A simple baseline for the live game."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from led_agents.locators.adapting import LocatorWrapper, ScoringLocator, as_scorer
from led_agents.locators.contract import Guesses, Observation, Probabilities, unbatch
from led_agents.rehearsal.cues import cues
from led_env import Dialog, House
from led_env.game.landmarks import landmarks


class LandmarkLocator(LocatorWrapper):
    """Asks the fixed questions, but in round 2 sends the Observer to the rarest thing that it has named.

    Args:
        scorer: A Locator with scores, which makes the guess.
    """

    agent: ScoringLocator

    def __init__(self, scorer: Any) -> None:
        super().__init__(as_scorer(scorer, "the landmark policy"))
        self.plays_in_batches, self.batch_size = self.agent.plays_in_batches, self.agent.batch_size

    def act(self, obs: Observation, house: House) -> int | str:
        return _order(obs, house) or self.agent.act(obs, house)

    def act_batch(self, obs: Observation, houses: Sequence[House]) -> tuple[int | str, ...]:
        pairs = zip(unbatch(obs), self.agent.act_batch(obs, houses), strict=True)
        return tuple(_order(row, houses[row["house"]]) or action for row, action in pairs)

    def probabilities_batch(self, dialogs: Sequence[Dialog], house: House) -> Probabilities:
        return self.agent.probabilities_batch(dialogs, house)

    def play_whole_dialogs(self, obs: Observation, houses: Sequence[House]) -> Guesses:
        return self.agent.play_whole_dialogs(obs, houses)


def _order(obs: Observation, house: House) -> str | None:
    if not (obs["action_mask"][-1] and len(obs["dialog"]) == 2):
        return None
    marks, named = landmarks(house), {name for name, detail in cues(obs["dialog"][1]) if not detail}
    rarest_first = np.argsort(marks.seen.sum(axis=1), kind="stable").tolist()
    rows = [row for row in rarest_first if marks.names[row] in named and not marks.is_room[row]]
    return f"Go to the {marks.names[rows[0]]}." if rows else None
