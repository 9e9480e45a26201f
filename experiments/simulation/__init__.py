"""Running learners on a scenario, and what comes of it."""
