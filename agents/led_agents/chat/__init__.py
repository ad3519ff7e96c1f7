"""A language model as the Locator or the Observer, and the clients that reach one."""

from led_agents.chat.client import EndpointError, OpenAIChat
from led_agents.chat.local import TransformersChat
from led_agents.chat.locator import ChatLocator
from led_agents.chat.messages import picture_part
from led_agents.chat.observer import ChatObserver

__all__ = ["ChatLocator", "ChatObserver", "EndpointError", "OpenAIChat", "TransformersChat", "picture_part"]
