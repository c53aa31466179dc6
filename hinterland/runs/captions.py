"""Speech drawn over video frames."""

import textwrap
from collections.abc import Iterable

from PIL import Image, ImageDraw, ImageFont

from hinterland.agents.controller import CHARS_PER_S, TICKS_PER_S
from hinterland.store.runfile import Event

LINGER_S = 1.5
LINE_CHARS = 62
MOST_LINES = 3


def _even_lines(text: str) -> list[str]:
    """As few lines as will hold the text, with no word left alone on the last."""
    fewest = len(textwrap.wrap(text, LINE_CHARS))
    wraps = (textwrap.wrap(text, width) for width in range(LINE_CHARS // 2, LINE_CHARS + 1))
    return next(lines for lines in wraps if len(lines) <= fewest)


class Captions:
    def __init__(self, speeches: Iterable[Event], height_px: int) -> None:
        self._font = ImageFont.load_default(height_px // 22)
        self._pages: list[tuple[float, float, str]] = []  # from, until, text
        for speech in speeches:
            start_s = speech.tick / TICKS_PER_S
            lines = _even_lines(speech.text)
            for first in range(0, len(lines), MOST_LINES):
                page = "\n".join(lines[first : first + MOST_LINES])
                end_s = start_s + len(page) / CHARS_PER_S
                self._pages.append((start_s, end_s + LINGER_S, page))
                start_s = end_s

    def draw(self, frame: Image.Image, time_s: float) -> None:
        showing = [page for page in self._pages if page[0] <= time_s < page[1]]
        if not showing:
            return
        _, _, text = max(showing)
        pen = ImageDraw.Draw(frame, "RGBA")
        foot, pad = (frame.width / 2, frame.height * 0.93), frame.height / 55
        left, top, right, bottom = pen.textbbox(foot, text, self._font, "md", align="center")
        box = (left - 1.5 * pad, top - pad, right + 1.5 * pad, bottom + pad)
        # Off whole pixels, the corners overlap the sides and show as darker lines.
        pen.rounded_rectangle([round(edge) for edge in box], round(pad), (8, 14, 18, 165))
        pen.text(foot, text, "#fff6e0", self._font, "md", align="center")
