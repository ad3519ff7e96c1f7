"""A person as the Locator, in the terminal."""

import re
import shutil

from led_agents.chat.places import summary
from led_env import House
from led_env.envs.live import LiveEnv
from led_env.pictures.scene import Scene
from led_env.pictures.terminal import draw_text
from led_env.text import printable
from led_tasks.evaluation.live import require_scenery

HELP = """Type a question or an order ("What do you see?", "Go to the couch"), or:
  /find WORDS   list the nodes from which that is seen
  /look N       show what is seen from node N
  /map          show the map again
  /guess N      name the Observer's node, and end the game
  /quit"""
MAX_MESSAGE_CHARACTERS = 2000


def play_in_terminal(env: LiveEnv, seed: int | None) -> None:
    """Play one game. `env.finished` is None afterwards if the person left without guessing."""
    env.reset(seed=seed)
    require_scenery(env)
    house, width = env.house, max(60, min(shutil.get_terminal_size().columns, 160))
    plan = draw_text(Scene(house), width, {node: str(node) for node in range(len(house))})
    goal = "where it began" if env.settings.target == "start" else "where it is"
    place = printable(f"{house.id}, of {env.houses.source.name}")
    print(f"{plan}\n\nAn Observer ({printable(env.observer.description)}) is lost in {place}. Find {goal}.\n{HELP}")
    while env.finished is None:
        try:
            line = input(f"\n[messages left: {env.settings.max_rounds - len(env.game.dialog) // 2}] > ").strip()
        except EOFError:
            break
        if line == "/quit":
            break
        print(plan if line == "/map" else _answer(line, env, width))
    if counts := [f"{count} {event}" for event, count in env.observer.counts.items() if count]:
        print(printable(f"Observer: {'; '.join(counts)}"))


def _answer(line: str, env: LiveEnv, width: int) -> str:
    """Carry out a command, or send a message. Return what to show."""
    house, (command, _, rest) = env.house, line.partition(" ")
    if re.fullmatch(r"guess \d+", line, re.IGNORECASE):
        command = "/guess"
    if command in ("/guess", "/look"):
        if not (re.fullmatch(r"\s*\d{1,6}", rest) and int(rest) < len(house)):
            return f"Please give a node from 0 to {len(house) - 1}."
        return _guess(env, int(rest), width) if command == "/guess" else _sights(house, int(rest))
    if command == "/find":
        return "\n".join(_sights(house, node) for node in _find(house, rest)) or "That is seen nowhere."
    if command.startswith("/") or not line:
        return HELP
    if not env.game.may_ask:
        return "No messages are left. Type /guess N."
    if len(line) > MAX_MESSAGE_CHARACTERS:
        return f"A message may have at most {MAX_MESSAGE_CHARACTERS} characters."
    return f"Observer: {printable(env.step(line)[0]['dialog'][-1])}"


def _guess(env: LiveEnv, node: int, width: int) -> str:
    error = env.step(node)[4]["error_m"]
    plan = draw_text(Scene.of(env.house, env.game.episode, guess=node), width, dialog=False)
    return f"{plan}\n" + (f"Your guess was {error:.1f} m off." if error else "Found!")


def _sights(house: House, node: int) -> str:
    things = summary(house.captions[node] if house.captions else (), 8)
    return printable(f"{node:>4}, floor {house.floors[node]}: {things}")


def _find(house: House, words: str, most: int = 12) -> list[int]:
    wanted = words.lower().split()
    counts = [
        sum(all(word in caption.text.lower() for word in wanted) for caption in seen) for seen in house.captions or ()
    ]
    return sorted((node for node, count in enumerate(counts) if count), key=lambda node: -counts[node])[:most]
