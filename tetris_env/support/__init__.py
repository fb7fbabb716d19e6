"""Plumbing that knows nothing of the game: checks, files, memory, seeds and optional dependencies."""
