"""The paper's metrics, with their standard errors."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import msgspec
import numpy as np

ACCURACY_METRES = (0, 3, 5, 10)
METRICS = ("le", *(f"acc@{metres}m" for metres in ACCURACY_METRES))
CALIBRATION_BINS = 10
RESAMPLES = 10_000


class Result(msgspec.Struct, omit_defaults=True):
    """One episode's outcome. A field is None if the data or the Locator does not provide it.

    Attributes:
        viewpoint_id: The guess, or None after a masked action.
        rounds: How many rounds the Locator heard.
        error_m: The geodesic distance from the guess to the true node. A masked action gets the house's diameter.
        expected_error_m: The error that the Locator's own probabilities expect of its guess.
        confidence: The probability of the likeliest node.
        true_rank: The true node's place among the nodes by probability, from 1. Ties go by node number.
        candidates: The likeliest nodes, as pairs of viewpoint id and probability.
        room: The kind of room of the true node.
        floor: The floor of the true node, from 0.
        moved: Whether the Observer ended at another node than it began.
        dialog: The messages that the Locator heard.
        forfeit: Why there is no guess.
        shortlisted: Whether the true node was on the Locator's shortlist.
        counts: What the Locator counted in this episode, such as calls and tokens.
        transcript: The messages to and from a language model.
    """

    episode_id: str
    house_id: str
    viewpoint_id: str | None
    rounds: int
    error_m: float | None = None
    expected_error_m: float | None = None
    confidence: float | None = None
    likeliest_is_right: bool | None = None
    guess_probability: float | None = None
    true_viewpoint_id: str | None = None
    true_rank: int | None = None
    true_probability: float | None = None
    candidates: tuple[tuple[str, float], ...] | None = None
    room: str | None = None
    floor: int | None = None
    moved: bool | None = None
    dialog: tuple[str, ...] | None = None
    forfeit: str | None = None
    shortlisted: bool | None = None
    counts: dict[str, Any] | None = None
    transcript: tuple[dict[str, str], ...] | None = None


class Interval(NamedTuple):
    """A mean difference, and its 95% interval."""

    difference: float
    low: float
    high: float


def per_episode(results: Sequence[Result]) -> dict[str, np.ndarray]:
    """For each metric, the values whose mean it is: one for each labelled episode."""
    labelled = [result for result in results if result.error_m is not None]
    errors = np.array([result.error_m for result in labelled], dtype=np.float64)
    guessed = np.array([result.viewpoint_id is not None for result in labelled])  # a masked action never succeeds
    return dict(zip(METRICS, [errors, *((errors <= limit) * 1.0 * guessed for limit in ACCURACY_METRES)], strict=True))


def summarize(results: Sequence[Result]) -> dict[str, float | None]:
    """Counts, and over the labelled episodes each metric with its standard error, `<metric>_se`."""
    columns = per_episode(results)
    figures: dict[str, float | None] = {
        "episodes": len(results),
        "labelled": len(columns["le"]),
        "invalid_actions": sum(result.viewpoint_id is None for result in results),
    }
    if not figures["labelled"]:
        return figures
    for name, values in columns.items():
        figures[name], figures[f"{name}_se"] = float(values.mean()), standard_error(values)
    figures["rounds"] = float(np.mean([result.rounds for result in results]))
    pairs = [(result.confidence, result.likeliest_is_right) for result in results]
    sure = [pair for pair in pairs if None not in pair]
    if sure:
        figures["calibration_error"] = calibration_error(*np.array(sure, dtype=np.float64).T)
    listed = [result.shortlisted for result in results if result.shortlisted is not None]
    if listed:
        figures["shortlist_recall"] = float(np.mean(listed))
    return figures


def standard_error(values: np.ndarray) -> float | None:
    return float(values.std(ddof=1) / len(values) ** 0.5) if len(values) > 1 else None


def calibration_error(confidences: np.ndarray, right: np.ndarray) -> float:
    """The mean gap between confidence and accuracy, over equally wide bins of confidence."""
    bins = np.minimum(confidences * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, confidences - right)).sum() / len(bins))


def paired_bootstrap(
    first: Mapping[str, np.ndarray], second: Mapping[str, np.ndarray], seed: int = 0
) -> dict[str, Interval]:
    """For each metric, `second` minus `first`, with an interval from resampling the episodes.

    Both hold one value per episode, in the same order, as `per_episode` gives them.
    """
    differences = np.array([second[name] - first[name] for name in METRICS])
    random, count = np.random.default_rng(seed), differences.shape[1]
    means = [
        differences @ np.bincount(random.integers(count, size=count), minlength=count) / count for _ in range(RESAMPLES)
    ]
    lows, highs = np.percentile(means, [2.5, 97.5], axis=0).tolist()
    return {
        name: Interval(float(values.mean()), low, high)
        for name, values, low, high in zip(METRICS, differences, lows, highs, strict=True)
    }
