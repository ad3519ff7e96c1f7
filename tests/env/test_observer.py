"""The scripted Observer, its views, the overlap scorer, and `led observer`."""

import copy
import gc
import json
import math
import pickle
import re
import weakref
from dataclasses import replace

import gymnasium as gym
import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from led_env import Caption, Episode, House, InputError, load_houses, load_split
from led_env.game.live import Game, Settings
from led_env.game.overlap import overlap
from led_env.observers import Noise, ScriptedObserver, View
from led_env.observers.lexicon import THINGS, mentions
from led_env.observers.perception import OWN_VANTAGE, vantages
from led_env.observers.phrases import phrases
from led_env.observers.requests import understand
from led_env.observers.requests.forms import FORMS
from led_env.observers.scene import scene_of
from led_env.observers.scripted import NOT_UNDERSTOOD
from led_env.observers.view import look
from led_tasks.evaluation import likeness
from samples import edit_json

FAULTLESS = Noise(0, 0, 0, 0)
NORTH, EAST, SOUTH, WEST = (quarter * math.pi / 2 for quarter in range(4))
DOWN = -0.5


def row(places, step=2):
    """A house whose places stand in a line from west to east. Each is a name, a height, a room and captions."""
    graph = nx.path_graph([name for name, *_ in places])
    for number, (name, z, room, captions) in enumerate(places):
        graph.add_node(name, position=(step * number, 0, z), room=room, captions=captions)
    return House.from_networkx(graph, "row")


@pytest.fixture(scope="module")
def flat():
    bedroom = [
        Caption("a blue bed", NORTH, DOWN),
        Caption("a green lamp next to a bed", NORTH),
        Caption("a red sofa", EAST),
        Caption("three chairs on a wooden floor", SOUTH),
        Caption("a clock on the wall", WEST),
    ]
    studio = [Caption("a whiteboard and a large vending machine", EAST, DOWN)]
    return row(
        [
            ("bed", 0, "bedroom", bedroom),
            ("door", 0, "bedroom", [Caption("a red sofa", EAST, DOWN)]),
            ("hall", 0, "hallway", [Caption("a staircase", EAST)]),
            ("step", 1.5, "stairs", []),
            ("loft", 3, "Pottery Studio", studio),
        ]
    )


@pytest.fixture(scope="module")
def home():
    return load_houses()["builtin-03"]


def play(house, start, *messages, noise=FAULTLESS, seed=0, **keywords):
    """The replies, and the viewpoints walked through."""
    observer = ScriptedObserver(noise, **keywords)
    observer.reset(seed)
    game = Game("1", house, house.node(start) if isinstance(start, str) else start, Settings(max_rounds=len(messages)))
    for message in messages:
        game.ask(message)
        game.hear(observer)
    return game.dialog[1::2], game.episode.path


def names(text):
    return {name for name, _ in mentions(text)}


@pytest.mark.parametrize(
    ("message", "reply"),
    [
        ("What kind of room are you in?", "bedroom"),
        ("hi, what do you see", "bed|couch|sofa"),
        ("Is there a couch?", "^Yes"),
        ("Is there a piano?", "^No, .* a piano"),
        ("Is there a piano or a sofa?", "^Yes, .*(couch|sofa)"),
        ("Is there a piano and a sofa?", "^I see .*, but .* a piano"),
        ("Is the couch green?", "^No, it is a (dark )?red"),
        ("Is the couch red?", "^Yes"),
        ("Is the couch green or red?", "^The (couch|sofa) is (dark )?red"),
        ("Is the couch comfy?", "^[^.]*can't tell"),
        ("Is the couch oval?", "^[^.]*can't tell"),
        ("Is there anything green?", "^Yes, .*lamp"),
        ("What colour is the bed?", r"^The bed is (\w+ )?blue"),
        ("What color is the floor?", r"^The \w+ is (dark )?wood"),
        ("What color is the clock?", "^I can't tell the color"),
        ("How many chairs are there?", "^I count three"),
        ("Are there three chairs?", "^Yes"),
        ("Are there five chairs?", "^[^.]*can't tell"),
        ("How many beds do you see?", "^I only see one"),
        ("What is on the wall?", "^There is a clock on the wall"),
        ("What is next to the bed?", "^There is a (green )?lamp"),
        ("Where are you in relation to the bed?", "^[^.]*(foot|end|side|ext to|eside)[^.]* bed"),
        ("Are you closer to the sofa or the bed?", "^[^.]*(loser|earer) to the [a-z ]*bed"),
        ("Are you near the bed?", "^Yes"),
        ("Are you near the sofa?", "^No"),
        ("Are you in the kitchen?", "^No"),
        ("Are you in the bedroom?", "^Yes"),
        ("Are you in the kitchen or a bedroom?", "^I'm in (a|the) bedroom"),
        ("Are you inside or outside?", "^I'm inside"),
        ("Which floor are you on?", "^I can't tell"),
        ("How old is the house?", "^[^.]*can't tell"),
        ("Who painted it, and is there a bed?", "^Yes, .* I can't tell the rest"),
        ("I see a red sofa. Is that right?", "^Yes"),
        ("I see a sofa. What colour is it?", "^The (couch|sofa) is"),
        ("What colour is it?", "^Sorry, I don't know which"),
        ("Give some details.", "bed|couch|sofa"),
        ("What's in the bedroom?", "bed|couch|sofa"),
        ("Sofa red or green?", "^The (couch|sofa) is"),
        ("Is there a bed? What color?", r"The bed is (\w+ )?blue"),
        ("Is the floor carpet or wood?", r"^The floor\w* is (dark )?wood"),
        ("You're not in the kitchen, are you?", "^No(?!.*can't tell)"),
        ("Do you not see a bed?", "^Yes"),
        ("Don't tell me about the bed. Is there a piano?", "^No"),
        ("Did you move?", "haven't moved"),
        ("Donde estas?", f"^{NOT_UNDERSTOOD}$"),
        ("Thanks!", "welcome|No problem|Glad"),
        ("Sing me a song.", f"^{NOT_UNDERSTOOD}$"),
    ],
)
def test_it_answers_the_question_that_was_asked(flat, message, reply):
    for seed in range(8):
        replies, path = play(flat, "bed", message, seed=seed)
        assert re.search(reply, replies[0]), seed
        assert path == ("bed",)


@pytest.mark.parametrize(
    ("start", "messages", "reply", "end"),
    [
        ("bed", ["Can you go to the couch?"], "red", "door"),
        ("bed", ["Leave the room."], "hall|corridor", "hall"),
        ("bed", ["Please walk into the hallway"], "hall|corridor", "hall"),
        ("bed", ["Go upstairs. Which floor are you on?"], "came upstairs", "loft"),
        ("loft", ["Go downstairs and tell me what room it is."], "hall|corridor", "hall"),
        ("bed", ["Go to the piano."], "couldn't find the piano", None),
        ("bed", ["Go to the sofa.", "Leave the room.", "Go back."], "I'm back", "door"),
        ("bed", ["Go to the sofa.", "Leave the room.", "Go back to where you started."], "I'm back", "bed"),
        ("bed", ["I can't see that part can you walk out of the room?"], "hall|corridor", "hall"),
        ("bed", ["Don't go to the sofa, go to the hallway."], "hall|corridor", "hall"),
        ("hall", ["Go to the whiteboard, but don't take the stairs."], "couldn't", None),
        ("bed", ["Go back."], "haven't moved", "bed"),
        ("bed", ["Is there a sofa?", "Go to it."], "couch|sofa", "door"),
        ("bed", ["Is there a sofa?", "What colour is it?"], "^The (couch|sofa) is (dark )?red", "bed"),
        ("bed", ["What colour is the sofa?", "What about the bed?"], r"^The bed is (\w+ )?blue", "bed"),
        ("bed", ["Don't leave the room. Go to the staircase."], "couldn't", None),
        ("door", ["What is the next room?"], "hall|corridor", "door"),
        ("hall", ["Do the stairs go up?"], "stairs go up", "hall"),
        ("hall", ["Where are you in relation to the stairs?"], "bottom of", "hall"),
        ("loft", ["What room is this?"], "pottery studio", "loft"),
        ("loft", ["Is there a whiteboard?"], "^Yes", "loft"),
        ("loft", ["Do you see any vending machines?"], "^Yes, .* vending machine", "loft"),
        ("loft", ["Is there a coffee machine?"], "^No", "loft"),
        ("loft", ["Is the vending machine small?"], "^No, it is a large", "loft"),
        ("loft", ["What do you see?"], "vending machine", "loft"),
    ],
)
def test_it_obeys_remembers_and_takes_its_words_from_the_view(flat, start, messages, reply, end):
    replies, path = play(flat, start, *messages)
    assert re.search(reply, replies[-1])
    assert end in (None, path[-1])


@pytest.mark.parametrize("form", {form.example: form for form in FORMS}.values(), ids=lambda form: form.example)
def test_each_form_of_question_is_understood_in_its_example(form):
    assert [request.ask for request in understand(form.example)] == [form.ask]


@pytest.mark.parametrize(
    "message",
    [
        "Don't leave the room.",
        "Do not go upstairs. What do you see?",
        "dont move",
        "Could you please not walk to the bed?",
        "Never, ever go outside!",
        "Do not, whatever happens, leave the room.",
        "You shouldn\u2019t go to the kitchen.",
        "I'd rather you didn't leave. Where are you?",
        "There's no need to move.",
        "Without moving, tell me what you see.",
        "Go nowhere.",
        "Go upstairs. No, don't.",
        "Don't go downstairs and leave the room.",
        "Stay where you are and describe the room.",
    ],
)
def test_a_negated_order_never_moves_it(home, message):
    for node in range(0, len(home), 3):
        assert len(play(home, node, message, "What do you see?", noise=Noise(), seed=node)[1]) == 1


def test_it_walks_unasked_about_as_often_as_people_and_towards_furniture(home):
    def ends(**keywords):
        return [
            home.node(play(home, node, "Where are you?", noise=Noise(), seed=node, **keywords)[1][-1])
            for node in range(len(home))
        ]

    def mean_appeal(nodes):
        return np.mean([scene_of(look(home, node)[0]).appeal for node in nodes])

    starts = list(range(len(home)))
    assert ends(wanders=False) == starts
    assert 0.2 < np.mean(np.not_equal(ends(), starts)) < 0.8
    assert mean_appeal(ends()) > mean_appeal(starts) + 0.2


def test_after_an_order_it_may_stop_at_any_node_that_meets_it(home):
    def ends(**keywords):
        games = (play(home, 0, "Leave the room.", seed=seed, **keywords) for seed in range(30))
        return {path[-1] for _, path in games}

    assert ends(wanders=True) > ends(wanders=False)


def test_a_negated_order_limits_another_in_the_same_message(flat):
    for seed in range(10):
        assert "hall" not in play(flat, "bed", "Don't leave the room. Find the stairs.", seed=seed, wanders=True)[1]
        assert "step" not in play(flat, "hall", "Find the whiteboard, but don't go up.", seed=seed, wanders=True)[1]


def test_what_it_has_said_holds_for_the_game(home):
    questions = ["Is there a rug?", "What color is the floor?", "What are you next to?"]
    for node in range(len(home)):
        replies = play(home, node, "Stay.", *questions, "What do you see?", *questions, noise=Noise(), seed=node)[0]
        first, again = ([reply.partition(".")[0] for reply in three] for three in (replies[1:4], replies[5:]))
        assert likeness.verdict(first[0]) == likeness.verdict(again[0])
        assert mentions(first[1].rpartition(" is ")[2] + " floor") == mentions(
            again[1].rpartition(" is ")[2] + " floor"
        )
        assert mentions(first[2])[:1] == () or mentions(first[2])[0].name in names(replies[-1])


def test_a_plausible_claim_is_accepted_and_then_held_to(flat):
    replies = play(flat, "bed", "Stay.", "Is the sofa round?", "Is the sofa square?", noise=Noise(0.01, 0, 0, 0))[0]
    assert [likeness.verdict(reply) for reply in replies[1:]] == [True, False]


def test_beyond_the_captions_it_sees_only_what_is_usual_in_the_room(flat):
    def yeses(thing):
        question = f"Is there a big {thing} by the bed? Where are you standing?"
        return sum(play(flat, "bed", question, noise=Noise(), seed=seed)[0][0].startswith("Yes") for seed in range(30))

    assert yeses("nightstand") > 10
    assert yeses("piano") == 0


def test_one_caption_among_many_is_believed_only_of_a_distinctive_thing():
    captions = ["a whiteboard", "a fire alarm", "a couch", *["a white wall"] * 21]
    house = row([("a", 0, "office", captions), ("b", 0, "hallway", [])])

    def yeses(thing):
        games = (play(house, "a", f"Is there a {thing}?", noise=Noise(), seed=seed) for seed in range(20))
        return sum(replies[0].startswith("Yes") for replies, _ in games)

    assert yeses("whiteboard") == yeses("fire alarm") == 20
    assert yeses("couch") < 5


def test_it_sometimes_says_where_it_is_not_and_that_is_true(home):
    denied = 0
    for node in range(len(home)):
        for seed in range(6):
            reply = play(home, node, "Where are you?", noise=Noise(), seed=seed + 6 * node, wanders=False)[0][0]
            if found := re.search(r"I am not ([^.]*)", reply):
                denied += 1
                assert scene_of(look(home, node)[0]).room not in names(found[1])
    assert denied >= 3


def test_it_stands_at_what_its_neighbours_see_when_they_look_its_way():
    both = [Caption("a piano", NORTH), Caption("a couch", SOUTH)]
    house = row(
        [
            ("west", 0, "lounge", [Caption("a piano", EAST), Caption("a couch", WEST)]),
            ("middle", 0, "lounge", both),
            ("east", 0, "lounge", [Caption("a piano", WEST), Caption("a couch", EAST)]),
        ]
    )
    first = [mentions(play(house, "middle", "What are you next to?", seed=seed)[0][0])[0].name for seed in range(20)]
    assert first.count("piano") >= 17


def test_its_vantage_is_a_nearby_place_in_the_same_room_and_it_talks_from_there():
    def captions(thing):
        return [Caption(f"a {thing}", heading) for heading in np.linspace(0, 6, 8)]

    house = row([("a", 0, "office", captions("desk")), ("b", 0, "office", captions("red desk")), ("c", 0, "gym", [])])
    view = look(house, house.node("b"))[0]
    (own, _), (other, west) = vantages(view, Noise())
    assert (own + other, view.nearby[west].way.heading) == pytest.approx((1, WEST))
    assert 0.25 < other < 0.5
    assert vantages(view, FAULTLESS) == vantages(view, Noise(drift=0)) == [(1, OWN_VANTAGE)]

    observer = ScriptedObserver(Noise(0.3, 0, 0, 0), wanders=False)
    for vantage, sees_gym in ((OWN_VANTAGE, True), (west, False)):
        observer.reset(0, vantage)
        assert ("can't see" not in observer.act(("What is the next room?",), view)) == sees_gym


def test_games_follow_from_the_seed_and_a_copy_goes_on_alike(home):
    messages = "Where are you?", "Move somewhere else.", "What are you next to?"
    assert play(home, 5, *messages, noise=Noise(), seed=1) == play(home, 5, *messages, noise=Noise(), seed=1)
    assert play(home, 5, *messages, noise=Noise(), seed=1) != play(home, 5, *messages, noise=Noise(), seed=2)
    observer, view = ScriptedObserver(wanders=False), look(home, 5)[0]
    dialog = (messages[0], observer.act(messages[:1], view), "What else?")
    twins = [copy.deepcopy(observer), pickle.loads(pickle.dumps(observer)), observer]
    assert len({twin.act(dialog, view) for twin in twins}) == 1


def test_a_new_dialog_begins_a_new_game_even_without_reset(flat):
    observer = ScriptedObserver(FAULTLESS)
    assert observer.act(("Is there a bed?",), look(flat, flat.node("bed"))[0]).startswith("Yes")
    assert observer.act(("Is there a bed?",), look(flat, flat.node("loft"))[0]).startswith("No")


def test_noise_must_be_chances():
    with pytest.raises(InputError, match="miss_room is 5"):
        Noise(miss_room=5)


WORDS = (
    "what where which is are there the a it you how many color red wooden bed floor room stairs door whiteboard two "
    "go stand back to in on of near between or and not don't left behind corner doorway kitchen round about have ? ."
)


@given(
    st.lists(st.text() | st.lists(st.sampled_from(WORDS.split())).map(" ".join), min_size=1, max_size=3),
    st.integers(0, 19),
)
def test_it_always_replies(home, messages, node):
    assert all(play(home, node, *messages, noise=Noise(), seed=node)[0])
    assert isinstance(ScriptedObserver().act((messages[0],), View()), str)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("a black and white rug on the floor", [("rug", ("black", "white"), None), ("floor", (), "on")]),
        ("two red fire extinguishers hanging by a sofa", [("fire extinguisher", ("red",), None), ("couch", (), "by")]),
        ("stained glass and a lamp at night", [("lamp", (), None)]),
        ("a close up of a coffee table", [("coffee table", (), "of")]),
    ],
)
def test_noun_phrases_need_no_list_of_nouns(text, found):
    assert [(phrase.name, phrase.colours, phrase.link) for phrase in phrases(text)] == found


def test_every_word_of_the_lexicon_is_found_under_its_own_name():
    for name, words in THINGS.items():
        assert {phrase.name for word in words for phrase in phrases(f"a {word}")} == {name}


def test_a_lower_tripod_is_not_stairs():
    house = House("level", "abc", [(0, 0, 1.5), (1, 0, 0.9), (2, 0, 1.5)], [(0, 1), (1, 2)], heights=[1.5, 0.9, 1.5])
    assert look(house, 0)[0].exits[0].rise == 0
    assert "stairs" not in play(house, "a", "Which floor are you on?")[0][0]


def test_nothing_keeps_a_house_or_a_views_images_alive():
    house = row([("a", 0, "office", ["a desk"]), ("b", 0, "office", ["a chair"])])
    view = replace(look(house, 0)[0], images=np.zeros((8, 2, 2, 3)))
    observer = ScriptedObserver(wanders=False)
    observer.act(("What do you see?",), view)
    overlap(house, ["a desk"])
    images, alive = weakref.ref(view.images), weakref.ref(house)
    del view
    assert images() is None
    del house
    gc.collect()
    assert alive() is None


def test_a_view_with_other_captions_is_read_anew(flat):
    view = look(flat, flat.node("bed"))[0]
    assert "bed" in scene_of(view).things
    assert "bed" not in scene_of(replace(view, captions=(Caption("a harp"),))).things
    assert scene_of(replace(view, exits=())) is scene_of(view)


@pytest.mark.parametrize(
    ("captions", "reply"),
    [
        (["a stove", "a red sofa", "a blue couch"], "I'm by a red couch."),
        (["a stove", "a photocopier", "a sink"], "There are two photocopiers."),
        (["a stove", "a sink", "a piano"], "No, I don't see a piano or a stove, but there is a sink."),
        (["кухня плита", "спальня кровать", "ванная зеркало"], "Спальня"),
        (["厨房里有炉子", "卧室里有一张床", "浴室里有镜子"], "我在卧室"),
    ],
)
def test_overlap_matches_any_words_but_not_denied_ones(captions, reply):
    scores = overlap(row([(str(node), 0, None, [text]) for node, text in enumerate(captions)]), [reply])
    assert scores[1] > max(scores[0], scores[2])


def test_the_measures_of_likeness_count_what_they_say(flat):
    dialogs = [
        ("Is there a sofa?", "Yes, a red sofa.", "Is there a piano?", "Yes, I am next to a black piano."),
        ("Is there a harp?", "Nope.", "Is the bed old?", "No."),
    ]
    walks = [(("bed",), ("bed", "door")), (("bed",), ("bed",))]
    episodes = [Episode(str(n), "row", dialogs[n], walks[n][-1][-1], walks[n]) for n in range(2)]
    split = load_split(flat, episodes)
    agreement = likeness.agreement(split, ScriptedObserver(FAULTLESS), 0)
    assert agreement == {"questions": 4, "agrees": 0.5, "contradicts": 0.25, "shares_noes": 0.5}
    assert likeness.manner(split) == {
        "things_in_view": 0.5,
        "colours_in_captions": 0.5,
        "rounds_moved": 0.25,
        "says_position": 0.5,
        "words_per_reply": 3.5,
    }


def test_the_environment_uses_it_by_default():
    env = gym.make("led_env:LEDLive-v0", starts="random")
    env.reset(seed=0)
    assert env.step("Thank you.")[0]["dialog"][1] in ("You're welcome!", "No problem, good luck!", "Glad to help.")


def test_led_observer_reports_each_measure_and_reads_labels(led, tmp_path):
    sample = tmp_path / "sample.json"
    small = ("observer", "--split", "valUnseen", "--houses", "builtin-60")
    figures = led.json(*small, "--games", "2", "--locator", "center", "--sample", sample)
    assert figures["observer_version"] == ScriptedObserver.version
    assert figures["negated_orders"]["moved"] == 0
    assert figures["headroom"]["games"] == 2
    assert figures["simulated"]["episodes"] == figures["recorded"]["episodes"]

    assert "has no label" in led.refuses(*small, "--labels", sample)
    content = json.loads(sample.read_text())
    content["exchanges"] = [exchange | {"apt": number > 0} for number, exchange in enumerate(content["exchanges"][:4])]
    sample.write_text(json.dumps(content))
    assert "75.0% of the labelled replies are apt" in led(*small, "--games", "0", "--labels", sample)
    assert "--device has no effect" in led.refuses(*small, "--device", "cpu")


def test_it_is_like_the_people_of_way(led, real_data):
    figures = led.json("observer", "--data", real_data, "--games", "0")
    people, ours = figures["manner"].values()
    assert ours.pop("words_per_reply") == pytest.approx(people.pop("words_per_reply"), rel=0.25)
    assert ours == pytest.approx(people, abs=0.1)
    assert figures["understood"]["questions"] > 0.95
    assert figures["agreement"]["agrees"] > 0.58 and figures["agreement"]["contradicts"] < 0.21


def test_transfer_trains_on_the_observers_replies_alone(led, own_data, downloads):
    def silence(records):
        for record in records:
            record["dialogArray"][1::2] = ["..."] * len(record["dialogArray"][1::2])

    edit_json(own_data / "way_splits/train_data.json", silence)
    where = "--data", own_data, "--split", "valUnseen"
    transfer = led.json("observer", *where, "--transfer", "--games", 0)["transfer"]
    chance = led.json("eval", *where, "--locator", "random")["le"]
    assert len(transfer) == 2 and all(figures["le"] < 0.6 * chance for figures in transfer.values()), transfer
