"""Words, their forms and their kinds."""

import re
import tomllib
from pathlib import Path

from hinterland.assets.colours import NAMED

_LEXICON = tomllib.loads(Path(__file__).with_name("lexicon.toml").read_text(encoding="utf-8"))
ACTS = {act: set(verbs.split()) for act, verbs in _LEXICON["acts"].items()}
ALIKE = [set(verbs.split()) for verbs in _LEXICON["words"]["alike"]]
LIGHT, FILLER, ASIDE, MANNER, ENDS, PARTS, ARTICLES, PRONOUNS, DENIALS, CONTRASTS, CONDITIONS = (
    set(_LEXICON["words"][key].split())
    for key in (
        *("light", "filler", "aside", "manner", "ends", "parts"),
        *("articles", "pronouns", "denials", "contrasts", "conditions"),
    )
)
MONEY = set(_LEXICON["words"]["money"].split())
SORTS = {*NAMED, *_LEXICON["words"]["materials"].split()}
VERBS = set().union(*ACTS.values(), *ALIKE, LIGHT)
IDIOMS: dict[str, str] = _LEXICON["idioms"]
NUMBERS = {word: n for n, word in enumerate(_LEXICON["numbers"]["ones"].split())}
NUMBERS |= {word: 10 * n for n, word in enumerate(_LEXICON["numbers"]["tens"].split(), 2)}
NUMBERS |= _LEXICON["numbers"]["others"]
MULTIPLES: dict[str, float] = _LEXICON["numbers"]["multiples"]
UNITS_S: dict[str, float] = _LEXICON["numbers"]["seconds"]
WORD = re.compile(r"(?<!\w)-?[0-9]+(?:[.,][0-9]+)*(?!\w)|\w+(?:'\w+)?")


def words_of(text: str) -> list[str]:
    return WORD.findall(text.replace("\u2019", "'").replace("_", " ").casefold())


def forms(word: str) -> set[str]:
    """It, and what it may be an inflection of."""
    stems = [word.removesuffix(ending) for ending in ("s", "es", "ing") if word.endswith(ending)]
    return {word, *stems, *(s + "e" for s in stems), *(s[:-1] for s in stems if s[-2:-1] == s[-1:])}


def same(a: str, b: str) -> bool:
    return a in forms(b) or b in forms(a)


def alike(word: str) -> set[str]:
    return {word}.union(*(each for each in ALIKE if forms(word) & each))
