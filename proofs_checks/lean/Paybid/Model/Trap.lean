import Paybid.Model.BanditRates
/-! # The game that refutes Theorem 3.4, and the third case of Theorem 4.1 -/
namespace Paybid.Trap

variable {R : Type} [Add R] [Sub R] [Mul R] [Div R] [Neg R] [OfNat R 0] [OfNat R 1] [OfNat R 2]
variable [NatCast R] [LE R] [DecidableLE R] [ExpLog R]

/-- One unit, and the bids 0, 1/2 and 1. The bidder maximises profit and wins ties. -/
def market : Market R :=
  { demand := 1, supply := 1, top := 2, tick := 1 / 2, alpha := 1, winsTies := true }

/-- The value is 1 or 0 with equal chance, and one rival always bids 1/2. -/
def game (rate : Nat → R) (budget : Option (Budget R)) : Game R where
  market := market
  rate := rate
  budget := budget
  contexts := [(fun _ => 1, 1 / 2), (fun _ => 0, 1 / 2)]
  competing _ := [1]

/-- Bid 1/2 when the value is 1. -/
def policy : Policy R := fun v => if 1 ≤ v 0 then [1] else [0]

/-- What the printed learner expects to earn in T rounds. -/
def earned (rate : Nat → R) (budget : Option (Budget R)) (delta : R) (T : Nat) : R :=
  expectedUtility (game rate budget) (banditUnknownPrinted (game rate budget).toSetting delta) T

/-- Its expected regret against that policy, without a budget. -/
def printedRegret (rate : Nat → R) (delta : R) (T : Nat) : R :=
  policyUtility (game rate none) policy T - earned rate none delta T

end Paybid.Trap
