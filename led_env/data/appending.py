"""Adding episodes to a file that other writers may be adding to."""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec

from led_env.data.episodes import Episode, as_record, episodes_of
from led_env.errors import InputError
from led_env.files import PathLike, is_stream, lock, read_bytes, read_json, require_writable, write_json

_CLOSING = b"\n]\n"
_REMEMBERED_BYTES = 256


class EpisodeWriter:
    """Adds episodes to the WAY file `path`, which is made at the first `add` if it is missing.

    Any number of writers, in any processes, may share one file. The file is complete after each `add`,
    so there is nothing to close, and an `add` takes the same time however long the file is.
    A file that holds anything but episodes is refused here, with `InputError`.
    A stream such as /dev/stdout gets one list for each `add`.
    """

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path).expanduser().absolute()
        self._ids: set[str] = set()
        self._suffixes: dict[str, int] = {}
        # Where the last record that this writer knows ends, and the bytes just before that place.
        self._end, self._before_end = 0, b""
        require_writable(self.path)
        if self.path.is_file() and not is_stream(self.path):
            with lock(self.path):
                self._read_all()

    def add(self, episodes: Iterable[Episode]) -> list[Episode]:
        """Write episodes, and return them as written: an id that the file already has gets "-2", "-3" and so on."""
        episodes = list(episodes)
        if not episodes:
            return []
        if is_stream(self.path):
            return self._rewrite([], episodes)
        with lock(self.path):
            if not self._catch_up():
                records = self._read_all()
                if not self._end:
                    return self._rewrite(records, episodes)
            return self._append(episodes)

    def _read_all(self) -> list[Any]:
        """The file's records. `_end` stays 0 unless more can be appended in place, which needs plain UTF-8."""
        present = self.path.exists() and read_bytes(self.path).strip()
        try:
            records = read_json(self.path, list) if present else []
            self._ids = {episode.id for episode in episodes_of(records, self.path)}
        except InputError as error:
            cause = str(error).removeprefix(f"{self.path}: ").rpartition(";")[0] or error
            raise InputError(f"cannot add episodes to {self.path} ({cause}); choose another file") from None
        self._end = 0
        content = self.path.read_bytes().rstrip() if records and self.path.suffix != ".gz" else b""
        if content.endswith(b"]") and (body := content[:-1].rstrip()).endswith(b"}"):
            self._advance(body)
        return records

    def _catch_up(self) -> bool:
        """Note the ids that other writers have appended. False if the file must be read whole."""
        if not (self._end and self.path.exists()):
            return False
        with self.path.open("rb") as file:
            file.seek(self._end - len(self._before_end))
            known, rest = file.read(len(self._before_end)), file.read()
        if known != self._before_end:
            return False
        try:
            records = json.loads(b"[null" + rest)[1:]
        except ValueError:
            return False
        self._ids.update(episode.id for episode in episodes_of(records, self.path))
        self._advance(rest.rstrip()[:-1].rstrip())
        return True

    def _advance(self, content: bytes) -> None:
        self._before_end = ((self._before_end if self._end else b"") + content)[-_REMEMBERED_BYTES:]
        self._end += len(content)

    def _append(self, episodes: list[Episode]) -> list[Episode]:
        episodes = [self._with_new_id(episode) for episode in episodes]
        added = "".join(f",\n {json.dumps(as_record(episode))}" for episode in episodes).encode()
        with self.path.open("rb+", buffering=0) as file:
            size = file.seek(0, os.SEEK_END)
            try:
                # Spaces claim the room first, so that the file stays valid JSON if the disk is full.
                while (missing := self._end + len(added) + len(_CLOSING) - file.tell()) > 0:
                    file.write(b" " * missing)
            except OSError as error:
                file.truncate(size)
                self._end = 0  # so that the ids are read again, without these
                raise OSError(error.errno, error.strerror, str(self.path)) from None
            room = file.tell() - self._end
            file.seek(self._end)
            file.write((added + _CLOSING).ljust(room))
        self._advance(added)
        return episodes

    def _rewrite(self, records: list[Any], episodes: list[Episode]) -> list[Episode]:
        episodes = [self._with_new_id(episode) for episode in episodes]
        write_json(self.path, records + [as_record(episode) for episode in episodes])
        return episodes

    def _with_new_id(self, episode: Episode) -> Episode:
        name = episode.id
        while name in self._ids:
            self._suffixes[episode.id] = self._suffixes.get(episode.id, 1) + 1
            name = f"{episode.id}-{self._suffixes[episode.id]}"
        self._ids.add(name)
        return msgspec.structs.replace(episode, id=name)
