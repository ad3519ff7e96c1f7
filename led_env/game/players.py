"""Users' Observers and Locators, adapted once so that the environments can rely on every member."""

from collections.abc import Mapping
from typing import Any, ClassVar
from weakref import WeakValueDictionary

import numpy as np

from led_env.data.episodes import Dialog
from led_env.errors import InputError
from led_env.houses.house import House
from led_env.observers import ScriptedObserver, View


class _Adapted:
    """One environment's use of an agent. An agent that remembers its game cannot play two at once."""

    # By the id of such an agent, the adapter that reset it last. The adapter keeps the agent alive.
    _playing: ClassVar[WeakValueDictionary[int, "_Adapted"]] = WeakValueDictionary()

    def __init__(self, agent: Any, keyword: str, loader: str) -> None:
        if isinstance(agent, str):
            raise InputError(f"{keyword}= takes an object; pass led_agents.{loader}({agent!r})")
        is_agent = any(hasattr(agent, method) for method in ("act", "scores", "probabilities"))
        self.agent = agent() if isinstance(agent, type) or (callable(agent) and not is_agent) else agent
        self._keyword = keyword

    def _begin_game(self) -> None:
        self._playing[id(self.agent)] = self

    def _check_game(self) -> None:
        if self._playing.get(id(self.agent), self) is not self:
            name = type(self.agent).__name__
            raise InputError(
                f"one {name} is playing in several environments at once, and would mix up their games; "
                f"pass a function that makes one for each: {self._keyword}=lambda: {name}(...)"
            )


class AdaptedObserver(_Adapted):
    """An Observer that has every optional member. `as_observer` makes one.

    Attributes:
        agent: The user's object.
        name: Its `name`, or else the name of its class.
        version: Its `version`, or None.
        is_seeded: Whether it has `reset(seed)`.
        costly: Whether it is too slow or too large to be copied for each of many games that are played
            together. It is true for a user's Observer, unless that has `costly = False`.
    """

    def __init__(self, agent: Any) -> None:
        super().__init__(agent, "observer", "load_observer")
        agent = self.agent
        if not callable(getattr(agent, "act", None)):
            raise InputError(f"{type(agent).__name__} is not an Observer; give it a method act(dialog, view)")
        self.name = str(getattr(agent, "name", None) or type(agent).__name__)
        version = getattr(agent, "version", None)
        self.version = version if isinstance(version, int | None) else str(version)
        self.is_seeded = hasattr(agent, "reset")
        self.costly = bool(getattr(agent, "costly", type(agent) is not ScriptedObserver))

    @property
    def counts(self) -> Mapping[str, int]:
        """How often each event, such as a call to a language model, has happened so far."""
        return getattr(self.agent, "counts", {})

    @property
    def description(self) -> str:
        return self.name if self.version is None else f"{self.name}, version {self.version}"

    def reset(self, seed: int) -> None:
        if self.is_seeded:
            self._begin_game()
            self.agent.reset(seed)

    def act(self, dialog: Dialog, view: View) -> int | str:
        self._check_game()
        return self.agent.act(dialog, view)


def as_observer(agent: Any) -> AdaptedObserver:
    """Adapt any object that has `act(dialog, view)`. A class or a function is called to make the object."""
    return AdaptedObserver(agent.agent if isinstance(agent, AdaptedObserver) else agent)


class AdaptedLocator(_Adapted):
    """The part of a Locator that environments and wrappers use.

    An object that has only `scores(dialog, house)` listens to every round and guesses its best node.
    """

    def __init__(self, agent: Any, keyword: str = "locator") -> None:
        super().__init__(agent, keyword, "load_locator")
        agent = self.agent
        self._acts, self._scores, self._weighs = (
            callable(getattr(agent, method, None)) for method in ("act", "scores", "probabilities")
        )
        self.has_belief = self._scores or self._weighs
        if not (self._acts or self.has_belief):
            raise InputError(
                f"{type(agent).__name__} is not a Locator; give it act(obs, house) or scores(dialog, house)"
            )

    def reset(self) -> None:
        if hasattr(self.agent, "reset"):
            if not hasattr(self.agent, "plays_in_batches"):  # those of led_agents all have `reset`, needed or not
                self._begin_game()
            self.agent.reset()

    def act(self, obs: dict[str, Any], house: House) -> int | str:
        self._check_game()
        if self._acts:
            return self.agent.act(obs, house)
        mask = obs["action_mask"]
        return len(mask) - 1 if mask[-1] else int(self.probabilities(obs["dialog"], house).argmax())

    def probabilities(self, dialog: Dialog, house: House) -> np.ndarray:
        """One probability per node. It needs `has_belief`."""
        self._check_game()
        method = "probabilities" if self._weighs else "scores"
        returned = getattr(self.agent, method)(dialog, house)
        values = np.asarray(returned.tolist() if hasattr(returned, "detach") else returned, dtype=np.float64)
        where = f"{type(self.agent).__name__}.{method} in house {house.id}"
        if values.shape != (len(house),) or not np.isfinite(values.max()):
            raise InputError(f"{where} must return {len(house)} finite numbers, one per node")
        weights = values if self._weighs else np.exp(values - values.max())
        if weights.min() < 0 or not weights.any():
            raise InputError(f"{where} must be 0 or more, and sum to 1")
        return weights / weights.sum()
