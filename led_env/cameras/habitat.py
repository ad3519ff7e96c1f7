"""Views of a house's mesh, rendered by habitat-sim."""

import math
import os
import signal
import subprocess
import sys
import threading
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from led_env.cameras.camera import check_lens
from led_env.errors import InputError
from led_env.files import PathLike
from led_env.houses.house import House


class Setup(NamedTuple):
    mesh: str
    width: int
    height: int
    hfov: float  # degrees
    gpu: int


def habitat_pose(position: ArrayLike, heading: float, elevation: float) -> tuple[list[float], list[float]]:
    """A Matterport pose as Habitat's position and rotation (w, x, y, z): rotY(-heading) * rotX(elevation)."""
    x, y, z = np.asarray(position, dtype=float).tolist()
    cos_h, sin_h = math.cos(-heading / 2), math.sin(-heading / 2)
    cos_e, sin_e = math.cos(elevation / 2), math.sin(elevation / 2)
    return [x, z, -y], [cos_h * cos_e, cos_h * sin_e, sin_h * cos_e, -sin_h * sin_e]


class HabitatCamera:
    """A Camera that renders `<folder>/<house>/<house>.glb`, a mesh with z up.

    habitat-sim aborts with two simulators, or from a second thread, and hangs in a forked child.
    So all cameras share one simulator, which only the thread that made it may use.

    Args:
        folder: The folder that has one subfolder per house.
        width: The width of each view, in pixels.
        height: Its height, in pixels.
        vfov: Its vertical field of view, in radians.
        gpu: The CUDA device that renders, or -1 to render without one.
    """

    def __init__(
        self, folder: PathLike, width: int = 640, height: int = 480, vfov: float = math.pi / 3, gpu: int = 0
    ) -> None:
        if find_spec("habitat_sim") is None:
            raise ModuleNotFoundError(
                "habitat-sim is not installed, and only its version 0.3.4 on Python 3.11 or 3.12 fits led-env; in a "
                "conda environment, run `conda install habitat-sim=0.3.4 headless -c conda-forge -c aihabitat` "
                "(on macOS without `headless`), then install led-env without constraints.txt",
                name="habitat_sim",
            )
        check_lens(width, height, vfov)
        self.folder, self.width, self.height, self.vfov, self.gpu = Path(folder).expanduser(), width, height, vfov, gpu

    def render(self, house: House, node: int, heading: float, elevation: float) -> NDArray[np.uint8]:
        """An RGB picture, (height, width, 3). Angles are radians: heading clockwise from +y, elevation upward."""
        mesh = self.folder / house.id / f"{house.id}.glb"
        if not mesh.is_file():
            raise InputError(f"{mesh}: no such mesh; the folder should hold <house>/<house>.glb")
        hfov = math.degrees(2 * math.atan(math.tan(self.vfov / 2) * self.width / self.height))
        pose = habitat_pose(house.positions[node], heading, elevation)
        return _simulator().render(Setup(str(mesh), self.width, self.height, hfov, self.gpu), *pose)


class _Simulator:
    def __init__(self) -> None:
        self._owner = os.getpid(), threading.get_ident()
        self._simulator: Any = None
        self._setup: Setup | None = None
        self._working_gpus: set[int] = set()

    def render(self, setup: Setup, position: list[float], rotation: list[float]) -> NDArray[np.uint8]:
        if self._owner != (os.getpid(), threading.get_ident()):
            raise InputError('habitat-sim renders from one thread of one process; use context="spawn" for workers')
        if setup != self._setup:
            self._load(setup)
        agent = self._simulator.get_agent(0)
        state = agent.get_state()
        w, x, y, z = rotation
        state.position, state.rotation = np.array(position, dtype=np.float32), np.array([x, y, z, w])
        agent.set_state(state)
        return np.array(self._simulator.get_sensor_observations()["rgb"][..., :3])

    def _load(self, setup: Setup) -> None:
        if setup.gpu not in self._working_gpus:
            _probe(setup)
            self._working_gpus.add(setup.gpu)
        # Each house gets a new simulator, because `reconfigure` never frees the scene that it replaces.
        if self._simulator is not None:
            self._simulator.close()
        self._simulator = self._setup = None
        try:
            self._simulator = _open(setup)
        except AssertionError:
            raise InputError(f"{setup.mesh}: habitat-sim cannot read this mesh; fetch it again") from None
        self._setup = setup


_simulator = cache(_Simulator)


def _probe(setup: Setup) -> None:
    """Without a device to render on, habitat-sim exits the process. Let that be another process."""
    script = f"from {__name__} import Setup, _open; _open({setup!r}).close()"
    trial = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, errors="replace")
    if trial.returncode:
        status = trial.returncode
        ending = f"it exited with status {status}" if status > 0 else f"it crashed: {signal.strsignal(-status)}"
        last_line = (trial.stderr.strip() or trial.stdout.strip()).rpartition("\n")[2]
        device = "a working OpenGL driver" if setup.gpu < 0 else f"CUDA device {setup.gpu}, or else --gpu -1"
        raise InputError(
            f"{setup.mesh}: habitat-sim cannot render this ({'; '.join(filter(None, [ending, last_line]))}); "
            f"it needs a whole mesh and {device}"
        )


def _open(setup: Setup) -> Any:
    os.environ.setdefault("MAGNUM_LOG", "quiet")
    os.environ.setdefault("HABITAT_SIM_LOG", "quiet")
    import habitat_sim

    mesh, width, height, hfov, gpu = setup
    scene = habitat_sim.SimulatorConfiguration()
    scene.scene_id, scene.enable_physics, scene.gpu_device_id = mesh, False, gpu
    sensor = habitat_sim.CameraSensorSpec()
    sensor.uuid, sensor.sensor_type = "rgb", habitat_sim.SensorType.COLOR
    sensor.resolution, sensor.hfov = [height, width], hfov
    sensor.position = [0.0, 0.0, 0.0]  # nodes are camera positions already
    agent = habitat_sim.agent.AgentConfiguration()
    agent.sensor_specifications = [sensor]
    return habitat_sim.Simulator(habitat_sim.Configuration(scene, [agent]))
