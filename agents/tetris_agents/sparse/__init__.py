"""Networks whose inputs are codes, each of which picks a row of a table."""
