"""The longest replay that is allowed, as a GIF."""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from led_env import Split
from led_env.builtin import generate_house
from led_env.limits import MAX_ROUNDS
from led_env.pictures import Scene
from led_tasks.bench.timing import Row, Setup, once
from led_tasks.replay.writing import write_replay

_STATUS = Path("/proc/self/status")  # only Linux has it


def long_gif(setup: Setup, split: Split) -> Iterator[Row]:
    """It is written by a new process, so that the memory is its own."""
    seconds, *megabytes = map(float, subprocess.check_output([sys.executable, "-m", __name__]).split())
    yield Row(f"a GIF of {MAX_ROUNDS} rounds", seconds, "s")
    if megabytes:
        yield Row(f"a GIF of {MAX_ROUNDS} rounds: peak memory", megabytes[0], "MB")


def _write_and_print_costs() -> None:
    house = generate_house("long", 117)
    dialog = tuple(f"This is message {number}." for number in range(2 * MAX_ROUNDS))
    scenes = [Scene(house, dialog[: 2 * end], guess=end % len(house), truth=0) for end in range(1, MAX_ROUNDS + 1)]
    with TemporaryDirectory() as folder:
        print(once(lambda: write_replay(Path(folder, "long.gif"), "long", scenes)))
    if _STATUS.exists():
        print(int(re.findall(r"VmHWM:\s*(\d+) kB", _STATUS.read_text())[0]) / 1000)


if __name__ == "__main__":
    _write_and_print_costs()
