"""A match: two games that lock a piece each, and then settle their attacks."""

from oracle import boards
from oracle.game import Game

USUAL_TABLE = {
    "plain": [0, 0, 1, 2, 4],
    "mini_spin": [0, 0, 1],
    "spin": [0, 2, 4, 6],
    "back_to_back": 1,
    "combo": [0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 4, 5],
    "perfect_clear": 10,
    "garbage_cap": 8,
    "gap_change": 0.3,
}
CHANCES = 2**30


class Player(Game):
    """Its lock stops once the rows are removed, and the match does the rest."""

    pending = 0

    def after_lock(self):
        pass

    def take_garbage(self, count, gap_change):
        gap, self.pending = None, self.pending - count
        for _ in range(count):
            if gap is None or self.garbage_stream.draw(CHANCES) / CHANCES < gap_change:
                gap = self.garbage_stream.draw(self.rules.width)
            self.over |= not boards.is_blank(self.board[0])
            self.board = boards.with_garbage(self.board, gap)


def attack_of(player, table):
    """Of the piece that the player has just locked."""

    def entry(name, index):
        return table[name][min(index, len(table[name]) - 1)]

    if player.over:
        return 0
    if all(map(boards.is_blank, player.board)):
        return table["perfect_clear"]
    facts = player.last_facts
    attack = entry(["plain", "mini_spin", "spin"][facts["spin"]], player.cleared)
    if facts["back_to_back"]:
        attack += table["back_to_back"]
    return attack + entry("combo", facts["combo"]) if player.cleared else attack


def play_turn(players, actions, play, table):
    """`play` is that of placements or of moves. Returns each player's attack, before any cancelling."""
    for player, action in zip(players, actions, strict=True):
        play(player, action)
    attacks = [attack_of(player, table) for player in players]

    left = list(attacks)
    for seat, player in enumerate(players):
        while left[seat] and player.pending:
            left[seat], player.pending = left[seat] - 1, player.pending - 1
    while all(left):
        left = [rows - 1 for rows in left]
    for player in players:
        if not (player.cleared or player.over):
            player.take_garbage(min(player.pending, table["garbage_cap"]), table["gap_change"])
    for player, rows in zip(players, reversed(left), strict=True):
        player.pending += rows
    for player in players:
        if not player.over:
            Game.after_lock(player)
    return attacks
