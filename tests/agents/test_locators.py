import numpy as np
import pytest

from led_agents import (
    ActiveLocator,
    ScoringLocator,
    StopWhenSure,
    check_locator,
    check_observer,
    load_locator,
)
from led_agents.decoding import Decoding
from led_env import InputError, load_split
from led_env.files import parse
from led_env.observers import ScriptedObserver
from led_tasks.evaluation.metrics import summarize
from led_tasks.evaluation.playing import evaluate
from samples import ORACLE, line_house


def agent(**methods):
    return type("Mine", (), {name: staticmethod(method) for name, method in methods.items()})()


def test_decoding_may_prefer_a_likely_neighbourhood():
    house, chances = line_house((20, 1, 1)), np.array([0.31, 0.22, 0.25, 0.22])
    assert Decoding().gains(chances, house).argmax() == 0
    assert Decoding(1, near=0.5, per_metre=0.05).gains(chances, house).argmax() == 2


def test_decoding_is_the_same_in_a_house_too_large_for_a_dense_table(monkeypatch):
    monkeypatch.setattr("led_agents.decoding._DENSE_NODES", 2)
    house, chances = line_house((20, 1, 4.5)), np.array([[0.4, 0.1, 0.2, 0.3]])
    assert Decoding(0, near=1).gains(chances, house) == pytest.approx(np.array([[0.4, 0.3, 0.6, 0.5]]))
    assert Decoding(0, near=1).gains(chances[0], house) == pytest.approx([0.4, 0.3, 0.6, 0.5])


@pytest.mark.parametrize("weight", [-1, np.nan, np.inf])
def test_a_stored_decoding_needs_sensible_weights(weight):
    with pytest.raises(InputError, match="per_metre"):
        parse({"per_metre": weight}, Decoding, "config.json")


def test_center_uses_the_mesh_where_there_is_one(tmp_path):
    house = line_house((30, 30))
    (tmp_path / "line").mkdir()
    (tmp_path / "line/line.glb").write_bytes((ORACLE / "habitat/room.glb").read_bytes())
    by_nodes, by_mesh = load_locator("center"), load_locator("center", meshes=tmp_path)
    assert (by_nodes.scores((), house).argmax(), by_mesh.scores((), house).argmax()) == (1, 0)
    assert "nodes" in by_nodes.description and "mesh" in by_mesh.description


def test_a_stopping_rule_trades_rounds_for_error():
    split, demo = load_split(houses="builtin-61"), load_locator("demo")
    eager, patient = (summarize(evaluate(StopWhenSure(demo, metres), split, early=True).results) for metres in (99, 0))
    assert eager["rounds"] == 1 and patient["le"] == pytest.approx(summarize(evaluate(demo, split).results)["le"])


def test_our_own_agents_pass_the_checks(data):
    for name in ("random", "center", "demo"):
        assert check_locator(load_locator(name), data) is None
    assert check_locator(ActiveLocator(), data, "test", live=True) is None
    assert check_observer(ScriptedObserver(), data) is None


@pytest.mark.parametrize(
    ("methods", "cause"),
    [
        ({}, "is not a Locator"),
        ({"act": lambda obs, house: 345}, "none is left"),
        ({"act": lambda obs, house: 300}, "has nodes 0 to"),
        ({"act": lambda obs, house: 1.0}, "a float"),
        ({"act": lambda obs, house: "Where?"}, "live=True"),
        ({"act": lambda obs: 0}, "raised TypeError"),
        ({"act": lambda obs, house: obs["action_mask"].fill(0) or 0}, "changed its observation"),
        ({"act": lambda obs, house: 0, "probabilities": lambda dialog, house: np.ones(len(house))}, "sum to 1"),
        ({"act": lambda obs, house: 0, "act_batch": lambda obs, houses: [0]}, "for 2 environments"),
        ({"scores": lambda dialog, house: [0.0]}, "one per node"),
        ({"scores": lambda dialog, house: np.full(len(house), np.nan)}, "NaN"),
    ],
)
def test_check_locator_says_what_is_wrong(data, methods, cause):
    with pytest.raises(InputError, match=cause):
        check_locator(agent(**methods), data)


@pytest.mark.parametrize(
    ("methods", "cause"),
    [
        ({}, "is not an Observer"),
        ({"act": lambda dialog, view: 99}, "an exit from 0"),
        ({"act": lambda dialog, view: None}, "returned None"),
        ({"act": lambda dialog, view: 0}, "return a string"),
        ({"act": lambda dialog, view: str(np.random.default_rng().random()), "reset": lambda seed: None}, "one seed"),
    ],
)
def test_check_observer_says_what_is_wrong(data, methods, cause):
    with pytest.raises(InputError, match=cause):
        check_observer(agent(**methods), data)


def test_scores_alone_make_a_locator():
    locator = ScoringLocator(agent(scores=lambda dialog, house: [-np.inf, np.log(3), 0]))
    assert locator.probabilities((), line_house()) == pytest.approx([0, 0.75, 0.25])


def test_an_untrained_name_is_refused():
    with pytest.raises(InputError, match="led train"):
        load_locator("led-bert")
