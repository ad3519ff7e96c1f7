"""What `led train` refuses, and what it never loses."""

import errno
import json
import shutil

import pytest
import torch
from safetensors.torch import load_file, save_file

from led_agents import load_locator
from led_env import load_split
from led_tasks.training import folder, trainer
from led_tasks.training.objectives.localization import Localization
from samples import ROOT, edit_json

TINY = "--caption-model=hashed-words", "--size=width=8", "--size=embedding_size=8", "--set=max_batches=2"


@pytest.fixture
def short(data):
    return "train", "attention", "--data", data, *TINY, "--epochs=1"


@pytest.fixture
def interrupted(led, monkeypatch):
    """Runs a command until it has saved its state for the first time."""

    def run(*arguments):
        def save(*state):
            folder.save_state(*state)
            if state[0].parent.name != folder.TEACHER:
                raise KeyboardInterrupt

        with monkeypatch.context() as patched:
            patched.setattr(trainer, "save_state", save)
            assert "Aborted" in led.run(*arguments).err

    return run


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("nonsense",), "use one of: quick"),
        (("demo", "--split=test"), "has no finalLocation"),
        (("demo", "--set=speed=3"), "there is no 'speed'"),
        (("demo", "--set=epochs=0"), "epochs"),
        (("demo", "--epochs=2", "--set=epochs=3"), "--epochs and --set epochs differ"),
        (("demo", "--size=co_heads=5"), "head counts"),
        (("demo", "--preset=nonsense"), "unknown preset"),
        (("demo", "--text-model=/none"), "--text-model has no effect"),
        (("demo", "--set=distil=0.5", "--teacher=/none"), "not a finished checkpoint"),
        (("demo", "--init=demo", "--preset=tiny"), "--preset has no effect"),
        (("demo", "--init=demo", "--network=custom_network:BagOfWords"), "--network has no effect"),
        (("quick", "--epochs=1", "--set=simulated_share=1"), "no effect in a single epoch"),
        (("quick", "--teacher=/none"), "--teacher has no effect"),
        (("quick", "--glove=/none", "--preset=nonsense"), "--preset and --glove have no effect"),
        (("quick", "--shards=/none"), "--shards has no effect"),
        (("quick", "--features=/none", "--caption-model=x"), "--caption-model has no effect"),
        (("quick", "--text-model=BERT", "--caption-model=hashed-words"), "--caption-model has no effect"),
        (("quick", "--text-model=BERT", "--set=chunk_nodes=4"), "chunk_nodes has no effect"),
        (("quick", "--text-model=BERT", "--set=pretrained_rate=0.1"), "pretrained_rate has no effect"),
        (("quick", "--set=ranking=true"), "ranking has no effect"),
        (("quick", "--set=elsewhere=0.5"), "elsewhere has no effect"),
        (("quick", "--set=held_out=0", "--set=patience=2"), "patience has no effect"),
        (("quick", "--set=refit_rate=1"), "refit_rate has no effect"),
        (("quick", "--set=temperature=1e-9"), "give 0.001 to 1000"),
        (("quick", "--epochs=2", "--set=goal_epochs=2"), "leaves none for dialogs"),
        (("attention", *TINY, "--size=graph_layers=1"), "--size graph_layers has no effect"),
        (("attention", "--network=custom_network:BagOfWords", "--text-model=x"), "not a TextNetwork"),
        (("attention", "--network=json:JSONDecoder"), "not a subclass"),
        (("led-bert-paths", "--set=negatives=3"), "negatives has no effect"),
        (("led-bert-paths", f"--init={ROOT}/tests/formats/checkpoint-1-gcn"), "not a led-bert network"),
        (("led-bert-text",), "--data has no effect"),
    ],
)
def test_a_bad_request_is_refused_before_anything_moves(led, data, bert, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.syspath_prepend(ROOT / "examples")
    (tmp_path / "run").mkdir()
    (tmp_path / "run/config.json").write_text("mine")
    arguments = [argument.replace("=BERT", f"={bert}") for argument in arguments]
    assert cause in led.refuses("train", *arguments, "--data", data, "--out", tmp_path / "run", "--overwrite")
    assert [path.name for path in tmp_path.rglob("*")] == ["run", "config.json"]


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_a_missing_gpu_is_refused(led, short, tmp_path):
    assert "not available" in led.refuses(*short, "--device=cuda", "--out", tmp_path)


@pytest.mark.parametrize("name", ["config.json", "model.safetensors", "tokenizer.json"])
def test_a_file_in_the_way_is_refused_or_moved_aside(led, short, tmp_path, name):
    (tmp_path / "run").mkdir()
    (tmp_path / "run" / name).write_text("mine")
    assert "--overwrite" in led.refuses(*short, "--out", tmp_path / "run")
    led(*short, "--out", tmp_path / "run", "--overwrite")
    assert (tmp_path / "run.previous-1" / name).read_text() == "mine" and load_locator(tmp_path / "run")


def test_overwriting_does_not_move_the_data(led, own_data):
    (own_data.parent / "config.json").write_text("mine")
    assert "--data" in led.refuses(
        "train", "attention", "--data", own_data, *TINY, "--out", own_data.parent, "--overwrite"
    )
    assert own_data.exists()


def test_two_runs_cannot_share_a_folder(led, short, tmp_path):
    with folder.locked(tmp_path):
        assert "another run" in led.refuses(*short, "--out", tmp_path, "--overwrite")
    led(*short, "--out", tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {
        "config.json",
        "model.safetensors",
        "tokenizer.json",
        "README.md",
        "logs",
    }


def test_a_run_killed_while_it_saved_the_checkpoint_finishes(led, short, interrupted, tmp_path):
    interrupted(*short, "--out", tmp_path)
    (tmp_path / "model.safetensors").write_text("written just before the kill")
    led(*short, "--out", tmp_path)
    assert load_locator(tmp_path)


def test_a_full_disk_is_named(led, short, tmp_path, monkeypatch):
    class Full:
        room = 2000

        def write(self, content):
            self.room -= len(content)
            if self.room < 0:
                raise OSError(errno.ENOSPC, "No space left on device")
            return len(content)

        def flush(self):
            pass

    save = torch.save
    monkeypatch.setattr(torch, "save", lambda state, file: save(state, Full()))
    assert led.refuses(*short, "--out", tmp_path).endswith("resume.pt: No space left on device")


def change_a_caption(data):
    edit_json(data / "observations_list/h1.json", lambda views: next(iter(views.values())).reverse())


def change_a_dialog(data):
    edit_json(data / "way_splits/train_data.json", lambda records: records[0]["dialogArray"].__setitem__(0, "Well?"))


def change_a_route(data):
    edit_json(data / "R2R/R2R_train.json", lambda routes: [route | {"instructions": ["Stop."]} for route in routes])


def change_the_text_model(data):
    path = data / "bert/model.safetensors"
    save_file({name: weight * 1.01 for name, weight in load_file(path).items()}, path)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (change_a_caption, "captions"),
        (change_a_dialog, "episodes"),
        (change_a_route, "routes"),
        (change_the_text_model, "pretrained weights"),
    ],
)
def test_a_run_does_not_resume_on_changed_inputs(led, interrupted, own_data, bert, tmp_path, change, cause):
    model = shutil.copytree(bert, own_data / "bert")
    command = (
        "train",
        "quick",
        "--data",
        own_data,
        "--text-model",
        model,
        "--set=max_batches=1",
        "--out",
        tmp_path / "run",
    )
    interrupted(*command)
    change(own_data)
    assert cause in led.refuses(*command)


def test_a_teacher_left_by_a_run_on_other_data_is_refused(led, interrupted, own_data, bert, tmp_path):
    models = "--text-model", bert, "--caption-model", bert, "--set=max_batches=1"
    command = "train", "led-bert-compact", "--data", own_data, *models, "--out", tmp_path / "run"
    interrupted(*command)
    (tmp_path / "run/resume.pt").unlink()
    change_a_dialog(own_data)
    assert "teacher trained on other data" in led.refuses(*command)


@pytest.mark.parametrize("epochs", [1, 2])
def test_few_epochs_still_train_on_dialogs(led, data, bert, tmp_path, monkeypatch, epochs):
    # Even if the held-out loss only rises, the routes' epochs are not chosen.
    losses = iter(range(9))
    monkeypatch.setattr(Localization, "validate", lambda self, network: {"loss": next(losses)})
    brief = "--text-model", bert, "--set=max_batches=1", "--epochs", epochs
    trained = led.json("train", "quick", "--data", data, *brief, "--out", tmp_path)
    assert trained["settings"]["goal_epochs"] == epochs - 1 and trained["held_out"]["epoch"] == epochs


def test_training_houses_pass_through_init_and_teachers(led, data, tmp_path):
    def train(name, house, *options):
        split = "valUnseen" if house == "h7" else "train"
        led(
            "train",
            "attention",
            "--data",
            data,
            "--split",
            split,
            "--houses",
            house,
            "--epochs=1",
            *options,
            "--out",
            tmp_path / name,
        )
        return load_locator(tmp_path / name).training_houses

    assert train("first", "h7", *TINY) == {"h7"}
    assert train("continued", "h1", "--init", tmp_path / "first") == {"h7", "h1"}
    assert train("taught", "h2", *TINY, "--set=distil=0.5", "--teacher", tmp_path / "continued") == {"h7", "h1", "h2"}
    assert "trained" in led.refuses("eval", "--data", data, "--locator", tmp_path / "taught")


def test_a_refit_trains_in_the_held_out_houses_and_keeps_the_temperature(led, data, tmp_path, monkeypatch):
    visited, loss = [], Localization.loss
    monkeypatch.setattr(
        Localization, "loss", lambda self, *given: visited.append(given[1].house_id) or loss(self, *given)
    )
    whole = "--set=max_batches=0", "--set=batch_size=99", "--set=refit_epochs=1"
    trained = led.json("train", "attention", "--data", data, *TINY, *whole, "--epochs=1", "--out", tmp_path)
    houses = set(load_split(data, "train").houses.ids)
    assert set(visited[:6]) == houses - set(trained["held_out_houses"]) and set(visited[6:]) == houses
    assert json.loads((tmp_path / "config.json").read_text())["temperature"] == trained["held_out"]["temperature"]


def test_a_temperature_may_be_fixed(led, short, tmp_path):
    led(*short, "--set=temperature=2.5", "--out", tmp_path)
    assert load_locator(tmp_path).temperature == 2.5


def test_runs_in_one_process_may_differ_in_precision(led, short, tmp_path):
    for precision in ("bf16", "no"):
        led(*short, f"--set=precision={precision}", "--out", tmp_path / precision)
    low, full = (load_file(tmp_path / name / "model.safetensors")["project.1.weight"] for name in ("bf16", "no"))
    assert not torch.equal(low, full)
