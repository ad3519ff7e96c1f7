"""The numeric wrappers, and recording."""

import subprocess
import sys
from functools import partial

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env

from led_env import Caption, InputError, coop, read_episodes
from led_env.builtin import generate_house
from led_env.game.questions import questions_for
from led_env.wrappers import FlatObservation, QuestionMenu, RecordEpisodes, ReplyMenu
from led_env.wrappers.reply_menu import SEND
from samples import line_house

HOUSE = generate_house(1, 30)
# Nodes at 0, 1, 10 and 11 m. Only the piano tells the two ends apart.
CAPTIONS = (["a piano", "a lamp"], ["a piano"], ["a red bed", "a lamp"], ["a blue bed"])


def make(name, data=HOUSE, **keywords):
    return gym.make(f"led_env:{name}", data=data, split=None, **keywords)


class Believes:
    def __init__(self, *probabilities):
        self.fixed = np.array(probabilities)

    def probabilities(self, dialog, house):
        return self.fixed


@pytest.mark.filterwarnings("ignore:.*different from the unwrapped")
@pytest.mark.parametrize(
    ("wrapper", "name"), [(FlatObservation, "LEDLive-v0"), (QuestionMenu, "LEDLive-v0"), (ReplyMenu, "LEDObserver-v0")]
)
def test_numeric_wrappers_work_with_stock_tools(wrapper, name):
    env = gym.make(wrapper(make(name)).spec)
    assert type(env) is wrapper
    check_env(env, skip_render_check=True)
    stacked = gym.wrappers.FrameStackObservation(gym.wrappers.FlattenObservation(env), 2)
    obs, _ = stacked.reset(seed=0)
    env.action_space.seed(0)
    for _ in range(200):
        obs, _, done, _, info = stacked.step(env.action_space.sample(env.action_masks().astype(np.int8)))
        assert obs in stacked.observation_space and not info.get("invalid_action")
        if done:
            with pytest.raises(ResetNeeded):
                env.step(env.action_space.n - 1)
            stacked.reset()


def test_a_wrapper_names_the_right_one(tmp_path):
    with pytest.raises(InputError, match="ReplyMenu for LEDObserver-v0"):
        FlatObservation(make("LEDObserver-v0"))
    with pytest.raises(InputError, match="QuestionMenu for LEDLive-v0"):
        ReplyMenu(make("LEDLive-v0"))
    with pytest.raises(InputError, match="cannot wrap CoopEnv"):
        RecordEpisodes(coop.env(HOUSE, None), tmp_path / "games.json")
    with pytest.raises(InputError, match="own observations"):
        QuestionMenu(FlatObservation(make("LEDLive-v0")))
    with pytest.raises(InputError, match="vectorization_mode"):
        FlatObservation(gym.make_vec("led_env:LEDLive-v0", 2, data=HOUSE, split=None))
    with pytest.raises(InputError, match="max_sentences"):
        ReplyMenu(make("LEDObserver-v0"), 0)


def test_the_flat_observation_keeps_the_dialog(data):
    env, matches = FlatObservation(gym.make("led_env:LEDOneShot-v0", data=data, split="train")), []
    for episode in env.unwrapped.split.episodes[::5]:
        obs, _ = env.reset(options={"episode_id": episode.id})
        house = env.unwrapped.house
        assert env.action_masks().sum() == len(house)
        by_node = obs[1 : 3 * len(house) : 3]
        matches.append(by_node[house.node(episode.answer)] - by_node.mean())
    assert np.mean(matches) > 0.2


def test_questions_are_ranked_by_the_error_that_they_remove():
    house = line_house((1, 9, 1), captions=CAPTIONS)
    best, second, colour = questions_for(house, np.full(4, 0.25), kinds=("seen", "seen", "colour"))
    # The expected error is 5 m now, and 0.5 m once the end is known.
    assert {best.text, second.text} == {"Do you see a piano?", "Do you see a bed?"}
    assert (best.applies, best.gain_m, colour.gain_m) == (0.5, 4.5, 4.75)
    assert colour.text == "What color is the bed?"
    (at_one_end,) = questions_for(house, np.array([0.5, 0.5, 0, 0]), kinds=("seen",))
    assert at_one_end == ("Do you see a lamp?", 0.5, 0.5)
    assert questions_for(house, np.full(4, 0.25), [colour.text], ("colour", "room", "order")) == [None] * 3


def test_an_order_gains_by_gathering_the_nodes_that_see_its_goal():
    low = Caption("a piano", elevation=-0.5)
    house = line_house((4, 4), captions=(["a piano"], [low], ["a piano"]))
    order, close = questions_for(house, np.full(3, 1 / 3), kinds=("order", "close"))
    assert order.text.startswith("Go to the piano") and order[1:] == pytest.approx((1, 8 / 3))
    assert close[1:] == pytest.approx((1 / 3, 0))


def test_a_house_without_captions_has_only_the_general_messages():
    env = QuestionMenu(make("LEDLive-v0", line_house()))
    env.reset(seed=0)
    assert env.action_masks().tolist() == [True] * 9 + [False] * 7
    assert not env.step(15)[2] and env.unwrapped.game.dialog[0] == env.unwrapped.questions[0]


def test_the_menu_follows_the_scorer_and_guesses_for_the_reward():
    house, scorer = line_house((1, 9, 1), captions=CAPTIONS), Believes(0.3, 0.3, 0, 0.4)
    guesses = []
    for reward in ("error", lambda error: error == 0):
        env = QuestionMenu(make("LEDLive-v0", house, reward=reward, max_rounds=2), scorer)
        env.reset(seed=0)
        asked = env.menu[10]
        obs = env.step(10)[0]
        assert env.unwrapped.game.dialog[0] == asked and asked not in env.menu
        assert obs[[0, 1, 3, 4]] == pytest.approx([0.5, 4.3 / 7.3, 0.4, 0.6])
        env.step(1)
        assert env.action_masks().tolist() == [True] + [False] * 15
        guesses.append(env.step(0)[4]["viewpoint_id"])
    assert guesses == ["b", "d"]


def test_the_menu_tells_nothing_of_the_observers_place():
    env = QuestionMenu(make("LEDLive-v0"))
    first, *others = (env.reset(seed=seed)[0] for seed in range(4))
    assert all(np.array_equal(first, other) for other in others)


def test_a_scorer_must_give_a_belief():
    class Acts:
        def act(self, obs, house):
            return 0

    with pytest.raises(InputError, match="needs probabilities"):
        QuestionMenu(make("LEDLive-v0"), Acts())
    for wrong, cause in ((Believes(1.0), "30 finite numbers"), (Believes(*[0.0] * 30), "sum to 1")):
        env = QuestionMenu(make("LEDLive-v0"), wrong)
        env.reset()
        with pytest.raises(InputError, match=cause):
            env.step(1)


def test_a_reply_is_built_from_sentences():
    house = line_house((1, 9, 1), captions=CAPTIONS)
    env = ReplyMenu(make("LEDObserver-v0", house, max_rounds=1, round_cost=0, step_cost=1), max_sentences=2)
    env.reset(options={"house_id": "line", "viewpoint_id": "d"})
    assert np.flatnonzero(env.action_masks()).tolist() == [0, SEND, 34, 46, 47]
    assert env.step(0)[1:3] == (-1, False)
    assert env.step(34)[1:3] == (0, False)
    assert np.flatnonzero(env.action_masks()).tolist() == [SEND, 35, 46, 47]
    assert env.step(35)[1:3] == (0, True)
    assert env.unwrapped.finished.dialog[1] == "I see a red bed. I see a lamp."


def test_wrappers_that_share_a_file_lose_nothing(tmp_path):
    path, record = tmp_path / "games.json", partial(RecordEpisodes, path=tmp_path / "games.json")
    for earlier, mode in ((0, "sync"), (30, "async")):
        envs = gym.make_vec("led_env:LEDLive-v0", 3, mode, data=HOUSE, split=None, wrappers=[record])
        envs.reset(seed=0)
        for _ in range(20):  # every second step is a reset
            envs.step((0, 0, 0))
        assert len(read_episodes(path)) == earlier + 30
        envs.close()
    assert gym.make(record(make("LEDLive-v0")).spec).path == path


def test_nothing_is_lost_without_close(tmp_path):
    script = (
        "import os, sys, gymnasium; from led_env.wrappers import RecordEpisodes\n"
        "env = RecordEpisodes(gymnasium.make('led_env:LEDLive-v0', split=None, houses='builtin-60'), sys.argv[1])\n"
        "for _ in range(100): env.reset(seed=0); env.step(0)\n"
        "os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "games.json"], check=True)
    assert len(read_episodes(tmp_path / "games.json")) == 100


def test_another_kind_of_file_is_not_touched(tmp_path):
    (path := tmp_path / "notes.json").write_text('{"mine": 1}')
    with pytest.raises(InputError, match=r"notes\.json"):
        RecordEpisodes(make("LEDLive-v0"), path)
    assert path.read_text() == '{"mine": 1}'
