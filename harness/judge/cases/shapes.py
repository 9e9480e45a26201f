"""The sizes of the markets that basic scenarios use: pairs of a demand and a top bid."""

Shapes = tuple[tuple[int, int], ...]

# A tick of 0.1 or 0.2 is where floats go wrong. From demand 4, different bids share late edges.
SMALL: Shapes = (
    (1, 2), (2, 2), (1, 5), (2, 3), (3, 2), (1, 10), (4, 2), (2, 5), (2, 1), (3, 3), (1, 1),
    (2, 4), (5, 2), (2, 10), (4, 3),
)  # fmt: skip
TINY: Shapes = ((2, 2), (1, 5), (2, 1), (1, 3), (3, 2), (1, 10))
MEDIUM: Shapes = (*SMALL, (3, 10), (5, 5), (4, 10), (2, 20), (6, 4), (3, 5), (2, 25), (5, 10))
DECIMAL: Shapes = ((1, 10), (2, 5), (1, 5), (3, 5), (2, 10))
CONTESTED: Shapes = ((3, 10), (4, 5), (3, 5), (4, 8), (2, 10), (3, 7), (5, 5))

# A program that walks the DAG in plain Python must get through these in seconds: none of a
# learner's has more than about 300,000 edges. A bandit's mass stays spread out, so its markets have
# few enough strategies that their chances exceed the tolerance.
LARGE: Shapes = (
    (32, 4), (3, 32), (12, 10), (70, 2), (2, 100), (32, 10), (1, 300), (7, 25), (20, 5),
    (2, 40),
)  # fmt: skip
LARGE_BANDIT: Shapes = (
    (32, 2), (2, 32), (8, 5), (70, 1), (1, 300), (32, 3), (3, 40), (5, 10), (18, 4), (2, 100),
)  # fmt: skip
COSTLY: Shapes = ((32, 10), (10, 32))
RARE: Shapes = ((6, 10), (4, 32), (10, 5), (12, 6))
"""Some edge has a chance near 10⁻⁵ before anything is learned."""
RAREST: Shapes = ((8, 14),)
"""Here it is 3·10⁻⁶, near the least that is ever divided by."""
