"""Bad input to the Locators, their networks and their features is refused with its cause."""

import shutil
import socket

import numpy as np
import pytest
import torch

from led_agents import ChatLocator, OpenAIChat, ScoringLocator, StopWhenSure, as_locator, check_locator, load_locator
from led_agents.batching import DialogDataset, HouseBatchSampler
from led_agents.checkpoint import Checkpoint
from led_agents.features import FeatureKind, FeatureStore, Panorama
from led_agents.features.captions import CaptionFeatures, caption_kind
from led_agents.features.extractors import RegionExtractor
from led_agents.inputs import HouseInputs
from led_agents.networks import network_class
from led_agents.networks.bert import load_bert
from led_agents.tokens import DialogTokenizer
from led_env import InputError, load_split
from samples import ROOT, edit_json, line_house

FORMATS = ROOT / "tests/formats"
DIALOG = ("Where are you?", "By a blue bed.")


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)


@pytest.fixture
def checkpoint():
    return Checkpoint.load(FORMATS / "checkpoint-1-gcn")


@pytest.fixture
def learned():
    return load_locator(FORMATS / "checkpoint-1-gcn", FORMATS / "store-1", device="cpu")


def chat(messages):
    return "0"


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda: load_locator(ScoringLocator()), "takes a name or a folder, not a ScoringLocator"),
        (lambda: load_locator("my-module:Mine"), "'my-module:Mine' is not an import path"),
        (lambda: as_locator(ScoringLocator), r"not its class: ScoringLocator\(\)"),
        (lambda: ScoringLocator().scores(DIALOG, line_house()), "ScoringLocator has no scores"),
        (lambda: StopWhenSure(load_locator("center"), -1), "0 or more metres, not -1"),
        (lambda: StopWhenSure(load_locator("center"), np.nan), "0 or more metres, not nan"),
        (lambda: check_locator(load_locator("center"), episodes=0), "episodes is 0"),
        (lambda: ChatLocator("a-model"), "'a-model' is not a chat model"),
        (lambda: ChatLocator(chat, retries=-1), "retries is -1"),
        (lambda: ChatLocator(chat).shortlisted_by(load_locator("center"), 0), "at least one node, not 0"),
    ],
)
def test_a_locator_that_is_set_up_wrongly(mistake, cause):
    with pytest.raises(InputError, match=cause):
        mistake()


def test_scores_that_are_not_numbers():
    class ByName(ScoringLocator):
        def scores(self, dialog, house):
            return dict.fromkeys(house.viewpoint_ids, 1.0)

    with pytest.raises(InputError, match=r"ByName\.scores in house line returned a dict"):
        ByName().probabilities(DIALOG, line_house())


def test_a_chat_function_that_returns_no_text(data):
    with pytest.raises(InputError, match="the chat function returned a dict"):
        check_locator(ChatLocator(lambda messages: {"content": "0"}), data)


@pytest.mark.parametrize(
    ("key", "scheme", "cause"),
    [("cl\u00e9", "http://", "OPENAI_API_KEY holds a character"), ("key", "", "must begin with http://")],
)
def test_an_endpoint_that_cannot_be_called(monkeypatch, key, scheme, cause):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OPENAI_BASE_URL", f"{scheme}127.0.0.1:{unused.getsockname()[1]}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", key)
        with pytest.raises(InputError, match=cause):
            OpenAIChat("model")


def test_a_mesh_that_is_cut_off(tmp_path):
    pytest.importorskip("trimesh")
    (tmp_path / "line").mkdir()
    (tmp_path / "line/line.glb").write_bytes((ROOT / "tests/oracle/habitat/room.glb").read_bytes()[:100])
    with pytest.raises(InputError, match=r"line\.glb: not a whole mesh"):
        load_locator("center", meshes=tmp_path).scores(DIALOG, line_house())


def test_an_empty_shortlist_for_a_network(learned):
    with pytest.raises(InputError, match="at least one node, not 0"):
        learned.shortlisted_by(load_locator("center"), 0)


@pytest.mark.parametrize(
    ("logits", "cause"),
    [
        (torch.zeros(1, 2), r"combine returned shape \(1, 2\) in house line"),
        (torch.full((1, 3), torch.nan), "NaN or infinity in house line"),
    ],
)
def test_a_network_that_gives_bad_logits(learned, monkeypatch, logits, cause):
    monkeypatch.setattr(learned.network, "combine", lambda dialogs, house: logits)
    with pytest.raises(InputError, match=cause):
        learned.scores(DIALOG, line_house())


def test_saving_a_checkpoint_onto_a_file(checkpoint, tmp_path):
    (tmp_path / "notes").touch()
    with pytest.raises(InputError, match="notes is a file"):
        checkpoint.save(tmp_path / "notes")


def test_naming_a_text_model_that_the_network_does_not_have(checkpoint, tmp_path):
    with pytest.raises(InputError, match="only the frozen text layers"):
        checkpoint.save(tmp_path, text_model="someone/bert")


def test_a_named_text_model_that_cannot_be_fetched(tmp_path):
    saved = Checkpoint.load(FORMATS / "checkpoint-1-matcher")
    saved.save(tmp_path)
    edit_json(tmp_path / "config.json", lambda config: config.update(text_model={"name": "no/bert", "fingerprint": ""}))
    with pytest.raises(InputError, match=r"cannot fetch model\.safetensors of no/bert"):
        Checkpoint.load(tmp_path)


def test_an_empty_batch(data, checkpoint):
    with pytest.raises(InputError, match="batch_size must be 1 or more, not 0"):
        HouseBatchSampler(DialogDataset(load_split(data), checkpoint.tokenizer), batch_size=0)


def test_a_token_that_the_tokenizer_lacks(checkpoint):
    with pytest.raises(InputError, match="the tokenizer has no <mask>"):
        checkpoint.tokenizer.id("<mask>")


def test_a_tokenizer_with_more_tokens_than_the_network(checkpoint):
    tokenizer = DialogTokenizer.of_words([f"word{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"], min_count=1)
    with pytest.raises(InputError, match=f"has {len(tokenizer)} tokens and the network 19"):
        tokenizer.encode([DIALOG], checkpoint.network.config)


@pytest.mark.parametrize("part", ["tokenizer", "features"])
def test_house_inputs_that_were_not_given(part):
    with pytest.raises(InputError, match=f"these inputs have no {part}"):
        getattr(HouseInputs(line_house()), part)


def test_lingunet_in_a_house_without_floor_plans():
    lingunet = network_class("lingunet")
    with pytest.raises(InputError, match="house line has no floor plans"):
        lingunet(lingunet.Config(vocab_size=8)).encode_house(HouseInputs(line_house()))


def test_caption_features_of_a_house_without_captions():
    with pytest.raises(InputError, match="house line has no captions"):
        CaptionFeatures(caption_kind("hashed-words")).regions(line_house())


def test_a_caption_model_whose_weights_have_changed(bert):
    trained_on = FeatureKind("captions", bert, 96, fingerprint="earlier weights")
    with pytest.raises(InputError, match="has other weights than when this checkpoint was trained"):
        CaptionFeatures(trained_on).regions(line_house(captions=["a bed"] * 3))


def test_a_text_model_that_is_not_a_bert(tmp_path):
    from transformers import DistilBertConfig, DistilBertModel

    DistilBertModel(DistilBertConfig(vocab_size=8, dim=4, n_layers=1, n_heads=1, hidden_dim=4)).save_pretrained(
        tmp_path
    )
    with pytest.raises(InputError, match="is a distilbert model"):
        load_bert(str(tmp_path))


def test_a_detector_without_its_heads(tmp_path):
    from transformers import DetrConfig, DetrModel, ResNetConfig

    backbone = ResNetConfig(embedding_size=4, depths=[1], hidden_sizes=[8])
    config = DetrConfig(backbone_config=backbone, d_model=16, encoder_layers=0, decoder_layers=0)
    DetrModel(config).save_pretrained(tmp_path)
    with pytest.raises(InputError, match="has no weights for bbox_predictor"):
        RegionExtractor(str(tmp_path))


def test_features_of_another_width_than_their_store(tmp_path):
    store = FeatureStore.create(tmp_path, FeatureKind("regions", "example", 4))
    with pytest.raises(InputError, match=r"features have shape \(2, 5\), not \(2, 4\)"):
        store.put("line", "a", Panorama(np.zeros((2, 5)), np.zeros((2, 11))))


def test_a_damaged_file_in_a_store(tmp_path):
    folder = shutil.copytree(FORMATS / "store-1", tmp_path / "store")
    (folder / "line/a.safetensors").write_bytes(b"cut")
    with pytest.raises(InputError, match=r"a\.safetensors: damaged"):
        FeatureStore(folder).get("line", "a")
