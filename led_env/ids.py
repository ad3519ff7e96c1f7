"""Ids of houses, viewpoints and episodes. They are text, and a number stands for its digits everywhere."""

from numbers import Real
from typing import Any

Id = str | int | float


def id_text(value: Any) -> str:
    """An id as text. Spreadsheets and data frames write 12 as 12.0, so both give "12"."""
    if type(value) is str:
        return value
    whole = isinstance(value, Real) and not isinstance(value, int) and float(value).is_integer()
    return str(int(value) if whole else value)
