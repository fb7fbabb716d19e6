"""Compiling with Numba: decorators, records, vector lanes and the cache. It knows no rule of the game."""
