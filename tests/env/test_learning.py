"""The reinforcement learning examples, briefly trained."""

import re
import runpy

import pytest

from led_env.envs.live import LiveEnv
from led_env.wrappers import QuestionMenu
from samples import ROOT, line_house


def test_a_learned_node_chooser_beats_random(example):
    random, trained = map(float, re.findall(r": (-?[\d.]+)", example("ppo_replay.py", 8000)))
    assert trained > 3 * random


def test_the_asker_is_compared_on_the_same_games(example, data):
    shown = example("maskable_ppo.py", 1, "--data", data, "--games", 30)
    *fixed, learned, over_three, over_best = map(float, re.findall(r": ([+-][\d.]+) \(", shown))
    assert len(fixed) == 5
    assert (over_three, over_best) == pytest.approx((learned - fixed[2], learned - max(fixed)), abs=0.02)


def test_the_asker_learns_which_question_is_answered():
    class Reticent:
        def act(self, dialog, view):
            return view.captions[0].text if "next to" in dialog[-1] else "Who knows?"

    def make():
        house = line_house((9, 9), captions=[["a bed"] * 9, ["a piano"] * 9, ["a sink"] * 9])
        return QuestionMenu(LiveEnv(house, None, observer=Reticent, max_rounds=1))

    program = runpy.run_path(str(ROOT / "examples/maskable_ppo.py"))
    model = program["train"](make, 4096, seed=0)
    learned, fixed = (
        program["play"](make(), choose, 30)[0].mean()
        for choose in (program["learned_policy"](model), program["fixed_questions"](1))
    )
    assert learned > fixed + 3
