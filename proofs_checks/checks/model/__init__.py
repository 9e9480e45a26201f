"""Section 2 and Theorem 3.1: the auction, overbidding, the baselines and the DAG."""
