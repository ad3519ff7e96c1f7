"""LED-Bert, the paper's two-stream network."""
