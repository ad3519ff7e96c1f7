"""Other people's names for our weights: ViLBERT's and VLN-BERT's, and Hugging Face BERT's."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

import msgspec
import torch
from torch import Tensor

from led_agents.networks.bert import (
    Bert,
    Names,
    copy_weights,
    feed_forward_names,
    layer_names,
    load_text_encoder,
    text_encoder_names,
)
from led_agents.networks.ledbert.config import LedBertConfig
from led_agents.networks.transformer import Stream
from led_env import InputError

if TYPE_CHECKING:
    from led_agents.networks.ledbert.model import LedBert

_UNUSED = re.compile(r"\.q_dense[12]\.|^cls\.predictions\.decoder\.|\.position_ids$")
# VLN-BERT added these. A ViLBERT file has none of them, and they start untrained.
ADDED_BY_VLN_BERT = ("regions.bearing", "regions.next_bearing", "regions.order", "score")


class VilbertConfig(msgspec.Struct):
    """ViLBERT's JSON. The defaults are its published ones; weights do not show head counts."""

    vocab_size: int = 30522
    max_position_embeddings: int = 512
    hidden_size: int = 768
    num_hidden_layers: int = 12
    num_attention_heads: int = 12
    intermediate_size: int = 3072
    v_feature_size: int = 2048
    v_target_size: int = 1601
    v_hidden_size: int = 1024
    v_num_hidden_layers: int = 6
    v_num_attention_heads: int = 8
    v_intermediate_size: int = 1024
    bi_hidden_size: int = 1024
    bi_num_attention_heads: int = 8
    v_biattention_id: tuple[int, ...] = (0, 1, 2, 3, 4, 5)
    t_biattention_id: tuple[int, ...] = (6, 7, 8, 9, 10, 11)

    def __post_init__(self) -> None:
        blocks, layers = self.v_num_hidden_layers, self.num_hidden_layers
        if (self.v_biattention_id, self.t_biattention_id) != (
            tuple(range(blocks)),
            tuple(range(layers - blocks, layers)),
        ):
            raise ValueError(
                "co-attention must come before every vision layer, and before each of the last text layers"
            )
        self.ours()

    def ours(self) -> LedBertConfig:
        return LedBertConfig(
            vocab_size=self.vocab_size,
            max_tokens=self.max_position_embeddings,
            feature_size=self.v_feature_size,
            text=Stream(self.hidden_size, self.num_attention_heads, self.intermediate_size),
            vision=Stream(self.v_hidden_size, self.v_num_attention_heads, self.v_intermediate_size),
            co_width=self.bi_hidden_size,
            co_heads=self.bi_num_attention_heads,
            text_layers=self.num_hidden_layers - self.v_num_hidden_layers,
            blocks=self.v_num_hidden_layers,
            pretraining_heads=True,
            num_classes=self.v_target_size,
        )


def _co_attention(ours: str, theirs: str, stream: str, own: int, other: int) -> Names:
    """Their suffix 1 is vision, and 2 is text."""
    yield f"{ours}.attention.query", [f"{theirs}.biattention.query{own}"]
    yield (f"{ours}.attention.key_value", [f"{theirs}.biattention.key{other}", f"{theirs}.biattention.value{other}"])
    yield f"{ours}.attention.output", [f"{theirs}.biOutput.dense{own}"]
    yield f"{ours}.attention.norm", [f"{theirs}.biOutput.LayerNorm{own}"]
    yield from feed_forward_names(ours, f"{theirs}.{stream}_")


def _rest_of_bert(config: LedBertConfig) -> Names:
    for number in range(config.blocks):
        yield from layer_names(f"blocks.{number}.text", f"bert.encoder.layer.{config.text_layers + number}")


def _word_head() -> Names:
    yield "heads.words.0", ["cls.predictions.transform.dense"]
    yield "heads.words.2", ["cls.predictions.transform.LayerNorm"]
    yield "heads.word_bias", ["cls.predictions.bias"]


def _rest_of_vilbert(config: LedBertConfig) -> Names:
    for number in range(config.blocks):
        block, co = f"blocks.{number}", f"bert.encoder.c_layer.{number}"
        yield from layer_names(f"{block}.vision", f"bert.encoder.v_layer.{number}")
        yield from _co_attention(f"{block}.vision_reads_text", co, "v", 1, 2)
        yield from _co_attention(f"{block}.text_reads_vision", co, "t", 2, 1)
    for ours, theirs in {
        "regions.features": "bert.v_embeddings.image_embeddings",
        "regions.box": "bert.v_embeddings.image_location_embeddings",
        "regions.bearing": "bert.v_embeddings.image_orientation_embeddings",
        "regions.next_bearing": "bert.v_embeddings.image_next_orientation_embeddings",
        "regions.order": "bert.v_embeddings.image_sequence_embeddings",
        "regions.norm": "bert.v_embeddings.LayerNorm",
        "text_pooler": "bert.t_pooler.dense",
        "vision_pooler": "bert.v_pooler.dense",
        "score": "vil_logit",
        "heads.regions.0": "cls.imagePredictions.transform.dense",
        "heads.regions.2": "cls.imagePredictions.transform.LayerNorm",
        "heads.region_output": "cls.imagePredictions.decoder",
        "heads.alignment": "cls.bi_seq_relationship",
    }.items():
        yield ours, [theirs]


def _with_modern_names(weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
    renamed = {re.sub(r"^(module\.)+", "", key): weight for key, weight in weights.items()}
    return {re.sub(r"\.gamma$", ".weight", re.sub(r"\.beta$", ".bias", key)): weight for key, weight in renamed.items()}


def from_vilbert(weights: Mapping[str, Tensor], config: VilbertConfig, where: str) -> tuple["LedBert", tuple[str, ...]]:
    """A network from ViLBERT's or VLN-BERT's weights, and those of its modules that are still untrained."""
    from led_agents.networks.ledbert.model import LedBert  # which imports this module

    network, weights = LedBert(config.ours()), _with_modern_names(weights)
    sizes = network.config
    text = text_encoder_names("text.", "bert.", sizes.text_layers)
    names = dict([*text, *_rest_of_bert(sizes), *_word_head(), *_rest_of_vilbert(sizes)])
    added = tuple(names[module][0] for module in ADDED_BY_VLN_BERT)
    untrained = () if any(key.startswith(added) for key in weights) else ADDED_BY_VLN_BERT
    with torch.no_grad():
        for module in untrained:
            del names[module]
            if module != "score":  # at zero, these leave ViLBERT's outputs as they were
                network.get_submodule(module).get_parameter("weight").zero_()
    for key in sorted(weights.keys() - copy_weights(network, names, weights, where)):
        if not _UNUSED.search(key):
            raise InputError(f"{where}: key {key} is unknown; is this ViLBERT or VLN-BERT, and the config its own?")
    return network, untrained


def load_bert_weights(network: "LedBert", bert: Bert) -> None:
    """Fill the first text layers. Without a bridge, fill the later ones and the word head too."""
    load_text_encoder(network.text, bert.weights, bert.name)
    if network.bridge is None:
        bare = "embeddings.word_embeddings.weight" in bert.weights
        weights = {f"bert.{key}" if bare else key: weight for key, weight in bert.weights.items()}
        names = dict(_rest_of_bert(network.config)) | (dict(_word_head()) if "cls.predictions.bias" in weights else {})
        copy_weights(network, names, weights, bert.name)
