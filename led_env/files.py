"""Reading JSON into typed records, and writing files so that none is ever left half done."""

import errno
import gzip
import json
import os
import shutil
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import msgspec

from led_env.errors import InputError
from led_env.limits import MAX_JSON_BYTES

T = TypeVar("T")
PathLike = str | os.PathLike[str]
_GZIP = b"\x1f\x8b"


def read_bytes(path: PathLike) -> bytes:
    """The content of a file or pipe, decompressed if it is gzipped."""
    path = Path(path).expanduser()
    if path.is_dir():
        raise InputError(f"{path}: is a folder; name a file")
    if not path.exists():
        raise InputError(f"{path}: no such file; check the path (`led data check` lists what is there)")
    too_large = InputError(f"{path}: larger than the limit of {MAX_JSON_BYTES >> 20} MiB; split it")
    if path.stat().st_size > MAX_JSON_BYTES:
        raise too_large
    content = bytearray()
    with path.open("rb") as file:
        stream = gzip.GzipFile(fileobj=file) if file.peek().startswith(_GZIP) else file
        try:
            while len(content) <= MAX_JSON_BYTES and (block := stream.read(1 << 20)):
                content += block
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(f"{path}: a damaged gzip file ({error}); fetch or save it again") from None
    if len(content) > MAX_JSON_BYTES:
        raise too_large
    return bytes(content)


def read_json(path: PathLike, shape: type[T], pairs: Callable[[Any], Any] | None = None) -> T:
    """The file's content as `shape`. `pairs` is `json`'s `object_pairs_hook`."""
    content = read_bytes(path)
    try:
        plain = json.loads(content, object_pairs_hook=pairs)
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: {_why_not_json(content, error)}") from None
    return parse(plain, shape, str(path))


def _why_not_json(content: bytes, error: Exception) -> str:
    if not content.strip():
        return "the file is empty; fetch or save it again"
    if content.startswith(b"PK\x03\x04"):
        return "a zip archive, not JSON; unpack it, and name the JSON file in it"
    if isinstance(error, UnicodeError):
        return f"not text in UTF-8 or UTF-16 ({error}); save it as JSON in UTF-8"
    if isinstance(error, json.JSONDecodeError):
        if error.msg == "Extra data":
            return f"more than one JSON value (line {error.lineno}), as in JSON Lines; save one list or object"
        text = error.doc.strip()
        if text.startswith(("[", "{")) and (error.pos >= len(error.doc.rstrip()) or not text.endswith(("]", "}"))):
            return f"cut off ({error}); fetch or save it again"
    return f"not valid JSON ({error}); correct it, or check that it is the right file"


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


def is_stream(path: PathLike) -> bool:
    """Whether `path` is a pipe, a device or an open descriptor such as /dev/stdout. Those cannot be replaced."""
    path = Path(path).expanduser()
    if not path.exists() or path.is_dir():
        return False
    return not path.is_file() or path.parent.resolve() == Path("/dev/fd").resolve() or bool(_descriptor_of(path))


def _descriptor_of(path: Path) -> int | None:
    """1 or 2, if `path` is where this process's standard output or standard error goes."""
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return descriptor
    return None


def require_writable(path: PathLike) -> None:
    """Refuse a path at which no file can be written. Missing folders are not an error, since writing makes them."""
    path = Path(path).expanduser()
    if path.is_dir():
        raise InputError(f"{path}: is a folder; name a file")
    if is_stream(path):
        return
    folder = next(parent for parent in path.resolve().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise OSError(errno.EACCES, f"{folder} is not a folder that you can write in; choose another", str(path))
    if path.exists() and not os.access(path, os.W_OK):
        raise OSError(errno.EACCES, "the file is read-only; choose another name", str(path))


@contextmanager
def atomic(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path, whose content goes to `path` only if the block succeeds.

    A file is replaced in one step and keeps its mode; a link keeps pointing to it. A stream is written in place.
    """
    path = Path(path).expanduser()
    require_writable(path)
    with (_into_stream if is_stream(path) else _replacing)(path) as scratch:
        yield scratch


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    target = path.resolve()
    # A folder of its own lets the file keep its name, from which libraries infer the format.
    scratch = target.with_name(f".partial-{os.urandom(6).hex()}") / path.name
    try:
        scratch.parent.mkdir(parents=True)
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)
    except OSError as error:
        if error.errno is None or not str(error.filename or scratch).startswith(str(scratch.parent)):
            raise
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        shutil.rmtree(scratch.parent, ignore_errors=True)


@contextmanager
def _into_stream(path: Path) -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        scratch = Path(folder, path.name)
        yield scratch
        sys.stdout.flush()
        # Opening /dev/stdout again would start a second position in a redirected file, and the two would overlap.
        descriptor = _descriptor_of(path)
        try:
            with os.fdopen(os.dup(descriptor), "wb") if descriptor else path.open("ab") as stream:
                stream.write(scratch.read_bytes())
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(path)) from None


def lock(path: PathLike) -> AbstractContextManager[object]:
    """A lock on changing `path`, between threads and processes. It uses an empty, hidden file beside `path`."""
    from filelock import FileLock

    path = Path(path).expanduser().resolve()
    return FileLock(path.with_name(f".{path.name}.lock"))


def cache_folder() -> Path:
    """Where results that can be computed again are kept: `LED_CACHE`, or the user's cache folder."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("LED_CACHE") or user_cache_path("led-env")).expanduser()


def write_text(path: PathLike, text: str) -> None:
    """Write UTF-8, gzipped if the name ends in .gz."""
    with atomic(path) as scratch:
        scratch.write_bytes(gzip.compress(text.encode(), mtime=0) if scratch.suffix == ".gz" else text.encode())


def write_json(path: PathLike, content: object) -> None:
    write_text(path, json.dumps(content, indent=1, default=msgspec.to_builtins) + "\n")
