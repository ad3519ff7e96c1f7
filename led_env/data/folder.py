"""A data folder, laid out as the official downloads unpack."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np

from led_env.data.episodes import Episode, read_episodes
from led_env.data.scenery_files import FolderScenery
from led_env.errors import InputError
from led_env.files import check_version, read_json
from led_env.houses.house import House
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
        edges = [
            (a, b)
            for a, viewpoint in enumerate(viewpoints)
            if viewpoint.included
            for b in viewpoint.linked()
            if viewpoints[b].included
        ]
        ids = [id_text(viewpoint.image_id) for viewpoint in viewpoints]
        poses = np.reshape([viewpoint.pose for viewpoint in viewpoints], (-1, 4, 4))
        heights = [math.nan if viewpoint.height is None else viewpoint.height for viewpoint in viewpoints]
        try:
            return House(house_id, ids, poses[:, :3, 3], edges, self.scenery(house_id), poses[:, :3, :3], heights)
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
