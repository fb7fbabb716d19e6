"""What the window shows: the boards with their sidebar, and a card over them while the game stands still."""
