"""What a network can be trained on: each objective gives batches, a loss and held-out figures."""
