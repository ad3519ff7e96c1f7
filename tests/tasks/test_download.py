"""Downloading, from a server on this machine, and checking a data folder."""

import json
import shutil
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from led_env.errors import import_extra
from led_tasks.data.catalogue import ITEMS
from samples import edit_json


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture
def served(data, tmp_path):
    """The files, packed as their sources pack them."""
    folder = tmp_path / "served"
    folder.mkdir()
    for name, prefix, parts in [
        ("connectivity.zip", "Matterport3DSimulator-master/", ["connectivity"]),
        ("way_splits.zip", "", ["way_splits"]),
        ("navgpt.zip", "R2R/", ["observations_list", "objects_list"]),
        ("floorplans.zip", "", ["floorplans"]),
    ]:
        with zipfile.ZipFile(folder / name, "w") as archive:
            archive.writestr(f"{prefix}README.md", "other files are left out")
            for file in (file for part in parts for file in (data / part).rglob("*.*")):
                archive.write(file, prefix + str(file.relative_to(data)))
    for part in ("R2R", "REVERIE", "room_labels"):
        shutil.copytree(data / part, folder, dirs_exist_ok=True)
    return folder


@pytest.fixture
def download(served, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=served)) as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}).start()
        yield ("data", "download", "--data", tmp_path / "got", "--mirror", f"http://127.0.0.1:{server.server_port}")
        server.shutdown()


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_everything_arrives_in_the_layout_that_data_reads(led, data, download, tmp_path):
    assert "--accept-terms" in led.refuses(*download) and not (tmp_path / "got").exists()
    assert "MP_TOS.pdf" in led.run(*download, "--accept-terms").err
    assert contents(tmp_path / "got") == contents(data)
    (tmp_path / "got/way_splits/test_data.json").unlink()
    (tmp_path / "got/way_splits/train_data.json").write_text("mine")
    led(*download, "--accept-terms")
    assert (tmp_path / "got/way_splits/test_data.json").exists() and (
        tmp_path / "got/way_splits/train_data.json"
    ).read_text() == "mine"


def add_member(name, content):
    def change(path):
        with zipfile.ZipFile(path, "a") as archive:
            archive.writestr(name, content)

    return change


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda path: path.write_text("\n<!DOCTYPE html><title>Quota exceeded</title>"), "a web page"),
        (lambda path: path.write_bytes(path.read_bytes()[:999]), "cut off"),
        (lambda path: path.unlink(), "404"),
        (add_member("../escape.json", "[]"), "leaves the folder"),
        (add_member("/escape.json", "[]"), "leaves the folder"),
        (add_member("connectivity/bad_connectivity.json", "[{"), "bad_connectivity.json: cut off"),
    ],
)
def test_a_bad_download_leaves_nothing_and_stops_nothing_else(led, served, download, tmp_path, change, cause):
    change(served / "connectivity.zip")
    assert cause in led.refuses(*download, "--accept-terms", "graphs", "r2r")
    assert [path.name for path in (tmp_path / "got").iterdir()] == ["R2R"] and not list(tmp_path.rglob("escape.json"))


def test_google_drive_goes_through_gdown(led, served, tmp_path, monkeypatch):
    asked = []
    monkeypatch.setattr(
        "gdown.download", lambda id, output, quiet: asked.append(id) or shutil.copy(served / "way_splits.zip", output)
    )
    led("data", "download", "way", "--data", tmp_path / "got", "--accept-terms")
    assert asked == [ITEMS["way"].sources[0].where] and len(list((tmp_path / "got/way_splits").iterdir())) == 4


def test_check_says_what_is_wrong_and_what_comes_next(led, own_data):
    assert "next: led train quick" in led("data", "check", "--data", own_data)
    shutil.rmtree(own_data / "observations_list")
    text = led("data", "check", "--data", own_data)
    assert "can run: led eval" in text and "(needs captions)" in text and "next: led data download captions" in text
    edit_json(own_data / "way_splits/valSeen_data.json", lambda records: records[0].update(scanName="h5"))
    ran = led.run("data", "check", "--data", own_data, "--json")
    assert ran.status and "episode 1000" in json.loads(ran.out)["items"]["way"]["problems"][0]


def test_a_missing_extra_names_the_install_command():
    with pytest.raises(ModuleNotFoundError, match=r'pip install "\.\[download\]"'):
        import_extra("no_such_module", "download")


def test_the_real_data_is_sound(led, real_data):
    assert "can run: led train quick" in led("data", "check", "--data", real_data)
