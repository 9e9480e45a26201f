import Paybid.Operations
/-!
# One auction (Section 2.1)

Bids are whole ticks. Units are counted from 0, so the paper's unit ℓ is `ℓ - 1`.
-/
namespace Paybid

/-- `demand` is M, `supply` K, `tick` ε, `top` the top bid ⌊1/ε⌋, and `alpha` α. -/
structure Market (R : Type) where
  demand : Nat
  supply : Nat
  top : Nat
  tick : R
  alpha : R
  winsTies : Bool

abbrev Bid := List Nat

/-- A context: each unit's value. Only the first M count. -/
abbrev Values (R : Type) := Nat → R

variable {R : Type} [Add R] [Sub R] [Mul R] [OfNat R 0] [OfNat R 1] [NatCast R]
variable [LE R] [LT R] [DecidableLE R]

structure Market.Valid (m : Market R) : Prop where
  demand_pos : 0 < m.demand
  demand_le_supply : m.demand ≤ m.supply
  tick_pos : 0 < m.tick
  top_le : (m.top : R) * m.tick ≤ 1
  top_greatest : 1 < ((m.top + 1 : Nat) : R) * m.tick
  alpha_nonneg : 0 ≤ m.alpha
  alpha_le_one : m.alpha ≤ 1

/-- Values lie in [0, 1] and do not increase. -/
structure ValidValues (m : Market R) (v : Values R) : Prop where
  nonneg : ∀ j, j < m.demand → 0 ≤ v j
  le_one : ∀ j, j < m.demand → v j ≤ 1
  nonincreasing : ∀ i j, i ≤ j → j < m.demand → v j ≤ v i

/-- Ticks in the unit of the values. -/
def price (m : Market R) (ticks : Nat) : R := (ticks : R) * m.tick

/-- W: the value of the first `units` units. -/
def worth (v : Values R) (units : Nat) : R := ∑ j < units, v j

/-- B: what is bid for the first `units` units. -/
def cost (m : Market R) (bid : Bid) (units : Nat) : R := price m (bid.take units).sum

/-! ## Strategies -/

/-- Definition 1. -/
def NoOverbid (m : Market R) (v : Values R) (bid : Bid) : Prop :=
  ∀ j, j < m.demand → cost m bid (j + 1) ≤ worth v (j + 1)

instance (m : Market R) (v : Values R) (bid : Bid) : Decidable (NoOverbid m v bid) :=
  Nat.decidableBallLT _ _

/-- A strategy has M entries on the grid, does not increase, and does not overbid. -/
structure IsStrategy (m : Market R) (v : Values R) (bid : Bid) : Prop where
  length_eq : bid.length = m.demand
  le_top : ∀ b ∈ bid, b ≤ m.top
  nonincreasing : bid.Pairwise (· ≥ ·)
  noOverbid : NoOverbid m v bid

/-- The non-increasing bids on `units` units with no entry above `cap`, in lexicographic order. -/
def bidVectors (cap : Nat) : (units : Nat) → List Bid
  | 0 => [[]]
  | units + 1 => (List.range (cap + 1)).flatMap fun b => (bidVectors b units).map (b :: ·)

/-- Every strategy of a context, in lexicographic order. -/
def strategies (m : Market R) (v : Values R) : List Bid :=
  (bidVectors m.top m.demand).filter (NoOverbid m v ·)

def zeroBid (m : Market R) : Bid := List.replicate m.demand 0

/-! ## The order book -/

structure Order where
  ticks : Nat
  ours : Bool

/-- The higher bid goes first, and of two equal bids the one whose side wins ties. -/
def Order.priority (winsTies : Bool) (order : Order) : Nat :=
  2 * order.ticks + if order.ours = winsTies then 1 else 0

/-- Sort the book, and count our bids among the top K. -/
def allocation (m : Market R) (bid : Bid) (competing : List Nat) : Nat :=
  let book := bid.map (Order.mk · true) ++ competing.map (Order.mk · false)
  let sorted := book.mergeSort fun a b => b.priority m.winsTies ≤ a.priority m.winsTies
  (sorted.take m.supply).countP (·.ours)

def payment (m : Market R) (bid : Bid) (competing : List Nat) : R :=
  cost m bid (allocation m bid competing)

/-- Eq. (1). -/
def utility (m : Market R) (v : Values R) (bid : Bid) (competing : List Nat) : R :=
  worth v (allocation m bid competing) - m.alpha * payment m bid competing

/-! ## Unit by unit -/

/-- β of Eq. (3), the least bid that wins a unit. A rival who wins ties counts as bidding one tick
more, and a missing rival as bidding 0. -/
def threshold (m : Market R) (competing : List Nat) (unit : Nat) : Nat :=
  let toBeat := competing.map fun ticks => if m.winsTies then ticks else ticks + 1
  (toBeat.mergeSort fun a b => b ≤ a).getD (m.supply - 1 - unit) 0

/-- The indicator of Eq. (3). -/
def wins (m : Market R) (competing : List Nat) (unit ticks : Nat) : Bool :=
  threshold m competing unit ≤ ticks

/-- The right side of Eq. (3). -/
def utilityByUnit (m : Market R) (v : Values R) (bid : Bid) (competing : List Nat) : R :=
  ∑ j < m.demand,
    (v j - m.alpha * price m (bid.getD j 0)) * indicator (wins m competing j (bid.getD j 0))

end Paybid
