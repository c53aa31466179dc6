"""Choosing a renderer."""

import logging
from dataclasses import dataclass

from hinterland.errors import HinterlandError, InputError
from hinterland.perception.context import NoOpenGL
from hinterland.perception.cpu import CpuRenderer, rasteriser
from hinterland.perception.frames import Renderer
from hinterland.perception.opengl import OpenGLRenderer
from hinterland.perception.tiny import TinyRenderer

RENDERERS = ("auto", "cpu", "opengl", "tiny")
NOT_BUILT = "Install a C++ compiler, then install Hinterland again."

log = logging.getLogger("hinterland")


@dataclass(frozen=True)
class Graphics:
    """It belongs to the machine, so it is no part of a scene."""

    renderer: str = "auto"
    gpu: int | None = None  # in EGL's order

    def __post_init__(self) -> None:
        if self.renderer not in RENDERERS:
            raise InputError(
                f"The renderer is one of {', '.join(RENDERERS)}, not {self.renderer!r}."
            )
        if self.gpu is not None and (type(self.gpu) is not int or not 0 <= self.gpu < 1024):
            raise InputError(f"gpu is the number of a graphics card, from 0, not {self.gpu!r}.")
        if self.gpu is not None and self.renderer in ("cpu", "tiny"):
            raise InputError(
                f"The {self.renderer} renderer uses no graphics card, so leave gpu out."
            )

    def open(self) -> Renderer:
        if self.renderer == "tiny":
            return TinyRenderer()
        if self.renderer == "cpu" and not rasteriser():
            raise HinterlandError(f"The cpu renderer cannot be used. {NOT_BUILT}")
        general: Renderer
        try:
            general = OpenGLRenderer(self.gpu)
            if self.renderer == "opengl" or (self.renderer == "auto" and not general.in_software):
                return general
        except NoOpenGL as error:
            if self.renderer == "opengl" or self.gpu is not None:
                raise
            what = "videos and night" if rasteriser() else "all pictures"
            log.warning(
                "TinyRenderer takes over for %s, slowly and with no shadows. %s", what, error
            )
            general = TinyRenderer()
        return CpuRenderer(general) if rasteriser() else general
