"""A building of the user's own, from a spreadsheet or a graph file to a data folder."""

from led_tasks.data.building.importing import import_building

__all__ = ["import_building"]
