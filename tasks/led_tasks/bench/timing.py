"""Taking times."""

import statistics
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

SHORTLIST = 16


@dataclass(frozen=True)
class Setup:
    data: str
    split: str
    locator: str
    shortlist: str | None
    features: Path | None
    precision: str
    preset: str
    nodes: int
    compile: bool
    seconds: float
    device: str | None


class Row(NamedTuple):
    name: str
    value: float
    unit: str
    speedup: float | None = None  # over the baseline
    remark: str = ""


def once(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def side_by_side(works: Mapping[str, Callable[[], object]], seconds: float) -> dict[str, float]:
    """Median seconds. The works take turns, so that a busy moment slows them alike.

    The first turn is a warm-up, and is left out unless it alone used up the time.
    """
    times: dict[str, list[float]] = {name: [] for name in works}
    deadline = time.perf_counter() + seconds * len(works)
    while True:
        for name, work in works.items():
            times[name].append(once(work))
        if time.perf_counter() >= deadline:
            return {name: statistics.median(found[1:] or found) for name, found in times.items()}


def typical(work: Callable[[], object], seconds: float) -> float:
    return side_by_side({"": work}, seconds)[""]


def rates(works: Mapping[str, tuple[Callable[[], object], int]], unit: str, seconds: float) -> list[Row]:
    """Each work does so many of `unit`. The first is the baseline."""
    times = side_by_side({name: work for name, (work, _) in works.items()}, seconds)
    found = {name: count / times[name] for name, (_, count) in works.items()}
    return [Row(name, rate, f"{unit}/s", rate / next(iter(found.values()))) for name, rate in found.items()]
