"""The steps from a building's file to a data folder."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import networkx as nx
import numpy as np

from led_agents.captioners import DEFAULT_CAPTIONER, Captioner
from led_env import Caption, House, InputError, save_house
from led_env.cameras.equirectangular import file_stem
from led_env.data.folder import Folder
from led_env.files import PathLike, require_writable, write_text
from led_env.houses.graphs import read_positions
from led_env.limits import MAX_NODES
from led_tasks.console import note, progress
from led_tasks.data.building.drawing import draw_links
from led_tasks.data.building.photos import caption_photo, is_panorama, save_panorama
from led_tasks.data.building.places import Photo, read_places
from led_tasks.data.captioning import as_captioner, caption_directions

DEFAULT_VIEWS = 16
_STEP_M = (0.05, 100)  # outside this range, the positions are in another unit
_STAIRS = re.compile(r"stair|elevator|escalator|\blift", re.IGNORECASE)


def import_building(
    file: PathLike,
    out: PathLike,
    *,
    up: str | None = None,
    largest_piece: bool = False,
    captioner: str | Captioner | None = None,
    views: int | None = None,
    device: str | None = None,
    overwrite: bool = False,
) -> House:
    """Add a building to the data folder `out`, and return its house. The house's id is the file's stem.

    It also draws the graph in `out/maps/`, and copies panoramas to `out/panoramas/`.

    Args:
        file: A CSV file with one row per place, or a graph in GraphML or node-link JSON. If it
            has no links, nearby places are linked.
        out: The data folder. It is made if it is missing, and its other houses are left alone.
        up: The vertical axis, "z" or "y".
        largest_piece: If the graph is not connected, keep its largest piece instead of refusing it.
        captioner: What describes the photos: a name for `load_captioner`, a function from RGB
            arrays to one text each, or "none". The default is BLIP large.
        views: How many views of each panorama are captioned: 8, 16 (the default) or 24.
        device: Where a Hugging Face captioner runs.
        overwrite: Replace this house if the folder already has it.
    """
    file, out = Path(file).expanduser(), Path(out).expanduser()
    house_id = Path(file.name.removesuffix(".gz")).stem
    graph = read_places(file, up)
    guessed_links = not graph.number_of_edges()
    if guessed_links:
        _link_nearby(graph, up, file)
    graph = _one_piece(graph, largest_piece, file)
    house = _make_house(graph, house_id, up, file)
    _check_scale(house, file)

    photos = {name: graph.nodes[name]["photos"] for name in graph if graph.nodes[name]["photos"]}
    panoramas = {photo for own in photos.values() for photo in own if is_panorama(photo)}
    _refuse_unused(file, bool(photos), bool(panoramas), captioner, views, device)
    copies = _plan_copies(photos, panoramas, out / "panoramas" / house_id)
    map_file, links_file = out / "maps" / f"{house_id}.png", out / "maps" / f"{house_id}_links.csv"
    outputs = [Folder(out).graph_file(house_id), Folder(out).scenery(house_id).captions_file, map_file, *copies]
    inputs = [file, *(photo.file for own in photos.values() for photo in own)]
    _check_outputs(outputs + [links_file] * guessed_links, inputs, overwrite)

    captions = {name: list(house.captions[house.node(name)]) if house.captions else [] for name in graph}
    if photos and captioner != "none":
        directions = caption_directions(DEFAULT_VIEWS if views is None else views)
        describe = as_captioner(captioner or DEFAULT_CAPTIONER, device)
        waiting = [(name, photo) for name, own in photos.items() for photo in own]
        note(f"captioning photos: {len(waiting)}, of which panoramas: {len(panoramas)}; if it stops, run it again")
        for name, photo in progress(waiting, "captioning"):
            captions[name] += caption_photo(describe, photo, directions if photo in panoramas else None)
    for name, place in graph.nodes(data=True):
        place.update(caption=None, captions=_with_room(captions[name], place.get("room")))
    house = _make_house(graph, house_id, up, file)

    save_house(house, out, overwrite=overwrite)
    for path, photo in copies.items():
        save_panorama(photo, path)
    draw_links(house, map_file)
    _report(house, out, map_file)
    if guessed_links:
        _write_links(house, list(graph), links_file)
        # Without given links, a floor seen from the side cannot be told from a narrow building of many floors.
        _, y_levels, z_levels = (len(set(axis.round().tolist())) for axis in house.positions.T)
        if up is None and house.floors.any() and y_levels < z_levels:
            note("z was taken as the height, but y has fewer levels; if y is the height, import again with --up y")
        note(f"nearby places were linked without knowing the walls; check the map, and correct them from {links_file}")
    return house


def _make_house(graph: nx.Graph, house_id: str, up: str | None, file: Path) -> House:
    try:
        return House.from_networkx(graph, house_id, up=up)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None


def _check_scale(house: House, file: Path) -> None:
    step = np.median(np.linalg.norm(np.subtract(*house.positions[house.edges.T]), axis=1))
    if not _STEP_M[0] <= step <= _STEP_M[1]:
        raise InputError(
            f"{file}: linked places are typically {step:.3g} m apart; "
            "give positions in metres, not in degrees, centimetres or pixels"
        )


def _link_nearby(graph: nx.Graph, up: str | None, file: Path) -> None:
    from led_tasks.data.building.linking import link_nearby

    if len(graph) > MAX_NODES:
        raise InputError(f"{file}: has {len(graph)} places, and the limit is {MAX_NODES}; split the building")
    names, positions = list(graph), read_positions(graph.nodes, np.empty((0, 2), np.int64), up, str(file))
    on_stairs = np.array([bool(_STAIRS.search(f"{name} {room}")) for name, room in graph.nodes(data="room")])
    graph.add_edges_from((names[a], names[b]) for a, b in link_nearby(positions, on_stairs))


def _one_piece(graph: nx.Graph, largest_piece: bool, file: Path) -> nx.Graph:
    largest = max(nx.connected_components(graph), key=len)
    apart = [name for name in graph if name not in largest]
    listed = ", ".join(map(repr, apart[:5])) + (f" and {len(apart) - 5} more" if len(apart) > 5 else "")
    if apart and not largest_piece:
        raise InputError(
            f"{file}: the graph is in pieces, with no path from {min(largest)!r} to {listed}; "
            "add neighbours, or keep the largest piece with --largest-piece"
        )
    if apart:
        note(f"left out, with no path from the largest piece: {listed}")
    graph.remove_nodes_from(apart)
    return graph


def _refuse_unused(
    file: Path, has_photos: bool, has_panoramas: bool, captioner: object, views: int | None, device: str | None
) -> None:
    captioning = has_photos and captioner != "none"
    if captioner is not None and not has_photos:
        raise InputError(f"--captioner has no effect, because {file} names no photo; leave it out")
    if views is not None and not (captioning and has_panoramas):
        raise InputError("--views has no effect, because no panorama is captioned; leave it out")
    if device is not None and not captioning:
        raise InputError("--device has no effect, because no photo is captioned; leave it out")


def _plan_copies(photos: Mapping[str, Sequence[Photo]], panoramas: set[Photo], folder: Path) -> dict[Path, Photo]:
    """Where each place's first panorama goes. One that is already there, facing +y, needs no copy."""
    copies = {}
    for name, own in photos.items():
        path, first = folder / f"{file_stem(name)}.jpg", next((photo for photo in own if photo in panoramas), None)
        if first and (first.heading or first.file.resolve() != path.resolve()):
            copies[path] = first
    return copies


def _check_outputs(outputs: Sequence[Path], inputs: Sequence[Path], overwrite: bool) -> None:
    """Before the captioning, which may take hours."""
    sources = {path.resolve() for path in inputs}
    for path in outputs:
        if path.resolve() in sources:
            raise InputError(f"the import would overwrite {path}, which it also reads; choose another --out")
        if path.exists() and not overwrite:
            raise InputError(f"{path} exists; replace the house with --overwrite, or choose another --out")
        require_writable(path)


def _with_room(captions: list[Caption], room: object) -> list[Caption]:
    """Locators read captions and not rooms, so a room that no caption mentions becomes one."""
    name = room.strip() if isinstance(room, str) else ""
    mentioned = not name or any(name.lower() in caption.text.lower() for caption in captions)
    return captions if mentioned else [*captions, Caption(name)]


def _write_links(house: House, names: Sequence[str], path: Path) -> None:
    """A `neighbours` column for the user to correct. Each link is listed once, so that one edit removes it."""
    text, separator = io.StringIO(), ", " if any(" " in name for name in names) else " "
    writer = csv.writer(text)
    writer.writerow(["id", "neighbours"])
    for name in names:
        later = [other for other in house.neighbours[house.node(name)] if other > house.node(name)]
        writer.writerow([name, separator.join(house.viewpoint_ids[other] for other in later)])
    write_text(path, text.getvalue())


def _report(house: House, out: Path, map_file: Path) -> None:
    counts = [len(captions) for captions in house.captions or [()] * len(house)]
    floors = len(set(house.floors.tolist()))
    note(
        f"wrote house {house.id} to {out}: {len(house)} places on {floors} floor{'s' * (floors > 1)}, "
        f"{len(house.edges)} links, {sum(counts)} captions; its map is {map_file}"
    )
    if 0 in counts:
        note(
            f"places with no caption, which a Locator can hardly find: {counts.count(0)}, "
            f"such as {house.viewpoint_ids[counts.index(0)]!r}; give each a caption, a room or a photo"
        )
