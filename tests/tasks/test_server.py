"""`led serve` over HTTP on loopback: its games, what it keeps from each player, and its guards."""

import json
import re
import socket
import subprocess
import sys

import pytest

from browsing import AS_TEXT, Client, make_hostile, serving
from chat_server import endpoint
from led_env import load_houses, read_episodes
from led_env.envs.live_base import FIXED_QUESTIONS
from led_tasks.server import listening, open_games
from led_tasks.server.guard import is_loopback, token_for

TOKEN = "a-token-for-tests"


@pytest.fixture(scope="module")
def server(led, data):
    with serving(led, "--data", data, "--houses", "h7,h8", "--locator", "demo", "--rounds=2") as client:
        yield client


@pytest.fixture
def simple(led, data):
    """Starts a server in one house, with a Locator that needs no network."""
    return lambda *more: serving(led, "--data", data, "--houses", "h8", "--locator", "center", *more)


def test_locate_answers_as_led_locate_does(led, data, server):
    text = "I am in a bedroom by the bed."
    found = led.json("locate", "--data", data, "--house", "h8", "--locator", "demo", text)
    outcome, house = server("/api/locate", {"house": 1, "messages": [text]}).json, server("/api/houses/1").json
    assert house["viewpoints"][outcome["guess"]] == found["guess"]
    assert outcome["belief"]["likely"][0][1] == pytest.approx(found["candidates"][0]["probability"], abs=1e-4)
    words = [item["word"] for item in outcome["evidence"][str(outcome["guess"])]]
    assert words and words == [item["word"] for item in found["guessed"]["evidence"]]


def test_the_locator_learns_the_answer_only_at_the_end(led, data, simple, tmp_path):
    with simple("--record", tmp_path / "games.json", "--rounds", 1) as server:
        game = server.start("locator")
        assert game == {"key": game["key"], "dialog": [], "result": None, "house": 0, "messagesLeft": 1}
        asked = server.play(game, "What do you see?").json
        assert asked == game | {"dialog": ["What do you see?", asked["dialog"][1]], "messagesLeft": 0}
        assert "no messages are left" in server.play(game, "And?").text and not (tmp_path / "games.json").exists()
        result = server.play(game, 3).json["result"]
        assert "has ended" in server.play(game, 4).text
    (episode,), house = read_episodes(tmp_path / "games.json"), load_houses(data)["h8"]
    assert (episode.human, list(episode.dialog), house.node(episode.answer)) == (
        "locator",
        asked["dialog"],
        result["truth"],
    )
    assert result["person"]["error"] == house.distances[3, result["truth"]]
    model = led.json("eval", "--data", data, "--split", tmp_path / "games.json", "--locator", "center")
    assert result["model"]["error"] == pytest.approx(model["le"])


def test_the_observer_is_never_told_the_house_or_a_node(data, simple, tmp_path):
    with simple("--view", "observer", "--record", tmp_path / "games.json", "--seed", 1, "--rounds", 2) as server:
        states = [server.start("observer")]
        states.append(server.play(states[0], 0).json)
        while states[-1]["result"] is None:
            states.append(server.play(states[0], "I see a bed.").json)
        assert all(server(path).status == 404 for path in ("/api/houses/0", "/locator", "/locate"))
        assert server("/api/locate", {"house": 0, "messages": ["a"]}).status == 404
        assert server("/api/games", {"role": "locator"}).status == 400
        assert server("/api/games", {"role": "observer", "house": 0}).status == 400
        page = re.search(r'id="data".*', server("/observer").text)[0]
    (episode,), house = read_episodes(tmp_path / "games.json"), load_houses(data)["h8"]
    told = page + json.dumps([state | {"key": ""} for state in states])
    assert not any(name in told for name in (house.id, *house.viewpoint_ids))
    assert {key for state in states for key in state} == {"key", "dialog", "result", "view"}
    assert states[-1]["result"].keys() == {"error", "forfeit"} and episode.human == "observer"
    assert len(episode.path) == 2 and episode.dialog[1] == "I see a bed."
    captions = [caption.text for caption in house.captions[house.node(episode.answer)]]
    assert [caption["text"] for caption in states[1]["view"]["captions"]] == captions


class Forgetful:
    """Asks twice in each game, counting by itself. It fails if it is told to."""

    def reset(self):
        self.asked = 0

    def act(self, obs, house):
        if "fail" in obs["dialog"]:
            raise RuntimeError(f"a secret about {house.id}")
        self.asked += 1
        return f"Question {self.asked}" if obs["action_mask"][-1] and self.asked < 3 else 0


def test_each_game_has_its_own_state_and_a_failure_closes_only_that_game(led, data, monkeypatch):
    monkeypatch.setitem(sys.modules, "own_locators", sys.modules[__name__])
    with serving(led, "--data", data, "--locator", "own_locators:Forgetful") as server:
        first, second, third = (server.start("observer") for _ in range(3))
        failed = server.play(third, "fail")
        assert failed.status == 500 and "secret" not in failed.text and server.play(third, "Hello?").status == 404
        assert server.play(first, "One").json["dialog"] == ["Question 1", "One", "Question 2"]
        assert server.play(second, "Two").json["dialog"] == ["Question 1", "Two", "Question 2"]


def test_a_language_models_forfeit_leaves_the_persons_result(led, data, tmp_path, monkeypatch):
    with (
        endpoint(monkeypatch, tmp_path, lambda body: "No idea."),
        serving(led, "--data", data, "--houses", "h8", "--locator", "openai://model") as server,
    ):
        game = server.play(server.start("locator"), "Where are you?").json
        result = server.play(game, 0).json["result"]
    assert result["model"].keys() == {"forfeit"} and result["person"]["guess"] == 0


def test_a_policy_asks_the_questions(simple):
    with simple("--policy", "fixed") as fixed, simple("--policy", "active") as active:
        assert fixed.start("observer")["dialog"] == [FIXED_QUESTIONS[0]] != active.start("observer")["dialog"]


def test_a_seed_repeats_the_series_of_games(simple):
    def series(seed):
        with simple("--seed", seed) as server:
            return [server.start("observer")["view"] for _ in range(5)]

    views = series(1)
    assert views == series(1) and any(view != views[0] for view in views)


def test_the_game_that_was_idle_longest_is_closed_first(monkeypatch, simple):
    monkeypatch.setattr(open_games, "MAX_GAMES", 2)
    with simple() as server:
        first, second = server.start("locator"), server.start("locator")
        server.play(first, "Hello?")
        server.start("locator")
        assert (server.play(first, 0).status, server.play(second, 0).status) == (200, 404)


@pytest.mark.parametrize("role", ["locator", "observer"])
def test_a_bad_move_is_refused_and_the_game_goes_on(server, role):
    game = server.start(role)
    for action in (31 if role == "observer" else 64, 32 if role == "observer" else 999, -1, 1.5, True, None, " "):
        assert server.play(game, action).status == 400, action
    assert "length <= 1000" in server.play(game, "x" * 1001).text
    for body in (b"", b"\xff", b'{"action": "\\ud83d"}', b'{"action": 0, "extra": 1}', b"[" * 5000):
        assert server(f"/api/games/{game['key']}", body).status == 400, body
    assert server(f"/api/games/{game['key']}", b" " * 300_000).status == 413
    assert server(f"/api/games/{game['key']}").json == game and server.play(game, "x" * 1000).status == 200


def test_bad_requests_to_locate(server):
    for body in ({"house": 2, "messages": ["a"]}, {"house": 0, "messages": []}, {"house": 0, "messages": ["a"] * 41}):
        assert server("/api/locate", body).status == 400
    assert server("/api/houses/2").status == 400


def test_control_characters_are_spelled_out(led, own_data):
    with serving(led, "--data", make_hostile(own_data), "--houses=h8", "--locator=center") as server:
        game = server.start("observer")
        assert game["view"]["captions"][0]["text"] == AS_TEXT and AS_TEXT in server("/api/houses/0").json["texts"]
        assert server.play(game, "a\x1b\u202e").json["dialog"][1] == "a\\x1b\\u202e"


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:9", "127.0.0.1:9", "127.8.9.1", "[::1]:9"])
def test_a_loopback_host_is_served(server, host):
    reply = server("/locate", Host=host, Origin=f"http://{host}")
    assert reply.status == 200 and reply.headers["X-Frame-Options"] == "DENY"


@pytest.mark.parametrize(
    "host", ["evil.test", "127.0.0.1.evil.test", "localhost.evil.test:9", "evil.test@localhost", ""]
)
def test_any_other_host_is_refused(server, host):
    assert server("/api/houses/0", Host=host).status == 403


@pytest.mark.parametrize("origin", ["http://evil.test", "null", "http://127.0.0.1:9", "http://127.0.0.1"])
def test_any_other_origin_is_refused(server, origin):
    assert server("/api/games", {"role": "locator"}, Origin=origin).status == 403
    assert server("/api/games", {"role": "locator"}, Origin=server.url).status == 200


def test_the_token(simple):
    with simple("--token", TOKEN) as server:
        assert server.address == f"{server.url}/?token={TOKEN}"
        for path in ("/", "/locate", "/api/houses/0", "/?token=", "/?token=wrong", "/?token=%C3%A9"):
            assert server(path).status == 401, path
        welcome = server(f"/?token={TOKEN}")
        cookie = welcome.headers["Set-Cookie"].split(";")[0]
        assert welcome.headers["Location"] == "/" and "HttpOnly" in welcome.headers["Set-Cookie"]
        assert server("/api/houses/0", Cookie=cookie, Host="lab.test:8000").status == 200
        assert server("/api/houses/0", Cookie=cookie + "x").status == 401
        assert server("/api/games", {"role": "locator"}, Cookie=cookie, Origin="http://evil.test").status == 403


def test_any_address_but_loopback_gets_a_token(simple, monkeypatch):
    for host in ("0.0.0.0", "::", "", "192.0.2.7", "lab.test", "localhost.test"):
        assert not is_loopback(host) and len(token_for(host, None)) >= 32
    assert token_for("127.0.0.1", None) is token_for("::1", None) is None
    assert token_for("::", None) != token_for("::", None)

    # The command is told another address, but the socket is opened on loopback.
    listen = listening.listen
    monkeypatch.setattr(listening, "listen", lambda host, port: listen("127.0.0.1", port))
    with simple("--host", "192.0.2.7") as server:
        token = re.fullmatch(r"http://192\.0\.2\.7:\d+/\?token=(.+)", server.address)[1]
        assert (server("/locate").status, server(f"/?token={token}").status) == (401, 303)


@pytest.mark.parametrize(
    "options, named",
    [
        (("--view", "locate", "--record", "games.json"), "--record has no effect"),
        (("--view", "locator", "--skyboxes", "."), "--skyboxes has no effect"),
        (("--view", "locator", "--policy", "active"), "--policy has no effect"),
        (("--view", "observer", "--observer", "a:B"), "--observer has no effect"),
        (("--policy", "shy"), "unknown policy 'shy'"),
        (("--token", "short"), "8 or more"),
        (("--record", "notes.json"), "notes.json"),
    ],
)
def test_options_are_refused_before_serving(led, data, tmp_path, monkeypatch, options, named):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(listening, "serve", lambda app, listener: None)
    (tmp_path / "notes.json").write_text('{"mine": 1}')
    assert named in led.refuses("serve", "--data", data, "--locator", "center", "--port", 0, *options)


def test_a_port_in_use_is_named(led):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "change --host or --port" in led.refuses("serve", "--port", taken.getsockname()[1])


def test_finished_games_survive_a_kill_and_later_ones_are_added(data, simple, tmp_path):
    options = "--record", str(tmp_path / "games.json"), "--seed", "1"
    command = (
        sys.executable,
        "-m",
        "led_tasks",
        "serve",
        "--port=0",
        f"--data={data}",
        "--houses=h8",
        "--locator=center",
    )
    with subprocess.Popen([*command, *options], stdout=subprocess.PIPE, text=True) as process:
        try:
            server = Client(process.stdout.readline().strip())
            game = server.play(server.start("locator"), "First?").json
            assert server.play(game, 0).json["result"]
        finally:
            process.kill()
    with simple(*options) as server:
        server.play(server.play(server.start("locator"), "Second?").json, 0)
    assert [episode.dialog[0] for episode in read_episodes(tmp_path / "games.json")] == ["First?", "Second?"]
