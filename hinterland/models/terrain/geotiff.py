"""TIFF and PNG files: their values, and what they say about units and cells."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
import rasterio.warp

from hinterland.errors import InputError

MAX_SKEW = 0.1  # the cosine of a cell's corner
UNIT_M = {
    **dict.fromkeys(["m", "metre", "metres", "meter", "meters"], 1.0),
    **dict.fromkeys(["ft", "foot", "feet"], 0.3048),
    **dict.fromkeys(["us-ft", "ftus", "foot_us", "us survey foot"], 1200 / 3937),
    **dict.fromkeys(["cm", "centimetre", "centimeter"], 0.01),
}


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    # Files beside this one are ignored, as GDAL would open them in any format, even a remote one.
    # Its fast PNG decoder does not notice a truncated file.
    env = rasterio.Env(GDAL_DISABLE_READDIR_ON_OPEN="EMPTY_DIR", GDAL_PNG_WHOLE_IMAGE_OPTIM="NO")
    driver = "PNG" if path.suffix.lower() == ".png" else "GTiff"
    quiet = warnings.catch_warnings(
        action="ignore", category=rasterio.errors.NotGeoreferencedWarning
    )
    with env, quiet, rasterio.open(path.absolute(), driver=driver) as file:
        yield file


def read_grey(file: Any, path: Path) -> tuple[np.ma.MaskedArray, int]:
    """The values (rows, columns) from the north-west corner, and the bits in each."""
    kinds = [kind.name for kind in file.colorinterp]
    if file.count > 4 or file.transform.b or file.transform.d:
        cause = f"has {file.count} bands" if file.count > 4 else "is a rotated grid"
        raise InputError(f"{path} {cause}: export the heights as one band with north up")
    bands = file.read([i for i, kind in enumerate(kinds, 1) if i == 1 or kind != "alpha"])
    hidden = file.dataset_mask() == 0
    bits = int(file.tags(1, "IMAGE_STRUCTURE").get("NBITS", 8 * bands.itemsize))
    if kinds[0] == "palette":
        colours = np.array(list(file.colormap(1).values()), np.uint8)[bands[0]]
        bands, bits = colours.transpose(2, 0, 1)[:3], 8
        hidden |= colours[..., 3] == 0
    if any(np.any((band != bands[0]) & ~hidden) for band in bands[1:]):
        raise InputError(f"{path} is in colour or has unlike bands: export one band of heights")
    south_up = file.transform.e > 0 and not file.transform.is_identity
    grey = np.ma.array(bands[0], mask=hidden)
    return grey[:: -1 if south_up else 1, :: -1 if file.transform.a < 0 else 1], bits


def cell_sides_m(file: Any, path: Path) -> tuple[float, float] | None:
    """A cell's north-south and east-west sides on the ground, at the middle of the grid."""
    crs = file.crs
    if not crs or file.transform.is_identity:
        return None
    stated = np.array(file.res[::-1]) * crs.units_factor[1]
    if not (crs.is_geographic or crs.is_projected):
        return tuple(stated)
    x, y = file.xy(file.height // 2 + np.array([0, -1, 0]), file.width // 2 + np.array([0, 0, -1]))
    globe = rasterio.CRS.from_proj4("+proj=geocent +ellps=WGS84")
    try:
        points = np.transpose(rasterio.warp.transform(crs, globe, x, y, [0, 0, 0]))
    except Exception as error:  # rasterio keeps the classes of GDAL's errors private
        raise InputError(f"{path} has coordinates that are not on Earth: set cell_m") from error
    up, across = points[1:] - points[0]
    measured = np.linalg.norm([up, across], axis=1)
    if crs.is_projected and abs(up @ across) > MAX_SKEW * measured.prod():
        raise InputError(f"{path} has a projection that skews its cells: reproject it to UTM")
    # Survey projections are true to scale. Others, such as Web Mercator, are far from it.
    true_to_scale = crs.is_projected and np.allclose(stated, measured, rtol=0.01)
    return tuple(stated if true_to_scale else measured)


def height_unit_m(file: Any, path: Path) -> float:
    if unit := file.units[0]:
        if unit.lower() not in UNIT_M:
            raise InputError(f"{path} gives heights in {unit!r}: export them in metres or feet")
        return UNIT_M[unit.lower()]
    name, unit_m = file.crs.units_factor if file.crs else ("", 1.0)
    if abs(unit_m - UNIT_M["foot"]) > 0.001:
        return 1.0
    logging.getLogger("hinterland").warning(
        f"{path} states no unit for its heights, so they are read in that of its grid, the {name}. "
        f"If they are metres, say so with: rio edit-info --bidx 1 --units m {path}"
    )
    return unit_m
