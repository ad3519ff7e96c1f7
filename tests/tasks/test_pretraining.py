"""The paper's four stages, at small size, on generated files in the real formats."""

import zlib
from random import Random

import numpy as np
import pytest
import torch
from transformers import AutoModelForMaskedLM

from led_agents import load_locator
from led_agents.checkpoint import Checkpoint
from led_agents.features.regions import geometry
from led_agents.inputs import RegionTensors, open_features
from led_agents.networks.ledbert.config import LedBertConfig
from led_agents.networks.ledbert.model import LedBert
from led_agents.networks.ledbert.panoramas import with_img
from led_agents.networks.transformer import Stream
from led_agents.tokens import DialogTokenizer
from led_env import InputError, load_houses, load_split
from led_tasks.training.corpus import Corpus
from led_tasks.training.objectives import masking
from led_tasks.training.objectives.captions import ConceptualCaptions, Shards
from led_tasks.training.objectives.masking import Pictures, run_pairs, sentences
from led_tasks.training.objectives.paths import Paths, _facing, _wrong_walks
from led_tasks.training.settings import Settings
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


def gradient_sizes(network, objective, batch):
    """For each module, how large the gradient of one batch's loss is."""
    torch.manual_seed(0)
    network.zero_grad()
    objective.loss(network, objective.load(batch)).backward()
    modules = dict(network.heads.named_children(), score=network.score)
    return {
        name: sum(float(weight.grad.abs().sum()) for weight in module.parameters() if weight.grad is not None)
        for name, module in modules.items()
    }


@pytest.fixture
def small():
    def make(feature_size, num_classes):
        tokenizer, stream = DialogTokenizer.of_words(["a blue bed red couch"], min_count=1), Stream(32, 2, 32)
        sizes = {"text": stream, "vision": stream, "co_width": 32, "co_heads": 2, "text_layers": 1, "blocks": 1}
        sizes |= {"vocab_size": len(tokenizer), "feature_size": feature_size, "num_classes": num_classes}
        torch.manual_seed(0)
        return LedBert(LedBertConfig(**sizes, dropout=0, init_std=0.1, pretraining_heads=True)), tokenizer

    return make


def test_stage_2_trains_words_regions_and_alignment(small, shards):
    network, tokenizer = small(20, 13)
    sizes = gradient_sizes(network, ConceptualCaptions(Shards(shards), tokenizer, Settings()), np.arange(40))
    assert [name for name, size in sizes.items() if not size] == ["score"]


def test_stage_2_learns_which_caption_belongs_to_an_image(small, shards):
    network, tokenizer = small(20, 13)
    objective = ConceptualCaptions(Shards(shards), tokenizer, Settings())
    numbers, features, *rest = objective.load(np.arange(40))
    features = torch.zeros_like(features)
    features[0::2, :, 0] = features[1::2, :, 1] = 1  # couches and beds
    optimizer = torch.optim.Adam(network.parameters(), 0.003)
    for _ in range(150):
        optimizer.zero_grad()
        objective.loss(network, [numbers, features, *rest]).backward()
        optimizer.step()
    regions = with_img(RegionTensors(features[:2], rest[0][:2], rest[1][:2]))
    regions.geometry[..., 5:] = 0
    pictures = Pictures(*regions, torch.zeros(2, 3, dtype=torch.long), regions.mask)
    for texts, mismatched in ((["a red couch", "a blue bed"], 0), (["a blue bed", "a red couch"], 1)):
        pooled = network.pooled(*run_pairs(network, *sentences(tokenizer, texts, 9, network.device), pictures))
        assert network.heads.alignment(pooled)[:, 0].argmax(dim=1).tolist() == [mismatched] * 2


@pytest.mark.parametrize("ranking", [False, True])
def test_stage_3_trains_words_and_regions_and_if_asked_the_score(small, data, ranking):
    network, tokenizer = small(96, 0)
    corpus, features = Corpus(load_split(data, "train"), 0), open_features(caption_model="hashed-words")
    objective = Paths(corpus, tokenizer, features, Settings(ranking=ranking))
    sizes = gradient_sizes(network, objective, objective.batches(0, Random(0))[0])
    assert [name for name, size in sizes.items() if not size] == ["alignment", *([] if ranking else ["score"])]


def test_wrong_paths_start_alike_and_miss_the_goal(data):
    house = load_split(data, houses="h7").houses[0]
    walk = house.shortest_path(0, int(house.distances[0].argsort()[20])), 0.0
    wrong = [nodes for _ in range(20) for nodes, _ in _wrong_walks(house, walk)]
    assert all(nodes[0] == 0 and house.distances[nodes[-1], walk[0][-1]] >= 3 for nodes in wrong)


def test_masking_hides_what_it_asks_for_and_skips_mismatched_pairs(small, monkeypatch):
    network, tokenizer = small(20, 0)
    ids, mask = sentences(tokenizer, ["a blue bed " * 10] * 50, 40, network.device)
    real = torch.ones(50, 30, dtype=torch.bool)
    pictures = Pictures(torch.ones(50, 30, 20), torch.zeros(50, 30, 11), real, torch.zeros_like(real).long(), real)
    shown = []
    monkeypatch.setattr(masking, "run_pairs", lambda *given: shown.extend(given[1:]) or run_pairs(*given))
    assert masking.masked_losses(network, tokenizer, ids, mask, pictures, ~mask[:, 0])[0] == 0
    assert 0.09 < (shown[0] == tokenizer.id("[MASK]")).float().mean() < 0.14
    assert torch.equal(shown[0][:, [0, -1]], ids[:, [0, -1]])
    assert 0.1 < (shown[2].features.sum(dim=-1) == 0).float().mean() < 0.17


def test_a_bad_image_is_named_by_the_worker_that_reads_it(led, stage_1, shards, tmp_path):
    path = shards / "features.tsv.1"
    path.write_text(path.read_text().replace("\t480\t2\t", "\ttall\t2\t", 1))
    refusal = led.refuses(
        "train", "led-bert-captions", "--init", stage_1, "--shards", shards, "--out", tmp_path / "run"
    )
    assert "features.tsv.1: image" in refusal and "Traceback" not in refusal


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
