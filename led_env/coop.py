"""The game for two, in PettingZoo's AEC interface: the user plays both roles, for one shared reward."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from led_env.cameras import Camera
from led_env.data.episodes import Episode, Target
from led_env.data.sources import Data, HouseFilter
from led_env.data.splits import DEFAULT_SPLIT, SplitName
from led_env.envs.live_base import FIXED_QUESTIONS, RESET_OPTIONS, LiveEnvBase, Starts, with_shared_keywords
from led_env.envs.locator_spaces import MATTERPORT_MAX_NODES, Observation
from led_env.errors import import_extra
from led_env.game.live import Settings
from led_env.game.rules import Reward
from led_env.houses.house import House
from led_env.limits import MAX_ROUNDS

AECEnv: Any = import_extra("pettingzoo", "coop").AECEnv
LOCATOR, OBSERVER = "locator_0", "observer_0"


class _MessageMask(np.ndarray):
    """An action mask whose last entry answers for messages: PettingZoo's wrappers test `mask[action]`."""

    def __getitem__(self, action: Any) -> Any:
        return self.view(np.ndarray)[-1 if isinstance(action, str) else action]


@with_shared_keywords
class CoopEnv(AECEnv):
    """You play both roles, as the agents "locator_0" and "observer_0". `led_env.coop.env()` makes one.

    The Locator sends a message. The Observer then acts until it replies, and it is the Locator's turn again.

    Actions:
        locator_0: A message, a node to guess, or `listen_action`, which asks the next of `questions`.
        observer_0: The index of an exit, a reply, or 32, which ends the round with "I have nothing to add."

    Observations:
        locator_0: `dialog`, `action_mask`, `house` and `round`, as in `LEDLive-v0`.
        observer_0: `dialog`, `view` and `action_mask`, as in `LEDObserver-v0`.
        Both also have `observation`, the current round from 1, because PettingZoo's tools need numbers there.

    Rewards:
        Both agents get the same: minus `round_cost` for each message of the Locator, minus
        `step_cost` for each step of the Observer, and `reward` of the geodesic error for the guess.

    Ending:
        A guess ends the game for both. So does a masked action, with the house's diameter as its error.
        The last `info` and the attribute `finished` are as in `LEDLive-v0`. No game is truncated.

    Args:
    """

    metadata = LiveEnvBase.metadata | {"name": "led_coop_v0", "is_parallelizable": False}

    def __init__(
        self,
        data: Data = None,
        split: SplitName | None = DEFAULT_SPLIT,
        houses: HouseFilter = None,
        *,
        starts: Starts | None = None,
        questions: Sequence[str] = FIXED_QUESTIONS,
        target: Target = Settings.target,
        max_rounds: int = Settings.max_rounds,
        max_steps: int = Settings.max_steps,
        round_cost: float = Settings.round_cost,
        step_cost: float = Settings.step_cost,
        camera: Camera | None = None,
        reward: str | Reward = "error",
        max_nodes: int = MATTERPORT_MAX_NODES,
        render_mode: str | None = None,
        reveal: bool = False,
    ) -> None:
        settings = Settings(target, max_rounds, max_steps, round_cost, step_cost, camera)
        super().__init__()
        self._env = base = LiveEnvBase(
            data, split, houses, starts, questions, settings, reward, max_nodes, render_mode, reveal
        )
        self.render_mode, self.houses, self.listen_action = base.render_mode, base.houses, base.listen_action
        self.possible_agents = [LOCATOR, OBSERVER]
        by_agent = {LOCATOR: base.locator_spaces, OBSERVER: base.observer_spaces}
        self.action_spaces = {agent: actions for agent, (_, actions) in by_agent.items()}
        self.observation_spaces = {
            agent: spaces.Dict({**observed.spaces, "observation": spaces.Box(1, MAX_ROUNDS + 1, (1,), np.int64)})
            for agent, (observed, _) in by_agent.items()
        }

    @property
    def house(self) -> House:
        """The house of the current game."""
        return self._env.house

    @property
    def finished(self) -> Episode | None:
        """The game as it was played, once it has ended."""
        return self._env.finished

    def observation_space(self, agent: str) -> spaces.Space:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        known = {name: value for name, value in (options or {}).items() if name in RESET_OPTIONS}
        if unknown := [name for name in options or {} if name not in known]:
            # PettingZoo's API requires that unknown options do not raise.
            warnings.warn(f"unknown reset options {unknown} are ignored; use: {', '.join(RESET_OPTIONS)}", stacklevel=2)
        info = self._env.start_game(seed, known)
        self.agents = list(self.possible_agents)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self._share(0.0, info)

    def observe(self, agent: str) -> Observation:
        obs = self._env.locator_observation() if agent == LOCATOR else self._env.observer_observation()
        mask = obs["action_mask"].view(_MessageMask)
        return obs | {"action_mask": mask, "observation": np.array([len(obs["dialog"]) // 2 + 1])}

    def step(self, action: int | str | None) -> None:
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        move = self._env.locator_moves(action) if agent == LOCATOR else self._env.observer_moves(action)
        self._cumulative_rewards[agent] = 0.0
        self._share(*move)
        self._accumulate_rewards()

    def _share(self, reward: float, info: dict[str, Any]) -> None:
        self.rewards = dict.fromkeys(self.agents, reward)
        self.terminations = dict.fromkeys(self.agents, self.finished is not None)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: dict(info) for agent in self.agents}
        self.agent_selection: str = OBSERVER if self._env.game.observers_turn else LOCATOR
        if self.render_mode == "human":
            self.render()

    def render(self) -> Any:
        return self._env.render()

    def close(self) -> None:
        self._env.close()


env = CoopEnv  # the name by which PettingZoo's environments are made
