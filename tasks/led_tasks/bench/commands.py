"""How long a new process takes, from start to exit."""

import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from led_env import Split
from led_tasks.bench.timing import Row, Setup, typical


def _python(*arguments: str) -> None:
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)


def startup(setup: Setup, split: Split) -> list[Row]:
    led, where = ("-m", "led_tasks"), ("--data", setup.data, "--split", setup.split)
    first_reset = "import sys, gymnasium; gymnasium.make('led_env:LED-v0', data=sys.argv[1], split=sys.argv[2]).reset()"
    locate = ("locate", "--data", setup.data, "--house", max(split.houses, key=len).id, "--locator", setup.locator)
    with TemporaryDirectory() as folder:
        guesses, page = str(Path(folder, "guesses.json")), str(Path(folder, "page.html"))
        csv = Path(folder, "flat.csv")
        csv.write_text("id,x,y,neighbours,caption\nhall,0,0,kitchen,a red rug\nkitchen,3,0,hall,a stove\n")
        commands = {
            "first reset of CartPole-v1": ("-c", "import gymnasium; gymnasium.make('CartPole-v1').reset()"),
            "first reset of LED-v0": ("-c", first_reset, setup.data, setup.split),
            "led --help": (*led, "--help"),
            "led eval --locator center": (*led, "eval", *where, "--locator", "center", "--predictions", guesses),
            "led score": (*led, "score", *where, guesses),
            "led eval --report": (*led, "eval", *where, "--locator", "center", "--report", page),
            "led replay --out F.html": (*led, "replay", *where, "--episode", split.episodes[0].id, "--out", page),
            f"led locate --locator {setup.locator}": (*led, *locate, "I am next to a blue couch."),
            "led data import building": (*led, "data", "import", "building", str(csv), "--out", folder, "--overwrite"),
            "led data check": (*led, "data", "check", "--data", setup.data),
            "led demo": (*led, "demo"),
        }
        split.require_labels("timing `led score`")
        times = {name: typical(partial(_python, *arguments), 2 * setup.seconds) for name, arguments in commands.items()}
    return [Row(name, seconds, "s") for name, seconds in times.items()]
