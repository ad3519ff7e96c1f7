"""Embedding captions, and a trained Locator over a split."""

import time
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import torch

from led_agents import load_locator
from led_agents.devices import pick_device
from led_agents.features.captions import require_captions
from led_agents.features.sentences import embed
from led_agents.locators.learned import LearnedLocator
from led_agents.locators.wrapping import wrap_locator
from led_agents.pretrained import MINILM, load_pretrained
from led_env import Split
from led_tasks.bench.arithmetic import matrix_rates, operations
from led_tasks.bench.timing import SHORTLIST, Row, Setup, rates
from led_tasks.evaluation.metrics import summarize
from led_tasks.evaluation.playing import evaluate


def captions(setup: Setup, split: Split) -> list[Row]:
    house, device = max(split.houses, key=len), pick_device(setup.device)
    texts = list(dict.fromkeys(caption.text for seen in require_captions(house) for caption in seen))[:2048]
    model, tokenizer = (load_pretrained("AutoModel", MINILM).to(device), load_pretrained("AutoTokenizer", MINILM))
    ways = {"ours, exact": partial(embed, MINILM, texts, device, True), "ours": partial(embed, MINILM, texts, device)}
    exact, usual = (way().astype(np.float32) for way in ways.values())
    cosines = (exact * usual).sum(axis=1)

    @torch.no_grad()
    def padded() -> None:
        for start in range(0, len(texts), 256):
            batch = tokenizer(texts[start : start + 256], padding=True, return_tensors="pt").to(device)
            model(**batch).last_hidden_state.mean(dim=1).cpu()

    works: dict[str, Callable[[], object]] = {"fixed batches, padded": padded, **ways}
    *rows, ours = rates({name: (work, len(texts)) for name, work in works.items()}, "captions", setup.seconds)
    return [*rows, ours._replace(remark=f"cosine to exact: mean {cosines.mean():.3f}, least {cosines.min():.3f}")]


def locator(setup: Setup, split: Split) -> Iterator[Row]:
    """Through `led eval`'s own code, from text to guess. The first pass also reads and encodes each house."""
    load = partial(load_locator, setup.locator, setup.features, setup.device)
    agent = load(precision=setup.precision, compile=setup.compile)
    first, second = _passes(setup.locator, agent, split)
    yield from (first, second)
    if isinstance(agent, LearnedLocator) and setup.precision != "int8":
        # Counted in a pass of its own, uncompiled, and with each house's encoding as in the first.
        rate = operations(partial(evaluate, load(), split)) / (first.value / 1000 * len(split.episodes))
        dtype = next(agent.network.parameters()).dtype
        yield from matrix_rates("the first pass", rate, agent.device, dtype, setup.seconds)
    if setup.shortlist:
        agent = load(precision=setup.precision, compile=setup.compile)
        agent = wrap_locator(agent, load_locator(setup.shortlist, device=setup.device), SHORTLIST, None)
        yield from _passes(f"{setup.locator} on a shortlist from {setup.shortlist}", agent, split)


def _passes(name: str, agent: object, split: Split) -> Iterator[Row]:
    for which in ("first", "second"):
        started = time.perf_counter()
        results = evaluate(agent, split).results
        milliseconds = 1000 * (time.perf_counter() - started) / len(results)
        error = summarize(results).get("le")
        yield Row(f"{name}, {which} pass", milliseconds, "ms per dialog", remark=f"LE {error:.2f} m" if error else "")
