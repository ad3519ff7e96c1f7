"""What a data folder holds, what is wrong with it, and what can be run on it."""

import shlex
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from led_env import InputError, load_split
from led_env.data.folder import Folder
from led_env.data.splits import SPLITS, Houses
from led_env.text import printable
from led_tasks.console import progress
from led_tasks.data.catalogue import ITEMS

_NEEDS = {
    "led eval, score and replay": ("graphs", "way"),
    "led train quick, best and led-bert-compact; led live and play": ("graphs", "way", "captions"),
    "led train led-bert-paths": ("graphs", "way", "captions", "r2r"),
    "led train lingunet": ("graphs", "way", "floorplans"),
}
_SCENERY = {"captions": "captions", "objects": "objects", "rooms": "rooms", "floorplans": "floor_plans"}
_SHOWN = 5


def survey(data: str) -> dict[str, Any]:
    if data == "builtin":
        return {"data": "built-in houses (generated)", "items": {}, "commands": {}, "next": "led data download"}
    folder = Folder(Path(data).expanduser().absolute())
    if not folder.path.is_dir():
        raise InputError(f"{data}: no such folder; make it with `led data download --data {shlex.quote(data)}`")
    items: dict[str, dict[str, Any]] = {}
    houses = Houses(folder, folder.house_ids() if ITEMS["graphs"].files(folder.path) else ())
    for name, item in progress(ITEMS.items(), "checking"):
        files = item.files(folder.path)
        problems = _problems(partial(item.read, file) for file in files)
        if files and houses and not (problems or items.get("graphs", {}).get("problems")):
            problems = _problems(_against_graphs(name, folder, houses))
        items[name] = {"files": len(files), "missing": item.missing(folder.path), "problems": problems}

    usable = {name for name, item in items.items() if item["files"] and not item["problems"]}
    commands = {command: [name for name in needs if name not in usable] for command, needs in _NEEDS.items()}
    wanted = [name for name in ("graphs", "way", "captions", "r2r", "reverie") if items[name]["missing"]]
    if broken := [name for name, item in items.items() if item["problems"]]:
        step = f"mend the files above, or move their folders away and run: led data download {' '.join(broken)}"
    else:
        step = f"led data download {' '.join(wanted)}" if wanted else "led train quick --out runs/quick"
    return {"data": folder.name, "items": items, "commands": commands, "next": f"{step} --data {shlex.quote(data)}"}


def _against_graphs(name: str, folder: Folder, houses: Houses) -> list[Callable[[], object]]:
    def check_split(split: str) -> None:
        loaded = load_split(folder.path, split)
        loaded = replace(loaded, houses=houses.subset(loaded.houses.ids))
        for episode in loaded.episodes:
            loaded.house_of(episode)

    if name == "way":
        return [partial(check_split, split) for split in SPLITS if folder.split_file(split).exists()]
    return [partial(_check_scenery, folder, house_id, name, houses) for house_id in houses.ids if name in _SCENERY]


def _check_scenery(folder: Folder, house_id: str, name: str, houses: Houses) -> None:
    # Asked of the files and not of the house, which would keep every floor plan in memory.
    scenery = getattr(folder.scenery(house_id), _SCENERY[name])(houses.by_id(house_id).viewpoint_ids)
    if scenery is None and name == "captions":
        raise InputError(f"{folder.path / ITEMS[name].folder}: has no {house_id}.json; every house needs captions")


def _problems(checks: Iterable[Callable[[], object]]) -> list[str]:
    found = []
    for check in checks:
        try:
            check()
        except (InputError, OSError) as error:
            found.append(str(error))
    return found


def describe(found: dict[str, Any]) -> str:
    lines = [found["data"]]
    for name, item in found["items"].items():
        state = f"{item['files']} files" if item["files"] else "absent"
        lacking = f"; no {', '.join(item['missing'])}" if item["files"] and item["missing"] else ""
        lines += [f"  {name:<11} {state}{lacking}", *(f"    wrong: {problem}" for problem in item["problems"][:_SHOWN])]
        if len(item["problems"]) > _SHOWN:
            lines.append(f"    and {len(item['problems']) - _SHOWN} more; --json lists them all")
    for command, needs in found["commands"].items():
        lines.append(f"cannot run: {command} (needs {', '.join(needs)})" if needs else f"can run: {command}")
    return "\n".join(map(printable, [*lines, f"next: {found['next']}"]))
