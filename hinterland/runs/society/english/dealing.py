"""Intentions that rest on what a scene declares: its variables, and its objects' uses."""

from itertools import pairwise

from hinterland.runs.society.english import lexicon
from hinterland.runs.society.english.clauses import Clause
from hinterland.runs.society.english.lexicon import alike, forms, same
from hinterland.runs.society.english.numbers import count_in, is_number, whole
from hinterland.runs.society.english.scope import UNSEEN, Pay, Referent, Scope, Step, Use
from hinterland.world.hands import Refusal

PRICE_WORDS = 3  # after a number, within which a variable makes it a price


def _variable(scope: Scope, words: list[str]) -> str | None:
    """Not by a word that is part of a name, as in "Penny" and "the gold key"."""
    for word, following in pairwise([*words, ""]):
        if scope.named([word]) or (word in lexicon.SORTS and scope.named([following])):
            continue
        for variable in scope.variables:
            (own,) = scope.names.words(variable) or [""]
            if same(own, word) or (forms(own) & lexicon.MONEY and forms(word) & lexicon.MONEY):
                return variable
    return None


def paid(scope: Scope, clause: Clause, to_person: bool) -> Step | None:
    if not (clause.does("give") or clause.verb & {"put", "drop", "toss", "throw"}):
        return None
    words = clause.until(["for"])[1:]
    variable, count = _variable(scope, words), count_in(words)
    if not variable and clause.verb & {"pay", "tip", "repay"} and count is not None:
        variable = next(iter(scope.variables), None)
    to = scope.mentioned(words, to_person or None) or scope.named(words[:1])
    if not variable or not (to and to.is_person if to_person else "for" not in clause.words):
        return None
    if not to:
        raise Refusal(UNSEEN)
    one = {"a", "an"} & set(words) and not {"few", "lot", "little", "handful"} & set(words)
    if count is None and not one and "all" not in words:
        raise Refusal(f"say how many {variable}")
    amount = whole(count) if count is not None else None if "all" in words else 1
    return scope.step(clause, Pay(variable, amount), to)


def used(scope: Scope, clause: Clause, remarks: list[str], loosely: bool) -> Step | None:
    """`loosely` lets the use be a noun, as in "give the bell a ring"."""
    for thing in scope.known:
        uses = {} if thing.is_person else scope.uses.get(thing.name, {})
        for use, ways in uses.items():
            for verb, *others in filter(None, map(scope.names.words, ways)):
                nouns = alike(verb) - lexicon.LIGHT - lexicon.ACTS["go"] - lexicon.MANNER | {verb}
                # A thing with one use is used by working a part of it, as a bell by its rope.
                worked = len(uses) == 1 and clause.has(*lexicon.PARTS)
                as_noun = loosely and clause.is_light and (clause.has(*nouns) or worked)
                wanted = [word for word in others if word not in lexicon.ARTICLES]
                if (clause.verb & alike(verb) or as_noun) and (
                    _says(scope, clause, thing, wanted, remarks)
                    if wanted
                    else _aims(scope, clause, thing, as_noun)
                ):
                    return scope.step(
                        clause, Use(use, _times(scope, clause)), thing, _means(scope, clause)
                    )
    return None


def _aims(scope: Scope, clause: Clause, thing: Referent, as_noun: bool) -> bool:
    direct = clause.direct
    if as_noun or (direct and direct[-1] in lexicon.PARTS):
        return thing.found_in(clause.words) is not None or scope.named(direct) == thing
    there = [scope.named(each) for each in clause.after("at", "on", "into") if each]
    return scope.named(direct) == thing or (not direct and there in ([], [thing]))


def _says(
    scope: Scope, clause: Clause, thing: Referent, wanted: list[str], remarks: list[str]
) -> bool:
    """Whether it has all the use's own words, as "for Ben", and puts it nowhere else."""
    said, direct = clause.until(lexicon.CONTRASTS), clause.direct
    bare = not set(direct) - {"one", "it", "accordingly", "so"} and not any(clause.after("for"))
    if said == clause.words and (bare or said[-1] in lexicon.PRONOUNS):
        said = said + scope.names.words(
            " ".join([*remarks, scope.topic.name if scope.topic else ""])
        )
    for there in clause.after("from", "at", "in", "into"):
        named = scope.named(there)
        if named != thing and (named or any(word[0] == "<" for word in there)):
            return False
    other = scope.named(direct)
    if (
        other
        and other != thing
        and not other.is_person
        and not any(same(w, direct[-1]) for w in wanted)
    ):
        return False
    return all(any(same(word, each) for each in said) for word in wanted)


def _means(scope: Scope, clause: Clause) -> Referent | None:
    """What it is to be done with, which must then be in hand."""
    for words in clause.after("with", "using"):
        if not _variable(scope, words) and (words[:1] == ["the"] or scope.named(words)):
            thing = scope.needed(words)
            return None if thing.is_person else thing
    return None


def _times(scope: Scope, clause: Clause) -> int:
    """A number before a variable is a price, unless the act is the variable's own."""
    priced = not clause.verb & lexicon.LIGHT - {"spend", "use"}
    for n, word in enumerate(clause.words):
        if is_number(word) and not (
            priced and _variable(scope, clause.words[n + 1 :][:PRICE_WORDS])
        ):
            return whole(count_in(clause.words[n:]) or 0)
    return 1
