"""Playing Locators over splits, and the figures that come of it."""
