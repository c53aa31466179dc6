"""Videos, drawn from the run file with no model."""
