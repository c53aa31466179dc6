"""Meshes, and the lists in which they are drawn."""
