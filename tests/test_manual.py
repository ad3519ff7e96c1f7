"""The examples, the README and the wheel, as a newcomer meets them."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile

import pytest

from led_env import __version__
from samples import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES_WITH_PYTHON = [page.relative_to(ROOT).as_posix() for page in PAGES if "```python" in page.read_text()]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def test_the_short_examples(example, data):
    assert example("loop.py").count("error") == 5
    assert "within 3 m" in example("custom_locator.py")
    assert "Round 2" in example("replay_way.py", data, "2001")


def test_a_real_way_episode(example, real_data):
    assert "The Observer walked" in example("replay_way.py", real_data, "1454")


@pytest.mark.parametrize("page", PAGES_WITH_PYTHON)
def test_the_python_in_the_manual_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found, names = blocks(page, "python"), {}
    for block in found:
        exec(block, names)
    assert found


def readme_commands():
    lines = [line for block in blocks("README.md", "sh") for line in block.splitlines() if line.startswith("led ")]
    return [shlex.split(line, comments=True)[1:] for line in lines]


def test_the_readmes_commands_that_need_no_download(led, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    offline = [command for command in readme_commands() if not {"data", "locate", "serve"} & set(command)]
    assert len(offline) >= 4 and all(led.run(*command).status == 0 for command in offline)


def test_the_readmes_first_screen_prints_what_it_shows(led, downloads, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", "examples")
    importing, locating = readme_commands()[:2]
    led(*importing)
    shown = re.search(r"```\n(Guess.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1]
    assert re.sub(r"[\d.]+", "#", led(*locating)) == re.sub(r"[\d.]+", "#", shown)


def test_links_in_the_manual_lead_somewhere():
    def anchors(page):
        titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}

    links = [(page, *link) for page in PAGES for link in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", page.read_text())]
    targets = [(page.name, page.parent / file if file else page, anchor) for page, file, anchor in links]
    broken = [found for found in targets if not found[1].exists() or (found[2] and found[2] not in anchors(found[1]))]
    assert links and broken == []


def test_the_citation_and_the_changelog_name_this_version():
    assert f"\nversion: {__version__}\n" in (ROOT / "CITATION.cff").read_text()
    assert f"\n## {__version__}\n" in (ROOT / "CHANGELOG.md").read_text()


def test_the_wheel_runs_outside_the_checkout(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    packages = {path.parent.name for path in tmp_path.glob("site/*/py.typed")}
    assert packages == {"led_env", "led_agents", "led_tasks"} and len(list((tmp_path / "site").iterdir())) == 4
    for name in ("demo", "general"):
        assert 1e5 < sum(path.stat().st_size for path in (tmp_path / "site/led_agents" / name).iterdir()) < 2e6
    assert list(tmp_path.glob("site/led_tasks/web/**/*.js"))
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
