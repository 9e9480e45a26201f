"""The trial of `adaptive-bandit`: the trackers and the counts take turns, and the side that earns
more gets more of them.

Turns follow the multiples of the golden ratio, which fall evenly over any cycle of the prices. So
both sides meet the same market.
"""

import math

from paybid.optimized.compiling import Floats, inner, kernel

GOLDEN = (math.sqrt(5) - 1) / 2
STEP = 2
TINY = 1e-30  # Keeps the divisor above 0 while nothing is gained.
MEMORY = 10  # The recent gain is the mean of about this many rounds.
# A trial holds the log-odds of a turn for the counts, the recent gain, and the mean square gain.
LOG_ODDS, RECENT_GAIN, MEAN_SQUARE = range(3)


@inner
def _share_of_turns(trial: Floats) -> float:
    return 1 / (1 + math.exp(-trial[LOG_ODDS]))


@kernel
def is_counts_turn(trial: Floats, round_number: int) -> bool:
    return round_number * GOLDEN % 1 < _share_of_turns(trial)


@kernel
def add_gain(trial: Floats, running: bool, gain: float, round_number: int) -> None:
    surplus = gain - trial[RECENT_GAIN]
    trial[RECENT_GAIN] += surplus / MEMORY
    trial[MEAN_SQUARE] += (gain**2 - trial[MEAN_SQUARE]) / min(round_number, MEMORY**2)
    if running:
        share = _share_of_turns(trial)
        variance = share * (1 - share) * (trial[MEAN_SQUARE] + TINY) * round_number
        step = STEP * surplus * (is_counts_turn(trial, round_number) - share) / math.sqrt(variance)
        # Each side keeps some turns, or it could never win them back.
        most = math.log(4 * round_number) / 2
        trial[LOG_ODDS] = min(max(trial[LOG_ODDS] + step, -most), most)
