"""The folder of a training run, which one run owns at a time."""

import pickle
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout

from led_agents.checkpoint import FILES, is_checkpoint, require_vacant
from led_env import InputError
from led_env.files import atomic, check_version
from led_tasks.console import note

RESUME_FILE, REFIT_FILE, TEACHER, _LOCK = "resume.pt", "resume-refit.pt", "teacher", ".lock"
FORMAT_VERSION = 2


def require_available(out: Path) -> None:
    """Refuse a folder in which training would replace a file. An unfinished run may have begun to save."""
    if is_checkpoint(out) or not (out / RESUME_FILE).exists():
        require_vacant(out)


@contextmanager
def locked(out: Path) -> Iterator[None]:
    """Keep other runs out of `out`. The system releases the lock if this process is killed."""
    made = not out.exists()
    out.mkdir(parents=True, exist_ok=True)
    lock = FileLock(out / _LOCK, blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"another run is training in {out}; wait for it, or choose another folder") from None
    try:
        yield
    finally:
        with suppress(OSError):
            (out / _LOCK).unlink()
        lock.release()
        if made and not any(out.iterdir()):
            out.rmdir()


def has_earlier_run(out: Path) -> bool:
    return any((out / name).exists() for name in (*FILES, RESUME_FILE, TEACHER))


def set_aside(out: Path) -> None:
    """Overwriting loses nothing: what the folder holds moves to `<out>.previous-N`."""
    out = out.resolve()
    names = (out.with_name(f"{out.name}.previous-{number}") for number in count(1))
    previous = next(name for name in names if not name.exists())
    previous.mkdir()
    for path in list(out.iterdir()):
        if path.name != _LOCK:
            path.rename(previous / path.name)
    note(f"the earlier run is now in {previous}")


def save_state(path: Path, identity: dict[str, str], state: dict[str, Any]) -> None:
    with atomic(path) as scratch, scratch.open("wb") as file:
        try:
            torch.save(state | {"format_version": FORMAT_VERSION, "identity": identity}, file)
        except RuntimeError as error:
            # After a failed write, as on a full disk, torch fails again while closing its archive.
            raise error.__context__ if isinstance(error.__context__, OSError) else error from None


def load_state(path: Path, identity: dict[str, str]) -> dict[str, Any] | None:
    """The state of an unfinished run, if there is one. `identity` has a fingerprint of each of its inputs."""
    if not path.exists():
        return None
    try:
        state = torch.load(path, map_location="cpu", weights_only=True)
        version, saved = state["format_version"], state["identity"]
    except (RuntimeError, EOFError, OSError, LookupError, TypeError, pickle.UnpicklingError):
        raise InputError(f"{path}: damaged; start again with --overwrite") from None
    check_version(path, version, FORMAT_VERSION)
    if version < FORMAT_VERSION:
        raise InputError(f"{path}: an earlier release began this run; finish it with that release, or use --overwrite")
    if different := [name for name in identity | saved if saved.get(name) != identity.get(name)]:
        raise InputError(
            f"{path.parent} holds an unfinished run with other {' and '.join(different)}; repeat its command on "
            "its data, choose another folder, or use --overwrite"
        )
    return state
