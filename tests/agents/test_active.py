import pytest

from led_agents import (
    ActiveLocator,
    load_locator,
)
from led_env.envs.live import LiveEnv
from led_tasks.evaluation.live import play_live
from led_tasks.evaluation.metrics import summarize


@pytest.mark.parametrize("target", ["current", "start"])
def test_asking_well_halves_the_error(target):
    env, demo = (LiveEnv(houses="builtin-62", starts="random", max_rounds=3, target=target), load_locator("demo"))
    fixed, active = (
        summarize(play_live(asker, env, 200, 0)[0].results) for asker in (demo, ActiveLocator(demo, target))
    )
    assert active["le"] < fixed["le"] / 2 and active["rounds"] < 3
