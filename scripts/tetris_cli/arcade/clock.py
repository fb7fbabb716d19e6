"""A game's time and its pieces a second, as text."""

from tetris_env.rules.timing import FRAMES_PER_SECOND


def clock_text(frames: int, decimals: int = 2) -> str:
    """Such as 1:23.45. It never runs ahead."""
    seconds, part = divmod(frames * 10**decimals // FRAMES_PER_SECOND, 10**decimals)
    return f"{seconds // 60}:{seconds % 60:02}" + (f".{part:0{decimals}}" if decimals else "")


def pace_text(pieces: int, frames: int, is_running: bool = False) -> str:
    """While a game runs it goes by whole seconds, or the figure would flicker."""
    if is_running:
        frames += -frames % FRAMES_PER_SECOND
    return f"{FRAMES_PER_SECOND * pieces / frames if frames else 0:.2f}"
