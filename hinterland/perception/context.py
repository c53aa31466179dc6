"""A headless OpenGL context, and what it holds: shader programs and uploaded meshes."""

import sys
from dataclasses import dataclass, field
from importlib import resources
from typing import Any
from weakref import ref

import moderngl
import numpy as np

from hinterland.assets.mesh import Mesh, Part
from hinterland.errors import HinterlandError, first_line

INSTALL_GRAPHICS = "sudo apt-get install -y libegl1 libgl1 libgl1-mesa-dri"

# Per drawn copy, relative to the eye, so that float32 is as precise far from the origin as near it.
PLACEMENT = np.dtype([("offset_scale", "f4", 4), ("sin_cos", "f4", 2), ("id", "u4")])


def open_context() -> Any:
    options: dict[str, Any] = {"backend": "egl"} if sys.platform == "linux" else {}
    try:
        return moderngl.create_context(require=330, standalone=True, **options)
    except Exception as error:  # glcontext raises plain Exceptions
        cure = f"On Debian or Ubuntu, run: {INSTALL_GRAPHICS}"
        raise HinterlandError(
            f"OpenGL 3.3 is not available ({first_line(error)}). {cure}"
        ) from None


@dataclass
class Uploaded:
    part: Part
    vertices: Any
    faces: Any
    texture: Any
    defines: tuple[str, ...]
    arrays: dict[int, Any] = field(default_factory=dict)  # by program


class Uploads:
    """Every method must be called inside `with context:`."""

    def __init__(self, context: Any) -> None:
        self._context = context
        self.placements = context.buffer(reserve=PLACEMENT.itemsize, dynamic=True)
        self.programs: dict[tuple[str, ...], Any] = {}
        self._meshes: dict[ref[Mesh], list[Uploaded]] = {}
        self._textures: dict[int, Any] = {}  # by the id of an array that a kept mesh holds

    def program(self, vertex: str, fragment: str, *defines: str) -> Any:
        key = (vertex, fragment, *defines)
        if key not in self.programs:
            folder = resources.files(__package__) / "shaders"
            head = "#version 330\n" + "".join(f"#define {name}\n" for name in defines)
            head += (folder / "light.glsl").read_text()
            self.programs[key] = self._context.program(
                vertex_shader=head + (folder / f"{vertex}.vert.glsl").read_text(),
                fragment_shader=head + (folder / f"{fragment}.frag.glsl").read_text(),
            )
        return self.programs[key]

    def parts(self, mesh: Mesh) -> list[Uploaded]:
        if (key := ref(mesh)) not in self._meshes:
            self._meshes[key] = [self._upload(part) for part in mesh.parts]
        return self._meshes[key]

    def vertex_array(self, uploaded: Uploaded, program: Any) -> Any:
        if program.glo not in uploaded.arrays:
            content = [
                (uploaded.vertices, "3f 3f 4f1 2f", "vertex", "normal", "colour", "uv"),
                (self.placements, "4f 2f 1u/i", "offset_scale", "sin_cos", "id"),
            ]
            uploaded.arrays[program.glo] = self._context.vertex_array(
                program, content, uploaded.faces, skip_errors=True
            )
        return uploaded.arrays[program.glo]

    def trim(self) -> None:
        """Free the meshes that nothing else holds any more, and the textures that only they had."""
        stale = [key for key in self._meshes if key() is None]
        for mesh in stale:
            for uploaded in self._meshes.pop(mesh):
                for resource in (*uploaded.arrays.values(), uploaded.vertices, uploaded.faces):
                    resource.release()
        if stale:
            held = {id(each.part.texture) for parts in self._meshes.values() for each in parts}
            for key in self._textures.keys() - held:
                self._textures.pop(key).release()

    def _upload(self, part: Part) -> Uploaded:
        uv = np.zeros((len(part.vertices), 2), np.float32) if part.uv is None else part.uv
        columns = (part.vertices, part.normals, part.colours, uv)
        rows = np.hstack([np.ascontiguousarray(column).view(np.uint8) for column in columns])
        buffers = self._context.buffer(rows), self._context.buffer(part.faces.tobytes())
        if (pixels := part.texture) is None:
            return Uploaded(part, *buffers, None, ())
        if id(pixels) not in self._textures:
            texture = self._context.texture(pixels.shape[1::-1], 4, pixels.tobytes())
            texture.build_mipmaps()
            texture.filter = (moderngl.LINEAR_MIPMAP_NEAREST, moderngl.LINEAR)
            self._textures[id(pixels)] = texture
        defines = ("TEXTURED", "CUTOUT") if pixels[..., 3].min() < 128 else ("TEXTURED",)
        return Uploaded(part, *buffers, self._textures[id(pixels)], defines)
