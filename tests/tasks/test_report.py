"""What a report holds. test_pages.py tests how it looks in a browser."""

import json
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

from browsing import page_data
from chat_server import endpoint
from led_agents import as_locator
from led_env import Episode, House, load_split
from led_tasks.bench import browser
from led_tasks.evaluation.runs import run_locator
from led_tasks.replay.report import write_report
from led_tasks.web.houses import house_data
from samples import line_house


def scored(episode, locator=0):
    play = episode["plays"][locator]
    return play["outcomes"][str(play["scored"])]


class Counting:
    """Each node's score is how often the dialog says its caption."""

    def __init__(self):
        self.calls = 0

    def scores(self, dialog, house):
        self.calls += 1
        return [2.0 * " ".join(dialog).count(captions[0].text) for captions in house.captions]


@pytest.fixture
def line():
    """Nodes a, b and c lie 3 m and 4 m apart. Every episode ends at c, and only the last says so."""
    house = line_house(captions=("oven", "sofa", "piano"))
    replies = ["oven oven piano", *["sofa and a lamp"] * 8, "piano"]
    return load_split(house, [Episode(str(n), "line", ("Where?", reply), "c") for n, reply in enumerate(replies)])


def report_of(split, locator, path):
    run = run_locator("mine", locator, split, keep_beliefs=True)
    write_report(path, split, [run], {"mine": as_locator(locator)})
    return page_data(path)


def test_an_outcome_has_the_probabilities_the_path_and_the_evidence(line, tmp_path):
    outcome = scored(report_of(line, Counting(), tmp_path / "report.html")["episodes"][0])
    chances = np.exp([4, 0, 2]) / np.exp([4, 0, 2]).sum()
    assert (outcome["guess"], outcome["error"], outcome["path"], outcome["truthRank"]) == (0, 7, [0, 1, 2], 2)
    assert outcome["belief"]["likely"] == [[node, round(chances[node], 4)] for node in (0, 2, 1)]
    assert outcome["expectedError"] == pytest.approx(chances @ [0, 3, 7], abs=0.01) and "reason" not in outcome
    words = {node: [(item["word"], item["caption"]) for item in found] for node, found in outcome["evidence"].items()}
    assert words == {"0": [("oven", "oven")], "2": [("piano", "piano")]}


def test_slow_evidence_is_for_the_worst_episodes_and_the_others_say_so(line, tmp_path):
    locator = Counting()
    outcomes = list(map(scored, report_of(line, locator, tmp_path / "report.html")["episodes"]))
    assert "evidence" in outcomes[0] and "evidence" not in outcomes[-1] and locator.calls < 3 * len(line)
    assert all(("hint" in outcome) != ("evidence" in outcome) for outcome in outcomes)


def test_a_costly_locator_is_not_asked_for_evidence(line, tmp_path):
    locator = Counting()
    locator.costly = True
    report = report_of(line, locator, tmp_path / "report.html")
    assert locator.calls == len(line) and "belief" in scored(report["episodes"][0])


def test_a_language_model_is_called_once_per_episode_and_its_forfeits_are_explained(led, data, tmp_path, monkeypatch):
    command = "eval", "--data", data, "--houses", "h8", "--locator", "openai://model"
    with endpoint(monkeypatch, tmp_path / "one", lambda body: "I cannot\ntell.") as server:
        led(*command)
        calls = len(server.requests)
    with endpoint(monkeypatch, tmp_path / "two", lambda body: "I cannot\ntell.") as server:
        led(*command, "--report", tmp_path / "report.html")
        assert len(server.requests) == calls
        assert "no guess: " in led("replay", "--data", data, "--episode", 2008, "--locator", "openai://model")
    report = page_data(tmp_path / "report.html")
    outcome = scored(report["episodes"][0])
    assert outcome["forfeit"] and outcome["transcript"][-1] == {"role": "assistant", "text": "I cannot\ntell."}
    assert outcome["error"] == load_split(data).houses["h8"].diameter and report["curves"][0][-1] == [20, 0]


@pytest.mark.parametrize("options", [("--locator", "random"), ("--locator", "demo", "--stop-within", 5)])
def test_a_reports_replays_end_at_the_guess_that_was_scored(led, data, tmp_path, options):
    figures = led.json("eval", "--data", data, "--houses", "h8", *options, "--report", tmp_path / "report.html")
    episodes = page_data(tmp_path / "report.html")["episodes"]
    assert np.mean([episode["plays"][0]["scored"] for episode in episodes]) == pytest.approx(figures["rounds"])
    assert np.mean([scored(episode)["error"] for episode in episodes]) == pytest.approx(figures["le"])
    assert all(len(episode["plays"][0]["outcomes"]) == episode["plays"][0]["scored"] for episode in episodes)


def test_saved_results_give_the_same_probabilities_as_the_run(led, data, tmp_path):
    played, saved, results = tmp_path / "played.html", tmp_path / "saved.html", tmp_path / "results.jsonl"
    led("eval", "--data", data, "--locator", "center", "--report", played, "--results", results)
    led("compare", results, "--data", data, "--report", saved)
    for one, other in zip(page_data(played)["episodes"], page_data(saved)["episodes"], strict=True):
        full, partial = scored(one), scored(other)
        assert (full["guess"], full["error"], full["path"]) == (partial["guess"], partial["error"], partial["path"])
        known, everything = dict(partial["belief"]["likely"]), dict(full["belief"]["likely"])
        assert other["rounds"][-1]["truth"] in known and "evidence" not in partial
        assert all(known[node] == pytest.approx(everything.get(node, 0), abs=0.002) for node in known)
        assert all(everything[node] <= partial["belief"]["rest"] + 1e-4 for node in everything.keys() - known)


def test_locators_get_short_names_that_differ(line, tmp_path):
    run = run_locator("mine", Counting(), line)

    def shown(*names):
        write_report(tmp_path / "report.html", line, [replace(run, locator=name) for name in names])
        return page_data(tmp_path / "report.html")["locators"]

    assert shown("runs/quick", "ours", "ours") == ["quick", "ours #1", "ours #2"]
    assert shown("a/best", "b/best") == ["a/best", "b/best"]


def test_a_report_must_be_named_as_a_page(led, data, tmp_path):
    assert ".html" in led.refuses("eval", "--data", data, "--locator", "center", "--report", tmp_path / "r.pdf")
    assert not list(tmp_path.iterdir())


def test_floor_plans_lie_under_their_nodes(data):
    house = load_split(data).houses["h7"]
    shown = house_data(house)
    for node, (point, floor) in enumerate(zip(shown["points"], shown["floors"], strict=True)):
        plan, scale = shown["plans"][floor], house.floor_plans.pixels_per_metre[floor]
        assert np.multiply(point, scale) == pytest.approx(house.floor_plans.pixels[node], abs=0.5)
        assert (np.subtract(point, plan["corner"]) > 0).all() and (
            np.subtract(point, plan["corner"]) < plan["size"]
        ).all()
    assert sum(label["nodes"] for label in shown["roomLabels"]) == len(house)
    assert {label["name"] for label in shown["roomLabels"]} == set(house.rooms)


def test_a_rooms_name_stays_inside_it():
    def label_of(*corners):
        graph = nx.path_graph(len(corners))
        for node, corner in enumerate(corners):
            graph.add_node(node, position=corner, room="hallway")
        (label,) = house_data(House.from_networkx(graph))["roomLabels"]
        return label["centre"]

    assert label_of((0, 0), (2, 0), (2, 2), (0, 2)) == [1, -1]
    assert label_of((0, 0), (12, 0), (12, 12)) == [12, 0]


def test_the_benchmarks_run(led, data, monkeypatch):
    monkeypatch.setattr(browser, "MANY_EPISODES", 40)
    rows = led.json("bench", "browser", "--data", data, "--locator", "center")["sections"]["browser"]
    assert [row["unit"] for row in rows[:4]] == ["ms", "ms", "s", "s"] and all(row["value"] > 0 for row in rows)


def test_the_report_of_the_real_split_is_small(led, real_data, tmp_path):
    page = tmp_path / "report.html"
    figures = json.loads(led("eval", "--data", real_data, "--locator", "center", "--report", page, "--json"))
    assert figures["episodes"] == 579 and page.stat().st_size < 5e6
