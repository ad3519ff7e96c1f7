"""The paper's baselines that ignore the dialog."""

from collections.abc import Sequence
from pathlib import Path
from random import Random

import numpy as np

from led_agents.locators.adapting import ScoringLocator
from led_agents.locators.contract import BATCH_SIZE, Guesses, as_dialog
from led_env import Dialog, House, InputError
from led_env.errors import import_extra
from led_env.files import PathLike
from led_env.houses.cache import per_house


class RandomLocator(ScoringLocator):
    """Guesses a node at random. The seed, the house and the dialog decide which, whatever was played before."""

    description = "a node at random"
    training_houses: frozenset[str] = frozenset()
    batch_size = BATCH_SIZE

    def __init__(self, seed: int | None = 0) -> None:
        self._seed = np.random.SeedSequence(seed).entropy

    def scores(self, dialog: Dialog, house: House) -> np.ndarray:
        return np.zeros(len(house))

    def guess(self, dialogs: Sequence[Dialog], allowed: np.ndarray, house: House) -> Guesses:
        nodes = [
            Random(ascii((self._seed, house.id, as_dialog(dialog)))).choice(np.flatnonzero(row).tolist())
            for dialog, row in zip(dialogs, allowed, strict=True)
        ]
        return Guesses(np.array(nodes), allowed / allowed.sum(axis=1, keepdims=True))


class CenterLocator(ScoringLocator):
    """The node nearest the centroid of `<meshes>/<house>/<house>.glb`, or without meshes, of the nodes."""

    training_houses: frozenset[str] = frozenset()
    batch_size = BATCH_SIZE

    def __init__(self, meshes: PathLike | None = None) -> None:
        self.meshes = meshes
        self.description = f"the node nearest the centroid of the {'mesh' if meshes else 'nodes'}"

    def scores(self, dialog: Dialog, house: House) -> np.ndarray:
        if self.meshes:
            centre = _mesh_centroid(house, Path(self.meshes) / house.id / f"{house.id}.glb")
        else:
            centre = house.positions.mean(axis=0)
        return -np.linalg.norm(house.positions - centre, axis=1)


@per_house
def _mesh_centroid(house: House, path: Path) -> np.ndarray:
    if not path.is_file():
        raise InputError(f"{path}: no such file; the folder of meshes must hold <house>/<house>.glb")
    trimesh = import_extra("trimesh", "mesh")
    try:
        return np.asarray(trimesh.load_mesh(path, process=False, skip_materials=True).vertices).mean(axis=0)
    except (ValueError, IndexError, OSError) as error:
        raise InputError(f"{path}: not a whole mesh ({error}); fetch it, or use no meshes") from None
