"""Arguments that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Run = Annotated[Path, Argument(metavar="RUN", help="A run's folder.")]
Renderer = Annotated[str, Option(help="auto, cpu, opengl or tiny.")]
Gpu = Annotated[int | None, Option(help="The graphics card to draw with, from 0.")]
