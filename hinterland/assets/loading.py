"""Users' mesh files."""

from pathlib import Path
from typing import Any, Literal

import numpy as np
import trimesh

from hinterland.assets.mesh import Mesh, Part
from hinterland.errors import InputError, first_line

Axis = Literal["y", "z"]

DEFAULT_UP: dict[str, Axis] = {".glb": "y", ".gltf": "y", ".obj": "y", ".ply": "z", ".stl": "z"}
# Takes glTF's front, +z, to north.
Y_UP_TO_Z_UP = np.array([[-1, 0, 0, 0], [0, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 1]], np.float64)
GREY = (180, 180, 180)
MAX_FILE_MB = 500
MAX_TEXTURE_PX = 4096


def load_mesh(path: Path, up: Axis | None = None) -> Mesh:
    """The file's triangles, turned upright, with the middle of their footprint at the origin."""
    suffix = path.suffix.lower()
    if not path.is_file():
        raise InputError(f"the mesh file {path} does not exist")
    if suffix not in DEFAULT_UP:
        raise InputError(f"{path} is not one of the mesh formats {', '.join(DEFAULT_UP)}")
    if path.stat().st_size > MAX_FILE_MB * 1e6:
        raise InputError(f"the mesh file {path} is larger than {MAX_FILE_MB} MB")
    try:
        geometries = trimesh.load_scene(path).dump()
    except Exception as error:  # trimesh's parsers raise whatever they trip over
        raise InputError(f"{path} cannot be read as {suffix}: {first_line(error)}") from error
    pieces = [g for g in geometries if isinstance(g, trimesh.Trimesh) and g.area > 0]
    if not pieces:
        raise InputError(f"the mesh file {path} holds no triangles that can be read")
    if (up or DEFAULT_UP[suffix]) == "y":
        for piece in pieces:
            piece.apply_transform(Y_UP_TO_Z_UP)
    corners = np.concatenate([piece.bounds for piece in pieces])
    low, high = corners.min(0), corners.max(0)
    origin = np.array([*(low[:2] + high[:2]) / 2, low[2]])
    return Mesh(tuple(_part(piece, origin) for piece in pieces))


def _part(piece: Any, origin: np.ndarray) -> Part:
    """Corners are unshared, so that faces can keep their own colours and hard edges."""
    corner = piece.faces.ravel()
    visual = piece.visual
    colours = np.zeros((len(corner), 4), np.uint8)
    colours[:, :3] = GREY
    uv = texture = None
    if visual.kind == "vertex":
        colours[:, :3] = visual.vertex_colors[corner, :3]
    elif visual.kind == "face":
        colours[:, :3] = visual.face_colors[:, :3].repeat(3, axis=0)
    elif visual.kind == "texture":
        material = visual.material
        image = getattr(material, "baseColorTexture", None) or getattr(material, "image", None)
        colours[:, :3] = material.main_color[:3]
        if image is not None and visual.uv is not None:
            image = image.convert("RGBA")
            image.thumbnail((MAX_TEXTURE_PX, MAX_TEXTURE_PX))
            texture = np.asarray(image)
            uv = (visual.uv[corner, :2] * (1, -1) + (0, 1)).astype(np.float32)
            factor = getattr(material, "baseColorFactor", None)
            colours[:, :3] = 255 if factor is None else factor[:3]
    return Part(
        vertices=(piece.vertices[corner] - origin).astype(np.float32),
        normals=piece.face_normals.repeat(3, axis=0).astype(np.float32),
        colours=colours,
        faces=np.arange(len(corner), dtype=np.uint32).reshape(-1, 3),
        uv=uv,
        texture=texture,
        two_sided=True,
    )
