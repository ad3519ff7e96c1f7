import json
from pathlib import Path

import pytest

import led_agents
from led_agents import load_locator
from samples import line_house

GENERAL = Path(led_agents.__file__).with_name("general")
PLACES = {
    "kitchen": "a kitchen with a red fridge and a stove",
    "bedroom": "a bedroom with a blue bed and a wardrobe",
    "office": "an office with a desk and a whiteboard",
    "bathroom": "a bathroom with a bathtub and a sink",
    "living room": "a living room with a green couch and a piano",
    "garage": "a garage with a car and a bicycle",
}


def test_the_demo_meets_its_targets(led):
    demo, _, random = led.json("demo")["rows"]
    assert demo["acc@3m"] >= 0.6 and demo["le"] < random["le"] / 3


def test_general_is_small_and_knows_only_generated_houses():
    assert sum(path.stat().st_size for path in GENERAL.iterdir()) < 2_000_000
    (stage,) = json.loads((GENERAL / "config.json").read_text())["lineage"]
    assert stage["recipe"] == "general" and stage["data"] == "train of generated houses"


@pytest.fixture(scope="module")
def belief(downloads):
    """From a dialog to each place's probability, as a multiple of an even share."""
    locator, house = load_locator("general"), line_house([4.0] * 5, captions=list(PLACES.values()))
    return lambda *dialog: dict(zip(PLACES, len(PLACES) * locator.probabilities(dialog, house), strict=True))


@pytest.mark.parametrize(
    ("message", "place"),
    [
        ("I'm next to the refrigerator", "kitchen"),
        ("sitting on a sofa", "living room"),
        ("by the tub", "bathroom"),
        ("There is a bike here, but no piano.", "garage"),
        ("I'm not in the bedroom, I'm by a desk", "office"),
    ],
)
def test_general_understands_other_words_than_the_captions(belief, message, place):
    assert belief("", message)[place] > len(PLACES) / 2


@pytest.mark.parametrize("place", PLACES)
def test_denying_a_place_lowers_it(belief, place):
    assert belief("", f"I am in the {place}")[place] > 3
    before = belief("", "I am here")[place]
    assert belief("", f"I am not in the {place}")[place] < 0.6 * before
    assert belief("", f"this isn't a {place}")[place] < 0.9 * before
    assert belief(f"Are you in the {place}?", "no")[place] < 0.95 * before


def test_general_meets_its_targets_on_people(downloads, real_data, led):
    row = led.json("eval", "--data", real_data, "--split", "valUnseen", "--locator", "general")
    assert row["le"] <= 5.2 and row["acc@0m"] >= 0.22 and row["acc@5m"] >= 0.73
