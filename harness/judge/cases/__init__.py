"""What the judge sends: the list of checks, and the generators of their cases."""
