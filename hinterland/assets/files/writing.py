"""One mesh or one rigged figure as a glTF binary, facing +z as that format asks."""

import io
import json
import struct
from typing import Any

import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation

from hinterland.assets.figures.figure import Clip, square
from hinterland.assets.figures.skeleton import JOINTS, PARENTS, Rig
from hinterland.assets.files.document import COMPONENTS, WIDTHS
from hinterland.assets.files.surfaces import GAMMA
from hinterland.assets.loading import Y_UP_TO_Z_UP as SWAP  # which is its own inverse
from hinterland.assets.mesh import Mesh, Part

VERTICES, INDICES = 34962, 34963


class _Glb:
    def __init__(self, mesh: Mesh) -> None:
        self._json: dict[str, Any] = {
            "asset": {"version": "2.0", "generator": "Hinterland"},
            "scene": 0,
        }
        self._data = bytearray()
        self.add("meshes", {"primitives": list(map(self._primitive, mesh.moved(SWAP).parts))})

    def add(self, kind: str, entry: dict[str, Any]) -> int:
        self._json.setdefault(kind, []).append(entry)
        return len(self._json[kind]) - 1

    def _view(self, data: bytes, **more: int) -> int:
        view = {"buffer": 0, "byteOffset": len(self._data), "byteLength": len(data), **more}
        self._data += data + bytes(-len(data) % 4)
        return self.add("bufferViews", view)

    def array(self, values: np.ndarray, kind: str = "<f4", **view: int) -> int:
        rows = np.ascontiguousarray(values, kind).reshape(len(values), -1)
        accessor = {
            "bufferView": self._view(rows.tobytes(), **view),
            "componentType": next(code for code, each in COMPONENTS.items() if each == kind),
            "type": next(name for name, width in WIDTHS.items() if width == rows.shape[1]),
            "count": len(rows),
            "min": rows.min(axis=0).tolist(),
            "max": rows.max(axis=0).tolist(),
        }
        return self.add("accessors", accessor)

    def _primitive(self, part: Part) -> dict[str, Any]:
        columns = {
            "POSITION": part.vertices,
            "NORMAL": np.where(part.normals.any(axis=1, keepdims=True), part.normals, (0, 1, 0)),
            "COLOR_0": (part.colours[:, :3] / 255) ** GAMMA,
            "TEXCOORD_0": part.uv,
            "JOINTS_0": part.joints,
            "WEIGHTS_0": part.weights,
        }
        paint: dict[str, Any] = {"metallicFactor": 0}
        if part.texture is not None:
            Image.fromarray(part.texture).save(png := io.BytesIO(), "PNG")
            image = self.add(
                "images", {"bufferView": self._view(png.getvalue()), "mimeType": "image/png"}
            )
            paint["baseColorTexture"] = {"index": self.add("textures", {"source": image})}
        material = {"pbrMetallicRoughness": paint, "doubleSided": part.two_sided}
        return {
            "attributes": {
                name: self.array(values, "<u2" if name == "JOINTS_0" else "<f4", target=VERTICES)
                for name, values in columns.items()
                if values is not None
            },
            "indices": self.array(part.faces.ravel(), "<u4", target=INDICES),
            "material": self.add(
                "materials", material | {"alphaMode": "MASK" if part.cutout else "OPAQUE"}
            ),
        }

    def finish(self, roots: list[int]) -> bytes:
        self.add("scenes", {"nodes": roots})
        self.add("buffers", {"byteLength": len(self._data)})
        text = json.dumps(self._json).encode()
        chunks = (b"JSON", text + b" " * (-len(text) % 4)), (b"BIN\0", bytes(self._data))
        body = b"".join(struct.pack("<I", len(data)) + kind + data for kind, data in chunks)
        return b"glTF" + struct.pack("<2I", 2, 12 + len(body)) + body


def mesh_glb(mesh: Mesh, name: str) -> bytes:
    glb = _Glb(mesh)
    return glb.finish([glb.add("nodes", {"name": name, "mesh": 0})])


def figure_glb(rig: Rig, clips: dict[str, Clip]) -> bytes:
    """Its first nodes are the joints. The one after them marks the eyes."""
    glb, parents = _Glb(rig.mesh), PARENTS | {"eyes": "head"}
    places = {name: SWAP[:3, :3] @ at for name, at in (rig.joints | {"eyes": rig.eyes}).items()}
    for name, parent in parents.items():
        node = {"name": name, "translation": (places[name] - places.get(parent or "", 0)).tolist()}
        children = [n for n, each in enumerate(parents.values()) if each == name]
        glb.add("nodes", node | ({"children": children} if children else {}))
    rest = np.tile(np.eye(4), (len(JOINTS), 1, 1))
    rest[:, :3, 3] = [places[name] for name in JOINTS]
    glb.add(
        "skins",
        {"joints": list(JOINTS.values()), "inverseBindMatrices": glb.array(np.linalg.inv(rest).mT)},
    )
    for name, clip in clips.items():
        placed = SWAP @ square(np.concatenate([clip.bones, clip.bones[:1]])) @ SWAP @ rest
        moves = {(0, "translation"): placed[:, 0, :3, 3]}
        for n, parent in enumerate(PARENTS.values()):
            local = (
                np.linalg.inv(placed[:, JOINTS[parent]]) @ placed[:, n] if parent else placed[:, n]
            )
            moves[n, "rotation"] = Rotation.from_matrix(local[:, :3, :3]).as_quat(canonical=True)
        times = glb.array(np.linspace(0, clip.seconds, len(placed)))
        samplers = [{"input": times, "output": glb.array(rows)} for rows in moves.values()]
        channels = [
            {"sampler": k, "target": {"node": n, "path": path}} for k, (n, path) in enumerate(moves)
        ]
        glb.add("animations", {"name": name, "samplers": samplers, "channels": channels})
    return glb.finish([0, glb.add("nodes", {"name": "figure", "mesh": 0, "skin": 0})])
