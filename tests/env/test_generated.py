import math
import pickle
import re
from itertools import pairwise
from random import Random

import numpy as np
import pytest

from led_env import load_houses, load_split
from led_env.builtin.generated.english import counted, indefinite, listed, plural
from led_env.builtin.generated.kinds import BUILDINGS, ROOM_KINDS
from led_env.builtin.generated.plan import Door
from led_env.builtin.generated.source import Site
from led_env.builtin.generated.speaker import Speaker
from led_env.builtin.generated.things import COMPANIONS, THINGS


@pytest.fixture(scope="module")
def scanned():
    return [Site(f"scanned-{number}", imported=False) for number in range(8)]


@pytest.fixture(scope="module")
def imported():
    return [Site(f"imported-{number}", imported=True) for number in range(40)]


def test_the_tables_name_only_what_exists_and_every_room_is_used():
    entries = [entry for kind in ROOM_KINDS for entry in kind.always + kind.sometimes]
    entries += [entry for name, companions in COMPANIONS.items() for entry in (name, *companions)]
    assert {entry.rstrip("*") for entry in entries} <= set(THINGS)
    used = {name for building in BUILDINGS.values() for name in building.rooms}
    assert used | {"staircase"} == {kind.names[0] for kind in ROOM_KINDS}


def test_english():
    assert list(map(indefinite, ["sofa", "oak desk", "curtains", "grass", "cactus"])) == [
        "a sofa", "an oak desk", "curtains", "grass", "a cactus",
    ]  # fmt: skip
    assert list(map(plural, ["bench", "bookshelf", "stairs", "rug"])) == ["benches", "bookshelves", "stairs", "rugs"]
    assert listed([counted("chair", 4), counted("bed", 1), "art"]) == "four chairs, a bed and art"


def test_a_door_shows_only_what_lies_in_line_with_it():
    door = Door(None, centre=(2.0, 0.0), axis=0, width=1.0)
    assert door.lets_through((1, -1), (3, 1)) and door.lets_through((2, -3), (2.4, 1))
    assert not door.lets_through((1, -1), (1, 1))


def test_scanned_houses_are_shaped_like_real_scans(scanned):
    houses = [site.house for site in scanned]
    lengths = np.concatenate([house.distances[tuple(house.edges.T)] for house in houses])
    assert 1.8 < np.median(lengths) < 2.6
    assert 3.2 < 2 * len(lengths) / sum(map(len, houses)) < 5
    for site in scanned:
        assert site.house.floors.max() + 1 == site.scene.storeys
        assert {len(captions) for captions in site.house.captions} == {24}


def test_imported_buildings_are_small_and_have_few_captions(imported):
    houses = [site.house for site in imported]
    assert np.median(list(map(len, houses))) < 25
    assert {len(house.captions[0]) for house in houses} == {1, 2, 3, 6, 8, 16}
    assert all(caption.heading == 0 for h in houses if len(h.captions[0]) < 4 for caption in h.captions[0])
    assert {house.rooms is None for house in houses} == {True, False}


def test_captions_name_things_in_their_direction_but_miss_some_and_invent_others(scanned):
    ahead, behind, invented = [], [], []
    for site in scanned:
        for viewpoint, sightings in zip(site.viewpoint_ids, site.scene.sightings, strict=True):
            captions = site.house.captions[site.house.node(viewpoint)]
            for seen in sightings:
                if seen.piece.thing.names[0] in ("couch", "bathtub", "fireplace") and 1.5 < seen.distance < 3:
                    view = round(seen.heading / math.tau * 8)
                    for found, at in ((ahead, view % 8), (behind, (view + 4) % 8)):
                        found.append(any(seen.piece.thing.names[0] in c.text for c in captions[3 * at : 3 * at + 3]))
            if all("fireplace" not in seen.piece.thing.names for seen in sightings):
                invented.append(any("fireplace" in caption.text for caption in captions))
    assert 0.5 < np.mean(ahead) < 0.95 and np.mean(behind) < 0.15
    assert 0.005 < np.mean(invented) < 0.15


def test_a_denial_is_true(scanned):
    random = Random(0)
    for site in scanned:
        for node in range(0, len(site.viewpoint_ids), 5):
            speaker = Speaker(site.scene, node, random)
            assert speaker.elsewhere().kind.names[0] not in speaker.room.kind.names
            if piece := speaker.absent():
                assert piece.thing not in [seen.piece.thing for seen in site.scene.sightings[node]]


def test_dialogs_are_varied_and_their_walks_follow_edges(scanned, imported):
    episodes = []
    for site in scanned + imported[:8]:
        for number in range(25):
            episode = site.episode(str(number))
            episodes.append(episode)
            assert all(site.house.graph.has_edge(*step) for step in pairwise(episode.path))
            assert len(episode.walk) == episode.num_rounds and episode.path[-1] == episode.answer
            assert all(episode.dialog[1::2]) and "{" not in "".join(episode.dialog)

    def share(test):
        return np.mean([bool(test(episode)) for episode in episodes])

    assert 0.15 < share(lambda episode: episode.dialog[0] == "" and episode.num_rounds == 1) < 0.4
    assert share(lambda episode: re.search(r"not in (the|a)|nowhere near|There is no ", episode.dialog[1])) > 0.02
    assert share(lambda episode: len(episode.path) > 1 and not episode.observer) > 0.1
    assert share(lambda episode: episode.observer == "scripted") > 0.05
    assert len({episode.dialog[-1] for episode in episodes}) > 0.8 * len(episodes)


def test_the_id_fixes_a_house_and_its_episodes_and_a_house_pickles(scanned):
    site, again = scanned[0], Site(scanned[0].id, imported=False)
    assert [site.episode(str(number)) for number in range(9)] == [again.episode(str(number)) for number in range(9)]
    copy = pickle.loads(pickle.dumps(again.house))
    assert (copy.captions, copy.objects, copy.rooms) == (site.house.captions, site.house.objects, site.house.rooms)


def test_the_data_opens_by_name():
    assert len(load_houses("generated")) == 630
    split = load_split("generated", "test")
    assert split.houses.ids[0] == "lifelike-615" and all(episode.answer is None for episode in split)
