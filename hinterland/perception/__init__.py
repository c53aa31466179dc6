"""Sensing, and what one agent makes of it."""
