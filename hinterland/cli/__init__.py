"""The hinterland command."""
