"""An episode as a scene for each round, and those scenes told in words."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any

import numpy as np

from led_env import Episode, Split
from led_env.pictures.scene import Scene
from led_env.pictures.terminal import draw_text
from led_env.text import printable, transcript
from led_tasks.evaluation.metrics import Result
from led_tasks.evaluation.playing import evaluate_rounds


def play_rounds(split: Split, episode: Episode, locator: Any = None) -> tuple[list[Scene], list[Result]]:
    """A scene for each round, with the guess of `locator` if there is one, and that Locator's results."""
    house = split.house_of(episode)
    stages = [Scene.of(house, stage) for stage in episode.rounds()]
    if locator is None:
        return stages, []
    alone = replace(split, episodes=[episode], houses=split.houses.subset([house.id]))
    outcomes = evaluate_rounds(locator, alone, keep_beliefs=True)[episode.id]
    scenes = [with_guess(stage, *outcome) for stage, outcome in zip(stages, outcomes, strict=True)]
    return scenes, [result for result, _ in outcomes]


def with_guess(stage: Scene, result: Result, belief: np.ndarray | None) -> Scene:
    guess = None if result.viewpoint_id is None else stage.house.node(result.viewpoint_id)
    return replace(stage, guess=guess, belief=None if belief is None else belief.astype(np.float64))


def narrate(title: str, scenes: Sequence[Scene], results: Sequence[Result] = (), with_map: bool = True) -> str:
    lines, told = [printable(title)], 0
    for number, (scene, result) in enumerate(zip_longest(scenes, results), start=1):
        lines += ["", f"Round {number}", *(f"  {line}" for line in transcript(scene.dialog)[told:])]
        told = len(scene.dialog)
        if verdict := _verdict(scene, result):
            lines.append(printable(f"  > {verdict}"))
    return "\n".join(lines + (["", draw_text(scenes[-1], dialog=False)] if with_map else []))


def _verdict(scene: Scene, result: Result | None) -> str:
    ids, parts = scene.house.viewpoint_ids, []
    if scene.truth is not None:
        parts.append(f"truth {ids[scene.truth]}")
    if scene.guess is not None:
        parts.append(
            f"guess {ids[scene.guess]}" + ("" if scene.belief is None else f" ({scene.belief[scene.guess]:.0%})")
        )
    if result is not None and result.forfeit:
        parts.append(f"no guess: {result.forfeit}")
    if scene.error is not None:
        parts.append(f"error {scene.error:.1f} m")
    return ", ".join(parts)
