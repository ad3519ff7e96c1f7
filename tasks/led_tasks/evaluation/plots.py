"""The plot of error against rounds heard."""

from pathlib import Path
from typing import Any

from led_env import InputError
from led_env.files import PathLike, atomic
from led_env.pictures.scene import COLOURS
from led_env.text import printable


def plot_stopping(path: PathLike, curves: dict[str, list[dict[str, Any]]], title: str) -> None:
    """Draw what `stopping_curves` returned. The file's suffix chooses the format."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6, 3.8), dpi=130, layout="constrained")
    axes = figure.subplots()
    for (rule, points), colour, marker in zip(curves.items(), ("truth", "guess"), "os", strict=True):
        heard, errors = ([point[key] for point in points] for key in ("rounds", "le"))
        axes.plot(heard, errors, marker=marker, color=COLOURS[colour], label=f"stop {rule}")
    axes.set(xlabel="mean rounds heard", ylabel="mean error, m")
    axes.set_title(printable(title), parse_math=False)
    axes.grid(alpha=0.3)
    axes.legend()
    with atomic(path) as scratch:
        figure.savefig(scratch)


def check_plot_path(path: PathLike) -> None:
    from matplotlib.backend_bases import FigureCanvasBase

    if Path(path).suffix[1:].lower() not in FigureCanvasBase.get_supported_filetypes():
        raise InputError(f"{path}: the name does not say which kind of picture to write; end it in .png, .pdf or .svg")
