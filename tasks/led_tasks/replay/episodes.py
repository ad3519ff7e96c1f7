"""An episode, and a Locator's play of it, as the scripts of the replay page and the report read them."""

from collections.abc import Mapping, Sequence
from typing import Any

from led_agents.evidence import find_evidence
from led_agents.locators.contract import BaseLocator
from led_env import House
from led_env.pictures import Scene
from led_env.text import printable
from led_tasks.evaluation.metrics import Result
from led_tasks.web.outcomes import EvidenceByNode, likeliest_first, outcome_data


def episode_data(episode_id: str, house: int, scenes: Sequence[Scene], plays: list[dict[str, Any]]) -> dict[str, Any]:
    """`house` is a position among the page's houses. Each round's dialog and walk begin those of the last."""
    return {
        "id": printable(episode_id),
        "house": house,
        "dialog": [printable(message) for message in scenes[-1].dialog],
        "walk": list(scenes[-1].walk),
        "rounds": [{"heard": len(scene.dialog), "walked": len(scene.walk), "truth": scene.truth} for scene in scenes],
        "plays": plays,
    }


def play_data(outcomes: Mapping[int, dict[str, Any]]) -> dict[str, Any]:
    """`outcomes` are by round, from 1. The last is the one that was scored, and any other may be missing."""
    return {"scored": max(outcomes), "outcomes": outcomes}


def round_data(scene: Scene, result: Result | None, evidence: EvidenceByNode | None = None) -> dict[str, Any]:
    """The outcome of one round, with what only `result` knows."""
    outcome = outcome_data(scene, evidence)
    if result is None:
        return outcome
    if result.true_rank:
        outcome["truthRank"] = result.true_rank
    if scene.belief is None and result.candidates:
        outcome |= _saved_belief(scene.house, result)
    if result.viewpoint_id is None:
        outcome |= {"forfeit": printable(result.forfeit or "the reason was not saved"), "error": result.error_m}
    if result.transcript:
        outcome["transcript"] = [
            {"role": printable(message["role"]), "text": "\n".join(map(printable, message["content"].split("\n")))}
            for message in result.transcript
        ]
    return outcome


def explain(locator: BaseLocator | None, scene: Scene) -> EvidenceByNode:
    """The evidence for a scene's guess and truth. A costly Locator is never called."""
    if locator is None or locator.costly or scene.belief is None:
        return {}
    nodes = [node for node in dict.fromkeys([scene.guess, scene.truth]) if node is not None]
    own = scene.belief if scene.belief.all() else None  # a known floor has put zeros in the Locator's probabilities
    return dict(zip(nodes, find_evidence(locator, scene.dialog, scene.house, nodes, probabilities=own), strict=True))


def _saved_belief(house: House, result: Result) -> dict[str, Any]:
    """A results file keeps only the probabilities of the likeliest nodes, the guess and the truth."""
    assert result.candidates
    pairs = [
        *result.candidates,
        (result.viewpoint_id, result.guess_probability),
        (result.true_viewpoint_id, result.true_probability),
    ]
    known = {house.node(viewpoint): chance for viewpoint, chance in pairs if viewpoint and chance is not None}
    hedged = result.guess_probability is not None and result.guess_probability < result.candidates[0][1]
    return {
        "belief": {"likely": likeliest_first(known), "rest": result.candidates[-1][1]},
        "expectedError": result.expected_error_m,
        "reason": "The guess is not the likeliest node." if hedged else None,
    }
