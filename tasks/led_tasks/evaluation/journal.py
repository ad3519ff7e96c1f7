"""The finished parts of a run that is under way, from which the same command resumes."""

import hashlib
import json
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np

from led_env import InputError
from led_env.files import PathLike, check_version, parse

T = TypeVar("T")
FORMAT_VERSION = 1
MARK = "unfinished_run"


class _Header(msgspec.Struct):
    format_version: int
    unfinished_run: dict[str, str]


class Journal:
    """A file beside the results, `<results>.partial`, to which each finished part is appended as one line.

    Threads and processes may share it. It is made when the first part is finished.

    Args:
        results: The results file that the run will write.
        identity: All that decides the results, by the name that an error should use for it.

    Raises:
        InputError: If the file is from a run with another identity.
    """

    def __init__(self, results: PathLike, identity: Mapping[str, object]) -> None:
        self.path = self.path_for(results)
        self._identity = {name: digest(value) for name, value in identity.items()}
        self._parts: dict[str, Any] = {}
        self._lock, self._begun = threading.Lock(), False
        if self.path.exists():
            self._read()

    @staticmethod
    def path_for(results: PathLike) -> Path:
        return Path(f"{Path(results).expanduser()}.partial")

    def once(self, key: str, shape: type[T], work: Callable[[], T]) -> tuple[T, bool]:
        """The part kept under `key`, or else `work()`, which is then kept. Also whether it was kept before."""
        if key in self._parts:
            return msgspec.convert(self._parts[key], shape, dec_hook=_decode), True
        part = work()
        self._append({"key": key, "part": msgspec.to_builtins(part, enc_hook=lambda array: array.tolist())})
        return part, False

    def remove(self) -> None:
        """Call this once the results are written."""
        self.path.unlink(missing_ok=True)

    def _append(self, record: dict[str, Any]) -> None:
        text = json.dumps(record) + "\n"
        with self._lock:
            if not self._begun:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                # The first newline ends any line that a kill cut short.
                text = f"\n{json.dumps({'format_version': FORMAT_VERSION, MARK: self._identity})}\n{text}"
            with self.path.open("ab") as file:
                file.write(text.encode())
            self._begun = True

    def _read(self) -> None:
        content, records = self.path.read_bytes(), []
        for line in content.splitlines():
            with suppress(ValueError):  # a line that a kill cut short; its part is played again
                records.append(json.loads(line))
        records = [record for record in records if isinstance(record, dict)]
        headers = [parse(record, _Header, str(self.path)) for record in records if MARK in record]
        if content.strip() and not headers:
            raise InputError(f"{self.path} is not an unfinished run; move it away, or choose another --results")
        for header in headers:
            check_version(self.path, header.format_version, FORMAT_VERSION)
            stored = header.unfinished_run
            if changed := [name for name in self._identity | stored if stored.get(name) != self._identity.get(name)]:
                raise InputError(
                    f"{self.path} holds an unfinished run that differs in {' and '.join(changed)}; "
                    "repeat its command to resume it, delete the file to start again, or choose another --results"
                )
        self._parts = {record["key"]: record["part"] for record in records if {"key", "part"} <= record.keys()}


def _decode(kind: Any, value: Any) -> Any:
    return np.array(value, dtype=np.float32) if kind is np.ndarray else kind(value)


def digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]
