import pytest

from led_agents import (
    ChatLocator,
    ChatObserver,
)
from led_env import load_split
from led_env.envs.live import LiveEnv
from led_tasks.evaluation.metrics import summarize
from led_tasks.evaluation.playing import evaluate
from samples import line_house


@pytest.mark.parametrize(
    ("reply", "action", "unparsed"),
    [("GUESS: 2", 2, 0), ("Hm.\n**Guess:** 1.", 1, 0), ("ASK: Where?", "Where?", 0), ("GUESS: 3", 345, 2),
     ("Maybe 1", 345, 2), ("GUESS: 1 or 2", 345, 2), ("GUESS: 1\nGUESS: 2", 345, 2)],
)  # fmt: skip
def test_a_reply_that_cannot_be_parsed_is_counted_and_is_no_guess(reply, action, unparsed):
    env, locator = LiveEnv(line_house(), None), ChatLocator(lambda messages: reply)
    assert locator.act(env.reset()[0], env.house) == action and locator.counts["unparsed replies"] == unparsed


def test_unparsed_replies_reach_the_report(data):
    done = evaluate(ChatLocator(lambda messages: "no idea", retries=0, live=False), load_split(data))
    assert done.counts["unparsed replies"] == summarize(done.results)["invalid_actions"] == 16


def test_a_chat_observer_steps_and_speaks():
    replies = iter(["STEP: 0", "what?", "SAY: I moved."])
    env = LiveEnv(line_house(), None, observer=(observer := ChatObserver(lambda messages: next(replies))))
    env.reset(seed=0)
    assert env.step("Move")[0]["dialog"][1] == "I moved." and len(env.step(0)[4]["walk"]) == 2
    assert observer.counts["unparsed replies"] == 1


def test_a_real_chat_model(example, downloads):
    assert "unparsed replies" in example("chat_model.py")
