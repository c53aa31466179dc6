"""The $placeholders in the texts of a block, at any depth."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from string import Template
from typing import Any

from hinterland.scenes.distributions import Value
from hinterland.scenes.mistakes import Location


class _Text(Template):
    idpattern = r"[^\W\d]\w*"  # a column may be named in any script


def as_key(words: str) -> str:
    """So that the column `Home town` is `$home_town`."""
    return re.sub(r"\W+", "_", unicodedata.normalize("NFC", words).casefold()).strip("_")


def parts_of(node: Any, location: Location = ()) -> Iterator[tuple[Location, Any]]:
    yield location, node
    if isinstance(node, Mapping):
        for key, value in node.items():
            yield (*location, key), key
            yield from parts_of(value, (*location, key))
    elif isinstance(node, list | tuple):
        for index, value in enumerate(node):
            yield from parts_of(value, (*location, index))


def placeholders_in(node: Any) -> dict[str, Location]:
    return {
        as_key(name): location
        for location, part in parts_of(node)
        if isinstance(part, str)
        for name in _Text(part).get_identifiers()
    }


def filled(node: Any, values: Mapping[str, Value]) -> Any:
    """In one pass, so a value that holds a $ stays as it is. What comes out blank is left out."""
    if isinstance(node, Mapping):
        keys = (filled(key, values) if isinstance(key, str) else key for key in node)
        pairs = zip(keys, (filled(value, values) for value in node.values()), strict=True)
        return {key: value for key, value in pairs if "" not in (key, value)}
    if isinstance(node, list | tuple):
        return [value for each in node if (value := filled(each, values)) != ""]
    if not isinstance(node, str):
        return node
    text = _Text(node)
    return text.safe_substitute({name: values[as_key(name)] for name in text.get_identifiers()})
