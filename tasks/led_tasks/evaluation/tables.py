"""Figures as tables: plain text, Markdown and LaTeX."""

from collections.abc import Mapping, Sequence
from typing import Any

from led_env.errors import choose
from led_tasks.evaluation.escaping import ESCAPES
from led_tasks.evaluation.metrics import METRICS

Table = Sequence[Sequence[str]]  # the header, then the rows
Figures = Mapping[str, Any]


def heading(metric: str) -> str:
    return "LE, m" if metric == "le" else f"{metric.capitalize()}, %"


def number(metric: str, value: float, sign: str = "") -> str:
    return f"{value:{sign}.2f}" if metric == "le" else f"{100 * value:{sign}.1f}"


def cell(figures: Figures, metric: str) -> str:
    """A metric with its standard deviation over seeds, or for one run its standard error."""
    if metric not in figures:
        return "-"
    spread = figures.get(f"{metric}_sd", figures[f"{metric}_se"])
    return number(metric, figures[metric]) + ("" if spread is None else f" \u00b1 {number(metric, spread)}")


def metric_cells(figures: Figures) -> list[str]:
    return [str(figures["episodes"]), *(cell(figures, metric) for metric in METRICS)]


def metrics_table(corner: str, rows: Mapping[str, Figures]) -> list[Sequence[str]]:
    """Every metric, for each named set of figures."""
    body = [[name, *metric_cells(figures)] for name, figures in rows.items()]
    return [[corner, "Episodes", *map(heading, METRICS)], *body]


def rounds_table(corner: str, stages: Sequence[Figures]) -> list[Sequence[str]]:
    return metrics_table(corner, {str(stage["round"]): stage for stage in stages})


def _text(rows: Table, labels: int) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            (str.ljust if column < labels else str.rjust)(text, widths[column]) for column, text in enumerate(row)
        )
        for row in rows
    ]


def _markdown(rows: Table, labels: int) -> list[str]:
    header, *body = (f"| {' | '.join(row)} |" for row in rows)
    return [header, "|" + "---|" * labels + "--:|" * (len(rows[0]) - labels), *body]


def _latex(rows: Table, labels: int) -> list[str]:
    header, *body = (" & ".join(row) + r" \\" for row in rows)
    columns = "l" * labels + "r" * (len(rows[0]) - labels)
    return [rf"\begin{{tabular}}{{{columns}}}", header, r"\hline", *body, r"\end{tabular}"]


FORMATS = {"text": _text, "markdown": _markdown, "latex": _latex}
_NOTE_MARKS = {"text": "", "markdown": "- ", "latex": "% "}


def render(rows: Table, format: str = "text") -> str:
    """A table, in which every cell stays text. The columns before "Episodes", or else the first, align left."""
    layout = choose("format", format, FORMATS)
    labels = max(1, rows[0].index("Episodes")) if "Episodes" in rows[0] else 1
    return "\n".join(layout([list(map(ESCAPES[format], row)) for row in rows], labels))


def render_notes(notes: Sequence[str], format: str = "text") -> str:
    """Lines of text to go with tables: a list in Markdown, and comments in LaTeX."""
    mark = choose("format", format, _NOTE_MARKS)
    return "\n".join(mark + ESCAPES[format](note) for note in notes)
