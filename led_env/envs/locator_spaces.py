"""What a Locator observes and may do, the same in every environment."""

import operator
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from led_env.data.episodes import Dialog
from led_env.envs.text_spaces import DialogSpace
from led_env.errors import InputError
from led_env.houses.house import House
from led_env.limits import MAX_HOUSES, MAX_ROUNDS

MATTERPORT_MAX_NODES = 345

Observation = dict[str, Any]


def observation_space(num_houses: int, max_nodes: int) -> spaces.Dict:
    """The space depends on `max_nodes` alone, so that environments of different splits can be mixed."""
    if not isinstance(max_nodes, int | np.integer) or max_nodes < 2:
        raise InputError(f"max_nodes is {max_nodes!r}; give a whole number, at least the size of the largest house")
    if num_houses > MAX_HOUSES:
        raise InputError(f"an environment takes up to {MAX_HOUSES} houses, not {num_houses}; choose some with houses=")
    return spaces.Dict(
        dialog=DialogSpace(),
        action_mask=spaces.MultiBinary(max_nodes + 1),
        house=spaces.Discrete(MAX_HOUSES),
        round=spaces.Discrete(MAX_ROUNDS + 1),
    )


def action_mask(house: House, max_nodes: int, may_listen: bool) -> NDArray[np.int8]:
    if len(house) > max_nodes:
        raise InputError(f"house {house.id} has {len(house)} nodes; make the environment with max_nodes={len(house)}")
    mask = np.zeros(max_nodes + 1, dtype=np.int8)
    mask[: len(house)] = 1
    mask[-1] = may_listen
    return mask


def observation(dialog: Dialog, mask: NDArray[np.int8], house_number: int) -> Observation:
    return {"dialog": dialog, "action_mask": mask, "house": house_number, "round": len(dialog) // 2}


def action_number(action: Any, last: int) -> int:
    """`action` as an int, having checked that it is in the action space."""
    try:
        number = operator.index(action)
    except TypeError:
        number = -1
    if not 0 <= number <= last:
        raise InputError(f"action {action!r} is outside the action space; give a whole number from 0 to {last}")
    return number
