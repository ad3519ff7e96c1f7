"""`led locate`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from click import UsageError, argument, command, option

from led_tasks.cli import options

if TYPE_CHECKING:
    from led_agents.locating import Candidate, Location
    from led_env import House


@command()
@argument("messages", nargs=-1, required=True, metavar="MESSAGE...")
@options.data
@option("--house", metavar="ID", help="The house to search. Leave it out if the data has only one.")
@option("--locator", default=options.DEFAULT_LOCATOR, help=options.LOCATOR_HELP)
@option("--top", type=options.COUNT, default=5, help="How many of the likeliest nodes to show.")
@options.output("--out", "Also draw the result on the map, in a .html or .png file.")
@options.as_json
@options.network
@options.features
@options.device
def locate(
    messages: tuple[str, ...],
    data: str,
    house: str | None,
    locator: str,
    top: int,
    out: Path | None,
    as_json: bool,
    network: str | None,
    features: Path | None,
    device: str | None,
) -> None:
    """Find where someone is from what they say, and show why.

    One MESSAGE is the Observer's description of the place. Several are a dialog, in which the Locator speaks first.
    """
    import msgspec

    from led_agents import locating
    from led_tasks.cli.locators import LocatorOptions
    from led_tasks.console import note

    if len(messages) > 1 and not messages[0].endswith("?") and all(re.fullmatch("[!-~]+", text) for text in messages):
        raise UsageError(f"each argument is one message; put the description in quotes: {' '.join(messages)!r}")
    chosen = _open_house(data, house)
    write = None
    if out:
        from led_tasks.replay.writing import writer_for

        write = writer_for(out)
    agent = LocatorOptions(device, network=network, features=features).load(locator)
    found = locating.locate(messages, chosen, agent, top)
    if locator == "demo" and data != "builtin":
        note("demo knows only the built-in houses, and does not know the words used here; try --locator general")
    letters = [character for character in "".join(messages) if character.isalpha()]
    if locator in ("general", "demo") and 2 * sum(map(str.isascii, letters)) < len(letters):
        note(f"{locator} understands only English, so this guess means little; translate the text and the captions")
    if write:
        import numpy as np

        from led_env.pictures import Scene

        belief = None if found.probabilities is None else np.array(found.probabilities)
        write(f"house {chosen.id}", [Scene(chosen, found.dialog, belief=belief, guess=found.guessed.node)], None, agent)
        note(f"wrote {out}")
    options.show(msgspec.to_builtins(found), describe(found), as_json)


def _open_house(data: str, house_id: str | None) -> "House":
    from led_env import InputError, load_houses

    houses = load_houses(data, house_id)
    if len(houses) > 1:
        raise InputError(
            f"{houses.source.name} has {len(houses)} houses; choose one with --house, such as --house {houses.ids[0]}"
        )
    return houses[0]


def describe(found: "Location") -> str:
    from led_env.text import printable

    lines = [f"Guess: {_place(found.guessed)}", *([found.reason] if found.reason else [])]
    if found.probabilities is None:
        lines.append("This Locator gives no probabilities, so there are no other candidates and no evidence.")
    else:
        lines.append("")
        for candidate in dict.fromkeys([*found.candidates, found.guessed]):
            lines.append(f"{candidate.probability:6.1%}  {_place(candidate)}")
            lines += [f"{'':10}{line}" for line in _evidence_lines(candidate)]
        if not any(candidate.evidence for candidate in found.candidates):
            lines += ["", "No word counts for any of these places, so the guess says little."]
    return "\n".join(map(printable, lines))


def _place(candidate: "Candidate") -> str:
    room = f"{candidate.room}, " if candidate.room else ""
    return f"{candidate.viewpoint_id} ({room}floor {candidate.floor})"


def _evidence_lines(candidate: "Candidate") -> list[str]:
    """One line per caption, with the words that matched it."""
    groups: dict[str, list[str]] = {}
    for evidence in candidate.evidence:
        match = "" if evidence.caption is None else f': "{evidence.caption}"'
        if evidence.seen_from not in (None, candidate.viewpoint_id):
            match += f", seen from {evidence.seen_from}"
        groups.setdefault(match, []).append(f"{evidence.word} {evidence.weight:+.1f}")
    return [", ".join(words) + match for match, words in groups.items()]
