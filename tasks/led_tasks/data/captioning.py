"""Captions of the views from a node."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from led_agents.captioners import Captioner, Picture, load_captioner
from led_env import Caption, House, InputError
from led_env.cameras import Camera, render_many
from led_env.cameras.camera import Direction
from led_env.data.folder import Folder
from led_env.data.saving import save_captions
from led_env.files import PathLike, require_writable
from led_env.houses.scenery import CAPTION_ELEVATIONS, CAPTION_HEADINGS
from led_tasks.console import note, progress

_ROWS = {8: ("middle",), 16: ("down", "middle"), 24: ("down", "middle", "top")}


def caption_directions(views: int) -> list[Direction]:
    """Eight headings: level for 8 views, also downward for 16, and also upward for 24."""
    if views not in _ROWS:
        raise InputError(f"a panorama is captioned in 8, 16 or 24 views, not {views!r}")
    return [(heading, CAPTION_ELEVATIONS[row]) for heading in CAPTION_HEADINGS for row in _ROWS[views]]


def caption_views(captioner: Captioner, pictures: Sequence[Picture], directions: Sequence[Direction]) -> list[Caption]:
    texts = captioner(pictures)
    if isinstance(texts, str) or len(texts) != len(pictures) or not all(isinstance(text, str) for text in texts):
        raise InputError(f"the captioner returned {texts!r:.60}; return a list with one text per picture")
    return [Caption(text, *direction) for text, direction in zip(texts, directions, strict=True) if text]


def extract_captions(
    houses: Iterable[House],
    camera: Camera,
    captioner: str | Captioner,
    out: PathLike,
    device: str | None = None,
    views: int = 24,
) -> list[str]:
    """Caption every node's views, into the data folder `out`. Returns the ids of the houses that it wrote.

    A house that already has captions there is left alone. `captioner` is a name for
    `load_captioner`, or a function from RGB arrays to one text each.
    """
    directions, folder, written = caption_directions(views), Folder(Path(out).expanduser()), []
    describe = as_captioner(captioner, device)
    for house in houses:
        file = folder.scenery(house.id).captions_file
        if file.exists():
            note(f"kept {file}; to caption this house again, delete that file or choose another folder")
            continue
        require_writable(file)
        captions = [
            caption_views(describe, list(render_many(camera, house, node, directions)), directions)
            for node in progress(range(len(house)), house.id)
        ]
        save_captions(house, captions, out)
        written.append(house.id)
    return written


def as_captioner(captioner: str | Captioner, device: str | None) -> Captioner:
    if isinstance(captioner, str):
        return load_captioner(captioner, device)
    if device is not None:
        raise InputError("a device has no effect on a captioner that is a function; leave it out")
    return captioner
