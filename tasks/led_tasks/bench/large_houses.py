"""How the time and memory of one prediction grow with the house, for the networks that mix along the graph."""

import multiprocessing
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor

import msgspec

from led_agents.checkpoint import Checkpoint
from led_agents.features.captions import HASHED, CaptionFeatures, require_captions
from led_agents.locators.learned import LearnedLocator
from led_agents.networks import Network
from led_agents.networks.ledbert.config import PRESETS
from led_agents.networks.ledbert.model import LedBert
from led_agents.networks.matcher.config import MatcherConfig
from led_agents.networks.matcher.model import Matcher
from led_agents.tokens import DialogTokenizer
from led_env import House, Split
from led_env.builtin import generate_house
from led_env.limits import MAX_NODES
from led_tasks.bench.timing import Row, Setup, once
from led_tasks.training.recipes import RECIPES

SIZES = (MAX_NODES // 10, MAX_NODES)
NETWORKS = ("quick", "best", "led-bert-compact")
DIALOG = (
    "What kind of room are you in, and what do you see?",
    "I am in a bedroom with a blue bed, two white lamps and a large painting of a boat on the wall.",
    "Where exactly are you standing?",
    "Between the foot of the bed and the brown dresser, near the door to the bathroom.",
)
_WIDTH = 384  # of MiniLM


def large_houses(setup: Setup, split: Split) -> Iterator[Row]:
    """Each house is measured in a new process, whose peak memory includes PyTorch and the table of distances."""
    if sys.platform == "win32":  # it has neither `resource` nor a fork server
        return
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__])
    for recipe in NETWORKS:
        measured = []
        for size in SIZES:
            with ProcessPoolExecutor(1, context) as pool:
                measured.append(pool.submit(_measure, recipe, size).result())
        (small_first, small_next, _), (first, later, peak) = measured
        name, than = f"{SIZES[1]:,} nodes, {recipe}", f"times as long as for {SIZES[0]:,} nodes"
        yield Row(f"{name}: first dialog", 1000 * first, "ms", remark=f"{first / small_first:.1f} {than}")
        yield Row(f"{name}: next dialog", 1000 * later, "ms", remark=f"{later / small_next:.1f} {than}")
        yield Row(f"{name}: peak memory", peak / 1e6, "MB")


def _measure(recipe: str, size: int) -> tuple[float, float, int]:
    import resource

    warm, house = generate_house("warm-up", 8), generate_house(size, size)
    locator = untrained_locator(recipe, house)
    locator.probabilities(DIALOG, warm)
    assert house.distances is not None  # `led bench scale` times these separately
    first = once(lambda: locator.probabilities(DIALOG, house))
    later = min(once(lambda: locator.probabilities(DIALOG, house)) for _ in range(3))
    return first, later, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def untrained_locator(recipe: str, house: House, device: str = "cpu") -> LearnedLocator:
    """A recipe's network with random weights, and the words of a house. It needs no download."""
    texts = {caption.text for captions in require_captions(house) for caption in captions}
    tokenizer = DialogTokenizer.of_words([*sorted(texts), *DIALOG], min_count=1)
    found = {"vocab_size": len(tokenizer), "skip_ids": tokenizer.function_word_ids(), "feature_size": _WIDTH}
    network: Network
    if RECIPES[recipe].network == "matcher":
        network = Matcher(msgspec.convert(found | RECIPES[recipe].sizes, MatcherConfig))
    else:
        network = LedBert(msgspec.structs.replace(PRESETS[RECIPES[recipe].options["preset"]], **found))
    kind = msgspec.structs.replace(HASHED, width=_WIDTH)
    return LearnedLocator(Checkpoint(network, tokenizer, kind), CaptionFeatures(kind), device)
