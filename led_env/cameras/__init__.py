"""Cameras: first-person pictures from the nodes of a house."""

from led_env.cameras.camera import PANORAMA, Camera, look_around, render_many
from led_env.cameras.equirectangular import EquirectangularCamera
from led_env.cameras.habitat import HabitatCamera
from led_env.cameras.skybox import SkyboxCamera

__all__ = ["PANORAMA", "Camera", "EquirectangularCamera", "HabitatCamera", "SkyboxCamera", "look_around", "render_many"]
