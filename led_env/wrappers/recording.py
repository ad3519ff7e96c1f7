"""Recording what was played."""

from pathlib import Path
from typing import Any

import gymnasium
import msgspec

from led_env.data.episodes import Episode, write_episodes
from led_env.errors import InputError
from led_env.files import PathLike


class RecordEpisodes(gymnasium.Wrapper):
    """Keeps each finished episode in `episodes`, and writes them to `path` as a WAY file.

    It writes on `close`, and each time that their number has grown by a tenth, so a crash loses few.
    """

    def __init__(self, env: gymnasium.Env, path: PathLike) -> None:
        super().__init__(env)
        if Path(path).exists():
            raise InputError(f"{path} exists, and recording would replace it; choose another name")
        self.path = path
        self.episodes: list[Episode] = []
        self._written = 0

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        outcome = self.env.step(action)
        if finished := getattr(self.env.unwrapped, "finished", None):
            # One start may be played many times, and each record needs an id of its own.
            self.episodes.append(msgspec.structs.replace(finished, id=f"{finished.id}-{len(self.episodes)}"))
            if len(self.episodes) > 1.1 * self._written:
                self._write()
        return outcome

    def close(self) -> None:
        if len(self.episodes) > self._written:
            self._write()
        super().close()

    def _write(self) -> None:
        write_episodes(self.path, self.episodes)
        self._written = len(self.episodes)
