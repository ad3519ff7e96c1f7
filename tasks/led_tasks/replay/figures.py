"""The top of a report: its title, tables, notes and accuracy curves."""

from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

import numpy as np

from led_env.text import printable
from led_tasks.evaluation import tables
from led_tasks.evaluation.comparing import Comparison, compare
from led_tasks.evaluation.reporting import notes_of, tables_of, title_of
from led_tasks.evaluation.rounds import by_round
from led_tasks.evaluation.runs import Run

_CURVE_METRES = np.arange(0, 20.25, 0.25)
_SLICES = ("house", "room", "floor")


def figures_data(runs: Sequence[Run]) -> dict[str, Any]:
    """Episodes without labels give no tables and no curves."""
    labelled = any(result.error_m is not None for result in runs[0].results)
    comparison = compare(runs, by=_SLICES if labelled else ())
    names = _names(runs)
    data = {
        "title": printable(f"{', '.join(_names([row.runs[0] for row in comparison.rows]))} on {runs[0].split}"),
        "protocol": printable(title_of(comparison)),
        "locators": [printable(name) for name in names],
        "notes": [printable(note) for note in notes_of(comparison)],
    }
    if not labelled:
        return data | {"metrics": [], "breakdowns": [], "curves": []}
    breakdowns = _slice_tables(comparison)
    for name, run in zip(names, runs, strict=True):
        if run.rounds:
            title = "By round" if len(runs) == 1 else f"By round ({name})"
            breakdowns[title] = tables.rounds_table("After round", by_round(run.rounds))
    headline = tables_of(comparison)[: 2 if comparison.differences else 1]
    return data | {
        "metrics": [_printable(table) for table in headline],
        "breakdowns": [{"title": printable(title), "rows": _printable(table)} for title, table in breakdowns.items()],
        "curves": [_curve(run) for run in runs],
    }


def _names(runs: Sequence[Run]) -> list[str]:
    """Short names: a checkpoint's folder without its path where that is unique, and a number for each seed."""
    full = [run.locator for run in runs]
    short = [PurePath(name).name or name for name in full]
    names = short if len(set(short)) == len(set(full)) else full
    totals = Counter(names)
    return [name if totals[name] == 1 else f"{name} #{names[:at].count(name) + 1}" for at, name in enumerate(names)]


def _slice_tables(comparison: Comparison) -> dict[str, tables.Table]:
    """A table for each way of slicing that gives more than one group."""
    found: dict[str, tables.Table] = {}
    for by in _SLICES:
        pieces = [piece for piece in comparison.slices if piece.by == by]
        if len({piece.value for piece in pieces}) > 1:
            alone = len(comparison.rows) == 1
            rows = {piece.value if alone else f"{piece.value}: {piece.locator}": piece.figures for piece in pieces}
            found[f"By {by}"] = tables.metrics_table(by.capitalize(), rows)
    return found


def _curve(run: Run) -> list[tuple[float, float]]:
    """The share of episodes within each distance. As in the metrics, an episode without a guess is never within."""
    labelled = [result for result in run.results if result.error_m is not None]
    errors = np.array([np.inf if result.viewpoint_id is None else result.error_m for result in labelled])
    return [(metres, round(float((errors <= metres).mean()), 4)) for metres in _CURVE_METRES.tolist()]


def _printable(table: tables.Table) -> list[list[str]]:
    return [[printable(cell) for cell in row] for row in table]
