"""R2R's and REVERIE's routes: a path, and people's instructions for following it."""

import math
import re
from typing import NamedTuple

import msgspec

from led_env.data.episodes import Episode
from led_env.data.sources import Houses
from led_env.errors import InputError
from led_env.files import PathLike, parse, read_json
from led_env.ids import Id, id_text

R2R = ("R2R/R2R_train.json", "R2R/R2R_val_seen.json")
REVERIE = ("REVERIE/REVERIE_train.json", "REVERIE/REVERIE_val_seen.json")


class _Record(msgspec.Struct):
    scan: Id
    path: list[Id]
    instructions: list[str]
    heading: float = 0.0


class Route(NamedTuple):
    """A path of viewpoint ids, the heading at its start in radians, and one instruction for following it."""

    house_id: str
    path: list[str]
    heading: float
    instruction: str


def read_routes(path: PathLike, houses: Houses | None = None) -> list[Route]:
    """One route per instruction. With `houses`, only the routes in those houses, checked against their graphs."""
    routes = []
    for number, content in enumerate(read_json(path, list), start=1):
        where = f"{path}: record {number}"
        record = parse(content, _Record, where)
        house_id, viewpoints = id_text(record.scan), list(map(id_text, record.path))
        if houses is not None and house_id not in houses:
            continue
        if not math.isfinite(record.heading):
            raise InputError(f"{where}: its heading is {record.heading}; give it in radians")
        if not viewpoints:
            raise InputError(f"{where}: its path is empty; list the route's viewpoints")
        unknown = [] if houses is None else [name for name in viewpoints if name not in houses[house_id]]
        if unknown:
            raise InputError(f"{where}: viewpoint {unknown[0]!r} of its path is not a node of house {house_id}")
        routes += [Route(house_id, viewpoints, record.heading, text) for text in record.instructions]
    return routes


def as_goal(route: Route, number: int) -> Episode:
    """A route as an Observer's account of where it ends: its last two sentences, with no questions."""
    sentences = [text for text in re.split(r"(?<=[.!?])\s+", route.instruction.strip()) if len(text) > 3][-2:]
    dialog = tuple(message for sentence in sentences for message in ("", sentence))
    return Episode(f"goal {number}", route.house_id, dialog, route.path[-1])
