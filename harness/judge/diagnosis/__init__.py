"""Explaining a failure: a smaller case, and the known mistake that fits it."""
