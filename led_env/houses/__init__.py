"""A house: its navigation graph, distances, floors and scenery."""
