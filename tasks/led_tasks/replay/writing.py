"""A replay as a file: a web page, a picture or an animation."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from led_agents.locators.contract import BaseLocator
from led_env.cameras import Camera
from led_env.errors import choose
from led_env.files import atomic
from led_env.pictures import Scene, draw
from led_tasks.evaluation.metrics import Result
from led_tasks.replay.gif import write_gif
from led_tasks.replay.page import write_page

_ROUND_MS, _LAST_MS = 2200, 4000


def writer_for(path: Path) -> Callable[..., None]:
    """`write_replay` for `path`. A suffix that names no kind of replay is refused now, before the work."""
    choose("kind of replay file", path.suffix.lower(), dict.fromkeys([".html", ".gif", ".png"]))
    return partial(write_replay, path)


def write_replay(
    path: Path,
    title: str,
    scenes: Sequence[Scene],
    camera: Camera | None = None,
    locator: BaseLocator | None = None,
    results: Sequence[Result] = (),
) -> None:
    """Write one scene per round. A .png shows the last. A page also has the evidence of `locator`, and `results`."""
    photos = (_photo(camera, scene) for scene in scenes)
    if path.suffix.lower() == ".html":
        write_page(path, title, scenes, photos, locator, results)
    elif path.suffix.lower() == ".gif":
        write_gif(path, map(draw, scenes, photos), [_ROUND_MS] * (len(scenes) - 1) + [_LAST_MS])
    else:
        with atomic(path) as scratch:
            draw(scenes[-1], _photo(camera, scenes[-1])).save(scratch)


def _photo(camera: Camera | None, scene: Scene) -> np.ndarray | None:
    """What the Observer sees, facing the way that it last walked."""
    walk = scene.walk or ([] if scene.truth is None else [scene.truth])
    if camera is None or not walk:
        return None
    east, north, _ = scene.house.positions[walk[-1]] - scene.house.positions[walk[-2:][0]]
    return camera.render(scene.house, walk[-1], math.atan2(east, north), 0.0)
