"""Results files and prediction files as runs that can be compared. Every guess is scored again on the data."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from unicodedata import normalize

import msgspec

from led_env import Episode, InputError, Split
from led_env.data.sources import open_source
from led_env.data.splits import DEFAULT_SPLIT, SPLITS
from led_env.ids import id_text
from led_tasks.evaluation.metrics import Result
from led_tasks.evaluation.predictions import read_predictions, score_guess, score_prediction
from led_tasks.evaluation.results import About, SavedRun, read_results
from led_tasks.evaluation.runs import NOT_RECORDED, Run

_USE_COMMON = "add --common to compare on the episodes that every file has"
_SAME_METRES = 1e-3
_FROM_THE_DATA = ("error_m", "true_viewpoint_id", "room", "floor", "moved", "dialog")


@dataclass(frozen=True)
class Entry:
    """One Locator's guesses in one file. `guesses` holds results, or else unchecked predictions, by episode id."""

    name: str
    path: Path
    saved: SavedRun
    guesses: dict[str, Any]

    def is_for(self, split: Split) -> bool:
        made_for = self.saved.about.split
        if made_for in SPLITS and split.name in SPLITS and made_for != split.name:
            return False
        return any(episode.id in self.guesses for episode in split.episodes)

    def score(self, split: Split, episode: Episode) -> Result:
        stored = self.guesses[episode.id]
        if not isinstance(stored, Result):
            return score_prediction(self.path, stored, split, episode)
        where = f"{self.path}: episode {episode.id}"
        fresh = score_guess(where, stored.viewpoint_id, split, episode.after(stored.rounds))
        for key in ("house_id", "rounds", "true_viewpoint_id", "dialog", "error_m"):
            if not _agrees(getattr(stored, key), getattr(fresh, key)):
                advice = "give the --data and --split that it was made with"
                if self.saved.about.format_version == 1 and split.houses.source == open_source("builtin"):
                    advice = "the built-in dialogs have changed since version 0.1.0, so evaluate again"
                raise InputError(f"{where} has another {key} than in {split.name} of {split.data}; {advice}")
        return msgspec.structs.replace(stored, **{key: getattr(fresh, key) for key in _FROM_THE_DATA})


def _agrees(stored: Any, fresh: Any) -> bool:
    if isinstance(stored, float):
        return abs(stored - fresh) < _SAME_METRES
    if isinstance(stored, tuple):
        stored, fresh = ([normalize("NFC", message) for message in dialog] for dialog in (stored, fresh))
    return stored is None or stored == fresh


def read_entries(files: Sequence[tuple[str | None, Path]]) -> list[Entry]:
    """Read files, each with the name that the user gave it, if any."""
    for number, (_, path) in enumerate(files):
        if any(path.resolve() == other.resolve() and name == files[number][0] for name, other in files[:number]):
            raise InputError(f"{path} is given twice; give each file once")
    stems = Counter(name or path.stem for name, path in files)
    entries = []
    for given, path in files:
        name = given or (path.stem if stems[path.stem] == 1 else str(path))
        runs = read_results(path)
        if runs is None:
            entries.append(Entry(name, path, SavedRun(About()), read_predictions(path)))
            continue
        several = len({run.about.locator for run in runs}) > 1
        for run in runs:
            own = id_text(run.about.locator)
            label = name if not several else own if len(files) == 1 and not given else f"{name}: {own}"
            entries.append(Entry(label, path, run, run.results))
    return entries


def splits_named(entries: Sequence[Entry]) -> list[str]:
    """The splits that the files say they were made on, or else the default."""
    named = [entry.saved.about.split for entry in entries]
    return list(dict.fromkeys(name for name in named if name and name in SPLITS)) or [DEFAULT_SPLIT]


def load_runs(entries: Sequence[Entry], splits: Sequence[Split], common: bool = False, part: bool = False) -> list[Run]:
    """Score the entries on the splits that they cover.

    Args:
        common: Keep the episodes that every entry has, instead of refusing entries that lack some.
        part: The splits were cut down on purpose, so a results file may hold more episodes.
    """
    for path in dict.fromkeys(entry.path for entry in entries):
        own = [entry for entry in entries if entry.path == path]
        if not any(entry.is_for(split) for entry in own for split in splits):
            about = own[0].saved.about
            made = f"; it was made on {about.split} of {about.data}" if about.split else ""
            live = about.protocol.startswith("live")
            raise InputError(
                f"{path} has no episode of {' or '.join(split.name for split in splits)} of {splits[0].data}{made}; "
                + (
                    "for live games, give --split the file of `led live --record`"
                    if live
                    else "check --data and --split"
                )
            )
    runs, names = [], {entry.name for entry in entries}
    for split in splits:
        split.require_labels("a comparison")
        chosen = [entry for entry in entries if entry.is_for(split)]
        absent = sorted(names - {entry.name for entry in chosen})
        if not common:
            if absent:
                raise InputError(
                    f"the files cover different episodes, as {absent[0]} has none of {split.name}; give it a file "
                    f"for each split under one NAME=, or {_USE_COMMON}"
                )
            _require_same_episodes(chosen, split, part)
        episodes = [episode for episode in split.episodes if all(episode.id in entry.guesses for entry in chosen)]
        if episodes and not absent:
            runs += [_run(entry, split, episodes) for entry in chosen]
    if not runs:
        raise InputError("the files have no episode in common")
    _require_one_protocol_per_name(runs)
    return runs


def _require_same_episodes(entries: Sequence[Entry], split: Split, part: bool) -> None:
    in_split = {episode.id for episode in split.episodes}
    covered = [in_split.intersection(entry.guesses) for entry in entries]
    for entry, own in zip(entries, covered, strict=True):
        promised, held = entry.saved.about.run_episodes, len(entry.guesses)
        if promised is not None and held != promised:
            raise InputError(
                f"{entry.path} holds {held} of its run's {promised} episodes; copy it again, or {_USE_COMMON}"
            )
        if entry.saved.results and len(own) < held and not part:
            raise InputError(
                f"{entry.path} holds {held - len(own)} episodes that are not in {split.name} of {split.data}; "
                f"check --data and --split, or {_USE_COMMON}"
            )
        # Only a file that states its size can be known to cover part of a split on purpose.
        if missing := sorted((in_split if promised is None else set().union(*covered)) - own):
            whose = f"of {split.name}" if promised is None else "that another file has"
            raise InputError(f"{entry.path} lacks {len(missing)} episodes {whose}, such as {missing[0]}; {_USE_COMMON}")


def _run(entry: Entry, split: Split, episodes: Sequence[Episode]) -> Run:
    by_house = replace(split, episodes=episodes).by_house().values()
    scored = {episode.id: entry.score(split, episode) for group in by_house for episode in group}
    saved = replace(entry.saved, results=scored)
    run = Run(
        entry.name,
        split.data,
        split.name,
        saved.about.protocol,
        [scored[episode.id] for episode in episodes],
        description=saved.about.description,
        counts=saved.counts,
        simulated=sum(episode.simulated for episode in episodes),
        exposure=saved.exposure,
        details={"file": str(entry.path)},
    )
    if len(episodes) < len(split.episodes):
        run.notes.append(f"only {len(episodes)} of the split's {len(split.episodes)} episodes")
    all_houses = len({result.house_id for result in entry.saved.results.values()})
    if run.exposure.seen_houses and run.houses < all_houses:
        run.notes.append(f"{run.exposure.seen_houses} of the whole run's {all_houses} houses were seen in training")
        run.exposure = msgspec.structs.replace(run.exposure, seen_houses=None)
    if any(scored[episode.id].rounds < episode.num_rounds for episode in episodes) and run.protocol == NOT_RECORDED:
        run.protocol = "early guesses, measured to where the Observer then stands: not the paper's protocol"
    return run


def _require_one_protocol_per_name(runs: Sequence[Run]) -> None:
    first: dict[tuple[str, str], Run] = {}
    for run in runs:
        if (
            run.protocol != NOT_RECORDED
            and (other := first.setdefault((run.locator, run.split), run)).protocol != run.protocol
        ):
            raise InputError(
                f"{other.details['file']} and {run.details['file']} share the name {run.locator!r}, so they are "
                "taken as seeds, but their protocols differ; give each its own name"
            )
