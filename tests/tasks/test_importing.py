"""Published checkpoints and feature files, and the caption cache."""

import os
import pickle
from collections import OrderedDict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from shutil import copytree

import h5py
import lmdb
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file

from led_agents.checkpoint import Checkpoint
from led_agents.features import FeatureStore, sentences
from led_agents.features.captions import CaptionFeatures, caption_kind
from led_agents.features.importers import read_features
from led_agents.int8 import has_int8
from led_env import InputError, load_split
from led_env.data.folder import Folder
from oracles import streams
from samples import ORACLE, edit_json, encoded, line_house, region_row, write_tsv


class Payload:
    """Unpickling this would make a file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def import_weights(tmp_path, weights):
    torch.save(weights, tmp_path / "model.bin")
    files = tmp_path / "model.bin", "--config", ORACLE / "tiny.json", "--out", tmp_path / "out"
    return "data", "import", "checkpoint", *files


@pytest.fixture
def weights():
    return load_file(ORACLE / "tiny.safetensors")


def old_name(key):
    return key.replace("LayerNorm.weight", "LayerNorm.gamma").replace("LayerNorm.bias", "LayerNorm.beta")


@pytest.mark.parametrize(
    "wrap",
    [
        lambda weights: weights,
        lambda weights: {"model_state_dict": {f"module.{key}": value for key, value in weights.items()}, "epoch": 3},
        lambda weights: {old_name(key): value for key, value in weights.items()},
    ],
)
def test_every_wrapping_gives_the_oracles_scores(led, weights, tmp_path, wrap):
    led(*import_weights(tmp_path, wrap(weights)))
    checkpoint = Checkpoint.load(tmp_path / "out")
    text, vision, case = streams(checkpoint.network, "tiny")
    assert (checkpoint.network.combine(text, vision) - case["scores"]).abs().max() < 1e-4
    assert checkpoint.tokenizer.source.endswith("bert-base-uncased")


def test_vilbert_lacks_seven_keys_and_says_so(led, weights, tmp_path):
    vilbert = {
        key: value
        for key, value in weights.items()
        if not any(part in key for part in ("orientation", "sequence", "vil_logit"))
    }
    ran = led.run(*import_weights(tmp_path, vilbert))
    assert len(weights) - len(vilbert) == 7 and ran.status == 0 and "untrained" in ran.err


def test_bad_checkpoints_are_refused(led, weights, tmp_path):
    key = "bert.encoder.c_layer.1.biattention.value2.bias"
    for broken, cause in [
        ({name: value for name, value in weights.items() if name != key}, f"{key} is missing"),
        ({name: value for name, value in weights.items() if name != "vil_logit.bias"}, "vil_logit.bias is missing"),
        (weights | {"bert.extra.weight": torch.ones(1)}, "bert.extra.weight is unknown"),
        (weights | {key: torch.ones(3)}, f"{key} has shape (3,)"),
        (weights | {"code": Payload(tmp_path / "ran")}, "more than weights"),
    ]:
        assert cause in led.refuses(*import_weights(tmp_path, broken))
    assert not (tmp_path / "ran").exists() and not (tmp_path / "out").exists()


def write_lmdb(path, records):
    with lmdb.open(str(path)) as database, database.begin(write=True) as transaction:
        for key, record in records.items():
            transaction.put(key.encode(), pickle.dumps(record))
        transaction.put(b"keys", pickle.dumps([key.encode() for key in records]))
    return path


@pytest.mark.parametrize("kind", ["tsv", "lmdb"])
def test_regions(led, tmp_path, kind):
    rows = [region_row("h", f"v{number}", np.random.default_rng(number)) for number in range(70)]
    if kind == "tsv":
        file = write_tsv(tmp_path / "regions.tsv.0", [row.values() for row in rows])
    else:
        file = write_lmdb(tmp_path / "regions.lmdb", {f"h-{row['viewpointId']}": OrderedDict(row) for row in rows})
    led("data", "import", "features", file, "--out", tmp_path / "store")
    store = FeatureStore(tmp_path / "store")
    features, geometry, classes = store.get("h", "v69")
    assert all(store.has("h", row["viewpointId"]) for row in rows)
    assert (encoded(features), encoded(classes)) == (rows[69]["features"], rows[69]["cls_prob"])
    assert geometry[0] == pytest.approx([0.1, 0.2, 0.6, 1, 0.4, 1, 0, 0.5, 0.75**0.5, 1, 0], abs=1e-6)


@pytest.mark.parametrize("kind", ["tsv", "hdf5"])
def test_views(led, tmp_path, kind):
    features = np.random.default_rng(0).random((36, 768), np.float32)
    if kind == "tsv":
        file = write_tsv(tmp_path / "places.tsv", [("h", "v", 640, 480, 60, encoded(features))])
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n\r\n"))
    else:
        with h5py.File(file := tmp_path / "places.hdf5", "w") as written:
            written.create_dataset("h_v", data=np.hstack([features, np.zeros((36, 1000))]), compression="gzip")
    led("data", "import", "features", file, "--out", tmp_path / "store")
    store = FeatureStore(tmp_path / "store")
    assert (store.get("h", "v").features == features).all() and store.kind.model == "places"
    assert store.get("h", "v").geometry[3, 5:9] == pytest.approx([1, 0, -0.5, 0.75**0.5], abs=1e-6)  # east, and down


def write_views(path, values):
    if path.suffix == ".tsv":
        return write_tsv(path, [("h", "v", 640, 480, 60, encoded(values))])
    with h5py.File(path, "w") as written:
        written.create_dataset("h_v", data=values)
    return path


@pytest.mark.parametrize("name", ["views.tsv", "views.hdf5"])
@pytest.mark.parametrize(
    ("width", "logits"), [(512, 0), (640, 0), (2048, 0), (512, 1000), (1024, 1000), (2048, 1000), (2048, 365)]
)
def test_logits_are_never_taken_for_features(led, tmp_path, name, width, logits):
    file = write_views(tmp_path / name, np.hstack([np.ones((36, width)), np.zeros((36, logits))]))
    led("data", "import", "features", file, "--out", tmp_path / "store")
    assert np.array_equal(FeatureStore(tmp_path / "store").get("h", "v").features, np.ones((36, width)))


@pytest.mark.parametrize("columns", [1000, 1500])
def test_a_doubtful_width_must_be_given(led, tmp_path, columns):
    file = write_views(tmp_path / "views.hdf5", np.ones((36, columns)))
    command = "data", "import", "features", file, "--out", tmp_path / "store"
    assert "with --width" in led.refuses(*command) and "does not fit" in led.refuses(*command, "--width", 2000)
    led(*command, "--width", 500)
    assert FeatureStore(tmp_path / "store").get("h", "v").features.shape == (36, 500)


def test_importing_again_never_replaces_features(led, tmp_path):
    def command(value):
        file = write_views(tmp_path / "views.tsv", np.full((36, 4), value))
        return "data", "import", "features", file, "--out", tmp_path / "store"

    led(*command(1))
    led(*command(1))
    assert "already holds other features" in led.refuses(*command(2))
    assert (FeatureStore(tmp_path / "store").get("h", "v").features == 1).all()


def test_bad_feature_files_are_refused(led, tmp_path):
    row = region_row("h", "v", np.random.default_rng(0))
    cut = write_lmdb(tmp_path / "cut.lmdb", {f"h-{number}": row for number in range(50)})
    os.truncate(cut / "data.mdb", 20_000)
    (tmp_path / "page.hdf5").write_text("<html>")
    for file, cause in [
        (write_lmdb(tmp_path / "code.lmdb", {"h-v": Payload(tmp_path / "ran")}), "would run"),
        (cut, "cut off"),
        (write_tsv(tmp_path / "cut.tsv", [list(row.values())[:8]]), "line 1 has 8 columns"),
        (
            write_tsv(tmp_path / "nan.tsv", [(row | {"features": encoded(np.full((3, 20), np.nan))}).values()]),
            "not all finite",
        ),
        (tmp_path / "page.hdf5", "not HDF5"),
    ]:
        line = led.refuses("data", "import", "features", file, "--out", tmp_path / f"{file.name} store")
        assert str(file) in line and cause in line
    assert not (tmp_path / "ran").exists()


@given(st.integers(0, 13), st.text(max_size=6), st.integers(0, 40))
def test_a_damaged_row_is_read_or_refused_and_never_crashes(tmp_path_factory, column, text, kept):
    values = list(region_row("h", "v", np.random.default_rng(0)).values())
    values[column] = values[column][:kept] + text
    with suppress(InputError):
        for record in read_features(write_tsv(tmp_path_factory.getbasetemp() / "fuzz.tsv", [values])):
            assert len(record.panorama.features) == len(record.panorama.geometry)


def test_an_id_cannot_leave_the_store(led, tmp_path):
    file = write_tsv(tmp_path / "views.tsv", [("..", "../../v", 640, 480, 60, encoded(np.ones((36, 2))))])
    led("data", "import", "features", file, "--out", tmp_path / "in/store")
    assert all(path.is_relative_to(tmp_path / "in/store") for path in tmp_path.rglob("*.safetensors"))


def test_features_must_fit_the_checkpoint_and_cover_the_house(led, data, tmp_path):
    def store(name, viewpoints):
        rows = [("h0", viewpoint, 640, 480, 60, encoded(np.eye(36)[:, :4])) for viewpoint in viewpoints]
        file, out = write_tsv(tmp_path / "views.tsv", rows), tmp_path / f"{name}{len(rows)}"
        led("data", "import", "features", file, "--name", name, "--out", out)
        return "--features", out

    viewpoints, where = Folder(data).house("h0").viewpoint_ids, ("--data", data, "--houses", "h0")
    small = "--size=width=8", "--epochs=1"
    led("train", "attention", *where, *store("one", viewpoints), *small, "--out", tmp_path / "run")
    command = ("eval", *where, "--split", "valSeen", "--locator", tmp_path / "run")
    assert "was trained on views from one" in led.refuses(*command, *store("other", viewpoints))
    assert f"no features for viewpoint {viewpoints[0]}" in led.refuses(*command, *store("one", viewpoints[1:]))


def test_loading_an_encoder_leaves_the_seed_alone(bert, tmp_path):
    before = torch.get_rng_state()
    caption_kind(str(copytree(bert, tmp_path / "not loaded yet")))
    assert torch.equal(torch.get_rng_state(), before)


def test_the_caption_cache_is_never_stale_and_may_be_shared(own_data, bert, tmp_path, monkeypatch):
    monkeypatch.setenv("LED_CACHE", str(tmp_path / "cache"))
    kind = caption_kind(bert)

    def features(_=None):
        return CaptionFeatures(kind).regions(load_split(own_data, "test").houses[0]).features

    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(features, range(2))
    (cached,) = (tmp_path / "cache/captions").iterdir()
    cached.write_bytes(b"damaged")
    assert (first == second).all() and (features() == first).all()
    edit_json(
        own_data / "observations_list/h8.json",
        lambda entries: entries[min(entries)].__setitem__(0, "down: a\nmiddle: b\ntop: c"),
    )
    assert not np.allclose(features()[0], first[0]) and np.allclose(features()[1:], first[1:], atol=1e-3)


@pytest.mark.skipif(not has_int8(torch.device("cpu")), reason="needs int8")
def test_the_caption_cache_keeps_int8_and_float32_apart(tmp_path, monkeypatch):
    from transformers import BertConfig, BertModel, BertTokenizer

    model, house = str(tmp_path / "model"), line_house(captions=["a", "b", "a b"])
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "a", "b"]
    BertTokenizer({word: number for number, word in enumerate(vocabulary)}).save_pretrained(model)
    sizes = {"hidden_size": 256, "intermediate_size": 256, "num_hidden_layers": 1, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=len(vocabulary), **sizes)).save_pretrained(model)
    monkeypatch.setattr(sentences, "MINILM", model)
    monkeypatch.setenv("LED_CACHE", str(tmp_path / "cache"))
    rounded = CaptionFeatures(caption_kind(model)).regions(house).features
    monkeypatch.setattr(sentences, "has_int8", lambda device: False)
    exact = CaptionFeatures(caption_kind(model)).regions(house).features
    assert (exact[:, 0] == sentences.embed(model, ["a", "b", "a b"], exact=True)).all() and (exact != rounded).any()
