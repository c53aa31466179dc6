"""Videos, made from the run file, with no model but those of the voices."""
