"""The paper's four stages, at small size, on generated files in the real formats."""

import zlib

import numpy as np
import pytest
import torch
from transformers import AutoModelForMaskedLM

from led_agents import load_locator
from led_agents.checkpoint import Checkpoint
from led_agents.features.regions import geometry
from led_env import InputError
from led_env import load_houses
from led_tasks.training.objectives.captions import Shards
from led_tasks.training.objectives.paths import _facing
from samples import encoded, region_row, write_tsv

SIZES = (
    "--size=blocks=1",
    '--size=vision={"width":32,"heads":2,"inner":32}',
    "--size=co_width=32",
    "--size=co_heads=2",
)


@pytest.fixture(scope="module")
def stage_1(led, bert, tmp_path_factory):
    led("train", "led-bert-text", "--text-model", bert, *SIZES, "--out", folder := tmp_path_factory.mktemp("stage 1"))
    return folder


@pytest.fixture
def shards(tmp_path):
    folder, random = tmp_path / "cc", np.random.default_rng(0)
    folder.mkdir()
    captions = [
        (f"a {('blue bed', 'red couch')[number % 2]}", f"http://example.org/{number}.jpg") for number in range(40)
    ]
    write_tsv(folder / "Train_GCC-training.tsv", captions)
    for shard in range(2):
        rows = [
            (
                zlib.crc32(url.encode()),
                640,
                480,
                2,
                encoded([[0, 0, 320, 240]] * 2),
                encoded(random.random((2, 20))),
                encoded(np.eye(13)[:2]),
            )
            for _, url in captions[shard * 20 : shard * 20 + 20]
        ]
        write_tsv(folder / f"features.tsv.{shard}", reversed(rows))
    return folder


@torch.no_grad()
def test_stage_1_gives_berts_own_hidden_states(stage_1, bert):
    checkpoint, original = Checkpoint.load(stage_1), AutoModelForMaskedLM.from_pretrained(bert).eval()
    network = checkpoint.network
    (tokens,) = checkpoint.tokenizer.encode([("Where are you?", "By the blue bed.")], network.config)
    expected = original(torch.tensor([tokens.ids]), output_hidden_states=True)
    states = network.encode_dialogs([tokens]).vectors
    assert torch.allclose(states[:, 0], expected.hidden_states[2], atol=1e-5)
    states = network.blocks[0].text(states, states, None)[:, 0]
    assert torch.allclose(states, expected.hidden_states[3], atol=1e-5)
    assert torch.allclose(network.word_logits(states), expected.logits, atol=1e-5)


def test_the_whole_chain(led, data, stage_1, shards, tmp_path):
    random, store = np.random.default_rng(0), tmp_path / "regions"
    rows = [
        region_row(house.id, viewpoint, random, count=1 + node % 3).values()
        for house in load_houses(data)
        for node, viewpoint in enumerate(house.viewpoint_ids)
    ]
    led("data", "import", "features", write_tsv(tmp_path / "regions.tsv", rows), "--out", store)
    quick = ("--epochs", 2, "--set=batches_per_step=1", "--set=learning_rate=0.003", "--set=batch_size=8")
    where = ("--data", data, "--features", store)

    ran = led.run("train", "led-bert-captions", "--init", stage_1, "--shards", shards, *quick, "--out", tmp_path / "2")
    assert ran.status == 0 and "new input projection" in ran.err
    ranking = "train", "led-bert-paths", "--set=ranking=true"
    ran = led.run(*ranking, "--init", tmp_path / "2", *where, *quick, "--out", tmp_path / "3")
    first, second = (float(line.split()[-1]) for line in ran.err.splitlines() if "held-out loss" in line)
    assert second < first and "untrained" not in ran.err
    with pytest.warns(UserWarning, match="never trained to localize"):
        load_locator(tmp_path / "3", store)
    led("train", "led-bert", "--init", tmp_path / "3", *where, *quick, "--set=max_batches=3", "--out", tmp_path / "4")

    lineage = [stage.recipe for stage in Checkpoint.load(tmp_path / "4").lineage]
    assert lineage == ["led-bert-text", "led-bert-captions", "led-bert-paths", "led-bert"]
    assert led.json("eval", *where, "--locator", tmp_path / "4")["episodes"] == 16
    assert "--features" in led.refuses("eval", "--data", data, "--locator", tmp_path / "4")
    heads = [Checkpoint.load(tmp_path / name).network.heads for name in "23"]
    assert not torch.equal(heads[0].alignment.weight, Checkpoint.load(stage_1).network.heads.alignment.weight)
    assert heads[1].region_output.out_features == 13


def test_stage_3_on_captions_predicts_their_features(led, data, bert, tmp_path):
    models = ("--preset", "compact", "--text-model", bert, "--caption-model", bert)
    led("train", "led-bert-paths", "--data", data, *models, "--epochs", 1, "--out", tmp_path)
    assert Checkpoint.load(tmp_path).network.heads.region_output.out_features == 96


def test_shards_join_captions_by_the_hash_of_the_url(shards):
    found = Shards(shards)
    assert len(found) == 40 and [found.caption(0), found.caption(1)] == ["a red couch", "a blue bed"]
    assert found.image(0).geometry[0, :5].tolist() == [0, 0, 0.5, 0.5, 0.25]
    with (shards / "features.tsv.1").open("a") as file:
        file.write("12\t640\t480\t2\tAAA")
    with pytest.raises(InputError, match=r"features\.tsv\.1: line 21"):
        Shards(shards)


def test_geometry_turns_with_the_agent():
    east = torch.tensor(geometry([np.pi / 2], [0.0]))[None]
    turned = _facing(east, torch.tensor([np.pi / 2, np.pi]))
    assert turned[0, 0].tolist() == pytest.approx([0, 0, 1, 1, 1, 0, 1, 0, 1, -1, 0], abs=1e-6)
