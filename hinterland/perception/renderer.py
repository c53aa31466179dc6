"""Draw lists to pictures, through moderngl."""

from dataclasses import dataclass
from typing import Any, Self

import moderngl
import numpy as np
from numpy.typing import NDArray

from hinterland.assets.drawlist import SIGHT_M, Atmosphere, Batch, DrawList
from hinterland.geometry import rotation
from hinterland.perception.camera import Camera
from hinterland.perception.context import Uploads, open_context
from hinterland.perception.culling import Culler, side_planes

NEAR_M = 0.05
FAR_M = 1200.0  # past the fog, so that nothing is seen to be cut off
FILMED_RANGE = 0.75  # of the fog's: beyond it, a thing keeps under 3% of its colour
SHADOW_PX = 2048
SHADOW_REACH_M = 72.0

Matrix = NDArray[np.float64]


@dataclass(frozen=True)
class Frame:
    rgb: NDArray[np.uint8]  # (height, width, 3)
    depth: NDArray[np.float32]  # (height, width)
    ids: NDArray[np.uint32]  # (height, width)


def _sun_axes(atmosphere: Atmosphere) -> Matrix:
    """Rows: across the sun's view, up it, and toward the sun."""
    elevation = np.radians(atmosphere.sun_elevation_deg)
    sin, cos = np.sin(elevation), np.cos(elevation)
    axes = np.array([[-1, 0, 0], [0, -sin, cos], [0, cos, sin]])
    return axes @ rotation(atmosphere.sun_bearing_deg).T


class Renderer:
    """Draws for one camera. Each has a context of its own, and enters it for every use."""

    def __init__(self, camera: Camera) -> None:
        self._camera = camera
        self._context = open_context()
        self._targets: dict[str, Any] = {}
        self._still = self._backdrop = Culler(())
        self._shadowed: tuple[tuple[Batch, ...], Matrix] | None = None
        with self._context as context:
            self.device: str = f"{context.info['GL_RENDERER']}, {context.info['GL_VERSION']}"
            self._uploads = Uploads(context)
            self._sky = context.vertex_array(self._uploads.program("sky", "sky"), [])
            context.depth_func = "<="
            context.front_face = "cw"  # the picture is drawn top row first, which mirrors it

    def close(self) -> None:
        self._context.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def sense(self, drawn: DrawList, camera_to_world: Matrix) -> Frame:
        """One sample a pixel, since more would blend depths and ids across edges."""
        with self._context:
            target = self._target("sensor", [(4, "f1"), (1, "f4"), (1, "u4")])
            self._draw(target, drawn, camera_to_world, to_shadow=None)
            shape = (self._camera.height, self._camera.width)
            frame = Frame(self._rgb(target), np.empty(shape, "f4"), np.empty(shape, "u4"))
            target.read_into(frame.depth, components=1, attachment=1, dtype="f4")
            target.read_into(frame.ids, components=1, attachment=2, dtype="u4")
            return frame

    def film(self, drawn: DrawList, camera_to_world: Matrix) -> NDArray[np.uint8]:
        """Colour alone, with the sun's shadows."""
        with self._context:
            to_shadow = self._cast_shadows(drawn, camera_to_world[:3, 3])
            target = self._target("film", [(4, "f1")])
            self._draw(target, drawn, camera_to_world, to_shadow)
            return self._rgb(target)

    def _target(self, name: str, layers: list[tuple[int, str]]) -> Any:
        if name not in self._targets:
            size = (self._camera.width, self._camera.height)
            self._targets[name] = self._context.framebuffer(
                [self._context.renderbuffer(size, n, dtype=dtype) for n, dtype in layers],
                self._context.depth_renderbuffer(size),
            )
        return self._targets[name]

    def _rgb(self, target: Any) -> NDArray[np.uint8]:
        rgb = np.empty((self._camera.height, self._camera.width, 3), np.uint8)
        target.read_into(rgb, components=3)
        return rgb

    def _draw(
        self, target: Any, drawn: DrawList, camera_to_world: Matrix, to_shadow: Matrix | None
    ) -> None:
        focal = 2 * self._camera.intrinsics[0, 0]
        scale = np.diag([focal / self._camera.width, focal / self._camera.height, 1])
        to_screen = scale @ camera_to_world[:3, :3].T
        to_clip = np.zeros((4, 4))
        to_clip[:, :3] = to_screen[[0, 1, 2, 2]]
        to_clip[2] *= (FAR_M + NEAR_M) / (FAR_M - NEAR_M)
        to_clip[2, 3] = -2 * FAR_M * NEAR_M / (FAR_M - NEAR_M)

        air = drawn.atmosphere
        uniforms = {
            **vars(air),
            "sight_m": min(SIGHT_M, air.range_m),
            "sun_direction": _sun_axes(air)[2],
            "to_clip": to_clip,
            "to_ray": np.linalg.inv(to_screen),
            "to_shadow": to_shadow,
            "shadow_map": 1,
        }
        target.use()
        target.clear()
        filming = to_shadow is not None
        shaders = ("mesh", "mesh", "SHADOWS") if filming else ("mesh", "mesh")
        range_m, eye = air.range_m * (FILMED_RANGE if filming else 1), camera_to_world[:3, 3]
        if drawn.still is not self._still.batches or drawn.backdrop is not self._backdrop.batches:
            self._still, self._backdrop = Culler(drawn.still), Culler(drawn.backdrop)
        self._draw_batches(Culler(drawn.moving), eye, range_m, shaders, uniforms)
        self._draw_batches(self._still, eye, range_m, shaders, uniforms)
        self._draw_batches(self._backdrop, eye, range_m, ("mesh", "mesh", "BACKDROP"), uniforms)
        self._context.enable_only(moderngl.DEPTH_TEST)
        _assign(self._sky.program, uniforms)
        self._sky.render(vertices=3)
        self._uploads.trim()

    def _draw_batches(
        self,
        culler: Culler,
        eye: Matrix,
        range_m: float,
        shaders: tuple[str, ...],
        uniforms: dict[str, Any],
    ) -> None:
        planes = side_planes(uniforms["to_clip"])
        ready = set()
        for batch, rows in culler.visible(eye, planes, range_m):
            self._uploads.placements.orphan(rows.nbytes)
            self._uploads.placements.write(rows)
            for uploaded in self._uploads.parts(batch.mesh):
                program = self._uploads.program(*shaders, *uploaded.defines)
                if program.glo not in ready:
                    _assign(program, uniforms)
                    ready.add(program.glo)
                two_sided = uploaded.part.two_sided
                _assign(program, {"sink_m": min(batch.range_m, 1e9), "two_sided": two_sided})
                culling = 0 if two_sided else moderngl.CULL_FACE
                self._context.enable_only(moderngl.DEPTH_TEST | culling)
                if uploaded.texture:
                    uploaded.texture.use(0)
                self._uploads.vertex_array(uploaded, program).render(instances=len(rows))

    def _cast_shadows(self, drawn: DrawList, eye: Matrix) -> Matrix:
        """Redraw the sun's depth map if the surroundings have changed. Returns the way into it."""
        axes = _sun_axes(drawn.atmosphere)
        to_map = np.eye(4)
        to_map[:3, :3] = axes / np.array([[1], [1], [-4]]) / SHADOW_REACH_M
        if "shadow" not in self._targets:
            depths = self._context.depth_texture((SHADOW_PX, SHADOW_PX))
            depths.compare_func = "<="
            self._targets["shadow"] = self._context.framebuffer(depth_attachment=depths)
        target = self._targets["shadow"]
        if self._shadowed is None or self._shadowed[0] is not drawn.still:
            # Moving the map by whole texels keeps the edges of shadows from crawling.
            texel_m = 2 * SHADOW_REACH_M / SHADOW_PX
            centre = np.round(axes @ eye / texel_m) * texel_m @ axes
            self._shadowed = drawn.still, centre
            target.use()
            target.clear()
            tall = Culler(tuple(batch for batch in drawn.still if batch.casts_shadow))
            self._draw_batches(tall, centre, np.inf, ("mesh", "shadow"), {"to_clip": to_map})
        target.depth_attachment.use(1)
        to_map[:3, 3] = to_map[:3, :3] @ (eye - self._shadowed[1])
        return to_map


def _assign(program: Any, uniforms: dict[str, Any]) -> None:
    """Set those of the uniforms that the program uses."""
    for name, value in uniforms.items():
        if (uniform := program.get(name, None)) is not None:
            uniform.value = tuple(value.T.ravel()) if isinstance(value, np.ndarray) else value
