"""A mind made of parts, which lives among others."""
