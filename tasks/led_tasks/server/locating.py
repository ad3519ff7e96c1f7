"""The answer to the Locate view."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from led_agents.locating import locate
from led_agents.locators.contract import BaseLocator
from led_env.pictures import Scene
from led_tasks.web.outcomes import outcome_data


def located(locator: BaseLocator, messages: Sequence[str], scene: Scene) -> dict[str, Any]:
    """The Locator's guess, belief and evidence in the house of `scene`, and its error if the scene has a truth."""
    found = locate(messages, scene.house, locator)
    if found.probabilities is None:
        return outcome_data(replace(scene, guess=found.guessed.node))
    evidence = {candidate.node: candidate.evidence for candidate in (*found.candidates, found.guessed)}
    return outcome_data(replace(scene, guess=found.guessed.node, belief=np.array(found.probabilities)), evidence)
