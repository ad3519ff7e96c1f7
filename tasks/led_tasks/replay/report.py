"""The report: the figures of one or more Locators, and every episode's replay, in one web page."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any

import numpy as np

from led_agents.evidence import can_attribute
from led_agents.locators.contract import BaseLocator
from led_env import InputError, Split
from led_env.files import is_stream, write_text
from led_env.pictures import Scene
from led_tasks.console import progress
from led_tasks.evaluation.metrics import Result
from led_tasks.evaluation.runs import Run
from led_tasks.replay.episodes import episode_data, explain, play_data, round_data
from led_tasks.replay.figures import figures_data
from led_tasks.replay.scenes import with_guess
from led_tasks.web.houses import house_data
from led_tasks.web.outcomes import EvidenceByNode
from led_tasks.web.pages import render_page

_NO_EVIDENCE = (
    "Evidence is slow to find for this Locator, so only the worst episodes have it. "
    "For this episode, run `led replay` with --out replay.html."
)


def check_report_path(path: Path) -> None:
    """Refuse a name that promises another format. Call it before the work."""
    if path.suffix.lower() not in (".html", ".htm") and not is_stream(path):
        raise InputError(f"{path}: a report is a web page; give it a name that ends in .html")


def write_report(
    path: Path, split: Split, runs: Sequence[Run], locators: Mapping[str, BaseLocator] = MappingProxyType({})
) -> None:
    """Write a report. No episode is played again, and a costly Locator is never called.

    Args:
        path: The file to write.
        split: The episodes and their houses. The runs may cover only some of them.
        runs: One or more, all of the same episodes in the same order.
        locators: By the name in `Run.locator`, the Locators whose evidence is to be shown.
    """
    check_report_path(path)
    figures = figures_data(runs)
    episodes = [split.episodes[split.number(result.episode_id)] for result in runs[0].results]
    house_numbers = {name: number for number, name in enumerate(sorted({episode.house_id for episode in episodes}))}
    evidence = [_find_evidence(locators.get(run.locator), run, split) for run in runs]
    listed = []
    for position, episode in enumerate(episodes):
        house = split.house_of(episode)
        stages = [Scene.of(house, stage) for stage in episode.rounds()]
        plays = [_play(run, run.results[position], stages, found) for run, found in zip(runs, evidence, strict=True)]
        listed.append(episode_data(episode.id, house_numbers[house.id], stages, plays))
    houses = [house_data(split.houses.by_id(name)) for name in house_numbers]
    write_text(path, render_page("report/main.js", figures | {"houses": houses, "episodes": listed}))


def _play(run: Run, result: Result, stages: Sequence[Scene], evidence: Mapping[str, EvidenceByNode]) -> dict[str, Any]:
    """The play ends at the guess that was scored, which may have come before the last round."""
    scored = max(result.rounds, 1)
    earlier = run.rounds[result.episode_id][: scored - 1] if run.rounds else ()
    outcomes = {
        number: round_data(with_guess(stages[number - 1], then, belief), then)
        for number, (then, belief) in enumerate(earlier, start=1)
    }
    scene = with_guess(stages[scored - 1], result, run.beliefs.get(result.episode_id))
    outcomes[scored] = round_data(scene, result, evidence.get(result.episode_id))
    if evidence and result.episode_id not in evidence:
        outcomes[scored]["hint"] = _NO_EVIDENCE
    return play_data(outcomes)


def _find_evidence(locator: BaseLocator | None, run: Run, split: Split) -> dict[str, EvidenceByNode]:
    """The evidence behind each scored guess, by episode id. It is empty for a Locator that no word moves."""
    if locator is None or locator.costly or not run.beliefs:
        return {}
    results = run.results if can_attribute(locator, split.houses[0]) else _worst_affordable(run.results)
    found = {}
    for result in progress(sorted(results, key=lambda result: result.house_id), "evidence"):
        episode = split.episodes[split.number(result.episode_id)].after(result.rounds)
        stage = Scene.of(split.house_of(episode), episode)
        found[episode.id] = explain(locator, with_guess(stage, result, run.beliefs.get(episode.id)))
    return found if any(any(by_node.values()) for by_node in found.values()) else {}


def _worst_affordable(results: Sequence[Result]) -> list[Result]:
    """The worst results, as many as can be explained at one pass per word for the cost of playing every round."""
    worst = sorted(results, key=lambda result: -(result.error_m or 0))
    passes = np.cumsum([len(set(" ".join(result.dialog or ()).lower().split())) for result in worst])
    return worst[: np.searchsorted(passes, sum(result.rounds for result in results)) + 1]
