"""The test server's file of predictions: `{episodeId: {"viewpoint": id}}`."""

from collections.abc import Sequence
from typing import Any

import msgspec

from led_env import Episode, InputError, Split
from led_env.files import PathLike, parse, read_json, write_json
from led_env.game.rules import Rules
from led_env.ids import Id, id_text
from led_tasks.evaluation.metrics import Result
from led_tasks.evaluation.playing import result_of

FORM = '{episodeId: {"viewpoint": id}}'


class _Prediction(msgspec.Struct):
    viewpoint: Id


def write_predictions(path: PathLike, results: Sequence[Result]) -> None:
    if forfeited := [result.episode_id for result in results if result.viewpoint_id is None]:
        raise InputError(
            f"{path} is not written: the Locator made no guess in {len(forfeited)} episodes, such as {forfeited[0]}, "
            "and the test server needs one for each"
        )
    write_json(path, {result.episode_id: {"viewpoint": result.viewpoint_id} for result in results})


def read_predictions(path: PathLike) -> dict[str, Any]:
    """Each episode's entry, by its id. An entry is checked only when it is scored."""

    def unambiguous(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        entries = dict(pairs)
        if len(entries) < len(pairs) and (twice := [key for key, value in pairs if entries[key] != value]):
            raise InputError(f"{path}: {twice[0]!r} is given twice, with different values; keep one")
        return entries

    content = read_json(path, object, unambiguous)
    if not isinstance(content, dict):
        first = content[0] if isinstance(content, list) and content else None
        if isinstance(first, dict) and "dialogArray" in first:
            raise InputError(f"{path} holds episodes, which --split takes; predictions are {FORM}")
        found = "a list" if isinstance(content, list) else "no JSON object"
        raise InputError(f"{path} holds {found}; predictions are {FORM}")
    return content


def score_prediction(path: PathLike, entry: Any, split: Split, episode: Episode) -> Result:
    where = f"{path}: episode {episode.id}"
    if not isinstance(entry, dict) or "viewpoint" not in entry:
        raise InputError(f'{where} has no "viewpoint"; predictions are {FORM}')
    return score_guess(where, id_text(parse(entry, _Prediction, where).viewpoint), split, episode)


def score_guess(where: str, viewpoint: str | None, split: Split, episode: Episode) -> Result:
    house = split.house_of(episode)
    if viewpoint is not None and viewpoint not in house:
        raise InputError(
            f"{where}: viewpoint {viewpoint!r} is not a node of its house, {house.id} of {split.data}; "
            "correct it, or check --data"
        )
    _, info = Rules().judge(house, episode, None if viewpoint is None else house.node(viewpoint))
    return result_of(house, episode, info)


def score_predictions(path: PathLike, split: Split) -> list[Result]:
    """Every episode of the split needs a prediction. Those for other episodes are not read."""
    split.require_labels("scoring")
    predictions, results = read_predictions(path), {}
    if missing := [episode.id for episode in split.episodes if episode.id not in predictions]:
        raise InputError(
            f"{path}: episode {missing[0]} has no prediction ({len(missing)} of {len(split.episodes)} have none); "
            f"add them, or check that the file is for {split.name} of {split.data}, and set --data and --split"
        )
    for episodes in split.by_house().values():
        for episode in episodes:
            results[episode.id] = score_prediction(path, predictions[episode.id], split, episode)
    return [results[episode.id] for episode in split.episodes]
