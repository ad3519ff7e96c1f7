"""Benchmarks. Each figure that has a baseline is measured beside it, in the same run."""

import os
import platform
from collections.abc import Sequence
from typing import Any

from led_agents.importing import import_object
from led_env import load_split
from led_env.errors import choose
from led_env.text import printable
from led_tasks.bench.timing import Setup
from led_tasks.console import note
from led_tasks.evaluation.tables import render

__all__ = ["SECTIONS", "Setup", "describe", "run"]

# By name, so that timing the world imports no torch.
SECTIONS = {
    "env": "world:environments",
    "startup": "commands:startup",
    "live": "world:live",
    "pictures": "world:pictures",
    "workers": "workers:workers",
    "browser": "browser:browser",
    "scale": "scale:scale",
    "captions": "agents:captions",
    "locator": "agents:locator",
    "network": "network:prediction",
    "training": "network:training",
}


def run(setup: Setup, sections: Sequence[str]) -> dict[str, Any]:
    chosen = {name: choose("section", name, SECTIONS) for name in sections} or SECTIONS
    split = load_split(setup.data, setup.split)
    measured = {}
    for name, function in chosen.items():
        note(f"timing {name}")
        measured[name] = [row._asdict() for row in import_object(f"{__name__}.{function}")(setup, split)]
    machine = f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}"
    return {"data": split.data, "split": split.name, "machine": machine, "sections": measured}


def describe(figures: dict[str, Any]) -> str:
    parts = [printable(f"{figures['split']} of {figures['data']}; {figures['machine']}")]
    for name, rows in figures["sections"].items():
        body = [
            [
                row["name"],
                _number(row["value"]),
                row["unit"],
                f"{row['speedup']:.2f}x" if row["speedup"] else "",
                row["remark"],
            ]
            for row in rows
        ]
        parts.append(render([[name, "", "", "speed-up", ""], *body]))
    return "\n\n".join(parts)


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
