"""Themes: how a game looks. They never change the rules."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from tetris_env.rules import Rules
from tetris_env.support.checks import choose

Color = tuple[int, int, int]
TileStyle = Literal["soft", "bevel", "outline", "pixel"]

RED = (235, 50, 60)  # of hidden and of pending rows
INK = (92, 62, 20)  # of tiles in the style "outline"


def parse_color(text: object) -> Color:
    """Read ``#RRGGBB`` or ``#RGB``."""
    match = (
        re.fullmatch(r"#?([0-9a-fA-F]{3}|[0-9a-fA-F]{6})", text.strip()) if isinstance(text, str) else None
    )
    if match is None:
        raise ValueError(f'a colour must look like "#1E90FF", not {text!r:.40}')
    digits = match[1] if len(match[1]) == 6 else "".join(2 * digit for digit in match[1])
    red, green, blue = bytes.fromhex(digits)
    return red, green, blue


def mix(start: Color, end: Color, share: float) -> Color:
    """The colour ``share`` of the way from ``start`` to ``end``."""
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(start, end, strict=True))
    return red, green, blue


def _colors(text: str) -> tuple[Color, ...]:
    return tuple(parse_color(word) for word in text.split())


def _by_letter(text: str) -> dict[str, Color]:
    return dict(zip("IOTSZJL", _colors(text), strict=True))


# Custom pieces take these in order, and themes without a colour for each shape draw from them.
FIXED_PALETTE = _colors(
    "#F25F5C #FFB238 #4ECB8D #3FA7F5 #B07CF0 #F585BE #34D1CF #F2E25C #FF8548 #9BD64E #7C8CFA #D9A679"
)


@dataclass(frozen=True)
class Chrome:
    """The colours of everything but the pieces."""

    backdrop: Color
    card: Color
    well: Color
    grid: Color
    text: Color
    muted: Color
    accent: Color
    garbage: Color

    @property
    def raised(self) -> Color:
        """Buttons, key caps and the well's rim."""
        return mix(self.card, self.muted, 0.25)


def _chrome(text: str) -> Chrome:
    return Chrome(*_colors(text))


@dataclass(frozen=True)
class Theme:
    """The colours and the switches of a game. In `play`, the timing of the same name gives its pace."""

    name: str
    chrome: Chrome
    colors: Mapping[str, Color]  # by standard letter; a piece without an entry gets a random colour
    tiles: TileStyle = "soft"
    locked_color: Color | None = None  # None: locked cells keep their piece's colour
    level_colors: tuple[Mapping[str, Color], ...] = ()  # `colors` by level, round and round
    ghost: bool = True
    guide_line: bool = False
    up_turns_clockwise: bool = True
    overrides: Mapping[str, Color] = field(default_factory=dict)  # the user's, by piece name

    def with_colors(self, colors: object, piece_names: Sequence[str] = ()) -> Theme:
        """This theme with a ``[colors]`` table applied. Its keys are standard letters or ``piece_names``."""
        if not isinstance(colors, Mapping):
            raise ValueError('colors must be a table of piece names, such as T = "#BA55D3"')
        known = list(dict.fromkeys([*piece_names, *"IOTSZJL"]))
        overrides = dict(self.overrides)
        for name, text in colors.items():
            piece = name if name in known else choose("a piece in [colors]", name, known)
            overrides[piece] = parse_color(text)
        return replace(self, overrides=overrides)

    def at_level(self, level: int) -> Theme:
        palettes = self.level_colors
        return replace(self, colors=palettes[level % len(palettes)]) if palettes else self

    def color_table(self) -> dict[str, str]:
        """The overrides, as `with_colors` reads them."""
        return {name: "#" + bytes(color).hex().upper() for name, color in self.overrides.items()}

    def piece_color(self, rules: Rules, piece: int, serial: int = 0) -> Color:
        """The colour of a piece in play; ``serial`` counts the pieces locked before it."""
        name = rules.piece_names[piece]
        if name in self.overrides:
            return self.overrides[name]
        if not self.colors:
            # A hash and not a random draw, so that a resumed game or a replay looks the same.
            return FIXED_PALETTE[((serial * 32 + piece + 1) * 2654435761 >> 13) % len(FIXED_PALETTE)]
        if isinstance(rules.piece_set, str):
            return self.colors[name]
        return FIXED_PALETTE[piece % len(FIXED_PALETTE)]

    def stack_color(self, rules: Rules, piece: int) -> Color:
        """The colour of a piece's cells once locked."""
        return self.locked_color or self.piece_color(rules, piece)


def _in_three_colors(text: str) -> dict[str, Color]:
    """One for the symmetrical pieces, and one for each side of the two mirrored pairs."""
    even, first, second = _colors(text)
    return dict.fromkeys("IOT", even) | dict.fromkeys("SJ", first) | dict.fromkeys("ZL", second)


_NES_COLORS = tuple(
    map(
        _in_three_colors,
        (
            "#F2E9D0 #2FA8C9 #F2643C",
            "#EAF5D8 #3FB56B #F2B531",
            "#FBE3F0 #8A63F0 #F2558F",
            "#DDF1FA #3F73F0 #35C9A8",
            "#FCEBC8 #D93F4C #F29A2E",
            "#E6E4FA #5BBF3F #B85AE0",
            "#F5F0D0 #7C8FA6 #E8C02E",
        ),
    )
)

THEMES: Mapping[str, Theme] = {
    theme.name: theme
    for theme in (
        Theme(
            "big",
            _chrome("#141826 #1F2538 #0A0C14 #1B2030 #F1F3FA #8F99B8 #FFD700 #5C647C"),
            _by_letter("#1E90FF #FFD700 #BA55D3 #DC143C #3CB371 #FFC0CB #DAA520"),
            guide_line=True,
        ),
        Theme(
            "stone",
            _chrome("#1E272E #2A363F #12181D #1A2229 #ECF0F1 #95A5A6 #F5A94A #55605F"),
            {},
            locked_color=parse_color("#7F8C8D"),
        ),
        Theme(
            "compact",
            _chrome("#FBF3E6 #F3E2C7 #FFE4C4 #F5D7B2 #43301B #7D6444 #B4530F #C2A582"),
            dict.fromkeys("IOTSZJL", parse_color("#FFFF00")),
            tiles="outline",
            up_turns_clockwise=False,
        ),
        Theme(
            "mini",
            _chrome("#231A36 #32264C #140E22 #1E1631 #F7F1FF #AA9BCB #FF8FB1 #675C80"),
            _by_letter("#2BC4D9 #F5C033 #A562E8 #4CC764 #EE4F5F #4579F0 #F58A33"),
            tiles="bevel",
        ),
        Theme(
            "basic",
            _chrome("#12211F #1C312E #091312 #12211F #EDF7F3 #8AB0A6 #6FE0B0 #51665F"),
            _by_letter("#5FD4D0 #F2D479 #B892E8 #7FD68A #F07F7F #6F9FF0 #F2A765"),
        ),
        Theme(
            "guideline",
            _chrome("#0F1118 #1B1E2B #050609 #14161F #F5F7FF #8C93AD #19D9F0 #6B6F7B"),
            _by_letter("#19D9F0 #F7DF1E #AA3CE8 #3BD63B #F03038 #2C5CF5 #F7931E"),
        ),
        Theme(
            "research",
            _chrome("#F4F6F9 #E5E9F0 #FFFFFF #ECEFF4 #1F2937 #5B6779 #0072B2 #9AA3B0"),
            # Okabe and Ito's palette for colour-blind readers, its yellow darkened to show on white.
            _by_letter("#56B4E9 #E8D92E #CC79A7 #009E73 #D55E00 #0072B2 #E69F00"),
        ),
        Theme(
            "nes",
            _chrome("#23242B #121318 #000000 #0C0D10 #F7F3E8 #9A9DA8 #F2643C #6A6D75"),
            _NES_COLORS[0],
            tiles="pixel",
            level_colors=_NES_COLORS,
            ghost=False,
        ),
    )
}


def find_theme(name: object) -> Theme:
    """The theme of that name, in any letter case."""
    return THEMES[choose("theme", name, THEMES)]
