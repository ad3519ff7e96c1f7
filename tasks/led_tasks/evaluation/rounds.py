"""How error falls as rounds are heard, and what stopping early costs."""

from collections.abc import Mapping, Sequence
from typing import Any

from led_agents.locators.contract import BaseLocator
from led_env import InputError, Split
from led_tasks.evaluation.metrics import Result, summarize

Rounds = Mapping[str, Sequence[tuple[Result, Any]]]
SURE_WITHIN_M = (50, 12, 8, 6, 4, 3, 2, 1.5, 1, 0)


def by_round(rounds: Rounds) -> list[dict[str, Any]]:
    """Figures after each round, over the episodes that have that many rounds."""
    return [
        {"round": number + 1} | summarize([stages[number][0] for stages in rounds.values() if number < len(stages)])
        for number in range(max(map(len, rounds.values())))
    ]


def require_stoppable(locator: BaseLocator, split: Split) -> None:
    """Refuse, before any round is played, what `stopping_curves` could not use."""
    split.require_labels("a stopping plot")
    episode = split.episodes[0]
    locator.reset()
    if locator.probabilities_batch([episode.dialog], split.house_of(episode)) is None:
        raise InputError("a stopping plot needs a Locator with probabilities or scores")


def stopping_curves(rounds: Rounds) -> dict[str, list[dict[str, Any]]]:
    """Figures over all episodes, for `StopWhenSure` at each threshold, and for stopping after a fixed round."""
    played = [[result for result, _ in stages] for stages in rounds.values()]

    def when_sure(stages: list[Result], metres: float) -> Result:
        return next((result for result in stages if (result.expected_error_m or 0) <= metres), stages[-1])

    return {
        "when sure": [{"metres": m} | summarize([when_sure(stages, m) for stages in played]) for m in SURE_WITHIN_M],
        "after a fixed round": [summarize([stages[:last][-1] for stages in played]) for last in range(1, 7)],
    }
