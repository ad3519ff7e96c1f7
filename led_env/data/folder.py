"""A data folder, laid out as the official downloads unpack."""

import math
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np
from numpy.typing import NDArray

from led_env.data.episodes import Episode, read_episodes
from led_env.data.scenery_files import FolderScenery
from led_env.errors import InputError
from led_env.files import check_version, read_json
from led_env.houses.graphs import UP_AXES, guess_up_axis
from led_env.houses.house import GraphInPieces, House
from led_env.ids import Id, id_text

GRAPH_SUFFIX = "_connectivity.json"
GRAPH_FORMAT_VERSION = 1
SUBFOLDERS = (
    *("connectivity", "way_splits", "observations_list", "objects_list"),
    *("room_labels", "floorplans", "R2R", "REVERIE"),
)


@dataclass(frozen=True)
class Folder:
    """The houses and episodes under `path`. Each method reads its files again."""

    path: Path

    @property
    def name(self) -> str:
        return str(self.path)

    def house_ids(self) -> list[str]:
        graphs = self.path.glob(f"connectivity/[!.]*{GRAPH_SUFFIX}")
        house_ids = sorted(graph.name.removesuffix(GRAPH_SUFFIX) for graph in graphs)
        if self.path.is_file():
            raise InputError(f"{self.path}: is a file; give the data folder, which holds connectivity/")
        if not house_ids:
            cause = "no graphs in connectivity/" if self.path.is_dir() else "no such folder"
            raise InputError(f"{self.path}: {cause}; check the path, or run `led data download`")
        return house_ids

    def graph_file(self, house_id: str) -> Path:
        return self.path / "connectivity" / f"{house_id}{GRAPH_SUFFIX}"

    def split_file(self, split: str) -> Path:
        return self.path / "way_splits" / f"{split}_data.json"

    def episodes(self, split: str) -> list[Episode]:
        return read_episodes(self.split_file(split))

    def scenery(self, house_id: str) -> FolderScenery:
        return FolderScenery(self.path, house_id)

    def revision(self, house_id: str) -> tuple[tuple[int, int, int], ...]:
        """A value that changes when one of the house's files does."""
        files = [self.graph_file(house_id), *self.scenery(house_id).json_files()]
        found = [file.stat() for file in files if file.exists()]
        return tuple((status.st_ino, status.st_size, status.st_mtime_ns) for status in found)

    def house(self, house_id: str) -> House:
        path = self.graph_file(house_id)
        viewpoints = read_viewpoints(path)
        edges = edges_of(viewpoints)
        ids = [id_text(viewpoint.image_id) for viewpoint in viewpoints]
        poses = np.reshape([viewpoint.pose for viewpoint in viewpoints], (-1, 4, 4))
        heights = [math.nan if viewpoint.height is None else viewpoint.height for viewpoint in viewpoints]
        positions, rotations = poses[:, :3, 3], poses[:, :3, :3]
        # A file with a format version is ours, and has z up. A position that is not finite is refused below.
        if np.isfinite(positions).all() and not any(viewpoint.formatVersion for viewpoint in viewpoints):
            advice = 'if z is up, add "formatVersion": 1 to its first record'
            if guess_up_axis(positions, edges, str(path), advice) == "y":
                placeholder = (rotations == np.eye(3)).all(axis=(1, 2), keepdims=True)
                positions, rotations = positions @ UP_AXES["y"].T, np.where(placeholder, 0.0, UP_AXES["y"] @ rotations)
        try:
            return House(house_id, ids, positions, edges, self.scenery(house_id), rotations, heights)
        except GraphInPieces as error:
            remedy = f"`led data keep-piece {shlex.quote(str(path))}`"
            raise GraphInPieces(f"{path}: {error.cause}", remedy) from None
        except InputError as error:
            raise InputError(f"{path}: {error}") from None


class Viewpoint(msgspec.Struct, omit_defaults=True):
    """A record of a connectivity file. `pose` is a row-major 4x4 matrix, and `height` is the tripod's.

    Edges are in `unobstructed`, one flag per record of the file. That grows with the square of the
    house's size, so a large house that we save has `neighbours` instead: the indices of those records.
    """

    image_id: Id
    pose: Annotated[list[float], msgspec.Meta(min_length=16, max_length=16)]
    included: bool
    unobstructed: list[bool] = []
    neighbours: list[Annotated[int, msgspec.Meta(ge=0)]] | None = None
    height: float | None = None
    formatVersion: int = 0

    def linked(self) -> list[int]:
        if self.neighbours is not None:
            return self.neighbours
        return np.flatnonzero(np.frombuffer(bytes(self.unobstructed), np.uint8)).tolist()


def edges_of(viewpoints: list[Viewpoint]) -> NDArray[np.int64]:
    """The pairs of included viewpoints that are linked, (edges, 2)."""
    pairs = [
        (a, b)
        for a, viewpoint in enumerate(viewpoints)
        if viewpoint.included
        for b in viewpoint.linked()
        if viewpoints[b].included
    ]
    return np.array(pairs, dtype=np.int64).reshape(-1, 2)


def read_viewpoints(path: Path) -> list[Viewpoint]:
    viewpoints = read_json(path, list[Viewpoint])
    for viewpoint in viewpoints:
        where = f"{path}: viewpoint {viewpoint.image_id}"
        check_version(where, viewpoint.formatVersion, GRAPH_FORMAT_VERSION)
        if viewpoint.neighbours is None and len(viewpoint.unobstructed) != len(viewpoints):
            raise InputError(
                f"{where} has {len(viewpoint.unobstructed)} `unobstructed` flags; "
                f"it needs one for each of the {len(viewpoints)} viewpoints"
            )
        if max(viewpoint.neighbours or [0]) >= len(viewpoints):
            raise InputError(f"{where}: `neighbours` must hold indices from 0 to {len(viewpoints) - 1}")
    return viewpoints
