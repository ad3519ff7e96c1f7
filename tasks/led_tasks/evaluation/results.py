"""The results file: one line of JSON per episode. Every line also says which run it belongs to."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import msgspec

from led_env import InputError
from led_env.files import PathLike, check_version, parse, read_bytes, write_text
from led_env.ids import Id, id_text
from led_tasks.evaluation import journal
from led_tasks.evaluation.metrics import Result
from led_tasks.evaluation.runs import NOT_RECORDED, Run
from led_tasks.evaluation.seen import Exposure

FORMAT_VERSION = 2  # version 1 had no such field, and nothing about the run
_IDS = ("episode_id", "house_id", "viewpoint_id", "true_viewpoint_id")


class About(msgspec.Struct, frozen=True):
    """What each line says about its run. `run_episodes` shows whether a file is whole."""

    format_version: int = 1
    locator: Id | None = None
    description: str = ""
    data: str | None = None
    split: str | None = None
    protocol: str = NOT_RECORDED
    run_episodes: int | None = None
    seen_houses: int | None = None
    trained_in_unseen_houses: bool = False
    cautions: tuple[str, ...] = ()


@dataclass
class SavedRun:
    """The lines of one run, by episode id."""

    about: About
    results: dict[str, Result] = field(default_factory=dict)

    @property
    def exposure(self) -> Exposure:
        return Exposure(self.about.seen_houses, self.about.trained_in_unseen_houses, self.about.cautions)

    @property
    def counts(self) -> Counter[str]:
        return sum((Counter(result.counts) for result in self.results.values()), Counter())


def write_results(path: PathLike, runs: Sequence[Run]) -> None:
    """Write the runs one after another. The file appears only once it is whole."""
    lines = []
    for run in runs:
        about = About(
            FORMAT_VERSION,
            run.locator,
            run.description,
            run.data,
            run.split,
            run.protocol,
            len(run.results),
            *msgspec.structs.astuple(run.exposure),
        )
        lines += [json.dumps(msgspec.to_builtins(result) | msgspec.to_builtins(about)) + "\n" for result in run.results]
    write_text(path, "".join(lines))


def read_results(path: PathLike) -> list[SavedRun] | None:
    """The runs in a results file of any version, or None if the file is of another kind."""
    runs: dict[tuple[object, ...], SavedRun] = {}
    for where, record in _records(path):
        if not isinstance(record, dict) or "episode_id" not in record:
            if runs:
                raise InputError(f"{where} is not the result of an episode; remove it")
            return None
        # A data frame writes null or NaN for what a line did not have.
        given = {key: value for key, value in record.items() if value is not None and value == value}
        check_version(where, parse(given.get("format_version", 1), int, where), FORMAT_VERSION)
        about = parse(given, About, where)
        ids = {key: id_text(given[key]) for key in _IDS if key in given}
        if "viewpoint_id" not in record:
            raise InputError(f"{where} has no viewpoint_id; give the guess, or null if there was none")
        result = parse({"viewpoint_id": None} | given | ids, Result, where)
        run = runs.setdefault((about.locator, about.split, about.protocol), SavedRun(about))
        if run.results.setdefault(result.episode_id, result) is not result:
            raise InputError(f"{where}: episode {result.episode_id} is there twice; give each seed a file of its own")
    return list(runs.values()) or None


def _records(path: PathLike) -> Iterator[tuple[str, Any]]:
    content = read_bytes(path)
    lines = re.split(r"\r\n?|\n", content.decode(json.detect_encoding(content), errors="replace"))
    for count, (number, line) in enumerate(pair for pair in enumerate(lines, start=1) if pair[1].strip()):
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            if count == 0:
                return
            raise InputError(f"{path}: line {number} is cut off or damaged ({error}); copy the file again") from None
        if isinstance(record, dict) and journal.MARK in record:
            raise InputError(f"{path} is an unfinished run; repeat its command to finish it")
        yield f"{path}: line {number}", record
