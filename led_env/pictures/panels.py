"""Where each floor's panel and each node go on a page. Pictures, text maps and web pages share this."""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from led_env.houses.house import House

if TYPE_CHECKING:
    from PIL.Image import Image

PLAN_MARGIN_M = 1.5


class Panels(NamedTuple):
    boxes: NDArray[np.float64]  # (floors, 4): left, top, right, bottom
    points: NDArray[np.float64]  # (nodes, 2), with y downward
    scale: float  # units per metre, the same in every panel
    origins: NDArray[np.float64]  # (floors, 2): where each floor plan's top left corner falls

    def scale_bar(self, longest: float) -> int:
        """A round number of metres that fits in `longest` units."""
        return max((m for m in (1, 2, 5, 10, 20, 50, 100, 200) if m * self.scale <= longest), default=1)


def arrange(house: House, width: float, height: float, margin: float) -> Panels:
    """The grid of panels that shows the house largest."""
    floors, plans = house.floors, house.floor_plans
    if plans:
        metres = plans.pixels / np.array(plans.pixels_per_metre)[floors, None]
    else:
        metres = house.positions[:, :2] * (1, -1)
    count = int(floors.max()) + 1
    # Without plans the floors share one frame, so that a staircase is in the same place on each.
    groups = [metres[floors == floor] if plans else metres for floor in range(count)]
    centres = np.array([(group.max(axis=0) + group.min(axis=0)) / 2 for group in groups])
    extent = np.max([np.ptp(group, axis=0) for group in groups], axis=0) + (2 * PLAN_MARGIN_M if plans else 1)

    def cell(columns: int) -> np.ndarray:
        return np.array([width / columns, height / math.ceil(count / columns)])

    def scale(columns: int) -> float:
        return float((np.maximum(cell(columns) - 2 * margin, 1) / extent).min())

    columns = max(range(1, count + 1), key=scale)
    size = cell(columns)
    corners = np.array([(floor % columns, floor // columns) for floor in range(count)]) * size
    origins = corners + size / 2 - centres * scale(columns)
    return Panels(
        np.hstack([corners, corners + size]), origins[floors] + metres * scale(columns), scale(columns), origins
    )


def backdrop(house: House, panels: Panels, size: tuple[int, int]) -> "Image":
    """A white page, with each floor's plan paled in its panel if the house has plans."""
    from PIL import Image

    page = Image.new("RGB", size, "white")
    if plans := house.floor_plans:
        for image, pixels_per_metre, box, origin in zip(
            plans.images, plans.pixels_per_metre, panels.boxes, panels.origins, strict=True
        ):
            left, top, right, bottom = box.round().astype(int).tolist()
            zoom = pixels_per_metre / panels.scale
            to_plan = (zoom, 0, (left - origin[0]) * zoom, 0, zoom, (top - origin[1]) * zoom)
            part = Image.fromarray(image).transform(
                (right - left, bottom - top),
                Image.Transform.AFFINE,
                to_plan,
                Image.Resampling.BILINEAR,
                fillcolor="white",
            )
            page.paste(part.point(lambda level: 255 - (255 - level) * 5 // 10), (left, top))
    return page
