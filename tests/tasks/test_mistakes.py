"""Values that are easy to give by mistake in Python, and that would otherwise be misread."""

import math

import numpy as np
import pytest

from led_agents import ChatLocator, load_locator
from led_env import Episode, House, InputError, load_split
from led_tasks.evaluation.playing import evaluate

LINE = [[0, 0, 0], [1, 0, 0], [2, 0, 0], [3, 0, 0]]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: House("h", "abcd", LINE, [[0, 1, 2], [1, 2, 3]]), r"shape \(edges, 2\)"),
        (lambda: House("h", "abcd", LINE, np.eye(4, k=1)), r"shape \(edges, 2\)"),
        (lambda: House("h", "abcd", LINE, [["a", "b"]]), "pairs of indices"),
        (lambda: House("h", "abcd", LINE, [[0.5, 1]]), "pairs of indices"),
        (lambda: House("h", "abcd", np.transpose(LINE), [[0, 1]]), "positions must have shape"),
        (lambda: Episode(1, "h", {"Locator": "Where?", "Observer": "Here."}), "a list of messages"),
        (lambda: Episode(None, "h", ("Where?",)), "an id is missing"),
        (lambda: Episode(1, math.nan, ("Where?",)), "an id is missing"),
        (lambda: load_split("valSeen"), "split='valSeen'"),
        (lambda: evaluate(load_locator("center"), load_split()[:0]), "no episode"),
        (lambda: ChatLocator(str, caption_budget=-1), "caption_budget is -1"),
        (lambda: ChatLocator(str).act({"dialog": "a bed", "action_mask": [1, 0]}, None), "a sequence of strings"),
    ],
)
def test_it_is_refused(make, cause):
    with pytest.raises(InputError, match=cause):
        make()


def test_an_empty_cell_of_a_data_frame_is_no_label():
    assert Episode(1, "h", ("Where?",), answer=math.nan).answer is None


def test_an_id_that_is_given_as_a_position_gets_a_hint():
    split = load_split()
    for collection in (split, split.houses):
        with pytest.raises(IndexError, match=r"\['20031'\]"):
            collection[20031]
