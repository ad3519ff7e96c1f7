"""Wrappers: numeric forms of the environments for reinforcement learning, and recording what was played."""

from led_env.wrappers.flat import NODE_FEATURES, FlatObservation
from led_env.wrappers.question_menu import QuestionMenu
from led_env.wrappers.recording import RecordEpisodes
from led_env.wrappers.reply_menu import ReplyMenu

__all__ = ["NODE_FEATURES", "FlatObservation", "QuestionMenu", "RecordEpisodes", "ReplyMenu"]
