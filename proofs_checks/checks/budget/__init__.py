"""Section 4: Algorithm 2, its dual variable and its regret."""
