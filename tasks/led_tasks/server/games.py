"""A person's game in either role. The environments keep the rules; these classes choose what the person is shown."""

from typing import Any, ClassVar

import msgspec

from led_agents.copying import copy_for_worker
from led_env import House, InputError
from led_env.data.episodes import Role
from led_env.envs.live import LiveEnv
from led_env.envs.observer import ObserverEnv
from led_env.observers.view import View
from led_env.pictures import Scene
from led_env.text import printable
from led_tasks.console import note
from led_tasks.evaluation.live import with_policy
from led_tasks.server.config import ServerConfig
from led_tasks.server.locating import located
from led_tasks.web.images import image_url
from led_tasks.web.outcomes import outcome_data


class Game:
    """One game, from reset to result. `result` is None until the game has ended."""

    role: ClassVar[Role]

    def __init__(self, config: ServerConfig, env: LiveEnv | ObserverEnv, seed: int) -> None:
        self.config, self.env = config, env
        self.obs, _ = env.reset(seed=seed)
        self.result: dict[str, Any] | None = None

    def check(self, action: int | str) -> None:
        """Refuse an action that is masked. The environment would end the game for it, which a stray click must not."""
        mask = self.obs["action_mask"]
        if self.result is not None:
            raise InputError("this game has ended; start a new one")
        if isinstance(action, int):
            if action >= len(mask) - 1 or not mask[action]:
                raise InputError(f"there is no {'node' if self.role == 'locator' else 'exit'} {action} to choose")
        elif not action.strip():
            raise InputError("the message is empty; write something")
        elif not mask[-1]:
            raise InputError("no messages are left; choose a node")

    def play(self, action: int | str) -> None:
        self.obs, _, _, _, info = self.env.step(action)
        if self.env.finished is None:
            return
        episode = msgspec.structs.replace(self.env.finished, human=self.role)
        if self.config.record:
            (episode,) = self.config.record.add([episode])
        played = f"a person as the {self.role.capitalize()}, {episode.num_rounds} rounds"
        note(f"{episode.id} in {episode.house_id}: {played}, error {info['error_m']:.2f} m")
        self.result = self._result(info)

    def state(self) -> dict[str, Any]:
        """All that the person's browser is told."""
        return {"dialog": [printable(message) for message in self.obs["dialog"]], "result": self.result}

    def _result(self, info: dict[str, Any]) -> dict[str, Any]:
        raise NotImplementedError


class LocatorGame(Game):
    """The person sees the map and the dialog. The walk and the answer come only with the result."""

    role = "locator"

    def __init__(self, config: ServerConfig, house: House, seed: int) -> None:
        observer = copy_for_worker(config.observer)
        env = LiveEnv(house, None, observer=observer, max_rounds=config.rounds, max_nodes=len(house))
        super().__init__(config, env, seed)

    def state(self) -> dict[str, Any]:
        house = self.config.houses.numbers[self.env.house.id]
        return super().state() | {"house": house, "messagesLeft": self.config.rounds - int(self.obs["round"])}

    def _result(self, info: dict[str, Any]) -> dict[str, Any]:
        assert self.env.finished is not None
        house = self.env.house
        scene = Scene.of(house, self.env.finished, guess=house.node(info["viewpoint_id"]))
        try:
            model = located(self.config.locator, scene.dialog, scene) if scene.dialog else None
        except InputError as error:  # the person's own result still stands
            model = {"forfeit": printable(str(error))}
        return {"truth": scene.truth, "walk": scene.walk, "person": outcome_data(scene), "model": model}


class ObserverGame(Game):
    """The person sees only the view. No house, node or map is ever sent, even with the result."""

    role = "observer"

    def __init__(self, config: ServerConfig, house: House, seed: int) -> None:
        asker = with_policy(config.locator, config.policy, "current")
        # A Locator may remember its game. The policies do not, and nor does one that plays many games in a batch.
        if asker is config.locator and asker.batch_size == 1:
            asker = copy_for_worker(asker)
        env = ObserverEnv(
            house, None, locator=asker, max_rounds=config.rounds, camera=config.camera, max_nodes=len(house)
        )
        super().__init__(config, env, seed)

    def state(self) -> dict[str, Any]:
        return super().state() | {"view": _view_data(self.obs["view"])}

    def _result(self, info: dict[str, Any]) -> dict[str, Any]:
        return {"error": info["error_m"], "forfeit": info["invalid_action"]}


def _view_data(view: View) -> dict[str, Any]:
    """The exits, with the pictures if there are any, and otherwise the words."""
    exits = [way._asdict() for way in view.exits]
    if view.images is not None:
        return {"exits": exits, "images": [image_url(image) for image in view.images]}
    return {
        "exits": exits,
        "room": view.room and printable(view.room),
        "captions": [caption._replace(text=printable(caption.text))._asdict() for caption in view.captions],
        "objects": [thing._replace(name=printable(thing.name))._asdict() for thing in view.objects],
    }
