"""An episode: a dialog in a house, and where the Observer went. Also WAY's file format for them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Literal

import msgspec

from led_env.errors import InputError
from led_env.files import PathLike, check_version, parse, read_json, write_json
from led_env.limits import MAX_DIALOG_CHARACTERS, MAX_ROUNDS

FORMAT_VERSION = 1

Dialog = tuple[str, ...]
Target = Literal["current", "start"]


class Episode(msgspec.Struct, frozen=True, gc=False):
    """A whole game, or a game so far.

    `dialog` alternates, Locator first; a round is a pair of messages. `walk` holds the viewpoints
    of each round. `answer` is the viewpoint to name, None without a label: where the Observer
    stands, or where it began if `target` is "start".
    """

    id: str
    house_id: str
    dialog: Dialog
    answer: str | None = None
    walk: tuple[tuple[str, ...], ...] = ()
    target: Target = "current"
    simulated: bool = False

    @property
    def num_rounds(self) -> int:
        return len(self.dialog) // 2

    @property
    def path(self) -> tuple[str, ...]:
        """The whole walk, without standing still."""
        path: list[str] = []
        for viewpoints in self.walk:
            for viewpoint in viewpoints:
                if not path or path[-1] != viewpoint:
                    path.append(viewpoint)
        return tuple(path)

    def after(self, rounds: int) -> Episode:
        """The episode as it stood after so many rounds. A closing question comes with the last."""
        if rounds >= self.num_rounds:
            return self
        walk, answer = self.walk[:rounds], self.answer
        if answer is not None and self.target == "current":
            answer = next((viewpoints[-1] for viewpoints in reversed(walk) if viewpoints), answer)
        return Episode(self.id, self.house_id, self.dialog[: 2 * rounds], answer, walk, self.target, self.simulated)

    def rounds(self) -> list[Episode]:
        """The episode after each of its rounds; the last is the whole."""
        return [*map(self.after, range(1, self.num_rounds)), self]


def check_dialog(dialog: Dialog, where: str) -> None:
    if len(dialog) > 2 * MAX_ROUNDS or sum(map(len, dialog)) > MAX_DIALOG_CHARACTERS:
        raise InputError(
            f"{where}: the dialog is past the limit of {MAX_ROUNDS} rounds and "
            f"{MAX_DIALOG_CHARACTERS} characters; shorten it"
        )


Id = str | int | float  # spreadsheets and data frames write 12 as 12.0


def id_text(value: Id) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


class _Location(msgspec.Struct):
    viewPoint: Id


class _Record(msgspec.Struct, omit_defaults=True):
    episodeId: Id
    scanName: Id
    dialogArray: tuple[str, ...]
    finalLocation: _Location | None = None
    detailedNavPath: tuple[tuple[Id, ...], ...] | None = None
    target: Target = "current"
    simulated: bool = False
    formatVersion: int = 0


def read_episodes(path: PathLike) -> list[Episode]:
    """The episodes of a WAY file. Records for the prefixes of one dialog collapse into the longest."""
    episodes: dict[str, Episode] = {}
    for number, content in enumerate(read_json(path, list), start=1):
        name = content.get("episodeId", "?") if isinstance(content, dict) else "?"
        where = f"{path}: record {number} (episode {name})"
        episode = _episode(parse(content, _Record, where), where)
        known = episodes.setdefault(episode.id, episode)
        if known is not episode:
            short, long = sorted((known, episode), key=lambda found: (len(found.dialog), len(found.walk)))
            same_place = (short.house_id, short.answer) == (long.house_id, long.answer)
            if not same_place or long.dialog[: len(short.dialog)] != short.dialog:
                raise InputError(f"{where}: an earlier, different episode has this id; give each its own")
            episodes[episode.id] = long
    if not episodes:
        raise InputError(f"{path}: holds no episodes; it should be a list of WAY records")
    return list(episodes.values())


def _episode(record: _Record, where: str) -> Episode:
    check_version(where, record.formatVersion, FORMAT_VERSION)
    check_dialog(record.dialogArray, where)
    if not record.dialogArray and not record.simulated:
        raise InputError(f"{where}: dialogArray is empty; give its messages, the Locator's first")
    return Episode(
        id_text(record.episodeId),
        id_text(record.scanName),
        record.dialogArray,
        id_text(record.finalLocation.viewPoint) if record.finalLocation else None,
        tuple([tuple(map(id_text, viewpoints)) for viewpoints in record.detailedNavPath or ()]),
        record.target,
        record.simulated,
    )


def write_episodes(path: PathLike, episodes: Iterable[Episode]) -> None:
    """Write a WAY file, which `split=` and `--split` take."""
    write_json(path, [_record(episode) for episode in episodes])


def _record(episode: Episode) -> dict[str, Any]:
    record = _Record(
        episode.id,
        episode.house_id,
        episode.dialog,
        None if episode.answer is None else _Location(episode.answer),
        episode.walk or None,
        episode.target,
        episode.simulated,
        FORMAT_VERSION,
    )
    return msgspec.to_builtins(record) | ({"navPath": episode.path} if episode.walk else {})
