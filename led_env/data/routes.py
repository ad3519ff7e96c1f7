"""R2R's and REVERIE's routes: a path, and people's words for it."""

import re
from pathlib import Path
from typing import NamedTuple

import msgspec

from led_env import Episode, InputError
from led_env.data.splits import Houses
from led_env.files import parse, read_json

R2R = ("R2R/R2R_train.json", "R2R/R2R_val_seen.json")
REVERIE = ("REVERIE/REVERIE_train.json", "REVERIE/REVERIE_val_seen.json")


class _Record(msgspec.Struct):
    scan: str
    path: list[str]
    instructions: list[str]
    heading: float = 0.0


class Route(NamedTuple):
    house_id: str
    path: list[str]
    heading: float
    instruction: str


def read_routes(path: Path, houses: Houses | None = None) -> list[Route]:
    """A route for each instruction. Given `houses`, only those in them, checked against their graphs."""
    routes = []
    for number, content in enumerate(read_json(path, list), start=1):
        record = parse(content, _Record, f"{path}: record {number}")
        if houses is not None and record.scan not in houses.numbers:
            continue
        if not record.path or (houses and not all(viewpoint in houses.by_id(record.scan) for viewpoint in record.path)):
            raise InputError(f"{path}: record {number}: its path is not of nodes of house {record.scan}; correct it")
        routes += [Route(record.scan, record.path, record.heading, text) for text in record.instructions]
    return routes


def as_goal(route: Route, number: int) -> Episode:
    """A route as an Observer's account of where it ends: its last two sentences, with no questions."""
    sentences = [text for text in re.split(r"(?<=[.!?])\s+", route.instruction.strip()) if len(text) > 3][-2:]
    dialog = tuple(message for sentence in sentences for message in ("", sentence))
    return Episode(f"goal {number}", route.house_id, dialog, route.path[-1])
