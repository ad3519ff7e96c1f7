"""A map with every place's id, on which the user can check the links."""

import math
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from led_env import House
from led_env.files import atomic
from led_env.pictures.scene import COLOURS
from led_env.text import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_LABELS = 400  # per floor; more would cover the links
_MOST_INCHES = 30


def draw_links(house: House, path: Path) -> None:
    """One panel per floor. The ends of a link between floors name each other."""
    from matplotlib.figure import Figure

    floors = np.unique(house.floors).tolist()
    columns = math.ceil(math.sqrt(len(floors)))
    rows = math.ceil(len(floors) / columns)
    inches = min(max(6, 1.1 * math.sqrt(np.bincount(house.floors).max())), _MOST_INCHES / columns)
    figure = Figure((inches * columns, 0.8 * inches * rows), layout="constrained")
    for number, floor in enumerate(floors, start=1):
        _draw_floor(figure.add_subplot(rows, columns, number), house, floor)
    with atomic(path) as scratch, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the font lacks some scripts
        figure.savefig(scratch)


def _draw_floor(axes: "Axes", house: House, floor: int) -> None:
    from matplotlib.collections import LineCollection

    points, here = house.positions[:, :2], house.floors == floor
    axes.add_collection(LineCollection(list(points[house.edges[here[house.edges].all(axis=1)]]), color=COLOURS["node"]))
    axes.update_datalim(points)  # every panel has the same frame
    axes.scatter(points[here, 0], points[here, 1], s=18, color=COLOURS["truth"], zorder=3)
    for node in np.flatnonzero(here).tolist():
        label = printable(house.viewpoint_ids[node][:24])
        stairs = [other for other in house.neighbours[node] if not here[other]]
        for other in stairs:
            label += f"\nto {printable(house.viewpoint_ids[other][:24])} on floor {house.floors[other]}"
        if stairs or here.sum() <= _MOST_LABELS:
            colour = COLOURS["guess"] if stairs else "black"
            style: dict[str, Any] = {"size": 8, "color": colour, "parse_math": False, "ha": "center"}
            axes.annotate(label, tuple(points[node]), (0, 5), textcoords="offset points", **style)
    axes.set(title=f"floor {floor}", xlabel="x (m)", ylabel="y (m)")
    axes.set_aspect("equal", "datalim")
    axes.margins(0.2)
