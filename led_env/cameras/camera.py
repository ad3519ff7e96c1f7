"""The `Camera` protocol, and the standard sets of views."""

import math
from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from led_env.errors import InputError
from led_env.houses.house import House
from led_env.houses.scenery import CAPTION_HEADINGS

Direction = tuple[float, float]  # heading and elevation, in radians

# The 36 views of every published feature file, in their order.
PANORAMA = tuple((math.radians(30 * (view % 12)), math.radians(30 * (view // 12 - 1))) for view in range(36))


class Camera(Protocol):
    """Any object with this method.

    It may add `render_many(house, node, directions)`, to make several views in one batch, and
    `vfov`, its vertical field of view in radians, which places detected regions (default 60 degrees).
    """

    def render(self, house: House, node: int, heading: float, elevation: float) -> NDArray[np.uint8]:
        """An RGB picture, (height, width, 3). Heading is clockwise from +y, elevation upward."""


def check_lens(width: int, height: int, vfov: float) -> None:
    if min(width, height) < 1:
        raise InputError(f"a view of {width} x {height} pixels is empty; give a width and a height of 1 or more")
    if not 0 < vfov < math.pi:
        raise InputError(f"vfov is {vfov}; give it in radians, between 0 and pi, as in math.radians(60)")


def render_many(camera: Camera, house: House, node: int, directions: Sequence[Direction]) -> NDArray[np.uint8]:
    """One picture per direction, (directions, height, width, 3), in one batch if the camera can do that."""
    if hasattr(camera, "render_many"):
        return camera.render_many(house, node, directions)
    return np.stack([camera.render(house, node, *direction) for direction in directions])


def look_around(camera: Camera, house: House, node: int) -> NDArray[np.uint8]:
    """Eight level views, clockwise from +y."""
    return render_many(camera, house, node, [(heading, 0.0) for heading in CAPTION_HEADINGS])
