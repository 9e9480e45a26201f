import Paybid.Model.Learners
/-!
# The repeated game (Section 2.2)

Contexts are independent draws from one finite distribution, and the competing bids are fixed in
advance: `competing t` is round t's, for t from 1.
-/
namespace Paybid

structure Game (R : Type) extends Setting R where
  contexts : Dist R (Values R)
  competing : Nat → List Nat

variable {R : Type} [Add R] [Sub R] [Mul R] [Div R] [Neg R] [OfNat R 0] [OfNat R 1] [OfNat R 2]
variable [NatCast R] [LE R] [LT R] [DecidableLE R] [ExpLog R]

/-- Each context has valid values and a positive chance, and the chances add up to 1. -/
structure ValidContexts (m : Market R) (contexts : Dist R (Values R)) : Prop where
  values : ∀ p ∈ contexts, ValidValues m p.1
  chance_pos : ∀ p ∈ contexts, 0 < p.2
  total : (∑ p ∈ contexts, p.2) = 1

/-- The round in which this bid meets these competing bids. -/
def cleared (m : Market R) (v : Values R) (bid : Bid) (competing : List Nat) : Round R :=
  ⟨v, bid, allocation m bid competing, competing⟩

/-- `Reaches c learner run s`: the learner can play the rounds `run`, latest first, and end in the
state `s`. Here values and competing bids are arbitrary, and may depend on all that came before. -/
inductive Reaches (c : Setting R) (learner : Learner R) : List (Round R) → State R → Prop
  | start : Reaches c learner [] start
  | round {run s v drawn} (competing : List Nat) :
    Reaches c learner run s → ValidValues c.market v → drawn ∈ play c learner s v →
    Reaches c learner (cleared c.market v drawn.1 competing :: run)
      (update c learner s (cleared c.market v drawn.1 competing))

/-- The distribution of the coming round: draw a context, draw a bid, and clear the auction. -/
def comingRound (g : Game R) (learner : Learner R) (s : State R) : Dist R (Round R) :=
  andThen g.contexts fun v =>
    andThen (play g.toSetting learner s v) fun bid =>
      certain (cleared g.market v bid (g.competing (s.rounds + 1)))

/-- The distribution of the state after a number of rounds. -/
def states (g : Game R) (learner : Learner R) : (rounds : Nat) → Dist R (State R)
  | 0 => certain start
  | rounds + 1 =>
    andThen (states g learner rounds) fun s =>
      andThen (comingRound g learner s) fun round => certain (update g.toSetting learner s round)

/-- What the learner expects to earn in T rounds. -/
def expectedUtility (g : Game R) (learner : Learner R) (T : Nat) : R :=
  ∑ t < T, expect (states g learner t) fun s =>
    expect (comingRound g learner s) fun round =>
      utility g.market round.values round.bid round.competing

abbrev Policy (R : Type) := Values R → Bid

/-- A policy gives each context one of its strategies. -/
def IsPolicy (g : Game R) (policy : Policy R) : Prop :=
  ∀ p ∈ g.contexts, IsStrategy g.market p.1 (policy p.1)

/-- What a policy expects to earn in T rounds. OPT_nb is the most that this can be. -/
def policyUtility (g : Game R) (policy : Policy R) (T : Nat) : R :=
  ∑ t < T, expect g.contexts fun v => utility g.market v (policy v) (g.competing (t + 1))

/-- Reg_nb is the greatest regret against any policy. -/
def regret (g : Game R) (learner : Learner R) (policy : Policy R) (T : Nat) : R :=
  policyUtility g policy T - expectedUtility g learner T

end Paybid
