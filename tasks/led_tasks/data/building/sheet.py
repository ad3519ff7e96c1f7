"""Rows and numbers of a CSV file, as spreadsheets save it."""

import csv
import io
import re
import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from led_env import InputError
from led_env.files import read_bytes
from led_tasks.console import note

COLUMNS = ("id", "x", "y", "z", "neighbours", "room", "caption", "photo", "heading")
NUMBER_COLUMNS = ("x", "y", "z", "heading")
_SPELLINGS = {"neighbors": "neighbours", "captions": "caption", "photos": "photo"}
_UNITS = {"heading": ("°", "degrees", "deg")} | dict.fromkeys("xyz", ("m", "metres", "meters"))
_EMPTY = ("", "-", "\u2013", "\u2014", "n/a", "#n/a", "na", "nan", "null", "none")
_TITLE_ROWS = 20
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?")
_GROUPED = re.compile(r"[+-]?\d{1,3}(?P<mark>[., '])\d{3}((?P=mark)\d{3})*(?!(?P=mark))[.,]\d+")  # 1,250.5
_COULD_BE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


class Row(NamedTuple):
    """The cells of one row that are not empty, by column. `where` names the file and the line."""

    where: str
    texts: dict[str, str]
    numbers: dict[str, float]


def read_rows(path: Path) -> list[Row]:
    text = _read_text(path)
    delimiter, header_line = _find_header(text, path)
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True, strict=True)
    names: list[str] = []
    rows, line = [], 1
    try:
        for cells in reader:
            where = f"{path}: line {line}"
            if line == header_line:
                names = _read_header(cells, where)
            elif names and list(map(_column_name, cells)) != names:
                rows.append(Row(where, _read_cells(cells, names, where), {}))
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}: line {line}: {error}; check the quotation marks there") from None
    rows = [row for row in rows if row.texts]
    _read_numbers(rows, delimiter)
    return rows


def _read_text(path: Path) -> str:
    from charset_normalizer import from_bytes

    content = read_bytes(path)
    decoded = from_bytes(content, steps=1, threshold=10, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if decoded is None:
        raise InputError(f'{path}: not text; save it from the spreadsheet as "CSV UTF-8"')
    return str(decoded)


def _find_header(text: str, path: Path) -> tuple[str, int]:
    """The delimiter, and the number of the line that names the columns. A title may stand above it."""
    for number, line in enumerate(io.StringIO(text, newline=None).readlines()[:_TITLE_ROWS], start=1):
        for delimiter in ",;\t|":
            names = {_column_name(cell.strip().strip('"')) for cell in line.split(delimiter)}
            if {"id", "x"} <= names and names & {"y", "z"}:
                return delimiter, number
    raise InputError(f"{path}: no header row names the columns id, x and y; add one, as in: {','.join(COLUMNS)}")


def _column_name(cell: str) -> str:
    """A header's name, without a unit in brackets: "X (m)" is x."""
    name = re.split(r"[(\[]", cell)[0].strip().lower()
    return _SPELLINGS.get(name, name)


def _read_header(cells: Sequence[str], where: str) -> list[str]:
    names = list(map(_column_name, cells))
    for cell, name in zip(cells, names, strict=True):
        unit = re.search(r"[(\[](.*)[)\]]", cell)
        if name in COLUMNS and names.count(name) > 1:
            raise InputError(f"{where}: two columns are named {name}; keep one, and repeat the id on another row")
        if name in _UNITS and unit and unit.group(1).strip().lower() not in _UNITS[name]:
            raise InputError(f"{where}: the column {cell!r} must be in {_UNITS[name][1]}; convert it")
        if name in ("floor", "level", "storey") and not {"y", "z"} <= set(names):
            raise InputError(f"{where}: floors come from heights, not from {cell!r}; add a column z, in metres")
        meant = get_close_matches(name, [column for column in COLUMNS if column not in names], 1, 0.8)
        if meant and name not in COLUMNS:
            raise InputError(f"{where}: unknown column {cell!r}; name it {meant[0]}, or remove it")
    unused = [repr(name) for name in names if name and name not in COLUMNS]
    if unused:
        note(f"{where}: these columns are not used: {', '.join(unused)}; the known ones are {', '.join(COLUMNS)}")
    return names


def _read_cells(cells: Sequence[str], names: Sequence[str], where: str) -> dict[str, str]:
    cells = [cell.strip() for cell in cells]
    last = max(column for column, name in enumerate(names) if name)
    if any(cells[last + 1 :]):
        raise InputError(f"{where} has more cells than the header; put quotation marks around text that has a comma")
    return {
        name: cell if name == "photo" else unicodedata.normalize("NFC", " ".join(cell.split()))
        for name, cell in zip(names, cells, strict=False)
        if name in COLUMNS and cell and (name == "id" or cell.lower() not in _EMPTY)
    }


def _read_numbers(rows: Sequence[Row], delimiter: str) -> None:
    """Move each row's numbers from its `texts` to its `numbers`. The whole file decides what "1,250" means."""
    cells = [(row, name, _digits(row, name)) for row in rows for name in NUMBER_COLUMNS if name in row.texts]
    plain = "".join(digits for _, _, digits in cells if not _COULD_BE_THOUSANDS.fullmatch(digits))
    comma_is_decimal = "," in plain or (delimiter == ";" and "." not in plain)
    point_is_decimal = "." in plain or "," not in plain
    for row, name, digits in cells:
        if _COULD_BE_THOUSANDS.fullmatch(digits) and not (comma_is_decimal if "," in digits else point_is_decimal):
            raise InputError(
                f"{row.where}: {name} is {row.texts[name]!r}, which may have decimals or thousands; "
                "use one decimal mark throughout, and no mark for thousands"
            )
        row.numbers[name] = float(digits.replace(",", "."))
        del row.texts[name]


def _digits(row: Row, name: str) -> str:
    text = row.texts[name].lower().replace("\u2212", "-").removeprefix("'")
    digits = re.sub(rf"\s*({'|'.join(_UNITS[name])})$", "", text)
    if grouped := _GROUPED.fullmatch(digits):
        digits = digits.replace(grouped["mark"], "")
    if not (_NUMBER.fullmatch(digits) and abs(float(digits.replace(",", "."))) < 1e9):
        raise InputError(f"{row.where}: {name} is {row.texts[name]!r}; give a number of {_UNITS[name][1]}")
    return digits
