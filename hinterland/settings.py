"""The base of every block of a scene file, and the field types that blocks share."""

import unicodedata
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

WORLD_LIMIT_M = 1e7


class Settings(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        str_strip_whitespace=True,
        revalidate_instances="always",
    )


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


AnyCase = BeforeValidator(_lower)
Coordinate = Annotated[float, Field(ge=-WORLD_LIMIT_M, le=WORLD_LIMIT_M)]
Name = Annotated[
    str,
    Field(min_length=1, max_length=60),
    AfterValidator(lambda name: unicodedata.normalize("NFC", name)),
]
Prose = Annotated[str, Field(max_length=2000)]
