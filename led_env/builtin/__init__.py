"""Generated houses and dialogs, so that everything runs without Matterport's data."""

from led_env.builtin.games import simulate
from led_env.builtin.generated import Generated
from led_env.builtin.layout import generate_house
from led_env.builtin.splits import Builtin

__all__ = ["Builtin", "Generated", "generate_house", "simulate"]
