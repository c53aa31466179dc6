"""What an OpenGL context holds: shader programs, meshes, textures and impostors."""

from dataclasses import dataclass, field
from importlib import resources
from typing import Any
from weakref import ref

import moderngl
import numpy as np

from hinterland.assets.detail import levels
from hinterland.assets.mesh import Mesh, Part
from hinterland.perception import impostors
from hinterland.perception.culling import MOST_FIRES, Draw

CONSTANTS = {"BEARINGS": impostors.BEARINGS, "TILTS": impostors.TILTS, "FIRES": MOST_FIRES}
PLACED = ("4f 4f 1u/i", "offset_scale", "turn", "id")
SURFACE_UNIT = 0

Defines = tuple[str, ...]


@dataclass
class Uploaded:
    """A part of a mesh, or the impostor of a whole one."""

    shader: str
    defines: Defines
    buffers: tuple[Any, ...]  # vertices and faces
    texture: Any
    two_sided: bool
    uniforms: dict[str, Any] = field(default_factory=dict)
    arrays: dict[Defines, Any] = field(default_factory=dict)


class Uploads:
    """Every method must be called inside `with context:`."""

    def __init__(self, context: Any) -> None:
        self._context = context
        self._placements = context.buffer(reserve=36, dynamic=True)
        self._programs: dict[Defines, Any] = {}
        self._meshes: dict[ref[Mesh], dict[bool, list[Uploaded]]] = {}
        self._textures: dict[int, tuple[np.ndarray, Any]] = {}  # by the id of the array
        self._dead: list[ref[Mesh]] = []

    def program(self, shader: str, *defines: str) -> Any:
        if (key := (shader, *defines)) not in self._programs:
            folder = resources.files(__package__) / "shaders"
            head = "#version 330\n" + "".join(f"#define {name}\n" for name in defines)
            head += "".join(f"#define {name} {value}\n" for name, value in CONSTANTS.items())
            head += (folder / "light.glsl").read_text()
            ends = (folder / "pixel.glsl").read_text()
            program = self._programs[key] = self._context.program(
                vertex_shader=head + (folder / f"{shader}.vert.glsl").read_text(),
                fragment_shader=head + ends + (folder / f"{shader}.frag.glsl").read_text(),
            )
            if block := program.get("View", None):
                block.binding = 0
            for unit, name in enumerate(("surface", "shadow_map", "blotches")):
                if sampler := program.get(name, None):
                    sampler.value = unit
        return self._programs[key]

    def draw(self, draws: list[Draw], defines: Defines) -> None:
        for mesh, as_impostor, rows in draws:
            self._placements.orphan(rows.nbytes)
            self._placements.write(rows)
            for each in self._uploaded(mesh, as_impostor):
                self._render(each, defines, len(rows))

    def prepare(self, draws: list[Draw]) -> None:
        """Make the impostors that are missing. This changes the framebuffer."""
        for mesh, as_impostor, _ in draws:
            if as_impostor:
                self._uploaded(mesh, True)

    def _render(self, each: Uploaded, defines: Defines, copies: int) -> None:
        if (array := each.arrays.get(defines)) is None:
            program = self.program(each.shader, *defines, *each.defines)
            content = [(self._placements, *PLACED)] if "BAKING" not in defines else []
            if each.buffers:
                layout = "3f 3f 4f1 2f", "vertex", "normal", "colour", "uv"
                content.append((each.buffers[0], *layout))
            array = each.arrays[defines] = self._context.vertex_array(
                program, content, *each.buffers[1:], skip_errors=True
            )
        for name, value in each.uniforms.items():
            array.program[name].value = value
        culling = 0 if each.two_sided else moderngl.CULL_FACE
        self._context.enable_only(moderngl.DEPTH_TEST | culling)
        if each.texture:
            each.texture.use(SURFACE_UNIT)
        if each.buffers:
            array.render(instances=copies)
        else:
            array.render(moderngl.TRIANGLE_STRIP, 4, instances=copies)

    def _uploaded(self, mesh: Mesh, as_impostor: bool) -> list[Uploaded]:
        if (forms := self._meshes.get(ref(mesh))) is None:
            forms = self._meshes[ref(mesh, self._dead.append)] = {}
        if as_impostor not in forms:
            made = [self._bake(mesh)] if as_impostor else list(map(self._upload, mesh.parts))
            forms[as_impostor] = made
        return forms[as_impostor]

    def trim(self) -> None:
        """Free the meshes that nothing else holds any more, and the textures that only they had."""
        if not self._dead:
            return
        while self._dead:
            for as_impostor, parts in self._meshes.pop(self._dead.pop()).items():
                for each in parts:
                    own = [each.texture] if as_impostor else each.buffers
                    for resource in (*each.arrays.values(), *own):
                        resource.release()
        parts = [each for forms in self._meshes.values() for each in forms.get(False, ())]
        held = {id(each.texture) for each in parts}
        for key in [key for key, (_, each) in self._textures.items() if id(each) not in held]:
            self._textures.pop(key)[1].release()

    def _upload(self, part: Part) -> Uploaded:
        uv = np.zeros((len(part.vertices), 2), np.float32) if part.uv is None else part.uv
        columns = (part.vertices, part.normals, part.colours, uv)
        rows = np.hstack([np.ascontiguousarray(column).view(np.uint8) for column in columns])
        buffers = self._context.buffer(rows), self._context.buffer(part.faces.tobytes())
        traits = {"TWO_SIDED": part.two_sided, "WATER": part.water}
        texture = None
        if (pixels := part.texture) is not None:
            if id(pixels) not in self._textures:
                texture = self._context.texture(pixels.shape[1::-1], 4, pixels.tobytes())
                texture.build_mipmaps()
                texture.filter = (moderngl.LINEAR_MIPMAP_NEAREST, moderngl.LINEAR)
                self._textures[id(pixels)] = pixels, texture
            texture = self._textures[id(pixels)][1]
            traits |= {"TEXTURED": True, "CUTOUT": pixels[..., 3].min() < 128}
        defines = tuple(name for name, wanted in traits.items() if wanted)
        return Uploaded("mesh", defines, buffers, texture, part.two_sided)

    def _bake(self, mesh: Mesh) -> Uploaded:
        sheet, context = impostors.Sheet.of(mesh), self._context
        uniforms = {"centre": sheet.centre, "half_m": sheet.half_m}
        size = sheet.tile_px[0] * impostors.BEARINGS, sheet.tile_px[1] * impostors.TILTS
        atlas = context.texture(size, 2, bytes(8 * size[0] * size[1]), dtype="u4")
        atlas.filter = (moderngl.NEAREST, moderngl.NEAREST)
        target = context.framebuffer(atlas, depths := context.depth_renderbuffer(size))
        target.use()
        target.clear()
        texel_m = 2 * sheet.half_m[0] / sheet.tile_px[0]
        fine = [level.mesh for level in levels(mesh) if level.error_m < texel_m]
        for part in self._uploaded([mesh, *fine][-1], False):
            baking = Uploaded(**vars(part) | {"uniforms": uniforms, "arrays": {}})
            self._render(baking, ("BAKING",), impostors.BEARINGS * impostors.TILTS)
            baking.arrays.popitem()[1].release()
        target.release()
        depths.release()
        return Uploaded("impostor", (), (), atlas, True, uniforms | {"tile_px": sheet.tile_px})
