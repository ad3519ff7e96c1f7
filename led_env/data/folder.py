"""A data folder, laid out as the official downloads unpack."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
import numpy as np

from led_env.data.episodes import Episode, Id, id_text, read_episodes
from led_env.errors import InputError
from led_env.files import parse, read_json
from led_env.houses.house import House
from led_env.houses.scenery import (
    CAPTION_ELEVATIONS,
    PLAN_SIZE,
    Caption,
    Captions,
    FloorPlans,
    NearbyObject,
    Objects,
    Rooms,
)

T = TypeVar("T")
GRAPH_SUFFIX = "_connectivity.json"


@dataclass(frozen=True)
class Folder:
    path: Path

    @property
    def name(self) -> str:
        return str(self.path)

    def house_ids(self) -> list[str]:
        graphs = self.path.glob(f"connectivity/[!.]*{GRAPH_SUFFIX}")
        house_ids = sorted(graph.name.removesuffix(GRAPH_SUFFIX) for graph in graphs)
        if not house_ids:
            raise InputError(f"{self.path}: no graphs in connectivity/; check the path, or run `led data download`")
        return house_ids

    def graph_file(self, house_id: str) -> Path:
        return self.path / "connectivity" / f"{house_id}{GRAPH_SUFFIX}"

    def split_file(self, split: str) -> Path:
        return self.path / "way_splits" / f"{split}_data.json"

    def episodes(self, split: str) -> list[Episode]:
        return read_episodes(self.split_file(split))

    def scenery(self, house_id: str) -> "FolderScenery":
        return FolderScenery(self.path, house_id)

    def house(self, house_id: str) -> House:
        path = self.graph_file(house_id)
        viewpoints = read_viewpoints(path)
        edges = [
            (a, b)
            for a, viewpoint in enumerate(viewpoints)
            if viewpoint.included
            for b in np.flatnonzero(np.frombuffer(bytes(viewpoint.unobstructed), np.uint8)).tolist()
            if viewpoints[b].included
        ]
        ids = [id_text(viewpoint.image_id) for viewpoint in viewpoints]
        poses = np.reshape([viewpoint.pose for viewpoint in viewpoints], (-1, 4, 4))
        try:
            return House(house_id, ids, poses[:, :3, 3], edges, self.scenery(house_id), poses[:, :3, :3])
        except InputError as error:
            raise InputError(f"{path}: {error}") from None


class Viewpoint(msgspec.Struct):
    """A record of a connectivity file. `pose` is a row-major 4x4 matrix."""

    image_id: Id
    pose: Annotated[list[float], msgspec.Meta(min_length=16, max_length=16)]
    included: bool
    unobstructed: list[bool]


def read_viewpoints(path: Path) -> list[Viewpoint]:
    viewpoints = read_json(path, list[Viewpoint])
    for viewpoint in viewpoints:
        if len(viewpoint.unobstructed) != len(viewpoints):
            raise InputError(
                f"{path}: viewpoint {viewpoint.image_id} has {len(viewpoint.unobstructed)} `unobstructed` "
                f"flags; it needs one for each of the {len(viewpoints)} viewpoints"
            )
    return viewpoints


class _Object(msgspec.Struct):
    heading: float
    distance: float


class _Scale(msgspec.Struct):
    threeMeterRadius: Annotated[float, msgspec.Meta(gt=0)]


@dataclass(frozen=True)
class FolderScenery:
    folder: Path
    house_id: str

    def captions(self, viewpoint_ids: Sequence[str]) -> Captions | None:
        path = self.folder / "observations_list" / f"{self.house_id}.json"
        if not path.exists():
            return None
        entries = _by_node(read_json(path, dict[str, list[str]]), viewpoint_ids, path)
        return [
            [
                _caption(line, math.tau * direction / len(views))
                for direction, view in enumerate(views)
                for line in view.splitlines()
                if line.strip()
            ]
            for views in entries
        ]

    def objects(self, viewpoint_ids: Sequence[str]) -> Objects | None:
        path = self.folder / "objects_list" / f"{self.house_id}.json"
        if not path.exists():
            return None
        entries = read_json(path, dict[str, list[dict[str, _Object]]])
        return [
            [
                NearbyObject(re.sub(r"_\d+$", "", name).strip(), math.radians(found.heading), found.distance)
                for view in entries.get(viewpoint, ())
                for name, found in view.items()
            ]
            for viewpoint in viewpoint_ids
        ]

    def rooms(self, viewpoint_ids: Sequence[str]) -> Rooms | None:
        labels = self._entry("room_labels/house_pano_info.json", dict[str, int])
        if labels is None:
            return None
        lines = (self.folder / "room_labels" / "region_label.txt").read_text("utf-8-sig").splitlines()
        names = [line.partition(",")[2].split("/")[0].strip() for line in lines]
        known = {line: name for line, name in enumerate(names) if name not in ("junk", "no-label", "other room")}
        return [known.get(labels.get(viewpoint, -1)) for viewpoint in viewpoint_ids]

    def floor_plans(self, viewpoint_ids: Sequence[str]) -> FloorPlans | None:
        index = "floorplans/allScans_Node2pix.json"
        entries = self._entry(index, dict[str, list])
        scales = self._entry("floorplans/pix2meshDistance.json", dict[str, Any])
        if entries is None or scales is None:
            return None
        where = f"{self.folder / index}: house {self.house_id}"
        heads = [entry[:3] for entry in _by_node(entries, viewpoint_ids, where)]
        places = parse(heads, list[tuple[tuple[float, float], Any, int]], where)
        used, floors = np.unique([place[2] for place in places], return_inverse=True)
        where = f"{self.folder}/floorplans/pix2meshDistance.json: house {self.house_id}"
        return FloorPlans(
            [self._plan(floor) for floor in used],
            floors,
            np.array([place[0] for place in places]),
            [parse(scales.get(str(floor)), _Scale, f"{where}, floor {floor}").threeMeterRadius / 3 for floor in used],
        )

    def _plan(self, floor: int) -> np.ndarray:
        from PIL import Image

        with Image.open(self.folder / "floorplans" / f"floor_{floor}" / f"{self.house_id}_{floor}.png") as plan:
            paper = Image.new("RGBA", PLAN_SIZE, "white")
            return np.asarray(Image.alpha_composite(paper, plan.convert("RGBA").resize(PLAN_SIZE)).convert("RGB"))

    def _entry(self, name: str, shape: type[T]) -> T | None:
        """This house's part of a file that covers all houses."""
        path = self.folder / name
        entry = _read_shared(path, path.read_bytes()).get(self.house_id) if path.exists() else None
        return None if entry is None else parse(entry, shape, f"{path}: house {self.house_id}")


@lru_cache(maxsize=3)
def _read_shared(path: Path, content: bytes) -> dict[str, Any]:
    """Parsed once for all houses; `content` keys the cache, so that an edit is seen."""
    return read_json(path, dict[str, Any])


def _by_node(entries: Mapping[str, T], viewpoint_ids: Sequence[str], where: object) -> list[T]:
    try:
        return [entries[viewpoint] for viewpoint in viewpoint_ids]
    except KeyError as error:
        raise InputError(f"{where}: viewpoint {error} is missing; every node needs an entry") from None


def _caption(line: str, heading: float) -> Caption:
    row, _, text = line.partition(":")
    if row in CAPTION_ELEVATIONS:
        return Caption(text.strip(), heading, CAPTION_ELEVATIONS[row])
    return Caption(line.strip(), heading)
