"""Self-contained web pages. Users' text reaches them only as JSON, which the script sets as text."""

import base64
import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader
from PIL import Image

from led_env import House, Split
from led_env.data.splits import by_house
from led_env.files import write_text
from led_env.houses.floors import stairs
from led_env.pictures.panels import arrange, backdrop
from led_env.pictures.raster import MAP_HEIGHT, MAP_WIDTH
from led_env.pictures.scene import COLOURS, Scene
from led_env.text import printable
from led_tasks.evaluation import tables
from led_tasks.evaluation.metrics import Result, per_episode, summarize
from led_tasks.evaluation.rounds import Rounds, by_round
from led_tasks.replay.scenes import with_guesses

_CURVE_METRES = np.arange(0, 20.25, 0.25)


def write_replay(path: Path, title: str, scenes: Sequence[Scene], photos: Sequence[np.ndarray | None]) -> None:
    _write(path, title, [scenes[0].house], [_episode(title, 0, scenes, photos)], None)


def write_report(
    path: Path, split: Split, results: Sequence[Result], rounds: Rounds, figures: Mapping[str, Any]
) -> None:
    episodes = []
    for result in sorted(results, key=lambda result: -(result.error_m or 0)):
        episode = split.episodes[split.number(result.episode_id)]
        *earlier, (_, belief) = rounds[episode.id][: max(result.rounds, 1)]
        scenes = with_guesses(split.house_of(episode), episode, [*earlier, (result, belief)])
        number = split.houses.numbers[episode.house_id]
        episodes.append(_episode(episode.id, number, scenes, [None] * len(scenes)) | {"error": result.error_m})
    errors = per_episode(results)["le"]
    named = {
        "Metrics": tables.metrics_table("Locator", {figures["locator"]: figures}),
        "By house": tables.metrics_table(
            "House", {name: summarize(found) for name, found in by_house(results).items()}
        ),
        "By round": tables.rounds_table("After round", by_round(rounds)),
    }
    report = {
        "notes": [
            printable(text) for text in (figures["protocol"], figures["description"], *tables.remarks(figures)) if text
        ],
        "tables": [(name, [list(map(printable, row)) for row in rows]) for name, rows in named.items()],
        "curve": [(metres, float((errors <= metres).mean())) for metres in _CURVE_METRES.tolist()]
        if len(errors)
        else [],
    }
    _write(path, f"{figures['locator']} on {split.name} of {split.data}", split.houses, episodes, report)


def _write(path: Path, title: str, houses: Sequence[House], episodes: list, report: dict | None) -> None:
    data = {
        "houses": list(map(_house, houses)),
        "episodes": episodes,
        "report": report,
        "size": (MAP_WIDTH, MAP_HEIGHT),
    }
    templates = Environment(loader=PackageLoader("led_tasks.replay"), autoescape=True)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    write_text(path, templates.get_template("page.html").render(title=printable(title), data=data, colours=COLOURS))


def _house(house: House) -> dict[str, Any]:
    panels = arrange(house, MAP_WIDTH, MAP_HEIGHT, margin=20)
    seen = [
        dict.fromkeys(printable(caption.text) for caption in captions)
        for captions in house.captions or [()] * len(house)
    ]
    texts = {text: number for number, text in enumerate(dict.fromkeys(text for found in seen for text in found))}
    return {
        "id": printable(house.id),
        "viewpoints": list(map(printable, house.viewpoint_ids)),
        "points": panels.points.round(1).tolist(),
        "floors": house.floors.tolist(),
        "panels": panels.boxes.round(1).tolist(),
        "edges": np.column_stack([house.edges, stairs(house.positions, house.edges)]).tolist(),
        "scale": panels.scale,
        "bar": panels.scale_bar(130),
        "plan": _embedded(backdrop(house, panels, (MAP_WIDTH, MAP_HEIGHT))) if house.floor_plans else None,
        "texts": list(texts),
        "captions": [[texts[text] for text in found] for found in seen],
    }


def _episode(name: str, house: int, scenes: Sequence[Scene], photos: Sequence[np.ndarray | None]) -> dict[str, Any]:
    rounds = [
        {
            "heard": len(scene.dialog),
            "walk": list(scene.walk),
            "belief": [(node, round(size**2, 3)) for node, size in scene.likely_nodes()],
            "guess": scene.guess,
            "truth": scene.truth,
            "path": scene.shortest_path,
            "error": scene.error,
            "photo": None if photo is None else _embedded(Image.fromarray(photo)),
        }
        for scene, photo in zip(scenes, photos, strict=True)
    ]
    return {"id": printable(name), "house": house, "dialog": list(map(printable, scenes[-1].dialog)), "rounds": rounds}


def _embedded(picture: Image.Image) -> str:
    buffer = io.BytesIO()
    picture.save(buffer, "JPEG", quality=85)
    return f"data:image/jpeg;base64,{base64.b64encode(buffer.getvalue()).decode()}"
