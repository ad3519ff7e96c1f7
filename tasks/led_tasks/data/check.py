"""What a data folder holds, what is wrong with it, and what can be run on it."""

import shlex
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from led_env import House, Houses, InputError, Split
from led_env.data.folder import GRAPH_SUFFIX, Folder
from led_env.data.sources import open_source
from led_env.data.splits import SPLITS
from led_env.text import printable
from led_tasks.console import progress
from led_tasks.data.catalogue import ITEMS, differences, is_matterport

T = TypeVar("T")

# What commands need with their default options: a split, if any, and items for that split's houses.
_NEEDS: dict[str, tuple[str | None, tuple[str, ...]]] = {
    "led locate, live and play": (None, ("graphs", "captions")),
    "led eval, score and replay": ("valUnseen", ("graphs",)),
    "led train quick, best and led-bert-compact": ("train", ("graphs", "captions")),
    "led train led-bert-paths": ("train", ("graphs", "captions", "r2r")),
    "led train lingunet": ("train", ("graphs", "floorplans")),
}
_WORTH_FETCHING = ("graphs", "way", "captions", "r2r", "reverie")
_SHOWN = 5


@dataclass
class _Findings:
    """About one item. `notes` say how it differs from the official data, which is not an error."""

    files: int
    missing: list[str]
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class _Survey:
    """Reads every file of a folder, and checks the files against each other."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.items = {
            name: _Findings(len(item.files(folder.path)), item.missing(folder.path)) for name, item in ITEMS.items()
        }
        graphs = ITEMS["graphs"].files(folder.path)
        self.houses = Houses(folder, [graph.name.removesuffix(GRAPH_SUFFIX) for graph in graphs])
        # The houses for which each item is there and readable, and the houses of each sound split.
        self.covered: dict[str, set[str]] = {name: set() for name in ("graphs", "captions", "floorplans")}
        self.splits: dict[str, set[str]] = {}
        self.unreadable: set[str] = set()

        for house_id in progress(self.houses.ids, "checking"):
            self._check_house(house_id)
        for split in SPLITS:
            if folder.split_file(split).exists():
                self._attempt("way", self._check_split, split)
        for name in ("rooms", "r2r", "reverie", "floorplans"):
            for file in ITEMS[name].files(folder.path):
                if file.suffix != ".png":  # read with their houses
                    self._attempt(name, ITEMS[name].read, file)
        self._find_gaps()

    def _attempt(self, name: str, read: Callable[[Any], T], argument: object) -> T | None:
        try:
            return read(argument)
        except (InputError, OSError) as error:
            self.unreadable.add(name)
            if str(error) not in self.items[name].problems:
                self.items[name].problems.append(str(error))
            return None

    def _check_house(self, house_id: str) -> None:
        house: House | None = self._attempt("graphs", self.houses.by_id, house_id)
        if house is None:
            return
        self.covered["graphs"].add(house_id)
        # Read from the files, so that the house does not keep it all in memory.
        scenery = self.folder.scenery(house_id)
        readers: dict[str, Callable[[Any], object]] = {
            "captions": scenery.captions,
            "objects": scenery.objects,
            "rooms": scenery.rooms,
            "floorplans": scenery.floor_plans,
        }
        for name, read in readers.items():
            if self._attempt(name, read, house.viewpoint_ids) is not None:
                self.covered.setdefault(name, set()).add(house_id)

    def _check_split(self, name: str) -> None:
        split = Split(name, str(self.folder.split_file(name)), self.folder.episodes(name), self.houses)
        for episode in split:
            if episode.house_id in self.covered["graphs"]:
                split.house_of(episode)
        if name == "train":
            split.require_labels("training")
        self.splits[name] = {episode.house_id for episode in split}

    def _find_gaps(self) -> None:
        """Note the files that the splits' houses lack, and the counts that differ from the official ones."""
        played = sorted(set().union(*self.splits.values()))
        per_house: dict[str, Callable[[str], Path]] = {
            "graphs": self.folder.graph_file,
            "captions": lambda house_id: self.folder.scenery(house_id).captions_file,
        }
        for name, file_of in per_house.items():
            lacking = [file for file in map(file_of, played) if not file.exists()]
            if lacking and self.items[name].files:
                self.items[name].missing += [file.relative_to(self.folder.path).as_posix() for file in lacking]
                self.items[name].problems.append(f"no file for {len(lacking)} of the houses that the splits use")
        for name, item in ITEMS.items() if any(map(is_matterport, self.houses.ids)) else ():
            if self.items[name].files and name not in self.unreadable:
                self.items[name].notes = differences(item, self.folder.path)

    def unmet(self, split: str | None, needs: Iterable[str]) -> Iterator[str]:
        """Those of a command's needs that the folder does not meet."""
        if split is not None and split not in self.splits:
            yield self.folder.split_file(split).relative_to(self.folder.path).as_posix()
        houses = self.splits.get(split or "", set())
        for name in needs:
            if name in self.covered:
                met = bool(self.covered[name]) and houses <= self.covered[name]
            else:
                met = not (self.items[name].missing or self.items[name].problems)
            if not met:
                yield name

    def next_step(self) -> str:
        if self.unreadable:
            broken = " ".join(name for name in ITEMS if name in self.unreadable)
            return f"correct the files above, or move them away and run: led data download {broken}"
        own_buildings = self.houses and not (self.items["way"].files or any(map(is_matterport, self.houses.ids)))
        if own_buildings and self.covered["captions"]:
            return f'led locate "I am in the kitchen" --house {shlex.quote(min(self.covered["captions"]))}'
        wanted = [name for name in _WORTH_FETCHING if self.items[name].missing]
        return f"led data download {' '.join(wanted)}" if wanted else "led train quick --out runs/quick"


def survey(data: str) -> dict[str, Any]:
    """The findings about each item, what each command still needs, and the next step."""
    folder = open_source(data)
    if not isinstance(folder, Folder):
        return {"data": folder.name, "items": {}, "commands": {}, "next": "led data download"}
    if folder.path.is_file():
        raise InputError(f"{data}: is a file; give the data folder, which holds connectivity/")
    if not folder.path.is_dir():
        raise InputError(f"{data}: no such folder; make it with `led data download --data {shlex.quote(data)}`")
    found = _Survey(folder)
    return {
        "data": folder.name,
        "items": {name: asdict(findings) for name, findings in found.items.items()},
        "commands": {command: list(found.unmet(*needs)) for command, needs in _NEEDS.items()},
        "next": f"{found.next_step()} --data {shlex.quote(data)}",
    }


def describe(found: dict[str, Any]) -> str:
    lines = [found["data"]]
    for name, item in found["items"].items():
        state = ["absent" if not item["files"] else "1 file" if item["files"] == 1 else f"{item['files']} files"]
        if item["files"] and item["missing"]:
            state.append(f"no {', '.join(_first_few(item['missing']))}")
        lines.append(f"  {name:<11} {'; '.join(state + item['notes'])}")
        lines += [f"    wrong: {problem}" for problem in _first_few(item["problems"])]
    for command, needs in found["commands"].items():
        lines.append(f"cannot run: {command} (needs {', '.join(needs)})" if needs else f"can run: {command}")
    return "\n".join(map(printable, [*lines, f"next: {found['next']}"]))


def _first_few(items: list[str]) -> list[str]:
    rest = len(items) - _SHOWN
    return items if rest <= 0 else [*items[:_SHOWN], f"and {rest} more (--json lists them all)"]
