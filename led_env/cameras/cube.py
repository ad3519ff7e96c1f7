"""Views cut from the six faces of a cube, without OpenGL. Skyboxes and panoramas both become such faces."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from led_env.cameras.camera import Direction, check_lens
from led_env.cameras.photos import read_photo
from led_env.errors import InputError, import_extra
from led_env.files import PathLike
from led_env.houses.house import UPRIGHT, House

if TYPE_CHECKING:
    from PIL import Image

# For each face, the camera's axes that point rightward, downward and into it.
_X, _Y, _Z = np.eye(3, dtype=np.float32)
_FACES = np.array([(-_X, -_Z, -_Y), (-_X, _Y, -_Z), (_Z, _Y, -_X), (_X, _Y, _Z), (-_Z, _Y, _X), (-_X, _Z, _Y)])
_LARGEST_FACE = 1024  # pixels, as in Matterport's own skyboxes


class CubeCamera:
    """A Camera whose pictures come from files in a folder. A subclass says which files a node has."""

    def __init__(self, folder: PathLike, width: int = 640, height: int = 480, vfov: float = math.pi / 3) -> None:
        check_lens(width, height, vfov)
        self.folder, self.width, self.height, self.vfov = Path(folder).expanduser(), width, height, vfov

    def files(self, house: House, node: int) -> list[Path]:
        """The picture files of a node."""
        raise NotImplementedError

    def render(self, house: House, node: int, heading: float, elevation: float) -> NDArray[np.uint8]:
        """An RGB picture, (height, width, 3). Angles are radians: heading clockwise from +y, elevation upward."""
        return self.render_many(house, node, [(heading, elevation)])[0]

    def render_many(self, house: House, node: int, directions: Sequence[Direction]) -> NDArray[np.uint8]:
        """One picture per (heading, elevation): (directions, height, width, 3)."""
        faces = _read_faces(tuple((file, file.stat().st_mtime_ns) for file in self.files(house, node)))
        return _cut_views(faces, _rotation(house, node), directions, (self.width, self.height, self.vfov))


def views_of_panorama(panorama: NDArray[np.uint8], directions: Sequence[Direction]) -> NDArray[np.uint8]:
    """Views as a Camera gives them by default. Heading 0 is the centre of the equirectangular `panorama`."""
    return _cut_views(_padded(_faces_of_panorama(panorama)), UPRIGHT, directions, (640, 480, math.pi / 3))


def _cut_views(
    faces: Sequence[Image.Image], rotation: np.ndarray, directions: Sequence[Direction], lens: tuple[int, int, float]
) -> NDArray[np.uint8]:
    """`lens` is each view's width, height and vertical field of view."""
    from PIL import Image

    size, (x, y, vfov) = faces[0].width - 2, lens
    focal = y / 2 / math.tan(vfov / 2)
    to_ray = np.array([[1, 0, -x / 2], [0, 1, -y / 2], [0, 0, focal]])
    to_texel = np.array([[size / 2, 0, size / 2 + 1], [0, size / 2, size / 2 + 1], [0, 0, 1]])
    columns, rows = np.arange(x, dtype=np.float32) + 0.5, np.arange(y, dtype=np.float32)[:, None] + 0.5
    views = []
    for heading, elevation in directions:
        # A view of a flat face is a homography, which Pillow applies in C.
        to_face = _FACES @ rotation.T @ _axes(heading, elevation) @ to_ray
        depths = [a * columns + (b * rows + c) for a, b, c in to_face[:, 2].astype(np.float32)]
        deepest = np.maximum.reduce(depths)
        view = Image.new("RGB", (x, y))
        for face, matrix, depth in zip(faces, to_face, depths, strict=True):
            mask = Image.fromarray(depth == deepest)
            if box := mask.getbbox():
                warp = to_texel @ matrix @ np.array([[1, 0, box[0]], [0, 1, box[1]], [0, 0, 1]])
                part = mask.crop(box)
                coefficients = (warp / (warp[2, 2] or 1e-9)).ravel()[:8].tolist()
                view.paste(
                    face.transform(part.size, Image.Transform.PERSPECTIVE, coefficients, Image.Resampling.BILINEAR),
                    box,
                    part,
                )
        views.append(np.asarray(view))
    return np.stack(views)


def _rotation(house: House, node: int) -> NDArray[np.float64]:
    """People who know only a position write the identity, which would be a camera that looks straight up."""
    rotation = UPRIGHT if house.rotations is None else house.rotations[node]
    if (rotation == np.eye(3)).all():
        return UPRIGHT
    if not np.allclose(rotation @ rotation.T, np.eye(3), atol=0.05):
        raise InputError(
            f"house {house.id}: the pose of viewpoint {house.viewpoint_ids[node]} does not hold a rotation; "
            "correct it, or use zeros for an upright camera"
        )
    return rotation


def _axes(heading: float, elevation: float) -> NDArray[np.float64]:
    """Columns: the view's rightward, downward and forward directions in the house."""
    right = np.array([math.cos(heading), -math.sin(heading), 0])
    level = math.cos(elevation)
    forward = np.array([math.sin(heading) * level, math.cos(heading) * level, math.sin(elevation)])
    return np.stack([right, np.cross(forward, right), forward], axis=1)


@lru_cache(maxsize=4)
def _read_faces(files: tuple[tuple[Path, int], ...]) -> list[Image.Image]:
    """The six faces. The times in `files` key the cache, so that an edit is seen."""
    pictures = [read_photo(file) for file, _ in files]
    height, width, _ = pictures[0].shape
    if all(picture.shape == (height, 6 * height // len(files), 3) for picture in pictures):
        faces = np.hsplit(np.hstack(pictures), 6)
    elif len(files) == 1 and is_equirectangular(pictures[0]):
        faces = _faces_of_panorama(pictures[0])
    else:
        raise InputError(
            f"{files[0][0]}: is {width} x {height} pixels; give six square faces of one size, "
            "or an equirectangular panorama, which is twice as wide as it is high"
        )
    return _padded(faces)


def _padded(faces: Sequence[NDArray[np.uint8]]) -> list[Image.Image]:
    """Each face with its edge repeated, so that no seam shows."""
    from PIL import Image

    return [Image.fromarray(np.pad(face, ((1, 1), (1, 1), (0, 0)), "edge")) for face in faces]


def is_equirectangular(picture: NDArray[np.uint8]) -> bool:
    height, width, _ = picture.shape
    return abs(width / height - 2) < 0.02


def _faces_of_panorama(panorama: NDArray[np.uint8]) -> list[NDArray[np.uint8]]:
    # A face of width / pi pixels is as sharp at its centre as the panorama.
    size = min(math.ceil(panorama.shape[1] / math.pi), _LARGEST_FACE)
    faces = import_extra("py360convert", "photos").e2c(panorama, size, cube_format="dict")
    return [np.rot90(faces["U"], 2), faces["B"], faces["L"], faces["F"], faces["R"], np.rot90(faces["D"], 2)]
