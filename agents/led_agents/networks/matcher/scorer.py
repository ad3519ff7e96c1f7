"""One member of the matcher. Its `forward` has the five steps of docs/models.md."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from led_agents.networks.house_index.graph import NUM_SHAPE_FEATURES
from led_agents.networks.house_index.labels import LABEL_VIEWS, NUM_LABEL_FEATURES
from led_agents.networks.house_index.matrices import Matrix
from led_agents.networks.house_index.words import OWN_VIEWS, VIEWS
from led_agents.networks.matcher.config import MatcherConfig, Member
from led_agents.networks.matcher.house_index import HouseIndex, LabelIndex

_AGES = 4  # older rounds share the last age's weights
_CONTEXT = 64  # the width of what a token knows of its context
_STATE_SCALE = 12  # states are unit vectors, and this brings their entries near 1
_SENSE_SCALE = 0.1  # how far context may move a word's query
_TOKEN_DROPOUT = 0.1
_LENGTH_OFFSET = 6  # a round's evidence is divided by the root of its length plus this
_LOOKS_PRIOR_SCALE = 0.3
_DENIED_GATE = -0.5  # what a denied word's gates are multiplied by at first
_DENIAL_SCALE = 3  # so that the few denials in the data are learned quickly
# How many (node, token) pairs are counted at once. This bounds memory, and a CPU is fastest within its cache.
_CHUNK = {"cpu": 1 << 16, "cuda": 1 << 21}


class DialogEncoding(NamedTuple):
    """The tokens of a batch's distinct rounds, end to end, and which rounds each dialog has."""

    states: Tensor  # (tokens, encoder width)
    words: Tensor  # (tokens, encoder width), without context
    pairs: np.ndarray  # (tokens,), each with the token before
    places: Tensor  # (tokens, 3): the speaker, and how far from each end of the round
    denied: Tensor  # (tokens, 2): 1 for each way of denying a word that `negation` finds
    lengths: list[int]  # the tokens in each round
    rounds: Tensor  # (dialogs, most rounds): the latest first, padded with -1
    presence: Tensor | None = None  # (tokens,), ones; the gradient with respect to it is each token's effect


class SharedHouse(NamedTuple):
    """What every member reads of a house."""

    index: HouseIndex  # type: ignore[assignment]
    labels: LabelIndex | None
    words: Tensor  # (words, encoder width): those of the captions, and then those of the labels
    captions: Tensor | None  # (captions, match width)
    looks: Tensor  # (nodes, a multiple of the match width): sums of the words seen
    shape: Tensor  # (nodes, features)

    @property
    def mixers(self) -> list[Matrix]:
        return [*self.index.mixers, *([self.labels.room_mean] if self.labels else [])]


class HouseEncoding(NamedTuple):
    """What one member makes of a house."""

    word_keys: Tensor  # (words, match width)
    caption_keys: Tensor | None  # (captions, match width)
    looks: Tensor  # (nodes, width)
    prior: Tensor  # (nodes, width)


class Queries(NamedTuple):
    """What each token looks for among the words, the pairs of words and the embedded captions."""

    words: Tensor
    pairs: np.ndarray
    captions: Tensor | None

    def of(self, tokens: slice) -> "Queries":
        return Queries(self.words[tokens], self.pairs[tokens], None if self.captions is None else self.captions[tokens])


class Counts(NamedTuple):
    """How much each token is seen at each node, each (views, nodes, tokens)."""

    words: Tensor
    pairs: Tensor | None
    captions: Tensor | None


class GraphLayer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm, self.up, self.down = (nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.Linear(2 * width, width))

    def forward(self, x: Tensor, mixers: Sequence[Matrix]) -> Tensor:
        """`x` is (nodes, dialogs, width). Each mixer averages its own share of the channels."""
        own, shared = F.gelu(self.up(self.norm(x))).chunk(2, dim=-1)
        shares = zip(mixers, shared.chunk(len(mixers), dim=-1), strict=True)
        mixed = [(mixer @ share.flatten(1)).view(share.shape) for mixer, share in shares]
        return x + self.down(torch.cat([own, *mixed], dim=-1))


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
        # Two blurs and the room's mean of the views, three means of the labels, and the pairs with one blur.
        views, labels = VIEWS + 2 + config.labels, (LABEL_VIEWS + 3) * config.labels
        measures = views * (1 + self.reads_captions) + labels + 2 * config.pairs
        self.gates, self.evidence = (nn.Linear(_CONTEXT, config.gates), nn.Linear(config.gates * measures, width))
        self.focus, self.gist = nn.Linear(_CONTEXT, 2), nn.Linear(2 * _CONTEXT, width)
        self.looks = nn.Linear((3 + 3 * config.labels) * match, width)
        self.shape = nn.Linear(NUM_SHAPE_FEATURES + NUM_LABEL_FEATURES * config.labels, 2 * width)
        self.looks_prior = nn.Linear(width, width)
        self.age = nn.Parameter(1 + 0.2 * torch.randn(_AGES, width))
        self.trust = nn.Linear(_CONTEXT, 2 * width)
        self.graph = nn.ModuleList(GraphLayer(width) for _ in range(config.graph_layers))
        self.mlp_head = nn.Sequential(nn.Linear(width, width), nn.GELU(), nn.Linear(width, 1))
        self.linear_head = nn.Linear(width, 1)
        if config.negation:
            self.denial_context = nn.Parameter(torch.zeros(2, _CONTEXT))
            self.denial_gates = nn.Parameter(torch.full((2, config.gates), _DENIED_GATE - 1))
        for layer in (self.word_sense, self.trust):
            nn.init.zeros_(layer.weight)

    def encode_house(self, shared: SharedHouse) -> HouseEncoding:
        for_rounds, for_all = self.shape(shared.shape).chunk(2, dim=-1)
        looks = self.looks(self.dropout(shared.looks)) + for_rounds
        return HouseEncoding(
            F.normalize(self.word_key(shared.words), dim=-1),
            F.normalize(self.caption_key(shared.captions), dim=-1) if self.reads_captions else None,
            looks,
            _LOOKS_PRIOR_SCALE * self.looks_prior(F.gelu(looks)) + for_all,
        )

    def forward(self, dialogs: DialogEncoding, shared: SharedHouse, house: HouseEncoding) -> Tensor:
        """Logits, (dialogs, nodes)."""
        context, queries, gates = self._read_tokens(dialogs)
        by_round: list[Tensor] = []
        for tokens, lengths in _chunks(
            dialogs.lengths, _CHUNK.get(context.device.type, _CHUNK["cpu"]) // len(house.prior)
        ):
            measures = _compare_with_house(self._count_matches(queries.of(tokens), shared, house))
            by_round += self._sum_tokens(measures, gates[tokens], lengths)
        evidence = self._sum_rounds(dialogs, context, torch.stack(by_round), house)
        return self._mix_along_graph(evidence, shared, house)

    def _read_tokens(self, dialogs: DialogEncoding) -> tuple[Tensor, Queries, Tensor]:
        """Step 1. For each token: what it knows of its round, what it looks for, and how much that counts."""
        states = self.dropout(dialogs.states)
        context = self.context(_STATE_SCALE * states) + self.place(dialogs.places)
        if self.config.negation:
            context = context + _DENIAL_SCALE * dialogs.denied @ self.denial_context
        context = F.gelu(context)
        word_sharpness, caption_sharpness = self.log_sharpness.exp()
        words = self.word_query(self.dropout(dialogs.words)) + _SENSE_SCALE * self.word_sense(context)
        captions = caption_sharpness * F.normalize(self.caption_query(states), dim=-1) if self.reads_captions else None
        kept = F.dropout(torch.ones_like(context[:, :1]), _TOKEN_DROPOUT, self.training)
        if dialogs.presence is not None:
            kept = dialogs.presence[:, None]
        if self.config.negation:
            kept = kept * (1 + dialogs.denied @ self.denial_gates)
        queries = Queries(word_sharpness * F.normalize(words, dim=-1), dialogs.pairs, captions)
        return context, queries, (self.gates(context) - 1).sigmoid() * kept

    def _count_matches(self, queries: Queries, shared: SharedHouse, house: HouseEncoding) -> Counts:
        """Step 2. Soft counts of each token in each node's views, and their means over the nodes around it."""
        index, labels, mixers = shared.index, shared.labels, shared.index.mixers

        def with_means(counts: Tensor) -> list[Tensor]:
            views = counts.chunk(VIEWS)
            own = sum(views[1:OWN_VIEWS], views[0])
            return [*views, mixers.narrow @ own, mixers.middle @ own, *([labels.room_mean @ own] if labels else [])]

        alike = (house.word_keys @ queries.words.T - self.log_sharpness[0].exp()).exp()
        in_captions, in_labels = alike.tensor_split([len(index.words)])
        words, pairs, captions = with_means(index.word_counts @ in_captions), None, None
        if labels:
            near, objects, room = (labels.word_counts @ in_labels).chunk(LABEL_VIEWS)
            words += [
                near,
                objects,
                room,
                labels.room_mean @ objects,
                mixers.narrow @ objects,
                mixers.neighbours @ room,
            ]
        if self.config.pairs:
            counts = index.count_pairs(queries.pairs)
            pairs = torch.stack([counts, mixers.middle @ counts])
        if house.caption_keys is not None and queries.captions is not None:
            alike = (house.caption_keys @ queries.captions.T).float().exp()
            captions = torch.stack(with_means(index.caption_counts @ alike))
        return Counts(torch.stack(words), pairs, captions)

    def _sum_tokens(self, measures: Tensor, gates: Tensor, lengths: list[int]) -> Sequence[Tensor]:
        """Step 4. For each round, the gated sum of its tokens' measures, (nodes, width)."""
        by_round = zip(measures.flatten(0, 1).split(lengths, dim=1), gates.split(lengths), strict=True)
        summed = torch.stack([measure @ (gate * (len(gate) + _LENGTH_OFFSET) ** -0.5) for measure, gate in by_round])
        return self.evidence(summed.unflatten(1, measures.shape[:2]).transpose(1, 2).flatten(2)).unbind()

    def _sum_rounds(self, dialogs: DialogEncoding, context: Tensor, evidence: Tensor, house: HouseEncoding) -> Tensor:
        """Step 4, continued. From (rounds, nodes, width) to each dialog's weighted sum, (nodes, dialogs, width)."""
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

    def _mix_along_graph(self, evidence: Tensor, shared: SharedHouse, house: HouseEncoding) -> Tensor:
        """Step 5. Add the priors, and mix each node with those near it, to (dialogs, nodes)."""
        x = evidence + house.prior[:, None]
        for layer in self.graph:
            x = layer(x, shared.mixers)
        return (self.mlp_head(x) + self.linear_head(x))[..., 0].T


def _chunks(lengths: list[int], most_tokens: int) -> Iterator[tuple[slice, list[int]]]:
    """Runs of whole rounds with up to `most_tokens` tokens, or else single rounds: their tokens, and their lengths."""
    start, end, chunk = 0, 0, list[int]()
    for length in lengths:
        if chunk and end + length - start > most_tokens:
            yield slice(start, end), chunk
            start, chunk = end, []
        chunk.append(length)
        end += length
    yield slice(start, end), chunk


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
