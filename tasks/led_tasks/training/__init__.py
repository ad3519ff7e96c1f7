"""One trainer, the objectives that it minimises, and the recipes that put them together."""
