"""Measures a language model at Tetris, made for copying: python scripts/play_text.py [MODULE:FUNCTION]

The function takes a prompt and returns the model's answer. Without one, a scripted player stands in.
"""

import argparse
import pkgutil
import re
import sys
from collections.abc import Callable
from typing import Any

import gymnasium as gym

from tetris_agents import evaluate
from tetris_env.wrappers import TextPlay


def lowest_drop(prompt: str) -> str:
    """Reads only the prompt, as a model would, and picks the move that lands lowest with the fewest gaps."""
    board = [row.split() for row in re.findall(r"(?m)^(?:[.#] )+[.#]$", prompt)]
    depths = [[*column, "#"].index("#") for column in zip(*board, strict=True)]
    costs = {}
    for rotation, picture in re.findall(r"(?m)^rotation (\d):.*\n((?:  .*\n)+)", prompt):
        columns = zip(*(row.split() for row in picture.splitlines()), strict=True)
        bottoms = ["".join(column).rindex("@") for column in columns]
        for x in range(len(depths) - len(bottoms) + 1):
            room = [depths[x + offset] - bottom for offset, bottom in enumerate(bottoms)]
            costs[rotation, x] = 3 * (sum(room) - len(room) * min(room)) - min(room)
    return "That one lands lowest.\nAnswer: rotation {}, column {}".format(*min(costs, key=costs.__getitem__))


def measure(answer: Callable[[str], str], games: int, max_pieces: int, verbose: bool = False) -> None:
    unreadable = []

    class Log(gym.Wrapper[str, str, str, str]):
        def step(self, action: str) -> Any:
            result = self.env.step(action)
            unreadable.append(result[4]["unreadable"])
            if verbose:
                print(f"The answer: {action!r}\n\n{result[0]}\n")
            return result

    result = evaluate(
        answer,
        games=games,
        actions="placements",
        max_pieces=max_pieces,
        env_kwargs={"rules": "basic"},
        wrappers=[TextPlay, Log],
    )
    print(f"{result.lines_mean:.1f} lines and {result.pieces_mean:.0f} pieces a game.")
    print(f"{sum(unreadable)} of {len(unreadable)} answers gave no legal move.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "answer", nargs="?", type=pkgutil.resolve_name, default=lowest_drop, metavar="FUNCTION"
    )
    parser.add_argument("--games", type=int, default=3)
    parser.add_argument("--max-pieces", type=int, default=100)
    parser.add_argument("--verbose", action="store_true", help="print each answer and the next prompt")
    sys.path.append("")  # So that the module can be in the working folder.
    measure(**vars(parser.parse_args()))
