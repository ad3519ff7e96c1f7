"""What a data folder may hold: where each item comes from, and how to tell that it is whole."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from led_env import read_episodes
from led_env.data.folder import GRAPH_SUFFIX, Folder
from led_env.data.routes import R2R, REVERIE, read_routes
from led_env.data.splits import SPLITS
from led_env.errors import choose
from led_env.files import read_json

TERMS = (
    "All of this data derives from Matterport3D. Its terms allow non-commercial academic use only, and also "
    "cover derived data and trained models: http://kaldir.vc.in.tum.de/matterport/MP_TOS.pdf"
)
_RAW = "https://raw.githubusercontent.com"


class Source(NamedTuple):
    """`name` is the file's name on a mirror. `where` is a URL, or a Google Drive id."""

    name: str
    where: str


@dataclass(frozen=True)
class Item:
    """`patterns` are the files that it needs, within its folder. `read` parses one, or raises."""

    folder: str
    patterns: tuple[str, ...]
    read: Callable[[Path], object]
    sources: tuple[Source, ...]

    def files(self, data: Path) -> list[Path]:
        found = (path for pattern in self.patterns for path in (data / self.folder).glob(pattern))
        return sorted(path for path in found if not path.name.startswith("."))

    def missing(self, data: Path) -> list[str]:
        return [f"{self.folder}/{pattern}" for pattern in self.patterns if not any((data / self.folder).glob(pattern))]


def _graph(path: Path) -> object:
    return Folder(path.parent.parent).house(path.name.removesuffix(GRAPH_SUFFIX))


def _by_ending(path: Path) -> object:
    if path.suffix == ".png":
        from PIL import Image

        with Image.open(path) as picture:
            return picture.load()
    return read_json(path, dict[str, dict[str, Any]]) if path.suffix == ".json" else path.read_bytes()


def _per_viewpoint(path: Path) -> object:
    return read_json(path, dict[str, list])


def _names(paths: Sequence[str]) -> tuple[str, ...]:
    return tuple(Path(path).name for path in paths)


_NAVGPT = Source("navgpt.zip", "https://www.dropbox.com/sh/i8ng3iq5kpa68nu/AAB53bvCFY_ihYx1mkLlOB-ea?dl=1")
_LABELS = ("house_pano_info.json", "region_label.txt")

ITEMS = {
    "graphs": Item(
        "connectivity",
        (f"*{GRAPH_SUFFIX}",),
        _graph,
        (Source("connectivity.zip", "https://github.com/peteanderson80/Matterport3DSimulator/archive/HEAD.zip"),),
    ),
    "way": Item(
        "way_splits",
        tuple(f"{split}_data.json" for split in SPLITS),
        read_episodes,
        (Source("way_splits.zip", "19env7HjYpgimenS8CJA_1iqoCi_kVDux"),),
    ),
    "captions": Item("observations_list", ("*.json",), _per_viewpoint, (_NAVGPT,)),
    "objects": Item("objects_list", ("*.json",), _per_viewpoint, (_NAVGPT,)),
    "rooms": Item(
        "room_labels",
        _LABELS,
        _by_ending,
        tuple(Source(name, f"{_RAW}/YuankaiQi/ORIST/HEAD/matterport_utils/{name}") for name in _LABELS),
    ),
    "r2r": Item(
        "R2R",
        _names(R2R),
        read_routes,
        tuple(
            Source(name, f"https://www.dropbox.com/s/{key}/{name}?dl=1")
            for name, key in zip(_names(R2R), ("hh5qec8o5urcztn", "8ye4gqce7v8yzdm"), strict=True)
        ),
    ),
    "reverie": Item(
        "REVERIE",
        _names(REVERIE),
        read_routes,
        tuple(Source(name, f"{_RAW}/YuankaiQi/REVERIE/HEAD/tasks/REVERIE/data_v2/{name}") for name in _names(REVERIE)),
    ),
    "floorplans": Item(
        "floorplans",
        ("allScans_Node2pix.json", "pix2meshDistance.json", "floor_*/*.png"),
        _by_ending,
        (Source("floorplans.zip", "1_JHaTxty1cnZHnBKUWcNIgAPyCFx0nR7"),),
    ),
}


def chosen_items(names: Sequence[str]) -> dict[str, Item]:
    return {name: choose("item", name, ITEMS) for name in names} or ITEMS
