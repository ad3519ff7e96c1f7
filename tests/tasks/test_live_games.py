import pytest


def test_live_games_and_their_recording(led, data, tmp_path):
    command = ("live", "--data", data, "--locator", "demo", "--games", 12)
    rows = led.json(*command, "--policy", "landmark", "--policy", "tracking")["rows"]
    assert [(row["episodes"], row["rounds"]) for row in rows] == [(12, 3), (12, 3)]
    (fixed,) = led.json(*command, "--record", tmp_path / "games.json")["rows"]
    replayed = led.json("eval", "--data", data, "--split", tmp_path / "games.json", "--locator", "demo")
    assert replayed["le"] == pytest.approx(fixed["le"]) and replayed["simulated"] == 12


def test_a_person_plays(led, data):
    typed = "What room are you in?\n/find floor\n/look 99\n/look 2\nOne more?\n/guess 2\n"
    shown = led("play", "--data", data, "--houses", "h8", "--seed", 0, "--rounds", 1, stdin=typed)
    for expected in ("Floor 0", "Observer: ", "give a node from 0 to 7", "No messages are left", "T truth"):
        assert expected in shown
