"""Stage 2: Conceptual Captions. Only where each record lies is kept in memory; records are read as needed."""

import os
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from led_agents.features import FeatureKind, Panorama, Regions
from led_agents.features.importers import detections
from led_agents.features.regions import BOTTOM_UP
from led_agents.inputs import RegionTensors
from led_agents.networks.ledbert.model import LedBert
from led_agents.networks.ledbert.panoramas import with_img
from led_agents.tokens import DialogTokenizer
from led_env import InputError
from led_tasks.console import note, progress
from led_tasks.training.corpus import digest
from led_tasks.training.objectives.masking import Pictures, masked_losses, sentences
from led_tasks.training.settings import Settings

MAX_TOKENS = 36
_COLUMNS = ("image_id", "image_w", "image_h", "num_boxes", "boxes", "features", "cls_prob")


class Shards:
    """A folder with the dataset's caption and URL files, and shards of features. Both are named `*.tsv*`."""

    def __init__(self, folder: Path) -> None:
        self.files = sorted(path for path in folder.glob("*.tsv*") if path.is_file())
        found: dict[int, list[np.ndarray]] = {2: [], len(_COLUMNS): []}
        for number, path in enumerate(progress(self.files, "indexing")):
            rows = np.fromiter(_index(path, number), dtype=(np.int64, 4))
            for columns, parts in found.items():
                parts.append(rows[rows[:, 3] == columns])
        if not self.files or not all(any(map(len, parts)) for parts in found.values()):
            raise InputError(f"{folder}: needs a caption file (caption, URL) and feature shards, all named *.tsv*")
        captions, images = (np.concatenate(parts) for parts in found.values())
        # An id is a 32-bit hash, and among three million captions some share one.
        ids, first, counts = np.unique(captions[:, 0], return_index=True, return_counts=True)
        known = np.isin(images[:, 0], ids[counts == 1])
        if not known.any():
            raise InputError(f"{folder}: no image_id is the CRC32 of a caption's URL; are these of one split?")
        if not known.all():
            note(f"{(~known).sum()} images are left out, as no single caption has their id")
        self._images = images[known]
        self._captions = captions[first[np.searchsorted(ids, self._images[:, 0])]]
        example = self.image(0)
        assert example.classes is not None
        self.kind = FeatureKind("regions", BOTTOM_UP, example.features.shape[1], num_classes=example.classes.shape[1])

    def __len__(self) -> int:
        return len(self._images)

    def digest(self) -> str:
        """Of each image's id and place, and of the files that hold captions."""
        files = [self.files[number].read_bytes() for number in np.unique(self._captions[:, 1])]
        return digest([self._images.tobytes(), *files])

    def _line(self, row: np.ndarray) -> bytes:
        with self.files[row[1]].open("rb") as file:
            file.seek(row[2])
            return file.readline().rstrip(b"\r\n")

    def caption(self, number: int) -> str:
        return self._line(self._captions[number]).decode("utf-8-sig", "replace").partition("\t")[0]

    def image(self, number: int) -> Panorama:
        row = self._images[number]
        fields = dict(zip(_COLUMNS, self._line(row).split(b"\t"), strict=True))
        return detections(fields, f"{self.files[row[1]]}: image {row[0]}")


def _index(path: Path, number: int) -> Iterator[tuple[int, int, int, int]]:
    """For each line: the image's id, the file's number, the offset and how many columns it has."""
    offset = 0
    with path.open("rb") as file:
        for line_number, line in enumerate(file, start=1):
            columns = line.count(b"\t") + 1
            if columns == 2:
                yield zlib.crc32(line.partition(b"\t")[2].strip()), number, offset, columns
            elif columns == len(_COLUMNS) and (name := line[: line.index(b"\t")]).isdigit() and len(name) <= 10:
                yield int(name), number, offset, columns
            elif line.strip():
                raise InputError(f"{path}: line {line_number} is neither caption and URL, nor {', '.join(_COLUMNS)}")
            offset += len(line)


class ConceptualCaptions:
    """Masked words, masked regions, and whether a caption is its image's own."""

    def __init__(self, shards: Shards, tokenizer: DialogTokenizer, settings: Settings) -> None:
        self.shards, self.tokenizer, self.settings = shards, tokenizer, settings
        self.workers = min(settings.workers, os.cpu_count() or 1)

    def batches(self, epoch: int, random: Random) -> Sequence[Any]:
        order = np.random.default_rng(random.getrandbits(64)).permutation(len(self.shards))
        return np.array_split(order, -(-len(order) // self.settings.batch_size))

    def load(self, batch: np.ndarray) -> list[Tensor]:
        """The images' numbers, and their regions. Tensors pass from a worker through shared memory."""
        return [torch.as_tensor(part) for part in (batch, *Regions.of([self.shards.image(number) for number in batch]))]

    def loss(self, network: LedBert, batch: list[Tensor]) -> Tensor:
        (own, *decoded), device = batch, network.device
        told = torch.where(torch.rand(len(own)) < 0.5, torch.randint_like(own, len(self.shards)), own)
        matched = (told == own).to(device)
        texts = [self.shards.caption(number) for number in told.tolist()]
        ids, mask = sentences(self.tokenizer, texts, min(MAX_TOKENS, network.config.max_tokens), device)
        *arrays, classes = (part.to(device) for part in decoded)
        regions = with_img(RegionTensors(*arrays))
        regions.geometry[..., 5:] = 0  # a photograph has no heading
        real = F.pad(arrays[2], (1, 0))
        pictures = Pictures(*regions, torch.zeros_like(real, dtype=torch.long), real, F.pad(classes, (0, 0, 1, 0)))
        loss, pooled = masked_losses(network, self.tokenizer, ids, mask, pictures, matched)
        assert network.heads
        return (loss + F.cross_entropy(network.heads.alignment(pooled).float(), (~matched).long())) * len(own)

    def validate(self, network: LedBert) -> dict[str, Any]:
        return {}
