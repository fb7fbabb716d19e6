"""The agent for NES Tetris: a value network of afterstates, a search with the preview, and training games."""
