"""Speech drawn over video frames."""

from collections.abc import Iterable
from functools import lru_cache

from PIL import Image, ImageDraw

from hinterland.agents.controller import CHARS_PER_S
from hinterland.assets.lettering import font, wrap

LINGER_S = 1.5
LEAST_PAGE_S = 1.5
MOST_LINES = 3
MOST_AT_ONCE = 2
WIDEST_EM = 32
INK, SHADE = "#fff6e0", (8, 14, 18, 165)


@lru_cache(32)
def plate(text: str, size_px: int, ink: str = INK, fill: tuple[int, ...] = SHADE) -> Image.Image:
    """Lines of text on a rounded ground."""
    lines, face, pitch = text.split("\n"), font(size_px), round(1.35 * size_px)
    width = round(max(map(face.getlength, lines)) + 1.1 * size_px)
    image = Image.new("RGBA", (width, round(pitch * len(lines) + 0.5 * size_px)))
    pen = ImageDraw.Draw(image)
    pen.rounded_rectangle((0, 0, width - 1, image.height - 1), round(0.4 * size_px), fill)
    for row, line in enumerate(lines):
        pen.text((width / 2, 1.27 * size_px + row * pitch), line, ink, face, "ms")
    return image


def stamp(picture: Image.Image, label: Image.Image, x: float, y: float) -> None:
    """With the middle of its lower edge at a point."""
    picture.paste(label, (round(x - label.width / 2), round(y - label.height)), label)


def _even_lines(text: str, size_px: int, width_px: float) -> list[str]:
    """As few lines as will hold the text, with no word left alone on the last."""
    fewest = len(wrap(text, size_px, width_px))
    wraps = (wrap(text, size_px, width_px * tenths / 10) for tenths in range(6, 11))
    return next(lines for lines in wraps if len(lines) <= fewest)


class Captions:
    def __init__(self, speeches: Iterable[tuple[float, str, str]], size: tuple[int, int]) -> None:
        """`speeches` gives the time, speaker and words of each, in order. Times only go forward."""
        self._speeches = iter(speeches)
        self._next = next(self._speeches, None)
        self._size_px = max(min(size[1] // 22, size[0] // 24), 10)
        self._width_px = min(0.9 * size[0] - self._size_px, WIDEST_EM * self._size_px)
        self._pages: dict[str, list[tuple[float, float, str]]] = {}  # by speaker: from, until, text

    def draw(self, picture: Image.Image, time_s: float) -> None:
        while self._next and self._next[0] <= time_s:
            self._paginate(*self._next)
            self._next = next(self._speeches, None)
        begun = ([page for page in pages if page[0] <= time_s] for pages in self._pages.values())
        showing = sorted((pages[-1] for pages in begun if time_s < pages[-1][1]), reverse=True)
        foot = picture.height * 0.95
        for _, _, text in showing[:MOST_AT_ONCE]:
            stamp(picture, label := plate(text, self._size_px), picture.width / 2, foot)
            foot -= label.height + self._size_px / 4

    def _paginate(self, start_s: float, speaker: str, text: str) -> None:
        lines = _even_lines(text, self._size_px, self._width_px)
        self._pages[speaker] = []
        for first in range(0, len(lines), MOST_LINES):
            page = "\n".join(lines[first : first + MOST_LINES])
            end_s = start_s + max(len(page) / CHARS_PER_S, LEAST_PAGE_S)
            self._pages[speaker].append((start_s, end_s + LINGER_S, page))
            start_s = end_s
