"""The matcher, behind the `quick` and `best` recipes: words of the dialog against words of the captions.

For each token and node it measures how much more than elsewhere in the house that word is seen
there. Learned gates sum those measures into evidence for each round; rounds are weighed by age;
and the evidence is mixed along the graph. An ensemble averages its members' logits.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import Literal, NamedTuple, cast

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from led_agents.inputs import HouseInputs
from led_agents.networks.base import Network
from led_agents.networks.matcher.house_index import NUM_PRIORS, OUTLOOKS, PAIR, HouseIndex, index_house
from led_agents.networks.transformer import Stream, TextEncoder, TextSizes
from led_agents.tokens import Tokens

Member = Literal["words", "captions"]  # "captions" also compares tokens with whole embedded captions
_AGES = 4
_CONTEXT = 64  # the width of what a token knows of its context
_BLURS = 2
_MIXERS = 4


class MatcherConfig(TextSizes, frozen=True, kw_only=True):
    encoder: Stream = Stream(384, 12, 1536)
    text_layers: int = 3
    members: tuple[Member, ...] = ("words",)
    match_width: int = 96
    width: int = 48
    gates: int = 12
    graph_layers: int = 4
    pairs: bool = True  # match pairs of adjacent words too, as in "blue couch"
    dropout: float = 0.15


class Round(NamedTuple):
    ids: tuple[int, ...]
    speakers: tuple[int, ...]


def _rounds(dialog: Tokens) -> list[Round]:
    """Each round as `[CLS] question [SEP] reply [SEP]`."""
    rounds = []
    for _, spoken in groupby(zip(dialog.ids[1:], dialog.turns[1:], strict=True), key=lambda token: token[1] // 2):
        ids, turns = zip(*spoken, strict=True)
        rounds.append(Round((dialog.ids[0], *ids), (0, *(turn % 2 for turn in turns))))
    return rounds


class Heard(NamedTuple):
    """The tokens of a batch's distinct rounds, end to end, and which rounds each dialog has."""

    states: Tensor  # (tokens, encoder width)
    words: Tensor  # (tokens, encoder width), without context
    pairs: Tensor  # (tokens,), each with the token before
    places: Tensor  # (tokens, 3): the speaker, and how far from each end of the round
    lengths: list[int]
    rounds: Tensor  # (dialogs, most rounds): the latest first, padded with -1


class Seen(NamedTuple):
    word_keys: Tensor
    caption_keys: Tensor | None
    looks: Tensor  # (nodes, width)
    prior: Tensor  # (nodes, width)


class GraphLayer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm, self.up, self.down = (nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.Linear(2 * width, width))

    def forward(self, x: Tensor, mixers: Tensor) -> Tensor:
        """`x` is (nodes, dialogs, width). Each mixer averages its own share of the channels."""
        own, shared = F.gelu(self.up(self.norm(x))).chunk(2, dim=-1)
        mixed = torch.einsum("knm,mdkc->ndkc", mixers, shared.unflatten(-1, (_MIXERS, -1))).flatten(2)
        return x + self.down(torch.cat([own, mixed], dim=-1))


class Scorer(nn.Module):
    """One member of the ensemble."""

    def __init__(self, config: MatcherConfig, member: Member) -> None:
        super().__init__()
        source, match, width = config.encoder.width, config.match_width, config.width
        self.config, self.reads_captions = config, member == "captions"
        self.dropout = nn.Dropout(config.dropout)
        self.context, self.place = nn.Linear(source, _CONTEXT), nn.Linear(3, _CONTEXT)
        self.word_query, self.word_key = (nn.Linear(source, match, bias=False), nn.Linear(source, match, bias=False))
        self.word_sense = nn.Linear(_CONTEXT, match, bias=False)
        self.log_sharpness = nn.Parameter(torch.tensor([10.0, 12.0]).log())
        if self.reads_captions:
            self.caption_query, self.caption_key = (nn.Linear(source, match), nn.Linear(match, match, bias=False))
        measures = (OUTLOOKS + _BLURS) * (1 + self.reads_captions) + 2 * config.pairs
        self.gates, self.evidence = (nn.Linear(_CONTEXT, config.gates), nn.Linear(config.gates * measures, width))
        self.focus, self.gist = nn.Linear(_CONTEXT, 2), nn.Linear(2 * _CONTEXT, width)
        self.looks, self.shape = nn.Linear(3 * match, width), nn.Linear(NUM_PRIORS, 2 * width)
        self.looks_prior = nn.Linear(width, width)
        self.age = nn.Parameter(1 + 0.2 * torch.randn(_AGES, width))
        self.trust = nn.Linear(_CONTEXT, 2 * width)
        self.graph = nn.ModuleList(GraphLayer(width) for _ in range(config.graph_layers))
        self.curved = nn.Sequential(nn.Linear(width, width), nn.GELU(), nn.Linear(width, 1))
        self.straight = nn.Linear(width, 1)
        for layer in (self.word_sense, self.trust):
            nn.init.zeros_(layer.weight)

    def see(self, index: HouseIndex, words: Tensor, captions: Tensor | None, looks: Tensor) -> Seen:
        for_rounds, for_all = self.shape(index.priors).chunk(2, dim=-1)
        looks = self.looks(self.dropout(looks)) + for_rounds
        return Seen(
            F.normalize(self.word_key(words), dim=-1),
            F.normalize(self.caption_key(captions), dim=-1) if self.reads_captions else None,
            looks,
            0.3 * self.looks_prior(F.gelu(looks)) + for_all,
        )

    def forward(self, heard: Heard, index: HouseIndex, seen: Seen) -> Tensor:
        states = self.dropout(heard.states)
        context = F.gelu(self.context(12 * states) + self.place(heard.places))
        measures = self._measures(heard, states, context, index, seen)
        kept = F.dropout(torch.ones_like(context[:, :1]), 0.1, self.training)
        gates = (self.gates(context) - 1).sigmoid() * kept
        by_round = zip(measures.flatten(0, 1).split(heard.lengths, dim=1), gates.split(heard.lengths), strict=True)
        summed = torch.stack([measure @ (gate * (len(gate) + 6) ** -0.5) for measure, gate in by_round])
        evidence = self.evidence(summed.unflatten(1, measures.shape[:2]).transpose(1, 2).flatten(2))

        # A round's gist meets a node's looks directly: "I'm outside" matches no single caption word.
        member = torch.block_diag(*torch.ones_like(context[:, 0]).split(heard.lengths)).bool()
        focus = self.focus(context).T.masked_fill(~member[:, None], -1e4).softmax(dim=-1)
        evidence = evidence + self.dropout(self.gist(self.dropout((focus @ context).flatten(1))))[:, None] * seen.looks

        # The latest round may discount the earlier ones, as when the Observer says that it has moved.
        own, of_earlier = self.trust((member / member.sum(dim=1, keepdim=True)) @ context).chunk(2, dim=-1)
        ages = torch.arange(heard.rounds.shape[1], device=states.device)
        trust = (own[heard.rounds] + of_earlier[heard.rounds[:, :1]] * (ages > 0)[:, None]).sigmoid()
        which = heard.rounds[..., None] == torch.arange(len(heard.lengths), device=states.device)
        weights = torch.einsum("dar,daw->drw", which.to(trust.dtype), 2 * trust * self.age[ages.clamp(max=_AGES - 1)])
        x = torch.einsum("drw,rnw->ndw", weights, evidence) + seen.prior[:, None]
        for layer in self.graph:
            x = layer(x, index.mixers)
        return (self.curved(x) + self.straight(x))[..., 0].T

    def _measures(self, heard: Heard, states: Tensor, context: Tensor, index: HouseIndex, seen: Seen) -> Tensor:
        """(measures, nodes, tokens), each less its mean over the house."""

        def surprise(amounts: Tensor, share: float, floor: float) -> Tensor:
            return (amounts / (share * amounts.mean(dim=1, keepdim=True) + floor)).log1p()

        def blurred(outlooks: Tensor) -> Tensor:
            outlooks = outlooks.unflatten(0, (OUTLOOKS, -1))
            return torch.cat([outlooks, index.mixers[:_BLURS] @ outlooks[:3].sum(dim=0)])

        word_sharpness, caption_sharpness = self.log_sharpness.exp()
        queries = F.normalize(self.word_query(self.dropout(heard.words)) + 0.1 * self.word_sense(context), dim=-1)
        alike = (seen.word_keys @ (word_sharpness * queries).T - word_sharpness).exp()
        measures = [surprise(blurred(index.word_counts @ alike), 0.7, 0.05)]
        if self.config.pairs:
            found = torch.searchsorted(index.pairs, heard.pairs)
            counts = index.pair_counts[found.masked_fill(index.pairs[found] != heard.pairs, -1)].T
            measures.append(surprise(torch.stack([counts, index.mixers[1] @ counts]), 1, 0.1))
        if seen.caption_keys is not None:
            queries = caption_sharpness * F.normalize(self.caption_query(states), dim=-1)
            numbers, offsets, weights = index.bags
            alike = (seen.caption_keys @ queries.T).float().exp()
            amounts = F.embedding_bag(numbers, alike, offsets, mode="sum", per_sample_weights=weights)
            measures.append(surprise(blurred(amounts), 0.1, 1e-6))
        joined = torch.cat(measures)
        return joined - joined.mean(dim=1, keepdim=True)


class Matcher(Network):
    Config = MatcherConfig
    config: MatcherConfig
    int8_layers = ("text",)
    state_mean: Tensor
    word_mean: Tensor
    word_basis: Tensor
    caption_mean: Tensor
    caption_basis: Tensor

    def __init__(self, config: MatcherConfig) -> None:
        super().__init__(config)
        source, match = config.encoder.width, config.match_width
        # The closing [SEP] is kept, so that no round is empty.
        self.text = TextEncoder(config.encoder, config, anchor=-1, dropout=0)
        self.text.requires_grad_(False)
        self.members = nn.ModuleList(Scorer(config, member) for member in config.members)
        # Set from the training data before the first step; see `led_tasks.training.aligning`.
        for name in ("state_mean", "word_mean", "caption_mean"):
            self.register_buffer(name, torch.zeros(source))
        for name in ("word_basis", "caption_basis"):
            self.register_buffer(name, torch.eye(match, source))

    def rate_of(self, parameter: str) -> float:
        # These start out matching each word to itself, which a few dialogs should only nudge.
        name = parameter.split(".")[2]
        return {"word_query": 0.3, "word_key": 0.3, "caption_query": 0.05, "caption_key": 0.05}.get(name, 1.0)

    def word_vectors(self, ids: Tensor) -> Tensor:
        return F.normalize(self.text.words(ids) - self.word_mean, dim=-1)

    def prepare(self, dialogs: Sequence[Tokens]) -> None:
        self.text.remember(key.ids for dialog in dialogs for key in _rounds(dialog))

    def encode_dialogs(self, dialogs: Sequence[Tokens]) -> Heard:
        """Each round is read by itself, so dialogs that share rounds share the work."""
        numbers: dict[Round, int] = {}
        rounds = [[numbers.setdefault(key, len(numbers)) for key in _rounds(dialog)[::-1]] for dialog in dialogs]
        encoded = self.text.frozen_states([key.ids for key in numbers])

        rows, lengths = [], []
        for key in numbers:
            kept, before = self.text.kept(key.ids), 0
            for place, at in enumerate(kept):
                token = key.ids[at]
                rows.append((token, before * PAIR + token, 10 * key.speakers[at], place, len(kept) - 1 - place))
                before = token
            lengths.append(len(kept))
        table = torch.tensor(rows, device=self.device)
        most = max(map(len, rounds))
        return Heard(
            F.normalize(torch.cat(encoded) - self.state_mean, dim=-1),
            self.word_vectors(table[:, 0]),
            table[:, 1].contiguous(),
            (table[:, 2:] / 10).tanh(),
            lengths,
            torch.tensor([row + [-1] * (most - len(row)) for row in rounds], device=self.device),
        )

    def encode_house(self, house: HouseInputs) -> tuple[HouseIndex, list[Seen]]:
        index = house.derived(index_house, self.config.skip_ids)
        words, captions = self.word_vectors(index.words), None
        if "captions" in self.config.members:
            captions = (house.regions.features[tuple(index.first_seen)] - self.caption_mean) @ self.caption_basis.T
        down, level = (index.word_counts[: 2 * len(house.house)] @ (words @ self.word_basis.T) / 3).chunk(2)
        looks = torch.cat([down, level, index.mixers[1] @ level], dim=1)
        return index, [member.see(index, words, captions, looks) for member in cast(list[Scorer], self.members)]

    def combine(self, dialogs: Heard, house: tuple[HouseIndex, list[Seen]]) -> Tensor:
        index, seen = house
        logits = torch.stack([member(dialogs, index, own) for member, own in zip(self.members, seen, strict=True)])
        return logits if self.training else logits.mean(dim=0)
