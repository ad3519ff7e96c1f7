"""The matcher's sizes."""

from typing import Literal

from led_agents.networks.matcher.negation import NegationWords
from led_agents.networks.text_network import TextNetworkConfig

Member = Literal["words", "captions"]  # "captions" also compares tokens with whole embedded captions


class MatcherConfig(TextNetworkConfig, frozen=True, kw_only=True):
    members: tuple[Member, ...] = ("words",)
    match_width: int = 96
    width: int = 48
    gates: int = 12
    graph_layers: int = 4
    pairs: bool = True  # match pairs of adjacent words too, as in "blue couch"
    dropout: float = 0.15
    labels: bool = False  # read objects and room labels too, where the data has them
    negation: bool = False  # a word that is denied counts against the nodes that see it
    negation_words: NegationWords | None = None  # their token ids, which `Matcher.build` fills in
    guess_headings: bool = False  # captions without headings are taken to face every neighbour, and not north

    def __post_init__(self) -> None:
        if self.width % self.num_mixers:
            raise ValueError(f"the matcher's width must be a multiple of {self.num_mixers}, one share for each mixer")

    @property
    def num_mixers(self) -> int:
        """Three blurs, the mean over a node's neighbours and, with `labels`, the mean over its room."""
        return 4 + self.labels
