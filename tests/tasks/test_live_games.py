"""`led live` and `led play`."""

import json
import shutil
import threading

import numpy as np
import pytest

from chat_server import endpoint
from led_agents import ScoringLocator
from led_env import Episode, InputError, load_houses, load_split, read_episodes
from led_env.envs.live import LiveEnv
from led_env.observers import ScriptedObserver
from led_tasks.evaluation.live import headroom, play_live, with_policy
from samples import line_house, write_skyboxes

SCRIPTED = (ScriptedObserver.name, ScriptedObserver.version)


class ByLength(ScoringLocator):
    """Its guess changes with every reply."""

    description = "by length"

    def __init__(self, training_houses=None):
        super().__init__()
        self.calls, self.training_houses = [], training_houses

    def probabilities_batch(self, dialogs, house):
        self.calls.append(len(dialogs))
        return np.eye(len(house))[[len("".join(dialog)) % len(house) for dialog in dialogs]]


def rows_of(led, *arguments):
    return led.json("live", *arguments)["rows"]


def test_policies_meet_the_same_starts_and_the_report_names_the_observer(led, data):
    command = ("live", "--data", data, "--houses", "h8", "--locator", "demo", "--games", 12)
    shown = led.json(*command, "--policy", "landmark", "--policy", "tracking")
    assert [(row["episodes"], row["rounds"]) for row in shown["rows"]] == [(12, 3), (12, 3)]
    assert {(row["observer"], row["observer_version"]) for row in shown["rows"]} == {SCRIPTED}
    assert len(shown["differences"]) == 1 and "Observer: {}, version {}".format(*SCRIPTED) in led(*command)


def test_a_recording_replays_and_is_added_to(led, data, tmp_path):
    path = tmp_path / "games.json"
    command = ("--data", data, "--locator", "random", "--games", 12, "--record", path)
    (played,) = rows_of(led, *command)
    replayed = led.json("eval", "--data", data, "--split", path, "--locator", "random")
    assert replayed["le"] == pytest.approx(played["le"]) and replayed["simulated"] == 12
    first = read_episodes(path)
    rows_of(led, *command, "--seed", 1)
    led("play", "--data", data, "--record", path, stdin="Where are you?\n/guess 0\n")
    games = read_episodes(path)
    assert games[:12] == first and [game.human for game in games] == [None] * 24 + ["locator"]
    assert {(game.observer, game.observer_version) for game in games} == {SCRIPTED}
    assert len({game.dialog for game in games}) == 25, "different seeds share no games"


def test_graphs_and_captions_are_enough(led, own_data):
    for folder in own_data.iterdir():
        if folder.name not in ("connectivity", "observations_list"):
            shutil.rmtree(folder)
    command = ("--data", own_data, "--locator", "random", "--games", 30)
    (row,) = rows_of(led, *command)
    assert (row["split"], row["episodes"]) == ("all houses", 30) and row["houses"] > 5
    assert "valUnseen_data.json" in led.refuses("live", *command, "--split", "valUnseen")
    (own_data / "observations_list/h3.json").unlink()
    assert "house h3 has no captions" in led.refuses("live", *command, "--houses", "h3")


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (("--features", "store"), "--features"),
        (("--network", "my:Net"), "--network"),
        (("--device", "cuda"), "--device"),
        (("--shortlist-size", 3), "--shortlist-size"),
        (("--skyboxes", "pictures"), "--skyboxes"),
        (("--meshes", "meshes", "--workers", 2), "--workers"),
        (("--prompt", __file__), "prompt"),
        (("--policy", "fixed", "--policy", "active", "--record", "games.json"), "one --policy"),
    ],
)
def test_options_without_effect_are_refused(led, data, arguments, named):
    assert named in led.refuses("live", "--data", data, "--locator", "random", *arguments)


def test_houses_seen_in_training_are_counted_or_refused(led, data, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "saw_houses.py").write_text(
        "class Saw:\n    training_houses = frozenset({'h0', 'h7'})\n"
        "    def scores(self, dialog, house): return [0] * len(house)"
    )
    command = ("--data", data, "--locator", "saw_houses:Saw", "--games", 10, "--policy", "landmark")
    (row,) = rows_of(led, *command, "--split", "valSeen")
    assert (row["seen_houses"], row["houses"], row["trained_in_unseen_houses"]) == (1, 2, False)
    assert "--allow-seen-houses" in led.refuses("live", *command)
    assert "houses seen in training" in rows_of(led, *command, "--allow-seen-houses")[0]["protocol"]


@pytest.mark.parametrize("policy", ["fixed", "landmark"])
def test_a_house_takes_one_call_and_gives_what_single_games_give(data, policy):
    env = LiveEnv(data, "valUnseen", starts="random", max_rounds=3)
    together, alone = ByLength(), ByLength()
    batched = play_live(with_policy(together, policy, "current"), env, 20, 0)
    env.observer.costly = True
    single = play_live(with_policy(alone, policy, "current"), env, 20, 0)
    assert (len(together.calls), sum(together.calls), alone.calls) == (2, 20, [1] * 20)
    assert batched == single == play_live(with_policy(ByLength(), policy, "current"), env, 20, 0, workers=3)
    assert all(game.dialog[2].startswith("Go to") for game in batched.episodes) == (policy == "landmark")


def test_a_locator_that_remembers_plays_one_game_at_a_time():
    class Counts:
        def reset(self):
            self.asked = 0

        def act(self, obs, house):
            self.asked += 1
            return "Where are you?" if self.asked < 3 else 0

    env = LiveEnv(line_house(captions=["a bed"] * 3), None, round_cost=1, step_cost=0, reward=lambda error: 0)
    played = play_live(Counts(), env, 5, 0)
    assert [result.rounds for result in played.results] == [2] * 5 and played.returns == [-2] * 5
    with pytest.raises(InputError, match="needs a Locator with scores"):
        with_policy(Counts(), "active", "current")


def test_headroom_is_the_share_of_exact_guesses():
    def share(captions):
        return headroom(
            load_split(line_house((9,), captions=captions), [Episode(1, "line", ("?", "."))]), games=40, seed=0
        )

    assert (
        share([["a bed"] * 9, ["a bed"] * 9])
        < 0.75
        < share([["a bedroom with a bed"] * 9, ["a kitchen with a stove"] * 9])
    )


def both_roles(body):
    """A language model that asks once, replies with the length of its prompt, and guesses by that."""
    prompt = json.dumps(body["messages"][0]["content"])
    if "SAY:" in prompt:
        return f"SAY: {len(prompt)}"
    return f"GUESS: {sum(prompt.encode()) % 8}" if "Observer:" in prompt else "ASK: Where are you?"


def chat_command(data, *more):
    agents = ("--locator", "openai://finder", "--observer", "openai://walker")
    return ("live", "--data", data, "--houses", "h7", "--games", 8, *agents, *more)


def test_language_models_play_at_once_and_are_counted(led, data, tmp_path, monkeypatch):
    meeting = threading.Barrier(2, timeout=20)

    def waits_for_another_game(body):
        if body["model"] == "walker" and not met:
            meeting.wait()
            met.append(True)
        return both_roles(body)

    runs, met = [], []
    for workers, answer in ((1, both_roles), (4, waits_for_another_game)):
        with endpoint(monkeypatch, tmp_path / f"cache{workers}", answer) as server:
            (row,) = led.json(*chat_command(data, "--workers", workers, "--results", tmp_path / "results.jsonl"))[
                "rows"
            ]
        counts = row["counts"]
        assert counts["calls"] + counts["calls (Observer)"] == len(server.requests)
        assert (counts["replies"], counts["replies (Observer)"]) == (16, 8) and "walker" in row["observer"]
        lines = [json.loads(line) for line in (tmp_path / "results.jsonl").read_text().splitlines()]
        runs.append([(line["episode_id"], line["viewpoint_id"], line["transcript"]) for line in lines])
    assert runs[0] == runs[1] and met
    assert [message.get("player") for message in runs[0][0][2]] == [None] * 4 + ["observer"] * 2


@pytest.mark.parametrize("resumes", [False, True])
def test_a_failure_stops_the_run_and_keeps_the_finished_games(led, data, tmp_path, monkeypatch, resumes):
    record, results = tmp_path / "games.json", tmp_path / "results.jsonl"
    command = chat_command(data, "--record", record, *(("--results", results) if resumes else ()))
    with endpoint(monkeypatch, tmp_path, lambda body: 403 if len(server.requests) > 7 else both_roles(body)) as server:
        assert "403" in led.refuses(*command)
        if not resumes:
            assert len(read_episodes(record)) == 3
            return
        assert not results.exists() and "differs in the rules" in led.refuses(*command, "--rounds", 2)
        server.answer = both_roles
        (row,) = led.json(*command)["rows"]
    assert (row["resumed"], row["episodes"], len(read_episodes(record))) == (3, 8, 8)


def test_a_language_model_sees_the_pictures(led, data, tmp_path, monkeypatch):
    write_skyboxes(tmp_path / "pictures", load_houses(data)["h8"])
    command = ("play", "--data", data, "--houses", "h8", "--observer", "openai://walker")
    with endpoint(monkeypatch, tmp_path, lambda body: "SAY: By a door.") as server:
        shown = led(*command, "--skyboxes", tmp_path / "pictures", stdin="Where are you?\n")
    parts = server.requests[0]["messages"][0]["content"]
    assert sum(part["type"] == "image_url" for part in parts) == 8
    assert "Observer: By a door." in shown and "1 calls" in shown


def test_a_person_plays(led, data):
    typed = f"{'a' * 2001}\nWhat room are you in?\n/find floor\n/look 99\n/look 2\nOne more?\n/guess 2\n"
    shown = led("play", "--data", data, "--houses", "h8", "--seed", 0, "--rounds", 1, stdin=typed)
    for expected in ("Floor 0", "at most 2000", "Observer: ", "node from 0 to 7", "No messages are left", "T truth"):
        assert expected in shown
