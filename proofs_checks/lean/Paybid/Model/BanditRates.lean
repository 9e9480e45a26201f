import Paybid.Model.Regret
/-!
# The rates for an unknown distribution of contexts: Theorem 3.4's, and the repair's
-/
namespace Paybid

variable {R : Type} [Add R] [Sub R] [Mul R] [Div R] [OfNat R 0] [OfNat R 1] [OfNat R 2] [OfNat R 3]
variable [NatCast R] [LE R] [DecidableLE R] [ExpLog R]

def atMostOne (x : R) : R := if 1 ≤ x then 1 else x

/-- Theorem 3.4's tuned δ, where `L` is the paper's M·log(1/ε) or our `logBids`. -/
def printedDelta (m : Market R) (L : R) (T : Nat) : R :=
  atMostOne (rpow (L * (superEdgeCount m : R) / (T : R)) (1 / 3))

/-- Theorem 3.4's tuned η, the same in every round. -/
def printedEta (m : Market R) (delta : R) : R :=
  delta * delta / ((m.demand : R) * (superEdgeCount m : R))

/-- What Theorem 3.4 says that the regret is at most, up to an absolute constant. -/
def printedBound (c : Setting R) (delta : R) (T : Nat) : R :=
  let M : R := c.market.demand
  M * log (1 / c.market.tick) / c.rate T +
    M * M * (superEdgeCount c.market : R) / delta * (∑ t < T, c.rate (t + 1)) + M * (T : R) * delta

/-- The repair's default δ, before it is capped at 1. It is of order T^(-1/3). -/
def repairedRoot (m : Market R) (T : Nat) : R :=
  let A : R := (pairs m).length
  rpow ((1 + m.alpha) * (1 + m.alpha) * logBids m * A * A / ((m.demand : R) * (T : R))) (1 / 3)

/-- The repair's default η, the same in every round. -/
def repairedEta (m : Market R) (delta : R) (T : Nat) : R :=
  let A : R := (pairs m).length
  sqrt (logBids m * delta / ((m.demand : R) * A * A * (T : R)))

end Paybid
