"""A person as the Locator, in the terminal."""

import re
import shutil

from led_agents.locators.chat import summary
from led_env import House, InputError
from led_env.envs.live import LiveEnv
from led_env.pictures.scene import Scene
from led_env.pictures.terminal import draw_text
from led_env.text import printable

HELP = """Type a question or an order ("What do you see?", "Go to the couch"), or:
  /find WORDS   list the nodes from which that is seen
  /look N       what is seen from node N
  /map          the map again
  /guess N      name the Observer's node, and end the game
  /quit"""


def play_in_terminal(env: LiveEnv, seed: int | None) -> None:
    obs, _ = env.reset(seed=seed)
    house, width = env.house, max(60, min(shutil.get_terminal_size().columns, 160))
    plan = draw_text(Scene(house), width, {node: str(node) for node in range(len(house))})
    goal = "where it began" if env.settings.target == "start" else "where it is"
    print(f"{plan}\n\nAn Observer is lost in this house ({printable(env.houses.source.name)}). Find {goal}.\n{HELP}")
    while env.finished is None:
        try:
            line = input(f"\n[{env.settings.max_rounds - obs['round']} messages left] > ").strip()
        except EOFError:
            return
        command, _, rest = line.partition(" ")
        if re.fullmatch(r"guess \d+", line, re.IGNORECASE):
            command = "/guess"
        try:
            if command == "/quit":
                return
            if command == "/guess":
                guess = _node(rest, house)
                error = env.step(guess)[4]["error_m"]
                assert env.finished
                print(draw_text(Scene.of(house, env.finished, guess=guess), width, dialog=False))
                print(f"Your guess was {error:.1f} m off." if error else "Found!")
            elif command == "/look":
                print(_sights(house, _node(rest, house)))
            elif command == "/find":
                print("\n".join(_sights(house, node) for node in _find(house, rest)) or "That is seen nowhere.")
            elif command.startswith("/") or not line:
                print(plan if command == "/map" else HELP)
            elif obs["action_mask"][-1]:
                obs = env.step(line)[0]
                print(f"Observer: {printable(obs['dialog'][-1])}")
            else:
                print("No messages are left; /guess N")
        except InputError as mistake:
            print(printable(str(mistake)))


def _node(text: str, house: House) -> int:
    if not (text.strip().isdecimal() and int(text) < len(house)):
        raise InputError(f"give a node from 0 to {len(house) - 1}")
    return int(text)


def _sights(house: House, node: int) -> str:
    return f"{node:>4}, floor {house.floors[node]}: {summary(house.captions[node] if house.captions else (), 8)}"


def _find(house: House, words: str, most: int = 12) -> list[int]:
    wanted = words.lower().split()
    counts = [
        sum(all(word in caption.text.lower() for word in wanted) for caption in seen) for seen in house.captions or ()
    ]
    return sorted((node for node, count in enumerate(counts) if count), key=lambda node: -counts[node])[:most]
