"""Which file each run is written to."""

import re
from collections.abc import Iterable
from pathlib import Path

from led_env import InputError

RunName = tuple[str, str]  # the Locator and the split


def output_files(pattern: Path | None, runs: Iterable[RunName]) -> dict[Path, list[RunName]]:
    """The runs of each file, where `{locator}` and `{split}` in `pattern` stand for their names."""
    files: dict[Path, list[RunName]] = {}
    for locator, split in runs if pattern else ():
        path = str(pattern).replace("{locator}", _file_name(locator)).replace("{split}", _file_name(split))
        files.setdefault(Path(path), []).append((locator, split))
    return files


def require_apart(flag: str, files: dict[Path, list[RunName]], locators: bool = True) -> None:
    """Refuse a file that several splits would share, or with `locators`, several Locators."""
    for path, runs in files.items():
        names, splits = map(set, zip(*runs, strict=True))
        if fields := ["{locator}"] * (locators and len(names) > 1) + ["{split}"] * (len(splits) > 1):
            raise InputError(f"{flag} {path} cannot hold {len(runs)} runs; put {' and '.join(fields)} in its name")


def _file_name(name: str) -> str:
    return re.sub(r"[^\w.=-]+", "-", name).strip("-.")
