"""Downloading. An item is fetched and checked in a scratch folder, and only then given its final name."""

import shutil
import sys
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path, PurePosixPath, PureWindowsPath
from tempfile import TemporaryDirectory

from led_env import InputError
from led_env.errors import import_extra
from led_env.limits import MAX_JSON_BYTES
from led_tasks.console import note
from led_tasks.data.catalogue import Item, differences, digest

TIMEOUT_S = 60  # of silence from the server, not of the whole download


def fetch(items: Mapping[str, Item], data: Path, mirror: str | None = None) -> None:
    """Fetch the files that are missing, and leave alone those that are there. One failure does not stop the rest."""
    if mirror is not None and not mirror.startswith(("http://", "https://")):
        raise InputError(f"--mirror {mirror!r} is not a URL; start it with http:// or https://")
    data.mkdir(parents=True, exist_ok=True)
    failures = {}
    with TemporaryDirectory(prefix=".partial-", dir=data) as scratch:
        staging = Path(scratch, "staging")
        for name, item in items.items():
            if item.is_complete(data):
                note(f"{name}: already there")
                continue
            try:
                _stage(item, staging, mirror)
            except InputError as error:
                failures[name] = str(error)
                continue
            for difference in differences(item, staging):
                note(f"warning: {name}: the download has {difference}")
            total, added = len(item.files(staging)), _move_in(item, staging, data)
            note(f"{name}: {added} files" + (f" added, {total - added} already there" if added < total else ""))
    if failures:
        causes = "; ".join(f"{name}: {cause}" for name, cause in failures.items())
        raise InputError(f"{causes}. Try again, or save the files into {data} yourself (docs/data.md)")


def _stage(item: Item, staging: Path, mirror: str | None) -> None:
    """Put the item's files under `staging`, laid out as a data folder, and check that they can be read."""
    folder = staging / item.folder
    folder.mkdir(parents=True)
    for download in item.downloads:
        file = staging.parent / download.name
        if not file.exists():  # one archive may hold two items
            _download(f"{mirror.rstrip('/')}/{download.name}" if mirror else download.where, file)
        files = _unpack(file, item, folder) if file.suffix == ".zip" else [file.rename(folder / file.name)]
        # A mirror is the user's own choice, and may hold other data.
        if download.sha256 and not mirror and digest(files) != download.sha256:
            raise InputError(f"{download.where} does not have the expected SHA-256; it was damaged or has changed")
    if missing := item.missing(staging):
        raise InputError(f"the download has no {', '.join(missing)}")
    for file in item.files(staging):
        try:
            item.read(file)
        except (InputError, OSError) as error:
            raise InputError(str(error).replace(str(staging), "the download")) from None


def _move_in(item: Item, staging: Path, data: Path) -> int:
    """Move the files that `data` lacks into it, and return their number."""
    new = [path for file in item.files(staging) if not (data / (path := file.relative_to(staging))).exists()]
    if not (data / item.folder).exists():
        (staging / item.folder).rename(data / item.folder)
        return len(new)
    for path in new:
        (data / path).parent.mkdir(exist_ok=True)
        shutil.move(staging / path, data / path)
    return len(new)


def _download(where: str, file: Path) -> None:
    pooch, gdown = import_extra("pooch", "download"), import_extra("gdown", "download")
    pooch.get_logger().setLevel("WARNING")
    partial, watched = file.with_name(f"{file.name}.partial"), sys.stderr.isatty()
    try:
        if "://" in where:
            pooch.HTTPDownloader(progressbar=watched, timeout=TIMEOUT_S)(where, str(partial), None)
        else:
            gdown.download(id=where, output=str(partial), quiet=not watched, timeout=TIMEOUT_S)
        with partial.open("rb") as fetched:
            start = fetched.read(512)
    except Exception as error:  # the two libraries, and those under them, share no base class
        raise InputError(f"cannot fetch {where} ({' '.join(str(error).split())[:200]})") from None
    if start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        raise InputError(f"{where} gave a web page instead of {file.name}; it may be over its quota, or have moved")
    partial.rename(file)


def _unpack(archive: Path, item: Item, into: Path) -> list[Path]:
    """Write the item's files, from whichever of the archive's folders holds them."""
    try:
        with zipfile.ZipFile(archive) as opened:
            members = _members(opened, archive.name, item)
            for name, member in members.items():
                if member.file_size > MAX_JSON_BYTES:
                    raise InputError(f"{archive.name} is refused, because {member.filename!r} in it is too large")
                (into / name).parent.mkdir(exist_ok=True)
                (into / name).write_bytes(opened.read(member))
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise InputError(f"{archive.name} is cut off, or not a zip file ({error})") from None
    return [into / name for name in members]


def _members(archive: zipfile.ZipFile, name: str, item: Item) -> dict[PurePosixPath, zipfile.ZipInfo]:
    """The members that belong to the item, by their paths within its folder."""
    in_its_folder, at_the_top = {}, {}
    for member in archive.infolist():
        if member.is_dir():  # Dropbox's archives start with a folder named "/"
            continue
        path = PureWindowsPath(member.filename)  # which reads both kinds of slash, and drives
        if path.anchor or ".." in path.parts:
            raise InputError(f"{name} is refused, because {member.filename!r} in it leaves the folder")
        for pattern in item.patterns:
            depth = pattern.count("/") + 1
            tail = PurePosixPath(*path.parts[-depth:])
            if tail.match(pattern) and not path.name.startswith("."):
                if len(path.parts) == depth:
                    at_the_top[tail] = member
                elif path.parts[-depth - 1] == item.folder:
                    in_its_folder[tail] = member
    # An archive of one item need not wrap it in a folder.
    return in_its_folder or at_the_top
