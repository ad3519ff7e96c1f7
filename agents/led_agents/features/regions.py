"""The one shape of features."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from led_env import House
from led_env.cameras import PANORAMA

WHOLE_VIEW = (0.0, 0.0, 1.0, 1.0)
BOTTOM_UP = "bottom-up-attention"  # the detector that ViLBERT and VLN-BERT were trained on


class FeatureKind(msgspec.Struct, frozen=True, omit_defaults=True):
    """What made some features. A checkpoint predicts only from the kind that it was trained on."""

    kind: Literal["captions", "views", "regions"]
    model: str
    width: int
    fingerprint: str = ""  # of the model's weights, where we ran it
    num_classes: int = 0

    def __str__(self) -> str:
        weights = f", weights {self.fingerprint}" if self.fingerprint else ""
        return f"{self.kind} from {self.model} (width {self.width}{weights})"

    def fits(self, other: FeatureKind) -> bool:
        mine, theirs = ((k.kind, k.width, k.fingerprint or k.model) for k in (self, other))
        return mine == theirs


class Panorama(NamedTuple):
    """The regions of one node."""

    features: np.ndarray  # (regions, width)
    geometry: np.ndarray  # (regions, 11)
    classes: np.ndarray | None = None  # (regions, classes), the detector's probabilities


class Regions(NamedTuple):
    """The regions of many nodes, padded to the most that any has."""

    features: np.ndarray
    geometry: np.ndarray
    mask: np.ndarray
    classes: np.ndarray | None = None

    @classmethod
    def of(cls, panoramas: Sequence[Panorama]) -> Regions:
        counts = np.array([len(panorama.features) for panorama in panoramas])
        mask = np.arange(max(counts.max(), 1)) < counts[:, None]

        def padded(parts: Sequence[np.ndarray]) -> np.ndarray:
            whole = np.zeros((*mask.shape, parts[0].shape[1]), dtype=parts[0].dtype)
            for row, part in zip(whole, parts, strict=True):
                row[: len(part)] = part
            return whole

        features, geometry, classes = zip(*panoramas, strict=True)
        return cls(padded(features), padded(geometry), mask, None if classes[0] is None else padded(classes))


class FeatureSource(Protocol):
    @property
    def kind(self) -> FeatureKind: ...

    def regions(self, house: House, nodes: Sequence[int] | None = None, classes: bool = False) -> Regions:
        """The regions of `nodes`, or of all, with their classes if asked for and known."""


def geometry(headings: ArrayLike, elevations: ArrayLike, boxes: ArrayLike = WHOLE_VIEW) -> np.ndarray:
    """VLN-BERT's 11 numbers per region, for an agent that faces heading 0 and will not turn.

    `boxes` are x1, y1, x2, y2, as fractions of the region's own view.
    """
    heading, elevation = np.asarray(headings, dtype=np.float64), np.asarray(elevations, dtype=np.float64)
    x1, y1, x2, y2 = np.broadcast_to(boxes, (len(heading), 4)).T
    bearing = np.sin(heading), np.cos(heading)
    columns = [x1, y1, x2, y2, (x2 - x1) * (y2 - y1), *bearing, np.sin(elevation), np.cos(elevation), *bearing]
    return np.stack(columns, axis=1).astype(np.float32)


def views(features: np.ndarray) -> Panorama:
    """The regions of a node that has one vector for each of the 36 views."""
    return Panorama(features, geometry(*np.transpose(PANORAMA)))
