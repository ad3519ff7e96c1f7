import csv
import gzip
import json
import shutil
import subprocess
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from led_env import load_split
from led_tasks.evaluation.metrics import METRICS
from led_tasks.evaluation.tables import render, render_notes

OLD_FIELDS = ("episode_id", "house_id", "viewpoint_id", "rounds", "error_m", "expected_error_m", "confidence")
ODD_NAME = "[*a_b|c<d>&%$#{}~^\\ \u00e9\u4f60\x1b--"


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


@pytest.fixture(scope="module")
def saved(led, data, tmp_path_factory):
    """A folder with center.jsonl, center.json (predictions), random.jsonl, and 1.jsonl and 2.jsonl for other seeds."""
    folder = tmp_path_factory.mktemp("saved")
    outputs = "--results", folder / "{locator}.jsonl", "--predictions", folder / "{locator}.json"
    figures = led.json("eval", "--data", data, "--locator=center", "--locator=random", *outputs)
    (folder / "figures").write_text(json.dumps(figures))
    for seed in (1, 2):
        led("eval", "--data", data, "--locator=random", "--seed", seed, "--results", folder / f"{seed}.jsonl")
    return folder


@pytest.fixture
def compare(led, data, saved, monkeypatch):
    monkeypatch.chdir(saved)
    return "compare", "--data", data


def test_a_data_frame_of_the_results_is_enough_for_an_analysis(saved, data):
    frame, split = pd.read_json(saved / "center.jsonl", lines=True), load_split(data)
    assert len(frame) == 16 and set(frame.format_version) == {2} and set(frame.locator) == {"center"}
    assert set(frame.data) == {str(data)} and frame.protocol.str.contains("the paper's protocol").all()
    for row, episode in zip(frame.itertuples(), split, strict=True):
        house = split.house_of(episode)
        truth, away = house.node(episode.answer), np.linalg.norm(house.positions - house.positions.mean(axis=0), axis=1)
        assert (row.true_viewpoint_id, tuple(row.dialog)) == (episode.answer, episode.dialog)
        assert (row.room, row.floor) == (house.rooms[truth], house.floors[truth])
        assert row.true_rank == 1 + (away < away[truth]).sum() and row.candidates[0][0] == row.viewpoint_id
        assert row.true_probability == pytest.approx(np.exp(-away[truth]) / np.exp(-away).sum())
        assert row.moved == (episode.walk[0][0] != episode.answer)


def test_saved_results_give_the_figures_of_led_eval(led, compare, saved):
    played, read = json.loads((saved / "figures").read_text()), led.json(*compare, "center.jsonl", "random.jsonl")
    assert read["differences"] == played["differences"] != []
    for before, after in zip(played["rows"], read["rows"], strict=True):
        assert all(after[key] == value for key, value in before.items() if key != "seconds")


def test_old_results_predictions_and_resaved_files_read_alike(led, compare, saved, tmp_path):
    new = saved / "center.jsonl"
    write_lines(tmp_path / "old.jsonl", [{key: line[key] for key in OLD_FIELDS} for line in lines(new)[::-1]])
    frame = pd.read_json(new, lines=True)
    frame.loc[3, "confidence"] = np.nan
    frame.to_json(tmp_path / "frame.jsonl", orient="records", lines=True)
    (tmp_path / "windows.jsonl").write_bytes(new.read_text().replace("\n", "\r\n").encode("utf-16"))
    (tmp_path / "small.gz").write_bytes(gzip.compress(new.read_bytes()))
    figures = led.json(*compare, new, "theirs=center.json", *sorted(tmp_path.iterdir()), "--by", "room")
    assert [row["locator"] for row in figures["rows"]] == ["center", "theirs", "frame", "old", "small", "windows"]
    assert all(row["le"] == {"difference": 0, "low": 0, "high": 0} for row in figures["differences"])
    assert figures["rows"][1]["protocol"] == "protocol not recorded" and figures["rows"][1]["seen_houses"] is None
    assert set(Counter((row["value"], row["le"]) for row in figures["slices"]).values()) == {6}


def test_files_that_share_a_name_are_seeds(led, compare, saved):
    seeds = "r=random.jsonl", "r=1.jsonl", "r=2.jsonl"
    errors = [np.mean([line["error_m"] for line in lines(saved / name[2:])]) for name in seeds]
    figures = led.json(*compare, "center.jsonl", *seeds)
    center, row = figures["rows"]
    assert (row["seeds"], row["le"], row["le_sd"]) == pytest.approx((3, np.mean(errors), np.std(errors, ddof=1)))
    assert figures["differences"][0]["le"]["difference"] == pytest.approx(row["le"] - center["le"])
    text = led(*compare, *seeds)
    assert f"{row['le']:.2f} \u00b1 {row['le_sd']:.2f}" in text and "the mean of 3 seeds" in text


@pytest.mark.parametrize("by", ["room", "floor", "house", "rounds", "length", "moved"])
def test_slices_divide_the_episodes(led, compare, saved, by):
    frame = pd.read_json(saved / "center.jsonl", lines=True).rename(columns={"house_id": "house"})
    frame["length"] = np.digitize([len(" ".join(dialog).split()) for dialog in frame.dialog], [50, 75, 100, 150])
    expected = frame.groupby(by).error_m.agg(["count", "mean"]).to_numpy()
    slices = led.json(*compare, "center.json", "--by", by)["slices"]
    assert np.array([(row["episodes"], row["le"]) for row in slices]) == pytest.approx(expected)
    assert f"By {by} (valUnseen)" in led(*compare, "center.json", "--by", by)


def test_different_episodes_are_refused_or_cut_to_the_common_ones(led, compare, saved, data, tmp_path):
    cut = write_lines(tmp_path / "cut.jsonl", lines(saved / "random.jsonl")[:10])
    old = write_lines(tmp_path / "old.jsonl", [{key: line[key] for key in OLD_FIELDS} for line in lines(cut)])
    led("eval", "--data", data, "--locator=center", "--houses=h8", "--results", house := tmp_path / "h8.jsonl")
    assert "holds 10 of its run's 16 episodes" in led.refuses(*compare, cut)
    assert "lacks 6 episodes of valUnseen" in led.refuses(*compare, old)
    assert "h8.jsonl lacks 8 episodes" in led.refuses(*compare, "center.jsonl", house)
    assert "only 8 of the split's 16 episodes" in led(*compare, house)
    assert [row["episodes"] for row in led.json(*compare, "center.jsonl", house, "--houses=h8")["rows"]] == [8, 8]
    assert [row["episodes"] for row in led.json(*compare, cut, house, "--common")["rows"]] == [2, 2]


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"error_m": 999.0}, "another error_m"), ({"dialog": ["?", "!"]}, "another dialog"),
     ({"viewpoint_id": "nowhere"}, "is not a node"), ({"format_version": 3}, "upgrade led-env"),
     ({"episode_id": "2001"}, "there twice"), ({"rounds": "some"}, "line 1"), ({"rounds": -1}, "rounds")],
)  # fmt: skip
def test_results_that_do_not_fit_the_data_are_refused(led, compare, saved, tmp_path, change, cause):
    first, *rest = lines(saved / "center.jsonl")
    line = led.refuses(*compare, write_lines(tmp_path / "bad.jsonl", [first | change, *rest]))
    assert "bad.jsonl" in line and cause in line


def test_wrong_files_get_the_right_advice(led, compare, saved, data, tmp_path):
    (tmp_path / "list.json").write_text('[{"instr_id": "1_0"}]')
    (tmp_path / "cut.jsonl").write_text((saved / "center.jsonl").read_text()[:-30])
    score = "score", "--data", data
    assert 'predictions are {episodeId: {"viewpoint": id}}' in led.refuses(*score, tmp_path / "list.json")
    assert "holds episodes" in led.refuses(*score, data / "way_splits/valUnseen_data.json")
    assert "led compare" in led.refuses(*score, "center.jsonl")
    assert "line 16 is cut off" in led.refuses(*compare, tmp_path / "cut.jsonl")
    assert "made on valUnseen" in led.refuses(*compare, "center.jsonl", "--split", "valSeen")
    assert "given twice" in led.refuses(*compare, "a=1.jsonl", "a=1.jsonl")
    for command in ("score", "compare"):
        assert "No --data was given, so the built-in houses were used" in led.refuses(command, "center.json")


def test_protocols_are_never_mixed_in_silence(led, compare, data, tmp_path):
    led("eval", "--data", data, "--locator=center", "--known-floor", "--results", easy := tmp_path / "easy")
    text = led(*compare, "center.jsonl", easy)
    assert "the protocols differ" in text.splitlines()[0] and "easy, valUnseen: whole dialog, known floor" in text
    assert "their protocols differ" in led.refuses(*compare, "c=center.jsonl", f"c={easy}")


def test_early_guesses_are_scored_where_the_observer_then_stood(led, compare, data, tmp_path):
    played = led.json("eval", "--data", data, "--locator=center", "--stop-within=99", "--results", tmp_path / "r")
    assert led.json(*compare, tmp_path / "r")["rows"][0]["le"] == played["le"] and played["rounds"] == 1


def test_one_file_may_hold_a_whole_table(led, compare, data, tmp_path):
    table = "--locator=center", "--locator=random", "--split=valSeen", "--split=valUnseen"
    played = led("eval", "--data", data, *table, "--results", tmp_path / "all.jsonl")
    assert led(*compare, tmp_path / "all.jsonl") == played and "valSeen LE, m" in played
    assert "put {locator} and {split}" in led.refuses("eval", "--data", data, *table, "--predictions", tmp_path / "p")


def test_files_of_different_splits_are_compared_only_under_one_name(led, compare, data, tmp_path):
    led("eval", "--data", data, "--locator=center", "--split=valSeen", "--results", seen := tmp_path / "seen")
    assert "different episodes, as seen has none of valUnseen" in led.refuses(*compare, "center.jsonl", seen)
    assert "no episode in common" in led.refuses(*compare, "center.jsonl", seen, "--common")
    rows = led.json(*compare, "c=center.jsonl", f"c={seen}")["rows"]
    assert [(row["split"], row["episodes"]) for row in rows] == [("valUnseen", 16), ("valSeen", 10)]


def test_outputs_never_replace_inputs(led, compare, data, tmp_path):
    episodes = shutil.copy(data / "way_splits/valUnseen_data.json", tmp_path / "mine.json")
    command = "eval", "--data", data, "--locator=center", "--split", episodes
    assert "would overwrite" in led.refuses(*command, "--results", tmp_path / "{split}")
    assert "both name" in led.refuses(*command, "--results", tmp_path / "r", "--predictions", tmp_path / "r.partial")
    assert "would overwrite" in led.refuses(*compare, "c=center.jsonl", "--report", "center.jsonl")


def test_a_report_from_files(led, compare, tmp_path):
    led(*compare, "center.jsonl", "theirs=random.json", "--report", tmp_path / "r.html")
    assert "theirs" in (tmp_path / "r.html").read_text()
    assert "html" in led.refuses(*compare, "center.jsonl", "--report", tmp_path / "r.pdf").lower()


def test_csv_holds_the_numbers_of_the_json(led, compare):
    command = (*compare, "center.jsonl", "@SUM(1), 2=random.jsonl", "--by", "house")
    figures, rows = json.loads(led(*command, "--format=json")), led(*command, "--format=csv").splitlines()
    _, second, *slices = csv.DictReader(rows)
    assert second["locator"] == "'@SUM(1), 2" and [row["value"] for row in slices] == ["h7", "h7", "h8", "h8"]
    assert [float(second[metric]) for metric in METRICS] == [figures["rows"][1][metric] for metric in METRICS]
    assert float(second["le_low"]) == figures["differences"][0]["le"]["low"]


def test_names_stay_text_in_tables_titles_and_notes(led, compare):
    latex = r"{[}{*}a\_b\textbar{}c\textless{}d\textgreater{}\&\%\$\#\{\}\textasciitilde{}\textasciicircum{}"
    latex += "\\textbackslash{} \u00e9U+4F60\\textbackslash{}x1b-{}-"
    markdown = r"\[\*a\_b\|c\<d\>\&%\$\#{}\~^\\ " + "\u00e9\u4f60" + r"\\x1b--"
    assert latex in render([["a"], [ODD_NAME]], "latex")
    assert render_notes(["1. <b>"], "markdown") == r"- 1\. \<b\>"
    assert led(*compare, f"{ODD_NAME}=center.jsonl", "--format=markdown").count(markdown) == 3
    assert led(*compare, f"{ODD_NAME}=center.jsonl", "--format=latex").count(latex) == 3


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles(led, compare, tmp_path):
    tables = led(*compare, "center.jsonl", f"{ODD_NAME}=1.jsonl", "--by=room", "--format=latex")
    every_character = render([[chr(code)] for code in (*range(0x250), *range(0x2010, 0x2020))], "latex")
    body = rf"\documentclass{{article}}\begin{{document}}{tables}" + f"\n{every_character}" + r"\end{document}"
    (tmp_path / "paper.tex").write_text(body, encoding="utf-8")
    compiled = subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], cwd=tmp_path, capture_output=True, input=b"")
    assert compiled.returncode == 0, compiled.stdout[-500:]
