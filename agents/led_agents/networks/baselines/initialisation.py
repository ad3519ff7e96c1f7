"""The baselines' pretrained weights: GloVe for their words, and a ResNet for LingUNet's floor plans."""

from pathlib import Path
from typing import Any, ClassVar

import torch
from torch import nn

from led_agents.features.glove import read_glove
from led_agents.networks.base import BuildContext, Network, NetworkOptions, Start
from led_agents.networks.baselines.lstm import BaselineConfig, DialogLstm
from led_agents.pretrained import fingerprint, load_pretrained

RESNET = "microsoft/resnet-18"


class BaselineOptions(NetworkOptions, frozen=True, kw_only=True):
    glove: Path | None = None


class Baseline(Network):
    """A network that reads dialogs with LSTMs, whose word vectors may start from GloVe's."""

    Config = BaselineConfig
    Options = BaselineOptions
    unused_sizes: ClassVar[tuple[str, ...]] = ("graph_layers",)

    @classmethod
    @torch.no_grad()
    def build(cls, options: Any, context: BuildContext) -> Start:
        start = super().build(options, context)
        if options.glove is None:
            return start
        embeddings = [module.words for module in start.network.modules() if isinstance(module, DialogLstm)]
        vectors = read_glove(Path(options.glove), start.tokenizer.backend.get_vocab(), embeddings[0].embedding_dim)
        for embedding in embeddings:
            for number, vector in vectors.items():
                embedding.weight[number] = torch.tensor(vector)
        context.note(f"GloVe has {len(vectors)} of the {len(start.tokenizer)} words")
        return start._replace(source=fingerprint(embeddings[0]))


def load_resnet(resnet: nn.Module) -> None:
    """Fill the first stages of a ResNet-18 with ImageNet's weights."""
    weights = load_pretrained("AutoModel", RESNET).state_dict()
    resnet.load_state_dict({key: weights[key] for key in resnet.state_dict()})
