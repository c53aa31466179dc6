"""Draw lists to pictures, through moderngl."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

import moderngl
import numpy as np

from hinterland.assets.drawlist import SIGHT_M, Atmosphere
from hinterland.assets.textures import blotches
from hinterland.perception.context import open_context
from hinterland.perception.culling import MOST_FIRES, Culler
from hinterland.perception.frames import Frame, Matrix, Shot, air_rows
from hinterland.perception.shadows import Shadows
from hinterland.perception.uploads import Uploads

FORMATS = ((4, "f1"), (1, "f4"), (1, "u4"), (4, "f4"))  # of the layers
SOFTWARE = ("llvmpipe", "softpipe", "SwiftShader", "Software", "Basic Render")
MOST_TARGETS = 32
AT_ONCE_PX = 2**22  # drawn before any is read back
BLOTCHES_UNIT = 2
VIEW_FLOATS = 4 * (4 + 4 + 3 + 6 + MOST_FIRES)


@lru_cache(4)
def _defines(air: Atmosphere) -> tuple[str, ...]:
    rows = air_rows(air).tolist()
    wanted = {f"AIR{n} vec4{tuple(row)}": air.steady for n, row in enumerate(rows)}
    wanted |= {"OPEN_AIR": air.range_m > SIGHT_M, "NIGHT": air.night > 0}
    return tuple(name for name in wanted if wanted[name])


class OpenGLRenderer:
    """Each has a context of its own, and enters it for every use."""

    def __init__(self, gpu: int | None = None) -> None:
        self._context = open_context(gpu)
        self._targets: dict[tuple[Any, ...], Any] = {}
        self._culler = Culler()
        self._skies: dict[tuple[str, ...], Any] = {}
        with self._context as context:
            self.device: str = f"{context.info['GL_RENDERER']}, {context.info['GL_VERSION']}"
            self.in_software = any(name in self.device for name in SOFTWARE)
            self._uploads = Uploads(context)
            self._view = context.buffer(reserve=4 * VIEW_FLOATS, dynamic=True)
            self._view.bind_to_uniform_block(0)
            noise = context.texture((256, 256), 4, blotches().tobytes())
            noise.use(BLOTCHES_UNIT)
            context.depth_func = "<="
            context.front_face = "cw"  # the picture is drawn top row first, which mirrors it

    def close(self) -> None:
        self._context.release()

    @cached_property
    def _shadows(self) -> Shadows:
        return Shadows(self._context, self._culler, self._uploads, self._look_through)

    def draw(self, shots: Sequence[Shot]) -> list[Frame]:
        """Many are begun before any is read, so that one is filled in while the next is set up."""
        frames: list[Frame] = []
        with self._context:
            begun: list[tuple[Shot, Any]] = []
            alike: Counter[tuple[Any, ...]] = Counter()
            for shot in shots:
                kind = (shot.camera.width, shot.camera.height, shot.layers)
                alike[kind] += 1
                self._paint(target := self._target(*kind, alike[kind]), shot)
                begun.append((shot, target))
                pixels = sum(width * height * n for (width, height, _), n in alike.items())
                if pixels > AT_ONCE_PX or len(begun) == MOST_TARGETS // 2:
                    frames += [_read(*each) for each in begun]
                    begun, alike = [], Counter()
            frames += [_read(*each) for each in begun]
            self._uploads.trim()
        return frames

    def _target(self, *key: Any) -> Any:
        """The least recently used are let go."""
        if (target := self._targets.pop(key, None)) is None:
            width, height, layers, _ = key
            buffers = [
                self._context.renderbuffer((width, height), n, dtype=dtype)
                for n, dtype in FORMATS[:layers]
            ]
            depths = self._context.depth_renderbuffer((width, height))
            target = self._context.framebuffer(buffers, depths)
        if len(self._targets) == MOST_TARGETS:
            old = self._targets.pop(next(iter(self._targets)))
            for resource in (old, *old.color_attachments, old.depth_attachment):
                resource.release()
        self._targets[key] = target
        return target

    def _look_through(self, to_clip: Matrix) -> None:
        self._view.orphan()
        self._view.write(to_clip.T.astype(np.float32).tobytes())

    def _paint(self, target: Any, shot: Shot) -> None:
        drawn, camera, air = shot.drawn, shot.camera, shot.drawn.atmosphere
        lens, things = shot.lens(), drawn.moving + drawn.still
        near = self._culler.visible(things, lens)
        far = self._culler.visible(drawn.backdrop, lens)

        view = np.zeros((VIEW_FLOATS // 4, 4), np.float32)
        view[:4] = shot.to_clip.T
        half = camera.width / 2 / camera.focal_px, camera.height / 2 / camera.focal_px, 1
        view[8:11, :3] = (shot.camera_to_world[:3, :3] * half).T
        view[11:16] = air_rows(air)
        view[16, 0] = shot.hours
        defines = (*_defines(air), f"LAYERS {shot.layers:d}")
        if air.night:
            view[-MOST_FIRES:] = self._culler.fires(things, shot.eye, shot.sight_m)
            flicker = sum(math.sin(rate * drawn.time_s) for rate in (7.3, 11.9, 17.1))
            view[-MOST_FIRES:, 3] *= air.night * (1 + 0.035 * flicker)
        if camera.shadows:
            view[4:8] = self._shadows.cast(drawn, shot.eye).T
        self._view.orphan()
        self._view.write(view)

        target.use()
        target.clear()
        self._uploads.draw(near, (*defines, "SHADOWS") if camera.shadows else defines)
        self._uploads.draw(far, (*defines, "BACKDROP"))
        if (sky := self._skies.get(defines)) is None:
            program = self._uploads.program("sky", *defines)
            sky = self._skies[defines] = self._context.vertex_array(program, [])
        self._context.enable_only(moderngl.DEPTH_TEST)
        sky.render(vertices=3)


def _read(shot: Shot, target: Any) -> Frame:
    layers = shot.blank()
    for index, layer in enumerate(layers[: shot.layers]):
        components, stored = math.prod(layer.shape[2:]), FORMATS[index][1]
        target.read_into(layer, components=components, attachment=index, dtype=stored)
    rgb, depth, ids, normals = layers
    if normals.size:
        normals = normals @ shot.camera_to_world[:3, :3].astype(np.float32)
    return Frame(rgb, depth, ids, normals)
