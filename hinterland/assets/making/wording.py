"""The library's names, and the colour and size that a few words ask for."""

import re
import tomllib
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from PIL import ImageColor

from hinterland.assets.colours import NAMED
from hinterland.assets.library import ASSETS
from hinterland.assets.making.repainting import repainted
from hinterland.assets.mesh import Mesh
from hinterland.errors import InputError

SIZES = {
    **dict.fromkeys(("tiny", "miniature", "toy"), 0.35),
    **dict.fromkeys(("small", "little"), 0.65),
    **dict.fromkeys(("big", "large"), 1.5),
    **dict.fromkeys(("huge", "enormous", "massive"), 2.2),
    **dict.fromkeys(("giant", "gigantic", "colossal"), 3.5),
}
STRETCHES = {"tall": 1.4, "high": 1.4, "short": 0.7, "low": 0.7}
SHADES = {"dark": 0.6, "light": 1.3, "pale": 1.3}
UNITS_M = {"m": 1.0, "metre": 1.0, "meter": 1.0, "cm": 0.01, "centimetre": 0.01, "centimeter": 0.01}
UNITS_M |= dict.fromkeys(("ft", "foot", "feet"), 0.3048)
HEIGHT = re.compile(rf"(\d*[.,]?\d+)[ -]?({'|'.join(UNITS_M)})s?\b(?:[ -](?:tall|high))?")


@cache
def library_names() -> dict[str, str]:
    """The asset that each phrase names."""
    others = tomllib.loads(Path(__file__).with_name("names.toml").read_text())
    names = {phrase: asset for asset, phrases in others.items() for phrase in phrases}
    return names | {asset.replace("_", " "): asset for asset in ASSETS}


@dataclass(frozen=True)
class Wish:
    thing: str  # the words that are left
    colour: str | None = None
    shade: float = 1.0
    size: float = 1.0
    stretch: float = 1.0
    height_m: float | None = None

    @classmethod
    def of(cls, prompt: str) -> "Wish":
        text, wish = prompt.lower(), cls("")
        left: list[str] = []
        if stated := HEIGHT.search(text):
            wish = replace(wish, height_m=float(stated[1].replace(",", ".")) * UNITS_M[stated[2]])
            if not 0.001 <= (wish.height_m or 0) <= 10_000:
                raise InputError(f"a height must be from 1 mm to 10 km, not {stated[0]}")
        words = re.findall(r"\w+", HEIGHT.sub(" ", text))
        for word, following in zip(words, [*words[1:], ""], strict=False):
            if word in NAMED and not wish.colour:
                wish = replace(wish, colour=word)
            elif word in SHADES and following in NAMED:
                wish = replace(wish, shade=SHADES[word])
            elif word in SIZES or word in STRETCHES:
                wish = replace(
                    wish, size=SIZES.get(word, wish.size), stretch=STRETCHES.get(word, wish.stretch)
                )
            elif left or word not in ("a", "an", "the", "some", "very"):
                left.append(word)
        return replace(wish, thing=" ".join(left))

    def painted(self, mesh: Mesh, asset: str = "") -> Mesh:
        if self.colour is None:
            return mesh
        return repainted(mesh, self.shade * np.array(ImageColor.getrgb(NAMED[self.colour])), asset)

    def sized(self, mesh: Mesh) -> Mesh:
        if self.height_m:
            return mesh.scaled(self.height_m / max(mesh.bounds[1, 2], 1e-3 * mesh.radius_m))
        return mesh.scaled((self.size, self.size, self.size * self.stretch))
