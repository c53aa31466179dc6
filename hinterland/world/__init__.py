"""What is true: land, objects, bodies and sound."""
