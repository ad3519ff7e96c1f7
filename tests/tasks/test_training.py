import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from random import Random

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from led_agents import load_locator
from led_agents.checkpoint import Checkpoint
from led_agents.checkpoint_names import SHIPPED
from led_env import load_split
from led_tasks.training import trainer
from led_tasks.training.corpus import Corpus
from led_tasks.training.objectives.localization import Localization
from led_tasks.training.settings import Settings
from samples import ROOT

SMALL = "--caption-model=hashed-words", "--size=width=48", "--size=embedding_size=32", "--size=dropout=0.1"


def weights(folder):
    return load_file(folder / "model.safetensors")


def same_weights(one, other, tolerance=0.0):
    return all(
        (a.float() - b.float()).abs().max() <= tolerance
        for a, b in zip(weights(one).values(), weights(other).values(), strict=True)
    )


def error(led, data, locator, split="train"):
    return led.json("eval", "--data", data, "--split", split, "--locator", locator)["le"]


@pytest.mark.parametrize("recipe", ["late-fusion", "attention", "history-attention", "gcn"])
def test_each_graph_baseline_learns(led, data, tmp_path, recipe):
    settings = ("--set", "learning_rate=0.005", "--set", "held_out=0", "--set", "batch_size=12", "--epochs", 12)
    led("train", recipe, "--data", data, "--out", tmp_path, *SMALL, *settings)
    assert error(led, data, tmp_path) < 0.7 * error(led, data, "random")


def test_lingunet_learns_and_its_resnet_stays_frozen(led, data, tmp_path, monkeypatch):
    from transformers import ResNetConfig, ResNetModel

    ResNetModel(ResNetConfig(depths=[2, 2], hidden_sizes=[64, 128], layer_type="basic")).save_pretrained(
        tmp_path / "resnet"
    )
    monkeypatch.setattr("led_agents.networks.baselines.initialisation.RESNET", str(tmp_path / "resnet"))
    sizes = [
        f"--size={size}"
        for size in ("width=48", "channels=12", "plan_height=70", "plan_width=120", "map_dropout=0", "dropout=0")
    ]
    where = ("--data", data, "--houses", "h1,h4")
    settings = "--set=learning_rate=0.005", "--set=held_out=0", "--epochs=25"
    led("train", "lingunet", *where, *sizes, *settings, "--out", tmp_path / "run")
    trained, random = (
        led.json("eval", *where, "--split", "train", "--locator", name)["le"] for name in (tmp_path / "run", "random")
    )
    assert trained < 0.5 * random
    saved = weights(tmp_path / "run")
    assert all(torch.equal(saved[f"resnet.{name}"], weight) for name, weight in weights(tmp_path / "resnet").items())


def test_glove_reaches_the_embedding(led, data, tmp_path):
    glove = tmp_path / "glove.txt"
    glove.write_text(f"zzz{' 0.5' * 32}\nbed{' 0.25' * 32}\n. . .{' 0.5' * 32}\n")
    still = "--epochs=1", "--set=learning_rate=0"
    command = "train", "history-attention", "--data", data, *SMALL, *still, "--glove", glove
    led(*command, "--out", tmp_path / "run")
    checkpoint = Checkpoint.load(tmp_path / "run")
    for lstm in (checkpoint.network.text, checkpoint.network.current):
        assert (lstm.words.weight[checkpoint.tokenizer.id("bed")] == 0.25).all()
    glove.write_text("bed 1 2\n")
    assert "line 1" in led.refuses(*command, "--out", tmp_path / "other")


@pytest.mark.parametrize(
    ("recipe", "sizes"), [("quick", ()), ("best", ('--size=members=["words","captions"]', "--size=text_layers=1"))]
)
def test_the_matcher_learns_for_unseen_houses(led, data, bert, tmp_path, recipe, sizes):
    trained = led.json("train", recipe, "--data", data, "--text-model", bert, "--out", tmp_path, *sizes)
    assert trained["goals"] and trained["held_out"]["episodes"] == 24
    assert error(led, data, tmp_path, "valUnseen") < error(led, data, "random", "valUnseen") / 2
    locator, split = load_locator(tmp_path), load_split(data, houses="h7")
    dialogs = [stage.dialog for episode in split.episodes for stage in episode.rounds()] + [(), ("Hello?",)]
    alone = [locator.probabilities(dialog, split.houses[0]) for dialog in dialogs]
    assert np.allclose(locator.probabilities_batch(dialogs, split.houses[0]), alone, atol=1e-5)


def test_compact_trains_its_own_teacher_and_then_stands_alone(led, data, bert, tmp_path):
    models = ("--text-model", bert, "--caption-model", bert)
    trained = led.json("train", "led-bert-compact", "--data", data, *models, "--epochs", 1, "--out", tmp_path / "run")
    (tmp_path / "run/teacher").rename(tmp_path / "gone")
    assert trained["teacher"] and error(led, data, tmp_path / "run") < 0.7 * error(led, data, "random")


def test_only_a_teacher_answers_dialogs_heard_elsewhere(data):
    corpus, teacher = Corpus(load_split(data, "train"), held_out=8), load_locator("demo", device="cpu")
    student = Checkpoint.load(SHIPPED["demo"])
    for helper, share in ((teacher, 0.5), (None, 0)):
        objective = Localization(student, corpus, teacher.features, Settings(distil=0.8, elsewhere=0.5), teacher=helper)
        batches = objective.batches(0, Random(0))
        moved = [batch for batch in batches if batch[0].answer is None]
        assert len(moved) == round(share * len(batches))
        assert all(objective.loss(student.network, objective.load(batch)).isfinite() for batch in moved)
        assert not {batch[0].house_id for batch in batches} & set(corpus.held_houses)


@pytest.mark.parametrize("name", ["BagOfWords", "PretrainedWords"])
def test_a_users_own_network(led, data, bert, tmp_path, monkeypatch, name):
    monkeypatch.syspath_prepend(ROOT / "examples")
    network = "--network", f"custom_network:{name}"
    text = ("--text-model", bert) if name == "PretrainedWords" else ()
    settings = "--caption-model=hashed-words", "--set=learning_rate=0.005", "--epochs=6"
    led("train", "attention", "--data", data, *network, *text, *settings, "--out", tmp_path)
    trained = led.json("eval", "--data", data, "--split", "train", "--locator", tmp_path, *network)
    assert trained["le"] < 0.7 * error(led, data, "random")
    assert "--network" in led.refuses("eval", "--locator", tmp_path)
    if text:
        original = weights(Path(bert))["bert.embeddings.word_embeddings.weight"]
        assert torch.equal(weights(tmp_path)["text.words.weight"], original)


def test_held_out_houses_are_kept_out_of_everything(data):
    corpus = Corpus(load_split(data, "train"), held_out=8)
    used = {item.house_id for item in [*corpus.training, *corpus.routes(["R2R/R2R_train.json"])]}
    assert (
        len(used) == 6 and {episode.house_id for episode in corpus.held_out.episodes} == set(corpus.held_houses) - used
    )


@pytest.fixture(scope="module")
def short(data):
    return ("train", "demo", "--data", data, "--epochs", 2, "--set=max_batches=4", "--set=save_seconds=0")


@pytest.fixture(scope="module")
def uninterrupted(led, short, tmp_path_factory):
    led(*short, "--out", folder := tmp_path_factory.mktemp("whole"))
    return folder


@pytest.mark.parametrize("saves", [2, 6])
def test_a_run_stopped_in_mid_save_resumes_to_the_same_weights(led, short, uninterrupted, tmp_path, monkeypatch, saves):
    real_save, count = torch.save, iter(range(saves))

    def save(state, file):
        if next(count, None) is None:
            file.write(b"half")
            raise KeyboardInterrupt
        real_save(state, file)

    with monkeypatch.context() as patched:
        patched.setattr(trainer.torch, "save", save)
        assert led.run(*short, "--out", tmp_path).status
    assert "not a finished checkpoint" in led.refuses("eval", "--locator", tmp_path)
    assert "other settings" in led.refuses(*short, "--out", tmp_path, "--seed", 1)
    assert "resuming" in led.run(*short, "--out", tmp_path).err
    assert same_weights(tmp_path, uninterrupted) and list(tmp_path.glob("logs/events.*"))


def test_a_killed_run_resumes_to_the_same_weights(led, short, uninterrupted, tmp_path):
    command = [sys.executable, "-m", "led_tasks", *map(str, short), "--out", tmp_path]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("epoch 1"))
        process.kill()
    assert process.returncode == -signal.SIGKILL
    led(*short, "--out", tmp_path)
    assert same_weights(tmp_path, uninterrupted, tolerance=1e-3)  # the other process may have other threads


def test_training_stops_early_and_keeps_the_best_epoch(led, short, tmp_path):
    ran = led.run(*short, "--out", tmp_path, "--epochs", 9, "--set=patience=2", "--set=learning_rate=0")
    assert "epoch 3 of 9" in ran.err and "epoch 4" not in ran.err and "epoch 1" in ran.out


@pytest.fixture
def launch(tmp_path):
    """Runs `led` in one or two processes, and keeps each one's gradients and last buffers."""

    def run(processes, *arguments, check=True, **environment):
        torchrun = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
        torchrun.append(f"--master-port={20000 + os.getpid() % 10000}")
        script = [ROOT / "tests/gradients.py", tmp_path / f"{processes}.pt", *arguments, "--json"]
        command = [sys.executable, *(torchrun if processes == 2 else []), *map(str, script)]
        done = subprocess.run(command, check=check, stdout=subprocess.PIPE, env=os.environ | environment)
        return check and json.loads(done.stdout)

    return run


def test_a_run_of_two_processes_shares_its_statistics_and_resumes_in_one(led, data, launch, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "tests")
    network = "--network=gradients:Normalized", "--caption-model=hashed-words"
    command = "train", "attention", "--data", data, *network, "--epochs=2", "--set=max_batches=4"
    launch(2, *command, "--set=save_seconds=0", "--out", tmp_path / "resumed", check=False, STOP_AT_STEP="4")
    first, second = (torch.load(tmp_path / f"2.pt.buffers-{rank}") for rank in (0, 1))
    assert first.any() and torch.equal(first, second)
    assert "resuming at epoch 2, step 1" in led.run(*command, "--out", tmp_path / "resumed").err
    led(*command, "--set=batches_per_step=2", "--out", tmp_path / "whole")
    resumed, whole = (weights(tmp_path / name)["words.weight"] for name in ("resumed", "whole"))
    assert torch.allclose(resumed, whole, atol=1e-6)


def test_two_processes_match_one(led, data, launch, tmp_path):
    # Three batches a step, from houses of unequal size, and a last step that leaves one process idle.
    command = ("train", "attention", "--data", data, *SMALL, "--epochs", 1, "--set=batches_per_step=3")
    one, two = (launch(n, *command, "--set=max_batches=7", "--out", tmp_path / str(n)) for n in (1, 2))
    alone, shared = (torch.load(tmp_path / f"{processes}.pt") for processes in (1, 2))
    assert len(alone) == 3 and alone.abs().amax(dim=1).min() > 1e-3 and torch.allclose(alone, shared, atol=1e-5)
    assert two["held_out"] == pytest.approx(one["held_out"], abs=1e-3)
    command = ("eval", "--data", data, "--split", "train", "--locator", tmp_path / "1")
    assert launch(2, *command)["le"] == pytest.approx(led.json(*command)["le"])


def test_quick_on_real_dialogs(led, real_data, downloads, tmp_path):
    houses = ",".join(list(load_split(real_data, "train").by_house())[:7])
    brief = "--epochs=2", "--set=goal_epochs=0"
    trained = led.json("train", "quick", "--data", real_data, "--houses", houses, *brief, "--out", tmp_path)
    assert trained["held_out"]["acc@5m"] > 0.5
