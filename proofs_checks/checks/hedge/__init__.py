"""Full information: weight pushing, its regret, and the lower bound."""
