"""A replay as a file."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from led_env.cameras import Camera
from led_env.errors import choose
from led_env.files import atomic
from led_env.pictures import Scene, draw
from led_tasks.replay.page import write_replay

_ROUND_MS, _LAST_MS = 2200, 4000


def writer_for(path: Path) -> Callable[[str, Sequence[Scene], Camera | None], None]:
    writer = choose("kind of replay file", path.suffix.lower(), {".html": write_replay, ".gif": _gif, ".png": _png})
    return lambda title, scenes, camera: writer(path, title, scenes, list(map(partial(_photo, camera), scenes)))


def _photo(camera: Camera | None, scene: Scene) -> np.ndarray | None:
    """What the Observer sees, facing the way that it came."""
    if camera is None or not (walk := scene.walk or ([] if scene.truth is None else [scene.truth])):
        return None
    east, north, _ = scene.house.positions[walk[-1]] - scene.house.positions[walk[-2:][0]]
    return camera.render(scene.house, walk[-1], math.atan2(east, north), 0.0)


def _png(path: Path, title: str, scenes: Sequence[Scene], photos: Sequence[np.ndarray | None]) -> None:
    with atomic(path) as scratch:
        draw(scenes[-1], photos[-1]).save(scratch)


def _gif(path: Path, title: str, scenes: Sequence[Scene], photos: Sequence[np.ndarray | None]) -> None:
    first, *rest = map(draw, scenes, photos)
    with atomic(path) as scratch:
        first.save(scratch, save_all=True, append_images=rest, duration=[_ROUND_MS] * len(rest) + [_LAST_MS], loop=0)
