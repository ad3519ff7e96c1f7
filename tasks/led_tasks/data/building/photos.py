"""The photos of a place: their captions, and the panorama that a Camera will read."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from led_agents.captioners import Captioner, Picture
from led_env import Caption
from led_env.cameras.camera import Direction
from led_env.cameras.cube import is_equirectangular, views_of_panorama
from led_env.cameras.photos import read_photo
from led_env.files import atomic
from led_tasks.data.building.places import Photo
from led_tasks.data.captioning import caption_views

_LONGEST_SIDE = 4096  # pixels that are read
_VIEW_SIDE = 768  # pixels that a captioner gets
_VIEW_ASPECT = 1.5


def is_panorama(photo: Photo) -> bool:
    """This reads the whole file, so a damaged one is found before any captioning."""
    return is_equirectangular(read_photo(photo.file, 256))


def caption_photo(captioner: Captioner, photo: Photo, directions: Sequence[Direction] | None) -> list[Caption]:
    """Captions of a panorama's views in `directions`, or of an ordinary picture if that is None."""
    picture = read_photo(photo.file, _LONGEST_SIDE)
    if directions is None:
        # A phone's sweep is too wide for one caption.
        parts = np.array_split(picture, max(1, round(picture.shape[1] / picture.shape[0] / _VIEW_ASPECT)), axis=1)
        return caption_views(captioner, list(map(_reduced, parts)), [(photo.heading, 0.0)] * len(parts))
    turned = [((heading + photo.heading) % math.tau, elevation) for heading, elevation in directions]
    return caption_views(captioner, list(views_of_panorama(picture, directions)), turned)


def save_panorama(photo: Photo, path: Path) -> None:
    """Write a copy whose centre looks along +y."""
    from PIL import Image

    picture = read_photo(photo.file, _LONGEST_SIDE)
    turned = np.roll(picture, round(picture.shape[1] * photo.heading / math.tau), axis=1)
    with atomic(path) as scratch:
        Image.fromarray(turned).save(scratch, quality=92)


def _reduced(picture: Picture) -> Picture:
    from PIL import Image

    image = Image.fromarray(picture)
    image.thumbnail((_VIEW_SIDE, _VIEW_SIDE))
    return np.asarray(image)
