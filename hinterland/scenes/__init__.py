"""Scene files and the built-in scenes."""
