"""Embedding many short texts with a sentence encoder."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F

from led_agents.int8 import has_int8, use_int8
from led_agents.pretrained import MINILM, load_pretrained
from led_agents.tokens import well_formed

_CPU_BATCH_TOKENS = 384  # few enough to stay in a core's cache
_GPU_BATCH_TOKENS = 49_152


@cache
def load_encoder(model: str, /, *, int8: bool) -> tuple[Any, Any]:
    """The network and its tokenizer."""
    # A missing pooler is drawn at random. A seeded run must not depend on whether this was loaded before.
    with torch.random.fork_rng(devices=[]):
        encoder = load_pretrained("AutoModel", model, dtype="float32").eval()
    if int8:
        use_int8(encoder)
    return encoder, load_pretrained("AutoTokenizer", model)


def embeds_in_int8(model: str, device: str | torch.device) -> bool:
    """A CPU runs MiniLM in int8. Other models may round worse, and stay in float32."""
    return model == MINILM and has_int8(torch.device(device))


def embed(model: str, texts: Sequence[str], device: Any = "cpu", exact: bool = False) -> np.ndarray:
    """Mean-pooled unit vectors. Texts of one length go together, so that none is padded.

    `exact` asks for float32 even where `embeds_in_int8`.
    """
    device = torch.device(device)
    encoder, tokenizer = load_encoder(model, int8=not exact and embeds_in_int8(model, device))
    encoder.to(device)
    ids = tokenizer(list(map(well_formed, texts)), truncation=True)["input_ids"] if texts else []
    lengths = np.array([len(found) for found in ids])
    vectors = np.empty((len(texts), encoder.config.hidden_size), dtype=np.float16)

    def fill(rows: np.ndarray) -> None:
        with torch.no_grad(), torch.autocast(device.type, enabled=False):
            states = encoder(torch.tensor([ids[row] for row in rows], device=device)).last_hidden_state
        vectors[rows] = F.normalize(states.mean(dim=1), dim=-1).cpu().numpy()

    batches, budget = [], _CPU_BATCH_TOKENS if device.type == "cpu" else _GPU_BATCH_TOKENS
    for length in np.unique(lengths)[::-1]:
        rows = np.flatnonzero(lengths == length)
        batches += np.array_split(rows, min(len(rows), -(-len(rows) * length // budget)))
    if device.type == "cpu":
        _one_to_a_core(fill, batches)
    else:
        for rows in batches:
            fill(rows)
    return vectors


def _one_to_a_core(work: Callable[[np.ndarray], None], batches: Sequence[np.ndarray]) -> None:
    """The operations are so short that cores which shared each one would mostly wait for each other."""
    cores = torch.get_num_threads()
    try:
        with ThreadPoolExecutor(cores, initializer=torch.set_num_threads, initargs=(1,)) as pool:
            list(pool.map(work, batches))
    finally:
        torch.set_num_threads(cores)
