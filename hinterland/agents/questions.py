"""The words in which a goal is put to a small model."""

import re
import tomllib
from pathlib import Path
from string import Template

PROMPTS = tomllib.loads(Path(__file__).with_name("prompts.toml").read_text(encoding="utf-8"))
MOST_SOUGHT = 4

SEEKING = re.compile(
    r"\b(?:find|reach|visit|seek|approach|locate|(?:look|search) for"
    r"|(?:go|walk|head|get|move|run)(?: up| over)? (?:to|towards?|for))"
    r" (?!out\b)([^.!?;]+?)(?:,? (?:and|then|but|not)\b|[.!?;]|$)",
    re.IGNORECASE,
)
ARTICLE = re.compile(r"^(?:the|an?) ", re.IGNORECASE)


def fill(prompt: str, **words: str) -> str:
    return Template(PROMPTS[prompt]).substitute(words)


def goal_questions(goal: str) -> list[str]:
    """Questions to which a yes means that a picture shows the goal.

    "Is there a well?" is answered far more sharply than a question that quotes the whole goal,
    so the things sought are picked out wherever the wording allows.
    """
    goal = " ".join(goal.split())
    if not goal:
        return [fill("no_goal")]
    if not (sought := SEEKING.search(goal)):
        return [fill("goal", goal=goal)]
    things = re.split(r",? or |, ", sought[1])[:MOST_SOUGHT]
    return [fill("sought", thing=_indefinite(thing)) for thing in things]


def _indefinite(thing: str) -> str:
    noun = ARTICLE.sub("", thing)
    return thing if noun == thing else f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"
