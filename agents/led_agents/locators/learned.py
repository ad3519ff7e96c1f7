"""The one Locator that serves every network."""

import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch

from led_agents.checkpoint import Checkpoint
from led_agents.checkpoint_names import find_checkpoint
from led_agents.devices import pick_device
from led_agents.features import FeatureSource
from led_agents.importing import import_object
from led_agents.inputs import HouseInputs, device_budget
from led_agents.int8 import Int8Linear
from led_agents.lineage import lists_all_houses, training_houses
from led_agents.locators.adapting import ScoringLocator
from led_agents.locators.contract import Attribution, as_dialog
from led_agents.networks import Network
from led_agents.networks.precision import for_prediction
from led_agents.tokens import Tokens
from led_env import Dialog, House, InputError
from led_env.files import PathLike
from led_env.houses.cache import HouseCache

CUT = "dialogs cut to the model's limit"
_BATCH_DIALOGS, _BATCH_PAIRS = 32, 32_000  # pairs of a dialog and a node
_PADDING = 1.1  # on a CPU, a batch's longest dialog is at most this much longer than its mean


class LearnedLocator(ScoringLocator):
    """The Locator of a checkpoint. Its probabilities are a softmax over nodes, taken on the network's device.

    `load_locator` makes one, and documents `device`, `precision` and `compile`. It can be pickled.

    Attributes:
        network: The checkpoint's network, converted for prediction.
        tokenizer: The checkpoint's tokenizer.
        features: Where the network's node features come from, if it reads any.
        lineage: The runs that made the checkpoint.
    """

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
        self.lineage, self.training_houses = checkpoint.lineage, training_houses(checkpoint.lineage)
        if self.training_houses and not lists_all_houses(self.lineage):
            self.description += "; it may have trained in more houses than were recorded"
        self.counts: Counter[str] = Counter({CUT: 0})
        self._first: ScoringLocator | None = None
        self._encoded = HouseCache(device_budget(self.device) // 2)

    def shortlisted_by(self, first: ScoringLocator, size: int = 16) -> "LearnedLocator":
        """From now on score only the `size` nodes that `first` finds likeliest."""
        if size < 1:
            raise InputError(f"a shortlist needs at least one node, not {size}")
        self._first, self._size = first, size
        self.add_training_of(first)
        self.description += f"; re-ranks a shortlist of {size}"
        return self

    @torch.no_grad()
    def _encoded_house(self, house: House) -> object:
        inputs = HouseInputs(house, self.tokenizer, self.features, self.device)
        return self._encoded.get(house, None, lambda: self.network.encode_house(inputs))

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
            likeliest = np.argsort(-self._first.probabilities_batch(dialogs, house), kind="stable")[:, : self._size]
            shortlists = torch.as_tensor(likeliest, device=self.device)
        self.network.prepare(tokens)
        logits = score_all(self.network, tokens, self._encoded_house(house), shortlists, num_nodes=len(house))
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

    def attribute(self, dialog: Dialog, house: House, nodes: Sequence[int]) -> list[Attribution] | None:
        if self._first is not None or not dialog:
            return None
        (tokens,) = self.tokenizer.encode([as_dialog(dialog)], self.network.config)
        self.network.prepare([tokens])
        effects = self.network.attribute(tokens, self._encoded_house(house), nodes)
        if effects is None:
            return None
        spans = [np.array(self.tokenizer.spans(message), dtype=np.int64).reshape(-1, 2) for message in dialog]
        ends = np.cumsum([len(found) + 1 for found in spans])  # each message ends with a [SEP]
        values = np.zeros((len(nodes), ends[-1]))  # the start of a dialog that was cut has no effect
        values[:, ends[-1] - len(tokens.ids) + 1 :] = effects[:, 1:].cpu().numpy() / self.temperature
        return [
            Attribution(found, values[:, end - len(found) - 1 : end - 1])
            for found, end in zip(spans, ends, strict=True)
        ]

    @torch.no_grad()
    def word_likeness(self, words: Sequence[str], caption_words: Sequence[str]) -> np.ndarray | None:
        likeness = self.network.word_likeness(self.tokenizer.words(words), self.tokenizer.words(caption_words))
        return None if likeness is None else likeness.cpu().numpy()


def own_network(network: str | type) -> type[Network]:
    """The class that the user named as "my_module:MyNetwork", or gave."""
    found = import_object(network) if isinstance(network, str) else network
    if not (isinstance(found, type) and issubclass(found, Network)):
        raise InputError(f"{network} is not a subclass of led_agents.networks.Network")
    return found


def load_learned(
    name: PathLike,
    features: PathLike | None = None,
    device: Any = None,
    *,
    precision: str = "auto",
    compile: bool = False,
    network: str | type | None = None,
) -> LearnedLocator:
    """`load_locator` for a checkpoint."""
    device = pick_device(device)
    checkpoint = Checkpoint.load(find_checkpoint(name), own_network(network) if network else None)
    if not any(step.localizes for step in checkpoint.lineage):
        warnings.warn(
            f"{name} was never trained to localize ({checkpoint.description}), so some of its weights are "
            "untrained for this; fine-tune it with `led train led-bert --init`",
            stacklevel=3,
        )
    return LearnedLocator(checkpoint, checkpoint.open_features(features, device), device, precision, compile)


def score_all(
    network: Network, dialogs: Sequence[Tokens], house: object, nodes: torch.Tensor | None = None, num_nodes: int = 1
) -> torch.Tensor:
    """Logits for any number of dialogs in an encoded house: of all its nodes, or of each dialog's `nodes`.

    `num_nodes`, the size of the house, makes batches smaller in a large one.
    """
    order, parts = [], []
    size = min(_BATCH_DIALOGS, max(1, _BATCH_PAIRS // num_nodes))
    for rows in _by_length(dialogs, size, _PADDING if network.device.type == "cpu" else np.inf):
        encoded = network.encode_dialogs([dialogs[row] for row in rows])
        parts.append(
            network.combine(encoded, house) if nodes is None else network.combine_some(encoded, house, nodes[rows])
        )
        order += rows
    return torch.cat(parts)[np.argsort(order).tolist()].float()


def _by_length(tokens: Sequence[Tokens], size: int, padding: float) -> Iterator[list[int]]:
    batch: list[int] = []
    total = 0
    for length, row in sorted((len(found.ids), row) for row, found in enumerate(tokens)):
        if batch and (len(batch) == size or length * (len(batch) + 1) > padding * (total + length)):
            yield batch
            batch, total = [], 0
        batch.append(row)
        total += length
    if batch:
        yield batch
