"""Photos and panoramas, from files to captions."""

import math

import numpy as np
import pytest
from PIL import Image

from chat_server import endpoint
from led_agents.captioners import _TransformersCaptioner, load_captioner
from led_env import InputError, load_houses, save_house
from led_env.cameras import EquirectangularCamera, SkyboxCamera
from led_tasks.data.building import import_building
from led_tasks.data.captioning import extract_captions
from samples import line_house, write_skyboxes


def colour_at_centre(pictures):
    return [
        ("red", "green", "blue")[picture[len(picture) // 2, picture.shape[1] // 2].argmax()] for picture in pictures
    ]


@pytest.fixture
def photos(tmp_path):
    """A building with a panorama whose centre is red and faces east, and a photo taken with the phone upright."""
    panorama = np.zeros((64, 128, 3), np.uint8)
    panorama[..., 2], panorama[:, 56:72] = 200, (200, 0, 0)
    (tmp_path / "my photos").mkdir()
    Image.fromarray(panorama).save(tmp_path / "my photos/round.png")
    sideways, exif = np.zeros((30, 40, 3), np.uint8), Image.Exif()
    sideways[..., 1], sideways[:, :8], exif[0x0112] = 200, 255, 6
    Image.fromarray(sideways).save(tmp_path / "my photos/phone.jpg", exif=exif)
    (tmp_path / "flat.csv").write_text(
        "id,x,y,neighbours,photo,heading,caption\n"
        "a/1,0,0,b,my photos/round.png,90,my own words\n"
        "b,3,0,,my photos\\phone.jpg,180,\n"
    )
    return tmp_path / "flat.csv"


def test_a_panorama_is_captioned_by_direction_and_kept_for_the_camera(photos, tmp_path):
    house = import_building(photos, tmp_path / "out", captioner=colour_at_centre, views=8)
    own, *seen = house.captions[0]
    assert own.text == "my own words" and len(seen) == 8
    assert [caption.heading for caption in seen if caption.text == "red"] == pytest.approx([math.pi / 2])
    camera = EquirectangularCamera(tmp_path / "out/panoramas", 21, 21)
    assert colour_at_centre(camera.render_many(house, 0, [(0, 0), (math.pi / 2, 0)])) == ["blue", "red"]
    assert load_houses(tmp_path / "out")["flat"].captions[1] == [("green", pytest.approx(math.pi), 0)]


def test_photos_are_turned_upright_and_a_sweep_is_cut_into_parts(photos, tmp_path):
    def shape_and_top(pictures):
        return [f"{picture.shape[:2]} {picture[2].min() > 200}" for picture in pictures]

    Image.new("RGB", (180, 40)).save(tmp_path / "my photos/round.png")
    sweep, phone = import_building(photos, tmp_path / "out", captioner=shape_and_top).captions
    assert [caption.text for caption in sweep[1:] + phone] == ["(40, 60) False"] * 3 + ["(40, 30) True"]


def test_an_endpoint_captions_and_a_second_run_asks_only_for_the_rest(led, photos, tmp_path, monkeypatch):
    command = "data", "import", "building", photos, "--captioner", "openai://seer", "--out", tmp_path / "out"
    with endpoint(monkeypatch, tmp_path / "cache") as server:
        server.answer = lambda body: "There is a  sofa.\n" if len(server.requests) < 3 else 401
        assert "HTTP 401" in led.refuses(*command) and not (tmp_path / "out").exists()
        answered = server.requests[:2]
        server.answer, server.requests = lambda body: "There is a sofa.", []
        led(*command)
    assert server.requests and sum(request in server.requests for request in answered) < 2
    assert server.requests[0]["messages"][0]["content"][0]["image_url"]["url"].startswith("data:image/jpeg")
    assert [caption.text for caption in load_houses(tmp_path / "out")[0].captions[0][1:]] == ["a sofa."] * 16


def test_a_local_model_never_describes_a_picture_twice(tmp_path, monkeypatch):
    batches = []

    def generate(self, pictures):
        batches.append(len(pictures))
        return [f"arafed wall {picture.max()}" for picture in pictures]

    monkeypatch.setenv("LED_CACHE", str(tmp_path))
    monkeypatch.setattr(_TransformersCaptioner, "_generate", generate)
    pictures = [np.full((4, 4, 3), shade, np.uint8) for shade in range(10)]
    load_captioner("some/model")(pictures[:8])
    assert load_captioner("some/model")(pictures) == [f"wall {shade}" for shade in range(10)]
    load_captioner("another/model")(pictures[:1])
    assert batches == [8, 2, 1]


def test_bad_photos_and_unused_options_are_refused_before_any_work(led, photos, tmp_path):
    command = "data", "import", "building", photos, "--out", tmp_path / "out"
    assert "--views has no effect" in led.refuses(*command, "--captioner", "none", "--views", 8)
    assert "--device has no effect" in led.refuses(*command, "--captioner", "none", "--device", "cpu")
    assert "device has no effect" in led.refuses(*command, "--captioner", "openai://seer", "--device", "cpu")
    with pytest.raises(InputError, match="one text per picture"):
        import_building(photos, tmp_path / "out", captioner=lambda pictures: "a room")
    phone = tmp_path / "my photos/phone.jpg"
    phone.write_bytes(phone.read_bytes()[:-40])
    assert "phone.jpg: not a whole picture" in led.refuses(*command)
    phone.unlink()
    assert "line 3: there is no photo" in led.refuses(*command) and not (tmp_path / "out").exists()


def test_a_users_panorama_is_never_overwritten(led, tmp_path):
    (tmp_path / "panoramas/flat").mkdir(parents=True)
    Image.new("RGB", (64, 32), "red").save(photo := tmp_path / "panoramas/flat/a.jpg")
    before, file = photo.read_bytes(), tmp_path / "flat.csv"
    command = "data", "import", "building", file, "--captioner", "none", "--overwrite", "--out", tmp_path
    file.write_text("id,x,y,photo,heading\na,0,0,panoramas/flat/a.jpg,0\nb,1,0,,\n")
    led(*command)
    file.write_text(file.read_text().replace("jpg,0", "jpg,90"))
    assert "which it also reads" in led.refuses(*command) and photo.read_bytes() == before


def test_extract_writes_captions_and_keeps_those_that_exist(led, tmp_path, monkeypatch):
    house, data = line_house(), tmp_path / "data"
    save_house(house, data)
    camera = SkyboxCamera(write_skyboxes(tmp_path, house), 32, 32)
    assert extract_captions([house], camera, colour_at_centre, data) == ["line"]
    command = "data", "extract", "--data", data, "--skyboxes", tmp_path, "--width", 32, "--height", 32
    with endpoint(monkeypatch, tmp_path / "cache", lambda body: "a wall"):
        for out in (data, tmp_path / "other"):
            led(*command, "--captioner", "openai://seer", "--views", 8, "--out", out)
    captions = load_houses(data)[0].captions[0]
    assert len(captions) == 24 and ("blue", 0, 0) in captions and ("red", pytest.approx(math.pi), 0) in captions
    assert (tmp_path / "other/observations_list/line.json").read_text().count("a wall") == 3 * 8


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--skyboxes", "s", "--captioner", "c", "--model", "m"], "--model has no effect"),
        (["--skyboxes", "s", "--views", "8"], "--views has no effect"),
        (["--camera", "my:Camera", "--width", "64"], "--width has no effect"),
        (["--skyboxes", "s", "--gpu", "-1"], "add --meshes"),
        (["--skyboxes", "s", "--panoramas", "p"], "give only one"),
        ([], "say where pictures come from"),
    ],
)
def test_extract_refuses_options_without_an_effect(led, tmp_path, options, cause):
    assert cause in led.refuses("data", "extract", *options, "--out", tmp_path)


@pytest.mark.parametrize("model", ["Salesforce/blip-image-captioning-large", "HuggingFaceTB/SmolVLM-256M-Instruct"])
def test_real_models_describe_a_photo(downloads, model):
    from matplotlib.cbook import get_sample_data

    portrait = np.asarray(Image.open(get_sample_data("grace_hopper.jpg", asfileobj=False)))
    (caption,) = load_captioner(model, "cpu")([portrait])
    assert any(word in caption for word in ("uniform", "military", "flag", "woman")) and "caption" not in caption
