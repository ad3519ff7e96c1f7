"""Locators for the live game, who choose what to say."""

import numpy as np

from led_agents.locators.adapting import ScoringLocator
from led_agents.locators.answers import TRIALS, AnswerModel, answer_model, common_things
from led_agents.locators.contract import Observation
from led_env import Dialog, House
from led_env.data.episodes import Target
from led_env.envs.live_base import FIXED_QUESTIONS
from led_env.observers.lexicon import THINGS, mentions
from led_env.observers.perception import BACKGROUND

_ALWAYS = (
    "What room are you in?",
    "What do you see?",
    "What are you next to?",
    "What room are you in? What do you see? What are you next to?",
    "Leave the room. What do you see? What are you next to?",
)
_LANDMARKS = 8
_IMAGINED = 48  # replies, for each message that is weighed
_SCORER_WEIGHT = 0.4  # the scorer reads the same replies, so its evidence is partly counted already


class ActiveLocator:
    """Says what it expects to cut its error most, and guesses once that gain is under `min_gain` metres.

    Its belief is over pairs of nodes, where the Observer began and where it is, so it follows moves
    for either `target`. It knows what replies to expect from rehearsing with a scripted Observer of
    its own, and sees nothing of the real one but the dialog. With `messages`, it says those instead.
    """

    def __init__(
        self,
        scorer: ScoringLocator | None = None,
        target: Target = "current",
        min_gain: float = 0.1,
        messages: tuple[str, ...] | None = None,
    ) -> None:
        self.scorer, self.target, self.min_gain, self.messages = scorer, target, min_gain, messages

    def probabilities(self, dialog: Dialog, house: House) -> np.ndarray:
        return self._about_target(self._belief(dialog, house)).sum(axis=1)

    def act(self, obs: Observation, house: House) -> int | str:
        dialog, may_ask = obs["dialog"], obs["action_mask"][-1]
        if may_ask and self.messages:
            return self.messages[len(dialog) // 2 % len(self.messages)]
        belief = self._belief(dialog, house)
        errors = self._about_target(belief).sum(axis=1) @ house.distances
        if may_ask:
            after = {
                message: self._error_after(answer_model(house, message), belief, house)
                for message in _repertoire(house)
                if message not in dialog[::2]
            }
            best = min(after, key=after.__getitem__, default=None)
            if best is not None and errors.min() - after[best] >= self.min_gain:
                return best
        return int(errors.argmin())

    def _belief(self, dialog: Dialog, house: House) -> np.ndarray:
        """Probabilities of (start, current node). When only the current node counts, starts are one row."""
        belief = np.eye(len(house)) if self.target == "start" else np.ones((1, len(house)))
        for message, reply in zip(dialog[::2], dialog[1::2], strict=False):
            model = answer_model(house, message)
            belief = _moved(belief, model) * model.likelihood(reply)
            belief /= belief.sum()
        if self.scorer is not None and dialog:
            belief = belief * (self.scorer.probabilities(dialog, house) + 1e-9) ** _SCORER_WEIGHT
        return belief / belief.sum()

    def _about_target(self, belief: np.ndarray) -> np.ndarray:
        """Probabilities of (target, current node)."""
        return belief if self.target == "start" else np.diag(belief[0])

    def _error_after(self, model: AnswerModel, belief: np.ndarray, house: House) -> float:
        """The expected error of the best guess after one more reply."""
        quantiles = (np.arange(_IMAGINED) + 0.5) / _IMAGINED
        starts = np.searchsorted(np.cumsum(belief.sum(axis=0)), quantiles)
        likelihoods = model.rehearsed(starts, np.arange(_IMAGINED) % TRIALS)
        posteriors = likelihoods @ self._about_target(_moved(belief, model)).T
        return float(((posteriors @ house.distances).min(axis=1) / posteriors.sum(axis=1)).mean())


def _moved(belief: np.ndarray, model: AnswerModel) -> np.ndarray:
    # A rehearsal misses rare outcomes, so staying put is never ruled out.
    return belief if model.stays else 0.99 * (belief @ model.moves) + 0.01 * belief


def _landmarks(house: House) -> list[str]:
    """Things, those first that are in sight of about a fifth of the nodes."""
    counts = common_things(house)
    things = [name for name in counts if name in THINGS and name not in BACKGROUND]
    return sorted(things, key=lambda name: abs(counts[name] / len(house) - 0.2))


def _repertoire(house: House) -> list[str]:
    landmarks = _landmarks(house)[:_LANDMARKS]
    orders = [f"Go to the {name}. What do you see? What are you next to?" for name in landmarks[:4]]
    questions = [f"What do you see? Is there a {name}? What color is the floor?" for name in landmarks[4:]]
    return [*_ALWAYS, *orders, *questions]


class LandmarkLocator:
    """A baseline: asks where the Observer is, sends it to the rarest thing that it named, and asks again."""

    def __init__(self, scorer: ScoringLocator) -> None:
        self.scorer = scorer

    def act(self, obs: Observation, house: House) -> int | str:
        dialog = obs["dialog"]
        if obs["action_mask"][-1] and len(dialog) == 2:
            counts = common_things(house)
            named = [found.name for found in mentions(dialog[1]) if found.name in THINGS and counts[found.name]]
            return f"Go to the {min(named, key=counts.__getitem__)}." if named else FIXED_QUESTIONS[1]
        return self.scorer.act(obs, house)
