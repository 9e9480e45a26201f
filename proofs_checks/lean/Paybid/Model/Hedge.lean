import Paybid.Model.Dag
/-!
# Hedge, and the two ways to run it edge by edge

Rounds are counted from 1, as in the paper: `rate t` is η_t, and `competing t` is round t's.
-/
namespace Paybid

variable {R : Type} {α : Type} [Add R] [Sub R] [Mul R] [Div R] [Neg R] [OfNat R 0] [OfNat R 1]
variable [NatCast R] [LE R] [DecidableLE R] [ExpLog R]

/-- Eq. (22), where `loss` is an expert's total over the earlier rounds. -/
def hedge (experts : List α) (rate : R) (loss : α → R) : Dist R α :=
  let weights := experts.map fun x => (x, exp (-(rate * loss x)))
  let total := ∑ p ∈ weights, p.2
  weights.map fun p => (p.1, p.2 / total)

/-- Γ of Eqs. (8) and (47), for a node that is `steps` layers before the last. -/
def pathSum (m : Market R) (v : Values R) (factor : Edge → R) : (steps : Nat) → Node → R
  | 0, _ => 1
  | steps + 1, u => ∑ e ∈ outEdges m v u, pathSum m v factor steps e.head * factor e

/-- φ of Eqs. (9) and (48): an edge's chance, given its tail. -/
def push (m : Market R) (v : Values R) (factor : Edge → R) (e : Edge) : R :=
  let gamma (u : Node) := pathSum m v factor (m.demand - u.layer) u
  factor e * gamma e.head / gamma e.tail

/-- Algorithm 1, lines 6 to 9: leave each node by an edge drawn with the chances `phi`. -/
def walkFrom (m : Market R) (v : Values R) (phi : Edge → R) : (steps : Nat) → Node → Dist R Path
  | 0, _ => certain []
  | steps + 1, u =>
    andThen ((outEdges m v u).map fun e => (e, phi e)) fun e =>
      (walkFrom m v phi steps e.head).map fun p => (e :: p.1, p.2)

/-- Line 10: the distribution of the bid that a walk from the source makes. -/
def walk (m : Market R) (v : Values R) (phi : Edge → R) : Dist R Bid :=
  (walkFrom m v phi m.demand (source m)).map fun p => (bidOf p.1, p.2)

/-- Algorithm 1's φ^t by Eqs. (8) and (9), from η_0 = 1, φ^0 = 1 and ω^0 = 0. -/
def pushedChances (m : Market R) (v : Values R) (rate : Nat → R) (loss : Nat → Edge → R) :
    (t : Nat) → Edge → R
  | 0 => fun _ => 1
  | t + 1 =>
    let ratio := rate (t + 1) / if t = 0 then 1 else rate t
    push m v fun e =>
      rpow (pushedChances m v rate loss t e) ratio *
        exp (-(rate (t + 1) * if t = 0 then 0 else loss t e))

/-- x of Eq. (18). -/
def lossSlope (m : Market R) (competing : List Nat) (e : Edge) : R :=
  -(indicator (wins m competing e.unit e.bid) / (1 + m.alpha))

/-- y of Eq. (18). -/
def lossIntercept (m : Market R) (competing : List Nat) (e : Edge) : R :=
  (1 + m.alpha * price m e.bid * indicator (wins m competing e.unit e.bid)) / (1 + m.alpha)

/-- Eqs. (45) and (46): x̂^t or ŷ^t, from each round's coefficient. -/
def scaledSum (rate : Nat → R) (coefficient : Nat → R) : (t : Nat) → R
  | 0 => 0
  | t + 1 =>
    rate (t + 2) / rate (t + 1) * scaledSum rate coefficient t - rate (t + 2) * coefficient (t + 1)

/-- Algorithm 5's φ^t by Eqs. (47) and (48). The two sums do not depend on the context. -/
def sharedChances (m : Market R) (v : Values R) (rate : Nat → R) (competing : Nat → List Nat)
    (t : Nat) : Edge → R :=
  push m v fun e =>
    let slope := scaledSum rate (fun s => lossSlope m (competing s) e) (t - 1)
    let intercept := scaledSum rate (fun s => lossIntercept m (competing s) e) (t - 1)
    exp (slope * v e.unit + intercept)

end Paybid
