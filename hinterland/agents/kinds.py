"""Minds by name: the built-in ones, and a user's own as `module:Class`."""

import sys
from importlib import import_module
from pathlib import Path

from hinterland.agents.arrows_mind import ArrowsMind
from hinterland.agents.baselines import FrontierMind, RandomMind
from hinterland.agents.mind import Mind
from hinterland.agents.vlm_mind import VlmMind
from hinterland.errors import InputError

BUILT_IN: dict[str, type[Mind] | None] = {
    "vlm": VlmMind,
    "arrows": ArrowsMind,
    "frontier": FrontierMind,
    "random": RandomMind,
    "external": None,
}


def mind_class(name: str) -> type[Mind] | None:
    """A module is looked for on Python's path, and then in the working folder."""
    if name in BUILT_IN:
        return BUILT_IN[name]
    module, _, attribute = name.partition(":")
    if (folder := str(Path.cwd())) not in sys.path:
        sys.path.append(folder)
    try:
        found = getattr(import_module(module), attribute, None)
    except ImportError as error:
        raise InputError(f"The mind {name} cannot be imported from {folder}: {error}.") from error
    if not (isinstance(found, type) and issubclass(found, Mind)):
        raise InputError(f"{module} has no class {attribute} that derives from hinterland.Mind.")
    return found
