"""`led serve`: locate, and play either role of the live game, in a browser."""

VIEWS = ("locate", "locator", "observer")
