"""The one Locator that serves every network."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
import torch

from led_agents.checkpoint import Checkpoint
from led_agents.devices import for_prediction, pick_device
from led_agents.features import FeatureSource
from led_agents.inputs import HouseInputs, houses_kept
from led_agents.int8 import Int8Linear
from led_agents.locators.adapting import ScoringLocator
from led_agents.locators.contract import as_dialog
from led_agents.networks import Network
from led_agents.tokens import Tokens
from led_env import Dialog, House, InputError

CUT = "dialogs cut to the model's limit"
BATCH = 32
PADDING = 1.1  # a batch's longest dialog is at most this much longer than its mean


class LearnedLocator(ScoringLocator):
    """A checkpoint at work. Its probabilities are a softmax over nodes, taken on the network's device."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        features: FeatureSource | None,
        device: str | torch.device | None = None,
        precision: str = "auto",
        compile: bool = False,
    ) -> None:
        self.device = pick_device(device)
        self.network = for_prediction(checkpoint.network, self.device, precision, compile)
        self.tokenizer, self.features = checkpoint.tokenizer, features
        self.temperature, self.decoding = checkpoint.temperature, checkpoint.decoding
        rounded = any(isinstance(module, Int8Linear) for module in self.network.modules())
        self.description = checkpoint.description + ("; in int8" if rounded else "")
        self.counts: Counter[str] = Counter({CUT: 0})
        self._first: ScoringLocator | None = None
        self._encoded = lru_cache(maxsize=houses_kept(features))(self._encode)

    def shortlisted_by(self, first: ScoringLocator, size: int = 16) -> "LearnedLocator":
        """From now on score only the `size` nodes that `first` finds likeliest."""
        if size < 1:
            raise InputError(f"a shortlist needs at least one node, not {size}")
        self._first, self._size = first, size
        self.description += f"; re-ranks a shortlist of {size}"
        return self

    def _encode(self, house: House) -> object:
        return self.network.encode_house(HouseInputs(house, self.tokenizer, self.features, self.device))

    def prepare(self, dialogs: Sequence[Dialog]) -> None:
        """Run the network's frozen parts now, for dialogs that will be asked about again and again."""
        self.network.prepare(self.tokenizer.encode(dialogs, self.network.config))

    @torch.no_grad()
    def logits(self, dialogs: Sequence[Dialog], house: House) -> torch.Tensor:
        """(dialogs, nodes), before the temperature."""
        tokens = self.tokenizer.encode(dialogs, self.network.config)
        self.counts[CUT] += sum(found.cut for found in tokens)
        shortlists = None
        if self._first is not None and self._size < len(house):
            likeliest = np.argsort(-self._first.probabilities_batch(dialogs, house), axis=1)[:, : self._size]
            shortlists = torch.as_tensor(likeliest, device=self.device)
        self.network.prepare(tokens)
        logits = score_all(self.network, tokens, self._encoded(house), shortlists)
        if shortlists is not None:
            logits = logits.new_full((len(dialogs), len(house)), -torch.inf).scatter(1, shortlists, logits)
        if logits.shape != (len(dialogs), len(house)):
            raise InputError(
                f"combine returned shape {tuple(logits.shape)} in house {house.id}; return (dialogs, nodes)"
            )
        if not logits.amax(dim=1).isfinite().all():
            raise InputError(f"the network gave NaN or infinity in house {house.id}; check its features, or use fp32")
        return logits

    def scores(self, dialog: Dialog, house: House) -> np.ndarray:
        return self.logits([as_dialog(dialog)], house)[0].cpu().numpy() / self.temperature

    def probabilities(self, dialog: Dialog, house: House) -> np.ndarray:
        return self.probabilities_batch([dialog], house)[0]

    def probabilities_batch(self, dialogs: Sequence[Dialog], house: House) -> np.ndarray:
        # A vector environment often holds one dialog many times.
        rows = {dialog: row for row, dialog in enumerate(dict.fromkeys(map(as_dialog, dialogs)))}
        distinct = (self.logits(list(rows), house) / self.temperature).softmax(dim=1).cpu().double().numpy()
        return (distinct / distinct.sum(axis=1, keepdims=True))[[rows[tuple(dialog)] for dialog in dialogs]]


def score_all(
    network: Network, dialogs: Sequence[Tokens], house: object, nodes: torch.Tensor | None = None
) -> torch.Tensor:
    """Logits for any number of dialogs in an encoded house: of all its nodes, or of each dialog's `nodes`."""
    order, parts = [], []
    for rows in _by_length(dialogs):
        heard = network.encode_dialogs([dialogs[row] for row in rows])
        parts.append(
            network.combine(heard, house) if nodes is None else network.combine_some(heard, house, nodes[rows])
        )
        order += rows
    return torch.cat(parts)[np.argsort(order).tolist()].float()


def _by_length(tokens: Sequence[Tokens]) -> Iterator[list[int]]:
    batch: list[int] = []
    total = 0
    for length, row in sorted((len(found.ids), row) for row, found in enumerate(tokens)):
        if batch and (len(batch) == BATCH or length * (len(batch) + 1) > PADDING * (total + length)):
            yield batch
            batch, total = [], 0
        batch.append(row)
        total += length
    if batch:
        yield batch
