"""The losses that stages 2 and 3 share: masked words and masked regions."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from led_agents.networks.base import pad
from led_agents.networks.ledbert.layers import States
from led_agents.networks.ledbert.model import LedBert
from led_agents.tokens import DialogTokenizer

PICKED = 0.15


class Pictures(NamedTuple):
    """The vision stream's input, (examples, tokens, ...). `real` is False for padding and [IMG] tokens."""

    features: Tensor
    geometry: Tensor
    mask: Tensor
    order: Tensor
    real: Tensor
    classes: Tensor | None = None


def sentences(
    tokenizer: DialogTokenizer, texts: Sequence[str], limit: int, device: torch.device
) -> tuple[Tensor, Tensor]:
    """[CLS] text [SEP], keeping the [SEP] of a text that is cut."""
    start, stop = tokenizer.id("[CLS]"), tokenizer.id("[SEP]")
    return pad([[start, *words[: limit - 2], stop] for words in tokenizer.words(texts)], device)


def run_pairs(network: LedBert, ids: Tensor, mask: Tensor, pictures: Pictures) -> tuple[States, States]:
    """Text `i` against pictures `i`, with every row of both streams."""
    words = States.of(ids[:, None], mask[:, None])
    text = States(network.narrowed(network.text(*words), torch.ones_like(words.vectors)), words.mask)
    regions = network.regions(pictures.features[:, None], pictures.geometry[:, None], pictures.order[:, None])
    return network.joined(text, States.of(regions, pictures.mask[:, None]))


def masked_losses(
    network: LedBert, tokenizer: DialogTokenizer, ids: Tensor, mask: Tensor, pictures: Pictures, matched: Tensor
) -> tuple[Tensor, Tensor]:
    """The two mean losses added, over the `matched` pairs; and every pair's pooled product."""
    special = torch.isin(ids, ids.new_tensor([tokenizer.id("[CLS]"), tokenizer.id("[SEP]")]))
    roll = torch.rand(ids.shape, device=ids.device) / PICKED
    words = (roll < 1) & mask & ~special
    shown = torch.where(words & (roll < 0.9), torch.randint_like(ids, len(tokenizer)), ids)
    shown = shown.masked_fill(words & (roll < 0.8), tokenizer.id("[MASK]"))

    roll = torch.rand(pictures.real.shape, device=ids.device) / PICKED
    regions = (roll < 1) & pictures.real
    hidden = pictures._replace(features=pictures.features * ~(regions & (roll < 0.9))[..., None])

    text, vision = run_pairs(network, shown, mask, hidden)
    words, regions = words & matched[:, None], regions & matched[:, None]
    word_loss = F.cross_entropy(network.word_logits(text.vectors[:, 0][words]).float(), ids[words], reduction="sum")
    predicted = network.region_logits(vision.vectors[:, 0][regions]).float()
    if pictures.classes is None:
        region_loss = (1 - F.cosine_similarity(predicted, pictures.features[regions])).sum()
    else:
        region_loss = F.kl_div(predicted.log_softmax(dim=-1), pictures.classes[regions], reduction="sum")
    loss = word_loss / words.sum().clamp(min=1) + region_loss / regions.sum().clamp(min=1)
    return loss, network.pooled(text, vision)[:, 0]
