"""An animated GIF, written one frame at a time. Pillow's own `save` keeps every frame in memory."""

from collections.abc import Iterable
from pathlib import Path

from PIL import GifImagePlugin, Image, ImageChops

from led_env.files import atomic

_TRAILER = b";"


def write_gif(path: Path, frames: Iterable[Image.Image], milliseconds: Iterable[int]) -> None:
    """Write RGB `frames` of one size, in a loop. Each stores only the rectangle that has changed."""
    with atomic(path) as scratch, scratch.open("wb") as file:
        previous = None
        for frame, duration in zip(frames, milliseconds, strict=True):
            if previous is None:
                box = (0, 0, *frame.size)
                file.writelines(GifImagePlugin.getheader(Image.new("P", frame.size), info={"loop": 0})[0])
            else:
                box = ImageChops.difference(previous, frame).getbbox() or (0, 0, 1, 1)
            changed = frame.crop(box).quantize()
            file.writelines(GifImagePlugin.getdata(changed, box[:2], duration=duration, include_color_table=True))
            previous = frame
        file.write(_TRAILER)
