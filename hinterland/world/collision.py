"""Questions about solid things, put to pybullet. Nothing is ever stepped, so it holds no state."""

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from numpy.typing import NDArray

from hinterland.assets.mesh import Mesh


def _import_pybullet() -> Any:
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


class Collider:
    """Tests an upright capsule against the things last given to `surround`."""

    def __init__(self, radius_m: float, bottom_m: float, top_m: float) -> None:
        self._bullet = _import_pybullet()
        self._client = {"physicsClientId": self._bullet.connect(self._bullet.DIRECT)}
        self._bullet.setPhysicsEngineParameter(enableFileCaching=0, **self._client)
        self._middle = np.array([0, 0, (bottom_m + top_m) / 2])
        self._capsule = self._bullet.createCollisionShape(
            self._bullet.GEOM_CAPSULE,
            radius=radius_m,
            height=top_m - bottom_m - 2 * radius_m,
            **self._client,
        )
        # Given no looks, each new body would read its mesh file again to draw itself with.
        self._looks = self._bullet.createVisualShape(self._bullet.GEOM_SPHERE, 0.1, **self._client)
        self._shapes: dict[tuple[Mesh, float], int] = {}
        self._bodies: dict[int, int] = {}

    def close(self) -> None:
        self._bullet.disconnect(**self._client)

    def surround(self, solids: Iterable[tuple[Mesh, np.void]]) -> None:
        """Keep bodies for just these instances."""
        bodies = {}
        for mesh, instance in solids:
            id = int(instance["id"])
            bodies[id] = self._bodies.pop(id) if id in self._bodies else self._body(mesh, instance)
        for body in self._bodies.values():
            self._bullet.removeBody(body, **self._client)
        self._bodies = bodies

    def deepest_overlap(self, feet: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        """How far the capsule is inside anything, and the (3,) direction out of it."""
        overlaps = [(0.0, (0.0, 0.0, 0.0))]
        for body in self._bodies.values():
            points = self._bullet.getClosestPoints(
                bodyA=-1,
                bodyB=body,
                distance=0.0,
                collisionShapeA=self._capsule,
                collisionShapePositionA=feet + self._middle,
                **self._client,
            )
            overlaps += [(-point[8], point[7]) for point in points]
        depth_m, direction = max(overlaps)
        return depth_m, np.array(direction)

    def floor_m(self, x: float, y: float, high_m: float, low_m: float) -> float:
        """The height of the first surface on the way down from `high_m`, or else `low_m`."""
        if not self._bodies or high_m <= low_m:
            return low_m
        ((body, _, _, point, _),) = self._bullet.rayTest(
            (x, y, high_m), (x, y, low_m), **self._client
        )
        return point[2] if body >= 0 else low_m

    def _body(self, mesh: Mesh, instance: np.void) -> int:
        half_turn = -np.radians(instance["heading_deg"]) / 2
        return self._bullet.createMultiBody(
            baseCollisionShapeIndex=self._shape(mesh, float(instance["scale"])),
            baseVisualShapeIndex=self._looks,
            basePosition=instance["position"],
            baseOrientation=(0, 0, np.sin(half_turn), np.cos(half_turn)),
            useMaximalCoordinates=True,
            **self._client,
        )

    def _shape(self, mesh: Mesh, scale: float) -> int:
        """Shared, since pybullet frees none. From a file, since shapes from arrays are capped."""
        if (mesh, scale) not in self._shapes:
            corners = np.concatenate([part.vertices[part.faces] for part in mesh.parts])
            solid = trimesh.Trimesh(**trimesh.triangles.to_kwargs(corners * scale), process=False)
            with tempfile.TemporaryDirectory() as folder:
                solid.export(path := Path(folder) / "shape.obj")
                self._shapes[mesh, scale] = self._bullet.createCollisionShape(
                    self._bullet.GEOM_MESH,
                    fileName=str(path),
                    flags=self._bullet.GEOM_FORCE_CONCAVE_TRIMESH,
                    **self._client,
                )
        return self._shapes[mesh, scale]
