"""Reading a Hugging Face BERT's weights into our layers."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import torch
from torch import Tensor, nn

from led_agents.networks.transformer import Stream, TextEncoder
from led_agents.pretrained import fingerprint, load_pretrained
from led_agents.tokens import DialogTokenizer
from led_env import InputError

# Our module, and their modules that fill it. Where there are two, they are joined end to end.
Names = Iterator[tuple[str, list[str]]]


class Bert(NamedTuple):
    """A pretrained BERT. `sizes` are the fields of a network's config that it decides."""

    name: str
    weights: Mapping[str, Tensor]
    tokenizer: DialogTokenizer
    stream: Stream
    num_layers: int
    sizes: dict[str, int]
    fingerprint: str


def load_bert(name: str, with_word_head: bool = False) -> Bert:
    model = load_pretrained("AutoModelForMaskedLM" if with_word_head else "AutoModel", name, dtype="float32")
    config = model.config
    if (config.model_type, getattr(config, "hidden_act", None)) != ("bert", "gelu"):
        raise InputError(f"{name} is a {config.model_type} model; give --text-model a BERT")
    return Bert(
        name,
        model.state_dict(),
        DialogTokenizer(DialogTokenizer(name).backend),
        Stream(config.hidden_size, config.num_attention_heads, config.intermediate_size),
        config.num_hidden_layers,
        {"vocab_size": config.vocab_size, "max_tokens": config.max_position_embeddings},
        fingerprint(model.base_model),
    )


def load_text_encoder(encoder: TextEncoder, weights: Mapping[str, Tensor], where: str) -> None:
    """Fill `encoder` from the embeddings and first layers of a BERT's state dict."""
    prefix = "" if "embeddings.word_embeddings.weight" in weights else "bert."
    copy_weights(encoder, dict(text_encoder_names("", prefix, len(encoder.layers))), weights, where)


def feed_forward_names(ours: str, theirs: str) -> Names:
    yield f"{ours}.feed_forward.up", [f"{theirs}intermediate.dense"]
    yield f"{ours}.feed_forward.down", [f"{theirs}output.dense"]
    yield f"{ours}.feed_forward.norm", [f"{theirs}output.LayerNorm"]


def layer_names(ours: str, theirs: str) -> Names:
    yield f"{ours}.attention.query", [f"{theirs}.attention.self.query"]
    yield f"{ours}.attention.key_value", [f"{theirs}.attention.self.key", f"{theirs}.attention.self.value"]
    yield f"{ours}.attention.output", [f"{theirs}.attention.output.dense"]
    yield f"{ours}.attention.norm", [f"{theirs}.attention.output.LayerNorm"]
    yield from feed_forward_names(ours, f"{theirs}.")


def text_encoder_names(ours: str, theirs: str, num_layers: int) -> Names:
    """`ours` and `theirs` are prefixes, each empty or ending in a dot."""
    yield f"{ours}words", [f"{theirs}embeddings.word_embeddings"]
    yield f"{ours}positions", [f"{theirs}embeddings.position_embeddings"]
    yield f"{ours}types", [f"{theirs}embeddings.token_type_embeddings"]
    yield f"{ours}norm", [f"{theirs}embeddings.LayerNorm"]
    for number in range(num_layers):
        yield from layer_names(f"{ours}layers.{number}", f"{theirs}encoder.layer.{number}")


@torch.no_grad()
def copy_weights(
    network: nn.Module, names: Mapping[str, list[str]], weights: Mapping[str, Tensor], where: str
) -> set[str]:
    """Copy into every parameter that `names` covers. Returns the keys of `weights` that were used."""
    used = set()
    for name, parameter in network.named_parameters():
        module, _, leaf = name.rpartition(".")
        keys = names.get(name) or [f"{theirs}.{leaf}" for theirs in names.get(module, ())]
        for key, part in zip(keys, parameter.chunk(len(keys)) if keys else (), strict=True):
            if key not in weights:
                raise InputError(f"{where}: key {key} is missing; is the file whole, and the config its own?")
            found = tuple(getattr(weights[key], "shape", ()))
            if found != part.shape:
                raise InputError(f"{where}: key {key} has shape {found}, not {tuple(part.shape)}; give its own config")
            part.copy_(weights[key])
            used.add(key)
    return used
