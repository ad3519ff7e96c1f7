"""The game: its rules, and the state of a live game."""
