"""The loop, and everything that is made from a run file."""
