"""What one does with the world and the agents: evaluate, train, replay, fetch data and benchmark."""
