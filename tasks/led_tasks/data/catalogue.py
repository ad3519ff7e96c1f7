"""What a data folder may hold: where each item comes from, and how to tell that it is whole."""

import hashlib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from led_env import InputError, read_episodes
from led_env.data.folder import GRAPH_SUFFIX, Folder
from led_env.data.routes import R2R, REVERIE, read_routes
from led_env.data.scenery_files import PLAN_PIXELS, FolderScenery, read_captions, read_objects
from led_env.errors import choose
from led_env.files import read_json

TERMS = (
    "All of this data derives from Matterport3D. Its terms allow non-commercial academic use only, and also "
    "cover derived data and trained models: http://kaldir.vc.in.tum.de/matterport/MP_TOS.pdf"
)
MATTERPORT_HOUSES = 90
WAY_EPISODES = {"train_data.json": 4050, "valSeen_data.json": 305, "valUnseen_data.json": 579, "test_data.json": 1200}


class Download(NamedTuple):
    """One file to fetch. `name` is its name on a mirror, and `where` is its official URL or Google Drive id.

    `sha256` is the `digest` of the files that it gives. Drive and Dropbox links cannot be pinned, and have none.
    """

    name: str
    where: str
    sha256: str | None = None


def digest(files: Sequence[Path]) -> str:
    """The SHA-256 of one file, or of what `sha256sum` prints for several. GitHub's archives are not byte-stable."""
    hashes = {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in files}
    listing = "".join(f"{hashes[name]}  {name}\n" for name in sorted(hashes))
    return hashes[files[0].name] if len(files) == 1 else hashlib.sha256(listing.encode()).hexdigest()


def is_matterport(house_id: str) -> bool:
    """Matterport's ids are 11 random letters and digits. A user's building may have a word of that length."""
    return bool(re.fullmatch("[0-9A-Za-z]{11}", house_id)) and not (house_id.islower() or house_id.istitle())


@dataclass(frozen=True)
class Item:
    """One kind of data, in a folder of its own.

    Attributes:
        folder: its folder within the data folder.
        patterns: the files that it needs there. A pattern that starts with `*` stands for one file per house.
        read: parses one file, or raises `InputError`.
        downloads: where it comes from.
    """

    folder: str
    patterns: tuple[str, ...]
    read: Callable[[Path], Any]
    downloads: tuple[Download, ...]

    def files(self, data: Path) -> list[Path]:
        found = (path for pattern in self.patterns for path in (data / self.folder).glob(pattern))
        return sorted(path for path in found if not path.name.startswith("."))

    def missing(self, data: Path) -> list[str]:
        """The patterns that no file matches."""
        files = self.files(data)
        names = [f"{self.folder}/{pattern}" for pattern in self.patterns]
        return [name for name in names if not any(file.match(name) for file in files)]

    def matterport_houses(self, data: Path) -> int | None:
        """For an item with one file per house, how many of Matterport's houses it has."""
        if not self.patterns[0].startswith("*"):
            return None
        return sum(is_matterport(file.name.removesuffix(self.patterns[0][1:])) for file in self.files(data))

    def is_complete(self, data: Path) -> bool:
        """Whether `data` has every file that the official download gives."""
        if self.missing(data):
            return False
        if self.folder == "floorplans":
            return _has_every_plan(data)
        houses = self.matterport_houses(data)
        return houses is None or houses >= MATTERPORT_HOUSES


def _has_every_plan(data: Path) -> bool:
    try:
        index = read_json(data / PLAN_PIXELS, dict[str, dict[str, list]])
        plans = {(house_id, int(place[2])) for house_id, places in index.items() for place in places.values()}
    except (InputError, IndexError, TypeError, ValueError):
        return False
    return all(FolderScenery(data, house_id).plan_file(floor).exists() for house_id, floor in plans)


def _read_graph(path: Path) -> object:
    return Folder(path.parent.parent).house(path.name.removesuffix(GRAPH_SUFFIX))


def _read_by_suffix(path: Path) -> object:
    if path.suffix == ".png":
        from PIL import Image

        with Image.open(path) as picture:
            return picture.load()
    return read_json(path, dict[str, dict[str, Any]]) if path.suffix == ".json" else path.read_bytes()


def _names(paths: Sequence[str]) -> tuple[str, ...]:
    return tuple(Path(path).name for path in paths)


def _pinned(folder: str, hashes: dict[str, str]) -> tuple[Download, ...]:
    return tuple(
        Download(name, f"https://raw.githubusercontent.com/{folder}/{name}", sha256) for name, sha256 in hashes.items()
    )


_GRAPHS = Download(
    "connectivity.zip",
    "https://github.com/peteanderson80/Matterport3DSimulator/archive/589d091b111333f9e9f9d6cfd021b2eb68435925.zip",
    "b513ec92fcf6c5f3d2c5ce3bd7c75020b0a99fa91dbfddf6b96892f13b837b16",
)
_WAY = Download("way_splits.zip", "19env7HjYpgimenS8CJA_1iqoCi_kVDux")
_NAVGPT = Download("navgpt.zip", "https://www.dropbox.com/sh/i8ng3iq5kpa68nu/AAB53bvCFY_ihYx1mkLlOB-ea?dl=1")
_ROOMS = _pinned(
    "YuankaiQi/ORIST/b247b685fc0bca3739e8430da04e1578ae761623/matterport_utils",
    {
        "house_pano_info.json": "3861c8d2b18fc0afb2b03ac0808ddb7698fa1ec33b9d3218a31b7666804be86d",
        "region_label.txt": "4bbf533c9b40e3b7622dcb15dfef75eeac84867e6d79bc039d3c05cb6b4ab70f",
    },
)
_R2R = (
    Download("R2R_train.json", "https://www.dropbox.com/s/hh5qec8o5urcztn/R2R_train.json?dl=1"),
    Download("R2R_val_seen.json", "https://www.dropbox.com/s/8ye4gqce7v8yzdm/R2R_val_seen.json?dl=1"),
)
_REVERIE = _pinned(
    "YuankaiQi/REVERIE/0fe0955705c4c998729c33f59b1a4e965ab86e27/tasks/REVERIE/data_v2",
    {
        "REVERIE_train.json": "67ce4fd05a0eaf6fd3bb7dad32d671330e7a91fa8dedfc5ca8f002a7304aceb4",
        "REVERIE_val_seen.json": "6776ce0c5e8c2c928742c05c693a353e30e15fab293e441991c65f700a876b61",
    },
)
_PLANS = Download("floorplans.zip", "1_JHaTxty1cnZHnBKUWcNIgAPyCFx0nR7")

ITEMS = {
    "graphs": Item("connectivity", (f"*{GRAPH_SUFFIX}",), _read_graph, (_GRAPHS,)),
    "way": Item("way_splits", tuple(WAY_EPISODES), read_episodes, (_WAY,)),
    "captions": Item("observations_list", ("*.json",), read_captions, (_NAVGPT,)),
    "objects": Item("objects_list", ("*.json",), read_objects, (_NAVGPT,)),
    "rooms": Item("room_labels", tuple(download.name for download in _ROOMS), _read_by_suffix, _ROOMS),
    "r2r": Item("R2R", _names(R2R), read_routes, _R2R),
    "reverie": Item("REVERIE", _names(REVERIE), read_routes, _REVERIE),
    "floorplans": Item(
        "floorplans", ("allScans_Node2pix.json", "pix2meshDistance.json", "floor_*/*.png"), _read_by_suffix, (_PLANS,)
    ),
}


def chosen_items(names: Sequence[str]) -> dict[str, Item]:
    return {name: choose("item", name, ITEMS) for name in names} or ITEMS


def differences(item: Item, data: Path) -> list[str]:
    """How the counts of a readable item differ from those of the official data."""
    houses = item.matterport_houses(data)
    if houses is not None:
        return [] if houses == MATTERPORT_HOUSES else [f"{houses} of Matterport3D's {MATTERPORT_HOUSES} houses"]
    counts = {file.name: len(item.read(file)) for file in item.files(data) if file.name in WAY_EPISODES}
    return [
        f"{count:,} episodes in {name}, where WAY has {WAY_EPISODES[name]:,}"
        for name, count in counts.items()
        if count != WAY_EPISODES[name]
    ]
