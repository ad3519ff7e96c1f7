"""Where the Observer began and where it is, given the dialog."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence, Set
from typing import NamedTuple

import numpy as np

from led_agents.rehearsal.answers import FEW_TRIALS, OPENING_TRIALS, POSITION, ROOM, STAY, WALKS, answers, walks
from led_agents.rehearsal.cues import Cue, cues, says_it_moved
from led_env import Dialog, House
from led_env.observers import requests
from led_env.observers.scripted import MOST_REQUESTS

CANDIDATES = 24  # the nodes that are rehearsed thoroughly; the others are ruled out
NEGLIGIBLE = 1e-4  # of the likeliest candidate's weight
TRUST = 0.6  # the cues of a reply are not independent, so their evidence is discounted
UNSEEN = 0.3  # how many times a cue that never came up in a rehearsal is taken to have come up
VOLUNTEERED = {ROOM: 0.15, POSITION: 0.3}  # the Observer adds some of these answers unasked


class Belief(NamedTuple):
    """The weight of each likely pair of (start, current node), and the cues that have been counted."""

    weights: dict[tuple[int, int], float]
    heard: frozenset[Cue]

    def over_nodes(self, house: House, of_start: bool = False) -> np.ndarray:
        nodes = [pair[0 if of_start else 1] for pair in self.weights]
        totals = np.bincount(nodes, list(self.weights.values()), len(house))
        return totals / totals.sum()


def follow(dialog: Dialog, house: House) -> Belief:
    """The belief after each round in turn: first where the Observer may have walked, then how well its reply fits."""
    weights, heard = {(node, node): 1.0 for node in range(len(house))}, frozenset[Cue]()
    for number, (message, reply) in enumerate(zip(dialog[::2], dialog[1::2], strict=False)):
        if not holds_still(dialog[: 2 * number + 1 : 2]):
            weights = _after_walking(weights, house, message, says_it_moved(reply))
        said = cues(reply) - heard
        asked = VOLUNTEERED | {request: 1.0 for request in sentences(message)[:MOST_REQUESTS] if request != STAY}
        if len({node for _, node in weights}) > CANDIDATES:
            kept = _likeliest_nodes(_after_hearing(weights, house, asked, said, heard, rough=True))
            weights = {pair: weight for pair, weight in weights.items() if pair[1] in kept}
        weights = _after_hearing(weights, house, asked, said, heard, rough=False)
        weights = {pair: weight for pair, weight in weights.items() if weight > NEGLIGIBLE}
        heard |= said
    return Belief(weights, heard)


def sentences(message: str) -> list[str]:
    return [sentence.strip() for sentence in re.findall(r"[^.?!]+[.?!]*", message) if sentence.strip()]


def holds_still(messages: Sequence[str]) -> bool:
    """Whether the Observer has been told to stay, and has not been sent anywhere since."""
    for message in reversed(messages):
        asks = {request.ask for request in requests.understand(message)}
        if asks & requests.WALKS:
            return False
        if requests.Ask.STAY in asks:
            return True
    return False


def _after_walking(
    weights: dict[tuple[int, int], float], house: House, message: str, said_so: bool
) -> dict[tuple[int, int], float]:
    moved: dict[tuple[int, int], float] = defaultdict(float)
    for (start, node), weight in weights.items():
        # A rehearsal misses rare outcomes, so neither staying nor a single step is ruled out.
        moved[start, node] += 0.01 * weight
        for neighbour in house.neighbours[node]:
            moved[start, neighbour] += 0.003 * weight
        for end, spoke_of_it in walks(house, message, node):
            moved[start, end] += weight / WALKS * (1 if spoke_of_it == said_so else 0.3)
    return moved


def _after_hearing(
    weights: dict[tuple[int, int], float],
    house: House,
    asked: dict[str, float],
    said: Set[Cue],
    heard: Set[Cue],
    rough: bool,
) -> dict[tuple[int, int], float]:
    """The new weights, of which the largest is 1."""
    ordered, old = sorted(said), sorted(heard)  # sums must not depend on the order of a set
    fits = {node: _fit(house, node, asked, ordered, old, rough) for node in {node for _, node in weights}}
    logs = {pair: math.log(weight) + TRUST * fits[pair[1]] for pair, weight in weights.items()}
    best = max(logs.values())
    return {pair: math.exp(log - best) for pair, log in logs.items()}


def _fit(house: House, node: int, asked: dict[str, float], said: list[Cue], heard: list[Cue], rough: bool) -> float:
    """The log-likelihood of these cues and no others. Cues that were heard before tell nothing either way."""
    tables = [(answers(house, request, node, rough), share) for request, share in asked.items()]
    fit = -sum(share * (table.total - sum(table.rates.get(cue, 0) for cue in heard)) for table, share in tables)
    unseen = UNSEEN / (FEW_TRIALS if rough else OPENING_TRIALS)
    for cue in said:
        rate = sum(share * table.rates.get(cue, 0) for table, share in tables)
        fit += rate + math.log(1 - math.exp(-rate - unseen))
    return fit


def _likeliest_nodes(weights: dict[tuple[int, int], float]) -> set[int]:
    totals: dict[int, float] = defaultdict(float)
    for (_, node), weight in weights.items():
        totals[node] += weight
    return set(sorted(totals, key=totals.__getitem__, reverse=True)[:CANDIDATES])
