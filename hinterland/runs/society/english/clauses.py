"""An intention as clauses and noun phrases."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from hinterland.runs.society.english import lexicon
from hinterland.runs.society.english.lexicon import (
    ARTICLES,
    ENDS,
    MANNER,
    PARTS,
    forms,
    same,
    words_of,
)
from hinterland.runs.society.english.numbers import is_number

QUOTE = re.compile(r"\"([^\"]*)\"|“([^”]*)”|(?<!\w)['\u2018](.*?)['\u2019](?!\w)", re.DOTALL)
BREAK = re.compile(
    r"[.;:!?]+(?:\s+|$)|,\s+|(?<!hundred)(?<!thousand)\s+(?:and\s+then|and|then|[-—])\s+",
    re.IGNORECASE,
)
THEN = re.compile(r"[,.;]?\s+(?:and\s+)?then\s+", re.IGNORECASE)


class Names:
    """A scene's names. One that could be misread, as "Hall of Records" or "Ben 2", is one word."""

    def __init__(self, names: Iterable[str]) -> None:
        names = set(names)
        self._odd = {words for name in names if _is_odd(words := tuple(words_of(name)))}
        self._longest = max(map(len, self._odd), default=0)
        broken = [re.escape(name) for name in sorted(names) if BREAK.search(name)]
        self.with_breaks = re.compile("|".join(broken) or "$^", re.IGNORECASE)

    def words(self, text: str) -> list[str]:
        words, joined = words_of(text), list[str]()
        while words:
            lengths = range(min(self._longest, len(words)), 0, -1)
            length = next((n for n in lengths if tuple(words[:n]) in self._odd), 0)
            joined.append(f"<{' '.join(words[:length])}>" if length else words[0])
            words = words[length or 1 :]
        return joined


def _is_odd(words: tuple[str, ...]) -> bool:
    return len(words) > 1 or any(
        word in MANNER or word in ENDS or is_number(word) for word in words
    )


@dataclass(frozen=True)
class Clause:
    text: str
    rest: str  # of the intention
    words: list[str]  # from the verb on, less anything quoted
    quoted: str | None

    @classmethod
    def first_of(
        cls,
        text: str,
        names: Names,
        verbs: set[str] = lexicon.VERBS,
        breaks: re.Pattern[str] = BREAK,
    ) -> "Clause":
        masked = text
        for unbroken in (QUOTE, names.with_breaks):
            masked = unbroken.sub(lambda found: "#" * len(found[0]), masked)
        end = breaks.search(masked)
        own, rest = (text[: end.start()], text[end.end() :]) if end else (text, "")
        plain = QUOTE.sub(" ", own)
        for idiom, meaning in lexicon.IDIOMS.items():
            plain = re.sub(idiom, meaning, plain, flags=re.IGNORECASE)
        words = names.words(plain)
        while words and _is_filler(words, verbs):
            words.pop(0)
        quoted = QUOTE.search(own)
        return cls(own.strip(), rest.strip(), words, quoted and "".join(quoted.groups("")).strip())

    @property
    def verb(self) -> set[str]:
        return forms(self.words[0]) if self.words else set()

    @property
    def is_light(self) -> bool:
        return bool(self.verb & lexicon.LIGHT)

    @property
    def direct(self) -> list[str]:
        return phrase(self.words[1:])

    def does(self, act: str) -> bool:
        return bool(self.verb & lexicon.ACTS[act])

    def has(self, *words: str) -> bool:
        return any(same(word, own) for word in words for own in self.words)

    def until(self, ends: Iterable[str]) -> list[str]:
        return self.words[
            : min((self.words.index(e) for e in ends if e in self.words), default=None)
        ]

    def after(self, *prepositions: str) -> list[list[str]]:
        """The noun phrase that follows each of them."""
        return [
            phrase(self.words[n + 1 :]) for n, word in enumerate(self.words) if word in prepositions
        ]


def _is_filler(words: list[str], verbs: set[str]) -> bool:
    if words[0] in ("wish", "think") and words[1:2] != ["to"]:
        return words[1:2] in (["i'll"], ["i"])
    adverb = words[0].endswith("ly") and len(words[0]) > 4
    return words[0] not in verbs and (words[0] in lexicon.FILLER or adverb)


def phrase(words: Sequence[str]) -> list[str]:
    """The noun phrase that these words begin with. A thing's lid or rope stands for the thing."""
    words = list(words)
    while words and words[0] in {*MANNER, "that", "hold", "of"} and words[1:2] != ["to"]:
        words.pop(0)
    own = words[: next((n for n, word in enumerate(words) if word in ENDS), len(words))]
    while own[1:] and own[-2] not in ARTICLES and (own[-1] in MANNER or own[-1].endswith("ly")):
        own.pop()
    if "of" in own and (n := own.index("of")):
        return own[n + 1 :] if own[n - 1] in PARTS else own[:n]
    if more := next((n for n, word in enumerate(own) if n and _begins_more(word, own[n - 1])), 0):
        own = phrase(own[:more])
    if own[1:] and own[-1] in PARTS and own[-2] not in ARTICLES:
        return [word.removesuffix("'s") for word in own[:-1]]
    return own


def _begins_more(word: str, before: str) -> bool:
    """As in "the bucket a little way", "Ben my lantern" and "the sword lying there"."""
    more = word in ("a", "an", "the", "my", "i", "some") or is_number(word) or word.endswith("ing")
    return more and before not in ARTICLES
