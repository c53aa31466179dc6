"""Seeded episodes that measure a mind against the truth."""
