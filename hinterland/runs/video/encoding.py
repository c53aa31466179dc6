"""Pictures and sound to an MP4, or pictures to a GIF, each written as it comes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np
from PIL import Image

from hinterland.runs.video.signals import RATE_HZ, Samples

RATES = {".mp4": Fraction(24), ".gif": Fraction(25, 2)}  # a GIF counts in hundredths of a second
BT709 = 1
AAC_BITS_PER_S = 128_000


def _paletted(picture: Image.Image, size: tuple[int, int]) -> av.VideoFrame:
    picture = picture.resize(size, Image.Resampling.LANCZOS)
    # The palette is found on a small copy, which is far quicker.
    colours = picture.reduce(3).quantize(255, Image.Quantize.MEDIANCUT)
    indexed = picture.quantize(palette=colours, dither=Image.Dither.NONE)  # specks pack badly
    argb = np.full((256, 4), 255, np.uint8)
    rgb = np.reshape(indexed.getpalette() or [], (-1, 3))
    argb[: len(rgb), 1:] = rgb
    planes: Any = np.asarray(indexed), argb
    return av.VideoFrame.from_ndarray(planes, format="pal8")


@contextmanager
def encoder(
    path: Path, size: tuple[int, int], crf: int, sound: bool
) -> Iterator[Callable[[Image.Image, Samples | None], None]]:
    """Yields a function that takes the next picture, to be shrunk, and its (2, n) samples."""
    gif = path.suffix == ".gif"
    # With its index at the front, an MP4 plays in a browser before it has all arrived.
    with av.open(path, "w", options={} if gif else {"movflags": "+faststart"}) as container:
        stream: Any
        if gif:
            stream = container.add_stream("gif", RATES[".gif"], pix_fmt="pal8")
        else:
            options = {"crf": str(crf), "preset": "superfast"}
            stream = container.add_stream("libx264", RATES[".mp4"], options, pix_fmt="yuv420p")
            stream.codec_context.colorspace = BT709
            stream.thread_type = "FRAME"  # so that it encodes while the next frame is drawn
        stream.width, stream.height = size
        track: Any = None
        if sound:
            track = container.add_stream("aac", RATE_HZ, layout="stereo", bit_rate=AAC_BITS_PER_S)
        written = 0

        def write(picture: Image.Image, samples: Samples | None) -> None:
            nonlocal written
            if gif:
                frame = _paletted(picture, size)
            else:
                frame = av.VideoFrame.from_image(picture).reformat(
                    *size, "yuv420p", dst_colorspace="ITU709", interpolation="BICUBIC"
                )
            container.mux(stream.encode(frame))
            if samples is not None:
                block = av.AudioFrame.from_ndarray(samples.astype(np.float32), "fltp", "stereo")
                block.sample_rate, block.pts = RATE_HZ, written
                written += block.samples
                container.mux(track.encode(block))

        yield write
        container.mux(stream.encode())
        if track:
            container.mux(track.encode())
