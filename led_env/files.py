"""Reading JSON into typed records, and writing files so that none is ever left half done."""

import errno
import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from led_env.errors import InputError
from led_env.limits import MAX_JSON_BYTES

T = TypeVar("T")
PathLike = str | os.PathLike[str]


def read_json(path: PathLike, shape: type[T], pairs: Callable[[Any], Any] | None = None) -> T:
    """The file's content as `shape`. `pairs` is `json`'s `object_pairs_hook`."""
    path = Path(path)
    if not path.is_file():
        raise InputError(f"{path}: no such file; check the path (`led data check` lists what is there)")
    if path.stat().st_size > MAX_JSON_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_JSON_BYTES >> 20} MiB; split it")
    try:
        content = json.loads(path.read_bytes(), object_pairs_hook=pairs)
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: cut off, or not JSON in UTF-8 or UTF-16 ({error}); fetch or save it again") from None
    return parse(content, shape, str(path))


def parse(content: object, shape: type[T], where: str) -> T:
    """Plain data as `shape`; an error names `where` and the field."""
    try:
        return msgspec.convert(content, shape, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InputError(f"{where}: {error}; correct that value") from None


def check_version(where: object, found: int, newest: int) -> None:
    """Refuse a stored format that a later release wrote."""
    if found > newest:
        raise InputError(f"{where}: format version {found} is newer than {newest}; upgrade led-env")


def require_writable(path: PathLike) -> None:
    """Refuse a path at which no file can be written. Folders that are missing will be made."""
    path = Path(path).absolute()
    folder = next(parent for parent in path.parents if parent.exists())
    if path.is_dir():
        raise InputError(f"{path}: is a folder; name a file")
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise OSError(errno.EACCES, f"{folder} is no folder that you may write in; choose another", str(path))


@contextmanager
def atomic(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path, which takes the place of `path` only if the block succeeds."""
    path = Path(path).resolve()
    require_writable(path)
    # A folder of its own lets the file keep its name, from which libraries infer the format.
    scratch = path.with_name(f".partial-{os.urandom(6).hex()}") / path.name
    try:
        scratch.parent.mkdir(parents=True)
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    except OSError as error:
        if error.errno is None or not str(error.filename or scratch).startswith(str(scratch.parent)):
            raise
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        shutil.rmtree(scratch.parent, ignore_errors=True)


def write_text(path: PathLike, text: str) -> None:
    with atomic(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def write_json(path: PathLike, content: object) -> None:
    write_text(path, json.dumps(content, indent=1, default=msgspec.to_builtins) + "\n")
