"""Tables that read well in a terminal and paste into Markdown."""

from collections.abc import Sequence

from tetris_env.support.text import printable


def markdown_table(header: Sequence[str], rows: Sequence[Sequence[str]], text_columns: int = 1) -> str:
    """The first `text_columns` columns are aligned left, and the rest, which hold numbers, right."""
    header, *rows = ([printable(cell).replace("|", r"\|") for cell in row] for row in (header, *rows))
    widths = [max(3, *map(len, column)) for column in zip(header, *rows, strict=True)]
    rule = ["-" * (width - 1) + ("-" if i < text_columns else ":") for i, width in enumerate(widths)]

    def line(cells: Sequence[str]) -> str:
        padded = (c.ljust(widths[i]) if i < text_columns else c.rjust(widths[i]) for i, c in enumerate(cells))
        return f"| {' | '.join(padded)} |"

    return "\n".join(map(line, [header, rule, *rows]))
