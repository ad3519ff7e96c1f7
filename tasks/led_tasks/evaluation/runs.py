"""One Locator on one split: its results, and all that a reader must know about them."""

import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from led_agents import as_locator
from led_env import Split
from led_tasks.evaluation.metrics import Result, summarize
from led_tasks.evaluation.playing import Execution, evaluate, evaluate_rounds
from led_tasks.evaluation.rounds import Rounds, by_round
from led_tasks.evaluation.seen import Exposure, check_houses

NOT_RECORDED = "protocol not recorded"


@dataclass
class Run:
    """The results of one Locator on one split, whether just played or read from a file.

    Attributes:
        locator: The name for tables. Runs that share it are seeds of one Locator.
        protocol: The task, in words.
        counts: What the Locator counted, in all the play that the run needed.
        seconds: How long the scored play took, if it was timed.
        simulated: How many dialogs were not written by people.
        exposure: Which houses the Locator had seen in training.
        notes: More lines to print beside the figures.
        details: More keys for the JSON row, such as "per_round".
        beliefs: The probabilities behind each guess, by episode id, if they were kept.
        rounds: The outcome after each round, by episode id, if the rounds were played.
    """

    locator: str
    data: str
    split: str
    protocol: str
    results: list[Result]
    description: str = ""
    counts: Mapping[str, int] = field(default_factory=dict)
    seconds: float | None = None
    simulated: int = 0
    exposure: Exposure = field(default_factory=Exposure)
    notes: list[str] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)
    beliefs: Mapping[str, np.ndarray] = field(default_factory=dict)
    rounds: Rounds | None = None

    @property
    def houses(self) -> int:
        return len({result.house_id for result in self.results})

    def figures(self) -> dict[str, Any]:
        """The row that `--json` prints."""
        about = {
            "data": self.data,
            "split": self.split,
            "locator": self.locator,
            "description": self.description,
            "protocol": self.protocol,
            "simulated": self.simulated,
            "houses": self.houses,
            "seen_houses": self.exposure.seen_houses,
            "trained_in_unseen_houses": self.exposure.leaked,
            "counts": dict(self.counts),
            "seconds": self.seconds,
            "notes": self.remarks(),
        }
        return about | summarize(self.results) | self.details

    def remarks(self) -> list[str]:
        """What a reader must know beside the figures."""
        figures: dict[str, Any] = summarize(self.results)
        said = [*self.exposure.remarks(self.houses), *self.notes]
        said += [f"{count} {event}" for event, count in self.counts.items() if count]
        if figures["invalid_actions"]:
            said.append(f"{figures['invalid_actions']} masked actions, each scored as the house's diameter")
        if figures["labelled"] < figures["episodes"]:
            said.append(f"{figures['episodes'] - figures['labelled']} episodes have no label, and give no metric")
        if self.simulated:
            said.append(f"{self.simulated} dialogs are simulated")
        if "shortlist_recall" in figures:
            said.append(f"shortlist recall {100 * figures['shortlist_recall']:.1f}%")
        if "calibration_error" in figures:
            said.append(f"calibration error {100 * figures['calibration_error']:.1f} points")
        return said


def protocol(early: bool = False, known_floor: bool = False, leaked: bool = False) -> str:
    heard = "early guesses allowed, measured to where the Observer then stands" if early else "whole dialog"
    where = "known floor (easier)" if known_floor else "whole house"
    seen = ", houses seen in training" if leaked else ""
    whose = "not the paper's protocol" if early or known_floor or leaked else "the paper's protocol"
    return f"{heard}, {where}{seen}: {whose}"


def run_locator(
    name: str,
    locator: Any,
    split: Split,
    *,
    early: bool = False,
    known_floor: bool = False,
    keep_beliefs: bool = False,
    per_round: bool = False,
    allow_seen_houses: bool = False,
    workers: int = 1,
    execution: Execution | None = None,
) -> Run:
    """Evaluate and time a Locator. The keywords that are not listed here are those of `evaluate`.

    Args:
        name: What tables call the Locator.
        keep_beliefs: Keep what a report draws: the probabilities and, unless the Locator is costly, every round.
        per_round: Play every round, and add the figures after each.
        allow_seen_houses: Label, rather than refuse, a Locator that was trained in houses of valUnseen or test.
    """
    locator = as_locator(locator)
    exposure = check_houses(name, locator, split.houses, allow_seen_houses)
    shared: dict[str, Any] = {
        "known_floor": known_floor,
        "keep_beliefs": keep_beliefs,
        "workers": workers,
        "execution": execution,
    }
    started = time.perf_counter()
    done = evaluate(locator, split, early=early, **shared)
    run = Run(
        name,
        split.data,
        split.name,
        protocol(early, known_floor, exposure.leaked),
        done.results,
        description=str(locator.description or ""),
        counts=done.counts,
        seconds=time.perf_counter() - started,
        simulated=sum(episode.simulated for episode in split.episodes),
        exposure=exposure,
        beliefs=done.beliefs,
    )
    if done.resumed:
        run.details["resumed"] = done.resumed
        run.notes.append(f"{done.resumed} episodes, with their counts, are from an interrupted run")
    if per_round or (keep_beliefs and not locator.costly):
        further: Counter[str] = Counter()
        run.rounds = evaluate_rounds(locator, split, None if early else done, counts=further, **shared)
        if +further:
            done.counts.update(further)
            run.notes.append("the counts include playing every round")
        if per_round:
            run.details["per_round"] = by_round(run.rounds)
    return run
