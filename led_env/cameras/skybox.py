"""Views cut from Matterport's skyboxes, without OpenGL."""

import math
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from led_env.cameras.camera import Direction
from led_env.errors import InputError
from led_env.files import PathLike
from led_env.houses.house import House

# For each face, the camera's axes that point rightward, downward and into it.
_X, _Y, _Z = np.eye(3, dtype=np.float32)
_FACES = np.array([(-_X, -_Z, -_Y), (-_X, _Y, -_Z), (_Z, _Y, -_X), (_X, _Y, _Z), (-_Z, _Y, _X), (-_X, _Z, _Y)])
# The pose of a skybox in a house that gives none: upright, with face 3 looking along +y.
_UPRIGHT = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])


class SkyboxCamera:
    """Reads `<folder>/<house>/matterport_skybox_images/`.

    A viewpoint has `<viewpoint>_skybox_small.jpg`, six faces side by side, or else the six files
    `<viewpoint>_skybox{0..5}_sami.jpg`.
    """

    def __init__(self, folder: PathLike, width: int = 640, height: int = 480, vfov: float = math.pi / 3) -> None:
        self.folder, self.width, self.height, self.vfov = Path(folder), width, height, vfov

    def render(self, house: House, node: int, heading: float, elevation: float) -> NDArray[np.uint8]:
        return self.render_many(house, node, [(heading, elevation)])[0]

    def render_many(self, house: House, node: int, directions: Sequence[Direction]) -> NDArray[np.uint8]:
        from PIL import Image

        faces = _read_faces(tuple((file, file.stat().st_mtime_ns) for file in self.files(house, node)))
        rotation = _UPRIGHT if house.rotations is None else house.rotations[node]
        size, (x, y) = faces[0].width - 2, (self.width, self.height)
        focal = y / 2 / math.tan(self.vfov / 2)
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

    def files(self, house: House, node: int) -> list[Path]:
        stem = self.folder / house.id / "matterport_skybox_images" / f"{house.viewpoint_ids[node]}_skybox"
        for layout in (["_small"], [f"{face}_sami" for face in range(6)]):
            files = [Path(f"{stem}{ending}.jpg") for ending in layout]
            if all(file.is_file() for file in files):
                return files
        raise InputError(
            f"{stem}_small.jpg is missing, as is one of _skybox0_sami.jpg to _skybox5_sami.jpg; add either"
        )


def _axes(heading: float, elevation: float) -> NDArray[np.float64]:
    """Columns: the view's rightward, downward and forward directions in the house."""
    right = np.array([math.cos(heading), -math.sin(heading), 0])
    level = math.cos(elevation)
    forward = np.array([math.sin(heading) * level, math.cos(heading) * level, math.sin(elevation)])
    return np.stack([right, np.cross(forward, right), forward], axis=1)


@lru_cache(maxsize=4)
def _read_faces(files: tuple[tuple[Path, int], ...]) -> list:
    """The six faces, each with its edge repeated so that no seam shows."""
    from PIL import Image

    pictures = []
    for file, _ in files:
        try:
            with Image.open(file) as picture:
                pictures.append(np.asarray(picture.convert("RGB")))
        except OSError as error:
            raise InputError(f"{file}: not a whole picture ({error}); fetch it again") from None
    size = len(pictures[0])
    if any(picture.shape != (size, 6 * size // len(files), 3) for picture in pictures):
        raise InputError(f"{files[0][0]}: a skybox is six square faces of one size")
    return [
        Image.fromarray(np.pad(face, ((1, 1), (1, 1), (0, 0)), "edge")) for face in np.hsplit(np.hstack(pictures), 6)
    ]
