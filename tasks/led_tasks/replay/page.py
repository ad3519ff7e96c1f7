"""The replay of one episode as a web page."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest
from pathlib import Path

import numpy as np

from led_agents.evidence import can_attribute
from led_agents.locators.contract import BaseLocator
from led_env.files import write_text
from led_env.pictures import Scene
from led_env.text import printable
from led_tasks.evaluation.metrics import Result
from led_tasks.replay.episodes import episode_data, explain, play_data, round_data
from led_tasks.web.houses import house_data
from led_tasks.web.images import image_url
from led_tasks.web.pages import render_page


def write_page(
    path: Path,
    title: str,
    scenes: Sequence[Scene],
    photos: Iterable[np.ndarray | None],
    locator: BaseLocator | None,
    results: Sequence[Result],
) -> None:
    """Where evidence costs one pass per word, only the last round gets it."""
    house = scenes[0].house
    every_round = locator is not None and can_attribute(locator, house)
    outcomes = {
        number: round_data(scene, result, explain(locator, scene) if every_round or number == len(scenes) else None)
        for number, (scene, result) in enumerate(zip_longest(scenes, results), start=1)
    }
    episode = episode_data(title, 0, scenes, [play_data(outcomes)])
    for stage, photo in zip(episode["rounds"], photos, strict=True):
        stage["photo"] = None if photo is None else image_url(photo)
    data = {"title": printable(title), "locators": [], "houses": [house_data(house)], "episodes": [episode]}
    write_text(path, render_page("replay/main.js", data))
