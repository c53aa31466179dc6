"""Skinned figures: built-in people, users' rigs, automatic rigging and clips."""
