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
_SPIN_NAMES = {"none": "", "mini": ", mini T-spin", "full": ", T-spin"}
_ROOM_FOR_PROSE = 3_000
_LONGEST_MOVE = len("move 32767: column 255, row 543, mini T-spin\n")


def longest_prompt(game: Game) -> int:
    """A cell takes at most four characters, and a column in one of the nine lists at most six."""
    rules = game.rules
    length = _ROOM_FOR_PROSE + (4 * rules.width + 1) * (rules.rows + 2) + 9 * 6 * rules.width
    if game.actions == "moves":
        length += _LONGEST_MOVE * game.action_count("moves") + 4 * (rules.rows + 2)
    return length


def prompt(game: Game, problem: str = "") -> str:
    """`problem` is what was wrong with the last answer."""
    scene, actions = game.scene(), game.actions
    parts = [_rules(game.rules, actions), _board(scene, actions), _pieces(scene), problem]
    if scene.over:
        parts.append("The game is over.")
    elif scene.piece is None:  # It began from a snapshot of an entry delay.
        parts.append("The next piece has yet to appear. Any answer brings it.")
    else:
        parts.append(
            {"keys": _legal_keys, "placements": _legal_placements, "moves": _legal_moves}[actions](game)
        )
    return "\n\n".join(filter(None, parts))


def _rules(rules: Rules, actions: str) -> str:
    sentences = [
        f"You are playing Tetris on a board {rules.width} columns wide and {rules.height} rows high.",
        "A full row is removed. Remove as many rows as you can: you lose when the stack reaches the top.",
    ]
    if actions == "keys":
        sentences.append("Each answer presses one key. A hard drop locks the piece where it lands.")
        if rules.gravity_steps:
            sentences.append(f"The piece falls one row after every {_count(rules.gravity_steps, 'key')}.")
        if rules.teleport:
            sentences.append("A piece that is moved through one wall comes out at the other.")
    elif actions == "moves":
        sentences.append(
            "Each answer locks one piece. It may be slid or turned under other cells on its way."
        )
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


def _board(scene: Scene, actions: str) -> str:
    rules = scene.rules
    grid = [["#" if cell else "." for cell in row] for row in scene.cells.tolist()]
    legend = ". is empty, # is filled"
    if actions == "keys":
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
    lines = [" ".join(cell.rjust(size) for cell in row) for row in rows]
    if actions == "moves":
        legend += "; each row ends in its number"
        numbered = [index for index in range(len(lines) - 1, 0, -1) if "-" not in lines[index]]
        for height, index in enumerate(numbered):
            lines[index] += f" {height}"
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


def _legal_moves(game: Game) -> str:
    listed, placements = game.listed_moves().tolist(), game.placements("moves")
    by_rotation: dict[tuple[bool, int], list[Placement]] = {}
    for each in placements:
        by_rotation.setdefault((each.hold, listed[each.action][1] % 4), []).append(each)
    lines = ["Legal moves. Each gives the column of the piece's leftmost cell and the row of its lowest."]
    for (holds, rotation), members in sorted(by_rotation.items()):
        name = f"hold (brings {members[0].piece}), rotation" if holds else "rotation"
        lines += [f"{name} {rotation}:", *_picture(members[0].cells)]
        for each in members:
            _, _, column, row, _ = listed[each.action]
            lines.append(f"move {each.action}: column {column}, row {row}{_SPIN_NAMES[each.spin]}")
    example = f"move {placements[0].action}"
    return "\n".join([*lines, f'End your answer with the number of one move, as in "Answer: {example}".'])


def columns_in_words(placements: Iterable[Placement], width: int) -> str:
    """As in "columns 0 to 3, 6"."""
    columns = [each.action % width for each in placements]
    runs = [[x for _, x in run] for _, run in itertools.groupby(enumerate(columns), lambda p: p[1] - p[0])]
    spans = ", ".join(str(run[0]) if len(run) == 1 else f"{run[0]} to {run[-1]}" for run in runs)
    return f"column{'s' * (len(columns) > 1)} {spans}"


def _picture(cells: Shape) -> Sequence[str]:
    rows, columns = (range(min(axis), max(axis) + 1) for axis in zip(*cells, strict=True))
    return ["  " + " ".join("@" if (row, column) in cells else "." for column in columns) for row in rows]
