"""The matcher's sizes."""

from typing import Literal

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
