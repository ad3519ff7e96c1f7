"""The files of a data folder that hold captions, objects, rooms and floor plans.

Captions, objects and rooms come in two layouts. The published one has fixed headings and a fixed
list of rooms. Ours, which `save_house` writes, holds any values exactly:
`{"formatVersion": 1, "viewpoints": {id: value}}`, with angles in radians.
"""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
import numpy as np

from led_env.errors import InputError
from led_env.files import check_version, parse, read_bytes, read_json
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
Item = TypeVar("Item", Caption, NearbyObject)
FORMAT_VERSION = 1
ROOM_NUMBERS = "room_labels/house_pano_info.json"
ROOM_NAMES = "room_labels/region_label.txt"
PLAN_PIXELS = "floorplans/allScans_Node2pix.json"
PLAN_SCALES = "floorplans/pix2meshDistance.json"
_UNNAMED_ROOMS = ("junk", "no-label", "other room")


class _PublishedObject(msgspec.Struct):
    heading: float  # degrees
    distance: float


class _Scale(msgspec.Struct):
    threeMeterRadius: Annotated[float, msgspec.Meta(gt=0)]


@dataclass(frozen=True)
class FolderScenery:
    """One house's scenery in a data folder. Each method reads its files again."""

    folder: Path
    house_id: str

    @property
    def captions_file(self) -> Path:
        return self.folder / "observations_list" / f"{self.house_id}.json"

    @property
    def objects_file(self) -> Path:
        return self.folder / "objects_list" / f"{self.house_id}.json"

    @property
    def rooms_file(self) -> Path:
        return self.folder / "room_labels" / f"{self.house_id}.json"

    def plan_file(self, floor: int) -> Path:
        return self.folder / "floorplans" / f"floor_{floor}" / f"{self.house_id}_{floor}.png"

    def json_files(self) -> list[Path]:
        """The JSON files that it reads, if they exist."""
        shared = [self.folder / name for name in (ROOM_NUMBERS, PLAN_PIXELS, PLAN_SCALES)]
        return [self.captions_file, self.objects_file, self.rooms_file, *shared]

    def captions(self, viewpoint_ids: Sequence[str]) -> Captions | None:
        path = self.captions_file
        if not path.exists():
            return None
        return _by_node(read_captions(path), viewpoint_ids, path)

    def objects(self, viewpoint_ids: Sequence[str]) -> Objects | None:
        if not self.objects_file.exists():
            return None
        entries = read_objects(self.objects_file)
        return [entries.get(viewpoint, []) for viewpoint in viewpoint_ids]

    def rooms(self, viewpoint_ids: Sequence[str]) -> Rooms | None:
        if self.rooms_file.exists():
            rooms = _own_layout(read_json(self.rooms_file, dict), dict[str, str | None], self.rooms_file)
            return [rooms.get(viewpoint) for viewpoint in viewpoint_ids]
        labels = self._entry(ROOM_NUMBERS, dict[str, int])
        if labels is None:
            return None
        lines = read_bytes(self.folder / ROOM_NAMES).decode("utf-8-sig", "replace").splitlines()
        names = [line.partition(",")[2].split("/")[0].strip() for line in lines]
        known = {line: name for line, name in enumerate(names) if name and name not in _UNNAMED_ROOMS}
        return [known.get(labels.get(viewpoint, -1)) for viewpoint in viewpoint_ids]

    def floor_plans(self, viewpoint_ids: Sequence[str]) -> FloorPlans | None:
        entries = self._entry(PLAN_PIXELS, dict[str, list])
        scales = self._entry(PLAN_SCALES, dict[str, Any])
        if entries is None or scales is None:
            return None
        where = f"{self.folder / PLAN_PIXELS}: house {self.house_id}"
        heads = [entry[:3] for entry in _by_node(entries, viewpoint_ids, where)]
        places = parse(heads, list[tuple[tuple[float, float], Any, int]], where)
        used, floors = np.unique([place[2] for place in places], return_inverse=True)
        where = f"{self.folder / PLAN_SCALES}: house {self.house_id}"
        return FloorPlans(
            [self._plan(floor) for floor in used],
            floors,
            np.array([place[0] for place in places]),
            [parse(scales.get(str(floor)), _Scale, f"{where}, floor {floor}").threeMeterRadius / 3 for floor in used],
        )

    def _plan(self, floor: int) -> np.ndarray:
        from PIL import Image

        path = self.plan_file(floor)
        try:
            with Image.open(path) as opened:
                plan = opened.convert("RGBA").resize(PLAN_SIZE)
        except OSError as error:
            raise InputError(
                f"{path}: cannot read this floor plan ({error.strerror or error}); fetch it again"
            ) from None
        return np.asarray(Image.alpha_composite(Image.new("RGBA", PLAN_SIZE, "white"), plan).convert("RGB"))

    def _entry(self, name: str, shape: type[T]) -> T | None:
        """This house's part of a file that covers all houses."""
        path = self.folder / name
        entry = _read_shared(path, path.read_bytes()).get(self.house_id) if path.exists() else None
        return None if entry is None else parse(entry, shape, f"{path}: house {self.house_id}")


def read_captions(path: Path) -> dict[str, list[Caption]]:
    """A file of captions in either layout, by viewpoint."""
    content = read_json(path, dict)
    if "formatVersion" in content:
        return _finite(_own_layout(content, dict[str, list[Caption]], path), path)
    return {
        viewpoint: [
            _caption(line, math.tau * direction / len(views))
            for direction, view in enumerate(views)
            for line in view.splitlines()
            if line.strip()
        ]
        for viewpoint, views in parse(content, dict[str, list[str]], str(path)).items()
    }


def _caption(line: str, heading: float) -> Caption:
    row, colon, text = line.partition(":")
    elevation = CAPTION_ELEVATIONS.get(row.strip().lower()) if colon else None
    return Caption(line.strip(), heading) if elevation is None else Caption(text.strip(), heading, elevation)


def read_objects(path: Path) -> dict[str, list[NearbyObject]]:
    """A file of objects in either layout, by viewpoint."""
    content = read_json(path, dict)
    if "formatVersion" in content:
        return _finite(_own_layout(content, dict[str, list[NearbyObject]], path), path)
    objects = {
        viewpoint: [
            NearbyObject(re.sub(r"_\d+$", "", name).strip(), math.radians(found.heading), found.distance)
            for view in views
            for name, found in view.items()
        ]
        for viewpoint, views in parse(content, dict[str, list[dict[str, _PublishedObject]]], str(path)).items()
    }
    return _finite(objects, path)


def _finite(entries: dict[str, list[Item]], path: Path) -> dict[str, list[Item]]:
    for viewpoint, items in entries.items():
        for item in items:
            if not math.isfinite(item[1] + item[2]):
                raise InputError(f"{path}: viewpoint {viewpoint}: {item} has a number that is not finite; correct it")
    return entries


def _own_layout(content: dict[str, Any], shape: type[T], path: Path) -> T:
    check_version(path, parse(content.get("formatVersion"), int, f"{path}: formatVersion"), FORMAT_VERSION)
    return parse(content.get("viewpoints"), shape, f"{path}: viewpoints")


@lru_cache(maxsize=3)
def _read_shared(path: Path, content: bytes) -> dict[str, Any]:
    """One of the three files that cover all houses, parsed once. `content` is in the key so that an edit is seen."""
    return read_json(path, dict[str, Any])


def _by_node(entries: Mapping[str, T], viewpoint_ids: Sequence[str], where: object) -> list[T]:
    try:
        return [entries[viewpoint] for viewpoint in viewpoint_ids]
    except KeyError as error:
        raise InputError(f"{where}: viewpoint {error} is missing; every node needs an entry") from None
