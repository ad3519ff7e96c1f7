"""Features from a camera's pictures."""

import math
from collections.abc import Iterable
from pathlib import Path

from led_agents.devices import pick_device
from led_agents.features import FeatureStore
from led_agents.features.extractors import extractor_for
from led_env import House
from led_env.cameras import PANORAMA, Camera, render_many
from led_env.files import PathLike
from led_tasks.console import progress


def extract_features(
    houses: Iterable[House], camera: Camera, model: str, out: PathLike, device: str | None = None
) -> FeatureStore:
    """Run `model` over the 36 views of every node that the store `out` does not have yet."""
    extract, vfov = extractor_for(model, pick_device(device)), getattr(camera, "vfov", math.pi / 3)
    # Resuming with another camera would mix two kinds of picture in one store.
    lens = "".join(
        f", {name} {getattr(camera, name):.4g}" for name in ("width", "height", "vfov") if hasattr(camera, name)
    )
    store = FeatureStore.create(Path(out), extract.kind, f"by {type(camera).__name__}{lens}")
    for house in houses:
        waiting = [node for node, viewpoint in enumerate(house.viewpoint_ids) if not store.has(house.id, viewpoint)]
        for node in progress(waiting, house.id):
            store.put(house.id, house.viewpoint_ids[node], extract(render_many(camera, house, node, PANORAMA), vfov))
    return store
