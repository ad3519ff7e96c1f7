"""`led observer`."""

from click import command, option

from led_tasks.cli import options


@command()
@option("--locator", help="Also compare its figures on human and on simulated dialogs.")
@options.data
@options.split("valSeen")
@options.houses
@options.device
@options.seed
@options.as_json
def observer(
    locator: str | None, data: str, split: str, houses: list[str] | None, device: str | None, seed: int, as_json: bool
) -> None:
    """Measure how well the scripted Observer stands in for a person."""
    from led_agents import load_locator
    from led_env import load_split
    from led_env.observers import ScriptedObserver
    from led_env.text import printable
    from led_tasks.evaluation.likeness import reenact, understood_share
    from led_tasks.evaluation.metrics import summarize
    from led_tasks.evaluation.playing import evaluate
    from led_tasks.evaluation.tables import metrics_table, render

    loaded = load_split(data, split, houses)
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
    options.show({"data": loaded.data, "split": loaded.name, "understood": shares} | dialogs, text, as_json)
