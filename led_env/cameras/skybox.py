"""Views cut from Matterport's skyboxes."""

from pathlib import Path

from led_env.cameras.cube import CubeCamera
from led_env.errors import InputError
from led_env.houses.house import House


class SkyboxCamera(CubeCamera):
    """A Camera that reads `<folder>/<house>/matterport_skybox_images/`.

    A viewpoint has `<viewpoint>_skybox_small.jpg`, with six faces side by side, or else the six files
    `<viewpoint>_skybox{0..5}_sami.jpg`. The single file may also be an equirectangular panorama.

    Args:
        folder: The folder that has one subfolder per house.
        width: The width of each view, in pixels.
        height: Its height, in pixels.
        vfov: Its vertical field of view, in radians.
    """

    def files(self, house: House, node: int) -> list[Path]:
        stem = self.folder / house.id / "matterport_skybox_images" / f"{house.viewpoint_ids[node]}_skybox"
        for layout in (["_small"], [f"{face}_sami" for face in range(6)]):
            files = [Path(f"{stem}{ending}.jpg") for ending in layout]
            if all(file.is_file() for file in files):
                return files
        raise InputError(
            f"{stem}_small.jpg is missing, as is one of _skybox0_sami.jpg to _skybox5_sami.jpg; add either"
        )
