"""The bidirectional LSTM with which every baseline reads a dialog."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from led_agents.networks.base import NetworkConfig, masked_mean, pad
from led_agents.tokens import Tokens


class BaselineConfig(NetworkConfig, frozen=True, kw_only=True):
    width: int = 2048  # both directions of the LSTM together
    embedding_size: int = 300
    dropout: float = 0.5
    graph_layers: int = 3


def marked(dialog: Tokens, turns: slice = slice(None)) -> list[int]:
    """Some of a dialog's messages, each between the same start and stop tokens."""
    start, messages = dialog.ids[0], list(dialog.messages().values())[turns]
    return [token for message in messages for token in (start, *message)] or [start]


class DialogLstm(nn.Module):
    def __init__(self, config: BaselineConfig) -> None:
        super().__init__()
        self.words = nn.Embedding(config.vocab_size, config.embedding_size)
        self.dropout = nn.Dropout(config.dropout)
        self.lstm = nn.LSTM(config.embedding_size, config.width // 2, batch_first=True, bidirectional=True)

    def forward(self, sequences: Sequence[Sequence[int]]) -> Tensor:
        """The mean state of each sequence, (sequences, width)."""
        ids, mask = pad(sequences, self.words.weight.device)
        lengths = torch.tensor([len(sequence) for sequence in sequences])
        packed = pack_padded_sequence(self.dropout(self.words(ids)), lengths, batch_first=True, enforce_sorted=False)
        return masked_mean(pad_packed_sequence(self.lstm(packed)[0], batch_first=True)[0], mask)
