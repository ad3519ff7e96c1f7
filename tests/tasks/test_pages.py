"""The report, the replay page and the views of `led serve`, in Chromium."""

import math
import re
from shutil import copytree

import networkx as nx
import pytest
from playwright.sync_api import expect

from browsing import AS_TEXT, PHONE, centre, chromium, fits_the_width, make_hostile, serving, visitor, wait_until
from chat_server import endpoint
from led_agents import ScoringLocator, as_locator
from led_agents.decoding import Decoding
from led_env import Episode, House, load_houses, load_split, read_episodes
from led_tasks.evaluation.runs import run_locator
from led_tasks.replay.report import write_report
from samples import write_skyboxes

expect.set_options(timeout=30_000)

# Two floors. The stool stands 30 cm from the oven, so that their marks overlap.
PLACES = {
    "a": ((0, 0, 0), "kitchen", "oven"),
    "b": ((0.3, 0, 0), "kitchen", "stool"),
    "c": ((6, 0, 0), "lounge", "sofa"),
    "d": ((12, 0, 0), "lounge", "piano"),
    "e": ((12, 4, 3), "bedroom", "bed"),
    "f": ((6, 4, 3), "bedroom", "dresser"),
    "g": ((0, 4, 3), "bathroom", "bathtub"),
}
EPISODES = [
    Episode("3", "flat", ("Where?", "By the piano.", "And now?", "An oven, an oven."), "d", (("d",), ("d",))),
    Episode("1", "flat", ("Where?", "By the stool.", "Sure?", "Yes, near a red vase."), "b", (("a", "b"), ("b",))),
    Episode("20", "flat", ("Where?", "A red bed, and a vase."), "c", (("c",),)),
    Episode("a b&c", "flat", ("Where?", "An oven, a sofa or a piano. The oven? The piano?"), "a", (("a",),)),
]


class Words(ScoringLocator):
    """A node's score grows with each mention of its caption."""

    def __init__(self, decoding):
        super().__init__()
        self.decoding = decoding

    def scores(self, dialog, house):
        return [math.log(1 + 20 * " ".join(dialog).count(seen[0].text) ** 0.5) for seen in house.captions]


class Stubborn:
    """Guesses the sofa, unless the dialog has a stool: then it names a node that the house lacks."""

    def act(self, obs, house):
        return 99 if "stool" in " ".join(obs["dialog"]) else 2


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser):
    with visitor(browser) as open_page:
        yield open_page


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """The address of a report with three Locators: A takes the likeliest node, B hedges, and C is stubborn."""
    graph = nx.path_graph(PLACES)
    for name, (position, room, caption) in PLACES.items():
        graph.add_node(name, position=position, room=room, captions=[caption])
    split = load_split(House.from_networkx(graph, "flat"), EPISODES)
    locators = {"plain": Words(Decoding()), "hedging": Words(Decoding(0, 0, 1)), "stubborn": as_locator(Stubborn())}
    runs = [run_locator(name, locator, split, keep_beliefs=True) for name, locator in locators.items()]
    path = tmp_path_factory.mktemp("report") / "report.html"
    write_report(path, split, runs, locators)
    return path.as_uri()


@pytest.fixture(scope="module")
def hostile(data, tmp_path_factory):
    return make_hostile(copytree(data, tmp_path_factory.mktemp("hostile") / "data"))


@pytest.fixture(scope="module")
def skyboxes(data, tmp_path_factory):
    return write_skyboxes(tmp_path_factory.mktemp("skyboxes"), load_houses(data)["h8"])


def listed(page):
    return page.locator(".episodes td.episode")


def press(page, name):
    page.get_by_role("button", name=name).click()


def test_searching_filtering_and_sorting(report, visit):
    page = visit(report)
    expect(listed(page)).to_have_text(["3", "20", "1", "a b&c"])
    expect(page.locator(".episodes td.errorA")).to_have_text(["12.0 m", "11.0 m", "0.0 m", "0.0 m"])
    expect(page.locator(".figures")).to_contain_text("hedging minus plain")
    assert page.locator(".chart polyline").count() == 3

    page.keyboard.press("/")
    page.keyboard.type("VASE red")
    expect(listed(page)).to_have_text(["20", "1"])
    page.get_by_label("Search").fill('"red vase"')
    expect(page.locator("td.excerpt")).to_have_text(["Yes, near a red vase."])
    page.get_by_label("Search").fill("")
    page.get_by_label("Room", exact=True).select_option("lounge")
    expect(page.get_by_role("status")).to_have_text("2 of 4 episodes · mean error 11.50 m")
    press(page, "Wrong floor")
    page.reload()
    expect(listed(page)).to_have_text(["20"])

    page.goto(f"{report}#sort=episode")
    expect(listed(page)).to_have_text(["1", "3", "20", "a b&c"])
    press(page, "Episode")
    expect(listed(page)).to_have_text(["a b&c", "20", "3", "1"])
    page.get_by_label("Locator", exact=True).select_option("C: stubborn")
    press(page, "C is best")
    expect(listed(page)).to_have_text(["20", "3"])
    press(page, "No guess")
    listed(page).click()
    expect(page.locator(".findings .notice")).to_contain_text(re.compile("No guess: .*masked.*diameter, 29.0 m"))


def test_an_episode_opens_by_id_at_the_scored_guess(report, visit):
    page = visit(f"{report}#episode=3")
    guess, truth = page.locator(".place.guess"), page.locator(".place.truth")
    oven, piano = 1 + 20 * 2**0.5, 21
    assert page.title().startswith("Episode 3 ")
    expect(page.locator(".steps .rounds [aria-pressed=true]")).to_have_text("212.0 m")
    expect(guess.locator("header")).to_have_text(f"Guesskitchen{oven / (oven + piano + 5):.0%}")
    expect(truth.locator("header")).to_have_text(f"Truthlounge{piano / (oven + piano + 5):.0%}")
    expect(truth).to_contain_text("rank 2 of 7")
    expect(truth.locator(".evidence q")).to_have_text("piano")
    expect(page.locator(".dialog mark.guess")).to_have_text(["oven", "oven"])
    expect(page.locator(".label.room")).to_contain_text(["lounge"])

    page.keyboard.press("ArrowLeft")
    expect(page.locator(".dialog .unheard")).to_have_count(2)
    assert page.url.endswith("#episode=3&round=1")
    page.reload()
    expect(truth).to_contain_text("Guess and truth")

    page.goto(f"{report}#episode=a+b%26c")
    press(page, "hedging")
    expect(page.locator(".findings .notice")).to_contain_text("not the likeliest node, because it is nearer")
    expect(page.locator(".label.other")).to_contain_text(["A"])
    page.goto(f"{report}#episode=2")
    expect(page.get_by_role("alert")).to_have_text("This report has no episode 2.")


def test_next_and_previous_follow_the_list_and_the_list_keeps_its_place(report, visit):
    page = visit(f"{report}#sort=episode&room=lounge", {"viewport": {"width": 1280, "height": 400}})
    page.get_by_role("link", name="3", exact=True).click()
    expect(page.get_by_role("heading", name="Episode 3")).to_be_focused()
    page.keyboard.press("n")
    expect(page.locator("nav")).to_have_text("All episodesPrevious2 of 2Next")
    assert page.get_by_role("link", name="Previous").count() == 1 and not page.get_by_role("link", name="Next").count()
    page.keyboard.press("l")
    expect(page.get_by_role("link", name="20")).to_be_focused()
    expect(page.get_by_role("link", name="20")).to_be_in_viewport()
    expect(listed(page)).to_have_text(["3", "20"])
    assert page.evaluate("scrollY") > 0


def test_picking_pinning_zooming_and_floors(report, visit):
    page = visit(f"{report}#episode=1")
    card, truth, start = page.locator(".inspector"), page.locator(".surface .mark.truth"), ".surface .mark.walk"
    expect(page.locator(".label.floor")).to_have_text(["Floor 0"])
    (stool, y), (oven, _) = centre(truth), centre(page.locator(start))
    for x, caption in ((oven - 9, "oven"), (oven + 0.6 * (stool - oven), "stool")):
        page.mouse.move(x, y + 5)
        expect(card.locator(".captions")).to_have_text(caption)
    page.mouse.move(0, 0)
    expect(card).to_be_hidden()
    page.mouse.click(stool, y)
    page.mouse.move(0, 0)
    expect(card).to_contain_text("stool")
    page.keyboard.press("ArrowRight")
    expect(card).to_contain_text("sofa")
    page.keyboard.press("Escape")
    expect(card).to_be_hidden()

    gap = "document.querySelector('.surface .mark.truth').getCTM().e - document.querySelector(start).getCTM().e"
    page.mouse.move(stool, y)
    page.mouse.wheel(0, -100)
    wait_until(page, f"start => {gap} > {1.1 * (stool - oven)}", start)
    press(page, "Zoom in")
    press(page, "Fit")
    wait_until(page, f"start => Math.abs({gap} - {stool - oven}) < 0.5", start)
    press(page, "Zoom in")
    wait_until(page, f"start => {gap} > {1.7 * (stool - oven)}", start)
    x, y = centre(truth)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x, y + 60, steps=3)
    page.mouse.up()
    page.evaluate("new Promise(requestAnimationFrame)")
    assert centre(truth) == pytest.approx((x, y + 60), abs=1) and not page.locator(".inspector.pinned").count()

    press(page, "All floors")
    expect(page.locator(".label.floor")).to_have_text(["Floor 0", "Floor 1"])
    page.locator(".candidates button").first.click()
    expect(card).to_contain_text("stool")
    page.get_by_role("link", name="Previous").click()
    expect(card).to_be_hidden()


def test_the_report_on_a_phone(report, visit):
    page = visit(report, PHONE)
    page.get_by_text("By room").tap()
    assert fits_the_width(page)
    page.get_by_role("link", name="20").tap()
    page.touchscreen.tap(*centre(page.locator(".surface .mark.truth")))
    expect(page.locator(".inspector")).to_contain_text("sofa")
    assert fits_the_width(page) and page.locator(".surface").bounding_box()["width"] > 330

    x, y = centre(page.locator(".surface .mark.truth"))
    touch = page.context.new_cdp_session(page)
    for kind, spread in (("touchStart", 20), ("touchMove", 50), ("touchMove", 100)):
        fingers = [{"x": x - spread, "y": y, "id": 0}, {"x": x + spread, "y": y, "id": 1}]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    wait_until(page, "() => document.querySelector('.ground').getCTM().a > 1.5")
    assert centre(page.locator(".surface .mark.truth")) == pytest.approx((x, y), abs=30)


def test_a_long_report_without_labels(tmp_path, visit):
    split = load_split(split="test", houses=["builtin-66", "builtin-67", "builtin-68"])
    write_report(tmp_path / "test.html", split, [run_locator("stubborn", Stubborn(), split)])
    page = visit((tmp_path / "test.html").as_uri())
    expect(listed(page)).to_have_count(100)
    assert not page.locator(".chart, .tiles, .numbers, th.error").count() and "no label" in page.inner_text(".notes")
    page.keyboard.press("End")
    expect(listed(page)).to_have_count(min(len(split), 200))
    page.get_by_label("House").select_option("builtin-67")
    expect(listed(page)).to_have_count(len(split.by_house()["builtin-67"]))
    listed(page).first.click()
    expect(page.locator(".place")).to_have_class(["place guess"])


def test_the_replay_page_with_floor_plans_and_skyboxes(led, hostile, skyboxes, tmp_path, visit):
    command = "replay", "--data", hostile, "--episode=2008", "--locator=demo"
    led(*command, "--skyboxes", skyboxes, "--out", tmp_path / "page.html")
    page = visit((tmp_path / "page.html").as_uri())
    expect(page.locator(".dialog p").nth(1)).to_have_text(AS_TEXT)
    expect(page.locator(".place .captions li").first).to_have_text(AS_TEXT)
    expect(page.locator(".photo")).to_have_js_property("naturalWidth", 400)
    assert page.locator(".plan").is_visible() and page.locator(".evidence").count()
    page.keyboard.press("Home")
    expect(page.locator(".dialog .heard")).to_have_count(2)
    page.keyboard.press("End")
    expect(page.locator(".dialog .unheard")).to_have_count(0)


@pytest.fixture(scope="module")
def server(led, hostile, tmp_path_factory):
    record = tmp_path_factory.mktemp("games") / "games.json"
    options = "--houses=h7,h8", "--locator=demo", "--rounds=2", "--record", record
    with serving(led, "--data", hostile, *options) as client:
        client.record = record
        yield client


def test_the_locate_view(server, visit):
    page = visit(f"{server.url}/#house=h8")
    box, guess = page.get_by_label("The Observer's description"), page.locator(".place.guess")

    def shows(*messages, house=1):
        outcome = server("/api/locate", {"house": house, "messages": messages}).json
        expect(page.locator("main")).to_have_attribute("aria-busy", "false")
        expect(guess).to_have_attribute("data-node", str(outcome["guess"]))
        words = [item["word"] for item in outcome["evidence"][str(outcome["guess"])]]
        assert sorted(guess.locator(".evidence span mark").all_text_contents()) == sorted(words)
        assert page.locator(".surface .mark.belief").count() == len(outcome["belief"]["likely"])

    expect(page.locator(".findings")).to_contain_text("as you type")
    box.press_sequentially("a bedroom")
    shows("a bedroom")
    box.press("Enter")
    box.fill("<b>the sink</b>")
    shows("Where are you?", "a bedroom", "Anything else?", "<b>the sink</b>")
    page.get_by_label("House").select_option("h7")
    shows("Where are you?", "a bedroom", "Anything else?", "<b>the sink</b>", house=0)
    press(page, "Edit last round")
    expect(box).to_have_value("a bedroom")
    press(page, "Clear")
    expect(guess).to_have_count(0)
    page.set_viewport_size(PHONE["viewport"])
    assert fits_the_width(page)


def test_a_language_model_is_not_called_for_each_key(led, data, tmp_path, monkeypatch, visit):
    with (
        endpoint(monkeypatch, tmp_path, lambda body: "GUESS: 1") as model,
        serving(led, "--data", data, "--houses=h8", "--locator=openai://model") as server,
    ):
        page = visit(server.url)
        expect(page.locator(".findings")).to_contain_text("each time that you add a round")
        page.keyboard.type("a bed\n")
        expect(page.locator(".place.guess")).to_have_attribute("data-node", "1")
    assert len(model.requests) == 1
    page.keyboard.type("a lamp\n")
    expect(page.get_by_role("alert")).to_contain_text("the server does not answer")


def test_being_the_locator_by_keyboard_in_two_tabs(server, data, visit):
    page = visit(f"{server.url}/locator")
    messages, question = page.locator(".dialog p"), '<img src=x onerror="window.ran=1"> What do you see?'
    expect(page.locator(".writing")).to_contain_text("2 more messages")
    page.get_by_label("Your message").fill(question)
    page.keyboard.press("Enter")
    expect(messages.first).to_have_text(question)
    page.reload()
    expect(messages).to_have_count(2)
    with page.expect_popup() as opened:  # like a duplicated tab, it starts with a copy of the session's storage
        page.evaluate("void window.open(location.href)")
    expect(opened.value.locator(".writing")).to_contain_text("2 more messages")

    page.locator(".suggestions button").first.click()
    expect(page.get_by_label("Your message")).to_be_hidden()
    page.get_by_label("Find on the map").fill("hallway")
    assert page.locator(".surface .mark.found").count() and not page.locator(".surface .mark.truth").count()
    page.locator(".surface").press("ArrowUp")
    node = int(page.locator(".inspector .place").get_attribute("data-node"))
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".score dt")).to_have_text(["Your error", "Error of demo"])
    episode = read_episodes(server.record)[-1]
    house = load_houses(data)[episode.house_id]
    expect(page.locator(".score dd").first).to_have_text(f"{house.distances[node, house.node(episode.answer)]:.1f} m")
    assert page.locator(".surface .mark.truth").count() == 1
    page.set_viewport_size(PHONE["viewport"])
    press(page, "New game")
    expect(messages).to_have_count(0)
    assert fits_the_width(page)


def test_being_the_observer_with_captions(server, visit):
    page = visit(f"{server.url}/observer")
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    expect(page.locator(".direction")).to_have_count(8)
    right = page.locator(".direction ul").nth(1).text_content()
    page.keyboard.press("ArrowRight")
    expect(page.locator(".direction ul").first).to_have_text(right)

    distance = page.get_by_role("button", name="Exit 1:").get_attribute("title").split(", ")[1]
    with page.expect_response("**/api/games/*"):
        page.keyboard.press("1")
    expect(page.locator(".direction").nth(4).locator(".exit", has_text=distance).first).to_be_visible()  # the way back
    for number in (3, 4):
        page.get_by_label("Your reply").fill("I see 1 bed.")
        page.keyboard.press("Enter")
        expect(page.locator(".dialog li")).to_have_count(number)
    expect(page.locator(".score")).to_have_text(re.compile(r"Error of demo\d+\.\d m"))
    episode = read_episodes(server.record)[-1]
    assert (episode.human, len(episode.path)) == ("observer", 2)
    assert not page.locator(".surface, .exit").count() and all("/api/games/" in url for url in asked)


def test_being_the_observer_with_pictures_on_a_phone_behind_a_token(led, data, skyboxes, visit):
    options = "--houses=h8", "--locator=center", "--view=observer", "--token=a-token-for-tests", "--skyboxes", skyboxes
    with serving(led, "--data", data, *options) as server:
        page = visit(server.address, PHONE)
        ahead = page.locator(".window").get_by_alt_text("Ahead", exact=True)
        expect(ahead).to_have_js_property("naturalWidth", 320)
        assert page.url == f"{server.url}/observer" and fits_the_width(page) and not page.locator(".direction").count()
        left = page.locator(".window").get_by_alt_text("Ahead left").get_attribute("src")
        page.get_by_role("button", name="Turn left").tap()
        expect(ahead).to_have_attribute("src", left)
        page.get_by_role("button", name="Exit 1:").tap()
        expect(ahead).not_to_have_attribute("src", left)
