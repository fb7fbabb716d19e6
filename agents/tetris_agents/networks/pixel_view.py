"""The "pixels" observation as patches along the top of the stack, and the falling piece in four turns."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetris_agents.networks.scorer_inputs import (
    INVALID_SCORE,
    PRESS_COST,
    Floats,
    Observations,
    Routes,
    ScorerInputs,
)
from tetris_env import Rules
from tetris_env.engine.api import as_int64, inlined, kernel
from tetris_env.env import TetrisEnv
from tetris_env.rules.piece_sets import MAX_SIDE

Bytes = NDArray[np.uint8]
Integers = NDArray[np.int64]

IMAGE = "image"  # the image's name, where a view takes observations as a dict
GREEN, GREY, WHITE = 1, 0x80, 0xFF  # the channel that is read, and its two levels above black in the grid
_WALL = 0x40

# A column's patch reaches this far above and below its top, and from one column left of it.
ABOVE, BELOW, PATCH_COLUMNS = 4, 5, 6
PATCH_ROWS = ABOVE + BELOW
# After the patch: the mean of each of its rows across the grid, the column's height above the mean, and 1.
ROW_MEANS = PATCH_ROWS * PATCH_COLUMNS
HEIGHT, CONSTANT = ROW_MEANS + PATCH_ROWS, ROW_MEANS + PATCH_ROWS + 1

SHAPE_SIZE = (2 * MAX_SIDE - 1) * MAX_SIDE
_NEAR_WALL = 2  # columns; a wall this close may stop a turn
# A route is a number of turns, a direction and the wall that the piece is near. The last is for no piece.
ROUTE_COUNT = 4 * 3 * 3 + 1


def has_arrived(routes: Integers) -> NDArray[np.bool_]:
    """Whether a route has neither turns nor a direction."""
    arrived: NDArray[np.bool_] = routes // 3 == 1
    return arrived


class PixelView:
    """Each column is a site. A drop is a column and a turn of the picture of the falling piece.

    Of the rules it takes only where the grid is in the image. Which shapes fit which patches, and which key
    leads towards a drop, is for the network to learn.
    """

    input_size = summary_size = CONSTANT + 1
    output_size = 32

    def __init__(self, rules: Rules) -> None:
        self._rows, self._width = rules.rows, rules.width
        space: Any = TetrisEnv(rules, actions="keys", obs_type="pixels").observation_space
        self.image_shape: tuple[int, ...] = space.shape
        self._scale = self.image_shape[0] // max(rules.rows, MAX_SIDE + 1)  # No image is lower than a box.

    def check(self, observations: Observations) -> None:
        """The wall beside the grid shows a change of colours, and the rules of another width."""
        image = _channels_last(observations[IMAGE])[0]
        wall = image[0, self._width * self._scale - 1 : (self._width + 1) * self._scale, GREEN]
        if wall[0] == _WALL or (wall[1:] != _WALL).any():
            raise ValueError(
                f"KeyPolicy finds no wall beside a grid of width {self._width} in these images. Give it the "
                'rules, as in policy_kwargs={"rules": env.rules}, and no wrapper that changes the pixels.'
            )

    def drops(self, observations: Observations) -> ScorerInputs:
        """Arrange a batch of observations."""
        offsets, routes, (stacks, shapes) = self.routes(observations)
        games, rows, width = stacks.shape
        inputs = np.empty((games, width, self.input_size), np.float32)
        _write_patches(stacks, np.empty((2, max(rows, width)), np.int64), inputs)
        cells = np.zeros((games, 4, SHAPE_SIZE), np.float32)
        _write_shapes(shapes, cells)
        return ScorerInputs(inputs, None, offsets, routes, shapes=cells)

    def summary(self, drops: ScorerInputs) -> Floats:
        """The mean column's inputs."""
        summary: Floats = np.full(self._width, 1 / self._width, np.float32) @ drops.inputs
        return summary

    def routes(self, observations: Observations) -> Routes:
        images = _channels_last(observations[IMAGE])
        if images.shape[1:] != self.image_shape:
            raise ValueError(f"Expected images of the shape {self.image_shape}; got {images.shape[1:]}.")
        games, drops = len(images), 4 * self._width
        stacks, shapes = np.empty((games, self._rows, self._width), np.uint8), np.zeros((games, 4), np.int64)
        offsets, routes = np.empty((games, drops), np.float32), np.empty((games, drops), np.int64)
        _read_images(np.ascontiguousarray(images, np.uint8), self._scale, stacks, shapes, offsets, routes)
        return Routes(offsets, routes, (stacks, shapes))


def _channels_last(images: NDArray[Any]) -> NDArray[Any]:
    """SB3 puts them first."""
    return images if images.shape[-1] == 3 else images.transpose(0, 2, 3, 1)


class _Box(NamedTuple):
    """Around the white cells. Its width is 0 if there are none."""

    left: int
    bottom: int
    width: int
    height: int


@kernel
def _read_images(
    images: Bytes, scale: int, stacks: Bytes, shapes: Integers, offsets: Floats, routes: Integers
) -> None:
    """Take one pixel of each cell. The grey ones are the stack; the white ones are cut out and turned."""
    for game in range(len(images)):
        box = _split_cells(images[game], scale, stacks[game])
        first = _cut_out(images[game], scale, box, shapes[game])
        _write_routes(box, first, shapes[game], offsets[game], routes[game])


@inlined
def _split_cells(image: Bytes, scale: int, stack: Bytes) -> _Box:
    rows, width = stack.shape
    left, right, top, bottom = width, -1, rows, -1
    for row in range(rows):
        line, levels = image[row * scale], 0
        for x in range(width):
            stack[row, x] = line[x * scale, GREEN] == GREY
            levels |= line[x * scale, GREEN]
        if levels == WHITE:
            for x in range(width):
                if line[x * scale, GREEN] == WHITE:
                    left, right, top, bottom = min(left, x), max(right, x), min(top, row), row
    if bottom < 0:
        return _Box(as_int64(0), as_int64(0), as_int64(0), as_int64(0))
    return _Box(left, bottom, min(right - left + 1, MAX_SIDE), min(bottom - top + 1, MAX_SIDE))


@inlined
def _cut_out(image: Bytes, scale: int, box: _Box, shapes: Integers) -> int:
    """Write four clockwise turns, each with a bit for each cell from the bottom left.

    They start at the least, so that turning the piece does not change them. Return the turns to that one.
    """
    for y in range(box.height):
        for x in range(box.width):
            if image[(box.bottom - y) * scale, (box.left + x) * scale, GREEN] == WHITE:
                from_right, from_top = box.width - 1 - x, box.height - 1 - y
                shapes[0] |= 1 << (MAX_SIDE * y + x)
                shapes[1] |= 1 << (MAX_SIDE * from_right + y)
                shapes[2] |= 1 << (MAX_SIDE * from_top + from_right)
                shapes[3] |= 1 << (MAX_SIDE * x + from_top)
    first = 0
    while shapes[0] > min(shapes[1], shapes[2], shapes[3]):
        shapes[0], shapes[1], shapes[2], shapes[3] = shapes[1], shapes[2], shapes[3], shapes[0]
        first += 1
    return first


@inlined
def _write_routes(box: _Box, first: int, shapes: Integers, offsets: Floats, routes: Integers) -> None:
    """A drop is not offered if it repeats a shape, or would stick out of the grid."""
    width = len(offsets) // 4
    distinct = 1 if shapes[1] == shapes[0] else 2 if shapes[2] == shapes[0] else 4
    wall = 1 if box.left < _NEAR_WALL else 2 if box.left + box.width > width - _NEAR_WALL else 0
    for row in range(4):
        turns = (first + row) % distinct
        places = width + 1 - (box.height if turns % 2 else box.width) if row < distinct else 0
        for x in range(width):
            away = x - box.left
            cost = PRESS_COST * (min(turns, 4 - turns) + abs(away))
            offsets[row * width + x] = -cost if x < places else INVALID_SCORE
            route = 9 * turns + 3 * (1 + max(-1, min(away, 1))) + wall
            routes[row * width + x] = route if box.width else ROUTE_COUNT - 1


@kernel
def _write_shapes(shapes: Integers, out: Floats) -> None:
    """As a patch is placed by its column's top, a shape is by the lowest cell of its leftmost column."""
    for game in range(len(shapes)):
        for row in range(4):
            shape, start = shapes[game, row], MAX_SIDE * (MAX_SIDE - 1)
            while start > 0 and not shape >> (MAX_SIDE * (MAX_SIDE - 1) - start) & 1:
                start -= MAX_SIDE
            for cell in range(MAX_SIDE * MAX_SIDE):
                out[game, row, start + cell] = shape >> cell & 1


@kernel
def _write_patches(stacks: Bytes, counts: Integers, out: Floats) -> None:
    """A cell is its difference from flat ground at the column's top. Walls and the floor count as filled."""
    games, rows, width = stacks.shape
    heights, row_cells = counts[0, :width], counts[1]
    for game in range(games):
        counts[:] = 0
        for row in range(rows):
            count = 0
            for x in range(width):
                count += stacks[game, row, x]
                heights[x] = max(heights[x], stacks[game, row, x] * (rows - row))
            row_cells[row] = count
        mean_height = heights.sum() / width
        for x in range(width):
            inputs = out[game, x]
            for down in range(PATCH_ROWS):
                row, flat = rows - heights[x] - ABOVE + down, int(down >= ABOVE)
                for right in range(PATCH_COLUMNS):
                    column, cell = x + right - 1, 1
                    if row < rows and 0 <= column < width:
                        cell = int(stacks[game, row, column]) if row >= 0 else 0
                    inputs[down * PATCH_COLUMNS + right] = cell - flat
                inputs[ROW_MEANS + down] = (row_cells[row] / width if 0 <= row < rows else row >= rows) - flat
            inputs[HEIGHT], inputs[CONSTANT] = (heights[x] - mean_height) / 4, 1
