"""Bandit feedback: the estimators, Theorems 3.3 and 3.4, and our repair."""
