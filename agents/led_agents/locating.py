"""From a description or a dialog to a place, with the reasons."""

import os
from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np

from led_agents.decoding import NEAR_M
from led_agents.evidence import Evidence, find_evidence
from led_agents.loading import load_locator
from led_agents.locators.adapting import as_locator
from led_agents.locators.contract import BaseLocator, Probabilities, as_dialog, batch
from led_env import Dialog, House, InputError
from led_env.data.episodes import check_dialog
from led_env.envs.locator_spaces import action_mask, observation

OPENING_QUESTION = "Where are you?"


class Candidate(msgspec.Struct, frozen=True):
    """A node where the Observer may be.

    Attributes:
        viewpoint_id: The node's id.
        node: Its index in the house.
        probability: From 0 to 1, or None if the Locator gives no probabilities.
        floor: Counted from 0, the lowest.
        room: The kind of room, if the data names it.
        evidence: The words that count most for this node, strongest first.
    """

    viewpoint_id: str
    node: int
    probability: float | None
    floor: int
    room: str | None
    evidence: tuple[Evidence, ...]


class Location(msgspec.Struct, frozen=True):
    """What `locate` found.

    Attributes:
        house_id: The house that was searched.
        dialog: The dialog as the Locator read it. The spans of the evidence point into it.
        guess: The viewpoint id of the Locator's answer.
        reason: Why the guess is not the likeliest node, or None if it is.
        guessed: The guess in full. It may be missing from `candidates`.
        candidates: The likeliest nodes, in order. If the Locator gives no probabilities, only the guess.
        probabilities: One per node, or None.
    """

    house_id: str
    dialog: Dialog
    guess: str
    reason: str | None
    guessed: Candidate
    candidates: tuple[Candidate, ...]
    probabilities: tuple[float, ...] | None


def locate(messages: str | Sequence[str], house: House, locator: Any = "general", top: int = 5) -> Location:
    """Find where in `house` the Observer is, and say why.

    Args:
        messages: One message is the Observer's description of the place. Several messages are a
            dialog, in which the Locator speaks first.
        house: The house to search.
        locator: Any Locator, or a name for `load_locator`. A name is loaded on every call, so load
            the Locator once yourself to ask many times.
        top: How many of the likeliest nodes to return.
    """
    if not isinstance(house, House):
        raise InputError(f"locate(messages, house) needs a House as its second argument, not {house!r:.60}")
    if top < 1:
        raise InputError(f"top is the number of nodes to return; give 1 or more, not {top}")
    given = as_dialog([messages] if isinstance(messages, str) else messages)
    if not any(message.strip() for message in given):
        raise InputError('there is no text to locate from; describe the place, as in "I am by the fridge"')
    dialog = (OPENING_QUESTION, *given) if len(given) == 1 else given
    check_dialog(dialog, "locate")
    locator = as_locator(load_locator(locator) if isinstance(locator, str | os.PathLike) else locator)

    guess, probabilities = _ask(locator, dialog, house)
    likeliest = [guess]
    if probabilities is not None:
        likeliest = sorted(range(len(house)), key=lambda node: (-probabilities[node], node != guess))[:top]
    nodes = list(dict.fromkeys([*likeliest, guess]))
    added = len(dialog) - len(given)
    found = find_evidence(locator, dialog, house, nodes, first_message=added, probabilities=probabilities)
    candidates = {
        node: Candidate(
            house.viewpoint_ids[node],
            node,
            None if probabilities is None else float(probabilities[node]),
            int(house.floors[node]),
            house.rooms[node] if house.rooms else None,
            evidence,
        )
        for node, evidence in zip(nodes, found, strict=True)
    }
    return Location(
        house.id,
        dialog,
        house.viewpoint_ids[guess],
        None if probabilities is None else why_not_likeliest(guess, probabilities, house),
        candidates[guess],
        tuple(candidates[node] for node in likeliest),
        None if probabilities is None else tuple(probabilities.tolist()),
    )


def why_not_likeliest(guess: int, probabilities: Probabilities, house: House) -> str | None:
    """A sentence on why `guess` was chosen over the likeliest node, or None if no node is likelier."""
    likeliest = int(np.argmax(probabilities))
    if probabilities[guess] >= probabilities[likeliest]:
        return None
    distances = house.distances[[guess, likeliest]]
    errors, chances = distances @ probabilities, (distances <= NEAR_M) @ probabilities
    advantages = []
    if errors[0] < errors[1]:
        advantages.append(f"its expected error is {errors[0]:.2f} m against {errors[1]:.2f} m")
    if chances[0] > chances[1]:
        advantages.append(f"its chance of being within {NEAR_M:g} m is {chances[0]:.1%} against {chances[1]:.1%}")
    opening = "The guess is not the likeliest node"
    if not advantages:
        return f"{opening}, because this Locator chooses by a rule of its own."
    return f"{opening}, because it is nearer to the other likely nodes: {', and '.join(advantages)}."


def _ask(locator: BaseLocator, dialog: Dialog, house: House) -> tuple[int, Probabilities | None]:
    """The guess that the Locator would make in an evaluation, and its probabilities."""
    obs = observation(dialog, action_mask(house, len(house), may_listen=False), 0)
    (action,), probabilities = locator.play_whole_dialogs(batch([obs]), [house])
    if not (isinstance(action, int | np.integer) and 0 <= action < len(house)):
        raise InputError(f"the Locator answered {action!r:.60}, which is not a node of house {house.id}")
    return int(action), None if probabilities is None else probabilities[0]
