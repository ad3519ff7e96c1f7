"""The Locate view, and writing and opening a report."""

import json
import shutil
import statistics
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from led_agents import as_locator, load_locator
from led_agents.locators.contract import BaseLocator
from led_env import Split
from led_env.builtin import generate_house
from led_env.pictures import Scene
from led_tasks.bench.timing import Row, Setup, once
from led_tasks.evaluation.runs import Run, run_locator
from led_tasks.replay.report import write_report
from led_tasks.server.locating import located

LARGEST_HOUSE = 345
MANY_EPISODES = 4000
_TYPED = "I am in a small bedroom with a blue bed, a wooden dresser and a lamp, right next to the door of a bathroom"


def browser(setup: Setup, split: Split) -> Iterator[Row]:
    locator = as_locator(load_locator(setup.locator, setup.features, setup.device))
    if setup.features is None:  # no store has the features of a generated house
        yield from _locate_updates(setup.locator, locator)
    run = run_locator(setup.locator, locator, split, keep_beliefs=True, allow_seen_houses=True)
    with TemporaryDirectory() as folder:
        page = Path(folder, "report.html")
        for name, locators in {"without evidence": {}, "with evidence": {setup.locator: locator}}.items():
            seconds = once(partial(write_report, page, split, [run], locators))
            yield Row(f"write a report of {len(split):,} episodes, {name}", seconds, "s", remark=_size(page))
        if find_spec("playwright") and shutil.which("chromium"):
            write_report(page, *_repeated(split, run))
            yield Row(f"open a report of {MANY_EPISODES:,} episodes", _time_to_open(page), "s", remark=_size(page))


def _locate_updates(name: str, locator: BaseLocator) -> Iterator[Row]:
    """The server's work for each key press, as a sentence is typed. Every text is new, so no cache helps."""
    scene = Scene(generate_house(LARGEST_HOUSE, LARGEST_HOUSE))

    def update(text: str) -> str:
        return json.dumps(located(locator, [text], scene))

    first, *later = [1000 * once(partial(update, _TYPED[:end])) for end in range(1, len(_TYPED) + 1, 2)]
    title = f"Locate with {name} in {LARGEST_HOUSE} nodes"
    yield Row(f"{title}: opening the house", first, "ms")
    yield Row(f"{title}: an update", statistics.median(later), "ms", remark=f"the slowest took {max(later):.0f} ms")


def _repeated(split: Split, run: Run) -> tuple[Split, list[Run]]:
    """The same episodes and results again and again, under new ids."""
    assert run.rounds is not None
    originals = {str(number): result for number, result in enumerate(islice(cycle(run.results), MANY_EPISODES))}
    ids = {new: result.episode_id for new, result in originals.items()}
    longer = replace(
        run,
        results=[msgspec.structs.replace(result, episode_id=new) for new, result in originals.items()],
        beliefs={new: run.beliefs[old] for new, old in ids.items() if old in run.beliefs},
        rounds={new: run.rounds[old] for new, old in ids.items()},
    )
    return replace(split, episodes=[msgspec.structs.replace(split[old], id=new) for new, old in ids.items()]), [longer]


def _time_to_open(page: Path) -> float:
    """Seconds from the start of loading until Chromium has painted the list of episodes."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        tab.goto(page.as_uri())
        tab.wait_for_selector(".episodes tbody tr")
        return tab.evaluate("new Promise(done => requestAnimationFrame(() => done(performance.now())))") / 1000


def _size(page: Path) -> str:
    return f"{page.stat().st_size / 1e6:.1f} MB"
