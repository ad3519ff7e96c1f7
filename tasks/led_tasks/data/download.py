"""Downloading. An item is fetched and parsed in a scratch folder, and only then given its final name."""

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
from led_tasks.data.catalogue import Item, Source


def fetch(items: Mapping[str, Item], data: Path, mirror: str | None = None) -> None:
    """Fetch what is missing, and leave alone what is there. One failure does not stop the rest."""
    data.mkdir(parents=True, exist_ok=True)
    failures = {}
    with TemporaryDirectory(prefix=".partial-", dir=data) as scratch:
        for name, item in items.items():
            if not item.missing(data):
                note(f"{name}: already there")
                continue
            try:
                note(f"{name}: {_fetch_item(item, data, Path(scratch), mirror)} files")
            except InputError as error:
                failures[name] = str(error)
    if failures:
        causes = "; ".join(f"{name}: {cause}" for name, cause in failures.items())
        raise InputError(f"{causes}. Try again, or save the files into {data} yourself (docs/data.md)")


def _fetch_item(item: Item, data: Path, scratch: Path, mirror: str | None) -> int:
    staged = scratch / "staged" / item.folder
    staged.mkdir(parents=True)
    for source in item.sources:
        file = scratch / source.name
        if not file.exists():
            _download(f"{mirror.rstrip('/')}/{source.name}" if mirror else source.where, file)
        if file.suffix == ".zip":
            _unpack(file, source, item, staged)
        else:
            file.rename(staged / source.name)
    if missing := item.missing(staged.parent):
        raise InputError(f"the download has no {', '.join(missing)}")
    files = item.files(staged.parent)
    for file in files:
        try:
            item.read(file)
        except (InputError, OSError) as error:
            raise InputError(str(error).replace(str(staged.parent), "the download")) from None
    if not (data / item.folder).exists() or not any((data / item.folder).iterdir()):
        staged.replace(data / item.folder)
        return len(files)
    for file in files:
        if not (final := data / file.relative_to(staged.parent)).exists():
            final.parent.mkdir(exist_ok=True)
            shutil.move(file, final)
    return len(files)


def _download(where: str, file: Path) -> None:
    pooch, gdown = import_extra("pooch", "download"), import_extra("gdown", "download")
    pooch.get_logger().setLevel("WARNING")
    partial = file.with_name(f"{file.name}.partial")
    try:
        if "://" in where:
            pooch.HTTPDownloader(progressbar=sys.stderr.isatty())(where, str(partial), None)
        else:
            gdown.download(id=where, output=str(partial), quiet=not sys.stderr.isatty())
        with partial.open("rb") as fetched:
            start = fetched.read(512)
    except Exception as error:  # the two libraries, and those under them, share no base class
        raise InputError(f"cannot fetch {where} ({' '.join(str(error).split())[:200]})") from None
    if start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        raise InputError(f"{where} gave a web page in place of {file.name}; it may be over its quota, or have moved")
    partial.rename(file)


def _unpack(archive: Path, source: Source, item: Item, into: Path) -> None:
    """The item's files, from whichever of the archive's folders holds them."""
    try:
        with zipfile.ZipFile(archive) as opened:
            for member in opened.infolist():
                name = PureWindowsPath(member.filename)  # which reads both kinds of slash, and drives
                if name.anchor or ".." in name.parts:
                    raise InputError(f"{source.name} is refused, as its member {member.filename!r} leaves the folder")
                # An archive of one item need not wrap it in a folder.
                path = PurePosixPath(item.folder, *name.parts)
                for pattern in item.patterns:
                    if path.match(f"{item.folder}/{pattern}") and not (member.is_dir() or path.name.startswith(".")):
                        if member.file_size > MAX_JSON_BYTES:
                            raise InputError(
                                f"{source.name} is refused, as its member {member.filename!r} is too large"
                            )
                        file = into.joinpath(*path.parts[-1 - pattern.count("/") :])
                        file.parent.mkdir(exist_ok=True)
                        file.write_bytes(opened.read(member))
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise InputError(f"{source.name} is cut off, or not a zip file ({error})") from None
