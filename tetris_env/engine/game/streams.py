"""Random streams: SplitMix64, so that a seed gives the same game on every NumPy and every machine.

Pieces, spawns and garbage each have a stream, which keeps the piece sequence independent of play.
The arithmetic goes through ufuncs, which wrap without a warning when the JIT is off.
"""

from typing import Any

import numpy as np

from tetris_env.engine.game.state import GameState
from tetris_env.engine.jit.compiler import inlined

PIECES, SPAWNS, GARBAGE_GAPS = range(3)

_STEP = np.uint64(0x9E3779B97F4A7C15)
_FIRST, _SECOND = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)


@inlined
def mix(z: Any) -> Any:
    """Scramble 64 bits, one to one."""
    z = np.multiply(z ^ (z >> np.uint64(30)), _FIRST)
    z = np.multiply(z ^ (z >> np.uint64(27)), _SECOND)
    return z ^ (z >> np.uint64(31))


@inlined
def start_streams(game: GameState) -> None:
    """Derive the streams from the game's `rng_key` and episode number alone."""
    for stream in range(3):
        steps = np.uint64(3 * game.episode + stream + 1)
        game.streams[stream] = mix(np.add(game.rng_key, np.multiply(steps, _STEP)))


@inlined
def _below(state: Any, choices: int) -> Any:
    return (np.int64(mix(state) >> np.uint64(32)) * choices) >> 32


@inlined
def draw(game: GameState, stream: int, choices: int) -> Any:
    """Return a uniform whole number below `choices`."""
    state = np.add(game.streams[stream], _STEP)
    game.streams[stream] = state
    return _below(state, choices)


@inlined
def draw_start(game: GameState, choices: int) -> Any:
    """Choose how the next episode begins. It takes nothing from the streams, and play does not affect it."""
    return _below(np.add(mix(game.rng_key), np.multiply(np.uint64(game.episode + 2), _STEP)), choices)


@inlined
def draw_for_turn(game: GameState, choices: int) -> Any:
    """A draw for the game's player. It takes nothing from the streams, and changes only with a lock."""
    of_the_episode = mix(np.add(mix(~game.rng_key), np.multiply(np.uint64(game.episode), _STEP)))
    return _below(np.add(of_the_episode, np.multiply(np.uint64(game.pieces), _STEP)), choices)
