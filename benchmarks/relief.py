"""Measures of a grid of heights, with heights and distances in the same unit."""

import numpy as np
from scipy import fft, ndimage

from hinterland.models.terrain.levels import STRIDE, WINDOW
from hinterland.world.lattice import FIRST_CELL

PATCH = 64
BANDS = (4, 8, 16, 32)  # wavelengths, in cells


def tiles(grid: np.ndarray, side: int = PATCH) -> list[np.ndarray]:
    xs, ys = (range(0, length - side + 1, side) for length in grid.shape)
    cut = (grid[x : x + side, y : y + side] for x in xs for y in ys)
    return [tile for tile in cut if np.isfinite(tile).all()]


def slope(patch: np.ndarray) -> np.ndarray:
    return np.hypot(*np.gradient(patch))


def hollows(patch: np.ndarray, neighbours: int) -> float:
    """The share under water by over 2% of the patch's deviation, if it drains only at its rim."""
    footprint = ndimage.generate_binary_structure(2, neighbours // 4)
    water = patch.copy()
    water[1:-1, 1:-1] = patch.max()
    while True:
        lowered = np.maximum(patch, ndimage.minimum_filter(water, footprint=footprint))
        if (lowered == water).all():
            return float((water - patch > 0.02 * patch.std()).mean())
        water = lowered


def spectrum(patch: np.ndarray) -> list[float]:
    """The root-mean-square height in an octave about each wavelength."""
    power = fft.dctn(patch, norm="ortho") ** 2 / patch.size
    frequency = np.hypot(*np.indices(patch.shape)) / (2 * len(patch))
    bands = ((frequency > 0.707 / cells) & (frequency <= 1.414 / cells) for cells in BANDS)
    return [float(np.sqrt(power[band].sum())) for band in bands]


def noise_like(grid: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The same spectrum, with random phases."""
    return fft.idctn(fft.dctn(grid) * rng.choice([-1, 1], grid.shape))


def describe(patches: list[np.ndarray]) -> dict:
    slopes = np.array([slope(patch) for patch in patches])
    bends = [np.abs(ndimage.laplace(patch)[1:-1, 1:-1]).mean() for patch in patches]
    return {
        "patches": len(patches),
        "mean_slope": round(slopes.mean(), 3),
        "slope_95th": round(np.quantile(slopes, 0.95), 3),
        "curvature": round(np.mean(bends), 3),
        "spectrum": np.mean([spectrum(patch) for patch in patches], axis=0).round(3).tolist(),
        **{f"hollows_{n}": round(np.mean([hollows(p, n) for p in patches]), 4) for n in (8, 4)},
    }


def seam_ratio(grids: list[np.ndarray], first_cell: int) -> float:
    """Second differences where made cells meet the known ones, over those everywhere else."""
    bend = sum(np.abs(np.diff(z, 2)).mean(axis=0) for grid in grids for z in (grid, grid.T))
    within = (first_cell + 1 + np.arange(len(bend)) - FIRST_CELL) % (2 * STRIDE)
    seams = np.isin(within, [2 * STRIDE - 1, 0, WINDOW - 1, WINDOW])
    return round(float(bend[seams].mean() / bend[~seams].mean()), 3)


def detail(grid: np.ndarray) -> np.ndarray:
    """Without the broad tilt, by which any two hillsides would match."""
    return grid - ndimage.gaussian_filter(grid, 4, truncate=2)


def nearest_distances(windows: list[np.ndarray], sources: list[np.ndarray]) -> np.ndarray:
    """From each window to its likest patch, at any position, quarter turn or flip.

    Both have zero mean and unit variance, so a copy is at 0 and an unrelated patch at 1.41.
    """
    shapes = [(w - w.mean()) / w.std() for w in windows]
    shapes = np.array([[np.rot90(f, k) for f in (s, s.T) for k in range(4)] for s in shapes], "f4")
    side = 256
    kernels = fft.rfft2(shapes, (side, side)).conj()
    best = np.zeros(len(windows))
    valid = np.s_[..., : side - WINDOW + 1, : side - WINDOW + 1]
    for source in sources:
        for x, y in np.ndindex(*(-(-np.array(source.shape) // (side - WINDOW)))):
            block = source[x * (side - WINDOW) :, y * (side - WINDOW) :][:side, :side]
            block = np.pad(block, [(0, side - n) for n in block.shape], constant_values=np.nan)
            gaps, block = np.isnan(block), np.nan_to_num(block)
            gaps, mean, square = (
                ndimage.uniform_filter(layer, WINDOW, float, origin=-WINDOW // 2)[valid]
                for layer in (gaps, block, block**2)
            )
            if (whole := gaps < 1e-6).any():
                scale = whole / np.sqrt((square - mean**2).clip(1e-8)) / WINDOW**2
                products = fft.irfft2(kernels * fft.rfft2(block.astype("f4")), workers=-1)[valid]
                best = np.maximum(best, (products.max(axis=1) * scale).max(axis=(1, 2)))
    return np.sqrt(2 * (1 - best).clip(0))
