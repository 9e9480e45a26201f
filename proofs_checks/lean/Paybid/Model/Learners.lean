import Paybid.Model.Hedge
/-!
# The four learners, and Algorithm 2 around them

Each learner is Hedge over a context's strategies. They differ in what a round charges to an edge,
and in how they explore. Without a budget, Algorithm 2 is the learner itself.
-/
namespace Paybid

/-- A total of ρ·M·T. -/
structure Budget (R : Type) where
  rho : R
  horizon : Nat

/-- `rate t` is η_t, for t from 1. -/
structure Setting (R : Type) where
  market : Market R
  rate : Nat → R
  budget : Option (Budget R)

/-- What is kept between rounds. -/
structure State (R : Type) where
  /-- The rounds so far. The coming round's t is one more. -/
  rounds : Nat
  /-- For each context, the sum of what those rounds charged to an edge. -/
  total : Values R → Edge → R
  /-- The repair's N: for a unit and a bid, the rounds in which that pair was playable. -/
  playableRounds : Nat → Nat → Nat
  /-- λ for the coming round. -/
  dual : R
  spent : R

/-- One round, once it is over. Only the learner `full` reads `competing`. -/
structure Round (R : Type) where
  values : Values R
  bid : Bid
  allocation : Nat
  competing : List Nat

structure Learner (R : Type) where
  /-- The distribution of the coming bid in a context, while the budget lasts. -/
  bids : State R → Values R → Dist R Bid
  /-- What a round, begun in this state, charges to an edge in any context. -/
  charge : State R → Round R → Values R → Edge → R

variable {R : Type} [Add R] [Sub R] [Mul R] [Div R] [Neg R] [OfNat R 0] [OfNat R 1] [OfNat R 2]
variable [NatCast R] [LE R] [DecidableLE R] [ExpLog R]

/-- The most that λ may be: 1/ρ if 0 < ρ < 1, and otherwise 0. -/
def dualCap (c : Setting R) : R :=
  match c.budget with
  | none => 0
  | some budget => if budget.rho ≤ 0 ∨ 1 ≤ budget.rho then 0 else 1 / budget.rho

/-- Eq. (16) at the state's λ. -/
def loss (c : Setting R) (s : State R) (v : Values R) (e : Edge) (won : Bool) : R :=
  pacedLoss c.market s.dual (dualCap c) (v e.unit) e.bid won

/-- Eq. (35) at the state's λ. -/
def gain (c : Setting R) (s : State R) (v : Values R) (e : Edge) (won : Bool) : R :=
  pacedGain c.market s.dual (dualCap c) (v e.unit) e.bid won

/-- Eq. (22) over a context's strategies, on all that has been charged so far. -/
def hedgeBids (c : Setting R) (s : State R) (v : Values R) : Dist R Bid :=
  hedge (strategies c.market v) (c.rate (s.rounds + 1)) fun bid =>
    pathWeight (s.total v) (pathOf c.market bid)

/-- Eq. (15): the chance that the bid's path has this edge. -/
def edgeChance (m : Market R) (bids : Dist R Bid) (e : Edge) : R :=
  chance bids fun bid => e ∈ pathOf m bid

/-! ## Full information -/

def full (c : Setting R) : Learner R where
  bids := hedgeBids c
  charge s round v e := loss c s v e (wins c.market round.competing e.unit e.bid)

/-! ## Bandit feedback, with a known distribution of contexts -/

/-- q of Eq. (12). -/
def overallEdgeChance (c : Setting R) (contexts : Dist R (Values R)) (s : State R) (e : Edge) : R :=
  expect contexts fun v => edgeChance c.market (hedgeBids c s v) e

/-- It charges the estimate (11). -/
def banditKnown (c : Setting R) (contexts : Dist R (Values R)) : Learner R where
  bids := hedgeBids c
  charge s round v e :=
    if e ∈ pathOf c.market round.bid then
      loss c s v e (e.unit < round.allocation) / overallEdgeChance c contexts s e
    else 0

/-! ## Bandit feedback, with an unknown distribution, as the paper prints it -/

/-- Eqs. (30) and (31). -/
def printedBids (c : Setting R) (delta : R) (s : State R) (v : Values R) : Dist R Bid :=
  mix delta (hedgeBids c s v) (uniform (pathCover c.market v))

/-- The estimate (14) of an edge's gain. -/
def printedEstimate (c : Setting R) (delta : R) (s : State R) (round : Round R) (v : Values R)
    (e : Edge) : R :=
  if e ∈ pathOf c.market round.bid then
    gain c s v e (e.unit < round.allocation) /
      edgeChance c.market (printedBids c delta s round.values) e
  else 0

/-- A gain is charged as a negative loss. -/
def banditUnknownPrinted (c : Setting R) (delta : R) : Learner R where
  bids := printedBids c delta
  charge s round v e := -printedEstimate c delta s round v e

/-! ## The repair (docs/repair.md) -/

/-- Some strategy bids `ticks` on this unit. -/
def playable (m : Market R) (v : Values R) (unit ticks : Nat) : Bool :=
  price m ((unit + 1) * ticks) ≤ worth v (unit + 1)

/-- Every pair of a unit and a bid. -/
def pairs (m : Market R) : List (Nat × Nat) :=
  (List.range m.demand).flatMap fun unit => (List.range (m.top + 1)).map fun ticks => (unit, ticks)

/-- Bid `ticks` up to this unit, and 0 after it. -/
def exploringBid (m : Market R) (unit ticks : Nat) : Bid :=
  List.replicate (unit + 1) ticks ++ List.replicate (m.demand - (unit + 1)) 0

def exploringBids (m : Market R) (v : Values R) : List Bid :=
  ((pairs m).filter fun a => playable m v a.1 a.2).map fun a => exploringBid m a.1 a.2

def repairedBids (c : Setting R) (delta : R) (s : State R) (v : Values R) : Dist R Bid :=
  mix delta (hedgeBids c s v) (uniform (exploringBids c.market v))

/-- p: the chance that the bid has `ticks` on this unit. -/
def pairChance (bids : Dist R Bid) (unit ticks : Nat) : R :=
  chance bids fun bid => bid[unit]? = some ticks

/-- It charges ω·t/(N·p) to each pair that was played. N counts this round too. -/
def banditUnknown (c : Setting R) (delta : R) : Learner R where
  bids := repairedBids c delta
  charge s round v e :=
    if round.bid[e.unit]? = some e.bid then
      loss c s v e (e.unit < round.allocation) * ((s.rounds + 1 : Nat) : R) /
        (((s.playableRounds e.unit e.bid + 1 : Nat) : R) *
          pairChance (repairedBids c delta s round.values) e.unit e.bid)
    else 0

/-! ## Algorithm 2 -/

def start : State R where
  rounds := 0
  total _ _ := 0
  playableRounds _ _ := 0
  dual := 0
  spent := 0

/-- B. -/
def Budget.total (budget : Budget R) (m : Market R) : R :=
  budget.rho * (m.demand : R) * (budget.horizon : R)

/-- Line 3: at least M of the budget is left. -/
def active (c : Setting R) (s : State R) : Bool :=
  match c.budget with
  | none => true
  | some budget => (c.market.demand : R) ≤ budget.total c.market - s.spent

/-- Lines 3 to 6: the distribution of the coming bid. -/
def play (c : Setting R) (learner : Learner R) (s : State R) (v : Values R) : Dist R Bid :=
  if active c s then learner.bids s v else certain (zeroBid c.market)

/-- The nearest point of [0, cap]. -/
def project (cap x : R) : R := if x ≤ 0 then 0 else if cap ≤ x then cap else x

/-- ζ_t. -/
def dualRate (m : Market R) (rho : R) (t : Nat) : R := 1 / (rho * (m.demand : R) * sqrt (t : R))

/-- Eq. (17). -/
def nextDual (c : Setting R) (s : State R) (paid : R) : R :=
  match c.budget with
  | none => 0
  | some budget =>
    project (dualCap c) <| s.dual +
      dualRate c.market budget.rho (s.rounds + 1) * (paid - budget.rho * (c.market.demand : R))

/-- Lines 7 to 9. Once the bids stop, so does the learning. -/
def update (c : Setting R) (learner : Learner R) (s : State R) (round : Round R) : State R :=
  let paid := cost c.market round.bid round.allocation
  { rounds := s.rounds + 1
    total := fun v e => s.total v e + if active c s then learner.charge s round v e else 0
    playableRounds := fun unit ticks =>
      s.playableRounds unit ticks + if playable c.market round.values unit ticks then 1 else 0
    dual := if active c s then nextDual c s paid else s.dual
    spent := s.spent + paid }

end Paybid
