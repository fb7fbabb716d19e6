"""Setting agents up to play, for `evaluate`, `watch` and `BigTetris-Versus-v0`: wrapped, or in a match."""
