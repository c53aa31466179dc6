import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import rasterio
import rasterio.shutil
from PIL import Image
from rasterio import Affine

from hinterland.errors import InputError
from hinterland.models.terrain.elevation import read_elevation

pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")

SURVEY = Path(__file__).parents[3] / "shared/elevation/idaho_big_butte.tif"
HILL = (100 + np.add.outer(2 * np.arange(40), np.arange(60))).astype(np.float32)
GREY = HILL.astype(np.uint8)
UTM = Affine(30, 0, 500_000, 0, -30, 4_800_000)
STATE_PLANE = Affine(10, 0, 6_000_000, 0, -10, 2_000_000)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def raster(values, name="land.tif", crs="EPSG:32612", transform=UTM, after=None, **options):
    bands = values.reshape(-1, *values.shape[-2:])
    if not name.endswith(".png"):
        options |= {"crs": crs, "transform": transform}
    count, height, width = bands.shape
    with rasterio.open(
        name, "w", None, width, height, count, dtype=values.dtype, **options
    ) as file:
        for key, value in (after or {}).items():
            setattr(file, key, value)
        file.write(bands)
    return Path(name)


def saved(values, name):
    if name.endswith(".npy"):
        np.save(name, values)
    elif name.endswith(".npz"):
        np.savez_compressed(name, values)
    else:
        Image.fromarray(values).save(name)
    return Path(name)


def assert_reads(path, expected=HILL, **settings):
    land = read_elevation(path, **settings)
    assert land.heights_m.dtype == np.float32
    np.testing.assert_allclose(land.heights_m, expected, rtol=1e-5)
    return land.cell_m


def assert_refused(path, words, **settings):
    with pytest.raises(InputError, match=words) as caught:
        read_elevation(path, **settings)
    assert path.name in str(caught.value)


@pytest.mark.skipif(not SURVEY.exists(), reason=f"the survey {SURVEY} is absent")
def test_real_survey_matches_its_twin():
    with np.load(SURVEY.with_suffix(".npz")) as twin:
        for path in (SURVEY, SURVEY.with_suffix(".npz")):
            land = read_elevation(path)
            assert land.cell_m == 30
            # The twin is rounded to eighths of a metre.
            np.testing.assert_allclose(land.heights_m, twin["elevation_m"], atol=1 / 16)


@pytest.mark.parametrize("name", ["land.tif", "LAND.TIFF", "zip:my länd!#1.tif"])
def test_geotiff_gives_its_own_cell_size_unless_overridden(name):
    path = raster(HILL).rename(name)
    assert assert_reads(path) == 30
    assert assert_reads(path, cell_m=2) == 2


def test_scale_and_offset_apply_after_the_no_data_mark():
    stored = (HILL * 10 - 500).astype(np.int16)
    path = raster(stored, nodata=500, after={"scales": [0.1], "offsets": [50]})
    assert_reads(path, np.where(HILL == 100, np.nan, HILL))


def test_geotiff_mask_is_no_data():
    with rasterio.Env(GDAL_TIFF_INTERNAL_MASK=True), rasterio.open(raster(HILL), "r+") as file:
        file.write_mask(HILL > 110)
    assert_reads(Path("land.tif"), np.where(HILL > 110, HILL, np.nan))


@pytest.mark.parametrize(
    ("crs", "units", "unit_m", "warns"),
    [
        ("EPSG:2227+6360", None, 0.3048, False),
        ("EPSG:2227+5703", None, 1, False),
        ("EPSG:2227", "m", 1, False),
        ("EPSG:2227", None, 0.3048, True),
    ],
)
def test_feet_become_metres_and_a_guess_is_announced(crs, units, unit_m, warns, caplog):
    path = raster(HILL, crs=crs, transform=STATE_PLANE, after=units and {"units": [units]})
    assert assert_reads(path, HILL * unit_m) == pytest.approx(3.048, rel=1e-5)
    assert ("states no unit" in caplog.text) == warns


def test_row_0_is_north_and_column_0_is_west_however_the_file_runs():
    assert_reads(raster(HILL[::-1], transform=UTM @ Affine.scale(1, -1)))
    assert_reads(raster(HILL[:, ::-1], transform=UTM @ Affine.scale(-1, 1)))


@pytest.mark.parametrize(
    ("crs", "transform", "north_m", "east_m"),
    [
        ("EPSG:32612", Affine(10, 0, 500_000, 0, -40, 4_800_000), 40, 10),
        ("EPSG:4326", Affine(1 / 3600, 0, 10, 0, -1 / 3600, 60), 30.95, 15.5),
        ("EPSG:3857", Affine(30, 0, 0, 0, -30, 8_399_738), 15.03, 15.03),
    ],
)
def test_land_keeps_its_true_extent_and_slopes(crs, transform, north_m, east_m):
    land = read_elevation(raster(HILL, crs=crs, transform=transform))
    extent_m = np.multiply(land.heights_m.shape, land.cell_m)
    np.testing.assert_allclose(extent_m, (40 * north_m, 60 * east_m), rtol=0.015)
    slopes = [np.median(slope) for slope in np.gradient(land.heights_m, land.cell_m)]
    np.testing.assert_allclose(slopes, (2 / north_m, 1 / east_m), rtol=0.015)


def test_gaps_do_not_leak_into_resampled_heights():
    path = raster(np.where(HILL < 150, -9999, HILL), transform=UTM @ Affine.scale(1, 2))
    heights_m = read_elevation(path).heights_m
    assert heights_m.dtype == np.float32
    assert np.nanmin(heights_m) > 149.9
    assert np.isnan(heights_m).mean() == pytest.approx((HILL < 150).mean(), abs=0.02)


def test_grids_that_cannot_be_placed_are_refused():
    assert_refused(raster(HILL, transform=UTM @ Affine.rotation(20)), "rotated")
    assert_refused(raster(HILL, crs="EPSG:4326"), "cell_m")
    assert_refused(
        raster(HILL, crs="+proj=sinu", transform=Affine.translation(8e6, 0) @ UTM), "skew"
    )
    assert_refused(raster(HILL, crs=None), "cell_m")
    assert_refused(raster(HILL, after={"units": ["K"]}), "metres or feet")


@pytest.mark.parametrize("name", ["land.png", "land.tif", "land.npy", "land.npz"])
def test_plain_grids_are_metres_and_need_a_cell_size(name):
    path = saved(HILL.astype(np.uint16), name)
    assert assert_reads(path, cell_m=5) == 5
    for cell_m in (None, 0, -1, np.nan):
        assert_refused(path, "cell_m", cell_m=cell_m)


@pytest.mark.parametrize("bands", [1, 2, 3, 4])
def test_png_keeps_all_16_bits(bands):
    stored = np.stack([HILL * 200 + 1] * bands).astype(np.uint16)
    expected = stored[0] / 10 - 50
    if bands in (2, 4):
        stored[-1] = np.where(HILL > 110, 65535, 0)
        expected[HILL <= 110] = np.nan
    assert_reads(raster(stored, "land.png"), expected, cell_m=5, range_m=[-50, 6503.5])


def test_png_that_cannot_be_metres_asks_for_a_range():
    assert_refused(saved((HILL * 200).astype(np.uint16), "high.png"), "range_m", cell_m=500)
    assert_refused(saved((HILL * 20).astype(np.uint16), "steep.png"), "steep.*range_m", cell_m=1)


@pytest.mark.parametrize("name", ["land.png", "land.tif"])
@pytest.mark.parametrize("mode", ["L", "LA", "RGB", "RGBA", "P"])
def test_8_bit_grey_is_read_only_with_a_range(name, mode):
    Image.fromarray(GREY).convert(mode).save(name)
    assert_reads(Path(name), HILL * 2, cell_m=5, range_m=[0, 510])
    assert_refused(Path(name), "8-bit.*range_m", cell_m=5)


@pytest.mark.parametrize(("mode", "clear"), [("L", 100), ("P", 100), ("RGB", (100, 100, 100))])
def test_transparent_shade_is_no_data(mode, clear):
    Image.fromarray(GREY).convert(mode).save("land.png", transparency=clear)
    assert_reads(Path("land.png"), np.where(HILL == 100, np.nan, HILL), cell_m=5, range_m=[0, 255])


@pytest.mark.parametrize("name", ["land.png", "land.tif"])
@pytest.mark.parametrize("mode", ["RGB", "P"])
def test_colour_pictures_are_refused(name, mode):
    Image.fromarray(np.dstack([GREY, GREY, 255 - GREY])).convert(mode).save(name)
    assert_refused(Path(name), "colour", cell_m=5, range_m=[0, 100])


def test_range_stretches_fractions_but_not_heights():
    assert_reads(saved(HILL / 500, "land.npy"), cell_m=5, range_m=[0, 500])
    assert_refused(raster(HILL), "leave range_m out", range_m=[0, 500])
    for range_m in ([5, 0], [1], [0, np.inf]):
        assert_refused(Path("land.npy"), "range_m", cell_m=5, range_m=range_m)


@pytest.mark.parametrize(
    "mark", [np.nan, np.inf, -np.inf, -999, -9999, -32767, -32768, 32767, -3.4e38, -1.7e308, 0.1]
)
def test_usual_marks_and_the_users_own_are_no_data(mark):
    path = saved(np.where(HILL < 110, mark, HILL.astype(float)), "land.npy")
    assert_reads(path, np.where(HILL < 110, np.nan, HILL), cell_m=5, no_data=0.1)


def test_sea_bed_keeps_its_depths():
    assert_reads(raster(HILL - 1100), HILL - 1100)


def test_npz_needs_a_name_only_among_several_grids():
    np.savez("land.npz", elevation_m=HILL, cover=GREY, cell_m=7)
    assert assert_reads(Path("land.npz")) == 7
    np.savez("land.npz", a=HILL, b=HILL)
    assert_refused(Path("land.npz"), "elevation_m", cell_m=5)


@pytest.mark.parametrize(
    ("values", "words"),
    [
        (HILL[0], "2-D"),
        (HILL[:1], "2 x 2"),
        (HILL * np.nan, "no data"),
        (HILL * 100, "metres"),
        (HILL.astype(str), "numbers"),
        (HILL.astype(object), "cannot be read"),
    ],
)
def test_arrays_that_are_not_land_are_refused(values, words):
    assert_refused(saved(values, "land.npy"), words, cell_m=5)


@pytest.mark.parametrize("name", ["land.png", "land.tif", "land.npy", "land.npz"])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_missing_truncated_and_empty_files_are_refused(name, dtype):
    assert_refused(Path(name), "does not exist")
    path = saved(np.random.default_rng(0).integers(255, size=(99, 99), dtype=dtype), name)
    path.write_bytes(path.read_bytes()[:5000])
    assert_refused(path, "cannot be read", cell_m=5, range_m=[0, 1])
    path.write_bytes(b"")
    assert_refused(path, "empty")


def test_other_formats_are_refused_whatever_their_name():
    assert_refused(saved(GREY, "land.jpg"), r"formats \.tif")
    rasterio.shutil.copy(raster(HILL), "mosaic.tif", driver="VRT")
    assert_refused(Path("mosaic.tif"), "cannot be read")


def test_files_beside_the_named_one_are_not_opened():
    with rasterio.Env(GDAL_TIFF_INTERNAL_MASK=False), rasterio.open(raster(HILL), "r+") as file:
        file.write_mask(HILL > 110)
    assert Path("land.tif.msk").exists()
    assert_reads(Path("land.tif"))


def test_huge_grids_are_refused_from_their_header():
    rasterio.open("land.tif", "w", "GTiff", 9000, 9000, 1, dtype="int16", sparse_ok=True).close()
    with Path("land.npy").open("wb") as file:
        header = {"descr": "<f4", "fortran_order": False, "shape": (9000, 9000)}
        np.lib.format.write_array_header_1_0(file, header)
    for name in ("land.tif", "land.npy"):
        assert_refused(Path(name), "81,000,000 cells")


def test_importing_the_reader_loads_neither_torch_nor_gdal():
    code = "import sys, hinterland.models.terrain.elevation; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], cwd=Path(__file__).parents[2])
    assert not {b"torch", b"rasterio"} & set(modules.split())
