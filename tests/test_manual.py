"""The examples, the README and the wheel, as a newcomer meets them."""

import os
import re
import shlex
import subprocess
import sys
import zipfile

import pytest

from samples import ROOT


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def test_the_short_examples(example, data):
    assert example("loop.py").count("error") == 5
    assert "within 3 m" in example("custom_locator.py")
    assert "Round 2" in example("replay_way.py", data, "2001")


def test_a_real_way_episode(example, real_data):
    assert "The Observer walked" in example("replay_way.py", real_data, "1454")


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
