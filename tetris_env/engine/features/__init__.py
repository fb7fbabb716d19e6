"""The features of a board, and of the board that each drop leaves."""
