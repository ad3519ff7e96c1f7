"""Choosing the requests whose answers best tell the likeliest nodes apart."""

from collections import defaultdict
from collections.abc import Container, Set
from typing import NamedTuple

import numpy as np

from led_agents.rehearsal.answers import POSITION, ROOM, answers
from led_agents.rehearsal.belief import TRUST
from led_agents.rehearsal.cues import Cue
from led_env import House

RIVALS = 4  # nodes
THINGS = 5
MISS_M = 1.0  # added to every distance, so that close nodes are worth telling apart too
GENERAL = (
    "What do you see?",
    "What are you next to?",
    "What is in the next room?",
    "What is on the wall?",
    "Which floor are you on?",
    "Are you in the corner?",
    "Are you in the middle of the room?",
    "Are you in the doorway?",
)
ABOUT_A_THING = ("Where is the {}?", "What is next to the {}?", "How many {} do you see?")


class Plan(NamedTuple):
    requests: list[str]
    remaining: float  # the share of the expected error that is likely to remain after their answers


def plan(house: House, belief: np.ndarray, heard: Set[Cue], asked: Container[str], count: int) -> Plan:
    """Choose `count` requests, one after another, that are not in `asked`.

    Two nodes are confused about as often as their answers overlap, so each request is the one that
    most lowers the overlap of all pairs, weighted by the nodes' probabilities and their distance.
    """
    nodes = np.argsort(-belief, kind="stable")[:RIVALS]
    nodes = nodes[belief[nodes] >= 0.01 * belief[nodes[1]]]
    weights = belief[nodes]
    confusion = np.triu(np.sqrt(np.outer(weights, weights)) * (house.distances[np.ix_(nodes, nodes)] + MISS_M), 1)
    things = _telling_things(house, nodes.tolist(), weights)
    repertoire = [*GENERAL, *(form.format(thing) for thing in things for form in ABOUT_A_THING)]
    overlaps = {
        request: _overlap(house, request, nodes.tolist(), heard) for request in repertoire if request not in asked
    }
    chosen: list[str] = []
    before = confusion.sum()
    while overlaps and len(chosen) < count:
        chosen.append(min(overlaps, key=lambda request: (confusion * overlaps[request]).sum()))
        confusion = confusion * overlaps.pop(chosen[-1])
    return Plan(chosen, float(confusion.sum() / before))


def _telling_things(house: House, nodes: list[int], weights: np.ndarray) -> list[str]:
    """The things that the Observer names more often at some of the nodes than at others."""
    rates: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(nodes)))
    for column, node in enumerate(nodes):
        for request in (ROOM, POSITION):
            for (name, detail), rate in answers(house, request, node, False).rates.items():
                if name and not detail:
                    rates[name][column] += rate
    pairs = np.sqrt(np.outer(weights, weights))
    spread = {name: (pairs * np.subtract.outer(found**0.5, found**0.5) ** 2).sum() for name, found in rates.items()}
    return sorted(spread, key=spread.__getitem__, reverse=True)[:THINGS]


def _overlap(house: House, request: str, nodes: list[int], heard: Set[Cue]) -> np.ndarray:
    """For each pair of nodes, the Bhattacharyya coefficient of their answers: 1 if alike, 0 if never alike."""
    tables = [answers(house, request, node, False).rates for node in nodes]
    new = [cue for cue in dict.fromkeys(cue for rates in tables for cue in rates) if cue not in heard]
    absent = np.exp(-np.array([[rates.get(cue, 0.0) for cue in new] for rates in tables]))
    yes, no = np.sqrt(1 - absent), np.sqrt(absent)
    return (yes[:, None] * yes + no[:, None] * no).prod(axis=2) ** TRUST
