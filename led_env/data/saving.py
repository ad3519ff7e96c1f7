"""Saving a house into a data folder."""

import re
from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np

from led_env.data.folder import GRAPH_FORMAT_VERSION, Folder, Viewpoint
from led_env.data.scenery_files import FORMAT_VERSION, PLAN_PIXELS, PLAN_SCALES, ROOM_NUMBERS, FolderScenery
from led_env.errors import InputError
from led_env.files import PathLike, atomic, lock, read_json, write_json, write_text
from led_env.houses.house import UPRIGHT, House
from led_env.houses.scenery import Captions, FloorPlans

_MOST_FLAGS = 1000  # a house with more nodes lists its neighbours, since flags for all pairs would take over 6 MB


def save_house(house: House, data: PathLike, *, overwrite: bool = False) -> None:
    """Add a house to the data folder `data`, which is made if it is missing.

    The graph, captions, objects, rooms and floor plans all read back equal, and the folder's other
    houses and episodes are left alone. If the folder has files of a house with this id, it raises
    `InputError`, unless `overwrite` is true.
    """
    folder = Folder(Path(data).expanduser())
    files = _scenery_files(folder, house)
    # Read everything first: the house may come from the files that are about to be replaced.
    by_node = {files.captions_file: house.captions, files.objects_file: house.objects, files.rooms_file: house.rooms}
    plans = house.floor_plans
    graph_file = folder.graph_file(house.id)
    with lock(graph_file.parent):
        existing = [path for path in (graph_file, *by_node) if path.exists()]
        if existing and not overwrite:
            raise InputError(f"{existing[0]} exists; give the house another id, or choose to overwrite it")
        for path, values in by_node.items():
            if values is None:
                path.unlink(missing_ok=True)
            else:
                _write_by_node(path, house, values)
        if overwrite:
            for name in (ROOM_NUMBERS, PLAN_PIXELS, PLAN_SCALES):
                _set_entry(folder.path / name, house.id, None)
        if plans is not None:
            _write_floor_plans(files, house, plans)
        # The graph comes last, because a folder has a house once it has its graph.
        write_text(graph_file, _lines("[", _viewpoints(house), "]"))


def save_captions(house: House, captions: Captions, data: PathLike) -> None:
    """Write the captions of each node of `house` into the data folder `data`, replacing any earlier ones."""
    _write_by_node(_scenery_files(Folder(Path(data).expanduser()), house).captions_file, house, captions)


def _scenery_files(folder: Folder, house: House) -> FolderScenery:
    if not re.fullmatch(r'[^./\\:*?"<>|\x00-\x1f][^/\\:*?"<>|\x00-\x1f]*', house.id) or house.id == "house_pano_info":
        raise InputError(f"house {house.id!r}: its id cannot be the name of its files; give it another")
    return folder.scenery(house.id)


def _lines(opening: str, entries: Sequence[bytes], closing: str) -> str:
    """JSON with one entry per line, which is compact and still easy to edit."""
    return "\n".join([opening, b",\n".join(entries).decode(), closing, ""])


def _viewpoints(house: House) -> list[bytes]:
    poses = np.tile(np.eye(4), (len(house), 1, 1))
    poses[:, :3, :3] = UPRIGHT if house.rotations is None else house.rotations
    poses[:, :3, 3] = house.positions
    records = []
    for node, viewpoint_id in enumerate(house.viewpoint_ids):
        record = Viewpoint(viewpoint_id, poses[node].ravel().tolist(), True, formatVersion=GRAPH_FORMAT_VERSION)
        if house.heights is not None:
            record.height = house.heights.item(node)
        if len(house) > _MOST_FLAGS:
            record.neighbours = list(house.neighbours[node])
        else:
            record.unobstructed = np.isin(np.arange(len(house)), house.neighbours[node]).tolist()
        records.append(msgspec.json.encode(record))
    return records


def _write_by_node(path: Path, house: House, values: Sequence[object]) -> None:
    encode = msgspec.json.Encoder(enc_hook=float).encode  # NumPy's numbers
    entries = [encode(name) + b": " + encode(value) for name, value in zip(house.viewpoint_ids, values, strict=True)]
    write_text(path, _lines(f'{{"formatVersion": {FORMAT_VERSION}, "viewpoints": {{', entries, "}}"))


def _write_floor_plans(files: FolderScenery, house: House, plans: FloorPlans) -> None:
    from PIL import Image

    for floor, image in enumerate(plans.images):
        with atomic(files.plan_file(floor)) as scratch:
            Image.fromarray(image).save(scratch, compress_level=1)
    places = zip(house.viewpoint_ids, plans.pixels.tolist(), plans.floors.tolist(), strict=True)
    pixels: dict[str, list[object]] = {viewpoint: [pixel, [], floor] for viewpoint, pixel, floor in places}
    scales = {floor: {"threeMeterRadius": 3 * scale} for floor, scale in enumerate(plans.pixels_per_metre)}
    _set_entry(files.folder / PLAN_PIXELS, house.id, pixels)
    _set_entry(files.folder / PLAN_SCALES, house.id, scales)


def _set_entry(path: Path, house_id: str, entry: object) -> None:
    """Set or remove one house's entry in a file that covers all houses."""
    entries = read_json(path, dict) if path.exists() else {}
    if entries.pop(house_id, None) is not None or entry is not None:
        write_json(path, entries if entry is None else entries | {house_id: entry})
