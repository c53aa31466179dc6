"""The land beyond sight, from the coarse level alone. It is scenery, with no depth or label."""

import numpy as np

from hinterland.assets.mesh import Mesh, Part
from hinterland.keyed import keyed_rng
from hinterland.models.terrain.levels import enlarge
from hinterland.world.grid import COARSE_M, ramp, slopes
from hinterland.world.ground import surface
from hinterland.world.layout import Layout
from hinterland.world.palette import ground_colours

NODES = 8
TILE_M = NODES * COARSE_M
SPACING_M = COARSE_M / 2
LITTER = 0.86  # what its texture leaves of the near ground's colour
ROUGHNESS = 1.35  # of fine slopes, over coarse
CONE = np.array([[0.3, 0, 0.05], [-0.15, 0.26, 0.05], [-0.15, -0.26, 0.05], [0, 0, 1]])


def block(a: int, b: int) -> tuple[int, int, int]:
    """The first node and the size of the coarse block that a tile reads."""
    return a * NODES - 2, b * NODES - 2, NODES + 5


def far_mesh(layout: Layout, a: int, b: int) -> Mesh:
    """One tile, about its middle."""
    i, j, size = block(a, b)
    nodes = layout.coarse.cells(i, j, size) if layout.coarse else np.zeros((size, size))
    bulge = nodes - sum(np.roll(nodes, step, axis) for step in (-1, 1) for axis in (0, 1)) / 4
    wide_m, bulge = enlarge(nodes, 2), enlarge(bulge, 2)[1:-1, 1:-1]
    model_m, slope, model_slope = (
        grid[1:-1, 1:-1]
        for grid in (wide_m, slopes(layout.relief(wide_m), SPACING_M), slopes(wide_m, SPACING_M))
    )
    local = (np.indices(model_m.shape) - 1) * SPACING_M
    xy = local + np.reshape([a, b], (2, 1, 1)) * TILE_M
    ridge, nowhere = 0.5 + 0.5 * np.tanh(bulge), np.full_like(slope, np.inf)
    climate = layout.climate(xy, model_m, ROUGHNESS * model_slope, ridge, nowhere)
    colours = LITTER * ground_colours(layout.biome, climate, ROUGHNESS * slope, 0 * slope)
    ground = surface(local - TILE_M / 2, layout.relief(model_m), SPACING_M, colours)
    if not layout.peopled:
        return Mesh((ground,))

    rng, trees, tints = keyed_rng(layout.seed, "far trees", a, b), [], []
    for cover, share in zip(layout.biome.covers, layout.biome.shares(climate), strict=True):
        if not share.any():
            continue
        count = share * cover.far_trees_per_hectare * 1.6 * ramp(climate.patch, -0.5, 0.4)
        count *= climate.altitude < cover.snow_line
        counts = rng.poisson(count[1:-2, 1:-2].repeat(2) * SPACING_M**2 / 2e4)
        faces = ground.vertices[ground.faces].repeat(counts, axis=0)
        trees.append((faces * rng.dirichlet(np.ones(3), len(faces))[..., None]).sum(axis=1))
        tints.append(cover.canopy * rng.uniform(0.85, 1.2, (len(faces), 1)))
    feet, tint = np.concatenate(trees), np.concatenate(tints)
    cones = feet[:, None] + CONE * rng.uniform(6, 11, (len(feet), 1, 1))
    sides = np.arange(len(feet))[:, None, None] * 4 + [[0, 1, 3], [1, 2, 3], [2, 0, 3]]
    facing = np.tile(CONE * (3, 3, 1) + (0, 0, 0.2), (len(feet), 1))
    colours = np.pad(tint, [(0, 0), (0, 1)]).repeat(4, axis=0)
    wood = Part(
        cones.reshape(-1, 3).astype(np.float32),
        facing.astype(np.float32),
        colours.astype(np.uint8),
        sides.reshape(-1, 3).astype(np.uint32),
    )
    return Mesh((ground, wood) if len(feet) else (ground,))
