"""The `world`, `objects` and `hearing` blocks of a scene."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from hinterland.assets.library import ASSETS
from hinterland.assets.loading import Axis
from hinterland.settings import AnyCase, Coordinate, Name, Settings, one_of
from hinterland.world.biomes import BIOMES

Length = Annotated[float, Field(ge=0.001, le=10_000)]


class WorldSettings(Settings):
    seed: int | None = None
    biome: Annotated[str, AnyCase, AfterValidator(one_of(BIOMES))] = "forest"
    terrain: Annotated[Literal["diffusion", "flat"], AnyCase] = "diffusion"
    scatter: bool = True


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


class HearingSettings(Settings):
    range_m: Annotated[float, Field(ge=0)] = 15.0
