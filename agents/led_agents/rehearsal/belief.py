"""Where the Observer began and where it is, given the dialog."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from led_agents.rehearsal.answers import (
    FEW_TRIALS,
    OPENING_TRIALS,
    POSITION,
    ROOM,
    STAY,
    Spot,
    answers,
    asks_of,
    is_order,
    spots_at,
    walks,
)
from led_agents.rehearsal.cues import Cue, Report, cues, is_about_position, report_of
from led_env import Dialog, House
from led_env.observers.requests import Ask
from led_env.observers.scripted import MOST_REQUESTS

CANDIDATES = 64  # the spots that are rehearsed thoroughly; the others are ruled out
NEGLIGIBLE = 1e-4  # of the likeliest candidate's weight
TRUST = 0.6  # the cues of a reply are not independent, so their evidence is discounted
UNSEEN = 0.3  # how many times a cue that never came up in a rehearsal is taken to have come up
VOLUNTEERED = {ROOM: 0.15, POSITION: 0.3}  # the Observer adds some of these answers unasked

Weights = dict[tuple[int, Spot], float]  # by the start, and the spot where the Observer is now


class Belief(NamedTuple):
    """The weights of the candidates, and the cues that have been counted in them."""

    weights: Weights
    heard: frozenset[Cue]

    def over_spots(self) -> dict[Spot, float]:
        """Probabilities, the highest first."""
        totals, whole = defaultdict[Spot, float](float), sum(self.weights.values())
        for (_, spot), weight in self.weights.items():
            totals[spot] += weight / whole
        return dict(sorted(totals.items(), key=lambda pair: -pair[1]))

    def over_nodes(self, house: House, of_start: bool) -> np.ndarray:
        nodes = [start if of_start else spot.node for start, spot in self.weights]
        totals = np.bincount(nodes, list(self.weights.values()), len(house))
        return totals / totals.sum()


def follow(dialog: Dialog, house: House) -> Belief:
    """Take each round in turn: first where the Observer may have walked, and then how well its reply fits there."""
    weights = {(node, spot): chance for node in range(len(house)) for spot, chance in spots_at(house, node).items()}
    belief = Belief(weights, frozenset())
    for number, (message, reply) in enumerate(zip(dialog[::2], dialog[1::2], strict=False)):
        if not holds_still(dialog[: 2 * number + 1 : 2]):
            belief = _after_walking(belief, house, message, report_of(reply))
        questions = [text for text in sentences(message)[:MOST_REQUESTS] if text != STAY and not is_order(text)]
        asked, said = VOLUNTEERED | dict.fromkeys(questions, 1.0), cues(reply) - belief.heard
        if len(belief.over_spots()) > CANDIDATES:
            kept = set(list(_after_hearing(belief, house, asked, said, rough=True).over_spots())[:CANDIDATES])
            belief = belief._replace(weights={key: weight for key, weight in belief.weights.items() if key[1] in kept})
        belief = _after_hearing(belief, house, asked, said, rough=False)
    return belief


def sentences(message: str) -> list[str]:
    return [sentence.strip() for sentence in re.findall(r"[^.?!]+[.?!]*", message) if sentence.strip()]


def holds_still(messages: Sequence[str]) -> bool:
    """Whether the Observer has been told to stay, and has not been sent anywhere since."""
    for message in reversed(messages):
        if is_order(message):
            return False
        if Ask.STAY in asks_of(message):
            return True
    return False


def _after_walking(belief: Belief, house: House, message: str, report: Report) -> Belief:
    arrivals, moved = defaultdict[tuple[int, int], float](float), defaultdict[tuple[int, Spot], float](float)
    for (start, spot), weight in belief.weights.items():
        # A rehearsal misses rare outcomes, so neither staying nor a single step is ruled out.
        moved[start, spot] += 0.01 * weight
        for neighbour in house.neighbours[spot.node]:
            arrivals[start, neighbour] += 0.003 * weight
        for (end, rehearsed), chance in walks(house, message, spot.node).items():
            share = weight * chance * (1 if rehearsed == report else 0.2)
            if end == spot.node:
                moved[start, spot] += share
            else:
                arrivals[start, end] += share
    for (start, node), weight in arrivals.items():
        for spot, chance in spots_at(house, node).items():
            moved[start, spot] += weight * chance
    elsewhere = is_order(message) or report == "moved"
    return Belief(moved, frozenset(cue for cue in belief.heard if not (elsewhere and is_about_position(cue))))


def _after_hearing(belief: Belief, house: House, asked: dict[str, float], said: frozenset[Cue], rough: bool) -> Belief:
    """Weigh each candidate by the chance of these cues and no others. Those heard before tell nothing either way."""
    vantages, rows = np.unique([spot.vantage for _, spot in belief.weights], return_inverse=True)
    columns = sorted(said) + sorted(belief.heard)
    rates, totals = np.zeros((len(vantages), len(columns))), np.zeros(len(vantages))
    for request, share in asked.items():
        tables = [answers(house, request, node, rough) for node in vantages.tolist()]
        rates += share * np.array([[table.rates.get(cue, 0.0) for cue in columns] for table in tables])
        totals += share * np.array([table.total for table in tables])
    unseen = UNSEEN / (FEW_TRIALS if rough else OPENING_TRIALS)
    fits = np.log1p(-np.exp(-rates[:, : len(said)] - unseen)).sum(axis=1) - (totals - rates.sum(axis=1))
    logs = np.log(list(belief.weights.values())) + TRUST * fits[rows]
    weights = zip(belief.weights, np.exp(logs - logs.max()).tolist(), strict=True)
    return Belief({key: weight for key, weight in weights if rough or weight > NEGLIGIBLE}, belief.heard | said)
