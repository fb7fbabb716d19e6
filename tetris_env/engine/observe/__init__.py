"""One file for each observation. Each routine fills one game's flat row of the output."""
