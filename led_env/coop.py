"""The game for two, in PettingZoo's AEC interface: the user plays both seats, for one shared reward."""

from typing import Any

import numpy as np
from gymnasium import spaces

from led_env.envs.live_base import LiveEnvBase
from led_env.errors import import_extra
from led_env.limits import MAX_ROUNDS

AECEnv: Any = import_extra("pettingzoo", "coop").AECEnv
LOCATOR, OBSERVER = "locator_0", "observer_0"


class CoopEnv(AECEnv):
    """Observations and actions are those of `LEDLive-v0` and `LEDObserver-v0`.

    PettingZoo's tools want numbers under the key `observation`, so that holds the round.
    """

    metadata = LiveEnvBase.metadata | {"name": "led_coop_v0", "is_parallelizable": False}

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__()
        self.table = table = LiveEnvBase(*arguments, **keywords)
        self.render_mode, self.houses, self.listen_action = (table.render_mode, table.houses, table.listen_action)
        self.possible_agents = [LOCATOR, OBSERVER]
        seats = {LOCATOR: table.locator_spaces, OBSERVER: table.observer_spaces}
        self.action_spaces = {agent: actions for agent, (_, actions) in seats.items()}
        self.observation_spaces = {
            agent: spaces.Dict({**seen.spaces, "observation": spaces.Box(1, MAX_ROUNDS + 1, (1,), np.int64)})
            for agent, (seen, _) in seats.items()
        }

    @property
    def house(self) -> Any:
        return self.table.house

    @property
    def finished(self) -> Any:
        return self.table.finished

    def observation_space(self, agent: str) -> spaces.Space:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        info = self.table.start_game(seed, options)
        self.agents = list(self.possible_agents)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self._share(0.0, info)

    def observe(self, agent: str) -> dict[str, Any]:
        seen = self.table.locator_observation() if agent == LOCATOR else self.table.observer_observation()
        return seen | {"observation": np.array([len(seen["dialog"]) // 2 + 1])}

    def step(self, action: int | str | None) -> None:
        agent = self.agent_selection
        if self.terminations[agent]:
            self._was_dead_step(action)
            return
        move = self.table.locator_moves(action) if agent == LOCATOR else self.table.observer_moves(action)
        self._cumulative_rewards[agent] = 0.0
        self._share(*move)
        self._accumulate_rewards()

    def _share(self, reward: float, info: dict[str, Any]) -> None:
        self.rewards = dict.fromkeys(self.agents, reward)
        self.terminations = dict.fromkeys(self.agents, self.finished is not None)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: dict(info) for agent in self.agents}
        self.agent_selection: str = OBSERVER if self.table.game.observers_turn else LOCATOR
        if self.render_mode == "human":
            self.render()

    def render(self) -> Any:
        return self.table.render()

    def close(self) -> None:
        self.table.close()


def env(*arguments: Any, **keywords: Any) -> CoopEnv:
    """Takes what `LEDLive-v0` takes, less `observer`."""
    return CoopEnv(*arguments, **keywords)
