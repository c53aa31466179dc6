"""Colours by name. The common ones are softer than CSS's, to sit in the landscape."""

import re

from PIL import ImageColor

NAMED = {
    "red": "#d2362c",
    "crimson": "#b81c38",
    "scarlet": "#e8301c",
    "orange": "#f08424",
    "yellow": "#f4cc30",
    "gold": "#e0b030",
    "golden": "#e0b030",
    "green": "#3c9a44",
    "lime": "#9ad83c",
    "teal": "#20a8a0",
    "turquoise": "#38d0c4",
    "blue": "#3064d4",
    "purple": "#8440bc",
    "violet": "#9460dc",
    "pink": "#f48cb8",
    "brown": "#80522e",
    "black": "#2a2a2e",
    "grey": "#8c8c90",
    "gray": "#8c8c90",
    "silver": "#c4c8d0",
    "white": "#f2f0ea",
}


def colour_code(name: str) -> str:
    key = name.lower().replace(" ", "")
    key = f"#{key}" if re.fullmatch("[0-9a-f]{6}", key) else key
    try:
        return "#{:02x}{:02x}{:02x}".format(*ImageColor.getrgb(NAMED.get(key, key)))
    except ValueError:
        raise ValueError(f'{name!r} is not a colour such as red, navy or "#a04a22"') from None
