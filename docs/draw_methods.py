"""Draw the pictures of methods.md and own-algorithm.md: `python docs/draw_methods.py`."""

import io
from pathlib import Path

import gymnasium as gym
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from PIL import Image

from tetris_agents.networks.afterstate_view import AfterstateView, placements_of_slots
from tetris_env import Action
from tetris_env.rules.shapes import Shape

IMAGES = Path(__file__).parent / "images"
ROWS_SHOWN, PURPLE = 7, "#9B4DCA"
COLORS = ListedColormap(["#F2F4F7", "#98A2B3", "#D9BCEB", PURPLE])  # empty, locked, falling, landed
EXAMPLE_WEIGHTS = np.array([-1, 1, -1, -1, -4, -1, 0, 0, 0, 0]) / 4  # Dellacherie's, made less sure.
DROPS_SHOWN = 4


def draw_board(axes: Axes, board: np.ndarray, title: str, piece: Shape = ()) -> None:
    board = board.copy()
    for cell in piece:
        board[cell] = 3
    axes.pcolormesh(board[::-1][:ROWS_SHOWN], cmap=COLORS, vmin=0, vmax=3, edgecolor="white", linewidth=0.5)
    axes.set(title=title, xticks=[], yticks=[], aspect="equal", frame_on=False)


def key_policy() -> Figure:
    """The routes and their costs are those that `KeyPolicy` uses."""
    options = {"board": ["#.........", "#...##...#", "##.####.##"], "queue": "T", "position": (2, 17, 4)}
    env = gym.make("BigTetris-v0", rules="basic", obs_type="afterstates")
    observation, _ = env.reset(seed=0, options=options)
    board = gym.make("BigTetris-v0", rules="basic").reset(seed=0, options=options)[0]["board"]
    game, slots = env.unwrapped.game, len(observation["valid"])
    view = AfterstateView(slots, keys=True, hold=False)
    drops = view.drops({name: part[None] for name, part in observation.items()})
    shares = np.exp(drops.inputs[0] @ EXAMPLE_WEIGHTS + drops.offsets[0])
    shares, first_keys = shares / shares.sum(), drops.first_keys[0]
    slot_of = placements_of_slots(game, np.arange(slots, dtype=np.float32)).astype(int)
    likeliest = sorted(game.placements(), key=lambda each: -shares[slot_of[each.action]])

    figure = Figure(figsize=(10.5, 1.9), layout="constrained")
    first, *others, bars = figure.subplots(1, DROPS_SHOWN + 2, width_ratios=[1] * (DROPS_SHOWN + 1) + [1.1])
    draw_board(first, board, "the position")
    first.set_xlabel(f"the likeliest of\nits {len(likeliest)} drops:")
    for axes, drop in zip(others, likeliest, strict=False):
        slot = slot_of[drop.action]
        draw_board(axes, board, f"p = {shares[slot]:.2f}", drop.cells)
        axes.set_xlabel(f"first key:\n{Action(first_keys[slot]).name}")
    by_key = {Action(key).name: shares[first_keys == key].sum() for key in np.unique(first_keys)}
    bars.bar_label(bars.barh(list(by_key), list(by_key.values()), color=PURPLE), fmt=" %.2f")
    bars.set(title="p of each key", xticks=[], xlim=(0, 1), frame_on=False)
    return figure


def afterstates() -> Figure:
    names = ["lines", "holes", "bumpiness", "height_sum"]
    env = gym.make("BigTetris-Placement-v0", rules="basic").unwrapped
    options = {"board": ["##........", "###...####", "####.#####"], "queue": "T"}
    board = env.reset(seed=0, options=options)[0]["board"]
    placements = {each.action: each for each in env.placements()}

    figure = Figure(figsize=(7, 4), layout="constrained")
    for (above, below), action in zip(figure.subplots(2, 4).T, [23, 7, 3, 10], strict=True):
        draw_board(above, board, f"action {action}", placements[action].cells)
        draw_board(below, env.afterstate_boards()[action], "its afterstate")
        values = zip(names, env.afterstate_features(names)[action], strict=True)
        below.set_xlabel("\n".join(f"{name} = {value:.0f}" for name, value in values))
    return figure


if __name__ == "__main__":
    for name, figure in {"key-policy": key_policy(), "afterstate-dqn": afterstates()}.items():
        figure.savefig(picture := io.BytesIO(), dpi=90)
        Image.open(picture).convert("RGB").quantize(64).save(IMAGES / f"{name}.png", optimize=True)
