import json
import re

import numpy as np
import pytest

from led_agents import load_locator
from led_env import load_split
from led_tasks.evaluation.metrics import METRICS, Result, calibration_error, paired_bootstrap, per_episode, summarize
from led_tasks.evaluation.playing import evaluate
from led_tasks.evaluation.runs import run_locator


def results(errors):
    return [Result(str(number), "h", "v", 1, error) for number, error in enumerate(errors)]


def test_metrics_by_hand():
    figures = summarize(results([0, 3, 5, 12, None]))
    assert [figures[name] for name in METRICS] == [5, 0.25, 0.5, 0.75, 0.75]
    assert figures["le_se"] == pytest.approx((78 / 3) ** 0.5 / 2)
    assert (figures["episodes"], figures["labelled"]) == (5, 4)
    assert summarize([Result("1", "h", None, 1, 2.0)])["acc@3m"] == 0
    assert calibration_error(np.array([0.95, 0.95, 0.15, 1.0]), np.array([1, 0, 0, 1])) == pytest.approx(1.05 / 4)


def test_the_bootstrap_is_paired():
    errors = np.random.default_rng(0).exponential(10, 200)
    first, shifted, unrelated = (per_episode(results(found)) for found in (errors, errors + 1, errors[::-1]))
    assert paired_bootstrap(first, shifted)["le"] == pytest.approx((1, 1, 1))
    _, low, high = paired_bootstrap(first, unrelated)["le"]
    assert low < -1 and high > 1


@pytest.mark.parametrize(
    ("split", "official"),
    [("valSeen", [10.8338, 0.1672, 0.4098, 0.5311, 0.6262]), ("valUnseen", [13.3056, 0.0674, 0.1865, 0.3282, 0.5095])],
)
def test_score_gives_the_official_evaluators_figures(led, real_data, split, official):
    path = real_data / f"submissions/lsd_baseline_1_{split}_submission.json"
    if not path.exists():
        pytest.skip("needs the prediction files of github.com/saa1605/lsd")
    figures = led.json("score", "--data", real_data, "--split", split, path)
    assert [figures[name] for name in METRICS] == pytest.approx(official, abs=5e-5)


def test_eval_and_score_agree(led, data, tmp_path):
    guesses, lines = tmp_path / "new/guesses.json", tmp_path / "results.jsonl"
    played = led.json("eval", "--data", data, "--locator", "demo", "--predictions", guesses, "--results", lines)
    scored = led.json("score", "--data", data, guesses)
    assert all(played[name] == scored[name] for name in ("episodes", *METRICS, "le_se"))
    assert np.mean([json.loads(line)["error_m"] for line in lines.read_text().splitlines()]) == pytest.approx(
        played["le"]
    )


def test_the_test_split_gives_predictions_and_no_metric(led, data, tmp_path):
    figures = led.json(
        "eval", "--data", data, "--split", "test", "--locator", "center", "--predictions", tmp_path / "p.json"
    )
    assert "le" not in figures and len(json.loads((tmp_path / "p.json").read_text())) == figures["episodes"] == 4
    assert "finalLocation" in led.refuses("score", "--data", data, "--split", "test", tmp_path / "p.json")


def test_data_comes_from_the_environment_except_for_the_demo(led, data, monkeypatch):
    monkeypatch.setenv("LED_DATA", str(data))
    assert led.json("eval", "--locator", "center")["data"] == str(data)
    assert "generated" in led.json("eval", "--locator", "center", "--data", "builtin")["data"]
    assert "generated" in led("demo")


def test_table_1(led, data):
    command = "eval", "--data", data, "--locator=random", "--locator=demo", "--split=valSeen", "--split=valUnseen"
    figures = led.json(*command)
    assert len(figures["rows"]) == 4 and figures["differences"][1]["le"]["high"] < 0
    assert "| Locator | valSeen LE, m |" in led(*command, "--format", "markdown")
    assert r"valUnseen Acc@5m, \% \\" in led(*command, "--format", "latex")


def test_a_known_floor_is_labelled_and_kept_to(led, data, tmp_path):
    figures = led.json(
        "eval", "--data", data, "--locator", "random", "--known-floor", "--predictions", tmp_path / "p.json"
    )
    guesses, split = json.loads((tmp_path / "p.json").read_text()), load_split(data)
    assert "known floor" in figures["protocol"] and "not the paper's" in figures["protocol"]
    for episode in split.episodes:
        house = split.house_of(episode)
        assert house.floors[house.node(guesses[episode.id]["viewpoint"])] == house.floors[house.node(episode.answer)]


def test_a_known_floor_leaves_no_belief_elsewhere(data):
    split = load_split(data)
    done = evaluate(load_locator("demo"), split, known_floor=True, keep_beliefs=True)
    assert any(house.floors.any() for house in split.houses)
    for episode, (result, belief) in zip(split.episodes, done.outcomes(), strict=True):
        house = split.house_of(episode)
        assert belief[house.floors == house.floors[house.node(episode.answer)]].sum() == pytest.approx(1)
        assert result.confidence == pytest.approx(belief.max())


def test_an_output_that_cannot_be_written_is_refused_before_the_work(led, tmp_path):
    (tmp_path / "file").touch()
    command = ("eval", "--locator", "never-loaded", "--results")
    assert "is a folder" in led.refuses(*command, tmp_path)
    assert "not a folder that you can write in" in led.refuses(*command, tmp_path / "file/results.jsonl")


def test_rounds_and_stopping(led, data, tmp_path):
    figures = led.json(
        "eval", "--data", data, "--locator", "demo", "--per-round", "--stopping-plot", tmp_path / "stop.png"
    )
    assert figures["per_round"][0]["episodes"] == 16 > figures["per_round"][-1]["episodes"]
    assert (
        figures["stopping"]["when sure"][-1]["le"] == pytest.approx(figures["le"]) and (tmp_path / "stop.png").exists()
    )
    early = led.json("eval", "--data", data, "--locator", "demo", "--stop-within", 3)
    assert early["le"] == pytest.approx(next(p["le"] for p in figures["stopping"]["when sure"] if p["metres"] == 3))


def test_a_shortlist_is_named_and_kept_to(led, data):
    one = led.json("eval", "--data", data, "--locator", "demo", "--shortlist", "center", "--shortlist-size", 1)
    assert one["shortlist_recall"] == one["acc@0m"]
    assert (
        "shortlist of 1" in one["description"]
        and one["le"] == led.json("eval", "--data", data, "--locator", "center")["le"]
    )


def test_a_long_dialog_keeps_its_end_and_is_counted(led, data, tmp_path):
    records = json.loads((data / "way_splits/valUnseen_data.json").read_text())[:2]
    for record, filler in zip(records, ("blue bed ", "red stove "), strict=True):
        del record["detailedNavPath"]
        record["dialogArray"] = [
            "Where?",
            filler * 300,
            *(["What do you see?", "A green couch in a living room."] * 20),
        ]
    (tmp_path / "long.json").write_text(json.dumps(records))
    figures = led.json(
        "eval", "--data", data, "--split", tmp_path / "long.json", "--locator", "demo", "--results", tmp_path / "r"
    )
    first, second = map(json.loads, (tmp_path / "r").read_text().splitlines())
    assert list(figures["counts"].values()) == [2] and first["confidence"] == pytest.approx(second["confidence"])


def test_a_users_locator_by_import_path(led, data, tmp_path, monkeypatch):
    (tmp_path / "my_locators.py").write_text(
        "class First:\n    def act(self, obs, house): return 0\n"
        "class Short:\n    def scores(self, dialog, house): return [1]\n"
        "class Broken:\n    def act(self, obs, house): return 1 / 0\n"
    )
    monkeypatch.chdir(tmp_path)
    command = ("eval", "--data", data, "--locator")
    assert led.json(*command, "my_locators:First")["le"] > 0
    assert "Short.scores in house h7" in led.refuses(*command, "my_locators:Short")
    assert "has no Nobody" in led.refuses(*command, "my_locators:Nobody")
    broken = led.run(*command, "my_locators:Broken")
    assert broken.status and broken.err.count("\n") == 1 and "my_locators.py, line 6" in broken.err


@pytest.mark.parametrize("early", [False, True])
def test_a_guess_off_the_known_floor_is_a_masked_action(data, early):
    class Cheating:
        def act(self, obs, house):
            return int(np.flatnonzero(obs["action_mask"][: len(house)] == 0)[0])

    split = load_split(data, houses="h7")
    done = evaluate(Cheating(), split, known_floor=True, early=early).results
    assert {(result.viewpoint_id, result.error_m) for result in done} == {(None, split.houses[0].diameter)}
    assert "not on the known floor" in done[0].forfeit


def test_random_guesses_alike_in_a_replay_and_a_report(led, data):
    split = load_split(data)
    rounds = run_locator("random", load_locator("random", seed=3), split, keep_beliefs=True).rounds
    for episode in split[5:8]:
        told = led("replay", "--data", data, "--episode", episode.id, "--locator", "random", "--seed", 3)
        assert re.findall(r"> .*guess (\S+)", told) == [result.viewpoint_id for result, _ in rounds[episode.id]]
    assert len({result.viewpoint_id for outcomes in rounds.values() for result, _ in outcomes}) > 10


def test_one_process_of_several_may_evaluate_alone(data, monkeypatch):
    monkeypatch.setenv("WORLD_SIZE", "2")
    monkeypatch.setenv("RANK", "1")
    monkeypatch.setattr("led_tasks.evaluation.playing.join", lambda: pytest.fail("it waits for the others"))
    assert len(evaluate(load_locator("center"), load_split(data)).results) == 16


@pytest.mark.parametrize(
    "options",
    ["--features=store", "--precision=int8", "--compile", "--network=mine:Network", "--meshes=meshes", "--device=cuda",
     "--shortlist-size=3", "--prompt=prompt.txt", "--caption-budget=9", "--format=latex --json",
     "--per-round --format=csv", "--network=mine:Network --locator=demo"],
)  # fmt: skip
def test_an_option_without_effect_is_refused_by_name(led, data, options):
    line = led.refuses("eval", "--data", data, "--locator", "random", *options.split())
    assert f"{re.split('[= ]', options)[0]} has no effect" in line


def test_an_option_goes_only_to_the_locators_that_use_it(led, data):
    command = "eval", "--data", data, "--houses=h8", "--locator=random", "--locator=demo", "--precision=fp32"
    assert len(led.json(*command)["rows"]) == 2
    assert "only a checkpoint or a language model" in led.refuses(*command, "--shortlist=center")
    assert ".png" in led.refuses(*command, "--stopping-plot", "{locator}.html")


def test_general_is_the_default(led, downloads):
    assert led.json("eval", "--houses", "builtin-61")["locator"] == "general"
