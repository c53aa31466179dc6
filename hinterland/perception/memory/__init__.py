"""What one agent remembers of the land, from its own senses alone."""
