"""What every command shares: safe outputs, unused options, and errors."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.error import HTTPError

import click
import pytest

import led_agents
import led_env
from led_tasks import cli
from led_tasks.cli import options
from samples import ROOT


def everything(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def home(own_data, tmp_path, monkeypatch):
    """A working folder with one input of each kind, and links to them."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    own_data.rename("data")
    shutil.copy("data/way_splits/valSeen_data.json", "mine.json")
    shutil.copytree(ROOT / "tests/formats/checkpoint-1-gcn", "checkpoint")
    Path("agent.py").write_text("from led_agents.locators.untrained import CenterLocator as Mine\n")
    Path("soft.json").symlink_to("mine.json")
    Path("hard.json").hardlink_to("data/way_splits/valUnseen_data.json")
    Path("alias").symlink_to("data")
    return tmp_path


@pytest.mark.parametrize(
    ("command", "named"),
    [
        ("eval --locator center --split mine.json --predictions ./mine.json", "--split"),
        ("eval --locator center --split=~/mine.json --results soft.json", "--split"),
        ("eval --locator center --predictions data/way_splits/valUnseen_data.json", "--data"),
        ("eval --locator center --predictions hard.json", "--data"),
        ("eval --locator center --report alias/connectivity/h8_connectivity.json", "--data"),
        ("eval --locator checkpoint --results checkpoint/config.json", "--locator"),
        ("eval --locator agent:Mine --results agent.py", "--locator"),
        ("eval --locator center --predictions new.json --results alias/../new.json", "both name"),
        ("eval --locator center --predictions mine.json", "a file of episodes"),
        ("live --locator center --results soft.json", "a file of episodes"),
        ("eval --locator center --results new/r.jsonl --predictions new", "as a folder"),
        ("live --locator center --results r.jsonl --record r.jsonl.partial", "both name"),
        ("live --locator center --split mine.json --record mine.json", "--split"),
        ("replay --episode 2000 --out data/floorplans/floor_0/h7_0.png", "--data"),
        ("train led-bert --init checkpoint --out checkpoint --overwrite", "--init"),
    ],
)
def test_an_output_never_replaces_an_input_or_another_output(led, home, command, named):
    before = everything(home)
    assert named in led.refuses(*command.split(), "--data", "data") and everything(home) == before


def test_earlier_results_may_be_written_again_even_beside_inputs(led, home):
    for _ in range(2):
        led("eval", "--data=~/data", "--locator", "center", "--results=~/data/r.jsonl", "--predictions", os.devnull)
    assert len((home / "data/r.jsonl").read_text().splitlines()) == 16 and not Path("~").exists()


def test_every_command_is_guarded():
    def commands(group):
        for command in group.commands.values():
            yield from commands(command) if isinstance(command, click.Group) else [command]

    assert {command.callback.__code__.co_name for command in commands(cli.led)} == {"guarded"}


def test_an_option_without_effect_is_refused_only_if_it_was_typed(monkeypatch):
    @click.command()
    @options.data
    @options.seed
    def command(data, seed):
        options.refuse_unused("--data", "--seed", when="here")

    monkeypatch.setenv("LED_DATA", "somewhere")
    command([], standalone_mode=False)
    with pytest.raises(led_env.InputError, match=r"^--seed has no effect here"):
        command(["--seed", "0"], standalone_mode=False)


@pytest.mark.parametrize(
    ("error", "shown"),
    [
        (HTTPError("http://127.0.0.1/v1", 429, "Too Many Requests", None, None), "HTTP Error 429: Too Many Requests"),
        (ConnectionRefusedError(111, "Connection refused"), "ConnectionRefusedError: [Errno 111] Connection refused"),
        (TimeoutError(), "error: TimeoutError ("),
    ],
)
def test_an_error_in_a_users_locator_is_shown_with_its_place(led, monkeypatch, error, shown):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr("led_agents.locators.untrained.CenterLocator.__init__", fail)
    line = led.run("eval", "--locator", "center", "--split", "valSeen", "--houses", "builtin-00").err
    assert shown in line and __file__ in line


def test_the_version(led):
    assert led("--version") == f"led-env {led_env.__version__}\n"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("eval --locator center --results a --locator random --results b", "--results is given 2 times"),
        ("live --locator center --locator=random", "--locator is given 2 times"),
        ("train quick --out run --split train --split valSeen", "--split is given 2 times"),
        ("eval --locator center --results -", "give /dev/stdout"),
        ("eval --locator center --data mine.json", "is a file"),
        ("data check --data mine.json", "is a file"),
        ("eval --locator center --data data --meshes data", ".glb: no such file"),
        ("eval --locator agent.py:Mine", "no .py"),
        ("eval --locator absent:Mine", "run from its folder"),
        ("eval --locator needy:Mine", "its own code fails with: No module named 'absent'"),
        ("eval --locator led_agents:StopWhenSure", "is called with no arguments"),
        ("eval --locator openai://m --prompt empty.txt", "the prompt is empty"),
        ("eval --locator openai://m?base_url=http://me:secret@127.0.0.1:1", "as OPENAI_BASE_URL"),
        ("live --locator center --record agent.py", "cannot add episodes to"),
        ("locate I am by a bed --locator center", "in quotes"),
        ("compare ours=", "names no file"),
        ("locate bed --house builtin-00 --locator center --device cuda", "--device has no effect"),
        ("replay --episode 20031 --locator center --device cuda", "--device has no effect"),
        ("live --locator center --caption-budget 9", "--caption-budget has no effect"),
        ("live --locator checkpoint --features nowhere", "nowhere"),
    ],
)
def test_a_mistake_is_refused_with_its_own_cause(led, home, monkeypatch, command, cause):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:1/v1")
    Path("needy.py").write_text("import absent\n")
    Path("empty.txt").write_text("\n")
    ran = led.run(*command.split())
    assert ran.status and cause in ran.err


def test_live_results_go_to_a_file_for_each_policy_and_compare_says_how_to_read_them(led, home):
    policies = ("--policy", "fixed", "--policy", "landmark")
    led("live", "--data", "data", "--locator", "center", "--games", 2, *policies, "--results", "{locator}.jsonl")
    assert [Path(f"{name}.jsonl").read_text().count("\n") for name in policies[1::2]] == [2, 2]
    assert "led live --record" in led.refuses("compare", "fixed.jsonl", "--data", "data")


def test_counts_may_be_numpy_numbers(led, home):
    Path("counting.py").write_text(
        "import numpy\n"
        "class Mine:\n"
        "    counts = {'cents': numpy.float32(0)}\n"
        "    def act(self, obs, house):\n"
        "        self.counts['cents'] += 0.5\n"
        "        return 0\n"
    )
    figures = led.json("eval", "--data", "data", "--locator", "counting:Mine", "--results", "r.jsonl")
    assert figures["counts"] == {"cents": 8}


def test_scoring_imports_no_agent_that_it_does_not_use():
    script = "import sys, led_tasks.evaluation.predictions, led_tasks.evaluation.results; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], check=True, capture_output=True, text=True).stdout.split()
    assert not {"led_agents.chat", "led_env.observers", "led_env.builtin"}.intersection(loaded)


def test_every_public_name_of_the_agents_can_be_imported():
    assert [getattr(led_agents, name).__name__ for name in dir(led_agents)] == sorted(led_agents.__all__)


def test_figures_for_some_houses_do_not_pass_for_the_whole_split(led, home):
    whole, part = ("--data", "data"), ("--data", "data", "--houses", "h7")
    assert "chosen houses" not in led("eval", *whole, "--locator", "center", "--predictions", "p.json")
    for command in (("eval", "--locator", "center"), ("score", "p.json"), ("compare", "p.json")):
        assert "only the episodes in the chosen houses" in led(*command, *part)


def test_a_shipped_locator_says_that_it_cannot_read_another_script(led):
    command = "locate", "--house", "builtin-60", "--locator", "demo"
    assert "only English" in led.run(*command, "\u7ea2\u8272\u7684\u51b0\u7bb1").err
    assert "only English" not in led.run(*command, "a caf\u00e9").err


def test_results_on_the_old_built_in_dialogs_are_refused_with_that_cause(led, tmp_path):
    split = led_env.load_split()[:1]
    guess = {"viewpoint_id": split.houses[0].viewpoint_ids[0], "rounds": 1, "error_m": 999.0}
    (tmp_path / "old.jsonl").write_text(json.dumps({"episode_id": split[0].id, "house_id": split[0].house_id} | guess))
    assert "changed since version 0.1.0" in led.refuses("compare", tmp_path / "old.jsonl", "--common")
