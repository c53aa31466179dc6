"""Users' files of terrain weights."""

from pathlib import Path

from safetensors import SafetensorError, safe_open

from hinterland.errors import InputError
from hinterland.models.terrain import SHIPPED_WEIGHTS


def _shapes(path: Path) -> dict[str, list[int]]:
    with safe_open(path, "numpy") as file:
        return {name: file.get_slice(name).get_shape() for name in file.keys()}  # noqa: SIM118


def read_weights(path: Path) -> bytes:
    """Checked from the header, with no model loaded."""
    if not path.is_file():
        raise InputError(f"the terrain model {path} does not exist")
    try:
        fits = _shapes(path) == _shapes(SHIPPED_WEIGHTS)
    except SafetensorError:
        fits = False
    if not fits:
        raise InputError(f"{path} is not a terrain model, as `hinterland train` writes them")
    return path.read_bytes()
