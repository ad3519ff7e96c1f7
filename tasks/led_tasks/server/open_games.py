"""The games that are open, one for each tab."""

import secrets
from collections import OrderedDict
from typing import Any

import numpy as np
from starlette.exceptions import HTTPException

from led_env import InputError
from led_tasks.server.config import ServerConfig
from led_tasks.server.games import Game, LocatorGame, ObserverGame
from led_tasks.server.requests import NewGame

MAX_GAMES = 256


class OpenGames:
    """Each game is known by a secret key. Past `MAX_GAMES`, the one that has been idle longest is closed."""

    def __init__(self, config: ServerConfig) -> None:
        self.config = config
        self._games: OrderedDict[str, Game] = OrderedDict()
        self._random = np.random.default_rng(config.seed)

    def start(self, wanted: NewGame) -> dict[str, Any]:
        if wanted.role not in self.config.views:
            raise InputError(f"this server was started without --view {wanted.role}")
        if wanted.role == "observer" and wanted.house is not None:
            raise InputError("the Observer must not know the house; leave it out")
        number = int(self._random.integers(len(self.config.houses))) if wanted.house is None else wanted.house
        make = LocatorGame if wanted.role == "locator" else ObserverGame
        key = secrets.token_urlsafe(16)
        self._games[key] = make(self.config, self.config.house(number), int(self._random.integers(1 << 62)))
        if len(self._games) > MAX_GAMES:
            self._games.popitem(last=False)
        return self.state(key)

    def state(self, key: str) -> dict[str, Any]:
        return {"key": key} | self._find(key).state()

    def play(self, key: str, action: int | str) -> dict[str, Any]:
        game = self._find(key)
        game.check(action)
        try:
            game.play(action)
        except Exception:
            del self._games[key]  # an agent failed in the middle of a round, so the turns no longer alternate
            raise
        return self.state(key)

    def _find(self, key: str) -> Game:
        if key not in self._games:
            raise HTTPException(404, "this game is no longer open; start a new one")
        self._games.move_to_end(key)
        return self._games[key]
