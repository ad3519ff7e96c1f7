"""What a map shows, however it is drawn."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from led_env.data.episodes import Dialog, Episode
from led_env.errors import InputError
from led_env.houses.house import House

# Okabe and Ito's palette, safe for colour-blind readers. Each mark has a shape of its own too.
COLOURS = {
    "edge": "#b4b8bd",
    "node": "#6b7078",
    "stairs": "#cc79a7",
    "belief": "#56b4e9",
    "walk": "#009e73",
    "truth": "#0072b2",
    "guess": "#d55e00",
    "shortest path": "#e69f00",
}


@dataclass(frozen=True)
class Scene:
    """One moment of a game, for `draw` and `draw_text`. Whatever is left out is not drawn.

    `walk`, `guess` and `truth` are nodes, not viewpoint ids. `belief` has one probability per node.
    """

    house: House
    dialog: Dialog = ()
    walk: Sequence[int] = ()
    belief: np.ndarray | None = None
    guess: int | None = None
    truth: int | None = None

    @classmethod
    def of(
        cls,
        house: House,
        episode: Episode,
        belief: ArrayLike | None = None,
        guess: int | None = None,
        reveal: bool = True,
    ) -> Scene:
        """The scene of an episode so far. Its walk and answer are left out unless `reveal` is true."""
        chances = None if belief is None else np.asarray(belief, dtype=np.float64)
        if chances is not None and (chances.shape != (len(house),) or not (chances >= 0).all()):
            raise InputError(f"a belief in house {house.id} is {len(house)} probabilities, one per node")
        if not reveal or episode.answer is None:
            return cls(house, episode.dialog, (), chances, guess)
        walk = [house.node(viewpoint) for viewpoint in episode.path]
        return cls(house, episode.dialog, walk, chances, guess, house.node(episode.answer))

    @property
    def shortest_path(self) -> list[int]:
        return [] if self.guess is None or self.truth is None else self.house.shortest_path(self.guess, self.truth)

    @property
    def error(self) -> float | None:
        return None if self.guess is None or self.truth is None else self.house.distances.item(self.guess, self.truth)

    @property
    def title(self) -> str:
        outcome = "" if self.error is None else f", error {self.error:.1f} m"
        return f"{self.house.id}, round {len(self.dialog) // 2}{outcome}"

    def likely_nodes(self) -> list[tuple[int, float]]:
        """Nodes worth marking, each with the square root of its probability, so that area shows it."""
        if self.belief is None:
            return []
        nodes = np.flatnonzero(self.belief >= 0.004)
        return [(node, min(float(self.belief[node]), 1) ** 0.5) for node in nodes.tolist()]
