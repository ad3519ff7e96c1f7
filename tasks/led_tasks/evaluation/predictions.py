"""The test server's file of predictions: `{episodeId: {"viewpoint": id}}`."""

from collections.abc import Sequence
from typing import Any

import msgspec

from led_env import InputError, Split
from led_env.data.episodes import Id, id_text
from led_env.files import PathLike, parse, read_json, write_json
from led_env.game.rules import Rules
from led_tasks.evaluation.metrics import Result


class _Prediction(msgspec.Struct):
    viewpoint: Id


def write_predictions(path: PathLike, results: Sequence[Result]) -> None:
    for result in results:
        if result.viewpoint_id is None:
            raise InputError(f"{path} is not written: the Locator took a masked action in episode {result.episode_id}")
    write_json(path, {result.episode_id: {"viewpoint": result.viewpoint_id} for result in results})


def score_predictions(path: PathLike, split: Split) -> list[Result]:
    """Every episode of the split needs a prediction. Those for other episodes are not read."""
    split.require_labels("scoring")

    def unambiguous(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        entries = dict(pairs)
        for key, value in pairs if len(entries) < len(pairs) else ():
            if entries[key] != value:
                raise InputError(f"{path}: {key!r} is given twice, with different values; keep one")
        return entries

    predictions, rules, results = read_json(path, dict[str, Any], unambiguous), Rules(), {}
    for episodes in split.by_house().values():
        for episode in episodes:
            where, house = f"{path}: episode {episode.id}", split.house_of(episode)
            if episode.id not in predictions:
                raise InputError(f"{where} has no prediction; add it, or check that the file is for {split.name}")
            viewpoint = id_text(parse(predictions[episode.id], _Prediction, where).viewpoint)
            if viewpoint not in house:
                raise InputError(f"{where}: viewpoint {viewpoint!r} is not a node of its house, {house.id}; correct it")
            _, info = rules.judge(house, episode, house.node(viewpoint))
            results[episode.id] = Result(episode.id, house.id, viewpoint, episode.num_rounds, info["error_m"])
    return [results[episode.id] for episode in split.episodes]
