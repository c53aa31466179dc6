"""What an intention's words can stand for, and the steps that they can come to."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from hinterland.agents.actions import Action
from hinterland.agents.tools import Tool
from hinterland.runs.society.english.clauses import QUOTE, Clause, Names
from hinterland.runs.society.english.lexicon import PRONOUNS, SORTS, same, words_of
from hinterland.world.hands import Refusal

UNSEEN = "you have seen no such thing"


@dataclass(frozen=True)
class Referent:
    """A person or thing that the one who intends has seen."""

    name: str
    is_person: bool
    called: tuple[list[str], ...]
    label: str = ""

    def ends(self, words: list[str]) -> int:
        """The length of the longest of its names that a noun phrase ends with."""
        ending = (
            n for n in self.called if len(words) >= len(n) and all(map(same, n[::-1], words[::-1]))
        )
        length = max(map(len, ending), default=0)
        if length and (said := SORTS.intersection(words[-length - 1 : -length])):
            own = SORTS.intersection(words_of(f"{self.name} {self.label}"))
            return length * (not own or said <= own)  # the silver key is not the gold key
        return length

    def found_in(self, words: list[str]) -> int | None:
        return next((n for n in range(len(words)) if self.ends(words[: n + 1])), None)


@dataclass(frozen=True)
class Go:
    pass


@dataclass(frozen=True)
class Use:
    words: str
    times: int = 1


@dataclass(frozen=True)
class Pay:
    variable: str
    amount: int | None  # None for all of it


@dataclass(frozen=True)
class Step:
    act: Action | Go | Use | Pay
    at: Referent | None = None
    thing: Referent | None = None  # that must be in hand
    rest: str = ""


@dataclass
class Scope:
    names: Names
    known: Sequence[Referent]  # nearest first
    uses: Mapping[str, Mapping[str, Sequence[str]]]  # by object and use, the ways to say it
    variables: Collection[str]
    tools: Mapping[str, Tool]
    held: Referent | None
    own_name: str
    topic: Referent | None = None  # what "it" is

    def named(self, words: list[str]) -> Referent | None:
        if len(words) == 1 and words[0] in PRONOUNS:
            people = (each for each in self.known if each.is_person)
            return self.topic or (self.held if words == ["it"] else next(people, None))
        # A thing's own name comes before another's label, as when one cottage is named "house".
        best = max(
            self.known,
            key=lambda each: (each.ends(words), each.called[0] == words[-len(each.called[0]) :]),
            default=None,
        )
        return best if best and best.ends(words) else None

    def mentioned(self, words: list[str], people: bool | None = None) -> Referent | None:
        kinds = [each for each in self.known if people in (None, each.is_person)]
        found = [(n, each) for each in kinds if (n := each.found_in(words)) is not None]
        return min(found, key=lambda pair: pair[0])[1] if found else None

    def needed(self, *phrases: list[str]) -> Referent:
        if not (found := self.named(next(filter(None, phrases), []))):
            raise Refusal(UNSEEN)
        return found

    def step(
        self,
        clause: Clause,
        act: Action | Go | Use | Pay,
        at: Referent | None = None,
        thing: Referent | None = None,
    ) -> Step:
        """The next clause may call this step's person "her", or its thing "it"."""
        rest = clause.rest
        for each in filter(None, (at, thing)):
            after = Clause.first_of(rest, self.names)
            if each.is_person or not (after.does("drop") or after.does("give")):  # what is in hand
                pronoun = r"\b(?:him|her|them)\b" if each.is_person else r"\bit\b"
                head = QUOTE.split(after.text)[0]
                named = re.sub(pronoun, each.name.replace("\\", r"\\"), head, count=1)
                rest = rest.replace(head, named, 1)
        return Step(act, at, thing, rest)
