"""The best fixed policy in hindsight, which regret is measured against."""
