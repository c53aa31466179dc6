"""A headless OpenGL context."""

import os
import sys
from typing import Any

import moderngl

from hinterland.errors import HinterlandError, first_line

INSTALL_GRAPHICS = "sudo apt-get install -y libegl1 libgl1 libgl1-mesa-dri"

_first_user: list[int] = []  # the process that started the driver, whose threads no fork inherits


class NoOpenGL(HinterlandError):
    pass


def open_context(gpu: int | None = None) -> Any:
    if _first_user and _first_user[0] != os.getpid():
        raise NoOpenGL(
            "OpenGL would hang in this process, which was forked from one that had already drawn. "
            "Start workers with multiprocessing.get_context('spawn')."
        )
    options: dict[str, Any] = {}
    if sys.platform == "linux":
        options = {"backend": "egl", "device_index": gpu or 0}
    elif gpu:
        raise NoOpenGL("A graphics card can be chosen only on Linux.")
    try:
        context = moderngl.create_context(require=330, standalone=True, **options)
    except Exception as error:  # glcontext raises plain Exceptions
        if gpu:
            raise NoOpenGL(f"Graphics card {gpu} cannot be used ({first_line(error)}).") from None
        cure = f"On Debian or Ubuntu, run: {INSTALL_GRAPHICS}"
        raise NoOpenGL(f"OpenGL 3.3 is not available ({first_line(error)}). {cure}") from None
    _first_user[:] = [os.getpid()]
    return context
