"""The `world`, `objects` and `hearing` blocks of a scene."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from hinterland.assets.library import ASSETS
from hinterland.assets.loading import Axis
from hinterland.assets.mesh import Mesh
from hinterland.settings import AnyCase, Coordinate, Name, Settings, one_of
from hinterland.world.biomes import BIOMES

Length = Annotated[float, Field(ge=0.001, le=10_000)]


class TerrainSettings(Settings):
    model: str | None = None
    heightmap: str | None = None
    cell_m: Length | None = None
    range_m: Annotated[list[float], Field(min_length=2, max_length=2)] | None = None
    no_data: float | None = None

    @model_validator(mode="after")
    def _describes_a_heightmap(self) -> Self:
        if not self.heightmap and (self.cell_m, self.range_m, self.no_data) != (None, None, None):
            raise ValueError("cell_m, range_m and no_data apply only to a heightmap")
        return self


def _terrain(value: Any) -> Any:
    """Decided here, since a union would report a mistake once for each of its forms."""
    if isinstance(value, Mapping | TerrainSettings):
        return TerrainSettings.model_validate(value)
    if (kind := str(value).strip().lower()) not in ("diffusion", "flat"):
        raise ValueError(
            f"{value!r} is not diffusion, flat, {{heightmap: FILE}} or {{model: FILE}}"
        )
    return kind


class WorldSettings(Settings):
    seed: int | None = None
    biome: Annotated[str, AnyCase, AfterValidator(one_of(BIOMES))] = "forest"
    terrain: Annotated[
        Literal["diffusion", "flat"] | TerrainSettings, BeforeValidator(_terrain)
    ] = "diffusion"
    scatter: bool = True
    from_run: str | None = None


class ObjectSettings(Settings):
    name: Name
    at: Annotated[list[Coordinate], Field(min_length=2, max_length=3)]
    asset: Annotated[str, AnyCase, AfterValidator(one_of(ASSETS))] | None = None
    mesh: str | None = None
    box_m: Annotated[list[Length], Field(min_length=3, max_length=3)] | None = None
    heading_deg: float = 0.0
    height_m: Length | None = None
    up: Annotated[Axis, AnyCase] | None = None

    @model_validator(mode="after")
    def _has_one_shape(self) -> Self:
        if sum(shape is not None for shape in (self.asset, self.mesh, self.box_m)) != 1:
            raise ValueError("give exactly one of asset, mesh and box_m")
        if self.up and self.mesh is None:
            raise ValueError("up applies only to a mesh")
        return self

    def scale(self, mesh: Mesh) -> float:
        return self.height_m / mesh.bounds[1, 2] if self.height_m else 1.0


class HearingSettings(Settings):
    range_m: Annotated[float, Field(ge=0)] = 15.0
