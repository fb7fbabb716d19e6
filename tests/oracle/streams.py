"""The three random streams of an episode, in unbounded Python integers."""

import numpy as np

WORD = 2**64
GOLDEN = 0x9E3779B97F4A7C15
PIECES, SPAWN, GARBAGE = range(3)
# A row for each last piece, and in it the chance of each next piece, in 32nds.
NES_ORDER = "TJZOSLI"
NES_CHANCES = ["1565555", "6155555", "5615555", "5552555", "5555255", "6555515", "5555651"]


def key_of(seed):
    return int(np.random.PCG64(np.random.SeedSequence(seed)).random_raw())


def mix(z):
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % WORD
    z = (z ^ z >> 27) * 0x94D049BB133111EB % WORD
    return z ^ z >> 31


class Stream:
    def __init__(self, key, episode, purpose):
        self.state = mix((key + GOLDEN * (3 * episode + purpose + 1)) % WORD)

    def draw(self, count):
        self.state = (self.state + GOLDEN) % WORD
        return (mix(self.state) >> 32) * count >> 32


def nes_weight(last, piece):
    if last is None:
        return 1
    if piece.custom:
        return 1 if piece.name == last else 5
    return int(NES_CHANCES[NES_ORDER.index(last)][NES_ORDER.index(piece.name)])


def deal(kinds, randomizer, stream, last):
    """Piece names, without end. `last` is the piece that came before them, if any did."""
    names = list(kinds)
    while True:
        if randomizer == "uniform":
            yield names[stream.draw(len(names))]
        elif randomizer == "nes":
            urn = [name for name in names for _ in range(nes_weight(last, kinds[name]))]
            yield (last := urn[stream.draw(len(urn))])
        else:
            left = list(names)
            while left:
                yield left.pop(stream.draw(len(left)))
