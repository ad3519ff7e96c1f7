"""Choosing the message that leaves the least confusion between the likeliest spots.

Two spots are confused about as often as their answers overlap. The confusion of a belief is the sum
of that overlap over all pairs, weighted by the spots' probabilities and by the distance between them.
"""

from collections import defaultdict
from collections.abc import Container
from itertools import islice
from typing import NamedTuple

import numpy as np

from led_agents.rehearsal.answers import POSITION, ROOM, answers, deciding_nodes, walks
from led_agents.rehearsal.belief import TRUST, Belief
from led_agents.rehearsal.cues import Cue
from led_env import House

RIVALS = 6  # spots
THINGS = 3
MISS_M = 1.0  # added to the distance between two nodes, so that close ones are worth telling apart too
ALIKE_M = 5.0  # after a walk, the overlap of two nodes' answers falls off over about this distance
NEXT_ROOM = "What is in the next room?"
QUESTIONS = (
    "What do you see?",
    "What are you next to?",
    NEXT_ROOM,
    "What is on the wall?",
    "Which floor are you on?",
    "Are you in the corner?",
    "Are you in the doorway?",
)
QUESTIONS_ABOUT_A_THING = ("Where is the {}?", "What is next to the {}?")
ORDERS = ("Leave the room.", "Go to the corner.", "Go to the middle of the room.")


class Plan(NamedTuple):
    requests: list[str]
    remaining: float  # the share of the confusion that is expected to remain after the reply


class Planner:
    """Weighs questions and orders for one belief."""

    def __init__(self, house: House, belief: Belief) -> None:
        self._house, self._heard, self._all = house, belief.heard, belief.over_spots()
        self._spots = list(islice(self._all, RIVALS))
        self._weights = np.array([self._all[spot] for spot in self._spots])
        self._confusion = self._confusion_of([spot.node for spot in self._spots], self._weights)

    def best_questions(self, count: int, asked: Container[str]) -> Plan:
        """Choose `count` questions that are not in `asked`, each as the best addition to those before it."""
        about_things = (form.format(thing) for thing in self._telling_things() for form in QUESTIONS_ABOUT_A_THING)
        overlaps = {text: self._overlap(text) for text in (*QUESTIONS, *about_things) if text not in asked}
        chosen: list[str] = []
        confusion = self._confusion
        while overlaps and len(chosen) < count:
            chosen.append(min(overlaps, key=lambda text: (confusion * overlaps[text]).sum()))
            confusion = confusion * overlaps.pop(chosen[-1])
        return Plan(chosen, float(confusion.sum() / (self._confusion.sum() + 1e-9)))

    def best_order(self) -> Plan:
        """Choose the order after which the Observer is most surely at one node, or else at nodes far apart."""
        starts: dict[int, float] = defaultdict(float)
        for spot, weight in zip(self._spots, self._weights.tolist(), strict=True):
            starts[spot.node] += weight
        before = self._confusion_of(list(starts), np.array(list(starts.values()))).sum() + 1e-9
        goals = [*self._most_named(NEXT_ROOM, "beyond"), *self._most_named(POSITION, "stands at")]
        plans = []
        for order in (*ORDERS, *(f"Go to the {goal}." for goal in goals)):
            requests, ends = [order, ROOM, POSITION], defaultdict[int, float](float)
            for start, weight in starts.items():
                for (end, _), chance in walks(self._house, " ".join(requests), start).items():
                    ends[end] += weight * chance
            overlap = np.exp(-self._house.distances[np.ix_(list(ends), list(ends))] / ALIKE_M)
            after = self._confusion_of(list(ends), np.array(list(ends.values()))) * overlap
            plans.append(Plan(requests, float(after.sum() / before)))
        return min(plans, key=lambda plan: plan.remaining)

    def _confusion_of(self, nodes: list[int], weights: np.ndarray) -> np.ndarray:
        metres = self._house.distances[np.ix_(nodes, nodes)]
        return np.sqrt(np.outer(weights, weights)) * (metres + MISS_M) * (metres > 0)

    def _rates(self, request: str) -> list[dict[Cue, float]]:
        return [answers(self._house, request, node, False).rates for node in deciding_nodes(request, self._spots)]

    def _rates_by_name(self, request: str, detail: str) -> dict[str, np.ndarray]:
        rates: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(self._spots)))
        for column, table in enumerate(self._rates(request)):
            for cue, rate in table.items():
                if cue[0] and cue[1] == detail:
                    rates[cue[0]][column] = rate
        return rates

    def _most_named(self, request: str, detail: str) -> list[str]:
        rates = self._rates_by_name(request, detail)
        return sorted(rates, key=lambda name: -rates[name] @ self._weights)[:THINGS]

    def _telling_things(self) -> list[str]:
        """The things that the Observer names more often at some of the spots than at others."""
        roots = {name: np.sqrt(rates) for name, rates in self._rates_by_name(ROOM, "").items()}
        spread = {name: (self._confusion * np.subtract.outer(root, root) ** 2).sum() for name, root in roots.items()}
        return sorted(spread, key=lambda name: -spread[name])[:THINGS]

    def _overlap(self, request: str) -> np.ndarray:
        """For each pair of spots, the Bhattacharyya coefficient of their answers: 1 if alike, 0 if never alike."""
        tables = self._rates(request)
        new = [cue for cue in dict.fromkeys(cue for rates in tables for cue in rates) if cue not in self._heard]
        absent = np.exp(-np.array([[rates.get(cue, 0.0) for cue in new] for rates in tables]))
        yes, no = np.sqrt(1 - absent), np.sqrt(absent)
        return (yes[:, None] * yes + no[:, None] * no).prod(axis=2) ** TRUST
