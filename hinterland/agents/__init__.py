"""Actions and minds."""
