"""`led live`, `led play` and `led observer`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from led_tasks.cli import options

Rounds = Annotated[int, Option("--rounds", min=1, help="The most messages that the Locator may send.")]
Target = Annotated[str, Option("--target", help="current, where the Observer is, or start, where it began.")]
Observer = Annotated[str | None, Option("--observer", help="my_module:MyObserver, in place of the scripted one.")]
Record = Annotated[Path | None, Option("--record", help="Write what was played as a WAY file.")]


def _environment(data: str, split: str, houses: list[str] | None, observer: str | None, **rules: Any) -> Any:
    from led_agents.importing import make_object
    from led_env import load_split
    from led_env.envs.live import LiveEnv
    from led_tasks.evaluation.playing import nodes_needed

    loaded = load_split(data, split, options.house_ids(houses))
    agent = make_object(observer) if observer else None
    return LiveEnv(split=loaded, starts="random", observer=agent, max_nodes=nodes_needed(loaded.houses), **rules)


def live(
    locator: options.Locator,
    policy: Annotated[
        list[str] | None,
        Option(help="What it says: fixed, landmark, tracking or active. May be repeated. [default: fixed]"),
    ] = None,
    data: options.Data = "builtin",
    split: options.Split = "valUnseen",
    houses: options.Houses = None,
    games: Annotated[int, Option(min=1, help="How many to play.")] = 100,
    rounds: Rounds = 3,
    target: Target = "current",
    observer: Observer = None,
    record: Record = None,
    features: options.Features = None,
    device: options.Device = None,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Play live games from random starts in a split's houses."""
    from led_agents import load_locator
    from led_env import InputError, write_episodes
    from led_tasks.evaluation.comparison import describe
    from led_tasks.evaluation.live import play_live, with_policy
    from led_tasks.evaluation.metrics import summarize

    env = _environment(data, split, houses, observer, max_rounds=rounds, target=target)
    scorer = load_locator(locator, features, device, seed)
    askers = {name: with_policy(scorer, name, env.settings.target) for name in policy or ["fixed"]}
    if record and len(askers) > 1:
        raise InputError("--record takes one policy")
    rows = []
    for name, asker in askers.items():
        done, episodes = play_live(asker, env, games, seed)
        figures = summarize(done.results)
        about = {"data": env.houses.source.name, "split": f"the houses of {split}", "counts": dict(done.counts)}
        about |= {"protocol": f"live, simulated, at most {rounds} rounds, target {target}"}
        rows.append(about | {"locator": name, "description": f"{locator}, in {figures['rounds']:.2f} rounds"} | figures)
        if record:
            write_episodes(record, episodes)
    options.show({"rows": rows}, describe({"rows": rows, "differences": []}), json)


def play(
    data: options.Data = "builtin",
    split: options.Split = "valUnseen",
    houses: options.Houses = None,
    rounds: Rounds = 5,
    target: Target = "current",
    observer: Observer = None,
    record: Record = None,
    seed: Annotated[int | None, Option(min=0, help="Play the same game again.")] = None,
) -> None:
    """Be the Locator: read the map, question the Observer, and guess."""
    from led_env import write_episodes
    from led_tasks.play import play_in_terminal

    env = _environment(data, split, houses, observer, max_rounds=rounds, target=target)
    play_in_terminal(env, seed)
    if record and env.finished:
        write_episodes(record, [env.finished])


def observer(
    locator: Annotated[str | None, Option(help="Also compare its figures on human and on simulated dialogs.")] = None,
    data: options.Data = "builtin",
    split: options.Split = "valSeen",
    houses: options.Houses = None,
    device: options.Device = None,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Measure how well the scripted Observer stands in for a person."""
    from led_agents import load_locator
    from led_env import load_split
    from led_env.observers import ScriptedObserver
    from led_env.text import printable
    from led_tasks.evaluation.live import reenact, understood_share
    from led_tasks.evaluation.metrics import summarize
    from led_tasks.evaluation.playing import evaluate
    from led_tasks.evaluation.tables import metrics_table, render

    loaded = load_split(data, split, options.house_ids(houses))
    shares, dialogs = understood_share(loaded), {}
    text = printable(
        f"{loaded.name} of {loaded.data}: the Observer understands {shares['questions']:.1%} of the Locator's "
        f"questions, and {shares['messages']:.1%} of all its messages"
    )
    if locator:
        agent = load_locator(locator, device=device, seed=seed)
        played = {"recorded": loaded, "simulated": reenact(loaded, ScriptedObserver(), seed)}
        dialogs = {name: summarize(evaluate(agent, episodes).results) for name, episodes in played.items()}
        text += "\n\n" + render(metrics_table("Dialogs", dialogs))
    options.show({"data": loaded.data, "split": loaded.name, "understood": shares} | dialogs, text, json)
