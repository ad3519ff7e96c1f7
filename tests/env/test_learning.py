import re


def test_maskable_ppo_beats_random(example):
    random, trained = map(float, re.findall(r": (-?[\d.]+)", example("ppo_replay.py", 8000)))
    assert trained > 3 * random
