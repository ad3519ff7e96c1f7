"""Episode, prediction and graph files: as people save them, broken, and written."""

import gzip
import json
import math
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from led_env import Episode, House, InputError, load_houses, load_split, read_episodes, write_episodes
from led_env.data.folder import Folder
from led_env.data.routes import read_routes
from led_tasks.evaluation.predictions import score_predictions
from samples import ROOT, edit_json

SPLIT = "way_splits/valUnseen_data.json"


@pytest.fixture(scope="module")
def guesses(led, data, tmp_path_factory):
    path = tmp_path_factory.mktemp("guesses") / "my guesses.json"
    led("eval", "--data", data, "--locator", "random", "--predictions", path)
    return json.loads(path.read_text())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_files_as_people_save_them(led, data, own_data, guesses, encoding):
    path = own_data / "guesses.json"
    path.write_text(json.dumps(guesses))
    clean = led.json("score", "--data", data, path)

    def untidy(records):
        return [record | {"episodeId": int(record["episodeId"]), "note": "caf\u00e9"} for record in reversed(records)]

    edit_json(own_data / SPLIT, untidy)
    for file in (path, own_data / SPLIT, *own_data.glob("connectivity/*")):
        text = json.dumps(json.loads(file.read_text()), indent=2, sort_keys=True, ensure_ascii=False)
        file.write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert led.json("score", "--data", own_data, path) == pytest.approx(clean | {"data": str(own_data)})


def test_own_episodes_need_only_an_id_a_house_and_a_dialog(led, data, tmp_path):
    path = tmp_path / "mine.json"
    path.write_text(json.dumps([{"episodeId": 1.0, "scanName": "h8", "dialogArray": ["Where?", "Here.", "Where?"]}]))
    figures = led.json(
        "eval", "--data", data, "--split", path, "--locator", "demo", "--predictions", tmp_path / "p.json"
    )
    assert figures["episodes"] == 1 and "le" not in figures
    assert list(json.loads((tmp_path / "p.json").read_text())) == ["1"]


def test_the_prefixes_of_an_expanded_file_collapse(own_data):
    def expand(records):
        return [
            {key: value for key, value in record.items() if key != "navPath"}
            | {"dialogArray": record["dialogArray"][:end]}
            for record in records
            for end in range(2, len(record["dialogArray"]) + 1, 2)
        ]

    whole = read_episodes(own_data / SPLIT)
    assert read_episodes(edit_json(own_data / SPLIT, expand)) == whole


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda records: records[1].update(episodeId="2000"), "record 2 (episode 2000): an earlier, different"),
        (lambda records: records[1].update(scanName="../nowhere"), "episode 2001"),
        (lambda records: records[1].update(finalLocation={"viewPoint": "x"}), "episode 2001: viewpoint 'x'"),
        (lambda records: records[1]["detailedNavPath"][0].append("x"), "episode 2001: viewpoint 'x'"),
        (lambda records: records[1]["detailedNavPath"].append([]), "one list of viewpoints for each round"),
        (lambda records: records[1].update(dialogArray="hello"), "record 2 (episode 2001)"),
        (lambda records: records[1].update(dialogArray=[]), "dialogArray is empty"),
        (lambda records: records[1].update(dialogArray=["x" * 100_001]), "limit"),
        (lambda records: records[1].update(formatVersion=2), "upgrade led-env"),
    ],
)
def test_bad_episodes_are_refused(led, own_data, change, cause):
    edit_json(own_data / SPLIT, change)
    line = led.refuses("eval", "--data", own_data, "--locator", "center")
    assert "valUnseen_data.json" in line and cause in line


def test_bad_predictions_are_refused(led, data, guesses, tmp_path):
    path = tmp_path / "guesses.json"
    for text, cause in {
        json.dumps({key: value for key, value in guesses.items() if key != "2003"}): "episode 2003 has no prediction",
        json.dumps(guesses | {"2000": guesses["2015"]}): "episode 2000: viewpoint",
        json.dumps(guesses)[:-1] + ', "2000": {"viewpoint": "other"}}': "'2000' is given twice",
        json.dumps(guesses)[:-20]: "cut off",
    }.items():
        path.write_text(text)
        line = led.refuses("score", "--data", data, path)
        assert str(path) in line and cause in line


def test_a_file_past_the_size_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.json").open("wb") as file:
        file.truncate((1 << 30) + 1)
    with pytest.raises(InputError, match="limit"):
        read_episodes(tmp_path / "huge.json")


anything = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(st.characters(), max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=5,
)


@pytest.mark.parametrize("name", [SPLIT, "connectivity/h8_connectivity.json", "guesses.json"])
def test_a_damaged_file_is_read_or_refused_and_never_crashes(own_data, guesses, name):
    path, predictions = own_data / name, own_data / "guesses.json"
    predictions.write_text(json.dumps(guesses))
    original = path.read_text()

    @given(st.data(), anything)
    def damage(draw, value):
        parent = content = json.loads(original)
        while True:
            key = draw.draw(st.sampled_from(list(parent) if isinstance(parent, dict) else range(len(parent))))
            if not (isinstance(parent[key], dict | list) and parent[key] and draw.draw(st.integers(0, 3))):
                break
            parent = parent[key]
        parent[key] = value
        path.write_text(json.dumps(content))
        with suppress(InputError):
            assert all(0 <= result.error_m < 1e12 for result in score_predictions(predictions, load_split(own_data)))

    damage()


@given(st.lists(st.text(st.characters()), min_size=1, max_size=5))
def test_any_dialog_survives_a_file(tmp_path_factory, messages):
    path = tmp_path_factory.getbasetemp() / "round trip.json"
    episode = Episode(
        "1", "h", tuple(json.loads(json.dumps(messages))), "a", (("b", "a"),) * (len(messages) // 2), "start", True
    )
    write_episodes(path, [episode])
    assert read_episodes(path) == [episode]


def test_who_played_is_stored_and_kept_in_each_round(tmp_path):
    played = {"observer": "scripted", "observer_version": 2, "human": "locator"}
    episode = Episode("1", "h", ("q", "a", "q", "a"), "b", (("a",), ("a", "b")), **played)
    write_episodes(tmp_path / "games.json", [episode])
    assert read_episodes(tmp_path / "games.json") == [episode]
    assert episode.after(1) == Episode("1", "h", ("q", "a"), "a", (("a",),), **played)
    assert read_episodes(ROOT / "tests/formats/episodes-1.json")[0].observer is None


def test_a_gzipped_file_is_read(data, tmp_path):
    path = tmp_path / "episodes.json.gz"
    path.write_bytes(gzip.compress((data / SPLIT).read_bytes()))
    assert read_episodes(path) == read_episodes(data / SPLIT)


def test_a_gzipped_file_is_held_to_the_size_limit(tmp_path, monkeypatch):
    monkeypatch.setattr("led_env.files.MAX_JSON_BYTES", 1000)
    (tmp_path / "a.gz").write_bytes(gzip.compress(b" " * 2000))
    with pytest.raises(InputError, match="limit"):
        read_episodes(tmp_path / "a.gz")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b'[{"episodeId": "1', "cut off"),
        (b'[{"episodeId": 1},]', "not valid JSON"),
        (b'{"episodeId": 1}\n{"episodeId": 2}\n', "JSON Lines"),
        (b'["caf\xe9"]', "save it as JSON in UTF-8"),
        (b"PK\x03\x04...", "zip archive"),
        (gzip.compress(b"[]", mtime=0)[:-5], "damaged gzip"),
        (b'{"1": {"viewpoint": "a"}}', "not an episode file"),
        (b'[{"scanName": "h", "dialogArray": ["q"]}]', "episodeId is missing"),
    ],
)
def test_the_wrong_file_is_refused_with_its_true_cause(tmp_path, content, cause):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_episodes(tmp_path / "file")


def test_a_captions_row_is_found_after_a_space_or_in_capitals(own_data):
    views = [" down: a rug\r\nTop : sky"]
    edit_json(own_data / "observations_list/h8.json", lambda found: dict.fromkeys(found, views))
    captions = Folder(own_data).house("h8").captions[0]
    assert captions == [("a rug", 0, math.radians(-30)), ("sky", 0, math.radians(30))]


def test_an_object_at_no_finite_heading_is_refused(own_data):
    views = [{"bed": {"heading": math.nan, "distance": 1}}]
    edit_json(own_data / "objects_list/h8.json", lambda found: dict.fromkeys(found, views))
    with pytest.raises(InputError, match=r"h8\.json: viewpoint .* not finite"):
        _ = Folder(own_data).house("h8").objects


def test_a_damaged_floor_plan_is_named(own_data):
    plan = own_data / "floorplans/floor_0/h8_0.png"
    plan.write_bytes(plan.read_bytes()[:200])
    with pytest.raises(InputError, match=r"h8_0\.png: cannot read"):
        _ = Folder(own_data).house("h8").floor_plans


def test_null_fields_from_a_data_frame_are_absent_fields(data, own_data):
    nulls = dict.fromkeys(["target", "simulated", "formatVersion", "human"])
    edit_json(own_data / SPLIT, lambda records: [record | nulls for record in records])
    assert read_episodes(own_data / SPLIT) == read_episodes(data / SPLIT)


def test_routes_take_numbers_for_ids_and_are_checked_against_their_houses(tmp_path):
    houses, path = load_houses(House(5, [1, 2], [(0, 0, 0), (1, 0, 0)], [(0, 1)])), tmp_path / "routes.json"
    records = [{"scan": scan, "path": [1, 2.0], "instructions": ["Go.", "Walk."]} for scan in (5, "elsewhere")]
    path.write_text(json.dumps(records))
    assert read_routes(path, houses) == [("5", ["1", "2"], 0, "Go."), ("5", ["1", "2"], 0, "Walk.")]
    with pytest.raises(InputError, match="record 1: viewpoint '3'"):
        read_routes(edit_json(path, lambda records: records[0]["path"].append(3)), houses)
    with pytest.raises(InputError, match="record 1: its heading is nan"):
        read_routes(edit_json(path, lambda records: records[0].update(heading=math.nan)))


def test_the_data_folder_is_only_read(led, own_data):
    before = sorted(own_data.rglob("*"))
    led("eval", "--data", own_data, "--locator", "demo")
    assert sorted(own_data.rglob("*")) == before


def test_missing_captions_are_named(led, own_data):
    edit_json(own_data / "observations_list/h8.json", lambda entries: dict(list(entries.items())[1:]))
    viewpoint = Folder(own_data).house("h8").viewpoint_ids[0]
    assert f"h8.json: viewpoint '{viewpoint}' is missing" in led.refuses(
        "eval", "--data", own_data, "--locator", "demo"
    )
