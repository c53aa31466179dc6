"""Meshes drawn alone on a lawn, for contact sheets."""

import math
from collections.abc import Iterable

from PIL import Image, ImageDraw

from hinterland.assets.drawlist import Atmosphere, Batch, DrawList, Group, single
from hinterland.assets.lettering import font, one_line
from hinterland.assets.mesh import Bones, Mesh
from hinterland.assets.shapes import assemble, circle, face
from hinterland.geometry import Pose
from hinterland.keyed import keyed_rng
from hinterland.perception.camera import Camera
from hinterland.perception.frames import Layers, Renderer, Shot

LIGHT = Atmosphere(
    310, 42, (1.0, 0.92, 0.76), (0.5, 0.56, 0.66), (0.3, 0.48, 0.8), (0.62, 0.74, 0.88), 500
)
LAWN = assemble([face(circle(16) * 600, "#8aa868")], keyed_rng(0, "lawn"), mottle=0)
SHOWN_M = 3.0  # every mesh is drawn at this radius
CAPTION_PX = 24


def portrait(
    renderer: Renderer,
    mesh: Mesh,
    side_px: int,
    heading_deg: float = 30,
    bones: Bones | None = None,
) -> Image.Image:
    """From the north and a little above, filling the frame."""
    low, high = mesh.bounds
    scale = SHOWN_M / math.hypot(mesh.radius_m * 0.9, (high[2] - max(low[2], 0)) / 2)
    camera = Camera(
        width=side_px, height=side_px, fov_deg=30, pitch_deg=-12, eye_height_m=1, shadows=True
    )
    away_m = 4.1 * SHOWN_M
    eye = Pose(0, away_m, scale * high[2] / 2 + away_m * math.tan(math.radians(12)) - 1, 180)
    shown = Batch(mesh, single((0, 0, 0), heading_deg, scale, 2), bones=bones)
    lawn = Batch(LAWN, single((0, 0, -0.01), 0, 1, 1), casts_shadow=False)
    drawn = DrawList(LIGHT, (0, 0, 0), (Group((lawn, shown)),))
    (frame,) = renderer.draw([Shot(drawn, camera, camera.transform(eye), Layers.COLOUR)])
    return Image.fromarray(frame.rgb)


def contact_sheet(
    pictures: Iterable[tuple[str, Image.Image]], side_px: int, columns: int = 0
) -> Image.Image:
    cells = [(name, picture.resize((side_px, side_px))) for name, picture in pictures]
    columns = columns or min(math.ceil(math.sqrt(2 * len(cells))), len(cells))
    tall_px = side_px + CAPTION_PX
    sheet = Image.new(
        "RGB", (columns * side_px, math.ceil(len(cells) / columns) * tall_px), "#f1ead8"
    )
    for n, (name, picture) in enumerate(cells):
        left, top = n % columns * side_px, n // columns * tall_px
        sheet.paste(picture.crop((0, 0, side_px - 2, side_px)), (left + 1, top))
        middle = left + side_px / 2, top + side_px + CAPTION_PX / 2
        ImageDraw.Draw(sheet).text(middle, one_line(name)[:24], "#2b2620", font(13), "mm")
    return sheet
