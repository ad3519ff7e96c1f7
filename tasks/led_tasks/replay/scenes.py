"""An episode as a scene for each round, and those scenes told in words."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from led_env import Episode, House, Split
from led_env.pictures.scene import Scene
from led_env.pictures.terminal import draw_text
from led_env.text import printable, transcript
from led_tasks.evaluation.metrics import Result
from led_tasks.evaluation.playing import evaluate_rounds


def scenes_of(split: Split, episode: Episode, locator: Any = None) -> list[Scene]:
    house = split.house_of(episode)
    if locator is None:
        return [Scene.of(house, stage) for stage in episode.rounds()]
    alone = replace(split, episodes=[episode], houses=split.houses.subset([house.id]))
    return with_guesses(house, episode, evaluate_rounds(locator, alone, keep_beliefs=True)[episode.id])


def with_guesses(house: House, episode: Episode, outcomes: Sequence[tuple[Result, np.ndarray | None]]) -> list[Scene]:
    """A scene for each outcome: an early guess leaves the last rounds unheard."""
    return [
        Scene.of(house, stage, belief, None if result.viewpoint_id is None else house.node(result.viewpoint_id))
        for stage, (result, belief) in zip(episode.rounds(), outcomes, strict=False)
    ]


def narrate(title: str, scenes: Sequence[Scene], with_map: bool = True) -> str:
    lines, told = [printable(title)], 0
    for number, scene in enumerate(scenes, start=1):
        lines += ["", f"Round {number}", *(f"  {line}" for line in transcript(scene.dialog)[told:])]
        told = len(scene.dialog)
        if verdict := _verdict(scene):
            lines.append(printable(f"  > {verdict}"))
    return "\n".join(lines + (["", draw_text(scenes[-1], dialog=False)] if with_map else []))


def _verdict(scene: Scene) -> str:
    ids, parts = scene.house.viewpoint_ids, []
    if scene.truth is not None:
        parts.append(f"truth {ids[scene.truth]}")
    if scene.guess is not None:
        parts.append(
            f"guess {ids[scene.guess]}" + ("" if scene.belief is None else f" ({scene.belief[scene.guess]:.0%})")
        )
    if scene.error is not None:
        parts.append(f"error {scene.error:.1f} m")
    return ", ".join(parts)
