"""Locators, their networks and node features. Torch is imported only when a network is loaded."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from led_agents.chat import ChatLocator, ChatObserver, OpenAIChat, TransformersChat
    from led_agents.checks import check_locator, check_observer
    from led_agents.evidence import Evidence, find_evidence
    from led_agents.loading import load_locator, load_observer
    from led_agents.locating import Candidate, Location, locate
    from led_agents.locators.active import ActiveLocator
    from led_agents.locators.adapting import ScoringLocator, as_locator
    from led_agents.locators.contract import Locator
    from led_agents.locators.stopping import StopWhenSure

__all__ = [
    "ActiveLocator",
    "Candidate",
    "ChatLocator",
    "ChatObserver",
    "Evidence",
    "Location",
    "Locator",
    "OpenAIChat",
    "ScoringLocator",
    "StopWhenSure",
    "TransformersChat",
    "as_locator",
    "check_locator",
    "check_observer",
    "find_evidence",
    "load_locator",
    "load_observer",
    "locate",
]

_MODULES = {
    "chat": ("ChatLocator", "ChatObserver", "OpenAIChat", "TransformersChat"),
    "checks": ("check_locator", "check_observer"),
    "evidence": ("Evidence", "find_evidence"),
    "loading": ("load_locator", "load_observer"),
    "locating": ("Candidate", "Location", "locate"),
    "locators.active": ("ActiveLocator",),
    "locators.adapting": ("ScoringLocator", "as_locator"),
    "locators.contract": ("Locator",),
    "locators.stopping": ("StopWhenSure",),
}


def __getattr__(name: str) -> Any:
    """Import a name on first use, so that a command does not wait for the agents that it does not use."""
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
