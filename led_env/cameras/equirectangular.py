"""Views cut from the panoramas that 360-degree cameras save."""

import re
from pathlib import Path
from urllib.parse import quote

from led_env.cameras.cube import CubeCamera
from led_env.errors import InputError
from led_env.houses.house import House

_SUFFIXES = (".jpg", ".jpeg", ".png", ".JPG", ".JPEG", ".PNG")


class EquirectangularCamera(CubeCamera):
    """A Camera that reads `<folder>/<house>/<viewpoint>.jpg`, or `.jpeg` or `.png`. It needs the extra `photos`.

    Each picture is twice as wide as it is high. Its centre looks along +y, unless the house's poses turn it.

    Args:
        folder: The folder that has one subfolder per house.
        width: The width of each view, in pixels.
        height: Its height, in pixels.
        vfov: Its vertical field of view, in radians.
    """

    def files(self, house: House, node: int) -> list[Path]:
        stem = file_stem(house.viewpoint_ids[node])
        files = [self.folder / house.id / f"{stem}{suffix}" for suffix in _SUFFIXES]
        for file in files:
            if file.is_file():
                return [file]
        raise InputError(f"{files[0]} is missing; add a panorama for viewpoint {house.viewpoint_ids[node]}")


def file_stem(viewpoint_id: str) -> str:
    """An id as part of a file's name. Characters that names cannot hold, such as a slash, are percent-encoded."""
    return re.sub(r'[%/\\:*?"<>|\x00-\x1f]', lambda found: quote(found.group(), safe=""), viewpoint_id)
