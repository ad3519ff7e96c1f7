"""Node features. Whatever made them, a node is a set of regions: a vector and 11 numbers of geometry each."""

from led_agents.features.regions import FeatureKind, FeatureSource, Panorama, Regions
from led_agents.features.store import FeatureStore

__all__ = ["FeatureKind", "FeatureSource", "FeatureStore", "Panorama", "Regions"]
