"""Observers: who walks through the house and answers."""

from led_env.observers.scripted import ScriptedObserver
from led_env.observers.view import Exit, Observer, View

__all__ = ["Exit", "Observer", "ScriptedObserver", "View"]
