"""A base for networks that read dialogs with the first layers of a pretrained BERT."""

from collections.abc import Sequence
from typing import Any, ClassVar

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from led_agents.networks.base import BuildContext, Network, NetworkOptions, Start
from led_agents.networks.bert import load_bert, load_text_encoder
from led_agents.networks.transformer import Stream, TextEncoder, TextSizes
from led_agents.pretrained import MINILM
from led_agents.tokens import Tokens


class TextNetworkConfig(TextSizes, frozen=True, kw_only=True):
    """`encoder` is the size of the pretrained BERT, and `text_layers` is how many of its layers are used."""

    encoder: Stream = Stream(384, 12, 1536)
    text_layers: int = 3


class TextNetworkOptions(NetworkOptions, frozen=True, kw_only=True):
    text_model: str = MINILM


class TextNetwork(Network):
    """A `Network` whose `text` holds the frozen first layers of `--text-model`, by default MiniLM.

    Call `read(dialogs)` in `encode_dialogs`. The same model embeds the captions, unless the user
    chooses other features. The checkpoint holds these layers too, so it loads offline.
    """

    Config: ClassVar[type[TextNetworkConfig]] = TextNetworkConfig
    Options = TextNetworkOptions
    int8_layers = ("text",)

    def __init__(self, config: Any) -> None:
        super().__init__(config)
        # The closing [SEP] is always kept, so that no text is empty.
        self.text = TextEncoder(config.encoder, config, anchor=-1, dropout=0)
        self.text.requires_grad_(False)

    def prepare(self, dialogs: Sequence[Tokens]) -> None:
        self.text.remember(dialog.ids for dialog in dialogs)

    def read(self, dialogs: Sequence[Tokens]) -> tuple[Tensor, Tensor]:
        """Return each token's state, (dialogs, tokens, encoder width), and a mask that is False at the padding."""
        states = self.text.frozen_states([dialog.ids for dialog in dialogs])
        kept = [torch.ones(len(rows), dtype=torch.bool, device=self.device) for rows in states]
        return pad_sequence(states, batch_first=True), pad_sequence(kept, batch_first=True)

    @classmethod
    def build(cls, options: Any, context: BuildContext) -> Start:
        bert = load_bert(options.text_model)
        features = context.feature_kind(options.text_model) if cls.needs_regions else None
        config = cls.Config(vocab_size=0, feature_size=features.width if features else 0)
        network = cls(context.sized(config, encoder=bert.stream, **bert.sizes))
        load_text_encoder(network.text, bert.weights, bert.name)
        return Start(network, bert.tokenizer, features, bert.fingerprint)
