"""The paper's metrics, with their standard errors."""

from collections.abc import Sequence

import msgspec
import numpy as np

ACCURACY_METRES = (0, 3, 5, 10)
METRICS = ("le", *(f"acc@{metres}m" for metres in ACCURACY_METRES))
CALIBRATION_BINS = 10
RESAMPLES = 10_000


class Result(msgspec.Struct, omit_defaults=True):
    """One episode's outcome. The last three fields need a Locator that gives probabilities."""

    episode_id: str
    house_id: str
    viewpoint_id: str | None  # None after a masked action
    rounds: int
    error_m: float | None = None
    expected_error_m: float | None = None
    confidence: float | None = None  # the probability of the likeliest node
    likeliest_is_right: bool | None = None


def per_episode(results: Sequence[Result]) -> dict[str, np.ndarray]:
    """For each metric, the values whose mean it is: one for each labelled episode."""
    labelled = [result for result in results if result.error_m is not None]
    errors = np.array([result.error_m for result in labelled], dtype=np.float64)
    guessed = np.array([result.viewpoint_id is not None for result in labelled])  # or it is no success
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
        figures[name] = float(values.mean())
        figures[f"{name}_se"] = float(values.std(ddof=1) / len(values) ** 0.5) if len(values) > 1 else None
    figures["rounds"] = float(np.mean([result.rounds for result in results]))
    sure = [
        (result.confidence, result.likeliest_is_right) for result in results if result.likeliest_is_right is not None
    ]
    if sure:
        figures["calibration_error"] = calibration_error(*np.array(sure, dtype=np.float64).T)
    return figures


def calibration_error(confidences: np.ndarray, right: np.ndarray) -> float:
    """The mean gap between confidence and accuracy, over equally wide bins of confidence."""
    bins = np.minimum(confidences * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, confidences - right)).sum() / len(bins))


def paired_bootstrap(first: Sequence[Result], second: Sequence[Result], seed: int = 0) -> dict[str, dict[str, float]]:
    """For each metric, `second` less `first`, with a 95% interval from resampling the episodes."""
    ones, others = per_episode(first), per_episode(second)
    differences = np.array([others[name] - ones[name] for name in METRICS])
    random, count = np.random.default_rng(seed), differences.shape[1]
    means = [
        differences @ np.bincount(random.integers(count, size=count), minlength=count) / count for _ in range(RESAMPLES)
    ]
    lows, highs = np.percentile(means, [2.5, 97.5], axis=0).tolist()
    return {
        name: {"difference": float(values.mean()), "low": low, "high": high}
        for name, values, low, high in zip(METRICS, differences, lows, highs, strict=True)
    }
