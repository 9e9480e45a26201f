"""Markets, values and rivals to simulate: named, or read from a file."""
