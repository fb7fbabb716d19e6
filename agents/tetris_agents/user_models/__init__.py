"""Playing a user's own model: anything with SB3's `predict`."""
