"""A page as one self-contained text. Users' words reach it only as JSON, which the scripts set as text."""

import base64
import re
import secrets
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader

from led_env.pictures.scene import COLOURS

STATIC = Path(__file__).with_name("static")
_IMPORT = re.compile(r'^import .* "led/(.+)";$', re.MULTILINE)


def render_page(script: str, data: Mapping[str, Any], *, served: bool = False) -> str:
    """The page that runs `script`, a module under `static/`, on `data`. `data["title"]` is its title.

    Only a `served` page may make requests, and only to its own server.
    """
    return (
        _templates()
        .get_template("page.html")
        .render(
            data=data,
            entry=f"led/{script}",
            modules=_modules(script),
            styles=[f"styles/{path.name}" for path in sorted(STATIC.glob("styles/*.css"))],
            colours=COLOURS,
            connect="'self'" if served else "'none'",
            nonce=secrets.token_hex(16),
        )
    )


@cache
def _templates() -> Environment:
    templates = Environment(loader=FileSystemLoader(STATIC), autoescape=True)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return templates


@cache
def _modules(script: str) -> dict[str, str]:
    """An import map that holds `script` and all that it imports, since a local page cannot import files."""
    source = (STATIC / script).read_text(encoding="utf-8")
    named = f"{source}\n//# sourceURL=led/{script}"  # the name for stack traces
    modules = {f"led/{script}": f"data:text/javascript;base64,{base64.b64encode(named.encode()).decode()}"}
    for imported in _IMPORT.findall(source):
        modules |= _modules(imported)
    return modules
