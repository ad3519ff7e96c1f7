"""`led observer`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from click import IntRange, command, option

from led_tasks.cli import options
from led_tasks.cli.evaluate import allow_seen_houses

if TYPE_CHECKING:
    from led_env import Split

_MANNER = {
    "things_in_view": "things named that are in the node's captions or objects",
    "colours_in_captions": "colour-and-thing pairs named that are in its captions",
    "rounds_moved": "rounds that end at another node",
    "says_position": "last replies that say where in the room",
}


@command()
@option("--locator", help="Also compare this Locator's figures on recorded and on simulated dialogs.")
@option("--transfer", is_flag=True, help="Also train `quick` on simulated dialogs alone, and compare it likewise.")
@option("--games", type=IntRange(min=0), default=100, help="Games for the rehearsing Locator. 0 leaves it out.")
@options.output("--sample", "Write 200 of its replies, to be labelled as apt or not.")
@option("--labels", type=Path, metavar="FILE", help="Report the share of apt replies in a labelled --sample file.")
@options.data
@options.split("valSeen")
@options.houses
@allow_seen_houses
@options.network
@options.features
@options.device
@options.seed
@options.as_json
def observer(
    locator: str | None,
    transfer: bool,
    games: int,
    sample: Path | None,
    labels: Path | None,
    data: str,
    split: str,
    houses: list[str] | None,
    allow_seen_houses: bool,
    network: str | None,
    features: Path | None,
    device: str | None,
    seed: int,
    as_json: bool,
) -> None:
    """Measure how well the scripted Observer stands in for a person.

    It answers the split's own messages from the same starts, and is compared with the recorded Observers.
    """
    from led_env import load_split
    from led_env.observers import ScriptedObserver
    from led_tasks.cli.locators import LocatorOptions
    from led_tasks.evaluation import aptness, likeness
    from led_tasks.evaluation.seen import check_houses

    if not locator:
        options.refuse_unused("--network", "--features", "--allow-seen-houses", when="without --locator")
    if not locator and not transfer:
        options.refuse_unused("--device", when="without --locator or --transfer")
    apt = aptness.apt_share(labels) if labels else None
    recorded, scripted = load_split(data, split, houses), ScriptedObserver()
    simulated = likeness.reenact(recorded, scripted, seed)
    figures: dict[str, Any] = {
        "data": recorded.data,
        "split": recorded.name,
        "observer": scripted.name,
        "observer_version": scripted.version,
        "understood": likeness.understood_share(recorded),
        "agreement": likeness.agreement(recorded, scripted, seed),
        "manner": {"recorded": likeness.manner(recorded), "simulated": likeness.manner(simulated)},
        "negated_orders": {"games": len(recorded), "moved": likeness.moved_when_forbidden(recorded, scripted, seed)},
        "steps_per_second": likeness.steps_per_second(recorded, seed),
    }
    if apt is not None:
        figures["apt"] = apt
    if locator:
        agent = LocatorOptions(device, seed, network, features).load(locator)
        exposure = check_houses(locator, agent, recorded.houses, allow_seen_houses)
        figures |= _on_both(agent, recorded, simulated) | {"remarks": exposure.remarks(len(recorded.houses))}
    if games:
        from led_tasks.evaluation.live import headroom

        figures["headroom"] = {"games": games, "exact": headroom(recorded, games=games, seed=seed)}
    if transfer:
        figures["transfer"] = _transfer(data, recorded, simulated, device, seed)
    if sample:
        aptness.write_sample(sample, simulated, seed)
    options.show(figures, _describe(figures), as_json)


def _on_both(agent: object, recorded: Split, simulated: Split) -> dict[str, Any]:
    from led_tasks.evaluation.metrics import summarize
    from led_tasks.evaluation.playing import evaluate

    splits = {"recorded": recorded, "simulated": simulated}
    return {kind: summarize(evaluate(agent, episodes).results) for kind, episodes in splits.items()}


def _transfer(data: str, recorded: Split, simulated: Split, device: str | None, seed: int) -> dict[str, Any]:
    """Train on the Observer's replies to the training split's messages, with no human reply and no route."""
    from tempfile import TemporaryDirectory

    from led_agents import load_locator
    from led_env import load_split
    from led_env.observers import ScriptedObserver
    from led_tasks.evaluation.likeness import reenact
    from led_tasks.training.job import Job
    from led_tasks.training.run import train

    dialogs = reenact(load_split(data, "train"), ScriptedObserver(), seed).episodes
    settings = {"epochs": 2, "goal_epochs": 0, "seed": seed}
    with TemporaryDirectory() as folder:
        out = Path(folder, "quick")
        train(Job("quick", out, data, dialogs, device=device, settings=settings))
        return _on_both(load_locator(str(out), device=device), recorded, simulated)


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def _describe(figures: dict[str, Any]) -> str:
    from led_env.text import printable
    from led_tasks.evaluation.tables import metrics_table, render

    understood, agreement, negated = figures["understood"], figures["agreement"], figures["negated_orders"]
    lines = [
        printable(f"{figures['split']} of {figures['data']}: scripted Observer, version {figures['observer_version']}"),
        f"It understands {_percent(understood['questions'])} of the Locator's questions, and "
        f"{_percent(understood['messages'])} of all messages.",
        f"Of {agreement['questions']} yes-or-no questions, it agrees with the recorded answer in "
        f"{_percent(agreement['agrees'])} and contradicts it in {_percent(agreement['contradicts'])}. "
        f"It says no to {_percent(agreement['shares_noes'])} of the recorded noes.",
        f"A negated order moves it in {negated['moved']} of {negated['games']} games.",
        f"The live game runs at {figures['steps_per_second']:,.0f} steps per second of CPU time.",
    ]
    if "apt" in figures:
        lines.append(f"{_percent(figures['apt'])} of the labelled replies are apt.")
    if headroom := figures.get("headroom"):
        exact, games = _percent(headroom["exact"]), headroom["games"]
        lines.append(f"The rehearsing Locator finds the exact node in {exact} of {games} three-round games.")
    manners = figures["manner"].values()
    rows = [["Manner", "Recorded", "Simulated"]]
    rows += [[label, *(_percent(manner[key]) for manner in manners)] for key, label in _MANNER.items()]
    rows.append(["words per reply", *(f"{manner['words_per_reply'] or 0:.1f}" for manner in manners)])
    parts = ["\n".join(lines), render(rows)]
    if "recorded" in figures:
        table = render(metrics_table("Dialogs", {kind: figures[kind] for kind in ("recorded", "simulated")}))
        parts.append(f"{table}\n--locator: {printable('; '.join(figures['remarks']))}")
    if "transfer" in figures:
        parts.append(render(metrics_table("Trained on simulated", figures["transfer"])))
    missing = [flag for flag, key in (("--locator", "recorded"), ("--transfer", "transfer")) if key not in figures]
    missing += ["--labels"] * ("apt" not in figures)
    return "\n\n".join(parts + [f"For more measures, add {', '.join(missing)}."] * bool(missing))
