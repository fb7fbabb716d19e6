"""Environments set up from pictures, and read back as pictures: "." empty, "#" locked, "o" falling."""

import gymnasium as gym

import tetris_env

KEYS, PLACEMENTS, MOVES = "BigTetris-v0", "BigTetris-Placement-v0", "BigTetris-Moves-v0"
FRAMES = "BigTetris-Frames-v0"
IDS = [KEYS, PLACEMENTS, MOVES, FRAMES]
OBS_TYPES = ["board", "features", "afterstates", "pixels"]
PRESETS = list(tetris_env.PRESETS)

# Nothing happens but what the test does.
STILL = {"rules": "research", "hidden_rows": 0, "top_out": "block_out", "gravity_steps": 0}


def bare(env_id=KEYS, **keywords):
    """An environment without Gymnasium's wrappers."""
    return gym.make(env_id, **keywords).unwrapped


def frames(strip):
    """Split pictures that stand side by side."""
    return [list(frame) for frame in zip(*(line.split() for line in strip.strip().splitlines()), strict=True)]


def drawn(board):
    return ["".join(".#o"[int(cell)] for cell in row) for row in board]


def cells_of(rows, mark="o"):
    return {(r, c) for r, row in enumerate(rows) for c, cell in enumerate(row) if cell == mark}


def shown(env):
    return drawn(env.game.observe("board")["board"])


def staged(rows, queue, orientation=0, env_id=KEYS, **keywords):
    """An environment whose whole grid is the picture. The first letter of `queue` is the falling piece."""
    keywords = STILL | keywords
    env = bare(env_id, width=len(rows[0]), height=len(rows) - keywords["hidden_rows"], **keywords)
    options = {"board": [row.replace("o", ".") for row in rows], "queue": queue}
    if falling := cells_of(rows):
        options["position"] = (orientation, *(min(axis) for axis in zip(*falling, strict=True)))
    observation, _ = env.reset(seed=0, options=options)
    if falling:
        assert drawn(observation["board"]) == rows, "the picture does not show that piece and orientation"
    return env


def check_strip(strip, actions, queue, orientation=0, **keywords):
    """Start from the first picture, and expect the next after each action."""
    first, *later = frames(strip)
    env = staged(first, queue, orientation, **keywords)
    for number, (action, expected) in enumerate(zip(actions, later, strict=True), start=1):
        found = drawn(env.step(action)[0]["board"])
        assert found == expected, f"after step {number}:\n" + "\n".join(found)
    return env
