"""`rival`: a beam search over moves, hold and the preview, guided by a small value network."""
