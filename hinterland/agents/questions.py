"""The words in which things are put to a model."""

import tomllib
from pathlib import Path
from string import Template

PROMPTS = tomllib.loads(Path(__file__).with_name("prompts.toml").read_text(encoding="utf-8"))


def fill(prompt: str, **words: object) -> str:
    return Template(PROMPTS[prompt]).substitute(words)
