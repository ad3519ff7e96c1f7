"""The Locators that ask."""

import pickle

import numpy as np
import pytest

from led_agents import ActiveLocator, ScoringLocator, check_locator
from led_agents.locators.active import OPENING
from led_agents.locators.landmark import LandmarkLocator
from led_agents.rehearsal import answers
from led_agents.rehearsal.answers import Spot
from led_agents.rehearsal.belief import Belief, holds_still
from led_agents.rehearsal.cues import cues
from led_agents.rehearsal.planning import Planner
from led_env import Episode, InputError
from led_env.builtin import generate_house
from led_env.envs.live import LiveEnv
from led_env.envs.live_base import FIXED_QUESTIONS
from led_env.game.overlap import overlap
from led_tasks.evaluation.live import play_live
from samples import line_house

HOUSE = generate_house(3, 30)


class Overlap:
    description, training_houses = "word overlap", frozenset({"another"})

    def __init__(self):
        self.counts = {"calls": 0}

    def scores(self, dialog, house):
        self.counts["calls"] += 1
        return overlap(house, dialog[1::2]) / 2


def play(locator, target="current", games=60, **keywords):
    return play_live(locator, LiveEnv(HOUSE, None, max_rounds=3, target=target), games, 0, **keywords)


def mean(games, field="error_m"):
    return np.mean([getattr(result, field) for result in games.results])


def test_rehearsing_and_then_choosing_questions_each_cut_the_error():
    fixed, active = play(Overlap()), play(ActiveLocator(Overlap()))
    tracking = play(ActiveLocator(Overlap(), messages=FIXED_QUESTIONS))
    assert mean(active) < mean(tracking) < mean(fixed) and mean(active) < 0.7 * mean(fixed)
    assert mean(active, "rounds") < 3 == mean(tracking, "rounds")
    assert mean(play(ActiveLocator(min_gain=100)), "rounds") == 1


def test_it_follows_a_walk_for_either_target():
    messages = (OPENING, "Leave the room. What room are you in?", OPENING)
    right = {target: play(ActiveLocator(None, target, messages=messages), target) for target in ("current", "start")}
    confused = play(ActiveLocator(None, "current", messages=messages), "start")
    assert mean(confused, "moved") > 0.8
    assert max(map(mean, right.values())) < 0.6 * mean(confused)


def test_the_scorer_decides_between_places_that_look_alike():
    class Last:
        def scores(self, dialog, house):
            return 5.0 * np.arange(len(house))

    house, dialog = line_house((9,), captions=["a bed", "a bed"]), (OPENING, "There is a bed.")
    assert ActiveLocator(Last()).probabilities(dialog, house)[1] > 0.1 + ActiveLocator().probabilities(dialog, house)[1]


def test_it_asks_about_what_differs():
    shared = ["a bed", "a bed and a lamp"] * 3
    house = line_house((9, 9, 9), captions=[[*shared, *["a piano"] * 4], ["a wall"], ["a wall"], shared])
    planner = Planner(house, Belief({(node, Spot(node, node)): 1 for node in (0, 3)}, frozenset()))
    requests, gain_m = planner.best_questions(1, ())
    assert "piano" in requests[0] and 10 < gain_m <= 15  # the loss is half of 27 m plus 3
    assert planner.best_questions(1, requests).requests != requests


def test_it_gives_orders_only_if_the_current_node_counts():
    current, start = (play(ActiveLocator(None, target), target, games=40) for target in ("current", "start"))
    assert mean(current, "moved") > 0.1 and mean(start, "moved") == 0 and mean(current) < mean(start)


def test_results_do_not_depend_on_batches_workers_or_what_was_rehearsed_before():
    asker, fresh = ActiveLocator(), LiveEnv(pickle.loads(pickle.dumps(HOUSE)), None, max_rounds=3)
    play(asker)
    fresh.observer.costly = True
    assert play(asker, games=6) == play_live(pickle.loads(pickle.dumps(asker)), fresh, 6, 0, workers=2)


def test_nothing_is_rehearsed_twice_however_many_houses_there_are(monkeypatch):
    houses = [line_house(id=str(number), captions=["a bed", "a piano", "a sink"]) for number in range(20)]
    env = LiveEnv(houses, None, max_rounds=2)
    first = play_live(ActiveLocator(), env, 30, 0)
    monkeypatch.setattr(answers, "ScriptedObserver", None)
    assert play_live(ActiveLocator(), env, 30, 0) == first


@pytest.mark.parametrize("wrapper", [ActiveLocator, LandmarkLocator])
def test_the_contract_is_kept(wrapper):
    asker = pickle.loads(pickle.dumps(wrapper(Overlap())))
    check_locator(asker, HOUSE, [Episode("1", HOUSE.id, ("Where?", "Here."))], live=True)
    assert (asker.description, asker.training_houses) == ("word overlap", {"another"}) and asker.counts["calls"] > 0
    with pytest.raises(InputError, match="needs a Locator with scores"):
        wrapper(asker)


@pytest.mark.parametrize("keywords", [{"target": "end"}, {"min_gain": -1}, {"messages": "Where?"}, {"messages": []}])
def test_bad_keywords_are_refused(keywords):
    with pytest.raises(InputError, match=next(iter(keywords))):
        ActiveLocator(**keywords)


def test_the_landmark_is_the_rarest_thing_named():
    house = line_house(captions=["a bed and a piano", "a bed", "a bed"])
    obs = {"dialog": ("Where?", "By a bed and a piano."), "action_mask": np.ones(4, np.int8)}
    assert LandmarkLocator(ScoringLocator(Overlap())).act(obs, house) == "Go to the piano."
    assert LandmarkLocator(Overlap()).act(obs | {"dialog": ("Where?", "No piano here.")}, house) == 3


def test_cues_ignore_wording_and_keep_meaning():
    assert cues("I can see a grey sofa.") == cues("There is a gray couch.") == {("couch", ""), ("couch", "gray")}
    assert cues("No, I don't see a couch here.") == {("couch", "denied")}
    assert ("kitchen", "in it") in cues("I'm in a kitchen.") - cues("It leads to a kitchen.")
    assert ("bed", "stands at") in cues("I am next to the bed.") - cues("There is a lamp near the bed.")


def test_an_order_ends_a_stay():
    assert holds_still(["Stay there.", "What do you see?"])
    assert not holds_still(["Stay there.", "Go to the bed."]) and not holds_still(["What do you see?"])
