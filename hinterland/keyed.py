"""Randomness addressed by key, so that no draw depends on the draws before it."""

import hashlib
import json

import numpy as np


def keyed_rng(seed: int, purpose: str, *key: int | str) -> np.random.Generator:
    digest = hashlib.sha256(json.dumps([seed, purpose, *key]).encode()).digest()
    return np.random.default_rng(int.from_bytes(digest))
