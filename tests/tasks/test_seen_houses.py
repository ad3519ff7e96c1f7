import shutil

import pytest

from led_agents import ChatLocator, StopWhenSure, load_locator
from led_agents.checkpoint_names import SHIPPED
from led_agents.locators.wrapping import wrap_locator
from led_env import InputError, load_split
from led_tasks.evaluation.seen import check_houses
from samples import edit_json


@pytest.fixture
def trained(tmp_path):
    """Makes a checkpoint whose lineage is one step with the given fields."""

    def make(**fields):
        folder = shutil.copytree(SHIPPED["demo"], tmp_path / "run", dirs_exist_ok=True)
        step = {"recipe": "demo", "data": "games.json of data", "localizes": True} | fields
        edit_json(folder / "config.json", lambda config: config | {"lineage": [step]})
        return folder

    return make


def test_training_in_unseen_houses_is_refused_and_then_labelled(led, data, trained, tmp_path):
    command = "eval", "--data", data, "--locator", trained(houses=["h0", "h8"])
    episodes = shutil.copy(data / "way_splits/valUnseen_data.json", tmp_path / "renamed.json")
    for split in ("valUnseen", "test", episodes):
        assert "such as h8" in led.refuses(*command, "--split", split)
    figures = led.json(*command, "--allow-seen-houses", "--results", tmp_path / "r")
    assert (figures["seen_houses"], figures["houses"]) == (1, 2) and "not the paper's" in figures["protocol"]
    table = led("compare", "--data", data, tmp_path / "r", "--format", "latex")
    assert "r (trained in these houses) & 16" in table and "1 of 2 houses seen in training" in table


def test_every_report_counts_the_seen_houses(led, data, trained):
    text = led("eval", "--data", data, "--split=valSeen", "--locator", trained(houses=["h0", "h8"]), "--locator=center")
    assert "run, valSeen: 1 of 2 houses seen" in text and "center, valSeen: 0 of 2 houses seen" in text
    assert ": the paper's protocol" in text


def test_a_wrapper_or_a_shortlist_does_not_hide_the_training(data, trained):
    leaky, houses = load_locator(trained(houses=["h7"])), load_split(data).houses
    shortlisted = (wrap_locator(locator, leaky) for locator in (load_locator("demo"), ChatLocator(str)))
    for locator in (StopWhenSure(leaky, 1), *shortlisted):
        with pytest.raises(InputError, match="--allow-seen-houses"):
            check_houses("mine", locator, houses)


@pytest.mark.parametrize(
    ("split", "held_out", "seen", "leaked"),
    [("train", ["h3"], 0, False), ("valUnseen", ["h7"], 2, True), ("games.json", ["h8"], None, True),
     ("games.json", ["h3"], None, False), ("train", ["in other data"], None, False)],
)  # fmt: skip
def test_the_houses_of_an_old_checkpoint_are_inferred(data, trained, split, held_out, seen, leaked):
    locator = load_locator(trained(data=f"{split} of /elsewhere", details={"held_out_houses": held_out}))
    exposure = check_houses("old", locator, load_split(data).houses, allow=True)
    assert (exposure.seen_houses, exposure.leaked) == (seen, leaked)
    assert "does not list its training houses" in exposure.remarks(2)[-1]


@pytest.mark.parametrize("policy", ["landmark", "active"])
def test_a_policy_does_not_hide_the_training_of_an_old_checkpoint(led, data, trained, policy):
    old = trained(data="valUnseen of /elsewhere", details={"held_out_houses": ["h7"]})
    command = "live", "--data", data, "--locator", old, "--policy", policy, "--games", 1, "--allow-seen-houses"
    assert "(trained in these houses)" in led(*command)


def test_demo_says_when_it_does_not_know_the_words(led, data):
    assert "does not know the words" in led("eval", "--data", data, "--locator", "demo")
    assert "does not know" not in led("eval", "--houses", "builtin-61", "--locator", "demo")
