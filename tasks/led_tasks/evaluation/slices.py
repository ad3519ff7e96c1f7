"""The ways to divide episodes into groups."""

from bisect import bisect_right
from collections.abc import Callable, Sequence

from led_env.errors import choose
from led_tasks.evaluation.metrics import Result

Group = tuple[float, str]  # where it sorts, and its name
_WORDS = (50, 75, 100, 150)
_LENGTHS = ("under 50 words", "50 to 74 words", "75 to 99 words", "100 to 149 words", "150 words or more")
_UNKNOWN = (float("inf"), "unknown")


def _length(result: Result) -> Group:
    if result.dialog is None:
        return _UNKNOWN
    band = bisect_right(_WORDS, sum(len(message.split()) for message in result.dialog))
    return band, _LENGTHS[band]


SLICES: dict[str, Callable[[Result], Group]] = {
    "room": lambda result: _UNKNOWN if result.room is None else (0, result.room),
    "floor": lambda result: _UNKNOWN if result.floor is None else (result.floor, str(result.floor)),
    "house": lambda result: (0, result.house_id),
    "rounds": lambda result: (result.rounds, str(result.rounds)),
    "length": _length,
    "moved": lambda result: _UNKNOWN if result.moved is None else (result.moved, "moved" if result.moved else "stayed"),
}


def divide(results: Sequence[Result], by: str) -> dict[Group, list[int]]:
    """The positions of each group's results."""
    group_of = choose("slice", by, SLICES)
    groups: dict[Group, list[int]] = {}
    for position, result in enumerate(results):
        groups.setdefault(group_of(result), []).append(position)
    return groups
