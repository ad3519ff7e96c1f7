import io
import json
import os
import runpy
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from shutil import copytree
from typing import NamedTuple
from unittest.mock import patch

import pytest
from hypothesis import settings

from led_tasks.cli import main
from samples import ROOT, write_bert, write_data

os.environ.setdefault("OMP_NUM_THREADS", "1")  # the tests run in several processes
REAL_DATA = os.environ.get("LED_DATA")
settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def own_environment(tmp_path_factory):
    # Not on import, or pytest's worker processes would never see LED_DATA.
    for name in ("LED_DATA", "LED_TRACEBACK"):
        os.environ.pop(name, None)
    os.environ["LED_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def real_data():
    return Path(REAL_DATA) if REAL_DATA else pytest.skip("set LED_DATA to test on the real data")


@pytest.fixture(scope="session")
def downloads():
    if not os.environ.get("LED_TEST_DOWNLOADS"):
        pytest.skip("set LED_TEST_DOWNLOADS=1 to test with models from Hugging Face")


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    """A small data folder in the official layout. Do not change it; `own_data` is a copy."""
    return write_data(tmp_path_factory.mktemp("my data"))


@pytest.fixture
def own_data(data, tmp_path):
    return copytree(data, tmp_path / "own data")


@pytest.fixture(scope="session")
def bert(data, tmp_path_factory):
    """A tiny BERT with random weights, saved as Hugging Face saves one."""
    return str(write_bert(tmp_path_factory.mktemp("bert"), data))


@pytest.fixture
def example(monkeypatch, capsys):
    """Runs a program of examples/, and returns what it printed."""

    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        runpy.run_path(str(ROOT / "examples" / name), run_name="__main__")
        return capsys.readouterr().out

    return run


class Ran(NamedTuple):
    status: int
    out: str
    err: str


class Led:
    """The `led` command, in this process."""

    def run(self, *arguments, stdin=""):
        out, err = io.TextIOWrapper(io.BytesIO(), "utf-8"), io.StringIO()
        with (
            patch.multiple(sys, argv=["led", *map(str, arguments)], stdin=io.StringIO(stdin)),
            patch("warnings.formatwarning"),
            redirect_stdout(out),
            redirect_stderr(err),
            pytest.raises(SystemExit) as stop,
        ):
            main()
        out.seek(0)
        code = stop.value.code or 0
        return (
            Ran(1, out.read(), f"{err.getvalue()}{code}\n")
            if isinstance(code, str)
            else Ran(code, out.read(), err.getvalue())
        )

    def __call__(self, *arguments, stdin=""):
        with patch.dict(os.environ, LED_TRACEBACK="1"):
            ran = self.run(*arguments, stdin=stdin)
        assert ran.status == 0, ran.err
        return ran.out

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json"))

    def refuses(self, *arguments):
        """The one line with which it refuses."""
        ran = self.run(*arguments)
        line = ran.err.splitlines()[-1] if ran.err else ""
        assert ran.status and line.startswith("error: ") and "LED_TRACEBACK" not in line, ran
        return line


@pytest.fixture(scope="session")
def led():
    return Led()
