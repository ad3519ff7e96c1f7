"""Loading never runs code and never mixes parts of two checkpoints; sharing leaks no path."""

import json
import pickle
import shutil
import sys

import numpy as np
import pytest
import torch
from huggingface_hub import constants
from safetensors.torch import load_file, save_file

from led_agents import load_locator
from led_agents.checkpoint import Checkpoint
from led_agents.checkpoint_names import SHIPPED
from led_agents.int8 import has_int8
from led_agents.lineage import LineageStep, training_houses
from led_agents.locators.learned import load_learned
from led_agents.model_card import model_card
from led_agents.pretrained import load_pretrained
from led_env import InputError, __version__, load_split
from samples import ROOT, edit_json

FORMATS = ROOT / "tests/formats"
DIALOG = ("Where are you?", "By a blue bed.", "And now?", "By the red couch.")


@pytest.fixture(scope="module")
def matcher(led, data, bert, tmp_path_factory):
    folder = tmp_path_factory.mktemp("matcher")
    led("train", "quick", "--data", data, "--text-model", bert, "--epochs=2", "--out", folder)
    return folder


@pytest.fixture
def house(data):
    return load_split(data, houses="h7").houses[0]


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Puts a folder into a Hugging Face cache of the test's own, and forbids downloads."""
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)

    def put(folder, name):
        home, commit = tmp_path / "hub" / f"models--{name.replace('/', '--')}", "a" * 40
        (home / "refs").mkdir(parents=True)
        (home / "refs/main").write_text(commit)
        return shutil.copytree(folder, home / "snapshots" / commit)

    return put


@pytest.mark.parametrize("network", ["ckpt.net:Net", "beside:Net", "this:s"])
def test_a_checkpoint_never_causes_an_import(led, tmp_path, monkeypatch, network):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    folder = shutil.copytree(SHIPPED["demo"], tmp_path / "ckpt")
    for path in (folder / "net.py", tmp_path / "beside.py"):
        path.write_text("open('ran', 'w')")
    edit_json(folder / "config.json", lambda config: config.update(network=network))
    for command in (
        ("eval", "--locator", "ckpt"),
        ("train", "demo", "--init", "ckpt", "--out", "run"),
        ("train", "demo", "--houses", "builtin-01", "--set=distil=0.5", "--teacher", "ckpt", "--out", "run"),
    ):
        assert "--network" in led.refuses(*command)
    assert not (tmp_path / "ran").exists() and "this" not in sys.modules


def test_loading_a_checkpoint_does_not_make_the_current_folder_importable(monkeypatch):
    monkeypatch.setattr(sys, "path", [entry for entry in sys.path if entry])
    load_locator("demo")
    assert "" not in sys.path


def test_a_model_that_a_checkpoint_names_never_runs_its_code(tmp_path, monkeypatch):
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    classes = {"AutoConfig": "own.Config", "AutoModel": "own.Model"}
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": classes}))
    monkeypatch.setattr("builtins.input", lambda prompt: "y")
    with pytest.raises(InputError, match="cannot load"):
        load_pretrained("AutoModel", str(tmp_path))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("change", [{"temperature": -1}, {"temperature": 0}, {"temprature": 2}])
def test_a_wrong_config_is_refused(matcher, tmp_path, change):
    folder = shutil.copytree(matcher, tmp_path / "copy")
    edit_json(folder / "config.json", lambda config: config.update(change))
    with pytest.raises(InputError, match=f"config.json.*{next(iter(change))}"):
        Checkpoint.load(folder)


def test_another_tokenizer_is_refused(matcher, tmp_path):
    def swap_two_words(tokenizer):
        vocabulary = tokenizer["model"]["vocab"]
        vocabulary["bed"], vocabulary["blue"] = vocabulary["blue"], vocabulary["bed"]

    swapped = shutil.copytree(matcher, tmp_path / "swapped")
    edit_json(swapped / "tokenizer.json", swap_two_words)
    version_1 = shutil.copytree(FORMATS / "checkpoint-1-gcn", tmp_path / "version 1")
    edit_json(version_1 / "tokenizer.json", lambda tokenizer: tokenizer["model"]["vocab"].__delitem__("bed"))
    for folder in (swapped, version_1):
        with pytest.raises(InputError, match="not the tokenizer"):
            Checkpoint.load(folder)


def test_text_layers_can_be_named_instead_of_stored(matcher, bert, publish, house, tmp_path):
    on_hub = publish(bert, "someone/bert")
    Checkpoint.load(matcher).save(tmp_path / "small", text_model="someone/bert")
    assert not [name for name in load_file(tmp_path / "small/model.safetensors") if name.startswith("text.")]
    assert not (tmp_path / "small/tokenizer.json").exists()
    assert (load_locator(tmp_path / "small").scores(DIALOG, house) == load_locator(matcher).scores(DIALOG, house)).all()

    weights = {name: weight + 0.01 for name, weight in load_file(on_hub / "model.safetensors").items()}
    save_file(weights, on_hub / "model.safetensors")
    with pytest.raises(InputError, match="other weights"):
        load_locator(tmp_path / "small")


def test_a_checkpoint_loads_from_the_hub(matcher, publish, house):
    publish(matcher, "someone/locator")
    loaded = load_locator("hf://someone/locator")
    assert (loaded.scores(DIALOG, house) == load_locator(matcher).scores(DIALOG, house)).all()
    for name, cause in (("hf://someone/absent", "cannot fetch"), ("hf://nobody", "hf://owner/name")):
        with pytest.raises(InputError, match=cause):
            load_locator(name)


def test_the_model_card_has_data_terms_figures_and_version_but_no_path(matcher, data, bert):
    card, config = ((matcher / name).read_text() for name in ("README.md", "config.json"))
    figures = json.loads(config)["lineage"][0]["details"]["held_out"]
    assert all(fact in card for fact in (data.name, "Matterport3D", f"{figures['le']:.2f} m", __version__))
    assert str(data.parent) not in card + config


def test_a_card_hides_old_paths_and_keeps_text_as_text():
    steps = [LineageStep("<b>quick", "train of /home/me/my data"), LineageStep("best", r"train of C:\Users\me\way")]
    card = model_card("matcher", False, None, steps)
    assert "train of my data" in card and "train of way" in card and "me/" not in card and "<b>" not in card
    assert "Matterport" not in model_card("matcher", False, None, [LineageStep("demo", "houses", generated=True)])


def test_saving_replaces_nothing(matcher, tmp_path):
    (tmp_path / "README.md").write_text("mine")
    Checkpoint.load(matcher).save(tmp_path)
    assert (tmp_path / "README.md").read_text() == "mine" and (tmp_path / "MODEL_CARD.md").exists()
    with pytest.raises(InputError, match="finished checkpoint"):
        Checkpoint.load(matcher).save(tmp_path)


def test_houses_that_were_not_recorded_are_unknown_and_not_none_at_all():
    old, new = LineageStep("quick", "train", True), LineageStep("quick", "games", True, houses=("a",))
    assert [training_houses(steps) for steps in ([old], [old, new], [LineageStep("ViLBERT", "f")])] == [
        None,
        {"a"},
        set(),
    ]


def test_a_locator_in_int8_pickles(tmp_path, house):
    if not has_int8(torch.device("cpu")):
        pytest.skip("needs an x86 CPU")
    from led_agents.int8 import Int8Linear

    layer, x = Int8Linear(torch.nn.Linear(256, 256)), torch.randn(3, 256)
    assert torch.equal(pickle.loads(pickle.dumps(layer))(x), layer(x))


@pytest.mark.parametrize("keywords", [{"precision": "bf16"}, {"compile": True}])
def test_a_keyword_that_the_network_ignores_is_refused(matcher, keywords):
    with pytest.raises(InputError, match=f"{next(iter(keywords))}.* no effect"):
        load_learned(matcher, device="cpu", **keywords)


@pytest.mark.parametrize("padding", [0, 600])
def test_attribution_points_at_the_words_that_matter(matcher, house, padding):
    locator, node = load_locator(matcher), 20
    thing = house.captions[node][1].text.split()[-1]
    dialog = ("Hello?", "the " * padding, "Where are you?", f"\ud83c I am here and {thing} it is")
    likeliest = int(locator.probabilities(dialog, house).argmax())
    found = locator.attribute(dialog, house, [likeliest])
    assert [len(part.spans) for part in found] == [part.values.shape[1] for part in found]
    start, end = found[3].spans[found[3].values[0].argmax()]
    assert dialog[3][start:end] == thing and not found[1].values.any()
    likeness = locator.word_likeness(["bed", "couch"], ["couch", "bed"])
    assert np.argmax(likeness, axis=1).tolist() == [1, 0]
