"""Attention's orders of products, and the padding that keeps a GPU to a few shapes, change no result."""

from random import Random

import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st

from led_agents.locators.learned import score_all
from led_agents.networks import attention, transformer
from led_agents.networks.attention import Attention
from led_agents.networks.ledbert import model
from led_agents.networks.ledbert.config import LedBertConfig
from led_agents.networks.ledbert.layers import States
from led_agents.networks.ledbert.model import LedBert
from led_agents.networks.transformer import Stream
from led_agents.tokens import Tokens

SHARED_AXES = st.sampled_from([(1, 3), (2, 1), (2, 3)])


@given(st.integers(0, 99), SHARED_AXES, SHARED_AXES, st.sampled_from([(1, 1), (1, 4), (2, 1)]), st.booleans())
def test_every_order_gives_the_fused_result_and_gradients(seed, x_axes, source_axes, heads_and_queries, training):
    torch.manual_seed(seed)
    heads, queries = heads_and_queries
    layer = Attention(6, 10, 8, heads, dropout=0.3).train(training)
    x, source = torch.randn(*x_axes, queries, 6), torch.randn(*source_axes, 5, 10)
    mask = F.pad(torch.rand(*source_axes, 4) < 0.6, (1, 0), value=True)

    def outcome(order):
        torch.manual_seed(seed)
        read = order(x, source, mask)
        weights = [layer.query.weight, layer.query.bias, layer.key_value.weight, layer.output.weight]
        return [read, *torch.autograd.grad(read.square().sum(), weights)]

    one_source = heads == source_axes[1] == 1
    for order in [layer._projecting_queries, *([layer._projecting_source] if one_source else [])]:
        torch.testing.assert_close(outcome(order), outcome(layer._fused), atol=1e-4, rtol=1e-4)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
def test_a_gpu_does_not_use_cudnns_attention(monkeypatch):
    enabled, fused = [], F.scaled_dot_product_attention
    monkeypatch.setattr(
        attention.F,
        "scaled_dot_product_attention",
        lambda *parts: enabled.append(torch.backends.cuda.cudnn_sdp_enabled()) or fused(*parts),
    )
    x = torch.randn(1, 1, 3, 8, device="cuda")
    Attention(8, 8, 8, 2, 0).to("cuda")(x, x, None)
    assert enabled == [False] and torch.backends.cuda.cudnn_sdp_enabled()


@pytest.mark.parametrize("encoder", [None, Stream(16, 2, 16)])
@torch.no_grad()
def test_buckets_give_the_same_scores_in_few_layouts(monkeypatch, encoder):
    torch.manual_seed(0)
    random, stream = Random(0), Stream(8, 2, 8)
    sizes = {"text_layers": 1, "blocks": 2, "co_width": 8, "co_heads": 2, "init_std": 0.5, "skip_ids": (3,)}
    config = LedBertConfig(
        vocab_size=20, max_tokens=130, feature_size=4, text=stream, vision=stream, encoder=encoder, **sizes
    )
    network, cases = LedBert(config).eval(), []
    network.set_chunk_nodes(16)
    for nodes in (2, 7, 16, 19, 40):
        lengths = [random.randint(2, 130) for _ in range(random.randint(1, 5))] + [129]
        dialogs = [Tokens(tuple(random.choices(range(20), k=length)), (0,) * length) for length in lengths]
        house = States(torch.randn(1, nodes, 3, 8), F.pad(torch.rand(1, nodes, 2) < 0.7, (1, 0), value=True))
        cases += [(dialogs, house, None), (dialogs, house, torch.randint(nodes, (len(dialogs), 3)))]
    layouts, fused = set(), F.scaled_dot_product_attention

    def counted(*parts):
        layouts.add(tuple(None if part is None else (part.shape, part.stride()) for part in parts))
        return fused(*parts)

    monkeypatch.setattr(attention.F, "scaled_dot_product_attention", counted)
    plain = [score_all(network, *case) for case in cases]
    assert len(layouts) > 80
    layouts.clear()
    for module in (model, transformer):
        monkeypatch.setattr(module, "uses_buckets", lambda device: True)
    torch.testing.assert_close([score_all(network, *case) for case in cases], plain, atol=1e-4, rtol=1e-4)
    assert len(layouts) <= 4 * 5 + 1  # for each of five lengths, three with text and one for the encoder; and regions
