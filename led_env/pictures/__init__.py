"""Maps of a game, as pictures and as text."""

from led_env.pictures.raster import draw
from led_env.pictures.scene import Scene
from led_env.pictures.terminal import draw_text

__all__ = ["Scene", "draw", "draw_text"]
