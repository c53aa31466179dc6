"""Merge Noto Sans for many scripts into the one font that captions and maps use.

pip install fonttools brotli; apt-get install fonts-noto-core fonts-noto-cjk
python scripts/build-font.py /usr/share/fonts hinterland/assets/fonts/sans.woff2
"""

import io
import sys
from pathlib import Path

from fontTools import subset
from fontTools.fontBuilder import FontBuilder
from fontTools.merge import Merger
from fontTools.pens.cu2quPen import Cu2QuPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTFont

NAME = "Hinterland Sans"
SCRIPTS = (
    "Arabic Armenian Bengali Devanagari Ethiopic Georgian Gujarati Gurmukhi Hebrew Kannada Khmer"
)
SCRIPTS += " Lao Malayalam Myanmar Sinhala Tamil Telugu Thai"
NATIONAL_SETS = ("gb2312", "big5", "shift_jis", "iso2022_kr")


def east_asian(path: Path) -> io.BytesIO:
    """The characters of the national standards, with their curves made quadratic like the rest."""
    font = TTFont(path, fontNumber=2)
    outlines, glyphs = font.getGlyphSet(), {}
    names = {
        code: name
        for code, name in font.getBestCmap().items()
        if code > 0x2000
        and any(chr(code).encode(each, "ignore").strip(b"\x1b$)C") for each in NATIONAL_SETS)
    }
    for name in dict.fromkeys([".notdef", *names.values()]):
        outlines[name].draw(Cu2QuPen(pen := TTGlyphPen(None), 3, reverse_direction=True))
        glyphs[name] = pen.glyph()
    builder = FontBuilder(font["head"].unitsPerEm, isTTF=True)
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap(names)
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics({name: font["hmtx"][name] for name in glyphs})
    builder.setupHorizontalHeader()
    builder.setupNameTable({"familyName": NAME, "styleName": "Regular"})
    builder.setupOS2()
    builder.setupPost()
    builder.save(made := io.BytesIO())
    return made


def main(folder: Path, out: Path) -> None:
    paths = [
        folder / f"truetype/noto/NotoSans{each}-Regular.ttf" for each in ["", *SCRIPTS.split()]
    ]
    font = Merger().merge([*paths, east_asian(folder / "opentype/noto/NotoSansCJK-Regular.ttc")])
    font["hhea"].ascent = font["OS/2"].sTypoAscender = font["OS/2"].usWinAscent = 1069
    font["hhea"].descent = font["OS/2"].sTypoDescender = -293
    for number in (1, 3, 4, 6):
        font["name"].setName(NAME.replace(" ", "") if number == 6 else NAME, number, 3, 1, 0x409)
    trimmer = subset.Subsetter(subset.Options(hinting=False, notdef_outline=True, name_IDs=["*"]))
    trimmer.populate(unicodes=font.getBestCmap())
    trimmer.subset(font)
    font.flavor = "woff2"
    font.save(out)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
