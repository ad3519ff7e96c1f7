import json
import math
import sys
from functools import cache
from importlib.util import find_spec
from unittest.mock import patch

import gymnasium as gym
import numpy as np
import pytest
from PIL import Image

from led_agents.features import FeatureStore
from led_env import House, InputError
from led_env.cameras import PANORAMA, EquirectangularCamera, HabitatCamera, SkyboxCamera, habitat
from led_env.cameras.habitat import habitat_pose
from led_env.data.folder import Folder
from led_tasks.cli.cameras import CameraOptions
from led_tasks.data.extract import extract_features
from samples import FACE_COLOURS, ORACLE, line_house, write_skyboxes

HABITAT = json.loads((ORACLE / "habitat/views.json").read_text())


def difference(picture, file):
    return np.abs(picture - np.asarray(Image.open(file).convert("RGB"), float)).mean()


def direction(view):
    return math.radians(view["heading_deg"]), math.radians(view["elevation_deg"])


@pytest.mark.parametrize("layout", ["strip", "faces"])
def test_skyboxes_match_the_real_simulator(real_data, tmp_path, layout):
    oracle = json.loads((ORACLE / "skybox/views.json").read_text())
    house, viewpoint = Folder(real_data).house(oracle["scan"]), oracle["viewpoint"]
    images, strip = (tmp_path / house.id / "matterport_skybox_images", ORACLE / f"skybox/{viewpoint}_skybox_small.jpg")
    images.mkdir(parents=True)
    if layout == "strip":
        (images / strip.name).write_bytes(strip.read_bytes())
    else:
        for number, face in enumerate(np.hsplit(np.asarray(Image.open(strip)), 6)):
            Image.fromarray(face).save(images / f"{viewpoint}_skybox{number}_sami.jpg", quality=100, subsampling=0)
    camera = SkyboxCamera(tmp_path, oracle["width"], oracle["height"], math.radians(oracle["vfov_deg"]))
    for view in oracle["views"]:
        assert (
            difference(camera.render(house, house.node(viewpoint), *direction(view)), ORACLE / "skybox" / view["file"])
            < 2
        )


def test_each_direction_shows_its_face_and_a_batch_is_the_same(tmp_path):
    house = line_house()
    camera = SkyboxCamera(write_skyboxes(tmp_path, house), 40, 30)
    quarter = math.pi / 2
    for face, (heading, elevation) in enumerate([(0, 1), (2, 0), (3, 0), (0, 0), (1, 0), (0, -1)]):
        assert camera.render(house, 0, heading * quarter, elevation * quarter)[15, 20].tolist() == pytest.approx(
            FACE_COLOURS[face], abs=6
        )
    batch = camera.render_many(house, 0, PANORAMA)
    assert batch.shape == (36, 30, 40, 3) and (batch[17] == camera.render(house, 0, *PANORAMA[17])).all()
    with pytest.raises(InputError, match=r"a_skybox_small\.jpg is missing"):
        SkyboxCamera(tmp_path / "elsewhere").render(house, 0, 0, 0)


def test_only_the_observer_gets_pictures(tmp_path):
    house = line_house()
    keywords = {"data": house, "split": None, "camera": SkyboxCamera(write_skyboxes(tmp_path, house), 40, 30)}
    assert gym.make("led_env:LEDObserver-v0", **keywords).reset()[0]["view"].images.shape == (8, 30, 40, 3)
    assert set(gym.make("led_env:LEDLive-v0", **keywords).reset()[0]) == {"dialog", "action_mask", "house", "round"}


@pytest.mark.parametrize("view", HABITAT["views"])
def test_habitats_pose_arithmetic(view):
    position, rotation = habitat_pose(view["position"], *direction(view))
    assert position == pytest.approx(view["habitat_position"]) and rotation == pytest.approx(
        view["habitat_rotation_wxyz"], abs=1e-5
    )


@pytest.mark.skipif(find_spec("habitat_sim") is None, reason="needs habitat-sim")
def test_habitat_renders_the_oracles_views(tmp_path):
    (tmp_path / "room").mkdir()
    (tmp_path / "room/room.glb").write_bytes((ORACLE / "habitat/room.glb").read_bytes())
    house = House("room", "abcd", [view["position"] for view in HABITAT["views"]], [(0, 1), (1, 2), (2, 3)])
    camera = HabitatCamera(tmp_path, HABITAT["width"], HABITAT["height"], math.radians(HABITAT["vfov_deg"]))
    for node, view in enumerate(HABITAT["views"]):
        assert difference(camera.render(house, node, *direction(view)), ORACLE / "habitat" / view["file"]) < 3


@pytest.mark.skipif(find_spec("habitat_sim") is not None, reason="habitat-sim is installed")
def test_without_habitat_the_error_says_how_to_get_it(led, tmp_path):
    assert "conda install habitat-sim" in led.refuses(
        "data", "extract", "--meshes", tmp_path, "--out", tmp_path / "store"
    )


def test_extraction_resumes_and_refuses_another_camera(tmp_path):
    from transformers import ResNetConfig, ResNetModel

    model, house = tmp_path / "model", line_house()
    ResNetModel(ResNetConfig(embedding_size=4, depths=[1], hidden_sizes=[8])).save_pretrained(model)
    processor = {"image_processor_type": "ViTImageProcessor", "size": {"height": 16, "width": 16}}
    (model / "preprocessor_config.json").write_text(json.dumps(processor))
    camera = SkyboxCamera(write_skyboxes(tmp_path, house), 32, 32)
    files = [camera.files(house, node)[0] for node in range(3)]
    files[2].rename(tmp_path / "late.jpg")
    with pytest.raises(InputError, match="is missing"):
        extract_features([house], camera, str(model), tmp_path / "store")
    (tmp_path / "late.jpg").rename(files[2])
    files[0].unlink()  # done already, so never read again
    assert extract_features([house], camera, str(model), tmp_path / "store").regions(house).features.shape == (3, 36, 8)
    with pytest.raises(InputError, match="choose another folder"):
        extract_features([house], SkyboxCamera(tmp_path, 64, 64), str(model), tmp_path / "store")


@pytest.mark.parametrize("model", ["google/siglip-base-patch16-224", "facebook/detr-resnet-50"])
def test_real_models_from_skyboxes_to_scores(downloads, tmp_path, model):
    from led_agents import load_locator
    from led_env import Episode
    from led_tasks.training.job import Job
    from led_tasks.training.run import train

    house, store = line_house((6.0,)), tmp_path / "store"
    extract_features([house], SkyboxCamera(write_skyboxes(tmp_path, house), 96, 96), model, store)
    regions = FeatureStore(store).regions(house, classes=True)
    if "detr" in model:
        assert regions.mask.sum(axis=1).max() <= 100 and np.allclose(
            regions.classes[regions.mask].sum(axis=1), 1, atol=1e-4
        )
    episodes = [
        Episode(name, "line", ("Where?", f"{word} {word}"), name)
        for name, word in zip("ab", ("bright", "dark"), strict=True)
    ]
    settings = {"epochs": 30, "learning_rate": 0.01}
    train(Job("attention", tmp_path / "run", house, episodes, features=store, settings=settings, sizes={"width": 32}))
    locator = load_locator(tmp_path / "run", store)
    assert [locator.scores(episode.dialog, house).argmax() for episode in episodes] == [0, 1]


def test_detr_without_timm_still_sees_a_person(downloads):
    from matplotlib.cbook import get_sample_data

    from led_agents.features.extractors import RegionExtractor

    portrait = np.asarray(Image.open(get_sample_data("grace_hopper.jpg", asfileobj=False)).resize((256, 300)))
    extractor = RegionExtractor("facebook/detr-resnet-50", "cpu")
    (found,) = extractor._run(portrait[None], do_resize=False)
    assert found.logits[0].softmax(dim=-1)[:, extractor.model.config.label2id["person"]].max() > 0.9


def compass(headings, elevations):
    """A colour for each direction: east is red, north is green and up is blue."""
    level = np.cos(elevations)
    return 127.5 * (1 + np.stack([np.sin(headings) * level, np.cos(headings) * level, np.sin(elevations)], axis=-1))


def write_compass(file):
    file.parent.mkdir(parents=True, exist_ok=True)
    across, down = np.meshgrid((np.arange(256) + 0.5) / 256, (np.arange(128) + 0.5) / 128)
    Image.fromarray(compass((across - 0.5) * math.tau, (0.5 - down) * math.pi).astype(np.uint8)).save(file, quality=98)


@pytest.mark.parametrize(
    ("kind", "file"),
    [(EquirectangularCamera, "line/a.png"), (SkyboxCamera, "line/matterport_skybox_images/a_skybox_small.jpg")],
)
def test_a_panorama_shows_each_direction(tmp_path, kind, file):
    write_compass(tmp_path / file)
    directions = [(heading, 2.2 * elevation) for heading, elevation in PANORAMA]  # far enough to reach top and bottom
    views = kind(tmp_path, 31, 31).render_many(line_house(), 0, directions)
    assert np.abs(views[:, 15, 15] - compass(*np.transpose(directions))).max() < 6
    north = views[12].astype(int)
    assert north[15, -1, 0] > north[15, 0, 0] + 80 and north[0, 15, 2] > north[-1, 15, 2] + 80  # not mirrored


def test_pictures_that_are_no_panorama_are_refused(tmp_path):
    camera, house = EquirectangularCamera(tmp_path), line_house()
    (tmp_path / "line").mkdir()
    Image.new("RGB", (40, 30)).save(tmp_path / "line/a.jpg")
    (tmp_path / "line/b.jpg").write_text("<html>")
    for node, cause in enumerate(["is 40 x 30 pixels", "not a picture", r"c\.jpg is missing"]):
        with pytest.raises(InputError, match=cause):
            camera.render(house, node, 0, 0)
    with pytest.raises(InputError, match="radians"):
        EquirectangularCamera(tmp_path, vfov=60)


def test_a_pose_without_an_orientation_is_upright(tmp_path):
    camera = SkyboxCamera(write_skyboxes(tmp_path, line_house()), 20, 20)

    def views(rotation):
        house = House("line", "ab", [(0, 0, 0), (1, 0, 0)], [(0, 1)], rotations=[rotation] * 2)
        return camera.render_many(house, 0, PANORAMA)

    upright = camera.render_many(line_house(), 0, PANORAMA)
    assert (views(np.zeros((3, 3))) == upright).all() and (views(np.eye(3)) == upright).all()
    with pytest.raises(InputError, match="rotation"):
        views(2 * np.eye(3))


FAKE_HABITAT = """
import os, types
import numpy as np

SimulatorConfiguration = CameraSensorSpec = types.SimpleNamespace
SensorType = types.SimpleNamespace(COLOR=1)
agent = types.SimpleNamespace(AgentConfiguration=types.SimpleNamespace)
scenes = []  # those in memory

def Configuration(scene, agents):
    return scene

class Simulator:
    def __init__(self, scene):
        if scene.gpu_device_id != -1:
            os.kill(os.getpid(), 9) if scene.gpu_device_id else os._exit(1)
        self.reconfigure(scene)
    def reconfigure(self, scene):
        scenes.append(scene.scene_id)
    def close(self):
        scenes.clear()
    def get_agent(self, number):
        return types.SimpleNamespace(get_state=types.SimpleNamespace, set_state=id)
    def get_sensor_observations(self):
        return {"rgb": np.zeros((4, 4, 4), np.uint8)}
"""


@pytest.fixture
def fake_habitat(tmp_path, monkeypatch):
    """A folder of meshes, and a module that keeps scenes and dies without CUDA, as habitat-sim does."""
    (tmp_path / "habitat_sim.py").write_text(FAKE_HABITAT)
    for name in ("one", "two"):
        (tmp_path / name).mkdir()
        (tmp_path / name / f"{name}.glb").touch()
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)  # where the probe's process finds it
    monkeypatch.setattr(habitat, "_simulator", cache(habitat._Simulator))
    with patch.dict(sys.modules):
        sys.modules.pop("habitat_sim", None)
        yield tmp_path


def test_habitat_keeps_one_house_in_memory_and_needs_no_cuda(fake_habitat):
    camera = CameraOptions(meshes=fake_habitat, gpu=-1).open()
    for name in ("one", "two"):
        camera.render(line_house(id=name), 0, 0, 0)
    assert sys.modules["habitat_sim"].scenes == [str(fake_habitat / "two/two.glb")]


@pytest.mark.parametrize(("gpu", "cause"), [(0, "exited with status 1"), (1, "crashed: Killed")])
def test_a_silent_death_of_habitat_has_a_cause(fake_habitat, gpu, cause):
    with pytest.raises(InputError, match=f"{cause}.*--gpu -1"):
        HabitatCamera(fake_habitat, gpu=gpu).render(line_house(id="one"), 0, 0, 0)
