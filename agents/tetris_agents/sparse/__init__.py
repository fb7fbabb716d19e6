"""A first layer whose inputs are codes, each of which picks a row of a table. `rival` and `nes` share it."""
