"""Checks on the paths and options that a command is given. `guard` applies them to every command."""

import gzip
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial, wraps
from itertools import combinations, permutations
from pathlib import Path
from typing import Any, NamedTuple

import click

# What is read from a folder. Other files in it, such as earlier results, may be written again.
_MODEL_FILES = (
    *("config.json", "*_config.json", "tokenizer.json", "vocab.txt", "README.md", "resume.pt"),
    *("manifest.json", "*.safetensors", "*/*.safetensors", "*.bin", "*.mdb"),
)
_FILES_BY_OPTION = {
    "skyboxes": ("*/matterport_skybox_images/*",),
    "panoramas": ("*/*",),
    "meshes": ("*/*.glb",),
    "shards": ("**/*",),
}


class OutputFile(click.Path):
    """The type of an option that names a file to write."""

    def __init__(self) -> None:
        super().__init__(path_type=Path, readable=False)


class _Given(NamedTuple):
    label: str
    name: str
    path: Path

    def files(self) -> list[Path]:
        """The existing files that this option stands for."""
        from led_env.data.folder import SUBFOLDERS

        if not self.path.is_dir():
            return [self.path] if self.path.is_file() else []
        patterns: tuple[str, ...] = _FILES_BY_OPTION.get(self.name, _MODEL_FILES)
        if self.name == "data":
            patterns = tuple(f"{folder}/{pattern}" for folder in SUBFOLDERS for pattern in ("*", "*/*"))
        return [file for pattern in patterns for file in self.path.glob(pattern) if file.is_file()]


def guard(command: click.Command) -> None:
    """Make a command, and those under it, expand `~` and refuse outputs that would destroy something.

    A second output file, Locator or split is refused where only one is taken, since both were probably meant.

    The outputs are the options of type `OutputFile`, and any `--out`. Every other value that names
    an existing file or folder is an input.
    """
    if isinstance(command, click.Group):
        for subcommand in command.commands.values():
            guard(subcommand)
    elif command.callback is not None:
        callback = command.callback

        @wraps(callback)
        def guarded(**values: Any) -> Any:
            values = _expanded_values(command, values)
            _check_outputs(command.params, values)
            return callback(**values)

        command.callback = guarded
        command.parse_args = partial(_parse_once, command)  # type: ignore[method-assign]


def _parse_once(command: click.Command, context: click.Context, arguments: list[str]) -> list[str]:
    _, _, typed = command.make_parser(context).parse_args(list(arguments))
    for parameter, count in Counter(typed).items():
        checked = isinstance(parameter.type, OutputFile) or parameter.opts[0] in ("--locator", "--observer", "--split")
        if checked and count > 1 and not parameter.multiple:
            raise click.UsageError(f"{parameter.opts[0]} is given {count} times, but takes one value.", context)
    return type(command).parse_args(command, context, arguments)


def recheck(**paths: Sequence[Path]) -> None:
    """Check the running command again, for one that derives its paths: `recheck(results=[...])`."""
    context = click.get_current_context()
    values = context.params | {name: tuple(found) for name, found in paths.items()}
    _check_outputs(context.command.params, _expanded_values(context.command, values))


def _expanded_values(command: click.Command, values: Mapping[str, Any]) -> dict[str, Any]:
    options = {parameter.name for parameter in command.params if isinstance(parameter, click.Option)}
    return {name: _expanded(value, name in options) for name, value in values.items()}


def _expanded(value: Any, is_option: bool) -> Any:
    """The shell leaves the `~` of `--out=~/x` alone. Text in an argument may be a message, so it is kept."""
    if isinstance(value, tuple):
        return tuple(_expanded(item, is_option) for item in value)
    if isinstance(value, Path):
        return value.expanduser()
    if is_option and isinstance(value, str) and (value == "~" or value.startswith("~/")):
        return str(Path(value).expanduser())
    return value


def _check_outputs(parameters: list[click.Parameter], values: Mapping[str, Any]) -> None:
    outputs: list[_Given] = []
    inputs: list[_Given] = []
    for parameter in parameters:
        is_output = isinstance(parameter.type, OutputFile) or parameter.name == "out"
        (outputs if is_output else inputs).extend(_paths(parameter, values.get(parameter.name or "")))
    if not outputs:
        return

    from led_env import InputError
    from led_env.files import is_stream

    outputs = [output for output in outputs if not is_stream(output.path)]
    for first, second in combinations(outputs, 2):
        if first.path.resolve() == second.path.resolve() or _identities(first).keys() & _identities(second):
            raise InputError(f"{first.label} and {second.label} both name {second.path}; give each its own file")
    for outer, inner in permutations(outputs, 2):
        if outer.name != "out" and outer.path.resolve() in inner.path.resolve().parents:
            raise InputError(f"{outer.label} names the file {outer.path}, so {inner.label} cannot use it as a folder")
    for output in outputs:
        replaced = _identities(output)
        for given in inputs if replaced else ():
            lost = [file for identity, file in _identities(given).items() if identity in replaced]
            if lost:
                raise InputError(
                    f"{output.label} {output.path} would overwrite {lost[0]}, an input from {given.label}; "
                    "choose another name"
                )
        if output.name != "record" and _holds_episodes(output.path):
            raise InputError(f"{output.label} {output.path} would overwrite a file of episodes; choose another name")


def _holds_episodes(path: Path) -> bool:
    """Recorded dialogs cannot be made again, so they are kept even if this command does not read them."""
    if not path.is_file():
        return False
    with suppress(OSError, EOFError), (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
        start = file.read(1 << 16).replace(b"\0", b"")  # which leaves the ASCII of UTF-16
        return bool(re.match(rb'\W{0,3}\s*\[.*"(dialogArray|scanName)"\s*:', start, re.DOTALL))
    return False


def _paths(parameter: click.Parameter, value: Any) -> Iterator[_Given]:
    label = parameter.opts[0] if isinstance(parameter, click.Option) else parameter.human_readable_name
    for item in value if isinstance(value, tuple | list) else [value]:
        if isinstance(item, Path):
            yield _Given(label, parameter.name or "", item)
        elif isinstance(item, str) and item and isinstance(parameter, click.Option):
            module, colon, _ = item.rpartition(":")  # my_module:MyLocator
            source = module if module.endswith(".py") else f"{module.replace('.', '/')}.py"
            for name in [item, source] if colon else [item]:
                if _exists(name):
                    yield _Given(label, parameter.name or "", Path(name))


def _exists(name: str) -> bool:
    try:
        return Path(name).exists()
    except OSError:  # text that is too long to be a path, such as a prompt
        return False


def _identities(given: _Given) -> dict[tuple[int, int], Path]:
    """The files by device and inode, which are the same through symbolic and hard links."""
    return {((status := file.stat()).st_dev, status.st_ino): file for file in given.files()}
