"""Points for one locked piece."""

from oracle.boards import EMPTY

POINTS = {None: [0, 100, 300, 500, 800], "mini": [100, 200, 400], "full": [400, 800, 1200, 1600]}
EMPTY_BOARD = [0, 800, 1200, 1800, 2000]
NES_POINTS = [0, 40, 100, 300, 1200]
SIDES = [(-1, 0), (1, 0), (0, -1), (0, 1)]


def t_spin(board, cells, fourth_kick):
    """None, "mini" or "full", for a T that a turn has just put on `cells`."""

    def arms(r, c):
        return [(dr, dc) for dr, dc in SIDES if (r + dr, c + dc) in cells]

    def filled(r, c):
        if r < 0:
            return False
        return r >= len(board) or not 0 <= c < len(board[0]) or board[r][c] != EMPTY

    ((r, c),) = [cell for cell in cells if len(arms(*cell)) == 3]
    (point,) = [(dr, dc) for dr, dc in arms(r, c) if (-dr, -dc) not in arms(r, c)]
    corners = [(dr, dc) for dr in (-1, 1) for dc in (-1, 1) if filled(r + dr, c + dc)]
    if len(corners) < 3:
        return None
    beside_point = [(dr, dc) for dr, dc in corners if dr == point[0] or dc == point[1]]
    return "full" if len(beside_point) == 2 or fourth_kick else "mini"


def difficult(rows, spin):
    return rows >= 4 or (rows > 0 and spin is not None)


def level(rules, lines):
    start = rules.start_level
    if rules.scoring != "nes":
        return 1 + max(start, lines // 10)
    first_rise = min(10 * start + 10, max(100, 10 * start - 50), 200)
    return start + len(range(first_rise, lines + 1, 10))


def points(rules, earlier, rows, spin, emptied):
    """`earlier` has the (rows, spin) of every piece locked before this one."""
    if rules.scoring == "lines":
        return rows
    if rules.scoring == "squared":
        return 10 * rows**2
    lines = sum(count for count, _ in earlier)

    def entry(table_row):
        return table_row[min(rows, len(table_row) - 1)]

    if rules.scoring == "nes":
        return entry(NES_POINTS) * (level(rules, lines + rows) + 1)

    total = entry(POINTS[spin])
    clears = [lock for lock in earlier if lock[0] > 0]
    if difficult(rows, spin) and clears and difficult(*clears[-1]):
        total = total * 3 // 2
    if emptied:
        total += entry(EMPTY_BOARD)
    for earlier_rows, _ in reversed(earlier):
        if rows == 0 or earlier_rows == 0:
            break
        total += 50
    return total * level(rules, lines)


ATTACK = {None: [0, 0, 1, 2, 4], "mini": [0, 0, 1], "full": [0, 2, 4, 6]}
COMBO_ATTACK = [0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 4, 5]


def facts(earlier, rows, spin, emptied):
    """What `extra_info` says of a lock."""
    combo = 0
    while rows and combo < len(earlier) and earlier[-1 - combo][0]:
        combo += 1
    clears = [lock for lock in earlier if lock[0] > 0]
    back_to_back = bool(difficult(rows, spin) and clears and difficult(*clears[-1]))
    attack = ATTACK[spin][min(rows, len(ATTACK[spin]) - 1)] + back_to_back + COMBO_ATTACK[min(combo, 11)]
    return {
        "spin": list(ATTACK).index(spin),
        "combo": combo,
        "back_to_back": back_to_back,
        "attack": 10 if emptied else attack,
    }
