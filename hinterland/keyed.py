"""Randomness addressed by key, so that no draw depends on the draws before it."""

import hashlib
import json

import numpy as np


def _digest(*key: int | str) -> int:
    return int.from_bytes(hashlib.sha256(json.dumps(key).encode()).digest())


def keyed_share(seed: int, purpose: str, *key: int | str) -> float:
    """One number from 0 to 1, without the cost of a generator."""
    return _digest(seed, purpose, *key) / 2**256


def keyed_rng(seed: int, purpose: str, *key: int | str) -> np.random.Generator:
    return np.random.default_rng(_digest(seed, purpose, *key))
