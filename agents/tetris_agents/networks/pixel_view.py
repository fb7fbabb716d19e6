"""The "pixels" observation, cut up for a scoring network.

Each column gets a patch of the cells around its top. The falling piece is cut out of the image and turned
four ways. A drop is one of those shapes in one column, and the network scores it from the two.
"""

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
# Green alone tells the cells apart. These are its levels in the observation's fixed colours.
_GREEN = 1
_WALL, _LOCKED, _FALLING = 0x40, 0x80, 0xFF

# A column's patch reaches this far above and below its top, and from one column left of it.
ABOVE, BELOW, PATCH_COLUMNS = 4, 5, 6
PATCH_ROWS = ABOVE + BELOW
# After the patch: the mean of each of its rows across the grid, the column's height above the mean, and 1.
ROW_MEANS = PATCH_ROWS * PATCH_COLUMNS
HEIGHT, CONSTANT = ROW_MEANS + PATCH_ROWS, ROW_MEANS + PATCH_ROWS + 1

# A shape is shown on a grid, with the lowest cell of its leftmost column in the middle row.
SHAPE_SIZE = (2 * MAX_SIDE - 1) * MAX_SIDE

# A route is the kind of way from the piece to a drop, for which the network learns the first key. Its number
# is 9 * clockwise turns + 3 * direction (left, none, right) + nearby wall (none, left, right).
ROUTE_COUNT = 4 * 3 * 3 + 1
_NO_PIECE = ROUTE_COUNT - 1  # the route during an entry delay
_NEAR_WALL = 2  # columns; a wall this close may stop a turn


def has_arrived(routes: Integers) -> NDArray[np.bool_]:
    """Whether a route has neither turns nor a direction."""
    arrived: NDArray[np.bool_] = routes // 3 == 1
    return arrived


class PixelView:
    """From the rules it takes only where the grid is in the image.

    Which shapes fit which patches, and which key leads towards a drop, is for the network to learn.
    """

    input_size = summary_size = CONSTANT + 1
    output_size = 32

    def __init__(self, rules: Rules) -> None:
        self._rows, self._width = rules.rows, rules.width
        space: Any = TetrisEnv(rules, actions="keys", obs_type="pixels").observation_space
        self.image_shape: tuple[int, ...] = space.shape
        # The pixels along a cell's side. The image is as high as the grid, or as a preview box.
        self._scale = self.image_shape[0] // max(rules.rows, MAX_SIDE + 1)

    def check(self, observations: Observations) -> None:
        """Look for the wall beside the grid: other colours, or another width, would hide it."""
        image = _channels_last(observations[IMAGE])[0]
        wall = image[0, self._width * self._scale - 1 : (self._width + 1) * self._scale, _GREEN]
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
    """Around the falling piece. Its width is 0 if there is none."""

    left: int
    bottom: int
    width: int
    height: int


@kernel
def _read_images(
    images: Bytes, scale: int, stacks: Bytes, shapes: Integers, offsets: Floats, routes: Integers
) -> None:
    """Read one pixel of each cell, and write each game's stack, shapes, offsets and routes."""
    for game in range(len(images)):
        box = _split_cells(images[game], scale, stacks[game])
        first = _cut_out(images[game], scale, box, shapes[game])
        _write_routes(box, first, shapes[game], offsets[game], routes[game])


@inlined
def _split_cells(image: Bytes, scale: int, stack: Bytes) -> _Box:
    """Write the locked cells to `stack`, and return the box around the falling ones."""
    rows, width = stack.shape
    left, right, top, bottom = width, -1, rows, -1
    for row in range(rows):
        line, levels = image[row * scale], 0
        for x in range(width):
            stack[row, x] = line[x * scale, _GREEN] == _LOCKED
            levels |= line[x * scale, _GREEN]
        if levels == _FALLING:  # Few rows have any of the piece.
            for x in range(width):
                if line[x * scale, _GREEN] == _FALLING:
                    left, right, top, bottom = min(left, x), max(right, x), min(top, row), row
    if bottom < 0:
        return _Box(as_int64(0), as_int64(0), as_int64(0), as_int64(0))
    return _Box(left, bottom, min(right - left + 1, MAX_SIDE), min(bottom - top + 1, MAX_SIDE))


@inlined
def _cut_out(image: Bytes, scale: int, box: _Box, shapes: Integers) -> int:
    """Write the piece in four clockwise turns, each as a bit for each cell, from the bottom left.

    The smallest number comes first, so that turning the piece leaves the list as it is. Return how many turns
    that first shape is from the piece.
    """
    for y in range(box.height):
        for x in range(box.width):
            if image[(box.bottom - y) * scale, (box.left + x) * scale, _GREEN] == _FALLING:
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
    for index in range(4):
        turns = (first + index) % distinct
        places = width + 1 - (box.height if turns % 2 else box.width) if index < distinct else 0
        for x in range(width):
            away = x - box.left
            cost = PRESS_COST * (min(turns, 4 - turns) + abs(away))
            offsets[index * width + x] = -cost if x < places else INVALID_SCORE
            route = 9 * turns + 3 * (1 + max(-1, min(away, 1))) + wall
            routes[index * width + x] = route if box.width else _NO_PIECE


@kernel
def _write_shapes(shapes: Integers, out: Floats) -> None:
    """A patch is aligned with its column's top, so a shape is aligned by the cell that would rest there."""
    for game in range(len(shapes)):
        for index in range(4):
            shape, lowest = shapes[game, index], 0
            while lowest < MAX_SIDE - 1 and not shape >> (MAX_SIDE * lowest) & 1:
                lowest += 1
            start = MAX_SIDE * (MAX_SIDE - 1 - lowest)
            for cell in range(MAX_SIDE * MAX_SIDE):
                out[game, index, start + cell] = shape >> cell & 1


@kernel
def _write_patches(stacks: Bytes, counts: Integers, out: Floats) -> None:
    """A cell's input is 1 if it is filled, less what it would be if the stack were level with the column.

    Walls and the floor count as filled.
    """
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
