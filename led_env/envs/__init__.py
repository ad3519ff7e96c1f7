"""The Gymnasium environments. Make them by id, with `gymnasium.make`."""
