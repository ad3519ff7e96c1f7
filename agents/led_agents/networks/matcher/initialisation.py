"""The matcher's initial weights, with which each word already matches itself."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import torch

from led_agents.inputs import HouseInputs
from led_agents.networks.alignment import caption_sample, main_axes, set_linear, token_states
from led_agents.tokens import Tokens

if TYPE_CHECKING:
    from led_agents.networks.matcher.model import Matcher


@torch.no_grad()
def align(network: "Matcher", houses: Sequence[HouseInputs], dialogs: Sequence[Tokens]) -> None:
    """Centre the inputs on a sample of the training data, and project them onto its main axes."""
    config = network.config
    network.state_mean.copy_(token_states(network.text, dialogs).mean(dim=0))
    used = torch.tensor([token for house in houses for token in sorted(set().union(*house.caption_tokens.values()))])
    network.word_mean.copy_(network.text.words(used).mean(dim=0))
    network.word_basis.copy_(main_axes(network.word_vectors(used), config.match_width))
    if "captions" in config.members:
        captions = caption_sample(houses)
        network.caption_mean.copy_(captions.mean(dim=0))
        network.caption_basis.copy_(main_axes(captions, config.match_width, whitening=0.25))
    for member in network.scorers:
        set_linear(member.word_query, network.word_basis)
        set_linear(member.word_key, network.word_basis)
        if member.reads_captions:
            set_linear(member.caption_query, network.caption_basis)
            set_linear(member.caption_key, torch.eye(config.match_width))
