"""Locators, their networks and node features. Torch is imported only when a network is loaded."""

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
