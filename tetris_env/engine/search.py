"""The kernels that a search needs: copying games, redrawing their futures, and hashing their positions."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetris_env.engine.game.spec import Spec
from tetris_env.engine.game.state import State, copy_game_and_script, has_piece
from tetris_env.engine.game.streams import mix, start_streams
from tetris_env.engine.jit.compiler import inlined, kernel
from tetris_env.engine.jit.records import Records

_KEPT, _TARGET, _SET_ASIDE = range(3)
_FIELD = 1024
"""More than any form, x, y or piece."""
_ODD = np.uint64(0xD1B54A32D192ED03)


@inlined
def _redraw(state: State, indices: NDArray[np.int64], rng_keys: NDArray[np.uint64]) -> None:
    for place in range(len(rng_keys)):
        game = state.games[indices[place]]
        game.rng_key = rng_keys[place]
        start_streams(game)


@kernel
def redraw_futures(state: State, indices: NDArray[np.int64], rng_keys: NDArray[np.uint64]) -> None:
    _redraw(state, indices, rng_keys)


@kernel
def copy_games(
    state: State,
    spare: State,
    marks: NDArray[np.uint8],
    sources: NDArray[np.int64],
    targets: NDArray[np.int64],
    rng_keys: NDArray[np.uint64],
) -> None:
    """A source that is also a target is first set aside in `spare`. `rng_keys` may be empty.

    `marks` has a 0 for each game.
    """
    for place in range(len(targets)):
        marks[targets[place]] = _TARGET
    for place in range(len(sources)):
        source = sources[place]
        if marks[source] == _TARGET:
            copy_game_and_script(state, source, spare, source)
            marks[source] = _SET_ASIDE
    for place in range(len(sources)):
        source = sources[place]
        copy_game_and_script(state if marks[source] == _KEPT else spare, source, state, targets[place])
    _redraw(state, targets, rng_keys)


@inlined
def _with_word(hashed: Any, word: Any) -> Any:
    return mix(np.add(hashed ^ np.uint64(word), _ODD))


@kernel
def hash_positions(specs: Records[Spec], state: State, out: NDArray[np.uint64]) -> None:
    for index in range(len(out)):
        game = state.games[index]
        place = (int(game.form) * _FIELD + int(game.x)) * _FIELD + int(game.y)
        piece = 1 + place if has_piece(game) else 0
        held = (int(game.held) + 1) * 4 + 2 * int(game.can_hold) + int(game.back_to_back)
        preview = 0
        for slot in range(specs[0].preview):
            preview = preview * 256 + int(game.queue[slot])
        hashed = _with_word(np.uint64(piece * 4 * _FIELD + held), 0)
        hashed = _with_word(_with_word(hashed, preview), game.combo)
        for word in range(state.filled.shape[1]):
            hashed = _with_word(hashed, state.filled[index, word])
        out[index] = hashed
