"""A Locator for the live game that chooses what to ask."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from led_agents.decoding import Decoding
from led_agents.locators.adapting import LocatorWrapper, ScoringLocator, as_scorer
from led_agents.locators.contract import BATCH_SIZE, Guesses, Observation, Probabilities, as_dialog, unbatch
from led_agents.rehearsal.answers import POSITION, ROOM, STAY
from led_agents.rehearsal.belief import Belief, follow, holds_still, sentences
from led_agents.rehearsal.planning import Planner
from led_env import Dialog, House, InputError
from led_env.data.episodes import Target
from led_env.errors import choose
from led_env.observers.scripted import MOST_REQUESTS

OPENING = f"{STAY} {ROOM} {POSITION}"
SCORER_WEIGHT = 0.3  # the scorer reads the same replies, so most of its evidence is counted already
DOUBT = 0.005  # the chance that the rehearsal has ruled out the true node


class ActiveLocator(LocatorWrapper):
    """Says what best tells the likeliest nodes apart, and guesses when saying more would gain too little.

    Each message is three questions, or an order to walk to where it is easily found. It learns what
    to expect by rehearsing with a scripted Observer of its own, which reads the house's captions,
    objects and room labels. So it suits `ScriptedObserver` much better than a person or a language
    model. Of the real Observer it sees only the dialog, and it keeps nothing between games.

    Args:
        scorer: A Locator with scores, whose probabilities are combined with the rehearsal's.
        target: The environment's `target`: "current", where the Observer is, or "start", where it began.
        min_gain: It guesses once a message is expected to cut the error by fewer metres than this.
        messages: Say these in turn, in every round, instead of choosing.

    Attributes:
        decoding: How probabilities become a guess. The default is the node with the least expected error.
    """

    agent: ScoringLocator | None
    decoding = Decoding(exact=0.0, per_metre=1.0)

    def __init__(
        self,
        scorer: Any = None,
        target: Target = "current",
        min_gain: float = 0.1,
        messages: Sequence[str] | None = None,
    ) -> None:
        super().__init__(None if scorer is None else as_scorer(scorer, "ActiveLocator"))
        choose("target", target, {"current": None, "start": None})
        if not min_gain >= 0:
            raise InputError(f"min_gain is {min_gain}; give a number of metres, 0 or more")
        if messages is not None and (isinstance(messages, str) or not messages):
            raise InputError("messages must be a list of at least one message")
        self.target, self.min_gain, self.messages = target, min_gain, messages and tuple(messages)
        self.plays_in_batches = self.agent is None or self.agent.plays_in_batches
        self.batch_size = BATCH_SIZE if self.agent is None else self.agent.batch_size
        if self.agent is None:
            self.description, self.training_houses = "rehearsal with the scripted Observer", frozenset()

    def probabilities(self, dialog: Dialog, house: House) -> Probabilities:
        """Return one probability per node, that it is the target."""
        return self.probabilities_batch([dialog], house)[0]

    def probabilities_batch(self, dialogs: Sequence[Dialog], house: House) -> Probabilities:
        return np.stack([probabilities for _, probabilities in self._beliefs(dialogs, house)])

    def act(self, obs: Observation, house: House) -> int | str:
        return self._act_in_house([obs], house)[0]

    def act_batch(self, obs: Observation, houses: Sequence[House]) -> tuple[int | str, ...]:
        rows = unbatch(obs)
        actions: dict[int, int | str] = {}
        for number in np.unique(obs["house"]).tolist():
            envs = np.flatnonzero(obs["house"] == number).tolist()
            actions.update(zip(envs, self._act_in_house([rows[env] for env in envs], houses[number]), strict=True))
        return tuple(actions[env] for env in range(len(rows)))

    def play_whole_dialogs(self, obs: Observation, houses: Sequence[House]) -> Guesses:
        house = houses[obs["house"][0]]
        if not self.plays_in_batches:
            return super().play_whole_dialogs(obs, houses)
        probabilities = self.probabilities_batch(obs["dialog"], house)
        return Guesses(
            [self._guess(*row, house) for row in zip(probabilities, obs["action_mask"], strict=True)], probabilities
        )

    def _act_in_house(self, observations: Sequence[Observation], house: House) -> list[int | str]:
        ready = [self._ready_message(obs) for obs in observations]
        open_ = [obs for obs, message in zip(observations, ready, strict=True) if message is None]
        beliefs = self._beliefs([obs["dialog"] for obs in open_], house)
        decided = (self._decide(obs, house, *belief) for obs, belief in zip(open_, beliefs, strict=True))
        return [next(decided) if message is None else message for message in ready]

    def _ready_message(self, obs: Observation) -> str | None:
        """What it says whatever it believes."""
        if not obs["action_mask"][-1]:
            return None
        if self.messages:
            return self.messages[len(obs["dialog"]) // 2 % len(self.messages)]
        return None if obs["dialog"] else OPENING

    def _decide(self, obs: Observation, house: House, belief: Belief, probabilities: np.ndarray) -> int | str:
        guess, sent = self._guess(probabilities, obs["action_mask"], house), obs["dialog"][::2]
        error_m = house.distances[guess] @ probabilities
        if not obs["action_mask"][-1] or error_m < self.min_gain:
            return guess
        planner, first = Planner(house, belief), [] if holds_still(sent) else [STAY]
        asked = {sentence for message in sent for sentence in sentences(message)}
        requests, gain_m = planner.best_questions(MOST_REQUESTS - len(first), asked)
        requests = first + requests
        if self.target == "current" and (order := planner.best_order()).gain_m > gain_m:
            requests, gain_m = order
        return " ".join(requests) if requests and min(gain_m, error_m) >= self.min_gain else guess

    def _guess(self, probabilities: np.ndarray, mask: np.ndarray, house: House) -> int:
        return int(np.where(mask[: len(house)], self.decoding.gains(probabilities, house), -np.inf).argmax())

    def _beliefs(self, dialogs: Sequence[Dialog], house: House) -> list[tuple[Belief, np.ndarray]]:
        """For each dialog: the rehearsal's belief combined with the scorer's, and the probabilities of the target."""
        dialogs = [as_dialog(dialog) for dialog in dialogs]
        scored = np.full((len(dialogs), len(house)), 1 / len(house))
        spoken = [row for row, dialog in enumerate(dialogs) if dialog]
        if self.agent is not None and spoken:
            scored[spoken] *= DOUBT
            scored[spoken] += (1 - DOUBT) * self.agent.probabilities_batch([dialogs[row] for row in spoken], house)
        found = []
        for dialog, chances in zip(dialogs, scored, strict=True):
            weights, heard = follow(dialog, house)
            factors = (chances**SCORER_WEIGHT).tolist()
            belief = Belief({key: weight * factors[key[1].node] for key, weight in weights.items()}, heard)
            found.append((belief, (1 - DOUBT) * belief.over_nodes(house, self.target == "start") + DOUBT * chances))
        return found
