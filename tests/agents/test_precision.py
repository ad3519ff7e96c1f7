"""Cheaper arithmetic and compiling: each stays close to plain float32."""

import copy

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from led_agents import load_locator
from led_agents.checkpoint import Checkpoint
from led_agents.features.sentences import embed
from led_agents.int8 import Int8Linear, has_int8
from led_agents.locators.learned import LearnedLocator
from led_agents.networks.ledbert.config import LedBertConfig
from led_agents.networks.ledbert.layers import States
from led_agents.networks.ledbert.model import LedBert
from led_agents.networks.transformer import Stream
from led_agents.pretrained import MINILM
from led_agents.tokens import DialogTokenizer, Tokens
from led_env import InputError, load_split

CPU = torch.device("cpu")
gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
int8 = pytest.mark.skipif(not has_int8(CPU), reason="needs an x86 CPU with AVX2")


@pytest.fixture(scope="module")
def split():
    return load_split(houses=["builtin-61", "builtin-62"])


def error(scores, exact):
    return np.abs(scores - exact).max() / np.ptp(exact)


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=gpu)])
def test_fp16_stays_close_to_float32(split, device):
    half = load_locator("demo", device=device, precision="fp16" if device == "cpu" else "auto")
    case = split.episodes[0].dialog, split.houses[0]
    assert half.network.score.weight.dtype == torch.float16
    assert error(half.scores(*case), load_locator("demo", device="cpu").scores(*case)) < 0.02


@int8
@given(st.integers(0, 1000), st.integers(1, 40), st.floats(1e-6, 1e6))
@torch.no_grad()
def test_int8_is_close_at_any_scale_and_no_token_affects_another(seed, tokens, scale):
    torch.manual_seed(seed)
    exact, x = torch.nn.Linear(256, 264), torch.randn(2, tokens, 256)
    x[1] *= scale
    rounded = Int8Linear(exact)
    assert ((rounded(x) - exact(x)).norm(dim=-1) <= 0.02 * exact(x).norm(dim=-1)).all()
    assert torch.allclose(rounded(x)[0, 0], rounded(x[0, :1])[0], atol=1e-6)


@int8
@torch.no_grad()
def test_int8_does_not_overflow_where_every_product_is_the_largest():
    exact = torch.nn.Linear(256, 256)
    exact.weight.fill_(1)
    x = torch.tensor([[1.0], [-1.0], [0.0]]).expand(-1, 256)
    assert torch.allclose(Int8Linear(exact)(x), exact(x), atol=1e-3)


@int8
@torch.no_grad()
def test_led_bert_in_int8():
    torch.manual_seed(0)
    wide = Stream(256, 4, 256)
    sizes = {"vocab_size": 50, "feature_size": 8, "co_width": 256, "text_layers": 1, "blocks": 2, "init_std": 0.05}
    exact = LedBert(LedBertConfig(text=wide, vision=wide, **sizes)).eval()
    locator = LearnedLocator(Checkpoint(copy.deepcopy(exact), DialogTokenizer.of_words([])), None, CPU, "int8")
    rounded = locator.network
    dialogs, house = [Tokens(tuple(range(n)), (0,) * n) for n in (9, 12)], States(torch.randn(1, 30, 5, 256), None)
    ours, theirs = (network.combine(network.encode_dialogs(dialogs), house).numpy() for network in (rounded, exact))
    assert 0 < error(ours, theirs) < 0.05 and locator.description.endswith("in int8")


@int8
def test_int8_leaves_narrow_layers_alone_and_is_not_compiled():
    assert "int8" not in load_locator("demo", device="cpu", precision="int8").description
    with pytest.raises(InputError, match="without compiling"):
        load_locator("demo", device="cpu", precision="int8", compile=True)


@int8
def test_captions_in_int8_are_close_and_do_not_depend_on_their_company(downloads, split):
    texts = sorted({caption.text for seen in split.houses[0].captions for caption in seen})[:200]
    rounded, exact = (embed(MINILM, texts, exact=exact).astype(np.float32) for exact in (False, True))
    assert 0.99 < (rounded * exact).sum(axis=1).min() < 0.9999
    assert (embed(MINILM, texts[::7]) * rounded[::7]).sum(axis=1).min() > 0.999


def test_a_few_compilations_serve_every_shape(split):
    graphs = []
    plain, compiled = (load_locator("demo", device="cpu", compile=compile) for compile in (False, True))
    torch.compiler.reset()
    with torch.compiler.set_stance(force_backend=lambda graph, _: graphs.append(graph) or graph.forward):
        for episodes in split.by_house().values():
            case = [episode.dialog for episode in episodes], split.house_of(episodes[0])
            assert torch.allclose(compiled.logits(*case), plain.logits(*case), atol=1e-4)
    assert 2 <= len(graphs) <= 6


@gpu
def test_cuda_graphs_replay_with_new_inputs(split):
    plain, compiled = (load_locator("demo", device="cuda", compile=compile) for compile in (False, True))
    for colour in ("blue", "red", "green", "white"):  # one shape: warmed up, recorded, then replayed
        case = ("What do you see?", f"A {colour} couch."), split.houses[0]
        assert error(compiled.scores(*case), plain.scores(*case)) < 0.02
