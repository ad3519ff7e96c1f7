"""Copies of an agent, so that episodes played at the same time share no memory."""

import copy
from contextlib import suppress
from pickle import PicklingError
from typing import Any, TypeVar

from led_agents.locators.adapting import LocatorWrapper

Agent = TypeVar("Agent")
_NOT_COPYABLE = (TypeError, RuntimeError, PicklingError)


def copy_for_worker(agent: Agent) -> Agent:
    """A deep copy of a Locator or an Observer. Attributes that cannot be copied, such as a client, are shared.

    A class can decide for itself what is shared by defining `__deepcopy__`.
    """
    with suppress(*_NOT_COPYABLE):
        return copy.deepcopy(agent)
    twin = copy.copy(agent)
    copied: dict[int, Any] = {id(agent): twin}
    for name, value in vars(agent).items():
        if isinstance(agent, LocatorWrapper) and value is agent.agent:
            vars(twin)[name] = copy_for_worker(value)
            continue
        with suppress(*_NOT_COPYABLE):
            attempt = dict(copied)  # a failed attempt leaves half-made copies in its memo
            vars(twin)[name] = copy.deepcopy(value, attempt)
            copied = attempt
    return twin
