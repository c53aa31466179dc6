"""The `models` and `budget` blocks of a scene."""

from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, JsonValue, model_validator

from hinterland.settings import Settings

OPENAI_HOST = "api.openai.com"


def server_url(url: str) -> str:
    parts = urlsplit(url)
    if parts.username or parts.password or parts.query:
        raise ValueError("a server's URL is stored, so it cannot hold a login or a query")
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("it is not a URL such as http://localhost:8000/v1")
    return url.rstrip("/")


class ModelSettings(Settings):
    id: Annotated[str, Field(min_length=1)]
    blank: bool = False  # a control: every picture is replaced by plain grey
    server: Annotated[str, AfterValidator(server_url)] | None = None
    key_env: Annotated[str, Field(pattern=r"^[A-Z][A-Z0-9_]*_(KEY|TOKEN)$")] | None = None
    timeout_s: Annotated[float, Field(gt=0, le=3600)] = 120.0
    retries: Annotated[int, Field(ge=0, le=20)] = 4
    concurrency: Annotated[int, Field(ge=1, le=256)] = 8
    requests_per_minute: Annotated[float, Field(ge=0.1)] | None = None
    extra: dict[str, JsonValue] = Field(default={}, max_length=32)

    @model_validator(mode="before")
    @classmethod
    def _an_id_alone(cls, block: Any) -> Any:
        return {"id": block} if isinstance(block, str) else block

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        given = self.model_dump(exclude_defaults=True).keys() - {"id", "blank"}
        if given and not self.server:
            raise ValueError(f"{min(given)} applies only to a model with a server")
        if fixed := self.extra.keys() & {"model", "messages", "stream"}:
            raise ValueError(f"extra cannot set {min(fixed)}")
        return self

    @property
    def at_openai(self) -> bool:
        return urlsplit(self.server or "").hostname == OPENAI_HOST

    @property
    def key_name(self) -> str:
        """OpenAI's own key goes to no other server unasked."""
        return self.key_env or ("OPENAI_API_KEY" if self.at_openai else "HINTERLAND_API_KEY")


class Budget(Settings):
    """For the whole run. Embeddings are not counted."""

    calls: Annotated[int, Field(ge=1)] | None = None
    tokens: Annotated[int, Field(ge=1)] | None = None
