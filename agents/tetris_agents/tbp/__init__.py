"""The Tetris Bot Protocol (github.com/tetris-bot-protocol/tbp-spec), from both ends.

`server` makes one of our agents a bot, and `outside_bot` makes another program one of our agents.
"""

PREFIX = "tbp:"


def names_a_bot(name: object) -> bool:
    return isinstance(name, str) and name.lstrip().lower().startswith(PREFIX)
