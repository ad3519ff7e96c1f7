"""Digests of what decides a run's results, so that it is never resumed with something else."""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path

import msgspec

from led_agents.loading import locator_files
from led_agents.locators.contract import BaseLocator
from led_env import Episode, House
from led_tasks.evaluation.journal import digest


def lasting_name(name: str) -> str:
    """A language model's name without `timeout` and `retries`, which a user may raise in order to resume."""
    return re.sub(r"(?<=[?&])(timeout|retries)=[^&]*&?", "", name).rstrip("?&")


def locator_digest(name: str, locator: BaseLocator | None = None) -> str:
    """It changes with the name, the description, a checkpoint's files, and the source of a user's module."""
    contents = []
    for path in locator_files(name):
        with path.open("rb") as file:
            contents.append(hashlib.file_digest(file, "sha256").hexdigest())
    return digest([lasting_name(name), None if locator is None else str(locator.description), contents])


def data_digest(houses: Iterable[House], episodes: Iterable[Episode] = ()) -> str:
    """It changes with any episode, and with any house's graph, floors, captions, objects or rooms."""
    found = hashlib.sha256(ascii(list(episodes)).encode())
    for house in houses:
        graph = (
            house.id,
            house.viewpoint_ids,
            *(array.tolist() for array in (house.positions, house.edges, house.floors)),
        )
        found.update(_as_bytes([graph, house.captions, house.objects, house.rooms]))
    return found.hexdigest()


def _as_bytes(content: object) -> bytes:
    try:
        return msgspec.json.encode(content)  # ten times as fast as the other way
    except (TypeError, UnicodeError):  # NumPy's numbers, or half of a surrogate pair
        return ascii(content).encode()


def folder_digest(folder: Path) -> str:
    """For folders that are too large to read: it changes with the name, size or date of any file."""
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return digest([(str(path.relative_to(folder)), path.stat().st_size, path.stat().st_mtime_ns) for path in files])
