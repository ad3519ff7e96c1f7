"""The examples, the README and the wheel, as a newcomer meets them."""

import os
import re
import runpy
import shlex
import subprocess
import sys
import zipfile

import pytest

from led_env import House
from samples import ROOT, write_skyboxes


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


@pytest.fixture
def example(monkeypatch, capsys):
    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        runpy.run_path(str(ROOT / "examples" / name), run_name="__main__")
        return capsys.readouterr().out

    return run


def test_the_short_examples(example, data):
    assert example("loop.py").count("error") == 5
    assert "within 3 m" in example("custom_locator.py")
    assert "Round 2" in example("replay_way.py", data, "2001")
    assert re.findall(r"-> (\w+)", example("own_building.py")) == ["kitchen", "bedroom"]


def test_a_real_way_episode(example, real_data):
    assert "The Observer walked" in example("replay_way.py", real_data, "1454")


def test_a_building_with_panoramas(example, downloads, tmp_path):
    write_skyboxes(tmp_path, House("flat", ["bedroom", "hall", "kitchen"], [(0, 0, 0)] * 3, [(0, 1), (1, 2)]))
    assert re.findall(r"-> (\w+)", example("own_building.py", tmp_path)) == ["kitchen", "bedroom"] * 2


def test_a_real_chat_model(example, downloads):
    assert "unparsed replies" in example("chat_model.py")


def test_maskable_ppo_beats_random(example):
    random, trained = map(float, re.findall(r": (-?[\d.]+)", example("maskable_ppo.py", 8000)))
    assert trained > 3 * random


@pytest.mark.parametrize("page", ["README.md", "docs/environments.md", "docs/agents.md"])
def test_the_python_in_the_manual_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found, names = blocks(page, "python"), {}
    for block in found:
        exec(block, names)
    assert found


def test_the_readmes_commands_that_need_no_download(led, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    commands = [shlex.split(line, comments=True) for block in blocks("README.md", "sh") for line in block.splitlines()]
    offline = [command[1:] for command in commands if command[:1] == ["led"] and "data" not in command]
    assert len(offline) >= 4 and all(led.run(*command).status == 0 for command in offline)


def test_links_in_the_manual_lead_somewhere():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    links = [(page, link) for page in pages for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text())]
    assert links and [link for page, link in links if not (page.parent / link).exists()] == []


def test_the_wheel_runs_outside_the_checkout(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    packages = {path.parent.name for path in tmp_path.glob("site/*/py.typed")}
    assert packages == {"led_env", "led_agents", "led_tasks"} and len(list((tmp_path / "site").iterdir())) == 4
    assert sum(path.stat().st_size for path in (tmp_path / "site/led_agents/demo").iterdir()) < 2e6
    script = "import led_agents, led_tasks.cli; print(led_agents.__file__); led_tasks.cli.main()"
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site"), "HF_HUB_OFFLINE": "1"}
    shown = subprocess.run(
        [sys.executable, "-c", script, "demo"],
        cwd=tmp_path,
        env=environment,
        check=True,
        capture_output=True,
        text=True,
    )
    assert shown.stdout.startswith(str(tmp_path)) and "generated" in shown.stdout
