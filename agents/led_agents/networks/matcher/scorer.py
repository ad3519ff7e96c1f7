"""One member of the matcher. Its `forward` has the five steps of docs/models.md."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from led_agents.networks.matcher.config import MatcherConfig, Member
from led_agents.networks.matcher.house_index import NUM_PRIORS, OUTLOOKS, HouseIndex

_AGES = 4  # older rounds share the last age's weights
_CONTEXT = 64  # the width of what a token knows of its context
_BLURS = 2
_MIXERS = 4
_STATE_SCALE = 12  # states are unit vectors, and this brings their entries near 1
_SENSE_SCALE = 0.1  # how far context may move a word's query
_TOKEN_DROPOUT = 0.1
_LENGTH_OFFSET = 6  # a round's evidence is divided by the root of its length plus this
_LOOKS_PRIOR_SCALE = 0.3


class DialogEncoding(NamedTuple):
    """The tokens of a batch's distinct rounds, end to end, and which rounds each dialog has."""

    states: Tensor  # (tokens, encoder width)
    words: Tensor  # (tokens, encoder width), without context
    pairs: Tensor  # (tokens,), each with the token before
    places: Tensor  # (tokens, 3): the speaker, and how far from each end of the round
    lengths: list[int]  # the tokens in each round
    rounds: Tensor  # (dialogs, most rounds): the latest first, padded with -1
    presence: Tensor | None = None  # (tokens,), ones; the gradient with respect to it is each token's effect


class HouseEncoding(NamedTuple):
    word_keys: Tensor  # (words, match width)
    caption_keys: Tensor | None  # (captions, match width)
    looks: Tensor  # (nodes, width)
    prior: Tensor  # (nodes, width)


class Counts(NamedTuple):
    """How much each token is seen at each node, each (views, nodes, tokens)."""

    words: Tensor
    pairs: Tensor | None
    captions: Tensor | None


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
        self.mlp_head = nn.Sequential(nn.Linear(width, width), nn.GELU(), nn.Linear(width, 1))
        self.linear_head = nn.Linear(width, 1)
        for layer in (self.word_sense, self.trust):
            nn.init.zeros_(layer.weight)

    def encode_house(self, index: HouseIndex, words: Tensor, captions: Tensor | None, looks: Tensor) -> HouseEncoding:
        for_rounds, for_all = self.shape(index.priors).chunk(2, dim=-1)
        looks = self.looks(self.dropout(looks)) + for_rounds
        return HouseEncoding(
            F.normalize(self.word_key(words), dim=-1),
            F.normalize(self.caption_key(captions), dim=-1) if self.reads_captions else None,
            looks,
            _LOOKS_PRIOR_SCALE * self.looks_prior(F.gelu(looks)) + for_all,
        )

    def forward(self, dialogs: DialogEncoding, index: HouseIndex, house: HouseEncoding) -> Tensor:
        """Logits, (dialogs, nodes)."""
        states = self.dropout(dialogs.states)
        context = self._read_context(dialogs, states)
        counts = self._count_matches(dialogs, states, context, index, house)
        measures = _compare_with_house(counts)
        evidence = self._sum_evidence(dialogs, context, measures, house)
        return self._mix_along_graph(evidence, index, house)

    def _read_context(self, dialogs: DialogEncoding, states: Tensor) -> Tensor:
        """Step 1. What each token knows of its round, (tokens, context)."""
        return F.gelu(self.context(_STATE_SCALE * states) + self.place(dialogs.places))

    def _count_matches(
        self, dialogs: DialogEncoding, states: Tensor, context: Tensor, index: HouseIndex, house: HouseEncoding
    ) -> Counts:
        """Step 2. Soft counts of each token in each node's views, and in those views blurred along the graph."""

        def with_blurs(outlooks: Tensor) -> Tensor:
            outlooks = outlooks.unflatten(0, (OUTLOOKS, -1))
            return torch.cat([outlooks, index.mixers[:_BLURS] @ outlooks[:3].sum(dim=0)])

        word_sharpness, caption_sharpness = self.log_sharpness.exp()
        queries = self.word_query(self.dropout(dialogs.words)) + _SENSE_SCALE * self.word_sense(context)
        alike = (house.word_keys @ (word_sharpness * F.normalize(queries, dim=-1)).T - word_sharpness).exp()
        words, pairs, captions = with_blurs(index.word_counts @ alike), None, None
        if self.config.pairs:
            found = torch.searchsorted(index.pairs, dialogs.pairs)
            counts = index.pair_counts[found.masked_fill(index.pairs[found] != dialogs.pairs, -1)].T
            pairs = torch.stack([counts, index.mixers[1] @ counts])
        if house.caption_keys is not None:
            queries = caption_sharpness * F.normalize(self.caption_query(states), dim=-1)
            numbers, offsets, weights = index.bags
            alike = (house.caption_keys @ queries.T).float().exp()
            captions = with_blurs(F.embedding_bag(numbers, alike, offsets, mode="sum", per_sample_weights=weights))
        return Counts(words, pairs, captions)

    def _sum_evidence(self, dialogs: DialogEncoding, context: Tensor, measures: Tensor, house: HouseEncoding) -> Tensor:
        """Step 4. Gated sums of the measures for each round, and then of the rounds, (nodes, dialogs, width)."""
        kept = F.dropout(torch.ones_like(context[:, :1]), _TOKEN_DROPOUT, self.training)
        if dialogs.presence is not None:
            kept = dialogs.presence[:, None]
        gates = (self.gates(context) - 1).sigmoid() * kept
        by_round = zip(measures.flatten(0, 1).split(dialogs.lengths, dim=1), gates.split(dialogs.lengths), strict=True)
        summed = torch.stack([measure @ (gate * (len(gate) + _LENGTH_OFFSET) ** -0.5) for measure, gate in by_round])
        evidence = self.evidence(summed.unflatten(1, measures.shape[:2]).transpose(1, 2).flatten(2))

        # A round's gist meets a node's looks directly: "I'm outside" matches no single word of a caption.
        in_round = torch.block_diag(*torch.ones_like(context[:, 0]).split(dialogs.lengths)).bool()
        focus = self.focus(context).T
        if dialogs.presence is not None:
            focus = focus + dialogs.presence.log()
        focus = focus.masked_fill(~in_round[:, None], -1e4).softmax(dim=-1)
        gist = self.dropout(self.gist(self.dropout((focus @ context).flatten(1))))
        evidence = evidence + gist[:, None] * house.looks  # (rounds, nodes, width)
        return torch.einsum("drw,rnw->ndw", self._round_weights(dialogs, context, in_round), evidence)

    def _round_weights(self, dialogs: DialogEncoding, context: Tensor, in_round: Tensor) -> Tensor:
        """(dialogs, rounds, width). The latest round may discount earlier ones, as when the Observer has moved."""
        own, of_earlier = self.trust((in_round / in_round.sum(dim=1, keepdim=True)) @ context).chunk(2, dim=-1)
        ages = torch.arange(dialogs.rounds.shape[1], device=context.device)
        trust = (own[dialogs.rounds] + of_earlier[dialogs.rounds[:, :1]] * (ages > 0)[:, None]).sigmoid()
        which = dialogs.rounds[..., None] == torch.arange(len(dialogs.lengths), device=context.device)
        return torch.einsum("dar,daw->drw", which.to(trust.dtype), 2 * trust * self.age[ages.clamp(max=_AGES - 1)])

    def _mix_along_graph(self, evidence: Tensor, index: HouseIndex, house: HouseEncoding) -> Tensor:
        """Step 5. Add the priors, and mix each node with those near it, to (dialogs, nodes)."""
        x = evidence + house.prior[:, None]
        for layer in self.graph:
            x = layer(x, index.mixers)
        return (self.mlp_head(x) + self.linear_head(x))[..., 0].T


# A count is divided by `share` of its mean over the house plus `floor`: for words, pairs and captions.
_SHARES_AND_FLOORS = ((0.7, 0.05), (1, 0.1), (0.1, 1e-6))


def _compare_with_house(counts: Counts) -> Tensor:
    """Step 3. Centred log-ratios to the house's mean, (measures, nodes, tokens): what is everywhere says nothing."""
    ratios = [
        (amounts / (share * amounts.mean(dim=1, keepdim=True) + floor)).log1p()
        for amounts, (share, floor) in zip(counts, _SHARES_AND_FLOORS, strict=True)
        if amounts is not None
    ]
    measures = torch.cat(ratios)
    return measures - measures.mean(dim=1, keepdim=True)
