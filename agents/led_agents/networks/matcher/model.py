"""The matcher, behind the `quick` and `best` recipes: words of the dialog against words of the captions.

For each token and node it measures how much more than elsewhere in the house that word is seen
there. Learned gates sum those measures into evidence for each round; rounds are weighed by age;
and the evidence is mixed along the graph. An ensemble averages its members' logits.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, ClassVar, NamedTuple, cast

import msgspec
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from led_agents.inputs import HouseInputs
from led_agents.networks.base import BuildContext, ParameterGroup, Start, group_parameters, masked_mean, pad
from led_agents.networks.bert import load_bert, load_text_encoder
from led_agents.networks.house_index.labels import LABEL_VIEWS
from led_agents.networks.house_index.words import PAIR, VIEWS
from led_agents.networks.matcher.config import MatcherConfig
from led_agents.networks.matcher.house_index import LabelIndex, index_house, index_labels
from led_agents.networks.matcher.initialisation import align
from led_agents.networks.matcher.negation import NegationWords
from led_agents.networks.matcher.scorer import DialogEncoding, HouseEncoding, Scorer, SharedHouse
from led_agents.networks.text_network import TextNetwork
from led_agents.tokens import Tokens
from led_env import InputError

# These projections start by matching each word to itself, which a few dialogs should change only a little.
_WORD_RATE, _CAPTION_RATE = 0.3, 0.05

# The share of the training batches that show (objects, rooms). Hiding them teaches it to do without.
_LABELS_SHOWN = {(True, True): 0.8, (False, True): 0.04, (True, False): 0.04, (False, False): 0.12}

EncodedHouse = tuple[SharedHouse, list[HouseEncoding]]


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


class Matcher(TextNetwork):
    """An ensemble of `Scorer`s over one frozen text encoder."""

    Config = MatcherConfig
    config: MatcherConfig
    unused_sizes = ("feature_size", "negation_words")
    renamed_modules: ClassVar[dict[str, str]] = {"curved": "mlp_head", "straight": "linear_head"}
    state_mean: Tensor
    word_mean: Tensor
    word_basis: Tensor
    caption_mean: Tensor
    caption_basis: Tensor

    def __init__(self, config: MatcherConfig) -> None:
        super().__init__(config)
        source, match = config.encoder.width, config.match_width
        self.members = nn.ModuleList(Scorer(config, member) for member in config.members)
        # Set from the training data before the first step; see `initialisation.align`.
        for name in ("state_mean", "word_mean", "caption_mean"):
            self.register_buffer(name, torch.zeros(source))
        for name in ("word_basis", "caption_basis"):
            self.register_buffer(name, torch.eye(match, source))

    @property
    def scorers(self) -> list[Scorer]:
        return cast(list[Scorer], list(self.members))

    @classmethod
    def build(cls, options: Any, context: BuildContext) -> Start:
        bert = load_bert(options.text_model)
        skipped = bert.tokenizer.function_word_ids()
        config = context.sized(MatcherConfig(vocab_size=0), encoder=bert.stream, skip_ids=skipped, **bert.sizes)
        negation_words = NegationWords.of(bert.tokenizer) if config.negation else None
        network = cls(msgspec.structs.replace(config, negation_words=negation_words))
        load_text_encoder(network.text, bert.weights, bert.name)
        features = context.feature_kind(options.text_model) if "captions" in network.config.members else None
        if features and (features.kind, features.width) != ("captions", bert.stream.width):
            raise InputError(
                f"the matcher compares words with captions embedded at width {bert.stream.width}, not with "
                f"{features}; leave out --features and --caption-model, or train led-bert-compact"
            )
        start = Start(network, bert.tokenizer, features, bert.fingerprint)
        align(network, *context.sample(start))
        return start

    def parameter_groups(self) -> list[ParameterGroup]:
        rates: dict[nn.Module, float] = {}
        for member in self.scorers:
            rates |= dict.fromkeys((member.word_query, member.word_key), _WORD_RATE)
            if member.reads_captions:
                rates |= dict.fromkeys((member.caption_query, member.caption_key), _CAPTION_RATE)
        return group_parameters(self, rates)

    def word_vectors(self, ids: Tensor) -> Tensor:
        return F.normalize(self.text.words(ids) - self.word_mean, dim=-1)

    def prepare(self, dialogs: Sequence[Tokens]) -> None:
        self.text.remember(key.ids for dialog in dialogs for key in _rounds(dialog))

    def encode_dialogs(self, dialogs: Sequence[Tokens]) -> DialogEncoding:
        """Each round is read by itself, so dialogs that share rounds share the work."""
        numbers: dict[Round, int] = {}
        rounds = [[numbers.setdefault(key, len(numbers)) for key in _rounds(dialog)[::-1]] for dialog in dialogs]
        encoded = self.text.frozen_states([key.ids for key in numbers])

        rows, pairs, lengths, negation = [], [], [], self.config.negation_words
        for key in numbers:
            kept, before = self.text.kept(key.ids), 0
            denials = negation.mark(key.ids, key.speakers) if negation else [0] * len(key.ids)
            for place, at in enumerate(kept):
                token = key.ids[at]
                rows.append((token, denials[at], 10 * key.speakers[at], place, len(kept) - 1 - place))
                pairs.append(before * PAIR + token)
                before = token
            lengths.append(len(kept))
        table = torch.tensor(rows, device=self.device)
        most = max(map(len, rounds))
        return DialogEncoding(
            F.normalize(torch.cat(encoded) - self.state_mean, dim=-1),
            self.word_vectors(table[:, 0]),
            np.array(pairs),
            (table[:, 2:] / 10).tanh(),
            (table[:, 1:2] == torch.arange(1, 3, device=self.device)).float(),
            lengths,
            torch.tensor([row + [-1] * (most - len(row)) for row in rounds], device=self.device),
        )

    def encode_house(self, house: HouseInputs) -> EncodedHouse:
        index = house.derived(index_house, self.config.skip_ids, self.config.guess_headings)
        words, shape, labels, captions = self.word_vectors(index.words), index.shape, None, None
        down, level, *_ = (index.word_counts @ (words @ self.word_basis.T) / 3).chunk(VIEWS)
        looks = [down, level, index.mixers.middle @ level]
        if self.config.labels:
            labels = self._labels(house)
            names = self.word_vectors(labels.words)
            near, _, room = (labels.word_counts @ (names @ self.word_basis.T)).chunk(LABEL_VIEWS)
            looks += [near / 2, room, index.mixers.neighbours @ room]
            words, shape = torch.cat([words, names]), torch.cat([shape, labels.features], dim=1)
        if "captions" in self.config.members:
            captions = house.caption_vectors @ self.caption_basis.T - self.caption_basis @ self.caption_mean
        shared = SharedHouse(index, labels, words, captions, torch.cat(looks, dim=1), shape)
        return shared, [member.encode_house(shared) for member in self.scorers]

    def _labels(self, house: HouseInputs) -> LabelIndex:
        shown = True, True
        if self.training:
            shown = list(_LABELS_SHOWN)[int(torch.multinomial(torch.tensor(list(_LABELS_SHOWN.values())), 1))]
        return house.derived(index_labels, self.config.skip_ids, *shown)

    def combine(self, dialogs: DialogEncoding, house: EncodedHouse) -> Tensor:
        shared, encodings = house
        logits = torch.stack(
            [member(dialogs, shared, own) for member, own in zip(self.members, encodings, strict=True)]
        )
        return logits if self.training else logits.mean(dim=0)

    def word_likeness(self, words: Sequence[Sequence[int]], others: Sequence[Sequence[int]]) -> Tensor:
        """The first member's match without context. It is the mean of the best match of each piece of a word."""
        member = self.scorers[0]
        (ids, mask), (other_ids, other_mask) = (pad([*rows, [0]], self.device) for rows in (words, others))
        queries = F.normalize(member.word_query(self.word_vectors(ids)), dim=-1)
        keys = F.normalize(member.word_key(self.word_vectors(other_ids)), dim=-1)
        alike = (member.log_sharpness[0].exp() * (torch.einsum("apw,bqw->apbq", queries, keys) - 1)).exp()
        return masked_mean((alike * other_mask).amax(dim=-1), mask)[:-1, :-1]

    @torch.enable_grad()
    def attribute(self, dialog: Tokens, house: EncodedHouse, nodes: Sequence[int]) -> Tensor:
        """The gradient of each node's log-probability with respect to how much each token counts."""
        encoded = self.encode_dialogs([dialog])
        presence = torch.ones(len(encoded.states), device=self.device, requires_grad=True)
        chances = self.combine(encoded._replace(presence=presence), house)[0].log_softmax(dim=0)
        effects = torch.stack([torch.autograd.grad(chances[node], presence, retain_graph=True)[0] for node in nodes])
        # `encode_dialogs` has the distinct rounds, latest first. Each begins with a [CLS] of its own.
        places: dict[Round, list[int]] = {}
        end = len(dialog.ids)
        for spoken in _rounds(dialog)[::-1]:
            end -= len(spoken.ids) - 1
            places.setdefault(spoken, [at and end + at - 1 for at in self.text.kept(spoken.ids)])
        columns = torch.tensor([at for found in places.values() for at in found], device=self.device)
        return effects.new_zeros(len(nodes), len(dialog.ids)).index_add(1, columns, effects)
