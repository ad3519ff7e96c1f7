"""The live game: whose turn it is, where the Observer can go, and what that costs."""

from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

from led_env.cameras import Camera, look_around
from led_env.data.episodes import Dialog, Episode, Target, check_dialog
from led_env.errors import InputError, choose
from led_env.game.rules import check_cost
from led_env.houses.house import House
from led_env.limits import MAX_ROUNDS
from led_env.observers.view import MAX_EXITS, Observer, View, look

HAD_TO_STOP = "I had to stop walking."


@dataclass(frozen=True)
class Settings:
    """The rules of a live game.

    Attributes:
        target: Which node the Locator must name: "current", where the Observer is, or "start", where it began.
        max_rounds: The most messages that the Locator may send.
        max_steps: The most steps that the Observer may take in one round.
        round_cost: What each message of the Locator costs.
        step_cost: What each step of the Observer costs.
        camera: Adds pictures to the Observer's view.
    """

    target: Target = "current"
    max_rounds: int = 5
    max_steps: int = 12
    round_cost: float = 0.1
    step_cost: float = 0.01
    camera: Camera | None = None

    def __post_init__(self) -> None:
        choose("target", self.target, {"current": None, "start": None})
        check_cost("round_cost", self.round_cost)
        check_cost("step_cost", self.step_cost)
        if not (isinstance(self.max_rounds, Integral) and 0 < self.max_rounds <= MAX_ROUNDS):
            raise InputError(f"max_rounds is {self.max_rounds!r}; give a whole number from 1 to {MAX_ROUNDS}")
        if not (isinstance(self.max_steps, Integral) and self.max_steps >= 0):
            raise InputError(f"max_steps is {self.max_steps!r}; give a whole number, 0 or more")


class Game:
    """One live game. The Locator calls `ask`, and the Observer then calls `respond` until it replies.

    Attributes:
        dialog: The messages so far.
        start: The node where the Observer began.
        node: The node where the Observer stands now.
        observer: The name of the Observer agent, for the record. `observer_version` is its version.
    """

    def __init__(
        self,
        id: str,
        house: House,
        start: int,
        settings: Settings,
        observer: str | None = None,
        observer_version: int | str | None = None,
    ) -> None:
        self.id, self.house, self.settings = id, house, settings
        self.observer, self.observer_version = observer, observer_version
        self.start = self.node = start
        self.dialog: Dialog = ()
        self._walk: list[list[int]] = []

    @property
    def observers_turn(self) -> bool:
        return len(self.dialog) % 2 == 1

    @property
    def may_ask(self) -> bool:
        return not self.observers_turn and len(self._walk) < self.settings.max_rounds

    @property
    def may_step(self) -> bool:
        return not self._walk or len(self._walk[-1]) <= self.settings.max_steps

    @property
    def num_exits(self) -> int:
        """How many exits the Observer may take now."""
        return min(len(self.house.neighbours[self.node]), MAX_EXITS) if self.may_step else 0

    @property
    def episode(self) -> Episode:
        """The game so far, as it would be recorded."""
        ids, target = self.house.viewpoint_ids, self.settings.target
        walk = tuple(tuple(ids[node] for node in nodes) for nodes in self._walk)
        answer = ids[self.start if target == "start" else self.node]
        return Episode(
            self.id,
            self.house.id,
            self.dialog,
            answer,
            walk,
            target,
            simulated=True,
            observer=self.observer,
            observer_version=self.observer_version,
        )

    def view(self) -> View:
        """What the Observer sees now. It has no exits once the round's steps are used up."""
        view = look(self.house, self.node)[0]
        if self.settings.camera is not None:
            view = replace(view, images=look_around(self.settings.camera, self.house, self.node))
        return view if self.may_step else replace(view, exits=())

    def ask(self, message: str) -> float:
        """Begin a round, and return its cost."""
        self._say(message)
        self._walk.append([self.node])
        return self.settings.round_cost

    def respond(self, action: Any) -> float:
        """Take a step or give the reply, and return the cost."""
        if isinstance(action, str) or not self.may_step:
            self._say(action if isinstance(action, str) else HAD_TO_STOP)
            return 0.0
        nodes = look(self.house, self.node)[1]
        if isinstance(action, bool | float) or action not in range(len(nodes)):
            raise InputError(
                f"the Observer's act returned {action!r}; return a reply, or an exit from 0 to {len(nodes) - 1}"
            )
        self.node = nodes[action]
        self._walk[-1].append(self.node)
        return self.settings.step_cost

    def hear(self, observer: Observer) -> float:
        """Let an Observer play the rest of the round, and return the cost of its steps."""
        cost = 0.0
        while self.observers_turn:
            cost += self.respond(observer.act(self.dialog, self.view()))
        return cost

    def _say(self, message: str) -> None:
        check_dialog((*self.dialog, message), f"game {self.id}")
        self.dialog += (str(message),)
