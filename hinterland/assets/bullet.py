"""A pybullet client, and meshes as its shapes."""

import os
import tempfile
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from numpy.typing import NDArray


@cache
def _pybullet() -> Any:
    """Its C code prints a banner to stderr."""
    stderr = os.dup(2)
    try:
        with Path(os.devnull).open("w") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        import pybullet
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)
    return pybullet


class Bullet:
    """pybullet's functions and constants, bound to a world of its own."""

    def __init__(self) -> None:
        self._client = _pybullet().connect(_pybullet().DIRECT)
        self.clear()

    def __getattr__(self, name: str) -> Any:
        member = getattr(_pybullet(), name)
        if callable(member):
            member = partial(member, physicsClientId=self._client)
        setattr(self, name, member)
        return member

    def clear(self) -> None:
        """Nothing else frees a shape."""
        self.resetSimulation()
        self.setPhysicsEngineParameter(enableFileCaching=0, deterministicOverlappingPairs=1)
        # Given no looks, each new body would read its mesh file again to draw itself with.
        self._looks = self.createVisualShape(self.GEOM_SPHERE, 0.1)

    def mesh_shape(self, corners: NDArray[np.floating], concave: bool) -> int:
        """Of (n, 3, 3) triangles, through a file: shapes made from arrays leak and are capped."""
        solid = trimesh.Trimesh(**trimesh.triangles.to_kwargs(corners), process=False)
        with tempfile.TemporaryDirectory() as folder:
            solid.export(path := Path(folder) / "shape.obj")
            flags = self.GEOM_FORCE_CONCAVE_TRIMESH if concave else 0
            return self.createCollisionShape(self.GEOM_MESH, fileName=str(path), flags=flags)

    def body(self, shape: int, position: Any, orientation: Any, mass_kg: float = 0.0) -> int:
        return self.createMultiBody(
            mass_kg, shape, self._looks, position, orientation, useMaximalCoordinates=True
        )
