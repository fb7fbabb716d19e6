"""`bigtetris tbp`: an agent as a bot of the Tetris Bot Protocol."""

import contextlib
import os
import sys
from collections.abc import Iterator
from importlib.metadata import version
from typing import IO, Annotated

import typer

from tetris_agents.tbp.messages import encode
from tetris_cli.options import AGENT_HELP, Nodes, TrustPickle

_OUTPUT, _ERRORS = 1, 2


def command(
    agent: Annotated[str, typer.Argument(metavar="[AGENT]", help=AGENT_HELP)] = "rival",
    nodes: Nodes = None,
    trust_pickle: TrustPickle = False,
) -> None:
    """Run an agent as a bot of the Tetris Bot Protocol.

    Another program, the frontend, starts this command and talks to it on standard input and output.
    """
    with _own_output() as replies:
        about = {"version": version("bigtetris"), "author": "The BigTetris developers", "features": []}
        replies.write(encode("info", name=f"BigTetris {agent}", **about))
        replies.flush()  # Before the engine is imported: a frontend waits only briefly for this.

        from tetris_agents.playing.entrants import Entrants
        from tetris_agents.tbp.server import serve

        with contextlib.closing(Entrants(trust_pickle, nodes, None)) as entrants:
            player = entrants.add(agent)
            entrants.warn_of_unused_budgets()
            serve(player, sys.stdin.buffer, replies)


@contextlib.contextmanager
def _own_output() -> Iterator[IO[bytes]]:
    """Standard output, for the protocol alone. What an agent prints, even from C, goes to standard error."""
    with open(os.dup(_OUTPUT), "wb") as replies, contextlib.redirect_stdout(sys.stderr):
        os.dup2(_ERRORS, _OUTPUT)
        yield replies
