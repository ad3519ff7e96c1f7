"""What an Observer would say and do at each node, learned by questioning a private scripted one."""

import re
from collections import Counter
from functools import lru_cache
from random import Random

import numpy as np

from led_env import House
from led_env.game.live import Game, Settings
from led_env.observers import ScriptedObserver
from led_env.observers.lexicon import mentions

TRIALS = 12  # for each node
SMOOTHING = 0.5  # in trials
TRUST = 0.6  # a reply's words are not independent, so their evidence is discounted


def cues(reply: str) -> set[str]:
    """What a reply tells, whichever synonyms it uses."""
    named = {cue for name, colour in mentions(reply) for cue in (name, f"{colour} {name}" if colour else name)}
    return named | set(re.findall(r"\b(?:yes|no|not|couldn|up|down)\b", reply.lower()))


class AnswerModel:
    """For one message in one house: where the Observer ends up, and a naive Bayes model of its reply."""

    def __init__(self, house: House, message: str) -> None:
        nodes, observer, settings = len(house), ScriptedObserver(), Settings()
        random = Random(f"rehearsal {message}")
        ends, replies = [], []
        for start in np.repeat(np.arange(nodes), TRIALS).tolist():
            observer.reset(random.getrandbits(64))
            game = Game("rehearsal", house, start, settings)
            game.ask(message)
            game.hear(observer)
            ends.append(game.node)
            replies.append(cues(game.dialog[-1]))
        self._columns = {cue: column for column, cue in enumerate(sorted(set().union(*replies)))}
        self.ends = np.reshape(ends, (nodes, TRIALS))
        self._said = np.array([self._vector(reply) for reply in replies], dtype=np.int8)

        self.moves = np.zeros((nodes, nodes), dtype=np.float32)
        np.add.at(self.moves, (np.arange(nodes)[:, None], self.ends), 1 / TRIALS)
        self.stays = bool(np.trace(self.moves) > nodes - 0.01)
        self._counts = np.zeros((nodes, len(self._columns)), dtype=np.float32)
        np.add.at(self._counts, ends, self._said.astype(np.float32))
        self._arrivals = np.bincount(ends, minlength=nodes).astype(np.float32)[:, None]
        self._usual = (self._said.sum(axis=0) + 0.5) / (len(ends) + 1)
        chance = self._chance(self._counts, self._arrivals)
        self._odds, self._silence = np.log(chance / (1 - chance)), np.log1p(-chance).sum(axis=1)

    def _vector(self, said: set[str]) -> np.ndarray:
        vector = np.zeros(len(self._columns), dtype=np.float32)
        vector[[self._columns[cue] for cue in said if cue in self._columns]] = 1
        return vector

    def _chance(self, counts: np.ndarray, arrivals: np.ndarray) -> np.ndarray:
        return (counts + SMOOTHING * self._usual) / (arrivals + SMOOTHING)

    def likelihood(self, reply: str) -> np.ndarray:
        """Of a reply, for each node that the Observer may now be at, up to a factor."""
        return _weights(self._odds @ self._vector(cues(reply)) + self._silence)

    def rehearsed(self, starts: np.ndarray, trials: np.ndarray) -> np.ndarray:
        """The likelihoods of some of the rehearsal's own replies, each judged as if it were new."""
        said, ends = self._said[starts * TRIALS + trials], self.ends[starts, trials]
        logs = said @ self._odds.T + self._silence
        chance = self._chance(self._counts[ends] - said, self._arrivals[ends] - 1)
        logs[np.arange(len(ends)), ends] = np.log(np.where(said, chance, 1 - chance)).sum(axis=1)
        return _weights(logs)


def _weights(logs: np.ndarray) -> np.ndarray:
    return np.exp(TRUST * np.maximum(logs - logs.max(axis=-1, keepdims=True), -40))


@lru_cache(maxsize=192)
def answer_model(house: House, message: str) -> AnswerModel:
    return AnswerModel(house, message)


@lru_cache(maxsize=32)
def common_things(house: House) -> Counter[str]:
    """At how many nodes each thing or room is named, overhead captions aside."""
    return Counter(
        name
        for captions in house.captions or ()
        for name in sorted({found.name for seen in captions if seen.elevation <= 0 for found in mentions(seen.text)})
    )
