"""The same placed meshes in MuJoCo and in pybullet's TinyRenderer, each set up to be quick."""

import os

import numpy as np
from scipy.spatial.transform import Rotation

from hinterland.assets.bullet import Bullet
from hinterland.assets.drawlist import SIGHT_M, Batch
from hinterland.assets.mesh import Mesh
from hinterland.geometry import facing

os.environ.setdefault("MUJOCO_GL", "egl")

FROM_OPENCV = np.diag([1.0, -1, -1, 1])
NEAR_M = 0.05


def _arrays(mesh: Mesh) -> tuple[np.ndarray, np.ndarray, list[float]]:
    """Vertices, faces, and one colour, since neither draws vertex colours."""
    vertices, faces = np.unique(mesh.corners.reshape(-1, 3), axis=0, return_inverse=True)
    return vertices, faces.reshape(-1, 3), [*mesh.parts[0].colours[:, :3].mean(0) / 255, 1]


class MuJoCo:
    """Colour alone, with no shadows, reflections, multisampling, textures or fog."""

    def __init__(self, batches: list[Batch], side_px: int) -> None:
        import mujoco

        spec = mujoco.MjSpec()
        spec.stat.extent, spec.visual.map.znear, spec.visual.map.zfar = 1, NEAR_M, SIGHT_M
        spec.visual.quality.offsamples = spec.visual.quality.shadowsize = 0
        spec.visual.global_.offwidth = spec.visual.global_.offheight = side_px
        spec.worldbody.add_camera(name="eye", fovy=90)
        for mesh in dict.fromkeys(batch.mesh for batch in batches):
            vertices, faces, colour = _arrays(mesh)
            added = spec.add_mesh(
                name=str(id(mesh)), inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL
            )
            added.uservert, added.userface = vertices.ravel().tolist(), faces.ravel().tolist()
            for (instance,) in (batch.instances for batch in batches if batch.mesh is mesh):
                spec.worldbody.add_geom(
                    type=mujoco.mjtGeom.mjGEOM_MESH,
                    meshname=added.name,
                    pos=instance["position"],
                    quat=np.roll(facing(instance["heading_deg"]), 1),
                    rgba=colour,
                    contype=0,
                    conaffinity=0,
                )
        model = spec.compile()
        self._data = mujoco.MjData(model)
        mujoco.mj_forward(model, self._data)
        self._renderer = mujoco.Renderer(model, side_px, side_px)
        for flag in (mujoco.mjtRndFlag.mjRND_SHADOW, mujoco.mjtRndFlag.mjRND_REFLECTION):
            self._renderer.scene.flags[flag] = False

    def draw(self, camera_to_world: np.ndarray) -> np.ndarray:
        self._data.cam_xpos[0] = camera_to_world[:3, 3]
        self._data.cam_xmat[0] = (camera_to_world @ FROM_OPENCV)[:3, :3].ravel()
        self._renderer.update_scene(self._data, "eye")
        return self._renderer.render()

    def depth(self, camera_to_world: np.ndarray) -> np.ndarray:
        self._renderer.enable_depth_rendering()
        depth = self.draw(camera_to_world)
        self._renderer.disable_depth_rendering()
        return depth

    def close(self) -> None:
        self._renderer.close()


class Tiny:
    """Colour and depth, with no shadows or segmentation."""

    def __init__(self, batches: list[Batch], side_px: int) -> None:
        self._bullet, self._side_px = (bullet := Bullet()), side_px
        for mesh in dict.fromkeys(batch.mesh for batch in batches):
            vertices, faces, colour = _arrays(mesh)
            looks = bullet.createVisualShape(
                bullet.GEOM_MESH,
                vertices=vertices.tolist(),
                indices=faces.ravel().tolist(),
                rgbaColor=colour,
            )
            for (instance,) in (batch.instances for batch in batches if batch.mesh is mesh):
                turn = Rotation.from_euler("z", -instance["heading_deg"], degrees=True).as_quat()
                bullet.createMultiBody(0, -1, looks, instance["position"], turn)
        self._projection = bullet.computeProjectionMatrixFOV(90, 1, NEAR_M, SIGHT_M)

    def _image(self, camera_to_world: np.ndarray) -> tuple:
        return self._bullet.getCameraImage(
            self._side_px,
            self._side_px,
            np.linalg.inv(camera_to_world @ FROM_OPENCV).T.ravel().tolist(),
            self._projection,
            renderer=self._bullet.ER_TINY_RENDERER,
            flags=self._bullet.ER_NO_SEGMENTATION_MASK,
        )

    def draw(self, camera_to_world: np.ndarray) -> np.ndarray:
        return self._image(camera_to_world)[2]

    def depth(self, camera_to_world: np.ndarray) -> np.ndarray:
        stored = np.reshape(self._image(camera_to_world)[3], (self._side_px,) * 2)
        return SIGHT_M * NEAR_M / (SIGHT_M - (SIGHT_M - NEAR_M) * stored)

    def close(self) -> None:
        self._bullet.disconnect()
