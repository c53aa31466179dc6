"""What a user names as `module:name`."""

import sys
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

from hinterland.errors import InputError

T = TypeVar("T")


def imported(name: str, role: str) -> Any:
    """From Python's path or else the working folder. None if the module lacks the name."""
    module, _, attribute = name.partition(":")
    if (folder := str(Path.cwd())) not in sys.path:
        sys.path.append(folder)
    try:
        return getattr(import_module(module), attribute, None)
    except ImportError as error:
        raise InputError(f"The {role} {name} cannot be imported from {folder}: {error}.") from error


def own_class(name: str, base: type[T]) -> type[T]:
    found, (module, _, attribute) = imported(name, base.__name__.lower()), name.partition(":")
    if not (isinstance(found, type) and issubclass(found, base)):
        raise InputError(
            f"{module} has no class {attribute} that derives from hinterland.{base.__name__}."
        )
    return found
