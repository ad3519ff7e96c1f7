"""Workers, resuming, and language models in `led eval`."""

import json
import re
import shutil
import socket
import subprocess
import sys
import threading
import time
import zlib

import pytest

from chat_server import KEY, endpoint
from led_agents import load_locator
from led_agents.checkpoint_names import SHIPPED
from led_env import InputError, load_split
from led_tasks.evaluation.identity import locator_digest
from led_tasks.evaluation.journal import Journal
from led_tasks.evaluation.playing import Execution, evaluate
from led_tasks.workers import map_workers
from samples import edit_json

SLOW = """
import os

class Slow:
    played = []

    def act(self, obs, house):
        if len(self.played) == int(os.environ["STOP_AFTER"]):
            raise KeyboardInterrupt
        self.played.append(obs["dialog"])
        return len("".join(obs["dialog"])) % len(house)
"""


def by_prompt(body):
    prompt = body["messages"][0]["content"]
    places = re.findall(r"^(\d+): floor", prompt, re.MULTILINE)
    return f"GUESS: {places[zlib.crc32(prompt.encode()) % len(places)]}"


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.fixture
def server(monkeypatch, tmp_path):
    with endpoint(monkeypatch, tmp_path / "cache", by_prompt) as running:
        yield running


@pytest.fixture
def interrupted(led, own_data, tmp_path, monkeypatch):
    """The command of a run that Ctrl-C stopped after 5 episodes."""
    (tmp_path / "slow.py").write_text(SLOW)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "slow", raising=False)
    monkeypatch.setenv("STOP_AFTER", "5")
    command = ("eval", "--data", own_data, "--locator", "slow:Slow", "--results", tmp_path / "r.jsonl")
    ran = led.run(*command)
    assert ran.status and "repeat the command to resume" in ran.err and not (tmp_path / "r.jsonl").exists()
    monkeypatch.setenv("STOP_AFTER", "-1")
    return command


def test_workers_play_at_once_and_give_the_results_of_one(led, data, server, tmp_path):
    command = ("eval", "--data", data, "--locator", "openai://m?cache=false&retries=0", "--results")
    one = led.json(*command, tmp_path / "one")
    everyone = threading.Barrier(16, timeout=20)
    server.answer = lambda body: (everyone.wait(), by_prompt(body))[1]
    many = led.json(*command, tmp_path / "many", "--workers", 16)
    assert (tmp_path / "one").read_text() == (tmp_path / "many").read_text() and one["counts"] == many["counts"]
    assert many["counts"]["calls"] == 16 and many["counts"]["prompt tokens"] == 1600


def test_workers_do_not_share_a_locators_memory(data):
    class Remembering:
        def reset(self):
            self.heard = []

        def act(self, obs, house):
            self.heard.append(obs["dialog"][-1])
            time.sleep(0.002)
            return len(obs["action_mask"]) - 1 if obs["action_mask"][-1] else len("".join(self.heard)) % len(house)

    one, many = (evaluate(Remembering(), load_split(data), early=True, workers=count) for count in (1, 8))
    assert one.results == many.results


def test_after_an_error_workers_finish_what_they_began_and_begin_no_more():
    finished, both = [], threading.Barrier(2, timeout=20)

    def work(item):
        both.wait()
        time.sleep(0.2 * item)
        finished.append(1 / item)

    with pytest.raises(ZeroDivisionError):
        map_workers(lambda: work, range(10), 2, "")
    assert finished == [1]


def test_a_failed_call_stops_the_run_and_nothing_is_paid_for_twice(led, data, server, tmp_path):
    command = ("eval", "--data", data, "--locator", "openai://m?retries=1", "--results", path := tmp_path / "r.jsonl")
    server.answer = lambda body: 429 if len(server.requests) > 6 else by_prompt(body)
    line = led.refuses(*command)
    assert "episode 2006" in line and "HTTP 429" in line and KEY not in line and not path.exists()
    assert "unfinished run" in led.refuses("compare", "--data", data, "--common", f"{path}.partial")

    server.answer = by_prompt
    figures = led.json(*command, "--workers", 3)
    assert (figures["resumed"], figures["invalid_actions"], len(server.requests)) == (6, 0, 6 + 2 + 10)
    assert [file.name for file in tmp_path.glob("r.*")] == ["r.jsonl"]
    assert all(line["transcript"][1]["content"].startswith("GUESS") for line in lines(path))
    assert not any(KEY in file.read_text() for file in tmp_path.rglob("*") if file.is_file())

    again = led.json(*command)
    assert again["le"] == figures["le"] and len(server.requests) == 18
    assert again["counts"]["cached replies"] == 16 and "calls" not in again["counts"]


def test_a_report_makes_no_calls_of_its_own_and_rounds_are_counted(led, data, server, tmp_path):
    command = ("eval", "--data", data, "--locator", "openai://m?cache=false")
    assert led.json(*command, "--report", tmp_path / "r.html")["counts"]["calls"] == len(server.requests) == 16
    server.requests.clear()
    rounds = sum(episode.num_rounds for episode in load_split(data))
    assert led.json(*command, "--per-round")["counts"]["calls"] == len(server.requests) == rounds
    assert "probabilities" in led.refuses(*command, "--stopping-plot", tmp_path / "p.png")
    assert len(server.requests) == rounds


def test_a_shortlist_and_a_prompt_from_the_command_line(led, data, server, tmp_path):
    (tmp_path / "prompt.txt").write_bytes(b"\xef\xbb\xbfThink.\r\n{places}\r\n")
    options = "--shortlist", "center", "--shortlist-size", 3, "--prompt", tmp_path / "prompt.txt", "--seed", 4
    text = led("eval", "--data", data, "--locator", "openai://m", *options)
    prompt = server.requests[0]["messages"][0]["content"]
    assert re.match(r"Think\.\n(\d+: floor .*\n){3}\nLocator", prompt) and server.requests[0]["seed"] == 4
    assert re.search(r"16 calls; 1600 prompt tokens; 112 completion tokens; shortlist recall \d", text)


def test_any_locator_resumes_where_it_stopped(led, interrupted, tmp_path):
    with (tmp_path / "r.jsonl.partial").open("a") as file:
        file.write('{"key": "a line that a kill cut sh')
    assert "5 episodes, with their counts, are from an interrupted run" in led(*interrupted)
    assert len(sys.modules["slow"].Slow.played) == 16
    led(*interrupted[:-1], tmp_path / "fresh.jsonl")
    assert (tmp_path / "r.jsonl").read_text() == (tmp_path / "fresh.jsonl").read_text()


def test_a_run_is_never_resumed_with_something_else(led, interrupted, own_data, tmp_path):
    kept = (tmp_path / "r.jsonl.partial").read_bytes()
    assert "differs in the protocol" in led.refuses(*interrupted, "--known-floor")
    assert "differs in the data" in led.refuses(*interrupted, "--houses", "h7")
    assert "differs in the Locator" in led.refuses(*interrupted[:4], "center", *interrupted[5:])
    (tmp_path / "slow.py").write_text(SLOW + "        # changed\n")
    assert "differs in the Locator;" in led.refuses(*interrupted)
    (tmp_path / "slow.py").write_text(SLOW)
    edit_json(own_data / "observations_list/h8.json", lambda views: {name: seen[::-1] for name, seen in views.items()})
    assert "differs in the data;" in led.refuses(*interrupted)
    assert (tmp_path / "r.jsonl.partial").read_bytes() == kept


def test_a_language_model_resumes_with_more_time_but_not_with_other_settings(led, data, tmp_path, monkeypatch):
    command = "eval", "--data", data, "--results", tmp_path / "r.jsonl", "--locator"
    with endpoint(monkeypatch, tmp_path) as server:
        server.answer = lambda body: 429 if len(server.requests) == 4 else by_prompt(body)
        assert "HTTP 429" in led.refuses(*command, "openai://m?retries=0&cache=false")
        assert "differs in the Locator" in led.refuses(*command, "openai://m?retries=0&cache=false&max_tokens=9")
        assert led.json(*command, "openai://m?cache=false&timeout=300")["resumed"] == 3


def test_a_checkpoint_is_known_by_its_files(tmp_path):
    folder = str(shutil.copytree(SHIPPED["demo"], tmp_path / "run"))
    before = locator_digest(folder)
    (tmp_path / "run/notes.txt").write_text("This changes nothing.")
    assert locator_digest(folder) == before
    with (tmp_path / "run/model.safetensors").open("r+b") as weights:
        weights.seek(-4, 2)
        weights.write(b"1234")
    assert locator_digest(folder) != before


def test_beliefs_survive_resuming(data, tmp_path):
    split, center = load_split(data), load_locator("center")
    first, second = (
        evaluate(center, split, keep_beliefs=True, execution=Execution(Journal(tmp_path / "r", {}))) for _ in range(2)
    )
    assert (first.resumed, second.resumed) == (0, 16) and first.results == second.results
    assert all((second.beliefs[name] == belief).all() for name, belief in first.beliefs.items()) and first.beliefs


def test_a_checkpoint_plays_alike_in_workers(data):
    split, demo = load_split(data), load_locator("demo")
    assert evaluate(demo, split, workers=2).results == evaluate(demo, split).results


def test_another_file_with_the_journals_name_is_left_alone(tmp_path):
    (tmp_path / "r.partial").write_text("my notes")
    with pytest.raises(InputError, match="is not an unfinished run"):
        Journal(tmp_path / "r", {})


def test_a_real_server(led, downloads, data, tmp_path, monkeypatch):
    model = "HuggingFaceTB/SmolLM2-135M-Instruct"
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{port}/v1")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    serve = ["-m", "transformers.cli.transformers", "serve", model, "--dtype=float32", "--host=127.0.0.1"]
    with subprocess.Popen([sys.executable, *serve, f"--port={port}"]) as process:
        try:
            (tmp_path / "two.json").write_text(
                json.dumps(json.loads((data / "way_splits/test_data.json").read_text())[:2])
            )
            while process.poll() is None and not listening(port):
                time.sleep(0.2)
            figures = led.json(
                *("eval", "--data", data, "--split", tmp_path / "two.json", "--results", tmp_path / "r.jsonl"),
                *("--locator", f"openai://{model}?max_tokens=4&retries=1", "--shortlist=center", "--shortlist-size=2"),
                *("--caption-budget", 0),
            )
        finally:
            process.terminate()
    counts = figures["counts"]
    assert counts["calls"] >= 2 and counts["prompt tokens"] > 100 and 0 < counts["completion tokens"] <= 16
    assert all(line["transcript"][1]["content"] for line in lines(tmp_path / "r.jsonl"))


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
