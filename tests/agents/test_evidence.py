"""`locate`, and the evidence behind it."""

import re
import subprocess
import sys

import numpy as np
import pytest

from led_agents import ScoringLocator, find_evidence, load_locator, locate
from led_agents.decoding import Decoding, softmax
from led_agents.evidence import FEW_WORDS, can_attribute, without
from led_agents.locators.contract import Attribution
from led_env import InputError, load_split
from samples import line_house

HOUSE = line_house((3.0, 4.0), captions=[["a white refrigerator", "a red chair", "a red fridge"], "a red bed", "a tub"])
FILLER = " ".join(f"w{number}" for number in range(FEW_WORDS))


class Counting(ScoringLocator):
    """Each of these words adds its logits, once."""

    def __init__(self, **logits):
        super().__init__()
        self.logits, self.calls = logits, 0

    def scores(self, dialog, house):
        self.calls += 1
        said = set(re.findall(r"\w+", " ".join(dialog).lower()))
        return sum((np.array(row, float) for word, row in self.logits.items() if word in said), np.zeros(len(house)))


class Attributing(Counting):
    def attribute(self, dialog, house, nodes):
        chances, found = softmax(self.scores(dialog, house)), []
        for message in dialog:
            tokens = list(re.finditer(r"\w+", message))
            logits = np.array([self.logits.get(token.group(), [0] * len(house)) for token in tokens], float)
            found.append(
                Attribution(np.array([token.span() for token in tokens]), (logits.T - logits @ chances)[nodes])
            )
        return found


def test_evidence_is_the_change_in_log_odds_with_its_place_and_caption():
    dialog = ("Red or not?", "By the red fridge, upstairs.")
    locator = Counting(fridge=[3, 0, 0], red=[1, 0, 0], upstairs=[0.5, 0, 0], the=[9, 0, 0])
    here, elsewhere = find_evidence(locator, dialog, HOUSE, [0, 2])
    assert [(item.word, item.caption) for item in here] == [
        ("fridge", "a red fridge"),
        ("red", "a red fridge"),
        ("upstairs", None),
    ]
    assert [item.weight for item in here] == pytest.approx([3, 1, 0.5]) and elsewhere == ()
    assert [dialog[message][start:end] for message, start, end in here[1].spans] == ["Red", "red"]
    assert find_evidence(locator, dialog, HOUSE, [0], top=1) == [here[:1]]


def test_a_word_may_match_a_synonym_a_plural_or_a_neighbours_caption():
    class Knowing(Counting):
        def word_likeness(self, words, caption_words):
            return np.array([[0.5 * ((a, b) == ("bath", "tub")) for b in caption_words] for a in words])

    (found,) = find_evidence(Knowing(bath=[0, 0, 2], beds=[0, 0, 1]), ("", "bath and beds"), HOUSE, [2])
    assert [(item.caption, item.seen_from) for item in found] == [("a tub", "c"), ("a red bed", "b")]


def test_attribution_spares_passes_and_still_speaks_for_a_certain_node():
    locator, dialog = Attributing(fridge=[8, 0, 0], red=[2, 0, 0]), ("Where?", f"{FILLER} red fridge")
    (found,) = find_evidence(locator, dialog, HOUSE, [0])
    assert {item.word: item.weight for item in found} == pytest.approx({"fridge": 8, "red": 2}) and locator.calls == 2
    known = softmax(np.array([10.0, 0, 0]))
    assert find_evidence(locator, dialog, HOUSE, [0], probabilities=known) == [found] and locator.calls == 3
    assert can_attribute(locator, HOUSE) and not can_attribute(Counting(), HOUSE)


def test_a_costly_locator_is_never_asked_for_evidence():
    locator = Counting(fridge=[3, 0, 0])
    locator.costly = True
    assert find_evidence(locator, ("Where?", "fridge"), HOUSE, [0]) == [()] and locator.calls == 0


def drops(locator, dialog, house):
    """How far the likeliest node's probability falls without its top evidence, and without each other word."""
    (before,) = locator.probabilities_batch([dialog], house)
    node, spans = before.argmax(), {}
    for message, text in enumerate(dialog):
        for word in re.finditer(r"[\w']+", text):
            spans.setdefault(word.group().lower(), []).append((message, *word.span()))
    top = spans.pop(find_evidence(locator, dialog, house, [node])[0][0].word)
    after = locator.probabilities_batch([without(dialog, gone) for gone in [top, *spans.values()]], house)[:, node]
    return before[node] - after[0], before[node] - after[1:]


@pytest.mark.parametrize("name", ["demo", "general"])
def test_removing_the_top_evidence_matters_more_than_removing_other_words(request, name):
    if name == "general":
        request.getfixturevalue("downloads")
    locator, split = load_locator(name), load_split()
    found = [drops(locator, episode.dialog[:4], split.house_of(episode)) for episode in split.episodes[:4]]
    assert all(top > others.mean() for top, others in found)
    assert np.mean([top for top, _ in found]) > 3 * np.mean([np.abs(others).mean() for _, others in found])


def test_one_message_is_the_observers_and_the_added_question_is_no_evidence():
    found = locate("a fridge", HOUSE, Counting(fridge=[3, 1, 0], where=[2, 0, 0]), top=2)
    assert found.dialog == ("Where are you?", "a fridge") and (found.guess, found.reason) == ("a", None)
    assert [candidate.viewpoint_id for candidate in found.candidates] == ["a", "b"]
    assert found.guessed.probability == pytest.approx(softmax(np.array([5.0, 1, 0]))[0])
    assert [item.word for item in found.guessed.evidence] == ["fridge"]


def test_a_guess_that_is_not_the_likeliest_node_has_a_reason():
    locator = Counting(here=np.log([0.4, 0.25, 0.35]))
    locator.decoding = Decoding(exact=0, per_metre=1)
    found = locate("here", HOUSE, locator, top=1)
    assert (found.guess, found.guessed.probability, found.candidates[0].viewpoint_id) == ("b", pytest.approx(0.25), "a")
    assert "2.60 m against 3.20 m" in found.reason and "100.0% against 65.0%" in found.reason


def test_a_locator_without_probabilities_gives_only_its_guess():
    class Fixed:
        def __init__(self, action):
            self.act = lambda obs, house: action

    (only,) = locate("a tub", HOUSE, Fixed(2)).candidates
    assert (only.viewpoint_id, only.probability, only.evidence) == ("c", None, ())
    with pytest.raises(InputError, match="not a node"):
        locate("a tub", HOUSE, Fixed(3))


def test_bad_arguments_are_refused():
    for call, cause in [
        (lambda: locate(" ", HOUSE, "center"), "no text"),
        (lambda: locate("x", "line", "center"), "needs a House"),
        (lambda: locate("x", HOUSE, "center", top=0), "1 or more"),
        (lambda: locate("x" * 200_000, HOUSE, "center"), "limit"),
        (lambda: find_evidence(Counting(), ("a", "b"), HOUSE, [-1]), "0 to 2"),
        (lambda: find_evidence(Counting(), ("a", "b"), HOUSE, [0], top=0), "1 or more"),
    ]:
        with pytest.raises(InputError, match=cause):
            call()


def test_locating_needs_no_torch():
    script = """import sys, led_agents, led_env
led_agents.locate("here", led_env.House("h", "ab", [(0, 0, 0), (1, 0, 0)], [(0, 1)]), "center")
sys.exit("torch" in sys.modules)"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_the_evidence_of_general_is_real_on_peoples_dialogs(real_data, downloads):
    locator, split = load_locator("general"), load_split(real_data, "valSeen")
    found = [drops(locator, episode.dialog, split.house_of(episode)) for episode in split.episodes[::20]]
    assert np.mean([top > others.mean() for top, others in found]) > 0.85
    assert np.mean([top >= others.max() for top, others in found]) > 0.4
