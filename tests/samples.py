"""Generated files in the real formats."""

import base64
import json
import math
import re
from pathlib import Path

import msgspec
import networkx as nx
import numpy as np
from PIL import Image

from led_env import House, write_episodes
from led_env.builtin import generate_house, simulate
from led_env.files import write_json

ORACLE = Path(__file__).with_name("oracle")
ROOT = Path(__file__).parents[1]
HOUSES = {f"h{number}": size for number, size in enumerate((14, 22, 18, 12, 25, 16, 20, 64, 8))}
SPLITS = {
    "train": (list(HOUSES)[:7], 24),
    "valSeen": (["h0", "h1"], 5),
    "valUnseen": (["h7", "h8"], 8),
    "test": (["h8"], 4),
}


def line_house(lengths=(3.0, 4.0), id="line", captions=()):
    """Nodes a, b, c... along the x axis."""
    graph = nx.path_graph("abcdefghij"[: len(lengths) + 1])
    for name, x in zip(graph, np.cumsum([0, *lengths]), strict=True):
        graph.nodes[name]["position"] = (x, 0, 0)
    nx.set_node_attributes(graph, dict(zip(graph, captions, strict=False)), "captions")
    return House.from_networkx(graph, id)


def edit_json(path, change):
    content = json.loads(path.read_text())
    path.write_text(json.dumps(change(content) or content))
    return path


def write_data(folder):
    houses = {name: generate_house(name, size, name) for name, size in HOUSES.items()}
    for house in houses.values():
        _write_house(folder, house)
    for split, (names, count) in SPLITS.items():
        first = 1000 * list(SPLITS).index(split)
        places = [houses[name] for name in names for _ in range(count)]
        episodes = [simulate(house, str(number)) for number, house in enumerate(places, first)]
        hidden = {"answer": None, "walk": ()} if split == "test" else {}
        episodes = [msgspec.structs.replace(episode, simulated=False, **hidden) for episode in episodes]
        write_episodes(folder / "way_splits" / f"{split}_data.json", episodes)

    kinds = sorted({room for house in houses.values() for room in house.rooms})
    labels = {name: dict(zip(h.viewpoint_ids, map(kinds.index, h.rooms), strict=True)) for name, h in houses.items()}
    write_json(folder / "room_labels/house_pano_info.json", labels)
    (folder / "room_labels/region_label.txt").write_text("".join(f"x,{kind}\n" for kind in kinds))

    pixels, scales = {}, {}
    for name, house in houses.items():
        plans = house.floor_plans
        places = zip(house.viewpoint_ids, plans.pixels.tolist(), plans.floors.tolist(), strict=True)
        pixels[name] = {viewpoint: [pixel, [], floor] for viewpoint, pixel, floor in places}
        scales[name] = {floor: {"threeMeterRadius": 3 * scale} for floor, scale in enumerate(plans.pixels_per_metre)}
        for floor, image in enumerate(plans.images):
            (folder / f"floorplans/floor_{floor}").mkdir(parents=True, exist_ok=True)
            Image.fromarray(image).convert("RGBA").save(
                folder / f"floorplans/floor_{floor}/{name}_{floor}.png", compress_level=1
            )
    write_json(folder / "floorplans/allScans_Node2pix.json", pixels)
    write_json(folder / "floorplans/pix2meshDistance.json", scales)

    routes = [_route(houses[name], end) for name in SPLITS["train"][0] for end in range(1, 7)]
    for name in ("R2R", "REVERIE"):
        write_json(folder / f"{name}/{name}_train.json", routes)
        write_json(folder / f"{name}/{name}_val_seen.json", routes[:2])
    return folder


def _route(house, end):
    path = [house.viewpoint_ids[node] for node in house.shortest_path(0, end)]
    words = f"Leave the {house.rooms[0]}. Stop in {house.captions[end][1].text}."
    return {"scan": house.id, "path": path, "heading": 1.0, "instructions": [words]}


def _write_house(folder, house):
    graph = [
        {
            "image_id": viewpoint,
            "pose": [1, 0, 0, x, 0, 0, 1, y, 0, -1, 0, z, 0, 0, 0, 1],
            "included": True,
            "unobstructed": [other in house.neighbours[node] for other in range(len(house))],
        }
        for node, (viewpoint, (x, y, z)) in enumerate(zip(house.viewpoint_ids, house.positions.tolist(), strict=True))
    ]
    write_json(folder / f"connectivity/{house.id}_connectivity.json", graph)
    captions, objects = {}, {}
    for viewpoint, seen, near in zip(house.viewpoint_ids, house.captions, house.objects, strict=True):
        captions[viewpoint] = [
            "down: {}\nmiddle: {}\ntop: {}".format(*(caption.text for caption in seen[view : view + 3]))
            for view in range(0, 24, 3)
        ]
        objects[viewpoint] = [
            {name: {"heading": math.degrees(heading), "distance": away} for name, heading, away in near}
        ]
    write_json(folder / f"observations_list/{house.id}.json", captions)
    write_json(folder / f"objects_list/{house.id}.json", objects)


def write_bert(folder, data):
    import torch
    from transformers import BertConfig, BertForMaskedLM, BertTokenizer

    text = " ".join(
        path.read_text() for path in [*data.glob("observations_list/*"), data / "way_splits/train_data.json"]
    )
    words = sorted(set(re.findall(r"\b[a-z]+\b|[.,?!']", text.lower())))
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    BertTokenizer({word: number for number, word in enumerate(vocabulary)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 96, "num_hidden_layers": 3, "num_attention_heads": 2, "intermediate_size": 32}
    BertForMaskedLM(BertConfig(vocab_size=len(vocabulary), max_position_embeddings=160, **sizes)).save_pretrained(
        folder
    )
    return folder


def encoded(array):
    return base64.b64encode(np.asarray(array, "<f4").tobytes()).decode()


def region_row(house_id, viewpoint, random, count=3, width=20, classes=13):
    """The 14 columns of the region files, all strings."""
    arrays = {
        "features": random.random((count, width)),
        "boxes": np.tile([60, 120, 360, 600], (count, 1)),
        "cls_prob": random.dirichlet(np.ones(classes), count),
        "attr_prob": np.zeros((count, 4)),
        "featureViewIndex": np.zeros(count),
        "featureHeading": np.full(count, math.pi / 2),
        "featureElevation": np.full(count, math.pi / 6),
        "viewHeading": np.zeros(36),
        "viewElevation": np.zeros(36),
    }
    ids = {"scanId": house_id, "viewpointId": viewpoint, "image_w": "600", "image_h": "600", "vfov": "80"}
    return ids | {name: encoded(array) for name, array in arrays.items()}


def write_tsv(path, rows):
    path.write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))
    return path


FACE_COLOURS = [(255, 255, 255), (200, 0, 0), (0, 200, 0), (0, 0, 200), (200, 200, 0), (0, 0, 0)]


def write_skyboxes(folder, house, size=32):
    """Each face is one colour, darker from node to node."""
    images = folder / house.id / "matterport_skybox_images"
    images.mkdir(parents=True)
    for node, viewpoint in enumerate(house.viewpoint_ids):
        strip = np.hstack([np.full((size, size, 3), colour) for colour in FACE_COLOURS]) * (1 - node / len(house))
        Image.fromarray(strip.astype(np.uint8)).save(images / f"{viewpoint}_skybox_small.jpg", quality=95)
    return folder
