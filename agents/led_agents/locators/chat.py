"""Moved to `led_agents.chat`."""

from led_agents.chat.places import summary

__all__ = ["summary"]
