"""The networks that read a house's words, with random weights."""

import networkx as nx
import numpy as np
import pytest
import torch

from led_agents import load_locator
from led_agents.inputs import HouseInputs
from led_agents.networks.matcher import scorer
from led_agents.networks.matcher.config import MatcherConfig
from led_env import House
from led_env.builtin import generate_house
from led_tasks.bench.large_houses import DIALOG, NETWORKS, large_houses, untrained_locator
from samples import line_house

HOUSE = generate_house(0, 30)


@pytest.fixture(scope="module")
def locators():
    torch.manual_seed(0)
    return {recipe: untrained_locator(recipe, HOUSE) for recipe in NETWORKS}


def with_only(*kept):
    graph = nx.Graph(HOUSE.graph)
    columns = {"captions": HOUSE.captions, "objects": HOUSE.objects, "room": HOUSE.rooms}
    for name in ("captions", *kept):
        nx.set_node_attributes(graph, dict(zip(HOUSE.viewpoint_ids, columns[name], strict=True)), name)
    return House.from_networkx(graph)


@pytest.mark.parametrize("recipe", NETWORKS)
def test_only_best_reads_objects_and_rooms(locators, recipe):
    variants = [(), ("objects",), ("room",), ("objects", "room")]
    scores = {locators[recipe].scores(DIALOG, with_only(*kept)).tobytes() for kept in variants}
    assert len(scores) == (4 if recipe == "best" else 1)


def test_training_sometimes_hides_objects_and_rooms(locators):
    locator = locators["best"]
    inputs = HouseInputs(HOUSE, locator.tokenizer, locator.features)
    torch.manual_seed(0)
    shown = [len(locator.network.train()._labels(inputs).words) for _ in range(200)]
    everything = len(locator.network.eval()._labels(inputs).words)
    assert len(set(shown)) == 4 and min(shown) == 0 and shown.count(everything) > 140


@pytest.mark.parametrize("recipe", NETWORKS)
def test_scores_depend_on_neither_the_batch_nor_its_chunks(locators, monkeypatch, recipe):
    dialogs = [DIALOG, DIALOG[:2], (*DIALOG[2:], *DIALOG[:2]), ("", "")]
    alone = torch.cat([locators[recipe].logits([dialog], HOUSE) for dialog in dialogs])
    for pairs in (1, 30 * 25):
        monkeypatch.setitem(scorer._CHUNK, "cpu", pairs)
        torch.testing.assert_close(locators[recipe].logits(dialogs, HOUSE), alone, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("recipe", NETWORKS)
@pytest.mark.parametrize("captions", [["a bed", [], []], ["a", "the", "a"]])
def test_houses_with_hardly_any_words(locators, recipe, captions):
    assert np.isfinite(locators[recipe].scores(DIALOG, line_house(captions=captions))).all()


@torch.no_grad()
def test_led_bert_scores_a_house_alike_in_blocks(locators, monkeypatch):
    for locator in (locators["led-bert-compact"], load_locator("demo", device="cpu")):
        inputs = HouseInputs(HOUSE, locator.tokenizer, locator.features)
        network, some = locator.network, torch.tensor([[29, 3, 8], [0, 3, 1]])
        dialogs = network.encode_dialogs(locator.tokenizer.encode([DIALOG, DIALOG[:2]], network.config))
        whole = network.combine(dialogs, network.encode_house(inputs))
        with monkeypatch.context() as patch:
            patch.setattr("led_agents.networks.ledbert.model._BLOCK_NODES", 7)
            house = network.encode_house(inputs)
            torch.testing.assert_close(network.combine(dialogs, house), whole, atol=1e-4, rtol=1e-4)
            torch.testing.assert_close(
                network.combine_some(dialogs, house, some), whole.gather(1, some), atol=1e-4, rtol=1e-4
            )


def test_a_width_that_the_mixers_cannot_share_is_refused():
    with pytest.raises(ValueError, match="multiple of 5"):
        MatcherConfig(vocab_size=10, labels=True)


def test_the_benchmark_of_large_houses(monkeypatch):
    monkeypatch.setattr("led_tasks.bench.large_houses.SIZES", (8, 16))
    monkeypatch.setattr("led_tasks.bench.large_houses.NETWORKS", ("quick",))
    rows = list(large_houses(None, None))
    assert [row.unit for row in rows] == ["ms", "ms", "MB"] and 100 < rows[-1].value < 4000
