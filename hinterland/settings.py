"""The base of every block of a scene file, and the field types that blocks share."""

import unicodedata
from collections.abc import Callable, Collection
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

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

    @model_validator(mode="before")
    @classmethod
    def _blank_means_unset(cls, block: Any) -> Any:
        """As when the lines under `objects:` are commented out."""
        if not isinstance(block, dict):
            return block
        return {k: v for k, v in block.items() if v is not None or k not in cls.model_fields}


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


AnyCase = BeforeValidator(_lower)
Listed = BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value])
Coordinate = Annotated[float, Field(ge=-WORLD_LIMIT_M, le=WORLD_LIMIT_M)]
Name = Annotated[
    str,
    Field(min_length=1, max_length=60),
    AfterValidator(lambda name: unicodedata.normalize("NFC", name)),
]
Prose = Annotated[str, Field(max_length=2000)]


def one_of(choices: Collection[str]) -> Callable[[str], str]:
    """A validator for a choice among names that are not known to the type checker."""

    def check(value: str) -> str:
        if value not in choices:
            raise ValueError(f"{value!r} is not one of {', '.join(choices)}")
        return value

    return check
