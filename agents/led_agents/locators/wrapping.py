"""The options that change how a loaded Locator plays."""

from typing import Any

from led_agents.locators.adapting import as_locator, as_scorer
from led_agents.locators.contract import BaseLocator
from led_agents.locators.stopping import StopWhenSure


def wrap_locator(
    locator: Any, shortlister: Any = None, shortlist_size: int = 16, stop_within: float | None = None
) -> BaseLocator:
    """`locator` with a shortlist from `shortlister`, and with a stopping rule, where those are given."""
    wrapped = as_locator(locator)
    if shortlister is not None:
        wrapped = wrapped.shortlisted_by(as_scorer(shortlister, "--shortlist"), shortlist_size)
    return wrapped if stop_within is None else StopWhenSure(as_scorer(wrapped, "--stop-within"), stop_within)
