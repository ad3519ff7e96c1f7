"""How error falls as rounds are heard, and what stopping early costs."""

from collections.abc import Mapping, Sequence
from typing import Any

from led_env import InputError
from led_tasks.evaluation.metrics import Result, summarize

Rounds = Mapping[str, Sequence[tuple[Result, Any]]]
SURE_WITHIN_M = (50, 12, 8, 6, 4, 3, 2, 1.5, 1, 0)


def by_round(rounds: Rounds) -> list[dict[str, Any]]:
    """Figures after each round, over the episodes that have that many rounds."""
    return [
        {"round": number + 1} | summarize([stages[number][0] for stages in rounds.values() if number < len(stages)])
        for number in range(max(map(len, rounds.values())))
    ]


def stopping_curves(rounds: Rounds) -> dict[str, list[dict[str, Any]]]:
    """Figures over all episodes, for `StopWhenSure` at each threshold, and for stopping after a fixed round."""
    played = [[result for result, _ in stages] for stages in rounds.values()]
    if any(result.expected_error_m is None or result.error_m is None for stages in played for result in stages):
        raise InputError("a stopping rule needs labelled episodes, and a Locator with probabilities or scores")

    def when_sure(stages: list[Result], metres: float) -> Result:
        return next((result for result in stages if (result.expected_error_m or 0) <= metres), stages[-1])

    return {
        "when sure": [{"metres": m} | summarize([when_sure(stages, m) for stages in played]) for m in SURE_WITHIN_M],
        "after a fixed round": [summarize([stages[:last][-1] for stages in played]) for last in range(1, 7)],
    }
