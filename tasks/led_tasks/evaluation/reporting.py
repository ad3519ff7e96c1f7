"""A comparison as tables with notes, as CSV, and as JSON."""

import csv
import io
from collections.abc import Sequence
from typing import Any

from led_env.errors import choose
from led_tasks.evaluation import tables
from led_tasks.evaluation.comparing import Comparison, Difference, Row, Slice
from led_tasks.evaluation.escaping import spreadsheet
from led_tasks.evaluation.metrics import METRICS, Interval
from led_tasks.evaluation.runs import NOT_RECORDED
from led_tasks.evaluation.tables import Table, cell, heading, metric_cells, number

FORMATS = (*tables.FORMATS, "csv")
PAPER_METRICS = ("le", "acc@0m", "acc@5m")
_CSV_COLUMNS = (
    *("locator", "split", "by", "value", "seeds", "episodes"),
    *(metric + suffix for metric in METRICS for suffix in ("", "_se", "_sd")),
    *("baseline", *(f"{metric}_{part}" for metric in METRICS for part in Interval._fields)),
    *("data", "protocol", "seen_houses", "notes"),
)


def describe(comparison: Comparison, format: str = "text") -> str:
    """The title, tables and notes in "text", "markdown" or "latex", or one table of numbers in "csv"."""
    choose("format", format, dict.fromkeys(FORMATS))
    if format == "csv":
        return _csv(comparison)
    rendered = [tables.render(table, format) for table in tables_of(comparison)]
    title, notes = (tables.render_notes(lines, format) for lines in ([title_of(comparison)], notes_of(comparison)))
    return "\n\n".join([title, *rendered, notes]).rstrip()


def as_json(comparison: Comparison) -> dict[str, Any]:
    """`rows` and `differences`, and `slices` if there are any."""
    differences = [
        {"split": split, "locator": locator, "baseline": baseline}
        | {metric: interval._asdict() for metric, interval in intervals.items()}
        for split, locator, baseline, intervals in comparison.differences
    ]
    content = {"rows": [row.figures for row in comparison.rows], "differences": differences}
    return content | ({"slices": list(map(_flat, comparison.slices))} if comparison.slices else {})


def title_of(comparison: Comparison) -> str:
    splits = ", ".join(dict.fromkeys(row.split for row in comparison.rows))
    protocols = _protocols(comparison)
    recorded = [protocol for protocol in protocols if protocol != NOT_RECORDED]
    if len(protocols) == 1:
        protocol = protocols[0]
    elif len(recorded) == 1:
        protocol = f"{recorded[0]}, where a file records one"
    else:
        protocol = "the protocols differ, as the notes say"
    return f"{splits} of {comparison.rows[0].runs[0].data}; {protocol}"


def tables_of(comparison: Comparison) -> list[Table]:
    """The main table, and then those of the differences, the rounds and the slices. Each has a corner that names it."""
    rows, differences, slices = comparison
    if len({row.split for row in rows}) > 1:
        found = [_paper_table(rows)]
    else:
        found = [tables.metrics_table("Locator", {_label(row): row.figures for row in rows})]
    if differences:
        found.append(_differences_table(differences))
    for row in rows:
        if "per_round" in row.figures:
            found.append(tables.rounds_table(f"After round ({row.locator}, {row.split})", row.figures["per_round"]))
    for by, split in dict.fromkeys((piece.by, piece.split) for piece in slices):
        header = [f"By {by} ({split})", "Locator", "Episodes", *map(heading, METRICS)]
        chosen = [piece for piece in slices if (piece.by, piece.split) == (by, split)]
        found.append([header, *([piece.value, piece.locator, *metric_cells(piece.figures)] for piece in chosen)])
    return found


def notes_of(comparison: Comparison) -> list[str]:
    """What each Locator is, and what a reader must know beside its figures."""
    runs = [run for row in comparison.rows for run in row.runs]
    notes = [f"{run.locator} is {run.description}" for run in runs if run.description]
    mixed = len(_protocols(comparison)) > 1
    for row in comparison.rows:
        if len(row.runs) > 1:
            spread = "\u00b1 is their standard deviation, and intervals resample episodes, not seeds"
            notes.append(f"{row.locator}, {row.split}: the mean of {len(row.runs)} seeds; {spread}")
        for run in row.runs:
            notes.append(f"{row.locator}, {row.split}: {'; '.join([run.protocol] * mixed + run.remarks())}")
    return list(dict.fromkeys(notes))


def _protocols(comparison: Comparison) -> list[str]:
    return list(dict.fromkeys(run.protocol for row in comparison.rows for run in row.runs))


def _label(*rows: Row) -> str:
    """A warning stays in the table itself, which is often copied without its notes."""
    leaked = any(run.exposure.leaked for row in rows for run in row.runs)
    return rows[0].locator + " (trained in these houses)" * leaked


def _paper_table(rows: Sequence[Row]) -> Table:
    """The paper's layout: one row per Locator, and three metrics per split."""
    splits = list(dict.fromkeys(row.split for row in rows))
    table = [["Locator", *(f"{split} {heading(metric)}" for split in splits for metric in PAPER_METRICS)]]
    for locator in dict.fromkeys(row.locator for row in rows):
        own = [row for row in rows if row.locator == locator]
        figures = {row.split: row.figures for row in own}
        table.append(
            [_label(*own), *(cell(figures.get(split, {}), metric) for split in splits for metric in PAPER_METRICS)]
        )
    return table


def _differences_table(differences: Sequence[Difference]) -> Table:
    def text(metric: str, interval: Interval) -> str:
        difference, low, high = (number(metric, value, "+") for value in interval)
        return f"{difference} ({low} to {high})"

    body = [
        [f"{locator} minus {baseline}", split, *(text(metric, intervals[metric]) for metric in PAPER_METRICS)]
        for split, locator, baseline, intervals in differences
    ]
    return [["Difference (95% interval)", "Split", *map(heading, PAPER_METRICS)], *body]


def _flat(piece: Slice) -> dict[str, Any]:
    return {"by": piece.by, "value": piece.value, "split": piece.split, "locator": piece.locator} | piece.figures


def _csv(comparison: Comparison) -> str:
    records = {}
    for row in comparison.rows:
        notes = dict.fromkeys(remark for run in row.runs for remark in run.remarks())
        records[row.split, row.locator] = row.figures | {"notes": "; ".join(notes)}
    for split, locator, baseline, intervals in comparison.differences:
        records[split, locator]["baseline"] = baseline
        for metric, interval in intervals.items():
            records[split, locator] |= {f"{metric}_{part}": value for part, value in interval._asdict().items()}
    text = io.StringIO()
    writer = csv.DictWriter(text, _CSV_COLUMNS, extrasaction="ignore", lineterminator="\n")
    writer.writeheader()
    for record in [*records.values(), *map(_flat, comparison.slices)]:
        cells = {key: spreadsheet(value) if isinstance(value, str) else value for key, value in record.items()}
        writer.writerow({"seeds": 1} | cells)
    return text.getvalue().rstrip("\n")
