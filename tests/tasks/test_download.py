"""Downloading, from a server on this machine, and checking a data folder."""

import hashlib
import json
import re
import shlex
import shutil
import socket
import threading
import zipfile
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from led_env import load_split, save_house
from led_env.errors import import_extra
from led_tasks.data.catalogue import ITEMS, digest
from samples import ROOT, edit_json, line_house


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


def first_layout(record):
    """A record as WAY first published it."""
    if "detailedNavPath" in record:
        record["detailedNavPath"] = [[[name, [10, 20], 0] for name in moves] for moves in record["detailedNavPath"]]
        record["navPath"] = [[name, [10, 20], 0] for name in record["navPath"]]
    record["annotationId"] = record.pop("episodeId")


@pytest.fixture
def served(data, tmp_path):
    """The files, packed as their sources pack them."""
    folder = tmp_path / "served"
    folder.mkdir()
    github = "Matterport3DSimulator-589d091/"
    for name, prefix, parts, others in [
        ("connectivity.zip", github, ["connectivity"], [github, f"{github}connectivity/scans.txt"]),
        ("way_splits.zip", "", ["way_splits"], ["way_splits/", "__MACOSX/way_splits/._train_data.json"]),
        (
            "navgpt.zip",
            "R2R/",
            ["observations_list", "objects_list"],
            ["/", "R2R/", "notes.json", "R2R/observations_list_summarized/h0.json"],
        ),
        ("floorplans.zip", "", ["floorplans"], ["README.md"]),
    ]:
        with zipfile.ZipFile(folder / name, "w") as archive:
            for other in others:
                archive.writestr(zipfile.ZipInfo(other), "" if other.endswith("/") else "not wanted")
            for file in (file for part in parts for file in (data / part).rglob("*.*")):
                archive.write(file, prefix + str(file.relative_to(data)))
    for part in ("R2R", "REVERIE", "room_labels"):
        shutil.copytree(data / part, folder, dirs_exist_ok=True)
    return folder


@pytest.fixture
def mirror(served):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=served)) as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def download(mirror, tmp_path):
    return "data", "download", "--data", tmp_path / "got", "--mirror", mirror


def test_the_readmes_real_data_commands_run_from_an_empty_folder(led, mirror, bert, tmp_path, monkeypatch):
    (tmp_path / "empty").mkdir()
    monkeypatch.chdir(tmp_path / "empty")
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    (block,) = [block for block in blocks if "led data download" in block]
    commands = [shlex.split(line, comments=True)[1:] for line in block.splitlines() if line.startswith("led ")]
    # The commands stay as they are written. These options only keep them offline and short.
    added = {
        "download": ["--mirror", mirror, "--accept-terms"],
        "train": ["--text-model", bert, "--epochs", "1", "--set", "max_batches=1"],
    }
    outputs = [led(*command, *added.get(command[command[0] == "data"], [])) for command in commands]
    assert [command[0] for command in commands].count("train") >= 1 and commands[-1][0] == "eval"
    assert "valUnseen" in outputs[-1] and re.search(r"runs/quick +16 +\d", outputs[-1])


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

    def pretend(id, output, quiet, timeout):
        asked.append((id, timeout))
        shutil.copy(served / "way_splits.zip", output)

    monkeypatch.setattr("gdown.download", pretend)
    ran = led.run("data", "download", "way", "--data", tmp_path / "got", "--accept-terms")
    assert asked == [(ITEMS["way"].downloads[0].where, 60)] and len(list((tmp_path / "got/way_splits").iterdir())) == 4
    assert "warning: way: the download has 16 episodes in valUnseen_data.json, where WAY has 579" in ran.err


def test_an_archive_that_unpacks_too_large_is_refused(led, download, monkeypatch):
    monkeypatch.setattr("led_tasks.data.download.MAX_JSON_BYTES", 100)
    assert "too large" in led.refuses(*download, "--accept-terms", "graphs")


def test_a_silent_server_is_given_up(led, tmp_path, monkeypatch):
    monkeypatch.setattr("led_tasks.data.download.TIMEOUT_S", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        mirror = f"http://127.0.0.1:{silent.getsockname()[1]}"
        line = led.refuses("data", "download", "r2r", "--data", tmp_path, "--accept-terms", "--mirror", mirror)
    assert "timed out" in line


def test_a_mirror_must_be_a_url(led, tmp_path, monkeypatch):
    monkeypatch.setattr("gdown.download", lambda **_: pytest.fail("taken for a Drive id"))
    assert "not a URL" in led.refuses("data", "download", "--data", tmp_path, "--accept-terms", "--mirror", "copies")


def test_an_official_source_must_have_its_hash(led, data, mirror, tmp_path, monkeypatch):
    def pin(sha256):
        source = ITEMS["graphs"].downloads[0]._replace(where=f"{mirror}/connectivity.zip", sha256=sha256)
        monkeypatch.setitem(ITEMS, "graphs", replace(ITEMS["graphs"], downloads=(source,)))
        return "data", "download", "graphs", "--data", tmp_path / "got", "--accept-terms"

    assert "SHA-256" in led.refuses(*pin("0" * 64)) and not any((tmp_path / "got").iterdir())
    graphs = sorted((data / "connectivity").iterdir())
    listing = "".join(f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n" for file in graphs)
    led(*pin(hashlib.sha256(listing.encode()).hexdigest()))
    assert contents(tmp_path / "got/connectivity") == contents(data / "connectivity")


def test_everything_on_github_is_pinned_and_hashed():
    on_github = [download for item in ITEMS.values() for download in item.downloads if "github" in download.where]
    assert len(on_github) == 5
    assert all(re.search("/[0-9a-f]{40}[/.]", download.where) and download.sha256 for download in on_github)


def test_the_hashes_are_those_of_the_real_files(real_data):
    assert digest(ITEMS["graphs"].files(real_data)) == ITEMS["graphs"].downloads[0].sha256
    assert all(digest([real_data / "room_labels" / name]) == sha256 for name, _, sha256 in ITEMS["rooms"].downloads)


@pytest.mark.parametrize(
    ("item", "lost"),
    [("graphs", "connectivity/h[1-8]*"), ("captions", "observations_list/h3*"), ("floorplans", "floorplans/*/h3*")],
)
def test_a_partial_folder_is_completed(led, data, download, tmp_path, item, lost):
    got = shutil.copytree(data, tmp_path / "got")
    for file in got.glob(lost):
        file.unlink()
    led(*download, "--accept-terms", item)
    assert contents(got) == contents(data)


def test_a_complete_item_is_not_fetched_again(led, served, download, tmp_path):
    (served / "connectivity.zip").unlink()
    graphs = [tmp_path / f"got/connectivity/{number:02}aBcDeFgHi_connectivity.json" for number in range(90)]
    graphs[0].parent.mkdir(parents=True)
    for graph in graphs:
        graph.touch()
    assert "graphs: already there" in led.run(*download, "--accept-terms", "graphs").err
    graphs[0].rename(graphs[0].with_name("headquarter_connectivity.json"))
    assert "404" in led.refuses(*download, "--accept-terms", "graphs")


def test_ways_first_layout_gives_the_same_episodes(led, data, served, download, tmp_path):
    with zipfile.ZipFile(served / "way_splits.zip", "w") as archive:
        for file in (data / "way_splits").iterdir():
            records = json.loads(file.read_text())
            for record in records:
                first_layout(record)
            archive.writestr(file.name, json.dumps(records))
    led(*download, "--accept-terms", "graphs", "way")
    assert list(load_split(tmp_path / "got")) == list(load_split(data))


def test_check_says_what_is_wrong_and_what_comes_next(led, own_data):
    assert "next: led train quick" in led("data", "check", "--data", own_data)
    shutil.rmtree(own_data / "observations_list")
    text = led("data", "check", "--data", own_data)
    assert "can run: led eval" in text and "(needs captions)" in text and "next: led data download captions" in text
    edit_json(own_data / "way_splits/valSeen_data.json", lambda records: records[0].update(scanName="h5"))
    ran = led.run("data", "check", "--data", own_data, "--json")
    assert ran.status and "episode 1000" in json.loads(ran.out)["items"]["way"]["problems"][0]


@pytest.mark.parametrize(
    ("lost", "blocked", "needs", "step"),
    [
        ("way_splits/train_data.json", "led train quick", "way_splits/train_data.json", "way"),
        ("way_splits/valUnseen_data.json", "led eval", "way_splits/valUnseen_data.json", "way"),
        ("connectivity/h0_connectivity.json", "led train quick", "graphs", "graphs"),
        ("observations_list/h0.json", "led train quick", "captions", "captions"),
        ("R2R/R2R_train.json", "led train led-bert-paths", "r2r", "r2r"),
    ],
)
def test_check_knows_which_files_each_command_needs(led, own_data, lost, blocked, needs, step):
    (own_data / lost).unlink()
    shutil.rmtree(own_data / "floorplans")
    text = led.run("data", "check", "--data", own_data).out
    assert re.search(rf"cannot run: {blocked}.*needs {needs}", text) and f"next: led data download {step} " in text
    assert ("can run: led eval" in text) == (blocked != "led eval")


def test_check_takes_a_folder_of_ones_own_buildings(led, tmp_path):
    save_house(line_house(captions=["a bed", "a sink", "a stove"]), tmp_path)
    text = led("data", "check", "--data", tmp_path)
    assert "can run: led locate" in text and "next: led locate" in text


def test_a_missing_extra_names_the_install_command():
    with pytest.raises(ModuleNotFoundError, match=r'pip install "\.\[download\]"'):
        import_extra("no_such_module", "download")


def test_the_real_data_is_sound(led, real_data):
    assert "can run: led train quick" in led("data", "check", "--data", real_data)
