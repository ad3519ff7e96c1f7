"""An episode: a dialog in a house, and where the Observer went. Also WAY's file format for them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any, Literal, get_args

import msgspec

from led_env.errors import InputError
from led_env.files import PathLike, check_version, parse, read_json, write_json
from led_env.ids import Id, id_text
from led_env.limits import MAX_DIALOG_CHARACTERS, MAX_ROUNDS

FORMAT_VERSION = 1

Dialog = tuple[str, ...]
Target = Literal["current", "start"]
Role = Literal["locator", "observer", "both"]


class Episode(msgspec.Struct, frozen=True, gc=False):
    """A whole game, or a game so far. Ids may be given as numbers, and tuples as lists.

    Attributes:
        id: the name of the episode, unique within its split.
        house_id: the house that it is in.
        dialog: the messages, alternating, the Locator's first. A round is a pair of messages.
        answer: the viewpoint that the Locator should name, or None if there is no label.
        walk: for each round, the viewpoints that the Observer visited. It is empty if unknown.
        target: "current" if the answer is where the Observer stands, "start" if it is where it began.
        simulated: whether it was played in the live game, and not recorded for WAY.
        observer: the name of the Observer agent that played it, if one did.
        observer_version: that agent's version, if it has one.
        human: the role that a person played in the live game: "locator", "observer", "both" or None.
    """

    id: str
    house_id: str
    dialog: Dialog
    answer: str | None = None
    walk: tuple[tuple[str, ...], ...] = ()
    target: Target = "current"
    simulated: bool = False
    observer: str | None = None
    observer_version: int | str | None = None
    human: Role | None = None

    def __post_init__(self) -> None:
        names = (self.id, self.house_id, "" if self.answer is None else self.answer)
        in_tuples = {type(self.dialog), type(self.walk), *map(type, self.walk)} == {tuple}
        if not (in_tuples and set(map(type, chain(names, *self.walk))) == {str}):
            self._normalize()

    def _normalize(self) -> None:
        if isinstance(self.dialog, str):
            raise InputError(f"episode {self.id}: the dialog is one string; give a list, the Locator's message first")
        if isinstance(self.dialog, Mapping | set):
            raise InputError(f"episode {self.id}: the dialog must be a list of messages, the Locator's first")
        if _missing(self.id) or _missing(self.house_id):
            raise InputError(f"episode {self.id} in house {self.house_id}: an id is missing; give both")
        if any(isinstance(visited, str) or not isinstance(visited, Iterable) for visited in self.walk):
            raise InputError(f"episode {self.id}: the walk must hold one list of viewpoints for each round")
        fields = {
            "id": id_text(self.id),
            "house_id": id_text(self.house_id),
            "dialog": tuple(self.dialog),
            "answer": None if _missing(self.answer) else id_text(self.answer),
            "walk": tuple(tuple(map(id_text, visited)) for visited in self.walk),
        }
        for name, value in fields.items():
            msgspec.structs.force_setattr(self, name, value)

    @property
    def num_rounds(self) -> int:
        """How many times the Observer has replied."""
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
        """The episode as it stood after this many rounds. A closing question belongs to the last round."""
        if rounds >= self.num_rounds:
            return self
        walk, answer = self.walk[:rounds], self.answer
        if answer is not None and self.target == "current":
            answer = next((viewpoints[-1] for viewpoints in reversed(walk) if viewpoints), answer)
        return msgspec.structs.replace(self, dialog=self.dialog[: 2 * rounds], answer=answer, walk=walk)

    def rounds(self) -> list[Episode]:
        """The episode after each of its rounds; the last is the whole."""
        return [*map(self.after, range(1, self.num_rounds)), self]


def _missing(value: object) -> bool:
    """A data frame gives NaN for an empty cell."""
    return value is None or value != value


def check_dialog(dialog: Dialog, where: str) -> None:
    if len(dialog) > 2 * MAX_ROUNDS or sum(map(len, dialog)) > MAX_DIALOG_CHARACTERS:
        raise InputError(
            f"{where}: the dialog is past the limit of {MAX_ROUNDS} rounds and "
            f"{MAX_DIALOG_CHARACTERS} characters; shorten it"
        )


def check_episode(episode: Episode, where: str) -> None:
    """Refuse an episode whose parts do not fit together."""
    if not all(isinstance(message, str) for message in episode.dialog):
        raise InputError(f"{where}: every message of the dialog must be text")
    check_dialog(episode.dialog, where)
    if episode.target not in get_args(Target) or episode.human not in (None, *get_args(Role)):
        raise InputError(f"{where}: target must be one of {get_args(Target)}, and human None or in {get_args(Role)}")
    # The Observer may have walked after a closing question, without replying to it.
    if episode.walk and len(episode.walk) not in (episode.num_rounds, (len(episode.dialog) + 1) // 2):
        raise InputError(
            f"{where}: the dialog has {episode.num_rounds} rounds but the walk (detailedNavPath) has "
            f"{len(episode.walk)}; give one list of viewpoints for each round, or leave the walk out"
        )


class _Location(msgspec.Struct):
    viewPoint: Id


class _Move(msgspec.Struct, array_like=True):
    """A move in WAY's first layout: [viewpoint, pixel, floor]."""

    viewpoint: Id
    pixel: list[float]


class _Record(msgspec.Struct, omit_defaults=True, kw_only=True):
    episodeId: Id | None = None
    annotationId: Any = None  # the id in WAY's first layout
    scanName: Id
    dialogArray: tuple[str, ...]
    finalLocation: _Location | None = None
    detailedNavPath: tuple[tuple[Id | _Move, ...], ...] | None = None
    target: Target = "current"
    simulated: bool = False
    observer: str | None = None
    observerVersion: int | str | None = None
    human: Role | None = None
    formatVersion: int = 0


def read_episodes(path: PathLike) -> list[Episode]:
    """The episodes of a WAY file. Records for the prefixes of one dialog collapse into the longest."""
    episodes = episodes_of(read_json(path, object), path)
    if not episodes:
        raise InputError(f"{path}: holds no episodes; it should be a list of WAY records")
    return episodes


def episodes_of(records: object, path: PathLike) -> list[Episode]:
    """The episodes in the parsed content of the file `path`."""
    if not isinstance(records, list):
        raise InputError(f'{path}: not an episode file, which is a list of {{"episodeId", "scanName", "dialogArray"}}')
    episodes: dict[str, Episode] = {}
    for number, content in enumerate(records, start=1):
        name = "?"
        if isinstance(content, dict):
            # A data frame writes null for a field that only other records have.
            content = {key: value for key, value in content.items() if value is not None}
            name = content.get("episodeId", content.get("annotationId", name))
        where = f"{path}: record {number} (episode {name})"
        episode = _episode(parse(content, _Record, where), where)
        known = episodes.setdefault(episode.id, episode)
        if known is not episode:
            short, long = sorted((known, episode), key=lambda found: (len(found.dialog), len(found.walk)))
            same_place = (short.house_id, short.answer) == (long.house_id, long.answer)
            if not same_place or long.dialog[: len(short.dialog)] != short.dialog:
                raise InputError(f"{where}: an earlier, different episode has this id; give each its own")
            episodes[episode.id] = long
    for episode in episodes.values():
        check_episode(episode, f"{path}: episode {episode.id}")
    return list(episodes.values())


def _episode(record: _Record, where: str) -> Episode:
    check_version(where, record.formatVersion, FORMAT_VERSION)
    episode_id = record.annotationId if record.episodeId is None else record.episodeId
    if not isinstance(episode_id, Id):
        raise InputError(f"{where}: episodeId is missing; give each episode an id")
    if not record.dialogArray and not record.simulated:
        raise InputError(f"{where}: dialogArray is empty; give its messages, the Locator's first")
    return Episode(
        id_text(episode_id),
        id_text(record.scanName),
        record.dialogArray,
        id_text(record.finalLocation.viewPoint) if record.finalLocation else None,
        tuple([tuple(map(_viewpoint, moves)) for moves in record.detailedNavPath or ()]),
        record.target,
        record.simulated,
        record.observer,
        record.observerVersion,
        record.human,
    )


def _viewpoint(move: Id | _Move) -> str:
    return move if type(move) is str else id_text(move.viewpoint if isinstance(move, _Move) else move)


def write_episodes(path: PathLike, episodes: Iterable[Episode]) -> None:
    """Write a WAY file, which `split=` and `--split` take. It replaces the file; `EpisodeWriter` adds to one."""
    write_json(path, [as_record(episode) for episode in episodes])


def as_record(episode: Episode) -> dict[str, Any]:
    """An episode as it is stored in a WAY file."""
    check_episode(episode, f"episode {episode.id}")
    record = _Record(
        episodeId=episode.id,
        scanName=episode.house_id,
        dialogArray=episode.dialog,
        finalLocation=None if episode.answer is None else _Location(episode.answer),
        detailedNavPath=episode.walk or None,
        target=episode.target,
        simulated=episode.simulated,
        observer=episode.observer,
        observerVersion=episode.observer_version,
        human=episode.human,
        formatVersion=FORMAT_VERSION,
    )
    return msgspec.to_builtins(record) | ({"navPath": episode.path} if episode.walk else {})
