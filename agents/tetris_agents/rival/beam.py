"""The nodes of one depth of the search: the best so far, without most repeated positions."""

from typing import Annotated

from tetris_env.engine.api import (
    Float64,
    Float64s,
    Int32,
    Int32s,
    Int64,
    Int64s,
    Record,
    Sketch,
    inlined,
    lanes,
    routine,
)

MAX_WIDTH = 1 << 15
_SEEN = 1 << 14


class Node(Record):
    sketch: Sketch
    sent: Float64  # the discounted attack and spin bonuses since the root
    value: Float64  # that, and the discounted value of the position
    last_sent: Int32  # by the move that led here
    held: Int32
    dealt: Int32  # how many of the known pieces have been locked or held
    action: Int32  # that of the root, which led here
    parent: Int32  # its slot at the depth before
    move: Int32  # packed


class Beam(Record):
    """A heap of the slots in which nodes are kept, with the worst on top."""

    count: Int64
    width: Int64
    stamp: Int64  # tells this depth's entries in `seen` from older ones
    values: Annotated[Float64s, MAX_WIDTH]
    slots: Annotated[Int32s, MAX_WIDTH]
    seen: Annotated[Int64s, _SEEN]


@inlined
def begin_depth(beam: Beam, width: int) -> None:
    beam.count, beam.width = 0, width
    beam.stamp = (beam.stamp + 1) % 2**30


@inlined
def is_repeat(beam: Beam, node: Node) -> bool:
    """Whether another order of moves has led to this node. It goes by a hash, and may miss some."""
    sketch = node.sketch
    mixed = (lanes.load(sketch.columns, 0) + 0x1234567) * (lanes.lane_numbers() * 0x3C6EF372 + 0x2545F491)
    mixed = (mixed ^ lanes.shift_right(mixed, 15)) * 0x2C1B3C6D
    board = int(lanes.total(mixed ^ lanes.shift_right(mixed, 13)))
    rest = int(node.held) + 8 * int(sketch.back_to_back) + 16 * int(sketch.combo & 63)
    rest += int(sketch.pending & 63) << 10 | int(node.sent) << 16
    key = board + rest * 0x632BE5AB & 0xFFFFFFFF
    entry, at = beam.stamp << 32 | key, (key ^ key >> 16) % _SEEN
    found = beam.seen[at] == entry
    beam.seen[at] = entry
    return bool(found)


@inlined
def has_room_for(beam: Beam, value: float) -> bool:
    return bool(beam.count < beam.width or value > beam.values[0])


@routine
def add(beam: Beam, value: float) -> int:
    """Return the slot for a node that there is room for: a new one, or the worst one's."""
    if beam.count == beam.width:
        slot = int(beam.slots[0])
        _sift_down(beam, value, slot, beam.count)
        return slot
    slot = at = beam.count
    beam.count += 1
    while at and beam.values[(at - 1) // 2] > value:
        beam.values[at], beam.slots[at] = beam.values[(at - 1) // 2], beam.slots[(at - 1) // 2]
        at = (at - 1) // 2
    beam.values[at], beam.slots[at] = value, slot
    return slot


@routine
def sort(beam: Beam) -> None:
    """Put `slots` in order, the best first."""
    for last in range(beam.count - 1, 0, -1):
        value, slot = beam.values[last], beam.slots[last]
        beam.values[last], beam.slots[last] = beam.values[0], beam.slots[0]
        _sift_down(beam, value, slot, last)


@inlined
def _sift_down(beam: Beam, value: float, slot: int, count: int) -> None:
    """Put an entry in place of the top one."""
    at = 0
    while 2 * at + 1 < count:
        child = 2 * at + 1
        child += int(child + 1 < count and beam.values[child + 1] < beam.values[child])
        if beam.values[child] >= value:
            break
        beam.values[at], beam.slots[at] = beam.values[child], beam.slots[child]
        at = child
    beam.values[at], beam.slots[at] = value, slot
