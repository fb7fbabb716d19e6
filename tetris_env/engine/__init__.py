"""The only implementation of the game: Numba kernels over a batch of games.

Code outside `tetris_env` imports `api` alone. Kernels check no bounds, so nothing unchecked may reach them.
Inside the engine a piece's place is (x, y): the column of its leftmost cell, and the height of its lowest
cell above the floor.
"""
