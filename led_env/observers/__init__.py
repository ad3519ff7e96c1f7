"""Observers: who walks through the house and answers."""

from led_env.observers.perception import Noise
from led_env.observers.scripted import ScriptedObserver
from led_env.observers.view import Exit, Nearby, Observer, View

__all__ = ["Exit", "Nearby", "Noise", "Observer", "ScriptedObserver", "View"]
