"""First weights that already match a word with the captions that hold it.

A few thousand dialogs are too few to learn that from random weights. Dialogs and captions are
read by the same encoder, so projecting both onto the captions' main axes makes it a dot product.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from led_agents.features.captions import word_vector
from led_agents.inputs import HouseInputs
from led_agents.networks.ledbert.model import LedBert
from led_agents.networks.matcher.model import Matcher
from led_agents.networks.transformer import TextEncoder
from led_agents.tokens import DialogTokenizer, Tokens


def main_axes(vectors: Tensor, count: int, whitening: float = 0.0) -> Tensor:
    """(count, width): the directions in which `vectors` vary most, shrunk by their variance to a power."""
    variances, axes = torch.linalg.eigh(torch.cov(vectors.double().T))
    variances, axes = variances.flip(0)[:count].clamp(min=1e-9), axes.flip(1).T[:count]
    return (axes * (variances / variances.mean()).clamp(min=0.1)[:, None] ** -whitening).float()


def _captions(houses: Sequence[HouseInputs]) -> Tensor:
    return torch.cat([house.regions.features[house.regions.mask][::3] for house in houses])


def _states(text: TextEncoder, dialogs: Sequence[Tokens]) -> Tensor:
    return torch.cat(text.frozen_states([dialog.ids for dialog in dialogs]))


@torch.no_grad()
def align_matcher(network: Matcher, houses: Sequence[HouseInputs], dialogs: Sequence[Tokens]) -> None:
    config = network.config
    network.state_mean.copy_(_states(network.text, dialogs).mean(dim=0))
    used = torch.tensor([token for house in houses for token in sorted(set().union(*house.caption_tokens.values()))])
    network.word_mean.copy_(network.text.words(used).mean(dim=0))
    network.word_basis.copy_(main_axes(network.word_vectors(used), config.match_width))
    if "captions" in config.members:
        captions = _captions(houses)
        network.caption_mean.copy_(captions.mean(dim=0))
        network.caption_basis.copy_(main_axes(captions, config.match_width, whitening=0.25))
    for member in network.members:
        starts = {"word_query": network.word_basis, "word_key": network.word_basis}
        starts |= {"caption_query": network.caption_basis, "caption_key": torch.eye(config.match_width)}
        for name, layer in member.named_children():
            if name in starts:
                _set(layer, starts[name])


@torch.no_grad()
def align_ledbert(
    network: LedBert, tokenizer: DialogTokenizer, houses: Sequence[HouseInputs], dialogs: Sequence[Tokens]
) -> None:
    width, captions = network.config.text.width, _captions(houses)
    captions = captions - captions.mean(dim=0)
    if network.bridge:
        axes = main_axes(captions, width, whitening=0.25)
        states = _states(network.text, dialogs)
        projected = (states - states.mean(dim=0)) @ axes.T
        _set(network.bridge.project, axes / projected.std())
        network.bridge.project.bias.copy_(-network.bridge.project.weight @ states.mean(dim=0))
    else:  # hashed captions are sums of these very vectors
        axes = torch.eye(width)
        for word, number in tokenizer.backend.get_vocab().items():
            network.text.words.weight[number] = torch.tensor(word_vector(word, width)) * width**0.5
    _set(network.regions.features, axes / (captions @ axes.T).std())
    for stream in ("text_reads_vision", "vision_reads_text"):
        attention = network.get_submodule(f"blocks.0.{stream}.attention")
        _set(attention.get_submodule("query"), torch.eye(width))
        attention.get_parameter("key_value.weight")[:width] = torch.eye(width)
    _count_matches(network)


def _count_matches(network: LedBert) -> None:
    """Wire the last channel to carry how well a token is matched, from the co-attention to the score.

    The last context token is the whole house's mean, which centring makes blank. Every word attends
    to it somewhat, and less the more captions it matches; [CLS] then averages that over the words.
    """
    weights, block = dict(network.named_parameters()), "blocks.0"
    weights["regions.features.weight"][-1] = 0
    weights["regions.order.weight"][len(network.config.context_metres), -1] = 10
    reading = f"{block}.text_reads_vision.attention"
    weights[f"{reading}.query.weight"][-1] = 0
    weights[f"{reading}.query.bias"][-1] = 5
    for attention, gain, offset in ((reading, -0.7, 4.5), (f"{block}.text.attention", 3.0, 0.0)):
        for name in ("key_value", "output"):
            weights[f"{attention}.{name}.weight"][-1] = 0
        weights[f"{attention}.key_value.weight"][-1, -1] = 1
        weights[f"{attention}.output.weight"][-1, -1] = gain
        weights[f"{attention}.output.bias"][-1] = offset
    for pooler, gain, offset in (("text_pooler", 1.0, 3.0), ("vision_pooler", 0.0, 1.0)):
        weights[f"{pooler}.weight"][-1] = 0
        weights[f"{pooler}.weight"][-1, -1] = gain
        weights[f"{pooler}.bias"][-1] = offset
    weights["score.weight"][0, -1] = 1.5


def _set(layer: nn.Module, weight: Tensor) -> None:
    for name, parameter in layer.named_parameters():
        parameter.copy_(weight) if name == "weight" else parameter.zero_()
