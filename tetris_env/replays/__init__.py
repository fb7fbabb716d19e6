"""Recorded games: their file format, and their steps as transitions."""
