"""Judging any bidder by the paper's guarantees: it picks its bids, and we play everything else."""
