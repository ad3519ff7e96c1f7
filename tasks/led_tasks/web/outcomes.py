"""A guess, with the belief and the evidence behind it, as the scripts read them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from led_agents.evidence import Evidence
from led_agents.locating import why_not_likeliest
from led_env import House
from led_env.pictures import Scene
from led_env.text import printable

LEAST_PROBABILITY = 0.002  # nodes under this are left out, which keeps a report of thousands of episodes small
EvidenceByNode = Mapping[int, Sequence[Evidence]]


def outcome_data(scene: Scene, evidence: EvidenceByNode | None = None) -> dict[str, Any]:
    """What the Locator made of a scene. Whatever is not known is left out."""
    house, belief, guess, truth = scene.house, scene.belief, scene.guess, scene.truth
    outcome: dict[str, Any] = {"guess": guess, "error": scene.error, "path": scene.shortest_path}
    if belief is not None:
        outcome["belief"] = _belief(house, belief, [int(belief.argmax()), guess, truth])
        if guess is not None:
            outcome["reason"] = why_not_likeliest(guess, belief, house)
            outcome["expectedError"] = round(float(house.distances[guess] @ belief), 2)
    if evidence:
        outcome["evidence"] = {node: _evidence(house, node, found) for node, found in evidence.items()}
    return {key: value for key, value in outcome.items() if value is not None}


def likeliest_first(probabilities: Mapping[int, float]) -> list[tuple[int, float]]:
    ranked = sorted(probabilities.items(), key=lambda pair: -pair[1])
    return [(node, round(probability, 4)) for node, probability in ranked]


def _belief(house: House, belief: np.ndarray, always: Iterable[int | None]) -> dict[str, Any]:
    nodes = [*np.flatnonzero(belief >= LEAST_PROBABILITY).tolist(), *(node for node in always if node is not None)]
    return {
        "likely": likeliest_first(dict(zip(nodes, belief[nodes].tolist(), strict=True))),
        "rest": LEAST_PROBABILITY,
        "floors": np.bincount(house.floors, belief).round(3).tolist(),
    }


def _evidence(house: House, node: int, found: Sequence[Evidence]) -> list[dict[str, Any]]:
    return [
        {
            "word": printable(evidence.word),
            "weight": round(evidence.weight, 2),
            "caption": evidence.caption and printable(evidence.caption),
            "nearby": evidence.seen_from not in (None, house.viewpoint_ids[node]),
        }
        for evidence in found
    ]
