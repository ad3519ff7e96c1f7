import hashlib
import re

import pytest

from led_env import InputError, load_split
from led_env.builtin import Builtin, generate_house, simulate
from led_env.builtin.splits import play_split
from led_env.observers import ScriptedObserver


def test_the_houses_are_those_in_which_users_have_recorded_games():
    houses = [Builtin().house(house_id) for house_id in ("builtin-00", "builtin-60", "builtin-73")]
    described = [(house.viewpoint_ids, house.edges.tolist(), [c.text for c in house.captions[0]]) for house in houses]
    assert hashlib.sha256(ascii(described).encode()).hexdigest()[:16] == "5ccddce3cdd079d3"
    assert load_split()["20031"].house_id == "builtin-60"


@pytest.mark.parametrize(("name", "size"), [("train", 4314), ("valSeen", 194), ("valUnseen", 285), ("test", 411)])
def test_the_recorded_games_fit_their_houses_and_are_of_this_observer(name, size):
    split = load_split(split=name)
    assert len(split) == size
    for episode in split:
        split.house_of(episode)
        assert (episode.answer is None) == (name == "test")
        assert episode.observer_version == ScriptedObserver.version, "run `make builtin-episodes`"


def test_playing_a_split_again_gives_the_same_starts_and_hides_the_test_labels():
    def start(episode):
        return episode.id, episode.house_id, episode.dialog[0], episode.walk and episode.walk[0][0]

    for name in ("valUnseen", "test"):
        assert list(map(start, play_split(name))) == list(map(start, load_split(split=name)))


@pytest.mark.parametrize("num_nodes", [1, 10**9, 7.5, "12"])
def test_an_impossible_size_is_refused(num_nodes):
    with pytest.raises(InputError, match="num_nodes is"):
        generate_house(0, num_nodes)


def test_the_stock_locator_never_repeats_itself_nor_sends_the_observer_to_the_floor():
    house = generate_house(0, 20)
    for number in range(60):
        messages = simulate(house, str(number)).dialog[::2]
        assert len(set(messages)) == len(messages) and not re.search("(to|by) the floor", " ".join(messages))
