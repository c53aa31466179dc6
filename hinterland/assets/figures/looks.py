"""The `figure` block of an agent: a built-in person, or a mesh."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from hinterland.assets.colours import colour_code
from hinterland.assets.loading import Axis
from hinterland.keyed import keyed_rng
from hinterland.settings import AnyCase, Settings

Colour = Annotated[str, AfterValidator(colour_code)]
Hair = Literal["short", "long", "bun", "bald"]
Hat = Literal["none", "cap", "brimmed", "hood", "pointed"]
Outfit = Literal["shirt", "coat", "dress", "robe"]
Build = Literal["slight", "average", "stout"]
ClipName = Literal["idle", "walk", "run", "talk", "point", "wave", "carry"]

COLOURS = (
    "red",
    "blue",
    "yellow",
    "white",
    "purple",
    "orange",
    "teal",
    "pink",
    "black",
    "lime",
    "brown",
)
OUTFITS, HATS = ("shirt", "coat", "dress"), ("none", "brimmed", "none", "cap", "hood")
SKINS = ("#f2cfae", "#e0b087", "#c68b5e", "#96603c", "#64402a")
HAIRS = ("#2a211c", "#5a3a22", "#c9a050", "#a04a22", "#b9b9b4")
TROUSERS = ("#3a4258", "#5a4632", "#38383c", "#7c7460")
WIZARD = {"outfit": "robe", "colour": "#41469f", "hat": "pointed", "hair": "long", "skin": SKINS[1]}
WIZARD_ALSO = {"hair_colour": "#e4e4e0", "build": "average", "beard": True, "staff": True}
CAST = len(COLOURS) * len(OUTFITS) * len(HATS)  # who all differ in colour, outfit or hat


class FigureSettings(Settings):
    kind: Annotated[Literal["person", "wizard"], AnyCase] = "person"
    build: Annotated[Build, AnyCase] | None = None
    outfit: Annotated[Outfit, AnyCase] | None = None
    colour: Colour | None = None
    legs_colour: Colour | None = None
    skin: Colour | None = None
    hair: Annotated[Hair, AnyCase] | None = None
    hair_colour: Colour | None = None
    hat: Annotated[Hat, AnyCase] | None = None
    beard: bool | None = None
    staff: bool | None = None
    mesh: str | None = None
    up: Annotated[Axis, AnyCase] | None = None
    clips: dict[Annotated[ClipName, AnyCase], str] = Field(default={})

    @model_validator(mode="before")
    @classmethod
    def _one_word(cls, block: Any) -> Any:
        if not isinstance(block, str):
            return block
        return {"mesh" if "." in block else "kind": block}

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        given, of_mesh = self.model_dump(exclude_defaults=True).keys(), {"mesh", "up", "clips"}
        if stray := given - of_mesh if self.mesh else given & of_mesh:
            raise ValueError(
                f"{min(stray)} applies only to {'a built-in figure' if self.mesh else 'a mesh'}"
            )
        return self

    def dressed(self, number: int) -> "FigureSettings":
        """What is left out follows from the agent's place in the scene, and never from its name."""
        rng = keyed_rng(0, "looks", number % CAST)
        outfit = OUTFITS[number % len(OUTFITS)]
        usual = {
            "build": ("average", "slight", "stout", "average")[number % CAST % 4],
            "outfit": outfit,
            "colour": COLOURS[number % len(COLOURS)],
            "legs_colour": rng.choice(TROUSERS),
            "skin": rng.choice(SKINS),
            "hair": rng.choice(
                ["long", "bun"] if outfit == "dress" else ["short", "short", "long", "bald"]
            ),
            "hair_colour": rng.choice(HAIRS),
            "hat": HATS[number % len(HATS)],
            "beard": bool(outfit != "dress" and rng.random() < 0.3),
            "staff": False,
        }
        usual |= (WIZARD | WIZARD_ALSO) if self.kind == "wizard" else {}
        return FigureSettings.model_validate(usual | self.model_dump(exclude_defaults=True))
