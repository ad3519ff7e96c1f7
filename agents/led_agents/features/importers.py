"""Readers for published feature files. Each holds one viewpoint in memory at a time, and runs no code from it."""

import base64
import collections
import io
import pickle
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from led_agents.features.regions import Panorama, geometry, views
from led_env import InputError
from led_env.cameras import PANORAMA
from led_env.errors import import_extra

VIEW_COLUMNS = ("scanId", "viewpointId", "image_w", "image_h", "vfov", "features")
REGION_COLUMNS = (
    *VIEW_COLUMNS, "boxes", "cls_prob", "attr_prob", "featureViewIndex", "featureHeading", "featureElevation",
    "viewHeading", "viewElevation",
)  # fmt: skip
_MAX_LINE_BYTES = 1 << 27
_WIDTH_STEP = 32
_CLASS_COUNTS = (365, 1000, 1001, 21841, 21843)  # Places365, and the versions of ImageNet
_LMDB_RECORDS_MAPPED = 64


class Record(NamedTuple):
    kind: Literal["views", "regions"]
    house_id: str
    viewpoint_id: str
    panorama: Panorama


def read_features(path: Path) -> Iterator[Record]:
    """A region LMDB, a region TSV, a 36-view TSV, or 36 views in HDF5. Views keep any logits."""
    if not path.exists():
        raise InputError(f"{path}: no such file; check the path")
    if path.is_dir() or path.suffix in (".lmdb", ".mdb"):
        return _read_lmdb(path)
    return _read_hdf5(path) if path.suffix in (".hdf5", ".h5") else _read_tsv(path)


def _floats(fields: Mapping[str, Any], column: str, rows: int = -1, width: int = -1) -> np.ndarray:
    try:
        return np.frombuffer(base64.b64decode(fields[column], validate=True), "<f4").reshape(rows, width)
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError(f"column {column}: {error}") from None


def detections(fields: Mapping[str, Any], where: str) -> Panorama:
    """A detector's regions, from the columns of a region file or of a Conceptual Captions shard."""
    try:
        boxes = _floats(fields, "boxes", width=4) / np.tile([float(fields["image_w"]), float(fields["image_h"])], 2)
        count = len(boxes)
        angles = [
            _floats(fields, column, count, 1)[:, 0] if "scanId" in fields else np.zeros(count)
            for column in ("featureHeading", "featureElevation")
        ]
        return Panorama(
            _floats(fields, "features", count),
            geometry(angles[0], angles[1], boxes),
            _floats(fields, "cls_prob", count),
        )
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{where}: cut off or damaged ({error}); fetch it again") from None


def feature_width(columns: int, where: object) -> int:
    """How many of a view's numbers are features. Some published files append a classifier's logits to them.

    Image models have widths that are multiples of 32. No number of classes is, and each leaves its own remainder.
    """
    if columns % _WIDTH_STEP == 0 or columns < min(_CLASS_COUNTS):
        return columns
    for classes in _CLASS_COUNTS:
        if columns > classes and (columns - classes) % _WIDTH_STEP == 0:
            return columns - classes
    raise InputError(
        f"{where}: each view has {columns} numbers, and some or all of them may be class logits; "
        "say how many of the first are features with --width"
    )


def _read_tsv(path: Path) -> Iterator[Record]:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(iter(lambda: file.readline(_MAX_LINE_BYTES), ""), start=1):
            values, where = line.strip().split("\t"), f"{path}: line {number}"
            if values[0] in ("", "scanId"):
                continue
            if len(values) == len(REGION_COLUMNS):
                yield Record(
                    "regions", values[0], values[1], detections(dict(zip(REGION_COLUMNS, values, strict=True)), where)
                )
            elif len(values) == len(VIEW_COLUMNS):
                try:
                    features = _floats(dict(zip(VIEW_COLUMNS, values, strict=True)), "features", len(PANORAMA))
                except ValueError as error:
                    raise InputError(f"{where}: cut off or damaged ({error}); fetch it again") from None
                yield Record("views", values[0], values[1], views(features))
            else:
                raise InputError(
                    f"{where} has {len(values)} columns, not 6 (views) or 14 (regions); is the file whole?"
                )


class _DataOnly(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == ("collections", "OrderedDict"):
            return collections.OrderedDict
        raise pickle.UnpicklingError(f"it would run {module}.{name}")


def _read_lmdb(path: Path) -> Iterator[Record]:
    lmdb = import_extra("lmdb", "features")
    last: bytes | None = b""
    while last is not None:
        try:
            # Pages that were read count as this process's memory until the file is closed.
            with lmdb.open(str(path), subdir=path.is_dir(), readonly=True, lock=False, readahead=False) as database:
                data = path / "data.mdb" if path.is_dir() else path
                if data.stat().st_size < (database.info()["last_pgno"] + 1) * database.stat()["psize"]:
                    raise InputError(f"{path}: cut off; fetch it again")
                with database.begin() as transaction:
                    cursor, start, last = transaction.cursor(), last, None
                    cursor.set_range(start)
                    for count, (key, value) in enumerate(cursor):
                        if count == _LMDB_RECORDS_MAPPED:
                            last = key
                            break
                        if key != b"keys":
                            yield _lmdb_record(value, f"{path}: key {key.decode(errors='replace')}")
        except lmdb.Error as error:
            raise InputError(f"{path}: not an LMDB ({error}); name the folder that holds data.mdb") from None


def _lmdb_record(value: bytes, where: str) -> Record:
    try:
        fields = _DataOnly(io.BytesIO(value), encoding="latin1").load()
        house_id, viewpoint_id = str(fields["scanId"]), str(fields["viewpointId"])
    except Exception as error:  # a damaged pickle can raise nearly anything
        raise InputError(f"{where}: not a plain record of regions ({error}); fetch the file again") from None
    return Record("regions", house_id, viewpoint_id, detections(fields, where))


def _read_hdf5(path: Path) -> Iterator[Record]:
    h5py = import_extra("h5py", "features")
    try:
        with h5py.File(path, "r", locking=False) as file:
            for name, dataset in file.items():
                house_id, _, viewpoint_id = name.rpartition("_")
                shape = list(getattr(dataset, "shape", None) or ())
                if not house_id or len(shape) != 2 or shape[0] != len(PANORAMA):
                    raise InputError(f"{path}: {name} should be named <scan>_<viewpoint>, and hold 36 rows")
                yield Record("views", house_id, viewpoint_id, views(dataset[:]))
    except OSError as error:
        raise InputError(f"{path}: cut off, or not HDF5 ({error}); fetch it again") from None
