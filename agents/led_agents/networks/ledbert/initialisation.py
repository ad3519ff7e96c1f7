"""LED-Bert's initial weights: BERT's for the text stream, and for the small presets, ones that match words."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, cast

import torch
import torch.nn.functional as F

from led_agents.features import FeatureKind
from led_agents.features.captions import HASHED, word_vector
from led_agents.inputs import HouseInputs
from led_agents.networks.alignment import caption_sample, main_axes, set_linear, token_states
from led_agents.networks.base import BuildContext, Start
from led_agents.networks.bert import load_bert
from led_agents.networks.ledbert.config import PRESETS, LedBertConfig, LedBertOptions
from led_agents.networks.ledbert.layers import Block
from led_agents.networks.ledbert.state_dict_adapter import load_bert_weights
from led_agents.networks.ledbert.word_regions import BLANK, NEAR_MEASURES, word_channels
from led_agents.pretrained import BERT, MINILM
from led_agents.tokens import DialogTokenizer, Tokens
from led_env.errors import InputError, choose

if TYPE_CHECKING:
    from led_agents.networks.ledbert.model import LedBert

_MATCH_LOGIT, _BLANK_LOGIT = 11.0, 7.5  # at first, a word's attention to itself, and to the blank token
_SUMMARY_GAIN = 20  # brings a mean of centred captions to about the length of a word region


def build(kind: "type[LedBert]", options: LedBertOptions, context: BuildContext) -> Start:
    config, bert = choose("preset", options.preset, PRESETS), None
    sizes: dict[str, Any]
    if options.preset == "tiny":
        if options.text_model:
            raise InputError("--text-model has no effect on the tiny preset, which learns its own words; leave it out")
        tokenizer = context.word_tokenizer()
        sizes = {"vocab_size": len(tokenizer)}
    elif config.encoder:
        bert = load_bert(options.text_model or MINILM)
        tokenizer, sizes = bert.tokenizer, {"encoder": bert.stream, **bert.sizes}
    else:
        bert = load_bert(options.text_model or BERT, with_word_head=options.pretraining_heads)
        blocks = min(context.sized(config).blocks, bert.num_layers)
        tokenizer = bert.tokenizer
        sizes = {"text": bert.stream, "blocks": blocks, "text_layers": bert.num_layers - blocks, **bert.sizes}
    if options.preset != "base":
        sizes["skip_ids"] = tokenizer.function_word_ids()
    features = context.feature_kind(MINILM if bert else HASHED.model)
    sizes |= {"feature_size": features.width, "num_classes": features.num_classes}
    if not can_read_words(features, options):
        sizes["word_regions"] = 0
    network = kind(context.sized(config, **sizes, pretraining_heads=options.pretraining_heads))
    start = Start(network, tokenizer, features, bert.fingerprint if bert else "")
    if bert:
        load_bert_weights(network, bert)
    if network.words and not can_read_words(features, options):
        raise InputError(f"word_regions needs captions, and not {features}; leave out --size word_regions")
    if options.preset != "base" and features.kind == "captions" and _can_align(network.config):
        if network.words:
            align_words(network, *context.sample(start))
        else:
            align(network, tokenizer, *context.sample(start))
    return start


def can_read_words(features: FeatureKind, options: LedBertOptions) -> bool:
    """Image features have no words, and pre-training masks and predicts whole regions."""
    return features.kind == "captions" and not options.pretraining_heads


def _can_align(config: LedBertConfig) -> bool:
    return (
        bool(config.context_metres)
        and config.text.width == config.vision.width == config.co_width
        and config.feature_size == (config.encoder or config.text).width
    )


@torch.no_grad()
def align(
    network: "LedBert", tokenizer: DialogTokenizer, houses: Sequence[HouseInputs], dialogs: Sequence[Tokens]
) -> None:
    """Make the first co-attention compare words with captions, and the score count the matches."""
    width, captions = network.config.text.width, caption_sample(houses)
    captions = captions - captions.mean(dim=0)
    if network.bridge:
        axes = main_axes(captions, width, whitening=0.25)
        states = token_states(network.text, dialogs)
        projected = (states - states.mean(dim=0)) @ axes.T
        set_linear(network.bridge.project, axes / projected.std())
        network.bridge.project.bias.copy_(-network.bridge.project.weight @ states.mean(dim=0))
    else:  # hashed captions are sums of these same vectors
        axes = torch.eye(width)
        for word, number in tokenizer.backend.get_vocab().items():
            network.text.words.weight[number] = torch.tensor(word_vector(word, width)) * width**0.5
    set_linear(network.regions.features, axes / (captions @ axes.T).std())
    block = cast(Block, network.blocks[0])
    for attention in (block.text_reads_vision.attention, block.vision_reads_text.attention):
        set_linear(attention.query, torch.eye(width))
        attention.key_value.weight[:width] = torch.eye(width)
    _count_matches(network, block)


def _count_matches(network: "LedBert", block: Block) -> None:
    """Make the last channel carry how well a token is matched, from the co-attention to the score.

    The last context token is the whole house's mean, which centring makes blank. Every word attends
    to it somewhat, and less the more captions it matches; [CLS] then averages that over the words.
    """
    network.regions.features.weight[-1] = 0
    network.regions.order.weight[len(network.config.context_metres), -1] = 10
    reading = block.text_reads_vision.attention
    reading.query.weight[-1] = 0
    reading.query.bias[-1] = 5
    _carry_to_score(network, block, (-0.7, 4.5), (3.0, 0.0))


@torch.no_grad()
def align_words(network: "LedBert", houses: Sequence[HouseInputs], dialogs: Sequence[Tokens]) -> None:
    """Make a word of the dialog attend to the same word among the regions, and the score add up their measures.

    In both streams the first channels say which word a token is. The next hold a dialog token's context, or
    a region's measures. Of the last two, one marks the blank token, which a word with no match attends to,
    and the other carries the evidence.
    """
    assert network.words and network.bridge
    width, words, regions = network.config.text.width, network.words, network.regions
    channels, rest = word_channels(width), slice(word_channels(width), -2)
    used = torch.tensor([token for house in houses for token in sorted(set().union(*house.caption_tokens.values()))])
    vectors = network.text.words(used)
    axes = main_axes(F.normalize(vectors - vectors.mean(dim=0), dim=-1), channels)
    for projection in (words.in_dialog, words.in_house):
        projection.mean.copy_(vectors.mean(dim=0))
        projection.weight.zero_()[: len(axes)] = axes

    states, project = token_states(network.text, dialogs), network.bridge.project
    axes = main_axes(states, width - channels - 2, whitening=0.25)
    project.weight.zero_()[channels : channels + len(axes)] = (
        0.7 * axes / ((states - states.mean(dim=0)) @ axes.T).std()
    )
    project.bias.copy_(-project.weight @ states.mean(dim=0))
    axes = main_axes(torch.cat([house.caption_vectors for house in houses]), width - 2, whitening=0.25)
    regions.features.weight.zero_()[: len(axes)] = _SUMMARY_GAIN * axes
    network.bridge.turns.weight[:, rest].normal_(std=0.3)
    regions.order.weight[:, rest].normal_(std=0.7)
    words.measures.weight.zero_()[rest].normal_(std=0.3)
    words.shape.weight.zero_()[rest].normal_(std=0.1)
    words.measures.weight[-1, :NEAR_MEASURES] = 0.35
    regions.order.weight[BLANK, -2] = 10

    block = cast(Block, network.blocks[0])
    # After the norm, about 0.8 of a token's squared length says which word it is.
    same_word = torch.diag((torch.arange(width) < channels) * (_MATCH_LOGIT / (0.8 * width**0.5)) ** 0.5)
    for attention in (block.text_reads_vision.attention, block.vision_reads_text.attention):
        set_linear(attention.query, same_word)
        attention.key_value.weight[:width] = same_word
        attention.key_value.weight[width:, :channels] *= 0.3
    block.text_reads_vision.attention.key_value.weight[width - 2, -2] = 1
    block.text_reads_vision.attention.query.bias[-2] = _BLANK_LOGIT
    _carry_to_score(network, block, (1.0, 0.0), (4.0, -2.0))


def _carry_to_score(
    network: "LedBert", block: Block, to_token: tuple[float, float], to_cls: tuple[float, float]
) -> None:
    """Pass the last channel from the regions to each token, to [CLS] and to the score, with a gain and an offset."""
    for attention, (gain, offset) in ((block.text_reads_vision.attention, to_token), (block.text.attention, to_cls)):
        _pass_last_channel(attention.key_value, 1.0)
        _pass_last_channel(attention.output, gain)
        attention.output.bias[-1] = offset
    for pooler, gain, offset in ((network.text_pooler, 1.0, 3.0), (network.vision_pooler, 0.0, 1.0)):
        _pass_last_channel(pooler, gain)
        pooler.bias[-1] = offset
    network.score.weight[0, -1] = 1.5


def _pass_last_channel(layer: torch.nn.Linear, gain: float) -> None:
    layer.weight[-1] = 0
    layer.weight[-1, -1] = gain
