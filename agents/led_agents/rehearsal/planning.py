"""Choosing the message after which the expected loss is least. A wrong guess loses its error plus `MISS_M`.

Questions can reveal only the Observer's vantage. A loss remains if several nodes share that vantage,
and only a walk to a place that has fewer such neighbours can lower it.
"""

from collections import defaultdict
from collections.abc import Container
from itertools import islice
from typing import NamedTuple

import numpy as np

from led_agents.rehearsal.answers import POSITION, ROOM, Spot, answers, spots_at, walks
from led_agents.rehearsal.belief import TRUST, Belief
from led_agents.rehearsal.cues import Cue
from led_env import House

RIVALS = 4  # vantages that questions try to tell apart
STARTS = 6  # nodes from which orders are rehearsed
THINGS = 3
MISS_M = 3.0
UNRESOLVED = 0.25  # the share of the doubt about the vantage that the reply to an order leaves
NEXT_ROOM = "What is in the next room?"
QUESTIONS = ("What do you see?", "What are you next to?", NEXT_ROOM, "What is on the wall?", "Are you in the corner?")
QUESTIONS_ABOUT_A_THING = ("Where is the {}?", "What is next to the {}?")
ORDERS = (
    "Leave the room.",
    "Go upstairs.",
    "Go downstairs.",
    "Go to the corner.",
    "Go to the closet.",
    "Go to the bathroom.",
    "Go to the hallway.",
    "Go to the door.",
)


class Plan(NamedTuple):
    requests: list[str]
    gain_m: float  # how much it is expected to lower the loss


class Planner:
    """Weighs questions and orders for one belief."""

    def __init__(self, house: House, belief: Belief) -> None:
        self._house, self._heard, self._spots = house, belief.heard, belief.over_spots()
        self._loss, self._least_loss = self._losses(self._spots)
        rivals = self._likeliest("vantage", RIVALS)
        self._rivals, self._weights = list(rivals), np.array(list(rivals.values()))
        # Two vantages are confused about as often as their answers overlap. This weighs each pair.
        self._pairs = np.sqrt(np.outer(self._weights, self._weights)) * self._loss_matrix(self._rivals)

    def best_questions(self, count: int, asked: Container[str]) -> Plan:
        """Choose `count` questions that are not in `asked`, each as the best addition to those before it."""
        about_things = (form.format(thing) for thing in self._telling_things() for form in QUESTIONS_ABOUT_A_THING)
        overlaps = {text: self._overlap(text) for text in (*QUESTIONS, *about_things) if text not in asked}
        chosen: list[str] = []
        confusion = self._pairs
        while overlaps and len(chosen) < count:
            chosen.append(min(overlaps, key=lambda text: (confusion * overlaps[text]).sum()))
            confusion = confusion * overlaps.pop(chosen[-1])
        resolved = 1 - confusion.sum() / (self._pairs.sum() + 1e-9)
        return Plan(chosen, float(resolved * (self._loss - self._least_loss)))

    def best_order(self) -> Plan:
        """Choose the order that leads to where the Observer is most easily found."""
        goals = [*self._most_named(NEXT_ROOM, "beyond"), *self._most_named(POSITION, "stands at")]
        orders = dict.fromkeys([*ORDERS, *(f"Go to the {goal}." for goal in goals)])
        return max((self._outcome([order, ROOM, POSITION]) for order in orders), key=lambda plan: plan.gain_m)

    def _outcome(self, requests: list[str]) -> Plan:
        starts = self._likeliest("node", STARTS)
        ends, stays = defaultdict[Spot, float](float), defaultdict[int, float](float)
        for start, weight in starts.items():
            for (end, _), chance in walks(self._house, " ".join(requests), start).items():
                if end == start:
                    stays[start] += chance
                    continue
                for spot, share in spots_at(self._house, end).items():
                    ends[spot] += weight * chance * share
        for spot, weight in self._spots.items():
            ends[spot] += weight * stays.get(spot.node, spot.node not in starts)
        loss, least = self._losses(ends)
        return Plan(requests, self._loss - least - UNRESOLVED * min(loss - least, 2 * MISS_M))

    def _likeliest(self, part: str, count: int) -> dict[int, float]:
        """The probabilities of the likeliest values of a spot's "node" or "vantage"."""
        totals = defaultdict[int, float](float)
        for spot, weight in self._spots.items():
            totals[getattr(spot, part)] += weight
        return dict(islice(sorted(totals.items(), key=lambda pair: -pair[1]), count))

    def _loss_matrix(self, nodes: list[int]) -> np.ndarray:
        metres = self._house.distances[np.ix_(nodes, nodes)]
        return metres + MISS_M * (metres > 0)

    def _losses(self, spots: dict[Spot, float]) -> tuple[float, float]:
        """The expected loss of the best guess: as things stand, and if the vantage were known."""
        (nodes, columns), (_, rows) = (np.unique(part, return_inverse=True) for part in zip(*spots, strict=True))
        weights = np.zeros((rows.max() + 1, len(nodes)))  # (vantages, nodes)
        weights[rows, columns] = list(spots.values())
        by_guess = weights @ self._loss_matrix(nodes.tolist())
        return float(by_guess.sum(axis=0).min()), float(by_guess.min(axis=1).sum())

    def _rates(self, request: str) -> list[dict[Cue, float]]:
        return [answers(self._house, request, vantage, False).rates for vantage in self._rivals]

    def _rates_by_name(self, request: str, detail: str) -> dict[str, np.ndarray]:
        rates: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(self._rivals)))
        for column, table in enumerate(self._rates(request)):
            for cue, rate in table.items():
                if cue[0] and cue[1] == detail:
                    rates[cue[0]][column] = rate
        return rates

    def _most_named(self, request: str, detail: str) -> list[str]:
        rates = self._rates_by_name(request, detail)
        return sorted(rates, key=lambda name: -rates[name] @ self._weights)[:THINGS]

    def _telling_things(self) -> list[str]:
        """The things that the Observer names more often from some of the vantages than from others."""
        roots = {name: np.sqrt(rates) for name, rates in self._rates_by_name(ROOM, "").items()}
        spread = {name: (self._pairs * np.subtract.outer(root, root) ** 2).sum() for name, root in roots.items()}
        return sorted(spread, key=lambda name: -spread[name])[:THINGS]

    def _overlap(self, request: str) -> np.ndarray:
        """For each pair of vantages, the Bhattacharyya coefficient of their answers: 1 if alike, 0 if never alike."""
        tables = self._rates(request)
        new = [cue for cue in dict.fromkeys(cue for rates in tables for cue in rates) if cue not in self._heard]
        absent = np.exp(-np.array([[rates.get(cue, 0.0) for cue in new] for rates in tables]))
        yes, no = np.sqrt(1 - absent), np.sqrt(absent)
        return (yes[:, None] * yes + no[:, None] * no).prod(axis=2) ** TRUST
