"""Writing files: nothing that the user had is lost."""

import errno
import gzip
import json
import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from led_env import Episode, EpisodeWriter, InputError, read_episodes, write_episodes
from led_env.files import atomic, write_text
from samples import ROOT

posix = pytest.mark.skipif(os.name != "posix", reason="needs pipes, links and modes")


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_write_leaves_the_earlier_file(tmp_path, failure):
    path = tmp_path / "results.json"
    path.write_text("earlier")
    with pytest.raises(type(failure)), atomic(path) as scratch:
        scratch.write_text("half")
        raise failure
    assert path.read_text() == "earlier" and list(tmp_path.iterdir()) == [path]


@posix
def test_a_replaced_file_keeps_its_mode_and_its_links(tmp_path):
    path, link = tmp_path / "private", tmp_path / "link"
    path.touch(0o640)
    link.symlink_to(path)
    write_text(link, "new")
    assert link.is_symlink() and path.read_text() == "new" and path.stat().st_mode & 0o777 == 0o640


def test_a_read_only_file_is_not_replaced(tmp_path, monkeypatch):
    (path := tmp_path / "kept").write_text("earlier")
    monkeypatch.setattr("os.access", lambda asked, mode: asked != path)  # a mode would not stop root
    with pytest.raises(PermissionError, match="read-only"):
        write_text(path, "new")
    assert path.read_text() == "earlier"


@posix
def test_a_pipe_is_written_in_place(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    write_text(pipe, "through")
    assert os.read(reader, 99) == b"through" and pipe.is_fifo()
    os.close(reader)


@posix
def test_standard_output_keeps_its_order_in_a_redirected_file(tmp_path):
    script = "from led_env.files import write_text; print('a'); write_text('/dev/stdout', 'b\\n'); print('c')"
    with (tmp_path / "log").open("w") as log:
        subprocess.run([sys.executable, "-c", script], stdout=log, check=True, cwd=ROOT)
    assert (tmp_path / "log").read_text() == "a\nb\nc\n"


def game(name, reply="Here."):
    return Episode(name, "line", ("Where?", reply), "a", (("a",),), simulated=True)


def _add_games(path, writer_name):
    writer = EpisodeWriter(path)
    for number in range(40):
        writer.add([game(number, f"{writer_name} {number}")])


@posix
@pytest.mark.filterwarnings("ignore:.*fork.*")
def test_writers_in_processes_and_threads_lose_nothing(tmp_path):
    path, context = tmp_path / "new folder/games.json", multiprocessing.get_context("fork")
    processes = [context.Process(target=_add_games, args=(path, name)) for name in "ab"]
    for process in processes:
        process.start()
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(_add_games, [path] * 2, "cd"))
    for process in processes:
        process.join()
    replies = sorted(episode.dialog[1] for episode in read_episodes(path))
    assert replies == sorted(f"{name} {number}" for name in "abcd" for number in range(40))


def test_adding_does_not_read_the_file_again(tmp_path, monkeypatch):
    write_episodes(path := tmp_path / "games.json", [game("1")])
    writers = [EpisodeWriter(path), EpisodeWriter(path)]
    with monkeypatch.context() as patch:
        patch.setattr(Path, "read_bytes", lambda _: pytest.fail("read whole"))
        written = [writer.add([game("1")])[0].id for writer in writers * 2]
    assert written == ["1-2", "1-3", "1-4", "1-5"] and [episode.id for episode in read_episodes(path)][1:] == written


@pytest.mark.parametrize(
    ("name", "encode"),
    [
        ("a.json", lambda text: (text + " \r\n" * 999).encode("utf-8-sig")),
        ("a.json", lambda text: text.encode("utf-16")),
        ("a.json", lambda text: text.encode("utf-16-be")),
        ("a.json.gz", lambda text: gzip.compress(text.encode())),
    ],
)
def test_adding_keeps_every_field_of_earlier_records(tmp_path, name, encode):
    earlier = {"episodeId": 1, "scanName": "line", "dialogArray": ["caf\u00e9 ]"], "mine": [1]}
    (path := tmp_path / name).write_bytes(encode(json.dumps([earlier], ensure_ascii=False)))
    writer = EpisodeWriter(path)
    added = writer.add([game("2")]) + writer.add([game("3")])
    content = gzip.decompress(path.read_bytes()) if name.endswith(".gz") else path.read_bytes()
    assert json.loads(content)[0] == earlier and read_episodes(path)[1:] == added == [game("2"), game("3")]


def test_a_file_that_was_replaced_or_deleted_meanwhile_is_noticed(tmp_path):
    writer = EpisodeWriter(path := tmp_path / "games.json")
    for name in "12":
        writer.add([game(name)])
    path.write_text(path.read_text().replace('"2"', '"7"'))
    assert writer.add([game("7")])[0].id == "7-2"
    write_episodes(path, [game(name) for name in "345"])
    writer.add([game("5")])
    assert [episode.id for episode in read_episodes(path)] == ["3", "4", "5", "5-2"]
    path.unlink()
    assert writer.add([game("1")]) == read_episodes(path) == [game("1")]


@pytest.mark.parametrize("content", ['{"1": {"viewpoint": "a"}}', "[1, 2]", "my notes"])
def test_a_file_of_something_else_is_never_added_to(tmp_path, content):
    (path := tmp_path / "other.json").write_text(content)
    with pytest.raises(InputError, match=r"other\.json"):
        EpisodeWriter(path)
    assert path.read_text() == content


@posix
def test_a_full_disk_leaves_the_earlier_games_readable(tmp_path):
    import resource

    write_episodes(path := tmp_path / "games.json", [game("1")])
    writer, before, limits = EpisodeWriter(path), path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) + 20, limits[1]))
    try:
        with pytest.raises(OSError, match=r"games\.json"):
            writer.add([game("2")])
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert path.read_bytes() == before
    assert writer.add([game("2")]) == read_episodes(path)[1:] == [game("2")]
