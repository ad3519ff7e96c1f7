"""A building of one's own, from its file to `led locate`."""

import gzip
import json
import math
import re
from contextlib import suppress

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from led_env import House, InputError, load_houses, save_house
from led_tasks.data.building import import_building
from led_tasks.data.building.linking import link_nearby
from led_tasks.data.building.places import read_places
from samples import ROOT, write_skyboxes


def test_the_example_building(example):
    assert re.findall(r"-> (\w+)", example("own_building.py")) == ["kitchen", "bedroom"]


def test_a_building_with_panoramas(example, downloads, tmp_path):
    write_skyboxes(tmp_path, House("flat", ["bedroom", "hall", "kitchen"], [(0, 0, 0)] * 3, [(0, 1), (1, 2)]))
    assert re.findall(r"-> (\w+)", example("own_building.py", tmp_path)) == ["kitchen", "bedroom"] * 2


OFFICE = ROOT / "examples/office.csv"
CLEAN = """id,x,y,z,neighbours,room,caption,heading
1,0,1240.5,0,2 hall,café,"a café, with a red fridge",90
1,,,,,,a sink,
2,-1.25,1250.5,0,,,a desk,
hall,4,1242,3,,hall,,
"""


def contents(house):
    return house.viewpoint_ids, house.positions.tolist(), house.edges.tolist(), list(house.rooms), house.captions


def read(tmp_path, content, name="flat.csv", up=None):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return House.from_networkx(read_places(tmp_path / name, up), up=up)


def test_a_spreadsheet_becomes_a_data_folder(led, tmp_path):
    (tmp_path / "my flat.csv").write_text(CLEAN, encoding="utf-8")
    led("data", "import", "building", tmp_path / "my flat.csv", "--out", tmp_path / "out")
    assert contents(load_houses(tmp_path / "out")["my flat"]) == (
        ("1", "2", "hall"),
        [[0, 1240.5, 0], [-1.25, 1250.5, 0], [4, 1242, 3]],
        [[0, 1], [0, 2]],
        ["café", None, "hall"],
        [[("a café, with a red fridge", math.pi / 2, 0), ("a sink", 0, 0)], [("a desk", 0, 0)], [("hall", 0, 0)]],
    )
    assert Image.open(tmp_path / "out/maps/my flat.png").width > 500


def in_german(text):
    return re.sub(r"(\d)\.(\d)", r"\1,\2", text.replace(",", ";").replace("; with", ", with"))


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r").encode("cp1252"),
        CLEAN.replace(",", "\t").replace("\t with", ", with").encode("utf-16"),
        "sep=;\n" + in_german(CLEAN).replace("1250,5", "1.250,5"),
        "Our flat,,\n\n" + CLEAN.replace("\n", ",,\n") + ",,,\n",
        CLEAN.replace("id,x,y,z,neighbours", " ID ,X (m),Y [m],Z,Neighbors").replace("-1.25", "\u22121.25 m"),
        CLEAN.replace("1,0,", "1.0,0,").replace("2 hall", '"2.0, hall"').replace("0,,,a desk", "0,n/a,NaN,a desk"),
        "".join(f"note,{line}\n" for line in CLEAN.replace("é", "e\u0301").splitlines()),
        gzip.compress(CLEAN.encode()),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_house(tmp_path, saved):
    assert contents(read(tmp_path, saved)) == contents(read(tmp_path, CLEAN))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("id,x", "name,x", "no header row"),
        ("caption,", "captoin,", "name it caption"),
        ("room,", "caption,", "two columns"),
        ("x,y", "x (ft),y", "must be in metres"),
        (",z,", ",floor,", "add a column z"),
        ("2 hall", "2 hal", "line 2: the neighbour 'hal'"),
        ("1,,,,", "1,7,,,", "line 3: x of '1' is 7.0, but 0.0"),
        ("1,,,,", ",,,,", "line 3 has no id"),
        ("-1.25", "", "line 4: '2' has no x"),
        ("-1.25", "1e999", "line 4: x is '1e999'"),
        ("-1.25", '"1,250"', "decimals or thousands"),
        ("a sink,", "a sink,9,9", "line 3 has more cells"),
        ("a desk", '"a desk', "line 4: unexpected end of data"),
    ],
)
def test_a_bad_spreadsheet_is_refused_with_its_line(tmp_path, old, new, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        read(tmp_path, CLEAN.replace(old, new))


@given(st.integers(0, len(CLEAN)), st.integers(0, 8), st.text('01,;."\n\t-ex é\0', max_size=4))
def test_a_damaged_spreadsheet_is_read_or_refused_and_never_crashes(tmp_path_factory, at, dropped, text):
    with suppress(InputError):
        assert len(read(tmp_path_factory.getbasetemp(), CLEAN[:at] + text + CLEAN[at + dropped :])) >= 2


@pytest.mark.parametrize("kind", ["graphml", "edges", "links"])
def test_graph_files_with_y_up_and_in_pieces(led, tmp_path, kind):
    graph, file = nx.Graph([(0, 1), (1, 2), (3, 4)]), tmp_path / ("g.graphml" if kind == "graphml" else "g.json")
    for node in graph:
        graph.nodes[node].update(x=1.0, y=1.5, z=3.0 * node, caption=f"place {node}", heading=180)
    if kind == "graphml":
        nx.write_graphml(graph, file)
    else:
        file.write_text(json.dumps(nx.node_link_data(graph, edges=kind)))
    command = "data", "import", "building", file, "--up", "y", "--out", tmp_path / "out"
    assert "no path from '0' to '3', '4'" in led.refuses(*command)
    led(*command, "--largest-piece")
    house = load_houses(tmp_path / "out")["g"]
    assert house.positions.tolist() == [[1, 0, 1.5], [1, -3, 1.5], [1, -6, 1.5]]
    assert house.captions[2] == [("place 2", math.pi, 0)]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("g.json", '{"nodes": [{"id": 1}, {"id": "1"}]}', "two nodes have the id"),
        ("g.json", '{"nodes": [{"id": 1}], "links": [{"source": 1, "target": 2}]}', "not listed"),
        ("g.graphml", "<graphml", "not valid GraphML"),
        ("g.xlsx", "PK", "CSV UTF-8"),
        ("g.csv", "id,x,y\na,0,0\n", "at least 2 places"),
    ],
)
def test_other_bad_files_are_refused(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, content, name)


def test_nearby_places_are_linked_along_corridors_and_by_the_stairs(led, tmp_path):
    rows = ["a,0,0,0", "b,3,0,0", "stairs,6,0,0", "c,0,0,3", "d,3,0,3", "top of stairs,6,1,3"]
    (tmp_path / "flat.csv").write_text("\n".join(["id,x,y,z", *rows]))
    ran = led.run("data", "import", "building", tmp_path / "flat.csv", "--out", tmp_path)
    house = load_houses(tmp_path)[0]
    assert [house.viewpoint_ids[node] for node in house.shortest_path(0, 2)][2:4] == ["stairs", "top of stairs"]
    assert len(house.edges) == 5 and "check the map" in ran.err and "no caption" in ran.err

    header, *links = (tmp_path / "maps/flat_links.csv").read_text().splitlines()
    pasted = [
        f"{row},{link.partition(',')[2]}" for row, link in zip(["id,x,y,z", *rows], [header, *links], strict=True)
    ]
    assert read(tmp_path, "\n".join(pasted)).edges.tolist() == house.edges.tolist()


@given(
    st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9), st.sampled_from([0, 1, 3, 6])), min_size=2, max_size=30)
)
def test_any_places_are_linked_into_one_piece(positions):
    graph = nx.Graph(link_nearby(np.array(positions, float), np.arange(len(positions)) % 5 == 0))
    assert len(graph) == len(positions) and nx.is_connected(graph) and not nx.number_of_selfloops(graph)


def test_guessed_links_resemble_matterports(real_data):
    houses = load_houses(real_data)[::3]
    guessed = [set(link_nearby(house.positions, np.zeros(len(house), bool))) for house in houses]
    real = [links & set(map(tuple, house.edges.tolist())) for links, house in zip(guessed, houses, strict=True)]
    assert sum(map(len, real)) / sum(map(len, guessed)) > 0.84


@pytest.mark.parametrize("rows", ["a,-0.12410,51.50070\nb,-0.12415,51.50072", "a,0,0\nb,3500,1200"])
def test_positions_in_degrees_or_millimetres_are_refused(led, tmp_path, rows):
    (tmp_path / "flat.csv").write_text(f"id,x,y\n{rows}")
    assert "in metres" in led.refuses("data", "import", "building", tmp_path / "flat.csv", "--out", tmp_path)


def test_a_house_is_replaced_only_when_asked(led, tmp_path):
    command = "data", "import", "building", tmp_path / "flat.csv", "--out", tmp_path / "out"
    (tmp_path / "flat.csv").write_text(CLEAN, encoding="utf-8")
    assert "--captioner has no effect" in led.refuses(*command, "--captioner", "some/model")
    led(*command)
    (tmp_path / "flat.csv").write_text(CLEAN.replace("desk", "sofa"), encoding="utf-8")
    assert "--overwrite" in led.refuses(*command) and load_houses(tmp_path / "out")[0].captions[1][0].text == "a desk"
    led(*command, "--overwrite")
    assert load_houses(tmp_path / "out")[0].captions[1][0].text == "a sofa"


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    import_building(OFFICE, folder := tmp_path_factory.mktemp("office"))
    return folder


def test_locate_gives_candidates_with_evidence_as_json_text_and_files(led, office, tmp_path):
    command = "locate", "--data", office, "--locator", "demo", "--top", 3, "I see a green sofa."
    found = led.json(*command)
    best = found["candidates"][0]
    assert (found["guess"], len(found["candidates"]), best["room"], best["floor"]) == ("lounge", 3, "lounge", 0)
    assert "green sofa" in best["evidence"][0]["caption"] and best["probability"] == max(found["probabilities"])
    for name in ("map.png", "map.html"):
        ran = led.run(*command, "--out", tmp_path / name)
        assert (tmp_path / name).stat().st_size > 1000
    assert ran.out.startswith("Guess: lounge (lounge, floor 0)") and f"{best['probability']:.1%}" in ran.out
    assert re.search(r'green \+\d.*: "a lounge with a green sofa', ran.out) and "does not know the words" in ran.err


def test_locate_needs_a_house_among_many_and_keeps_text_as_text(led, data, tmp_path):
    assert "--house h0" in led.refuses("locate", "--data", data, "--locator", "center", "here")
    save_house(House("odd", ["\x1b[2J", "b"], [(0, 0, 0), (1, 0, 0)], [(0, 1)]), tmp_path)
    shown = led("locate", "--data", tmp_path, "--locator", "center", "Where?", "Here.")
    assert "\\x1b[2J" in shown and "No word counts" in shown


@pytest.mark.parametrize(
    ("message", "place"),
    [
        ("I am making tea next to a white fridge", "tea-point"),
        ("I can see a green couch and a fish tank.", "lounge"),
        ("outside, near some bikes", "terrace"),
    ],
)
def test_general_is_the_default_and_finds_places_in_the_example_office(led, office, downloads, message, place):
    found = led.json("locate", "--data", office, message)
    assert found["guess"] == place and found["guessed"]["evidence"][0]["seen_from"] == place
