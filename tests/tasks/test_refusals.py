"""Bad input to the commands, and to the functions behind them, is refused with its cause."""

import json
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
import torch

from led_agents import ScoringLocator, load_locator
from led_agents.features import FeatureKind, FeatureStore
from led_env import InputError, load_split
from led_env.cameras import SkyboxCamera
from led_env.envs.live import LiveEnv
from led_env.limits import MAX_NODES
from led_tasks.data.captioning import extract_captions
from led_tasks.evaluation.aptness import apt_share, write_sample
from led_tasks.evaluation.comparing import compare
from led_tasks.evaluation.live import play_live
from led_tasks.evaluation.playing import evaluate
from led_tasks.evaluation.predictions import write_predictions
from led_tasks.evaluation.runs import Run
from led_tasks.training import folder
from samples import edit_json, encoded, line_house, region_row, write_tsv

TINY = "--caption-model=hashed-words", "--size=width=8", "--size=embedding_size=8"


@pytest.fixture(autouse=True)
def offline_in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def mirror(tmp_path):
    """A server on this machine, whose archive of the WAY splits has only one of them."""
    with zipfile.ZipFile(tmp_path / "way_splits.zip", "w") as archive:
        archive.writestr("way_splits/train_data.json", "[]")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize(
    ("target", "cause"), [("generated", "need no download"), ("got", "the download has no way_splits/valSeen_data")]
)
def test_a_download_that_gives_no_data(led, mirror, target, cause):
    assert cause in led.refuses("data", "download", "way", "--data", target, "--mirror", mirror, "--accept-terms")


def test_checking_a_folder_that_does_not_exist(led):
    assert "make it with `led data download --data 'my data'`" in led.refuses("data", "check", "--data", "my data")


@pytest.mark.parametrize("kind", ["features", "checkpoint"])
def test_importing_a_file_that_does_not_exist(led, kind):
    assert "absent: no such file" in led.refuses("data", "import", kind, "absent", "--out", "out")


def regions(viewpoint, width):
    return region_row("line", viewpoint, np.random.default_rng(0), width=width).values()


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([], "holds no features"),
        ([["line", "a", 640, 480, 60, encoded(np.zeros(35))]], "line 1: cut off or damaged"),
        ([regions("a", 20), regions("b", 10)], "viewpoint b has 10 numbers per row, and the first has 20"),
    ],
)
def test_a_bad_table_of_features(led, tmp_path, rows, cause):
    assert cause in led.refuses("data", "import", "features", write_tsv(tmp_path / "a.tsv", rows), "--out", "out")


def test_a_folder_that_is_not_an_lmdb(led, data):
    pytest.importorskip("lmdb")
    assert "not an LMDB" in led.refuses("data", "import", "features", data, "--out", "out")


@pytest.mark.parametrize(("name", "rows"), [("hall", 36), ("line_a", 12)])
def test_views_in_hdf5_with_a_wrong_name_or_count(led, name, rows):
    with pytest.importorskip("h5py").File("views.hdf5", "w") as file:
        file[name] = np.zeros((rows, 4))
    assert f"{name} should be named <scan>_<viewpoint>, and hold 36 rows" in led.refuses(
        "data", "import", "features", "views.hdf5", "--out", "out"
    )


@pytest.mark.parametrize("content", [[torch.zeros(1)], {0: torch.zeros(1)}])
def test_weights_that_are_not_a_state_dict(led, content):
    torch.save(content, "weights.bin")
    assert "not a state dict" in led.refuses("data", "import", "checkpoint", "weights.bin", "--out", "out")


def test_a_sheet_that_is_not_text(led, tmp_path):
    (tmp_path / "flat.csv").write_bytes(b"\x81\x8d\x8f")
    assert "flat.csv: not text" in led.refuses("data", "import", "building", "flat.csv", "--out", "out")


def test_a_building_with_too_many_places(led, tmp_path):
    (tmp_path / "mall.csv").write_text("id,x,y,z\n" + "".join(f"p{x},{x},0,0\n" for x in range(MAX_NODES + 1)))
    assert f"mall.csv: has {MAX_NODES + 1} places" in led.refuses(
        "data", "import", "building", "mall.csv", "--out", "out"
    )


def test_a_graph_that_makes_no_house_is_named(led, tmp_path):
    graph = {"nodes": [{"id": "a"}, {"id": "b"}], "links": [{"source": "a", "target": "b"}]}
    (tmp_path / "flat.json").write_text(json.dumps(graph))
    line = led.refuses("data", "import", "building", "flat.json", "--out", "out")
    assert line.startswith("error: flat.json: ") and "position" in line


@pytest.mark.parametrize(
    ("options", "cause"), [({"views": 12}, "8, 16 or 24 views, not 12"), ({"device": "cpu"}, "a device has no effect")]
)
def test_bad_options_for_captioning(tmp_path, options, cause):
    with pytest.raises(InputError, match=cause):
        extract_captions([line_house()], SkyboxCamera(tmp_path), lambda pictures: [], "out", **options)


def test_a_prompt_in_another_encoding(led, data, mirror, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", mirror)
    (tmp_path / "prompt.txt").write_text("Find me.", "utf-16")
    assert "prompt.txt: not text in UTF-8" in led.refuses(
        "eval", "--data", data, "--locator=openai://model", "--prompt=prompt.txt"
    )


class OneActionTooMany(ScoringLocator):
    def act_batch(self, obs, houses):
        return np.zeros(len(obs["dialog"]) + 1, int)


def test_evaluating_on_a_name_instead_of_a_split():
    with pytest.raises(InputError, match="evaluate takes a Split, not a str"):
        evaluate(load_locator("center"), "valUnseen")


def test_evaluating_without_workers(data):
    with pytest.raises(InputError, match="workers is 0"):
        evaluate(load_locator("center"), load_split(data), workers=0)


def test_a_batch_of_actions_of_the_wrong_size(data):
    with pytest.raises(InputError, match=r"act_batch returned shape \(9,\); return 8 actions"):
        evaluate(OneActionTooMany(), load_split(data))
    with pytest.raises(InputError, match=r"act_batch returned shape \(2,\); return one action per observation"):
        play_live(OneActionTooMany(), LiveEnv(data), 1, 0)


def test_predictions_of_a_locator_that_made_no_guess(data):
    class OnlyListens:
        def act(self, obs, house):
            return len(obs["action_mask"]) - 1

    with pytest.raises(InputError, match="made no guess in 16 episodes"):
        write_predictions("guesses.json", evaluate(OnlyListens(), load_split(data)).results)


def test_comparing_runs_of_different_episodes(data):
    results = evaluate(load_locator("center"), load_split(data)).results
    runs = [Run(name, "data", "valUnseen", "", own) for name, own in [("all", results), ("some", results[1:])]]
    with pytest.raises(InputError, match="some and all did not play the same episodes"):
        compare(runs)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda last: {"note": "done"}, "line 16 is not the result of an episode"),
        (lambda last: {key: last[key] for key in last if key != "viewpoint_id"}, "line 16 has no viewpoint_id"),
        (lambda last: last | {"episode_id": "unknown"}, "holds 1 episodes that are not in valUnseen"),
    ],
)
def test_a_file_of_results_with_a_changed_last_line(led, data, tmp_path, change, cause):
    path = tmp_path / "results.jsonl"
    led("eval", "--data", data, "--locator=center", "--results", path)
    *others, last = map(json.loads, path.read_text().splitlines())
    path.write_text("".join(json.dumps(record) + "\n" for record in [*others, change(last)]))
    assert cause in led.refuses("compare", "--data", data, path)


@pytest.mark.parametrize("change", [{"observer_version": 0}, {"exchanges": []}])
def test_a_sample_without_replies_of_this_observer(data, tmp_path, change):
    write_sample(tmp_path / "sample.json", load_split(data), seed=0)
    with pytest.raises(InputError, match="holds no replies of Observer version"):
        apt_share(edit_json(tmp_path / "sample.json", lambda sample: sample | change))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("demo", "--set=epochs"), "cannot read 'epochs' (it has no =)"),
        (("quick", "--size=members=[words"), "cannot read 'members=[words'"),
        (("demo", "--device=cuda:1"), "train on cpu or cuda, not 'cuda:1'"),
        (("led-bert-captions", "--preset=tiny"), "name their folder with --shards"),
    ],
)
def test_a_bad_request_to_train(led, arguments, cause):
    assert cause in led.refuses("train", *arguments, "--out", "run")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("led-bert", "--preset=compact", "--size=word_regions=4"), "word_regions needs captions"),
        (("best", '--size=members=["captions"]'), "the matcher compares words with captions"),
    ],
)
def test_image_features_for_a_network_that_reads_captions(led, data, bert, arguments, cause):
    FeatureStore.create("store", FeatureKind("regions", "example", 4))
    inputs = "--data", data, "--text-model", bert, "--features=store"
    assert cause in led.refuses("train", *arguments, *inputs, "--out", "run")


def test_training_on_paths_without_routes(led, own_data):
    (own_data / "R2R/R2R_train.json").write_text("[]")
    assert "R2R_train.json with routes in the training houses" in led.refuses(
        "train", "led-bert-paths", "--preset=tiny", "--data", own_data, "--out", "run"
    )


def test_word_vectors_for_none_of_the_words(led, data, tmp_path):
    (tmp_path / "glove.txt").write_text("zzz 1 2 3 4 5 6 7 8\n")
    assert "glove.txt: has no 8-wide vector" in led.refuses(
        "train", "attention", "--data", data, *TINY, "--glove=glove.txt", "--out", "run"
    )


@pytest.mark.parametrize(
    ("has_features", "cause"),
    [(False, "needs a caption file (caption, URL) and feature shards"), (True, "no image_id")],
)
def test_captions_without_their_features(led, tmp_path, has_features, cause):
    write_tsv(tmp_path / "captions.tsv", [["a blue bed", "bed.jpg"]])
    if has_features:
        boxes, features, classes = (encoded(np.ones(width)) for width in (4, 20, 13))
        write_tsv(tmp_path / "features.tsv", [[7, 600, 600, 1, boxes, features, classes]])
    assert cause in led.refuses("train", "led-bert-captions", "--preset=tiny", "--shards", tmp_path, "--out", "run")


@pytest.mark.parametrize(
    ("state", "cause"),
    [({}, "resume.pt: damaged"), ({"format_version": 1, "identity": {}}, "an earlier release began this run")],
)
def test_a_run_that_cannot_be_resumed(led, data, tmp_path, state, cause):
    torch.save(state, tmp_path / folder.RESUME_FILE)
    assert cause in led.refuses("train", "attention", "--data", data, *TINY, "--out", tmp_path)
