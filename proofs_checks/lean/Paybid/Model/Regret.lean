import Paybid.Model.Game
/-!
# What the regret bounds speak of

A sum `∑ t < T` counts from 0, so its term `t` belongs to the paper's round `t + 1`.
-/
namespace Paybid

variable {R : Type} [Add R] [Sub R] [Mul R] [Div R] [Neg R] [OfNat R 0] [OfNat R 1] [OfNat R 2]
variable [NatCast R] [LE R] [DecidableLE R] [ExpLog R]

/-- L, the log of the number of bid vectors. -/
def logBids (m : Market R) : R := log ((bidVectors m.top m.demand).length : R)

/-- The edges of all the contexts' DAGs, each once, but for those into the sink. -/
def unionEdges (g : Game R) : List Edge :=
    (g.contexts.flatMap fun p => edges g.market p.1).eraseDups

/-- E, the number of edges in all the contexts' DAGs, with those into the sink. -/
def unionEdgeCount (g : Game R) : Nat :=
  (unionEdges g).length +
    (g.contexts.flatMap fun p => nodes g.market p.1 g.market.demand).eraseDups.length

/-- The rates η_t = η/√t. -/
def decaying (eta : R) (t : Nat) : R := eta / sqrt (t : R)

/-- 1 + α, and under a budget 1 + α + 1/ρ: what Eq. (16) divides by. -/
def lossScale (c : Setting R) : R := 1 + c.market.alpha + dualCap c

/-- Utility less λ times payment. -/
def pricedUtility (m : Market R) (dual : R) (v : Values R) (bid : Bid) (competing : List Nat) : R :=
  utility m v bid competing - dual * payment m bid competing

/-- What a bid would earn above the learner's distribution in one round, with payments priced at
the state's λ. A round after the budget has stopped counts as 0. -/
def pricedLead (c : Setting R) (learner : Learner R) (s : State R) (competing : List Nat)
    (v : Values R) (bid : Bid) : R :=
  if active c s then
    pricedUtility c.market s.dual v bid competing -
      expect (learner.bids s v) fun own => pricedUtility c.market s.dual v own competing
  else 0

/-- The left side of Eq. (36) against one policy, over the rounds before the budget stops. Without
a budget it is `regret`. -/
def pricedRegret (g : Game R) (learner : Learner R) (policy : Policy R) (T : Nat) : R :=
  ∑ t < T, expect (states g learner t) fun s =>
    expect g.contexts fun v => pricedLead g.toSetting learner s (g.competing (t + 1)) v (policy v)

/-- The state after the first rounds of one run. The run may be any sequence of rounds, so its
competing bids may answer earlier bids. -/
def stateAfter (c : Setting R) (learner : Learner R) (run : Nat → Round R) : Nat → State R
  | 0 => start
  | t + 1 => update c learner (stateAfter c learner run t) (run t)

/-- Eq. (17) from λ = 0, with any rates. `excess t` is what round `t + 1` paid above ρ·M. -/
def descent (cap : R) (rate excess : Nat → R) : Nat → R
  | 0 => 0
  | t + 1 => project cap (descent cap rate excess t + rate (t + 1) * excess t)

end Paybid
