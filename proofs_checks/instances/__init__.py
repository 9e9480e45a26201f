"""What the checks run on: small markets, games, rivals and an adversary."""
