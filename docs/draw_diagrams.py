"""Draw the diagrams of actions.md, observations.md and versus.md: `python docs/draw_diagrams.py`.

Every board, drop, mask and count in them comes from the engine.
"""

import io
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from numpy.typing import NDArray
from PIL import Image

from tetris_env import AFTERSTATE_FEATURES, Action, Game, Placement
from tetris_env.versus import Match

IMAGES = Path(__file__).parent / "images"
EMPTY, STACK, INK, FAINT = "#f0f1f4", "#9aa1ad", "#20242c", "#b9bec7"
BLUE, ORANGE, GREEN, PURPLE, RED = "#2f6fd0", "#e08a1e", "#23936b", "#9a55c4", "#d23b3b"

Cells = Iterable[Any]
"""(row, column) pairs."""


def fill(axes: Axes, cells: Cells, color: str) -> None:
    for row, column in cells:
        axes.add_patch(Rectangle((column - 0.5, row - 0.5), 1, 1, facecolor=color, edgecolor="white"))


def draw_board(axes: Axes, grid: NDArray[Any], rows: int, title: str = "") -> None:
    """The lowest rows of a grid."""
    height, width = grid.shape
    fill(axes, ((row, column) for row in range(height - rows, height) for column in range(width)), EMPTY)
    fill(axes, np.argwhere(grid), STACK)
    axes.set(xlim=(-0.6, width - 0.4), ylim=(height - 0.4, height - rows - 0.6), aspect="equal")
    axes.set(xticks=[], yticks=[], frame_on=False)
    axes.tick_params(length=0, labelsize=8)
    axes.set_title(title, fontsize=10)


def panels(rows: int, columns: int, width: float, height: float) -> tuple[Figure, list[Axes]]:
    figure = Figure((width, height), layout="constrained")
    return figure, list(figure.subplots(rows, columns, squeeze=False).flat)


def signed(numbers: Iterable[int]) -> list[str]:
    return [f"{number:+}".replace("-", "\N{MINUS SIGN}") if number else "0" for number in numbers]


def game_from(rules: str, board: list[str], queue: str) -> Game:
    game = Game(rules)
    game.reset(0, {"board": board, "queue": queue})
    return game


def placements() -> Figure:
    game = game_from("basic", ["#.......##", "##..#..###"], "T")
    drops, width = {each.action: each for each in game.placements()}, game.rules.width
    figure, boards = panels(1, 4, 9, 1.9)
    for axes, action in zip(boards, (4, 12, 24, 38), strict=True):
        orientation = action // width
        draw_board(axes, game.scene().cells, 6, f"Orientation {orientation}: action {action}")
        fill(axes, drops[action].cells, BLUE)
        actions = range(orientation * width, (orientation + 1) * width)
        axes.set_xticks(range(width), list(map(str, actions)))
        for label, each in zip(axes.get_xticklabels(), actions, strict=True):
            label.set_color(BLUE if each == action else INK if each in drops else FAINT)
            label.set_fontweight("bold" if each == action else "normal")
    return figure


def cleanest(game: Game, actions: str) -> Placement:
    """The lowest of the placements without a hold that leave the fewest holes."""
    holes = game.afterstate_features(["holes"], actions)[:, 0]
    listed = [each for each in game.placements(actions) if not each.hold]
    return min(listed, key=lambda each: (holes[each.action], -min(each.cells)[0]))


def moves() -> Figure:
    overhang = game_from("guideline", ["####......", "##........", "######.###"], "L")
    t_slot = game_from("guideline", ["####......", "###...####", "####.#####"], "T")
    examples = {
        "A straight drop": (overhang, "placements", BLUE),
        "A tuck: lower, then shift": (overhang, "moves", ORANGE),
        "A T-spin: lower, then turn": (t_slot, "moves", ORANGE),
    }
    figure, boards = panels(1, 3, 8, 1.8)
    for axes, (title, (game, actions, color)) in zip(boards, examples.items(), strict=True):
        draw_board(axes, game.scene().cells, 5, title)
        fill(axes, cleanest(game, actions).cells, color)
    return figure


def afterstate_features() -> Figure:
    game = game_from("basic", ["#.....#.#.", "##..#####.", "###.######", "#.###.####", "#.#######."], "J")
    lines = game.afterstate_features(["lines"])[:, 0]
    drop = max(game.placements(), key=lambda each: lines[each.action])
    values = dict(zip(AFTERSTATE_FEATURES, game.afterstate_features()[drop.action].tolist(), strict=True))
    filled = game.afterstate_boards()[drop.action].astype(bool)
    walled = np.pad(filled, ((0, 1), (1, 1)), constant_values=True)
    figure, (before, after, holes, wells, across, down) = panels(2, 3, 8.4, 5)

    def show(axes: Axes, *names: str, grid: NDArray[Any] = filled) -> None:
        draw_board(axes, grid, 6, "\n".join(f"{name} = {values[name]:g}" for name in names))

    show(before, "landing_height", "eroded_cells", grid=game.scene().cells)
    fill(before, drop.cells, BLUE)
    before.set_xlabel("The drop. The other five show its afterstate.", fontsize=8)

    show(after, "diversity")
    heights = np.maximum.accumulate(filled).sum(axis=0)
    after.set_xticks(np.arange(1, len(heights)) - 0.5, signed(np.diff(heights)))
    after.set_xlabel("The height differences, from left to right", fontsize=8)

    show(holes, "holes", "hole_depth", "rows_with_holes")
    is_hole = np.maximum.accumulate(filled) & ~filled
    fill(holes, np.argwhere(is_hole), RED)
    fill(holes, np.argwhere(np.maximum.accumulate(is_hole[::-1])[::-1] & filled), INK)
    holes.set_xlabel("Holes in red, the cells above them in black", fontsize=8)

    show(wells, "wells", "well_runs")
    for row, column in np.argwhere(~filled & walled[:-1, :-2] & walled[:-1, 2:]):
        fill(wells, [(row, column)], GREEN)
        depth = walled[row:, column + 1].argmax()
        wells.text(column, row, str(depth), color="white", ha="center", va="center", fontsize=9)
    wells.set_xlabel("Well cells, each with its depth", fontsize=8)

    show(across, "row_transitions")
    for row, column in np.argwhere(np.diff(walled[:-1], axis=1)):
        across.plot([column - 0.5] * 2, [row - 0.35, row + 0.35], color=PURPLE, linewidth=2.5)
    across.set_xlabel("Each empty row further up adds 2", fontsize=8)

    show(down, "column_transitions")
    for row, column in np.argwhere(np.diff(walled[:, 1:-1], axis=0)):
        down.plot([column - 0.35, column + 0.35], [row + 0.5] * 2, color=PURPLE, linewidth=2.5)
    return figure


def slots() -> Figure:
    env = gym.make("BigTetris-v0", obs_type="afterstates", gravity_steps=0).unwrapped
    start = {"board": ["##.#######...####..#"], "queue": "T", "position": (0, 32, 4)}
    valid = env.reset(options=start)[0]["valid"].reshape(4, -1)
    scene, reach = env.game.scene(), valid.shape[1] // 2
    figure = Figure((8.4, 4.6), layout="constrained")
    board, table = figure.subplots(2, 1, height_ratios=(9, 6))
    draw_board(board, scene.cells, 9)
    fill(board, scene.falling, INK)
    board.text(7, 32.5, "the falling piece", va="center", fontsize=9)
    draw_board(table, valid, 4)
    for turns, shift, color in ((0, 0, BLUE), (2, 6, ORANGE), (3, -5, GREEN)):
        env.reset(options=start)
        for key in [Action.ROTATE_CW] * turns + [Action.RIGHT if shift > 0 else Action.LEFT] * abs(shift):
            env.step(key)
        fill(board, env.game.scene().ghost, color)
        fill(table, [(turns, reach + shift)], color)
    for slot, (row, column) in enumerate(np.ndindex(valid.shape)):
        color = "white" if valid[row, column] else FAINT
        table.text(column, row, str(slot), color=color, ha="center", va="center", fontsize=9)
    table.set_xticks(range(2 * reach + 1), signed(range(-reach, reach + 1)))
    table.set(
        yticks=range(4), ylabel="Clockwise turns", xlabel="Shift: columns to the right, after the turns"
    )
    return figure


def garbage_exchange() -> Figure:
    match = Match("guideline", "placements")
    first = {"board": ["#####....."] + ["#########."] * 4, "queue": "IOOT"}
    second = {"board": ["###......."] + ["########.."] * 2, "queue": "OOOT"}
    match.reset(0, {"player_0": first, "player_1": second})
    figure, boards = panels(2, 4, 9, 4.3)
    for turn, actions in enumerate([(19, 0), (0, 8), (2, 4), None]):
        for seat, game in enumerate(match.games):
            axes, floor = boards[4 * seat + turn], game.rules.rows - 1
            draw_board(axes, game.scene().cells, 8)
            axes.set_xlim(left=-1.6)
            fill(axes, [(floor - row, -1) for row in range(game.pending)], RED)
            note = f"{game.pending} pending"
            if actions:
                drop: Placement = game.decode(actions[seat], "placements")
                fill(axes, drop.cells, BLUE)
                lines, attack = game.afterstate_features(["lines", "attack"])[drop.action]
                note += f"\nclears {lines:g}, attack {attack:g}"
            axes.set_xlabel(note, fontsize=9)
            axes.set_ylabel("" if turn else f"player_{seat}")
        boards[turn].set_title(f"Turn {turn + 1}" if actions else "After turn 3", fontsize=10)
        if actions:
            match.play(*actions)
    return figure


def save(figure: Figure, name: str) -> None:
    drawn = io.BytesIO()
    figure.savefig(drawn, dpi=100, bbox_inches="tight")
    Image.open(drawn).convert("RGB").quantize(64, dither=Image.Dither.NONE).save(IMAGES / name, optimize=True)


if __name__ == "__main__":
    for draw in (placements, moves, afterstate_features, slots, garbage_exchange):
        save(draw(), f"{draw.__name__.replace('_', '-')}.png")
