"""The rules of the game: the board, the pieces, keys, drops, locks and garbage."""
