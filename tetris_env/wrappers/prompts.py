"""A game as a prompt: the rules in brief, the board, the pieces and the legal moves."""

import itertools
from collections.abc import Iterable, Sequence

from tetris_env.actions import Action, Placement
from tetris_env.game import Game
from tetris_env.rules import Rules
from tetris_env.rules.shapes import Shape
from tetris_env.scene import Scene

KEY_NAMES = {
    Action.NOOP: "wait",
    Action.LEFT: "left",
    Action.RIGHT: "right",
    Action.ROTATE_CW: "rotate clockwise",
    Action.ROTATE_CCW: "rotate counterclockwise",
    Action.SOFT_DROP: "soft drop",
    Action.HARD_DROP: "hard drop",
    Action.HOLD: "hold",
}
_ROOM_FOR_PROSE = 3_000


def longest_prompt(rules: Rules) -> int:
    """A cell takes at most four characters, and a column in one of the nine lists at most six."""
    return _ROOM_FOR_PROSE + (4 * rules.width + 1) * (rules.rows + 2) + 9 * 6 * rules.width


def prompt(game: Game, problem: str = "") -> str:
    """`problem` is what was wrong with the last answer."""
    scene, by_keys = game.scene(), game.actions == "keys"
    parts = [_rules(game.rules, by_keys), _board(scene, by_keys), _pieces(scene), problem]
    if scene.over:
        parts.append("The game is over.")
    else:
        parts.append(_legal_keys(game) if by_keys else _legal_placements(game))
    return "\n\n".join(filter(None, parts))


def _rules(rules: Rules, by_keys: bool) -> str:
    sentences = [
        f"You are playing Tetris on a board {rules.width} columns wide and {rules.height} rows high.",
        "A full row is removed. Remove as many rows as you can: you lose when the stack reaches the top.",
    ]
    if by_keys:
        sentences.append("Each answer presses one key. A hard drop locks the piece where it lands.")
        if rules.gravity_steps:
            sentences.append(f"The piece falls one row after every {_count(rules.gravity_steps, 'key')}.")
        if rules.teleport:
            sentences.append("A piece that is moved through one wall comes out at the other.")
    else:
        sentences.append("Each answer turns one piece and drops it straight down.")
    if rules.hold:
        sentences.append("Hold puts the piece aside, and brings the held one or else the next.")
    if rules.garbage_every:
        sentences.append(
            f"A row with one gap rises from the floor after every {_count(rules.garbage_every, 'piece')}."
        )
    return " ".join(sentences)


def _count(number: int, noun: str) -> str:
    return noun if number == 1 else f"{number} {noun}s"


def _board(scene: Scene, by_keys: bool) -> str:
    rules = scene.rules
    grid = [["#" if cell else "." for cell in row] for row in scene.cells.tolist()]
    legend = ". is empty, # is filled"
    if by_keys:
        legend += ", @ is your piece, + is where it would land"
        for cells, mark in ((scene.ghost, "+"), (scene.falling, "@")):
            for row, column in cells:
                grid[row][column] = mark
    hidden = list(itertools.dropwhile(lambda row: set(row) == {"."}, grid[: rules.hidden_rows]))
    if hidden:
        legend += ", - marks the top"
        hidden.append(["-"] * rules.width)
    size = len(str(rules.width - 1))
    rows = [map(str, range(rules.width)), *hidden, *grid[rules.hidden_rows :]]
    lines = (" ".join(cell.rjust(size) for cell in row) for row in rows)
    return "\n".join([f"The board, under its column numbers ({legend}):", *lines])


def _pieces(scene: Scene) -> str:
    names, lines = scene.rules.piece_names, []
    if scene.piece is not None:
        lines.append(f"Your piece: {names[scene.piece]}")
    if scene.queue:
        lines.append(f"Next: {' '.join(names[piece] for piece in scene.queue)}")
    if scene.rules.hold:
        lines.append(f"Held: {'nothing' if scene.hold is None else names[scene.hold]}")
    return "\n".join([*lines, f"Lines: {scene.lines}", f"Score: {scene.score}"])


def _legal_keys(game: Game) -> str:
    names = itertools.compress(KEY_NAMES.values(), game.action_masks())
    return f'Legal keys: {", ".join(names)}.\nEnd your answer with one key, as in "Answer: hard drop".'


def _legal_placements(game: Game) -> str:
    width, placements = game.rules.width, game.placements()
    lines = ["Legal moves. The column is that of the piece's leftmost cell."]
    for group, members in itertools.groupby(placements, lambda each: each.action // width):
        first, *_ = listed = list(members)
        name = f"hold (brings {first.piece}), rotation {group % 4}" if first.hold else f"rotation {group}"
        lines += [f"{name}: {columns_in_words(listed, width)}", *_picture(first.cells)]
    example = "rotation {}, column {}".format(*divmod(placements[0].action % (4 * width), width))
    example = f"hold, {example}" if placements[0].hold else example
    return "\n".join([*lines, f'End your answer with one move, as in "Answer: {example}".'])


def columns_in_words(placements: Iterable[Placement], width: int) -> str:
    """As in "columns 0 to 3, 6"."""
    columns = [each.action % width for each in placements]
    runs = [[x for _, x in run] for _, run in itertools.groupby(enumerate(columns), lambda p: p[1] - p[0])]
    spans = ", ".join(str(run[0]) if len(run) == 1 else f"{run[0]} to {run[-1]}" for run in runs)
    return f"column{'s' * (len(columns) > 1)} {spans}"


def _picture(cells: Shape) -> Sequence[str]:
    rows, columns = (range(min(axis), max(axis) + 1) for axis in zip(*cells, strict=True))
    return ["  " + " ".join("@" if (row, column) in cells else "." for column in columns) for row in rows]
