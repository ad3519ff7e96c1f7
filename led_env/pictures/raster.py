"""The map as a picture. What does not change is drawn once per house, so that a frame is a few pastes."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from led_env.houses.cache import per_house
from led_env.houses.house import House
from led_env.pictures.panels import Panels, arrange, backdrop
from led_env.pictures.scene import COLOURS, Scene
from led_env.text import SPEAKERS, printable

WIDTH, HEIGHT = 1120, 640  # the same for every house, as video needs
MAP_WIDTH, MAP_HEIGHT = 820, 604
INK = "#1d2125"
_FINE = 3  # Pillow does not smooth lines, so they are drawn large and reduced
_LINE = 18
_TEXT_LEFT = MAP_WIDTH + 14
_PHOTO = (WIDTH - _TEXT_LEFT - 14, 204)


def draw(scene: Scene, photo: np.ndarray | None = None) -> Image.Image:
    """The map beside the dialog. `photo` is a first-person view, shown under the dialog."""
    background = _background(scene.house)
    picture, panels = background.picture.copy(), background.panels
    for node, size in scene.likely_nodes():
        _stamp(picture, "belief", panels.points[node], round(4 + 18 * size))
    _route(picture, panels, scene.house, scene.shortest_path, "shortest path", 5)
    _route(picture, panels, scene.house, scene.walk, "walk", 3)
    for mark, at in (("walk", scene.walk[0] if scene.walk else None), ("truth", scene.truth), ("guess", scene.guess)):
        if at is not None:
            _stamp(picture, mark, panels.points[at], {"walk": 6, "truth": 11, "guess": 8}[mark])

    bottom = HEIGHT - 10
    if photo is not None:
        small = Image.fromarray(photo)
        small.thumbnail(_PHOTO)
        bottom -= small.height + 8
        picture.paste(small, (_TEXT_LEFT, bottom + 8))
    _write(picture, (_TEXT_LEFT, 10), printable(scene.title)[-38:], INK, bold=True)
    room = (bottom - 40) // _LINE
    turns = range(len(scene.dialog))[-room:]
    lines = [line for turn in turns for line in _message(turn % 2, scene.dialog[turn][-2000:])]
    for row, (text, colour, bold) in enumerate(lines[-room:]):
        _write(picture, (_TEXT_LEFT, 40 + row * _LINE), text, colour, bold)
    return picture


@lru_cache(maxsize=256)
def _message(speaker: int, text: str) -> list[tuple[str, str, bool]]:
    lines = textwrap.wrap(printable(text), 37)
    return [(SPEAKERS[speaker], COLOURS[("guess", "truth")[speaker]], True), *((line, INK, False) for line in lines)]


@dataclass(frozen=True)
class _Background:
    """The part of a frame that depends on the house alone."""

    picture: Image.Image
    panels: Panels
    nbytes = 4 * WIDTH * HEIGHT  # for the cache; Pillow keeps four bytes per pixel


@per_house
def _background(house: House) -> _Background:
    panels = arrange(house, MAP_WIDTH, MAP_HEIGHT, margin=20)
    picture = backdrop(house, panels, (WIDTH, HEIGHT))
    a, b = house.edges.T
    between_floors = house.floors[a] != house.floors[b]
    climbing = house.stairs & ~between_floors
    _lines(picture, panels.points[house.edges[~between_floors & ~climbing]], COLOURS["edge"], 1)
    _lines(picture, panels.points[house.edges[climbing]], COLOURS["stairs"], 2)
    for point in panels.points:
        _stamp(picture, "node", point, int(np.clip(panels.scale / 6, 2, 4)))
    for node in np.unique(house.edges[between_floors]):
        _stamp(picture, "stairs", panels.points[node], 5)

    pen = ImageDraw.Draw(picture)
    for floor, box in enumerate(panels.boxes.tolist()):
        pen.rectangle(box, outline="#d8dbde")
        _write(picture, (round(box[0]) + 6, round(box[1]) + 3), f"Floor {floor}", COLOURS["node"])
    left, middle = 16, (MAP_HEIGHT + HEIGHT) // 2
    for mark in ("belief", "walk", "truth", "guess", "shortest path", "stairs"):
        _stamp(picture, mark, np.array([left, middle]), 7)
        left += _write(picture, (left + 12, middle - 8), mark, INK) + 36
    metres = panels.scale_bar(130)
    pen.line([MAP_WIDTH - 50 - metres * panels.scale, middle, MAP_WIDTH - 50, middle], INK, 3)
    _write(picture, (MAP_WIDTH - 44, middle - 8), f"{metres} m", INK)
    return _Background(picture, panels)


def _route(picture: Image.Image, panels: Panels, house: House, nodes: Sequence[int], mark: str, width: int) -> None:
    """A line through nodes, which breaks where it changes floor and is taken up in the other panel."""
    for a, b in pairwise(nodes):
        if house.floors[a] == house.floors[b]:
            _lines(picture, panels.points[[[a, b]]], COLOURS[mark], width)
        else:
            for node in (a, b):
                _stamp(picture, "stairs", panels.points[node], 8, COLOURS[mark])


def _lines(picture: Image.Image, segments: np.ndarray, colour: str, width: int) -> None:
    if not len(segments):
        return
    corner = np.floor(segments.min(axis=(0, 1)) - width).astype(int)
    columns, rows = np.ceil(segments.max(axis=(0, 1)) + width - corner).astype(int).tolist()
    mask = Image.new("L", (columns * _FINE, rows * _FINE))
    pen = ImageDraw.Draw(mask)
    for segment in ((segments - corner) * _FINE).reshape(-1, 4).tolist():
        pen.line(segment, 255, width * _FINE)
    picture.paste(colour, tuple(corner.tolist()), mask.reduce(_FINE))


def _stamp(picture: Image.Image, mark: str, point: np.ndarray, radius: int, colour: str | None = None) -> None:
    picture.paste(colour or COLOURS[mark], (round(point[0]) - radius, round(point[1]) - radius), _shape(mark, radius))


@cache
def _shape(mark: str, radius: int) -> Image.Image:
    size = 2 * radius * _FINE
    mask = Image.new("L", (size, size))
    pen, box = ImageDraw.Draw(mask), (0, 0, size - 1, size - 1)
    if mark == "guess":
        pen.line((3, 3, size - 4, size - 4), 255, size // 4)
        pen.line((3, size - 4, size - 4, 3), 255, size // 4)
    elif mark == "truth":
        pen.ellipse(box, outline=255, width=size // 6)
    elif mark == "stairs":
        pen.polygon((size // 2, 0, size, size - 1, 0, size - 1), 255)
    elif mark == "walk":
        pen.rectangle(box, 255)
    elif mark == "shortest path":
        pen.rectangle((0, size // 3, size, 2 * size // 3), 255)
    else:
        pen.ellipse(box, 170 if mark == "belief" else 255)
    return mask.reduce(_FINE)


def _write(picture: Image.Image, corner: tuple[int, int], text: str, colour: str, bold: bool = False) -> int:
    mask = _lettering(text, bold)
    picture.paste(colour, corner, mask)
    return mask.width


@lru_cache(maxsize=1024)
def _lettering(text: str, bold: bool) -> Image.Image:
    glyphs = [_glyph(character, bold) for character in text]
    return Image.fromarray(np.hstack([*glyphs, np.zeros((_LINE, 1), np.uint8)]))


@lru_cache(maxsize=4096)
def _glyph(character: str, bold: bool) -> np.ndarray:
    """Laying out text costs more than the whole map, so letters are drawn once and set side by side."""
    font = _font(bold)
    mask = Image.new("L", (max(1, round(font.getlength(character))), _LINE))
    ImageDraw.Draw(mask).text((0, 0), character, 255, font)
    return np.asarray(mask)


@cache
def _font(bold: bool) -> ImageFont.FreeTypeFont:
    from matplotlib.font_manager import FontProperties, findfont

    # Pillow's own font has no bold and few accents. This one comes with Matplotlib, and covers many scripts.
    file = findfont(FontProperties(family="DejaVu Sans", weight="bold" if bold else "normal"))
    return ImageFont.truetype(file, 12 if bold else 13)
