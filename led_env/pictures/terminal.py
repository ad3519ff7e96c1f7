"""The map as text."""

from collections.abc import Mapping

import numpy as np

from led_env.pictures.panels import arrange
from led_env.pictures.scene import Scene
from led_env.text import printable, transcript

LEGEND = "o node  ^ stairs  1-9 belief in tenths  w walk  * shortest path  T truth  G guess  @ both"
_ASPECT = 2  # a character is twice as tall as it is wide


def draw_text(scene: Scene, width: int = 100, labels: Mapping[int, str] | None = None, dialog: bool = True) -> str:
    """The title, the map and the dialog. `labels` are written at their nodes, in place of the legend's marks."""
    house = scene.house
    height = (20 if len(house) < 60 else 34 if len(house) < 200 else 50) * (2 if labels else 1)
    panels = arrange(house, width - 4, height * _ASPECT, margin=3)
    cells = (panels.points / (1, _ASPECT)).round().astype(int)
    grid = np.full((height + 1, width), " ")

    def write(column: int, row: int, text: str) -> None:
        grid[row, column : column + len(text)] = list(text[: width - column])

    marks = dict.fromkeys(range(len(house)), "o")
    for a, b in house.edges.tolist():
        if house.floors[a] == house.floors[b]:
            along = np.linspace(cells[a], cells[b], np.abs(cells[a] - cells[b]).max() + 1).round().astype(int)
            grid[along[:, 1], along[:, 0]] = "."
        else:
            marks[a] = marks[b] = "^"
    # In order of importance, as a later mark hides an earlier one in the same cell.
    layers = [
        *marks.items(),
        *((node, "*") for node in scene.shortest_path),
        *((node, str(min(9, round(size**2 * 10)))) for node, size in scene.likely_nodes() if size**2 > 0.05),
        *((node, "w") for node in scene.walk),
        (scene.truth, "T"),
        (scene.guess, "@" if scene.guess == scene.truth else "G"),
    ]
    for node, mark in layers:
        if node is not None:
            write(cells[node, 0], cells[node, 1], mark)
    for node, label in (labels or {}).items():
        column, row = cells[node]
        for line in (row, row - 1, row + 1):
            # Two labels that touched would read as a third.
            if 0 <= line <= height and not any(
                map(str.isdigit, grid[line, max(column - 1, 0) : column + len(label) + 1])
            ):
                write(column, line, label)
                break
    for floor, (left, top, _, _) in enumerate(panels.boxes):
        write(round(left), round(top / _ASPECT), f"Floor {floor}")

    metres = panels.scale_bar(20)
    rows = ["".join(row).rstrip() for row in grid]
    lines = [
        printable(scene.title),
        *(row for row, above in zip(rows, ["", *rows], strict=False) if row or above),
        f"|{'-' * max(0, round(metres * panels.scale) - 1)}| {metres} m",
        *([] if labels else [LEGEND]),
        *(transcript(scene.dialog) if dialog else []),
    ]
    return "\n".join(lines)
