"""Progress and notes go to standard error, so that standard output holds only results."""

import os
import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

from led_env.text import printable

T = TypeVar("T")


def is_main_process() -> bool:
    return os.environ.get("RANK", "0") == "0"


def note(message: str) -> None:
    if is_main_process():
        print(printable(message), file=sys.stderr, flush=True)


def progress(items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """Yield `items` under a bar, if someone is watching."""
    if not (sys.stderr.isatty() and is_main_process()):
        yield from items
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import track

    yield from track(items, escape(printable(description)), total, console=Console(stderr=True), transient=True)
