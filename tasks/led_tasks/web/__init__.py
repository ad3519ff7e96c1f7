"""What the report, the replay page and `led serve` share: the page, its scripts, and the data that they read."""
