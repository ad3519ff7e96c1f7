"""From the 36 views of a panorama to regions, with a Hugging Face model."""

import math
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from led_agents.features.detr import load_detr
from led_agents.features.regions import FeatureKind, Panorama, geometry, views
from led_agents.pretrained import fingerprint, load_pretrained
from led_env.cameras import PANORAMA

_BATCH = {"cpu": 6, "cuda": 36}
MOST_REGIONS = 100
PER_VIEW = (2, 20)  # a view gives at least and at most so many boxes
CONFIDENT = 0.4


class _Extractor:
    kind: FeatureKind

    def __init__(self, model: Any, name: str, device: str | torch.device) -> None:
        self.device = torch.device(device)
        self.model = model.to(self.device).eval()
        self.processor = load_pretrained("AutoImageProcessor", name)

    def _run(self, images: np.ndarray, **processing: Any) -> list[Any]:
        outputs = []
        for start in range(0, len(images), size := _BATCH.get(self.device.type, 6)):
            pixels = self.processor(images=list(images[start : start + size]), return_tensors="pt", **processing)
            with torch.no_grad(), torch.autocast("cuda", torch.float16, enabled=self.device.type == "cuda"):
                outputs.append(self.model(pixel_values=pixels["pixel_values"].to(self.device)))
        return outputs


class ViewExtractor(_Extractor):
    """One vector per view: an image model's pooled output."""

    def __init__(self, name: str, device: str | torch.device = "cpu") -> None:
        model = load_pretrained("AutoModel", name, dtype="float32")
        super().__init__(getattr(model, "vision_model", model), name, device)
        width = self._vectors(np.zeros((1, 64, 64, 3), np.uint8)).shape[1]
        self.kind = FeatureKind("views", name, width, fingerprint(self.model))

    def _vectors(self, images: np.ndarray) -> np.ndarray:
        # A ViT's own pooler is untrained in a classifier's file, so its [CLS] state is taken.
        by_token = self.model.config.model_type in ("vit", "deit")
        pooled = [out.last_hidden_state[:, 0] if by_token else out.pooler_output for out in self._run(images)]
        return torch.cat(pooled).flatten(1).float().cpu().numpy()

    def __call__(self, images: np.ndarray, vfov: float) -> Panorama:
        return views(self._vectors(images))


class RegionExtractor(_Extractor):
    """A DETR's detections: each query's last state, box and classes."""

    def __init__(self, name: str, device: str | torch.device = "cpu") -> None:
        super().__init__(load_detr(name), name, device)
        config = self.model.config
        self.kind = FeatureKind("regions", name, config.d_model, fingerprint(self.model), config.num_labels + 1)

    def __call__(self, images: np.ndarray, vfov: float) -> Panorama:
        outputs = self._run(images, do_resize=False)
        features, logits, boxes = (
            torch.cat([out[key] for out in outputs]).float().cpu()
            for key in ("last_hidden_state", "logits", "pred_boxes")
        )
        classes = logits.softmax(dim=-1).roll(1, dims=-1)  # background first, as in the published files
        confidence = classes[..., 1:].amax(dim=-1)
        rank = confidence.argsort(dim=1, descending=True).argsort(dim=1)
        kept = (rank < PER_VIEW[0]) | ((rank < PER_VIEW[1]) & (confidence >= CONFIDENT))
        headings, elevations = _directions(boxes[..., :2], images.shape[2] / images.shape[1], vfov)
        corners = torch.cat([boxes[..., :2] - boxes[..., 2:] / 2, boxes[..., :2] + boxes[..., 2:] / 2], dim=-1).clamp(
            0, 1
        )
        features, classes, confidence, corners, headings, elevations = (
            part[kept] for part in (features, classes, confidence, corners, headings, elevations)
        )
        kept = _distinct(features, headings, elevations, confidence)
        return Panorama(
            features[kept].numpy(), geometry(headings[kept], elevations[kept], corners[kept]), classes[kept].numpy()
        )


def _directions(centres: Tensor, aspect: float, vfov: float) -> tuple[Tensor, Tensor]:
    """Heading and elevation of points in the 36 views, by the published extractor's approximation."""
    heading, elevation = torch.tensor(PANORAMA).T[..., None]
    right, down = ((2 * centres - 1) * math.tan(vfov / 2)).unbind(-1)
    return heading + (right * aspect).atan(), elevation - down.atan()


def _distinct(features: Tensor, headings: Tensor, elevations: Tensor, confidence: Tensor) -> Tensor:
    """Views overlap, so of the two regions most alike, drop the less sure, until few enough remain."""
    unit = F.normalize(features, dim=1)
    turn = ((headings[:, None] - headings + math.pi) % math.tau - math.pi).abs()
    apart = (1 - unit @ unit.T + turn + (elevations[:, None] - elevations).abs()).fill_diagonal_(math.inf)
    kept = torch.ones(len(features), dtype=torch.bool)
    for _ in range(len(features) - MOST_REGIONS):
        dropped = min(divmod(int(apart.argmin()), len(apart)), key=lambda region: float(confidence[region]))
        kept[dropped], apart[dropped], apart[:, dropped] = False, math.inf, math.inf
    return kept


def extractor_for(name: str, device: str | torch.device = "cpu") -> ViewExtractor | RegionExtractor:
    detects = load_pretrained("AutoConfig", name).model_type == "detr"
    return RegionExtractor(name, device) if detects else ViewExtractor(name, device)
