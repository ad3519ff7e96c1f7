"""LED-Bert's sizes, and the named presets."""

from typing import Any

from led_agents.networks.base import NetworkOptions
from led_agents.networks.transformer import Stream, TextSizes

WHOLE_HOUSE_M = 1e6


class LedBertConfig(TextSizes, frozen=True, kw_only=True):
    """The defaults are the paper's network."""

    vocab_size: int = 30522
    feature_size: int = 2048
    text: Stream = Stream(768, 12, 3072)
    vision: Stream = Stream(1024, 8, 1024)
    co_width: int = 1024
    co_heads: int = 8
    text_layers: int = 6  # before the first co-attention
    blocks: int = 6
    dropout: float = 0.1
    init_std: float = 0.02
    pretraining_heads: bool = False
    num_classes: int = 0  # of the detector; with 0, masked regions predict their features

    # What lets a small network learn on a CPU. The paper has none of these, and no `skip_ids`.
    encoder: Stream | None = None  # the first text layers have this size, and are frozen
    context_metres: tuple[float, ...] = ()  # see `panoramas`
    word_regions: int = 0  # how many words of the captions take the place of a node's regions; see `word_regions`
    projection_rate: float = 1.0  # the share of the learning rate for the input projections

    def __post_init__(self) -> None:
        streams = (self.text, self.vision, self.encoder or self.text, Stream(self.co_width, self.co_heads, 1))
        if self.blocks < 1 or any(stream.heads < 1 or stream.width % stream.heads for stream in streams):
            raise ValueError("LED-Bert needs at least one block, and widths that their head counts divide")
        if self.word_regions < 0 or (self.word_regions and (self.encoder is None or self.pretraining_heads)):
            raise ValueError("word_regions is a count, for the compact preset and not for pre-training")


class LedBertOptions(NetworkOptions, frozen=True, kw_only=True):
    preset: str = "base"
    text_model: str | None = None  # None is BERT, or MiniLM for the compact preset
    pretraining_heads: bool = False


def _narrow(vision_inner: int, **sizes: Any) -> LedBertConfig:
    return LedBertConfig(
        text=Stream(96, 4, 128),
        vision=Stream(96, 4, vision_inner),
        co_width=96,
        co_heads=1,
        blocks=1,
        init_std=0.05,
        context_metres=(2.0, 4.0, WHOLE_HOUSE_M),
        projection_rate=0.1,
        **sizes,
    )


PRESETS = {
    "base": LedBertConfig(),
    "compact": _narrow(48, encoder=Stream(384, 12, 1536), text_layers=3, word_regions=80, dropout=0.0),
    "tiny": _narrow(128, text_layers=1, max_tokens=192),
}
