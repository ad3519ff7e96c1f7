"""LED-Bert with random weights and 101 regions per node: one dialog of 100 tokens, and then a split's own shapes."""

import copy
import math
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial

import msgspec
import torch
from torch import Tensor

from led_agents.devices import pick_device
from led_agents.int8 import has_int8
from led_agents.locators.learned import score_all
from led_agents.networks.ledbert.config import PRESETS
from led_agents.networks.ledbert.layers import States
from led_agents.networks.ledbert.model import LedBert
from led_agents.networks.precision import for_prediction
from led_agents.tokens import DialogTokenizer, Tokens
from led_env import Split
from led_env.errors import choose
from led_tasks.bench.arithmetic import device_name, has_bf16, matrix_rates, operations
from led_tasks.bench.timing import SHORTLIST, Row, Setup, once, side_by_side

TOKENS, REGIONS = 100, 101
_CPU_HOUSES, _CPU_DIALOGS = 3, 1  # of a split's, since a CPU takes seconds for each dialog at the paper's size


class _Case:
    def __init__(self, setup: Setup) -> None:
        torch.manual_seed(0)
        self.device = device = pick_device(setup.device)
        config = msgspec.structs.replace(choose("preset", setup.preset, PRESETS), context_metres=(), word_regions=0)
        self.network = LedBert(config).to(device).eval()
        self.ids = torch.randint(config.vocab_size, (1, 1, TOKENS), device=device)
        self.features = torch.randn(1, setup.nodes, REGIONS, config.feature_size, device=device).relu()
        self.geometry = torch.rand(1, setup.nodes, REGIONS, 11, device=device)
        self.order = torch.zeros(REGIONS, dtype=torch.long, device=device)
        self.dialog = Tokens(tuple(self.ids.flatten().tolist()), (0,) * TOKENS)
        self.half, self.half_name = (torch.float16, "fp16") if device.type == "cuda" else (torch.bfloat16, "bf16")
        self.has_bf16 = has_bf16(device)
        self.has_half = device.type == "cuda" or self.has_bf16
        self.autocast_name = "bf16 autocast" if self.has_bf16 else "fp16 autocast" if self.has_half else "fp32"

    def pair_by_pair(self) -> Tensor:
        """The same modules as a batch of separate pairs: nothing is shared, and every row is computed."""
        network, nodes = self.network, self.features.shape[1]
        ids = self.ids.expand(nodes, -1, -1)
        text = network.narrowed(network.text(ids, None), torch.zeros_like(ids))
        vision = network.regions(self.features.transpose(0, 1), self.geometry.transpose(0, 1), self.order)
        return network.score(network.pooled(*network.joined(States(text, None), States(vision, None)))).flatten()

    def in_precision(self, precision: str, compile: bool = False) -> LedBert:
        network = copy.deepcopy(self.network)
        for_prediction(network, self.device, precision, compile)
        return network

    def house(self, network: LedBert) -> States:
        return States(network.regions(self.features, self.geometry, self.order), None)

    def ours(self, network: LedBert, nodes: int | None = None) -> Callable[[], Tensor]:
        house = self.house(network).pick((slice(None), slice(nodes)))
        return lambda: network.combine(network.encode_dialogs([self.dialog]), house).flatten()

    def autocast(self) -> AbstractContextManager:
        return torch.autocast(self.device.type, torch.bfloat16 if self.has_bf16 else self.half, enabled=self.has_half)


@torch.no_grad()
def prediction(setup: Setup, split: Split) -> Iterator[Row]:
    case = _Case(setup)
    works = {"pair by pair, fp32": case.pair_by_pair}
    if setup.compile:
        compiled = torch.compile(case.pair_by_pair)

        def tuned() -> Tensor:
            with case.autocast():
                return compiled()

        works[f"pair by pair, {case.autocast_name}, torch.compile"] = tuned
    usual = case.half_name if case.has_half else "fp32"
    for precision in dict.fromkeys(["fp32", usual, *(["int8"] if has_int8(case.device) else [])]):
        network = case.in_precision(precision)
        works[f"ours, {precision}"] = case.ours(network)
        if precision == usual:
            works[f"ours, {precision}, a shortlist of {SHORTLIST}"] = case.ours(network, SHORTLIST)
    if setup.compile:
        works[f"ours, {usual}, torch.compile"] = case.ours(case.in_precision(usual, compile=True))
    for name, work in works.items():
        if "compile" in name:
            work()

    scores: dict[str, Tensor] = {}

    def timed(name: str) -> Callable[[], None]:
        return lambda: scores.update({name: works[name]().float().cpu()})  # the copy waits for a GPU

    times = side_by_side({name: timed(name) for name in works}, setup.seconds)
    exact, slowest = scores["pair by pair, fp32"], times["pair by pair, fp32"]
    for name, seconds in times.items():
        error = (scores[name] - exact[: len(scores[name])]).abs().max() / (exact.max() - exact.min())
        yield Row(name, 1000 * seconds, "ms", slowest / seconds, f"score error {error:.1e} of the spread")
    one_node, two_nodes = (operations(case.ours(case.network, nodes)) for nodes in (1, 2))
    seconds = min(times[f"ours, {usual}"], times.get(f"ours, {usual}, torch.compile", math.inf))
    rate = (one_node + (two_nodes - one_node) * (setup.nodes - 1)) / seconds
    dtype = case.half if case.has_half else torch.float32
    yield from matrix_rates(f"ours, {usual}", rate, case.device, dtype, setup.seconds)
    yield from _real_shapes(case, case.in_precision(usual, setup.compile), split, usual)


def _real_shapes(case: _Case, network: LedBert, split: Split, precision: str) -> Iterator[Row]:
    """The split's lengths of dialog and sizes of house. The first pass pays for planning or compiling each shape."""
    groups = list(split.by_house().values())
    if case.device.type != "cuda":
        groups = [group[:_CPU_DIALOGS] for group in groups[:_CPU_HOUSES]]
    # With no vocabulary every word is one unknown token. BERT splits a few words, so its lengths are slightly greater.
    tokenizer, template = DialogTokenizer.of_words([]), case.house(network).vectors
    dialogs = [tokenizer.encode([episode.dialog for episode in group], network.config) for group in groups]
    sizes = [len(split.house_of(group[0])) for group in groups]

    def one_pass(batched: bool) -> None:
        for tokens, nodes in zip(dialogs, sizes, strict=True):
            house = States(template[:, torch.arange(nodes, device=case.device) % template.shape[1]], None)
            for batch in [tokens] if batched else [[one] for one in tokens]:
                score_all(network, batch, house, num_nodes=nodes).cpu()  # the copy waits for a GPU

    count, lengths = sum(map(len, dialogs)), [len(one.ids) for tokens in dialogs for one in tokens]
    remark = f"{count} dialogs of {min(lengths)} to {max(lengths)} tokens, {min(sizes)} to {max(sizes)} nodes"
    passes = {"first pass": True, "second pass": True} | ({"one by one": False} if count > len(groups) else {})
    for name, batched in passes.items():
        seconds = once(partial(one_pass, batched))
        yield Row(f"ours, {precision}, {split.name}'s shapes, {name}", 1000 * seconds / count, "ms", remark=remark)


def training(setup: Setup, split: Split) -> list[Row]:
    """Forward and backward through the full softmax. A CPU would take minutes, so it gets 16 nodes."""
    setup = setup if pick_device(setup.device).type == "cuda" else replace(setup, nodes=min(setup.nodes, SHORTLIST))
    case = _Case(setup)
    network = case.network.train()

    def step(scores: Callable[[], Tensor], chunk_nodes: int | None = None) -> Callable[[], float]:
        def work() -> float:
            network.chunk_nodes = chunk_nodes
            network.zero_grad()
            with case.autocast():
                loss = -scores().float().log_softmax(dim=0)[0]
            loss.backward()
            return float(network.score.weight.grad.sum())  # type: ignore[union-attr]

        return work

    works = {
        "pair by pair": step(case.pair_by_pair),
        "ours, all nodes at once": step(lambda: case.ours(network)(), setup.nodes),
        "ours, in chunks that are recomputed": step(lambda: case.ours(network)(), -(-setup.nodes // 4)),
    }
    times = side_by_side(works, setup.seconds)
    remark = f"{setup.nodes} nodes, {case.autocast_name}, {device_name(case.device)}"
    return [Row(name, 1000 * seconds, "ms", times["pair by pair"] / seconds, remark) for name, seconds in times.items()]
