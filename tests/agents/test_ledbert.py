import json
import zlib

import msgspec
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file

from led_agents import load_locator
from led_agents.networks.ledbert.state_dict_adapter import VilbertConfig, from_vilbert
from led_agents.networks.transformer import Stream, TextEncoder, TextSizes
from led_env import load_split
from oracles import streams
from samples import ORACLE

gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")


def network_of(name, weights):
    config = msgspec.convert(json.loads((ORACLE / f"{name}.json").read_text()), VilbertConfig)
    return from_vilbert(weights, config, name)[0].eval()


@pytest.fixture
def tiny():
    return network_of("tiny", load_file(ORACLE / "tiny.safetensors"))


@torch.no_grad()
def test_the_tiny_oracle_with_its_heads(tiny):
    text, vision, case = streams(tiny, "tiny")
    assert (tiny.combine(text, vision) - case["scores"]).abs().max() < 1e-4
    words, regions = tiny.joined(text, vision)
    for ours, theirs, mask in (
        (tiny.word_logits(words.vectors), case["word_logits"], text.mask),
        (tiny.region_logits(regions.vectors), case["region_logits"], vision.mask),
    ):
        assert ((ours - theirs[:, :, : ours.shape[2]]) * mask[..., None]).abs().max() < 1e-4


@torch.no_grad()
def test_the_oracle_at_the_papers_size():
    weights = {}
    for line in (ORACLE / "base_keys.tsv").read_text().splitlines():
        key, sizes = line.split("\t")
        shape = [int(size) for size in sizes.split("x")]
        z = np.random.RandomState(zlib.crc32(key.encode())).standard_normal(shape)
        norm = "LayerNorm" in key and key.endswith("weight")
        weights[key] = torch.tensor(
            1 + 0.1 * z if norm else 0.02 * z if len(shape) == 1 else z / shape[1] ** 0.5
        ).float()
    network = network_of("base", weights)
    text, vision, case = streams(network, "base")
    assert (network.combine(text, vision) - case["scores"]).abs().max() < 1e-4
    assert sum(w.numel() for name, w in network.named_parameters() if not name.startswith("heads.")) == 235_747_841


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=gpu)])
def test_chunks_give_the_same_gradients_dropout_included(tiny, device):
    def gradients(chunk_nodes, seed=0):
        torch.manual_seed(seed)
        tiny.to(device).train().zero_grad()
        tiny.chunk_nodes = chunk_nodes
        tiny.combine(*streams(tiny, "tiny")[:2]).log_softmax(dim=1)[:, 0].sum().backward()
        return torch.cat([weight.grad.flatten() for weight in tiny.parameters() if weight.grad is not None])

    whole = gradients(100)
    assert torch.allclose(gradients(1), whole, atol=1e-5) and torch.allclose(gradients(2), whole, atol=1e-5)
    assert not torch.allclose(gradients(100, seed=1), whole, atol=1e-3)


def test_chunks_bound_what_training_keeps(tiny):
    def kept(chunk_nodes):
        sizes, tiny.chunk_nodes = [], chunk_nodes
        text, vision, _ = streams(tiny.train(), "tiny")
        with torch.autograd.graph.saved_tensors_hooks(
            lambda saved: sizes.append(saved.numel()) or saved, lambda saved: saved
        ):
            tiny.combine(text, vision)
        return sum(sizes)

    assert kept(1) < kept(100) / 10


@pytest.fixture(scope="module")
def demo():
    return load_locator("demo", device="cpu")


@given(st.lists(st.integers(0, 29), min_size=1, max_size=6), st.integers(1, 80))
@torch.no_grad()
def test_scores_depend_on_neither_batch_nor_chunk_nor_padding(demo, numbers, chunk_nodes):
    split, network = load_split(houses="builtin-61"), demo.network
    tokens = demo.tokenizer.encode([split.episodes[number].dialog for number in numbers], network.config)
    house = demo._encoded_house(split.houses[0])
    network.chunk_nodes = None
    alone = torch.cat([network.combine(network.encode_dialogs([one]), house) for one in tokens])
    network.chunk_nodes = chunk_nodes
    together, some = network.encode_dialogs(tokens), torch.tensor([[3, number] for number in numbers])
    assert torch.allclose(network.combine(together, house), alone, atol=1e-4)
    assert torch.allclose(network.combine_some(together, house, some), alone.gather(1, some), atol=1e-4)


@pytest.mark.parametrize(("layers", "anchor"), [(0, 0), (1, -1), (2, 0)])
@given(st.lists(st.lists(st.integers(0, 9), min_size=1, max_size=12).map(tuple), min_size=1, max_size=8))
@torch.no_grad()
def test_frozen_states_are_the_kept_rows_of_each_sequence_read_alone(layers, anchor, sequences):
    torch.manual_seed(0)
    text = TextEncoder(Stream(8, 2, 16), TextSizes(vocab_size=10, text_layers=layers, skip_ids=(0, 1, 2)), anchor, 0)
    for ids, states in zip(sequences, text.frozen_states(sequences), strict=True):
        kept = torch.tensor(ids) > 2
        kept[anchor] = True
        assert torch.allclose(states, text(torch.tensor([[ids]]), None)[0, 0, kept], atol=1e-5)
