"""Locators, their networks and node features. Torch is imported only when a network is loaded."""

from led_agents.checks import check_locator, check_observer
from led_agents.loading import load_locator
from led_agents.locators.active import ActiveLocator
from led_agents.locators.adapting import ScoringLocator, as_locator
from led_agents.locators.chat import ChatLocator, ChatObserver, TransformersChat
from led_agents.locators.contract import Locator
from led_agents.locators.stopping import StopWhenSure

__all__ = [
    "ActiveLocator",
    "ChatLocator",
    "ChatObserver",
    "Locator",
    "ScoringLocator",
    "StopWhenSure",
    "TransformersChat",
    "as_locator",
    "check_locator",
    "check_observer",
    "load_locator",
]
