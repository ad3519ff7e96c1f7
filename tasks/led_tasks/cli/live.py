"""`led live` and `led play`."""

from pathlib import Path
from typing import Any

from click import IntRange, command, option

from led_tasks.cli import options

_ROUNDS_HELP = "The most messages that the Locator may send."
_target = option("--target", default="current", help="current, where the Observer is, or start, where it began.")
_observer = option("--observer", help="my_module:MyObserver, in place of the scripted one.")
_record = options.output("--record", "Write what was played as a WAY file.")


def _environment(
    data: str, split: str, houses: list[str] | None, observer: str | None, rounds: int, target: Any
) -> Any:
    from led_agents.importing import make_object
    from led_env import load_split
    from led_env.envs.live import LiveEnv
    from led_tasks.evaluation.playing import nodes_needed

    loaded = load_split(data, split, houses)
    agent = make_object(observer) if observer else None
    return LiveEnv(
        split=loaded,
        starts="random",
        observer=agent,
        max_nodes=nodes_needed(loaded.houses),
        max_rounds=rounds,
        target=target,
    )


@command()
@option("--locator", required=True, help=options.LOCATOR_HELP)
@option("--policy", multiple=True, default=["fixed"], help="fixed, landmark, tracking or active. May be repeated.")
@options.data
@options.split()
@options.houses
@option("--games", type=options.COUNT, default=100, help="How many to play.")
@option("--rounds", type=options.COUNT, default=3, help=_ROUNDS_HELP)
@_target
@_observer
@_record
@options.features
@options.device
@options.seed
@options.as_json
def live(
    locator: str,
    policy: tuple[str, ...],
    games: int,
    record: Path | None,
    features: Path | None,
    device: str | None,
    seed: int,
    as_json: bool,
    **game: Any,
) -> None:
    """Play live games from random starts in a split's houses."""
    from led_agents import load_locator
    from led_env import InputError, write_episodes
    from led_tasks.evaluation.comparison import describe
    from led_tasks.evaluation.live import play_live, with_policy
    from led_tasks.evaluation.metrics import summarize

    env = _environment(**game)
    scorer = load_locator(locator, features, device, seed)
    askers = {name: with_policy(scorer, name, env.settings.target) for name in policy}
    if record and len(askers) > 1:
        raise InputError("--record takes one policy")
    rows = []
    for name, asker in askers.items():
        done, episodes = play_live(asker, env, games, seed)
        figures = summarize(done.results)
        about = {"data": env.houses.source.name, "split": f"the houses of {game['split']}", "counts": dict(done.counts)}
        about |= {"protocol": f"live, simulated, at most {game['rounds']} rounds, target {game['target']}"}
        rows.append(about | {"locator": name, "description": f"{locator}, in {figures['rounds']:.2f} rounds"} | figures)
        if record:
            write_episodes(record, episodes)
    options.show({"rows": rows}, describe({"rows": rows, "differences": []}), as_json)


@command()
@options.data
@options.split()
@options.houses
@option("--rounds", type=options.COUNT, default=5, help=_ROUNDS_HELP)
@_target
@_observer
@_record
@option("--seed", type=IntRange(min=0), help="Play the same game again.")
def play(record: Path | None, seed: int | None, **game: Any) -> None:
    """Be the Locator: read the map, question the Observer, and guess."""
    from led_env import write_episodes
    from led_tasks.play import play_in_terminal

    env = _environment(**game)
    play_in_terminal(env, seed)
    if record and env.finished:
        write_episodes(record, [env.finished])
