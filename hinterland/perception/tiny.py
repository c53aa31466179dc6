"""Draw lists to pictures with no OpenGL, through pybullet's TinyRenderer.

It knows no vertex colours and clips depth coarsely, so it is asked only which triangle each pixel
shows. Depth, normals and colour are worked out from that triangle.
"""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from trimesh.intersections import slice_faces_plane

from hinterland.assets.bullet import Bullet
from hinterland.assets.drawlist import SIGHT_M, Atmosphere
from hinterland.assets.mesh import Part
from hinterland.geometry import turned
from hinterland.perception.culling import ID, POSITION, SCALE, TURN, Culler, Lens
from hinterland.perception.frames import Frame, Layers, Matrix, Shot

SIDE = 50  # of the texture that numbers a shape's triangles; macOS allows a shape 8,192 vertices
SHADE = 5  # between neighbouring numbers' colours, which rounding may change by one
AHEAD = np.array([0, 0, -1.0])
FIRELIGHT = np.array([2.4, 1.0, 0.29])

Array = NDArray[np.floating]


class Triangles:
    """Those of one part's copies that face the eye and may be in view, about the eye."""

    def __init__(self, part: Part, rows: Array, lens: Lens) -> None:
        placed = rows.T[:ID].astype(np.float64)[:, :, None]
        points = turned(placed[TURN], part.vertices.T[:, None]) * placed[SCALE] + placed[POSITION]
        corners = np.moveaxis(points, 0, 2)[:, part.faces]
        normals = np.cross(*np.moveaxis(corners[:, :, 1:] - corners[:, :, :1], 2, 0))
        away = (normals * corners[:, :, 0]).sum(axis=2)
        seen = ((corners @ lens.sides.T).max(axis=2) > 0).all(axis=2)
        copy, face = np.nonzero(seen & ((away != 0) if part.two_sided else (away < 0)))
        back = (away[copy, face] > 0)[:, None]
        self.part, self.turns = part, placed[TURN, copy, 0]
        self.faces = np.where(back, part.faces[face, ::-1], part.faces[face])
        self.corners = np.where(back[..., None], corners[copy, face, ::-1], corners[copy, face])
        self.ids = rows.view(np.uint32)[copy, ID]

    def surface(self, index: NDArray[np.int64], weights: Array) -> tuple[Array, Array]:
        """(n, 4) colour and glow, and (n, 3) smooth normals, at points of some of them."""

        def blend(values: np.ndarray) -> Array:
            return np.einsum("nc,ncv->nv", weights, values[self.faces[index]])

        paint, texture = blend(self.part.colours) / 255, self.part.texture
        if texture is not None and self.part.uv is not None:
            column, row = (blend(self.part.uv) % 1 * texture.shape[1::-1]).astype(int).T
            paint[:, :3] *= texture[row % texture.shape[0], column % texture.shape[1], :3] / 255
        return paint, turned(self.turns[:, index], blend(self.part.normals).T).T


class TinyRenderer:
    device = "TinyRenderer"

    def __init__(self) -> None:
        self._bullet, self._culler = Bullet(), Culler()

    def close(self) -> None:
        self._bullet.disconnect()

    def draw(self, shots: Sequence[Shot]) -> list[Frame]:
        return [self._draw(shot) for shot in shots]

    def _draw(self, shot: Shot) -> Frame:
        camera, air, lens = shot.camera, shot.drawn.atmosphere, shot.lens()
        groups, axes = shot.drawn.moving + shot.drawn.still, shot.camera_to_world[:3, :3]
        draws = self._culler.visible(groups, lens)
        sets = [
            Triangles(part.posed(bones), rows, lens)
            for mesh, rows, bones in draws
            for part in mesh.parts
        ]
        corners = np.concatenate([np.zeros((0, 3, 3)), *(each.corners for each in sets)])
        shown = self._rasterise(corners, shot)
        rows, columns = np.indices((camera.height, camera.width)).reshape(2, -1)
        rays = np.column_stack([columns, rows, np.ones_like(rows)])
        rays = rays @ (axes @ np.linalg.inv(camera.intrinsics)).T
        stretch = np.linalg.norm(rays, axis=1)

        hit = np.flatnonzero(shown >= 0)
        a, b, c = np.moveaxis(corners[shown[hit]], 1, 0)
        weights = np.array([np.cross(b, c), np.cross(c, a), np.cross(a, b)])
        normals = weights.sum(axis=0)
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        weights = np.einsum("cnk,nk->nc", weights, rays[hit]).clip(None, -1e-30)
        weights /= weights.sum(axis=1, keepdims=True)
        points = np.einsum("nc,nck->nk", weights, corners[shown[hit]])
        paint, facing, ids = np.empty((len(hit), 4)), np.empty_like(a), np.empty(len(hit), "u4")
        index = shown[hit]
        for each in sets:
            mine = (index >= 0) & (index < len(each.ids))
            paint[mine], facing[mine] = each.surface(index[mine], weights[mine])
            ids[mine], index = each.ids[index[mine]], index - len(each.ids)
        facing *= np.sign((facing * normals).sum(axis=1, keepdims=True))

        fires = self._culler.fires(groups, shot.eye, shot.sight_m)
        away_m = np.linalg.norm(points, axis=1)
        colours = _sky(air, rays / stretch[:, None])
        clear = 1 - _smooth(away_m / air.range_m)[:, None]
        # In open air, it is the land that fades at the end of sight, since there is no far view.
        clear *= _smooth((SIGHT_M - away_m) / 30)[:, None] if air.range_m > SIGHT_M else clear
        colours[hit] += (_lit(air, paint, facing, points, fires) - colours[hit]) * clear

        def layer(wanted: Layers, values: np.ndarray, dtype: str) -> np.ndarray:
            image = np.zeros((len(shown), *values.shape[1:]), dtype)
            image[hit[away_m < shot.sight_m]] = values[away_m < shot.sight_m]
            shaped = image.reshape(camera.height, camera.width, *values.shape[1:])
            return shaped if shot.layers >= wanted else np.empty(0, dtype)

        rgb = np.rint(np.sqrt(colours.clip(0, 1)) * 255).astype(np.uint8)
        return Frame(
            rgb.reshape(camera.height, camera.width, 3),
            layer(Layers.DEPTH, points @ axes[:, 2], "f4"),
            layer(Layers.IDS, ids, "u4"),
            layer(Layers.NORMALS, normals @ axes, "f4"),
        )

    def _rasterise(self, corners: Array, shot: Shot) -> NDArray[np.int64]:
        """Row by row, the index of the triangle that each pixel shows, or -1."""
        bullet, camera = self._bullet, shot.camera
        if not len(corners):
            return np.full(camera.width * camera.height, -1)
        bullet.clear()
        rows, columns = np.indices((SIDE, SIDE))
        uv = np.column_stack([columns.ravel() + 0.5, SIDE - 0.5 - rows.ravel()]) / SIDE
        uvs = uv.repeat(3, axis=0).tolist()
        with tempfile.TemporaryDirectory() as folder:
            numbers = np.dstack([columns, rows, rows]) * SHADE + SHADE // 2
            Image.fromarray(numbers.astype(np.uint8)).save(path := Path(folder) / "numbers.png")
            texture = bullet.loadTexture(str(path))
        # TinyRenderer looks down -z, with y up.
        in_view = corners.reshape(-1, 3) @ (shot.camera_to_world[:3, :3] * (1, -1, -1))
        # It loses some triangles that pass behind the eye, so they are cut first.
        source = np.arange(len(corners), dtype=float).repeat(6).reshape(-1, 2)
        faces = np.arange(len(in_view)).reshape(-1, 3)
        in_view, faces, source = slice_faces_plane(
            in_view, faces, AHEAD, AHEAD * shot.near_m, source
        )
        in_view, source = in_view[faces.ravel()], np.rint(source[faces[:, 0], 0]).astype(np.int64)
        for first in range(0, len(in_view), len(uvs)):
            vertices = in_view[first : first + len(uvs)].tolist()
            looks = bullet.createVisualShape(
                bullet.GEOM_MESH,
                vertices=vertices,
                indices=range(len(vertices)),
                uvs=uvs[: len(vertices)],
                normals=[(0, 0, 1)] * len(vertices),
            )
            body = bullet.createMultiBody(0, -1, looks, useMaximalCoordinates=True)
            bullet.changeVisualShape(body, -1, textureUniqueId=texture, rgbaColor=(1, 1, 1, 1))
        *_, pixels, _, bodies = bullet.getCameraImage(
            camera.width,
            camera.height,
            np.eye(4).ravel().tolist(),
            _projection(shot).T.ravel().tolist(),
            lightAmbientCoeff=1,
            lightDiffuseCoeff=0,
            lightSpecularCoeff=0,
            renderer=bullet.ER_TINY_RENDERER,
        )
        column, row, _, _ = np.reshape(pixels, (-1, 4)).T.astype(np.int64) // SHADE
        index = (np.ravel(bodies) * SIDE + row) * SIDE + column
        return np.append(source, -1)[np.where(np.ravel(bodies) < 0, -1, index)]


def _projection(shot: Shot) -> Matrix:
    """Shifted, because TinyRenderer centres its image at (width / 2, height / 2 - 1)."""
    camera, near_m, far_m = shot.camera, shot.near_m / 2, 2 * shot.sight_m
    return np.array(
        [
            [2 * camera.focal_px / camera.width, 0, 1 / camera.width, 0],
            [0, 2 * camera.focal_px / camera.height, 1 / camera.height, 0],
            [0, 0, (far_m + near_m) / (near_m - far_m), 2 * far_m * near_m / (near_m - far_m)],
            [0, 0, -1, 0],
        ]
    )


# These follow the shaders.


def _smooth(share: Array) -> Array:
    share = share.clip(0, 1)
    return share * share * (3 - 2 * share)


def _sky(air: Atmosphere, directions: Array) -> Array:
    halo = (directions @ air.sun_axes[2]).clip(0)[:, None] ** 8
    upward = _smooth(directions[:, 2:] / 0.8) * np.subtract(air.zenith, air.fog)
    return air.fog + upward + 0.22 * halo * air.sunlight


def _lit(air: Atmosphere, paint: Array, facing: Array, points: Array, fires: Array) -> Array:
    light = (0.8 + facing @ (0.14, -0.1, 0.28))[:, None] * air.skylight
    light += (facing @ air.sun_axes[2]).clip(0)[:, None] * air.sunlight
    if air.night:
        toward = fires[:, None, :3] - points
        square = (toward**2).sum(axis=2) + 1e-6
        lit = (0.85 * (toward * facing).sum(axis=2) / np.sqrt(square) + 0.15).clip(0)
        total = air.night * fires[:, 3] @ (lit / (square + 2.5))
        light += (total / (1 + total))[:, None] * FIRELIGHT
    glow = paint[:, 3:]
    own = 1 - 0.93 * air.night * (1 - _smooth((glow - 0.5) / 0.3))
    return paint[:, :3] ** 2 * (light * (1 - glow) + 1.1 * own * glow)
