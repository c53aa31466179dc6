"""A mesh as plain arrays: in metres, z up, facing north, standing on z = 0."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

HEAD_M = 2.0


@dataclass(frozen=True, eq=False)
class Part:
    """Triangles that share a material."""

    vertices: NDArray[np.float32]  # (n, 3)
    normals: NDArray[np.float32]  # (n, 3)
    colours: NDArray[np.uint8]  # (n, 4): sRGB, then how much the surface glows
    faces: NDArray[np.uint32]  # (m, 3)
    uv: NDArray[np.float32] | None = None  # (n, 2), from the texture's top left
    texture: NDArray[np.uint8] | None = None  # (height, width, 4)
    two_sided: bool = False


@dataclass(frozen=True, eq=False)
class Mesh:
    parts: tuple[Part, ...]

    @cached_property
    def bounds(self) -> NDArray[np.float64]:
        """(2, 3): the lowest corner and the highest."""
        vertices = np.concatenate([part.vertices for part in self.parts])
        return np.array([vertices.min(0), vertices.max(0)], np.float64)

    @cached_property
    def radius_m(self) -> float:
        """Of the upright cylinder about the origin that holds the mesh."""
        return max(float(np.hypot(*part.vertices[:, :2].T).max()) for part in self.parts)

    @cached_property
    def footprint_m(self) -> float:
        """The same for what a walker can meet, leaving out crowns and eaves."""
        low = [part.vertices[part.vertices[:, 2] < HEAD_M, :2] for part in self.parts]
        return float(np.hypot(*np.concatenate(low).T).max())

    def to_record(self) -> list[dict[str, Any]]:
        return [vars(part) for part in self.parts]

    @classmethod
    def from_record(cls, record: list[dict[str, Any]]) -> "Mesh":
        return cls(tuple(Part(**part) for part in record))
