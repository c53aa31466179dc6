"""Choosing a renderer."""

import logging
from dataclasses import dataclass

from hinterland.errors import InputError
from hinterland.perception.context import NoOpenGL
from hinterland.perception.frames import Renderer
from hinterland.perception.opengl import OpenGLRenderer
from hinterland.perception.tiny import TinyRenderer

RENDERERS = ("auto", "opengl", "tiny")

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
        if self.gpu is not None and self.renderer == "tiny":
            raise InputError("The tiny renderer uses no graphics card, so leave gpu out.")

    def open(self) -> Renderer:
        if self.renderer != "tiny":
            try:
                return OpenGLRenderer(self.gpu)
            except NoOpenGL as error:
                if self.renderer == "opengl" or self.gpu is not None:
                    raise
                log.warning(
                    "Drawing with TinyRenderer, which is slow and has no shadows. %s", error
                )
        return TinyRenderer()
