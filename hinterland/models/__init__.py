"""Learned parts. They keep no state between calls."""
