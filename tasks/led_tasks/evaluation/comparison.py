"""Locators against splits: the figures, files and words of `led eval`."""

import json
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from led_agents import ScoringLocator, StopWhenSure, as_locator
from led_env import InputError, Split
from led_env.files import write_text
from led_env.text import printable
from led_tasks.console import is_main_process
from led_tasks.evaluation import tables
from led_tasks.evaluation.metrics import Result, paired_bootstrap, per_episode, summarize
from led_tasks.evaluation.playing import evaluate, evaluate_rounds
from led_tasks.evaluation.plots import plot_stopping
from led_tasks.evaluation.predictions import write_predictions
from led_tasks.evaluation.rounds import Rounds, by_round, stopping_curves


@dataclass(frozen=True)
class Extras:
    """Files to write, and figures to add."""

    predictions: Path | None = None
    results: Path | None = None
    report: Path | None = None
    stopping_plot: Path | None = None
    per_round: bool = False


def rewired(locator: Any, shortlister: Any, shortlist_size: int, stop_within: float | None) -> Any:
    """A Locator with a shortlist and a stopping rule, if they are asked for."""
    if shortlister is not None:
        if not (hasattr(locator, "shortlisted_by") and isinstance(shortlister, ScoringLocator)):
            raise InputError("--shortlist needs a Locator with scores, and --locator a checkpoint")
        locator = locator.shortlisted_by(shortlister, shortlist_size)
    if stop_within is None:
        return locator
    if not isinstance(locator, ScoringLocator):
        raise InputError("--stop-within needs a Locator with scores; one that acts for itself stops with --early")
    return StopWhenSure(locator, stop_within)


def protocol(early: bool, known_floor: bool) -> str:
    heard = "early guesses allowed, measured to where the Observer then stands" if early else "whole dialog"
    where = "known floor (easier)" if known_floor else "whole house"
    whose = "not the paper's protocol" if early or known_floor else "the paper's protocol"
    return f"{heard}, {where}: {whose}"


def compare(
    locators: Mapping[str, Any], splits: Sequence[Split], early: bool, known_floor: bool, extras: Extras
) -> dict[str, list[dict[str, Any]]]:
    """A row for each Locator and split, and each Locator's difference from the first."""
    rows, differences = [], []
    for split in splits:
        name = split.name if sum(other.name == split.name for other in splits) == 1 else split.origin
        played: dict[str, list[Result]] = {}
        for label, locator in locators.items():
            started = time.perf_counter()
            done = evaluate(locator, split, early=early, known_floor=known_floor, keep_beliefs=bool(extras.report))
            row = {
                "data": split.data,
                "split": name,
                "locator": label,
                "description": str(as_locator(locator).description),
                "protocol": protocol(early, known_floor),
                "simulated": sum(episode.simulated for episode in split.episodes),
                "counts": dict(done.counts),
                "seconds": time.perf_counter() - started,
            } | summarize(done.results)
            _write_results(extras, done.results)
            if extras.per_round or extras.stopping_plot or extras.report:
                rounds = evaluate_rounds(
                    locator, split, None if early else done, known_floor=known_floor, keep_beliefs=bool(extras.report)
                )
                row |= _from_rounds(extras, split, done.results, rounds, row)
            rows.append(row)
            if played and row["labelled"]:
                baseline, results = next(iter(played.items()))
                differences.append(
                    {"split": name, "locator": label, "baseline": baseline}
                    | {
                        k: v._asdict()
                        for k, v in paired_bootstrap(per_episode(results), per_episode(done.results)).items()
                    }
                )
            played[label] = done.results
    return {"rows": rows, "differences": differences}


def _write_results(extras: Extras, results: list[Result]) -> None:
    if extras.results and is_main_process():
        write_text(extras.results, "".join(json.dumps(msgspec.to_builtins(result)) + "\n" for result in results))
    if extras.predictions and is_main_process():
        write_predictions(extras.predictions, results)


def _from_rounds(
    extras: Extras, split: Split, results: list[Result], rounds: Rounds, row: dict[str, Any]
) -> dict[str, Any]:
    """Write the plot and the report, and return the figures to add to `row`."""
    writing = is_main_process()
    added: dict[str, Any] = {"per_round": by_round(rounds)} if extras.per_round else {}
    if extras.stopping_plot:
        added["stopping"] = stopping_curves(rounds)
        if writing:
            plot_stopping(
                extras.stopping_plot, added["stopping"], printable(f"{Path(row['locator']).name}, {split.name}")
            )
    if extras.report and writing:
        from led_tasks.replay.page import write_report

        write_report(extras.report, split, results, rounds, row)
    return added


def describe(figures: Mapping[str, Sequence[Mapping[str, Any]]], format: str = "text") -> str:
    rows = figures["rows"]
    splits = list(dict.fromkeys(row["split"] for row in rows))
    main = (
        tables.table_1(rows)
        if len(splits) > 1
        else tables.metrics_table("Locator", {row["locator"]: row for row in rows})
    )
    found = [main, *([tables.differences_table(figures["differences"])] if figures["differences"] else [])]
    for row in rows:
        if "per_round" in row:
            found.append(tables.rounds_table(f"After round ({row['locator']}, {row['split']})", row["per_round"]))

    def lines(texts: Sequence[str]) -> str:
        return "\n".join({"text": "", "markdown": "- ", "latex": "% "}[format] + printable(text) for text in texts)

    notes = dict.fromkeys(f"{row['locator']} is {row['description']}" for row in rows if row["description"])
    notes |= dict.fromkeys(
        f"{row['locator']}, {row['split']}: {'; '.join(tables.remarks(row))}" for row in rows if tables.remarks(row)
    )
    title = f"{', '.join(splits)} of {rows[0]['data']}; {rows[0]['protocol']}"
    return "\n\n".join(
        [lines([title]), *(tables.render(table, format) for table in found), lines(list(notes))]
    ).rstrip()
