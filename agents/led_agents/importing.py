"""Users' own classes, named as `module:Name`."""

import importlib
import inspect
import sys
from contextlib import suppress
from functools import reduce
from pathlib import Path
from typing import Any

from led_agents.locators.adapting import is_locator
from led_env import InputError

_FORM = "write it as my_module:MyClass, with no folder and no .py"


def import_object(path: str) -> Any:
    module_name, _, name = path.partition(":")
    if not all(part.isidentifier() for part in (*module_name.split("."), *name.split("."))):
        raise InputError(f"{path!r} is not an import path; {_FORM}")
    # As `python -m` would find it. Last, so that it shadows nothing.
    if "" not in sys.path:
        sys.path.append("")
    try:
        module = importlib.import_module(module_name)
    except (ImportError, SyntaxError) as error:
        if not (isinstance(error, ModuleNotFoundError) and f"{module_name}.".startswith(f"{error.name}.")):
            raise InputError(f"cannot import {path}: its own code fails with: {error}") from error
        advice = _FORM if module_name.endswith(".py") else "run from its folder, or install it"
        raise InputError(f"cannot import {path}: no module named {error.name!r}; {advice}") from None
    try:
        return reduce(getattr, name.split("."), module)
    except AttributeError:
        raise InputError(f"cannot import {path}: module {module_name} has no {name}") from None


def make_object(path: str) -> Any:
    """The named object; a class or a function is called, with no arguments."""
    found = import_object(path)
    if not (isinstance(found, type) or (callable(found) and not is_locator(found))):
        return found
    try:
        with suppress(ValueError):  # a built-in may have no signature
            inspect.signature(found).bind()
    except TypeError as error:
        raise InputError(
            f"{path} is called with no arguments, but is {error}; give it a default, or name a function that makes it"
        ) from None
    return found()


def source_files(path: str) -> list[Path]:
    """The files of the named object's module, and of the loaded modules in the same folder."""
    import_object(path)
    files = {name: getattr(module, "__dict__", {}).get("__file__") for name, module in list(sys.modules.items())}
    own = files[path.partition(":")[0]]
    folder = own and Path(own).parent
    return sorted(
        {Path(file) for file in files.values() if file and Path(file).parent == folder and Path(file).is_file()}
    )
