import json
import math
from importlib.util import find_spec

import gymnasium as gym
import numpy as np
import pytest
from PIL import Image

from led_agents.features import FeatureStore
from led_env import House, InputError
from led_env.cameras import PANORAMA, HabitatCamera, SkyboxCamera
from led_env.cameras.habitat import habitat_pose
from led_env.data.folder import Folder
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
