"""Runs side by side: seeds averaged, paired differences, and slices."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from led_env import InputError
from led_tasks.evaluation.metrics import (
    METRICS,
    Interval,
    Result,
    paired_bootstrap,
    per_episode,
    standard_error,
    summarize,
)
from led_tasks.evaluation.runs import Run
from led_tasks.evaluation.slices import divide

_PER_SEED = (
    "file",
    "counts",
    "seconds",
    "notes",
    "description",
    "invalid_actions",
    "calibration_error",
    "shortlist_recall",
)


@dataclass(frozen=True)
class Row:
    """One Locator on one split. Several runs are its seeds."""

    locator: str
    split: str
    runs: Sequence[Run]

    @cached_property
    def figures(self) -> dict[str, Any]:
        """As `Run.figures`. Several seeds give their means, each `<metric>_sd` among them, and `runs`."""
        each = [run.figures() for run in self.runs]
        if len(each) == 1:
            return each[0]
        shared = {key: value for key, value in each[0].items() if key not in _PER_SEED}
        return shared | _over_seeds([run.results for run in self.runs]) | {"runs": each}


class Difference(NamedTuple):
    """`locator` minus `baseline`, for each metric."""

    split: str
    locator: str
    baseline: str
    intervals: dict[str, Interval]


class Slice(NamedTuple):
    """A Locator's figures on the episodes whose `by`, such as "room", is `value`."""

    by: str
    value: str
    split: str
    locator: str
    figures: dict[str, Any]


class Comparison(NamedTuple):
    rows: list[Row]
    differences: list[Difference]
    slices: list[Slice]


def compare(runs: Sequence[Run], by: Sequence[str] = (), paired: bool = True) -> Comparison:
    """Compare runs, split by split.

    Args:
        runs: Those that share a Locator's name and a split are seeds.
        by: Any of "room", "floor", "house", "rounds", "length" and "moved".
        paired: Also find each Locator's difference from the first. All must then have played the same episodes.
    """
    grouped: dict[str, dict[str, list[Run]]] = {}
    for run in runs:
        grouped.setdefault(run.split, {}).setdefault(run.locator, []).append(run)
    comparison = Comparison([], [], [])
    for split, seeds in grouped.items():
        first, *others = rows = [Row(locator, split, found) for locator, found in seeds.items()]
        for row in rows:
            _require_alike(first.runs[0] if paired else row.runs[0], row)
        comparison.rows.extend(rows)
        if paired and first.figures["labelled"]:
            baseline = _mean_per_episode([run.results for run in first.runs])
            for row in others:
                intervals = paired_bootstrap(baseline, _mean_per_episode([run.results for run in row.runs]))
                comparison.differences.append(Difference(split, row.locator, first.locator, intervals))
        for kind in dict.fromkeys(by):
            comparison.slices.extend(_slices(rows, kind))
    return comparison


def _require_alike(reference: Run, row: Row) -> None:
    episodes = [result.episode_id for result in reference.results]
    for run in row.runs:
        if [result.episode_id for result in run.results] != episodes:
            raise InputError(f"{run.locator} and {reference.locator} did not play the same episodes in the same order")


def _slices(rows: Sequence[Row], by: str) -> list[Slice]:
    groups = [divide(row.runs[0].results, by) for row in rows]
    return [
        Slice(
            by,
            group[1],
            row.split,
            row.locator,
            _over_seeds([[run.results[at] for at in own[group]] for run in row.runs]),
        )
        for group in sorted(set().union(*groups))
        for row, own in zip(rows, groups, strict=True)
        if group in own
    ]


def _mean_per_episode(seeds: Sequence[Sequence[Result]]) -> dict[str, np.ndarray]:
    each = [per_episode(results) for results in seeds]
    return {metric: np.mean([values[metric] for values in each], axis=0) for metric in METRICS}


def _over_seeds(seeds: Sequence[Sequence[Result]]) -> dict[str, Any]:
    each: list[dict[str, Any]] = [summarize(results) for results in seeds]
    if len(seeds) == 1 or not each[0]["labelled"]:
        return each[0]
    figures = {"episodes": each[0]["episodes"], "labelled": each[0]["labelled"], "seeds": len(seeds)}
    for metric, values in _mean_per_episode(seeds).items():
        figures[metric], figures[f"{metric}_se"] = float(values.mean()), standard_error(values)
        figures[f"{metric}_sd"] = float(np.std([found[metric] for found in each], ddof=1))
    return figures | {"rounds": float(np.mean([found["rounds"] for found in each]))}
