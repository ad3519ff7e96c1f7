"""The error for input that a user can correct, and the checks that raise it everywhere."""

import importlib
from collections.abc import Mapping, Sequence
from types import ModuleType
from typing import TypeVar

T = TypeVar("T")


class InputError(ValueError):
    """Bad input. The message is one line: where, what is wrong, and what to do."""


def choose(kind: str, name: str, choices: Mapping[str, T]) -> T:
    """`choices[name]`, or an error that lists the names."""
    if name not in choices:
        raise InputError(f"unknown {kind} {name!r}; use one of: {', '.join(choices)}")
    return choices[name]


def refuse_without_effect(options: Sequence[str], reason: str) -> None:
    """Refuse `options`, if there are any. `reason` ends the sentence: "--x has no effect without --y"."""
    if options:
        verb, them = ("has", "it") if len(options) == 1 else ("have", "them")
        raise InputError(f"{' and '.join(options)} {verb} no effect {reason}; leave {them} out")


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f'{module} is not installed; in your clone of led-env, run: pip install ".[{extra}]"', name=module
        ) from error
