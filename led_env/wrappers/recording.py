"""Recording what was played."""

from typing import Any, SupportsFloat

import gymnasium
import msgspec
from gymnasium.utils import RecordConstructorArgs

from led_env.data.appending import EpisodeWriter
from led_env.data.episodes import Episode
from led_env.envs.base import BaseEnv
from led_env.files import PathLike
from led_env.wrappers.choosing import unwrap


class RecordEpisodes(gymnasium.Wrapper, RecordConstructorArgs):
    """Adds each episode to a WAY file as soon as it ends. `split=` and `--split` take that file.

    Episodes that the file already has are kept. Any number of wrappers, in any processes, may share
    one file, and nothing is lost if `close` is never called.

    Args:
        env: Any of the four Gymnasium environments, with or without other wrappers.
        path: The file. It is made if it is missing.

    Attributes:
        episodes: What this wrapper has recorded. One start may be played many times, so each id has a number added.
    """

    def __init__(self, env: gymnasium.Env, path: PathLike) -> None:
        RecordConstructorArgs.__init__(self, path=path)
        self._base = unwrap(self, env, BaseEnv, reads_dialog=False)
        super().__init__(env)
        self.path = path
        self.episodes: list[Episode] = []
        self._writer = EpisodeWriter(path)

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        outcome = self.env.step(action)
        if (finished := self._base.finished) is not None:
            numbered = msgspec.structs.replace(finished, id=f"{finished.id}-{len(self.episodes)}")
            self.episodes += self._writer.add([numbered])
        return outcome
