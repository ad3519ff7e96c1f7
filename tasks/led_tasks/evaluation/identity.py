"""Digests of what decides a run's results, so that it is never resumed with something else."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

from led_agents.loading import locator_files
from led_agents.locators.contract import BaseLocator
from led_env import Episode, House
from led_tasks.evaluation.journal import digest


def locator_digest(name: str, locator: BaseLocator | None = None) -> str:
    """It changes with the name, the description, a checkpoint's files, and the source of a user's module."""
    contents = []
    for path in locator_files(name):
        with path.open("rb") as file:
            contents.append(hashlib.file_digest(file, "sha256").hexdigest())
    return digest([name, None if locator is None else str(locator.description), contents])


def data_digest(houses: Iterable[House], episodes: Iterable[Episode] = ()) -> str:
    """It changes with any episode, and with any house's graph, floors, captions, objects or rooms."""
    parts = [digest(list(episodes))]
    for house in houses:
        arrays = [array.tolist() for array in (house.positions, house.edges, house.floors)]
        scenery = json.dumps([house.captions, house.objects, house.rooms], default=list)
        parts.append(digest([house.id, house.viewpoint_ids, arrays, scenery]))
    return digest(parts)


def folder_digest(folder: Path) -> str:
    """For folders that are too large to read: it changes with the name, size or date of any file."""
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return digest([(str(path.relative_to(folder)), path.stat().st_size, path.stat().st_mtime_ns) for path in files])
