import base64
import io
import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from led_agents import ChatLocator, ChatObserver, check_locator, check_observer, load_locator
from led_agents.chat.parsing import parse_reply
from led_env import Episode, InputError, load_split
from led_env.envs.live import LiveEnv
from led_env.observers import View
from led_tasks.evaluation.metrics import summarize
from led_tasks.evaluation.playing import evaluate
from samples import line_house

BATHTUB = "a white bathtub with a towel hanging over it"


def recording(reply):
    def chat(messages):
        chat.prompts.append(messages[0]["content"])
        return reply

    chat.prompts = []
    return chat


class Scores:
    def __init__(self, *values):
        self.values = values

    def scores(self, dialog, house):
        return self.values


def one_episode(house, answer="b", reply="By the bath."):
    return load_split(house, [Episode("1", house.id, ("Where are you?", reply), answer)])


@pytest.mark.parametrize(
    "reply",
    ["GUESS: 3", "GUESS: place 3", "GUESS: 3 (the bathroom)", "The answer is GUESS: 3", "Hm.\n**Guess:** 3.",
     "<think>GUESS: 1\nNo.</think>\nGUESS: 3", "GUESS: 1, or not?</think>GUESS: 3", "`GUESS: #3`", "guess:\n[3]",
     "GUESS: <3>", "GUESS: Place number 3, on floor 1", "GUESS: 3 - the 2nd door", "GUESS: 3\nSo, GUESS: 3",
     "I would ask: why? GUESS: 3", '{"GUESS": 3}', "GUESS: **3**", "GUESS: 3\n\n- 2 sinks match",
     "GUESS: $3$", r"GUESS: \boxed{3}", "GUESS: room 3", "GUESS = 3"],
)  # fmt: skip
def test_clear_answers_are_accepted(reply):
    assert parse_reply(reply, "GUESS", "ASK") == 3


@pytest.mark.parametrize(
    "reply",
    ["", "Maybe 1", "GUESS: 1 or 2", "GUESS: 1 (or maybe place 2)", "GUESS: 1, 2", "GUESS: 1-2", "GUESS: 1.5",
     "GUESS: -1", "GUESS: 2nd floor", "GUESS: 1\nGUESS: 2", "GUESS: 1\nASK: Sure?", "<think>GUESS: 1",
     "GUESS: <place number>, or ASK: <your question>", "GUESS: the bathroom", "GUESS: 12345678"],
)  # fmt: skip
def test_unclear_answers_are_not_guessed_at(reply):
    assert parse_reply(reply, "GUESS", "ASK") is None


def test_a_question_may_hold_anything():
    assert parse_reply("Fine. **ASK:** Is your guess: 3?", "GUESS", "ASK") == "Is your guess: 3?"
    assert parse_reply("ASK: Where?", "GUESS", None) is None


@given(st.text(), st.integers(0, 344))
def test_nothing_in_the_thinking_changes_the_answer(thought, node):
    assert parse_reply(f"<think>{thought} GUESS: 400</think>GUESS: {node}", "GUESS", "ASK") == node


@pytest.mark.parametrize(
    ("reply", "action", "unparsed"),
    [("GUESS: 2", 2, 0), ("ASK: Where?", "Where?", 0), ("GUESS: 3", 345, 2), ("Maybe 1", 345, 2), (None, 345, 2)],
)
def test_a_reply_that_cannot_be_parsed_is_counted_and_is_not_a_guess(reply, action, unparsed):
    env, locator = LiveEnv(line_house(), None), ChatLocator(lambda messages: reply)
    assert locator.act(env.reset()[0], env.house) == action and locator.counts["unparsed replies"] == unparsed


def test_a_forfeit_keeps_its_reason_and_transcript(data):
    done = evaluate(ChatLocator(lambda messages: "no idea", live=False), load_split(data))
    assert (
        done.counts["unparsed replies"] == done.counts["calls"] == 2 * summarize(done.results)["invalid_actions"] == 32
    )
    last = done.results[-1]
    assert "no reply named" in last.forfeit and last.counts["calls"] == 2
    assert [message["role"] for message in last.transcript] == ["user", "assistant"] * 2
    assert last.dialog[1] in last.transcript[0]["content"] and last.transcript[1]["content"] == "no idea"


def test_a_shortlist_gives_whole_captions_floors_and_neighbours():
    house = line_house((1, 1, 1, 1), captions=["a red bed", [BATHTUB, BATHTUB, "a sink"], "a stove", "a desk", "a car"])
    locator = ChatLocator(chat := recording("GUESS: 1")).shortlisted_by(Scores(0, 3, 5, 1, 4), 3)
    (result,) = evaluate(locator, one_episode(house)).results
    assert chat.prompts[0].splitlines()[1:4] == [
        f"1: floor 0, next to 2; {BATHTUB}; a sink",
        "2: floor 0, next to 1; a stove",
        "4: floor 0; a car",
    ]
    assert result.error_m == 0 and result.shortlisted and "shortlist of 3" in locator.description


def test_a_shortlist_reports_its_recall_and_is_kept_to():
    house = line_house()
    episodes = [Episode(answer, "line", ("Where?", "Here."), answer) for answer in "abc"]
    locator = ChatLocator(lambda messages: "GUESS: 0").shortlisted_by(Scores(0, 1, 2), 2)
    figures = summarize(evaluate(locator, load_split(house, episodes)).results)
    assert figures["shortlist_recall"] == pytest.approx(2 / 3) and figures["invalid_actions"] == 3


def test_workers_share_the_shortlister(data):
    class Counting:
        asked = 0

        def scores(self, dialog, house):
            self.asked += 1
            return np.zeros(len(house))

    locator = ChatLocator(lambda messages: "GUESS: 0").shortlisted_by(first := Counting())
    assert evaluate(locator, load_split(data), workers=4).counts["calls"] == first.asked == 16


def test_a_tight_budget_keeps_the_captions_that_match_the_dialog():
    captions = [f"a {thing} in the corner" for thing in ("lamp", "plant", "piano", "mirror")]
    house = line_house((1,), captions=[captions, captions])
    locator = ChatLocator(chat := recording("GUESS: 1"), caption_budget=50).shortlisted_by(Scores(0, 0))
    evaluate(locator, one_episode(house, reply="I see two pianos."))
    assert re.findall(r"a (\w+) in the corner", chat.prompts[0]) == ["piano", "piano"]


def test_a_large_house_without_a_shortlist_is_summarized():
    house = line_house(captions=[BATHTUB] * 3)
    for budget, whole in ((1000, True), (100, False), (None, True)):
        evaluate(ChatLocator(chat := recording("GUESS: 1"), caption_budget=budget), one_episode(house))
        assert (BATHTUB in chat.prompts[0]) == whole and "bathtub" in chat.prompts[0]


def test_a_known_floor_hides_the_other_places(data):
    split = load_split(data, houses="h7")[:1]
    evaluate(ChatLocator(chat := recording("?"), retries=0), split, known_floor=True)
    assert len(set(split.houses[0].floors)) > 1 and len(set(re.findall(r": floor (\d)", chat.prompts[0]))) == 1


def test_the_prompt_can_be_replaced():
    split = one_episode(line_house((1,)), reply="{rule}")
    locator = ChatLocator(chat := recording("GUESS: 1"), prompt='Be {"brief": 1}.\n{dialog}\n{places}')
    evaluate(locator, split)
    assert chat.prompts[0].startswith('Be {"brief": 1}.\nLocator: Where are you?\nObserver: {rule}\n0: floor 0')
    assert chat.prompts[0].endswith("GUESS: <place number>") and "custom prompt" in locator.description
    with pytest.raises(InputError, match=r"unknown field \{dialogue\}"):
        ChatLocator(chat, prompt="{dialogue}")


def test_a_chat_observer_steps_and_speaks():
    replies = iter(["STEP: 0", "STEP: 9", "SAY: I moved."])
    env = LiveEnv(line_house(), None, observer=(observer := ChatObserver(lambda messages: next(replies))))
    env.reset(seed=0)
    assert env.step("Move")[0]["dialog"][1] == "I moved." and len(env.step(0)[4]["walk"]) == 2
    assert observer.counts["unparsed replies"] == 1


def test_a_chat_observer_sends_what_the_camera_sees():
    images = np.stack([np.full((16, 16, 3), 30 * number, np.uint8) for number in range(8)])
    view, chat = replace(View(), images=images), recording("SAY: A wall.")
    observer = ChatObserver(chat)
    assert observer.act(("Where?",), view) == "A wall."
    urls = [part["image_url"]["url"] for part in chat.prompts[0] if part["type"] == "image_url"]
    sent = [Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))) for url in urls]
    assert np.array(sent) == pytest.approx(images, abs=2) and "315 degrees" in chat.prompts[0][14]["text"]
    assert observer.trace().transcript[0]["content"].count("[picture]") == 8
    ChatObserver(chat, pictures=False).act(("Where?",), view)
    assert isinstance(chat.prompts[1], str)


def test_chat_agents_pass_the_checks(data):
    locator = ChatLocator(lambda messages: "GUESS: 1", live=False).shortlisted_by(load_locator("center"), 999)
    assert check_locator(locator, data) is None
    assert check_observer(ChatObserver(lambda messages: "SAY: Here."), data) is None


def test_a_real_chat_model(example, downloads):
    assert "unparsed replies" in example("chat_model.py")
