"""The options that say where first-person pictures come from."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

from click import IntRange, option

if TYPE_CHECKING:
    from led_env.cameras import Camera


@dataclass(frozen=True)
class CameraOptions:
    skyboxes: Path | None = None
    panoramas: Path | None = None
    meshes: Path | None = None
    camera: str | None = None
    gpu: int | None = None

    def __post_init__(self) -> None:
        from led_env import InputError

        if len(self.given) > 1:
            raise InputError(f"{' and '.join(self.given)} each say where pictures come from; give only one")
        if self.gpu is not None and not self.meshes:
            raise InputError("--gpu chooses the device that renders --meshes; add --meshes, or leave it out")

    @property
    def given(self) -> list[str]:
        """The options that name a source of pictures. It is empty if there is to be no camera."""
        return [f"--{name}" for name in ("skyboxes", "panoramas", "meshes", "camera") if getattr(self, name)]

    def open(self, **lens: Any) -> "Camera | None":
        """The camera, with `width`, `height` and `vfov` from `lens`. A user's own camera chooses those itself."""
        from led_agents.importing import import_object
        from led_env.cameras import EquirectangularCamera, HabitatCamera, SkyboxCamera

        if self.skyboxes:
            return SkyboxCamera(self.skyboxes, **lens)
        if self.panoramas:
            return EquirectangularCamera(self.panoramas, **lens)
        if self.meshes:
            return HabitatCamera(self.meshes, gpu=self.gpu or 0, **lens)
        return import_object(self.camera)() if self.camera else None


def camera_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options to a command, which receives them as one argument, `cameras: CameraOptions`."""

    @option("--skyboxes", type=Path, metavar="FOLDER", help="Pictures from <house>/matterport_skybox_images/.")
    @option("--panoramas", type=Path, metavar="FOLDER", help="Pictures from equirectangular <house>/<viewpoint>.jpg.")
    @option("--meshes", type=Path, metavar="FOLDER", help="Pictures from <house>/<house>.glb, with habitat-sim.")
    @option("--camera", metavar="MODULE:CLASS", help="Pictures from a Camera of your own.")
    @option("--gpu", type=IntRange(min=-1), help="The CUDA device that renders --meshes (0 by default); -1 for none.")
    @wraps(command)
    def with_cameras(**given: Any) -> None:
        cameras = CameraOptions(**{field.name: given.pop(field.name) for field in fields(CameraOptions)})
        command(cameras=cameras, **given)

    return with_cameras
