"""A folder of features: `manifest.json`, and one safetensors file per viewpoint."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

import msgspec
import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from led_agents.features.regions import FeatureKind, Panorama, Regions
from led_env import House, InputError
from led_env.files import PathLike, atomic, check_version, read_json, write_json

FORMAT_VERSION = 1


class _Manifest(msgspec.Struct):
    format_version: int
    features: FeatureKind
    origin: str = ""


class FeatureStore:
    """Image features on disk, as `led data extract` and `led data import features` write them.

    Each viewpoint has its own file, so writing needs constant memory and can stop and resume anywhere.

    Args:
        folder: An existing store. `FeatureStore.create` makes a new one.

    Attributes:
        kind: The model that made the features, and their width.
        origin: The camera that took the pictures, if they were extracted here.
    """

    def __init__(self, folder: PathLike) -> None:
        self.folder = Path(folder).expanduser()
        path = self.folder / "manifest.json"
        if not path.is_file():
            raise InputError(f"{folder}: not a feature store; make one with `led data import features` or `extract`")
        manifest = read_json(path, _Manifest)
        check_version(path, manifest.format_version, FORMAT_VERSION)
        self.kind, self.origin = manifest.features, manifest.origin

    @classmethod
    def create(cls, folder: PathLike, kind: FeatureKind, origin: str = "") -> FeatureStore:
        """A new store, or the one already there if the same thing made it."""
        path = Path(folder).expanduser() / "manifest.json"
        if not path.exists():
            write_json(path, _Manifest(FORMAT_VERSION, kind, origin))
        store = cls(folder)
        if (store.kind, store.origin) != (kind, origin):
            raise InputError(f"{folder} holds {store.kind} {store.origin}, not {kind} {origin}; choose another folder")
        return store

    def _path(self, house_id: str, viewpoint_id: str) -> Path:
        # Ids come from files, and must not be able to name another folder.
        house, viewpoint = (quote(name, safe="").replace(".", "%2E") or "%" for name in (house_id, viewpoint_id))
        return self.folder / house / f"{viewpoint}.safetensors"

    def has(self, house_id: str, viewpoint_id: str) -> bool:
        return self._path(house_id, viewpoint_id).exists()

    def put(self, house_id: str, viewpoint_id: str, panorama: Panorama) -> None:
        """Store a viewpoint's regions. Other regions that it already has are never replaced."""
        where = f"viewpoint {viewpoint_id} of house {house_id}"
        count = len(panorama.features)
        shapes = {"features": self.kind.width, "geometry": 11, "classes": self.kind.num_classes}
        arrays = {}
        for name, array in panorama._asdict().items():
            if shapes[name]:
                if np.shape(array) != (count, shapes[name]):
                    raise InputError(
                        f"{where}: {name} have shape {np.shape(array)}, not {(count, shapes[name])} as the rest"
                    )
                if not np.isfinite(array).all():
                    raise InputError(f"{where}: {name} are not all finite; make them again")
                arrays[name] = np.ascontiguousarray(array, dtype=np.float32)
        path = self._path(house_id, viewpoint_id)
        if not path.exists():
            with atomic(path) as scratch:
                scratch.write_bytes(save(arrays))
            return
        stored = self.get(house_id, viewpoint_id)._asdict()
        if not all(np.array_equal(stored[name], array) for name, array in arrays.items()):
            raise InputError(f"{where}: {self.folder} already holds other features for it; choose another folder")

    def get(self, house_id: str, viewpoint_id: str, classes: bool = True) -> Panorama:
        """A viewpoint's regions, with the detector's class probabilities if asked for and stored."""
        path = self._path(house_id, viewpoint_id)
        if not path.exists():
            raise InputError(
                f"{self.folder}: no features for viewpoint {viewpoint_id} of house {house_id}; import or extract them"
            )
        names = Panorama._fields[: 3 if classes and self.kind.num_classes else 2]
        try:
            with safe_open(path, "numpy") as file:
                return Panorama(*map(file.get_tensor, names))
        except SafetensorError as error:
            raise InputError(f"{path}: damaged ({error}); delete it, and import or extract again") from None

    def regions(self, house: House, nodes: Sequence[int] | None = None, classes: bool = False) -> Regions:
        """The regions of `nodes`, or of all the house's nodes, padded to one length."""
        wanted = range(len(house)) if nodes is None else nodes
        return Regions.of([self.get(house.id, house.viewpoint_ids[node], classes) for node in wanted])
