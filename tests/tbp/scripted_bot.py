"""A bot that shares no code with the project: `python scripted_bot.py LOG [BEHAVIOUR] [ARGUMENTS...]`.

It follows the game from the messages alone, so a wrong message makes its moves illegal. LOG gets its process
ids and all that it reads. BEHAVIOUR names a way to misbehave.
"""

import json
import os
import signal
import subprocess
import sys
import time

NORTH = {
    "I": [(-1, 0), (1, 0), (2, 0)],
    "O": [(1, 0), (0, 1), (1, 1)],
    "T": [(-1, 0), (1, 0), (0, 1)],
    "L": [(-1, 0), (1, 0), (1, 1)],
    "J": [(-1, 0), (1, 0), (-1, 1)],
    "S": [(-1, 0), (0, 1), (1, 1)],
    "Z": [(-1, 1), (0, 1), (1, 0)],
}
TURNS = {
    "west": lambda a, b: (-b, a),
    "south": lambda a, b: (-a, -b),
    "east": lambda a, b: (b, -a),
    "north": lambda a, b: (a, b),
}


def move(piece, orientation, x, y, spin="none"):
    return {"location": {"type": piece, "orientation": orientation, "x": x, "y": y}, "spin": spin}


def cells_of(move):
    """As (x, y)."""
    place = move["location"]
    offsets = [TURNS[place["orientation"]](*offset) for offset in [(0, 0), *NORTH[place["type"]]]]
    return {(place["x"] + a, place["y"] + b) for a, b in offsets}


class Belief:
    def __init__(self, start):
        self.filled = {(x, y) for y, row in enumerate(start["board"]) for x, cell in enumerate(row) if cell}
        self.queue, self.hold = list(start["queue"]), start["hold"]

    def play(self, move):
        current = self.queue.pop(0)
        if move["location"]["type"] != current:
            assert move["location"]["type"] == (self.hold or self.queue.pop(0))
            self.hold = current
        filled = self.filled | cells_of(move)
        full = {y for y in range(40) if all((x, y) in filled for x in range(10))}
        self.filled = {(x, y - sum(row < y for row in full)) for x, y in filled if y not in full}

    def best_drop(self):
        heights = [max((y + 1 for column, y in self.filled if column == x), default=0) for x in range(10)]
        drops = []
        for piece in (self.queue[0], self.hold or self.queue[1]):
            for orientation in TURNS:
                for x in range(10):
                    cells = cells_of(move(piece, orientation, x, 0))
                    if all(0 <= column < 10 for column, _ in cells):
                        y = max(heights[column] - b for column, b in cells)
                        holes = sum(y + b - heights[a] for a, b in cells if (a, b - 1) not in cells)
                        cost = 8 * holes + sum(y + b for _, b in cells)
                        drops.append((cost, move(piece, orientation, x, y)))
        return min(drops, key=lambda drop: drop[0])[1]


def say(kind, **fields):
    print(json.dumps({"type": kind, **fields}), flush=True)


def forever(action):
    while True:
        action()


def hang():
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    time.sleep(120)


def start_children():
    """One in its process group, and one that has left the group and lost its parent."""
    sleeper = [sys.executable, "-S", "-c", "import time; time.sleep(120)"]
    spawner = f"import subprocess; print(subprocess.Popen({sleeper}, stdout=-3, start_new_session=True).pid)"
    return [
        subprocess.Popen(sleeper).pid,
        int(subprocess.check_output([sys.executable, "-S", "-c", spawner])),
    ]


IN_PLACE_OF_A_MOVE = {
    "hangs": hang,
    "dies": lambda: sys.exit("out of \x1b[31mideas"),
    "crashes": lambda: os.kill(os.getpid(), signal.SIGKILL),
    "floods": lambda: forever(lambda: say("chatter")),
    "floods-long-lines": lambda: forever(lambda: say("chatter", text="x" * 900_000)),
    "floods-one-line": lambda: forever(lambda: sys.stdout.write("x" * 4096)),
    "floods-errors": lambda: forever(lambda: sys.stderr.write("x" * 65536)),
    "drips": lambda: forever(lambda: (say("chatter"), time.sleep(0.02))),
    "babbles": lambda: print("thinking...", flush=True),
    "nests": lambda: print("[" * 100_000, flush=True),
    "complains": lambda: say("error", reason="too hard"),
    "has-no-list": lambda: say("suggestion"),
    "has-no-move": lambda: say("suggestion", moves=[]),
    "floats": lambda: say("suggestion", moves=[move(piece, "north", 4, 12) for piece in NORTH]),
    "overflows": lambda: say("suggestion", moves=[move("T", "north", 10**30, 0)]),
}


def main(log, behaviour="", *arguments):
    pids = [os.getpid(), *(start_children() if "with-children" in arguments else [])]
    log = open(log, "a", buffering=1)  # noqa: SIM115
    print(json.dumps({"type": "launch", "pids": pids, "arguments": arguments}), file=log)
    if behaviour == "never-greets":
        hang()
    say("info", name="Scripted", version="1", author="nobody", features=[], colour="unknown field")
    belief, played, asked = None, 0, 0
    for line in sys.stdin:
        log.write(line)
        message = json.loads(line)
        match message["type"]:
            case "rules":
                say("error", reason="unsupported_rules") if behaviour == "refuses" else say("ready")
            case "start":
                assert belief is None
                belief = Belief(message)
            case "stop":
                belief = None
            case "play":
                belief.play(message["move"])
                played, asked = played + 1, 0
            case "new_piece":
                belief.queue.append(message["piece"])
            case "quit":
                return hang() if behaviour == "never-quits" else None
            case "suggest" if behaviour in IN_PLACE_OF_A_MOVE and played >= 2:
                IN_PLACE_OF_A_MOVE[behaviour]()
            case "suggest" if behaviour == "names":
                say("suggestion", moves=json.loads(arguments[0]))
            case "suggest" if behaviour == "rambles" and (asked := asked + 1) < 3:
                print("a long log " * 20_000, file=sys.stderr)
                print()
                say("chatter", moves=[])
                say("suggestion", moves=[], move_info={"nodes": 0, "nps": None})
            case "suggest":
                say("suggestion", moves=[belief.best_drop()])
    return None


if __name__ == "__main__":
    main(*sys.argv[1:])
