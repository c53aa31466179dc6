"""An agent's keyframes, fused into one coloured surface."""

import numpy as np
import trimesh

from hinterland.errors import HinterlandError, first_line
from hinterland.geometry import rotation
from hinterland.perception.memory.graph import PlaceGraph

VOXEL_M, BAND_VOXELS = 0.15, 4.0
BLOCK, FIRST_BLOCKS = 8, 4096  # voxels along a side; the grid grows as it needs
FUSED_M = 18.0  # beyond it, a keyframe's rows lie too far apart on the ground


def fused(graph: PlaceGraph, part: int) -> trimesh.Trimesh:
    try:
        import open3d
    except ImportError as error:
        raise HinterlandError(
            f"Open3D cannot be imported ({first_line(error)}). "
            "Run: pip install 'hinterland[mesh]'. On Linux it also needs libusb-1.0 and libGL."
        ) from None
    # Its older ScalableTSDFVolume gives an empty mesh for a plain wall in Open3D 0.20.
    Tensor, Image, real = open3d.core.Tensor, open3d.t.geometry.Image, open3d.core.float32
    volume = open3d.t.geometry.VoxelBlockGrid(
        ("tsdf", "weight", "color"), (real,) * 3, (1, 1, 3), VOXEL_M, BLOCK, FIRST_BLOCKS
    )
    for number in np.flatnonzero(graph.rows["part"] == part).tolist():
        to_map, pose = np.eye(4), graph.pose(number)
        to_map[:3] = np.column_stack([rotation(pose.heading_deg), pose.position])
        for keyframe in graph[number].keyframes:
            if not ((keyframe.depth_mm > 0) & (keyframe.depth_mm < 1000 * FUSED_M))[::4, ::4].any():
                continue  # Open3D samples every fourth pixel, and raises if it finds nothing
            depth, colour = Image(Tensor(keyframe.depth_mm.copy())), Image(Tensor(keyframe.rgb))
            to_camera = np.linalg.inv(to_map @ keyframe.camera_to_place)
            intrinsics = keyframe.intrinsics.copy()
            intrinsics[:2, 2] += 0.5  # it rounds pixels down, which would sink far ground
            camera = Tensor(intrinsics), Tensor(to_camera), 1000.0, FUSED_M, BAND_VOXELS
            blocks = volume.compute_unique_block_coordinates(depth, *camera)
            volume.integrate(blocks, depth, colour, *camera)
    if not volume.hashmap().size():
        return trimesh.Trimesh()
    surface = volume.extract_triangle_mesh(weight_threshold=0.5)
    return trimesh.Trimesh(
        surface.vertex.positions.numpy(),
        surface.triangle.indices.numpy(),
        vertex_colors=np.rint(surface.vertex.colors.numpy() * 255).astype(np.uint8),
        process=False,
    )
