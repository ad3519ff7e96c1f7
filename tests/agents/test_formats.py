"""What users stored must open in every later release. Never remake the files in formats/; add newer ones."""

import json
import shutil

import numpy as np
import pytest

from led_agents import load_locator
from led_agents.features import FeatureStore
from led_env import Episode, InputError, read_episodes
from samples import ROOT, edit_json, line_house

FORMATS = ROOT / "tests/formats"
DIALOG = ("Where are you?", "By a blue bed.", "And now?", "By the red couch.")


def house():
    return line_house(captions=["a blue bed", "a hallway", "a red couch"])


@pytest.mark.parametrize("folder", sorted(FORMATS.glob("checkpoint-*")), ids=lambda folder: folder.name)
def test_a_stored_checkpoint_gives_the_scores_that_it_gave(folder):
    scores = load_locator(folder, FORMATS / "store-1", device="cpu").scores(DIALOG, house())
    assert scores == pytest.approx(json.loads((folder / "scores.json").read_text()), abs=1e-4)


def test_a_stored_feature_store():
    regions = FeatureStore(FORMATS / "store-1").regions(house(), classes=True)
    assert regions.mask.sum(axis=1).tolist() == [1, 2, 3] and regions.classes.shape == (3, 3, 2)
    assert (regions.features[2] == np.arange(12).reshape(3, 4) ** 2 % 7).all()


def test_stored_episodes():
    walk = (("a", "b"), ("b", "c"))
    assert read_episodes(FORMATS / "episodes-1.json") == [Episode("1", "line", DIALOG, "a", walk, "start", True)]


def test_later_and_damaged_files_are_refused(tmp_path):
    store = shutil.copytree(FORMATS / "store-1", tmp_path / "store")
    checkpoint = shutil.copytree(FORMATS / "checkpoint-1-led-bert", tmp_path / "checkpoint")
    (checkpoint / "model.safetensors").write_bytes(b"cut")
    with pytest.raises(InputError, match="damaged"):
        load_locator(checkpoint, store)
    for path, opener in ((store / "manifest.json", FeatureStore), (checkpoint / "config.json", load_locator)):
        edit_json(path, lambda content: content.update(format_version=99))
        with pytest.raises(InputError, match="upgrade led-env"):
            opener(path.parent)
