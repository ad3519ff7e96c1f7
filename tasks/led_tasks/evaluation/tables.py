"""Figures as tables: plain text, Markdown and LaTeX."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from led_env.errors import choose
from led_env.text import printable
from led_tasks.evaluation.metrics import METRICS

Row = Sequence[str]
Figures = Mapping[str, Any]
TABLE_1 = ("le", "acc@0m", "acc@5m")
_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "\u00b1": r"$\pm$"}


def heading(metric: str) -> str:
    return "LE, m" if metric == "le" else f"{metric.capitalize()}, %"


def number(metric: str, value: float, sign: str = "") -> str:
    return f"{value:{sign}.2f}" if metric == "le" else f"{100 * value:{sign}.1f}"


def cell(figures: Figures, metric: str) -> str:
    if metric not in figures:
        return "-"
    spread = figures[f"{metric}_se"]
    return number(metric, figures[metric]) + ("" if spread is None else f" \u00b1 {number(metric, spread)}")


def metrics_table(corner: str, rows: Mapping[str, Figures]) -> list[Row]:
    """Every metric, for each named set of figures."""
    body = [
        [name, str(figures["episodes"]), *(cell(figures, metric) for metric in METRICS)]
        for name, figures in rows.items()
    ]
    return [[corner, "Episodes", *map(heading, METRICS)], *body]


def rounds_table(corner: str, stages: Sequence[Figures]) -> list[Row]:
    return metrics_table(corner, {str(stage["round"]): stage for stage in stages})


def table_1(rows: Sequence[Figures]) -> list[Row]:
    """The paper's layout: a row for each Locator, and three metrics for each split."""
    found = {(row["locator"], row["split"]): row for row in rows}
    locators, splits = (list(dict.fromkeys(row[key] for row in rows)) for key in ("locator", "split"))
    header = ["Locator", *(f"{split} {heading(metric)}" for split in splits for metric in TABLE_1)]
    return [
        header,
        *([name, *(cell(found[name, split], metric) for split in splits for metric in TABLE_1)] for name in locators),
    ]


def differences_table(differences: Sequence[Figures]) -> list[Row]:
    def interval(metric: str, found: Figures) -> str:
        difference, low, high = (number(metric, found[key], "+") for key in ("difference", "low", "high"))
        return f"{difference} ({low} to {high})"

    body = [
        [
            f"{row['locator']} less {row['baseline']}",
            row["split"],
            *(interval(metric, row[metric]) for metric in TABLE_1),
        ]
        for row in differences
    ]
    return [["Difference (95% interval)", "Split", *map(heading, TABLE_1)], *body]


def remarks(row: Figures) -> list[str]:
    """What a reader must know beside a row's figures."""
    said = [f"{count} {event}" for event, count in row["counts"].items() if count]
    if row["invalid_actions"]:
        said.append(f"{row['invalid_actions']} masked actions, each scored as the house's diameter")
    if row["labelled"] < row["episodes"]:
        said.append(f"{row['episodes'] - row['labelled']} episodes have no label, and give no metric")
    if row.get("simulated"):
        said.append(f"{row['simulated']} dialogs are simulated")
    if "calibration_error" in row:
        said.append(f"calibration error {100 * row['calibration_error']:.1f} points")
    return said


def _text(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            [row[0].ljust(widths[0]), *(text.rjust(width) for text, width in zip(row[1:], widths[1:], strict=True))]
        )
        for row in rows
    ]


def _markdown(rows: list[list[str]]) -> list[str]:
    header, *body = (
        "| " + " | ".join(re.sub(r"([\\|*_`<>\[\]&])", r"\\\1", text) for text in row) + " |" for row in rows
    )
    return [header, "|---|" + "--:|" * (len(rows[0]) - 1), *body]


def _latex(rows: list[list[str]]) -> list[str]:
    def escape(text: str) -> str:
        return re.sub("[\\\\~^&%$#_{}\u00b1]", lambda found: _LATEX.get(found[0], "\\" + found[0]), text)

    header, *body = (" & ".join(map(escape, row)) + r" \\" for row in rows)
    return [rf"\begin{{tabular}}{{l{'r' * (len(rows[0]) - 1)}}}", header, r"\hline", *body, r"\end{tabular}"]


FORMATS = {"text": _text, "markdown": _markdown, "latex": _latex}


def render(rows: Sequence[Row], format: str = "text") -> str:
    return "\n".join(choose("format", format, FORMATS)([list(map(printable, row)) for row in rows]))
