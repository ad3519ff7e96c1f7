"""Wrappers: numeric observations for reinforcement learning, and recording what was played."""

from led_env.wrappers.flat import NODE_FEATURES, FlatObservation
from led_env.wrappers.recording import RecordEpisodes

__all__ = ["NODE_FEATURES", "FlatObservation", "RecordEpisodes"]
