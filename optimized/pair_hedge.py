"""Hedge over all no-overbidding strategies, for an M×(n+1) table of finite logits.

A strategy's weight is exp(Σ logits[ℓ, b_ℓ]). Sums run on plain floats, and again in logarithms
if the mass comes out too small to be sure of.
"""

import numpy as np

from paybid.optimized import pair_sums
from paybid.optimized.caps import check_memory
from paybid.optimized.compiling import Floats, Ints, inner, kernel
from paybid.optimized.pair_sums import Chain, Tight, sum_chain, sum_tight, total_mass, walk
from paybid.optimized.semiring import LINEAR, LOG, least_sure_mass
from paybid.spec import Market

TABLES = 16  # No more M×(n+1) tables than this are alive at once.


def check_size(market: Market, tight_states: bool = True) -> None:
    demand, bids = market.demand, market.top_bid + 1
    nodes = demand * (demand - 1) * bids**2 // 4 if tight_states else 0
    check_memory(market, 2 * nodes + TABLES * demand * bids)


@inner
def _is_sure(chain: Chain, mass: float) -> bool:
    least = least_sure_mass(len(chain.weights), chain.tops[0])
    return bool(chain.ring == LOG or mass > least)


@inner
def _sure_chain(logits: Floats, caps: Ints) -> Chain:
    chain = sum_chain(LINEAR, logits, caps)
    return chain if _is_sure(chain, chain.sums[0, caps[1]]) else sum_chain(LOG, logits, caps)


@inner
def _sure_sums(chain: Chain, logits: Floats, caps: Ints) -> tuple[Chain, Tight]:
    tight = sum_tight(chain, caps)
    if not _is_sure(chain, total_mass(chain, tight)):
        chain = sum_chain(LOG, logits, caps)
        tight = sum_tight(chain, caps)
    return chain, tight


@kernel
def draw(logits: Floats, caps: Ints, uniforms: Floats, bids: Ints) -> None:
    """Fill `bids` with independent draws, from one row of M uniforms for each walk.

    Further rows are spare. While any is left, walks follow the chain alone and an overbid
    is thrown away, which conditions the chain on no-overbidding and so is exactly Hedge. Only when
    the spare rows run out are the tight states summed.
    """
    chain, count = _sure_chain(logits, caps), len(bids)
    tight = pair_sums.no_tight_states(chain, caps)
    drawn, summed = 0, False
    for row in range(len(uniforms)):
        if drawn == count:
            break
        if not summed and len(uniforms) - row == count - drawn:
            chain, tight = _sure_sums(chain, logits, caps)
            summed = True
        drawn += walk(chain, tight, caps, uniforms[row], bids[drawn])


@kernel
def probabilities(logits: Floats, caps: Ints, bids: Ints) -> Floats:
    chain, tight = _sure_sums(_sure_chain(logits, caps), logits, caps)
    chances = np.empty(len(bids))
    for place in range(len(bids)):
        chances[place] = pair_sums.path_chance(chain, tight, caps, bids[place])
    return chances


@kernel
def log_mass(logits: Floats, caps: Ints) -> float:
    """The log of the total weight of all strategies."""
    chain, tight = _sure_sums(_sure_chain(logits, caps), logits, caps)
    return pair_sums.log_mass(chain, tight)


@kernel
def marginals(logits: Floats, caps: Ints) -> tuple[Floats, float]:
    """The chance of each pair of a unit and a bid, and `log_mass`."""
    chain, tight = _sure_sums(_sure_chain(logits, caps), logits, caps)
    chances = np.zeros(logits.shape)
    pair_sums.fill_marginals(chain, tight, caps, chances)
    return chances, pair_sums.log_mass(chain, tight)
