import Paybid.Analysis.Inequalities
import Paybid.Model.Regret
import Paybid.Proofs.Runs
/-! # One game that meets the theorems' hypotheses, to show that they can be met -/
namespace Paybid.Example
open Lean.Grind

variable (R : Type) [Numbers R]

def market : Market R :=
  { demand := 2, supply := 3, top := 2, tick := 1 / 2, alpha := 1 / 2, winsTies := true }

def high : Values R := fun unit => if unit = 0 then 1 else 1 / 2

def low : Values R := fun unit => if unit = 0 then 1 / 2 else 0

def game (budget : Option (Budget R)) : Game R where
  market := market R
  rate t := 1 / sqrt (t : R)
  budget := budget
  contexts := [(high R, 1 / 4), (low R, 3 / 4)]
  competing t := [2, 1, t % 3]

/-- The same game at the default rate for full information. -/
def tunedGame : Game R :=
  { game R none with rate := decaying (sqrt (logBids (market R)) / (market R).demand) }

def budget : Budget R := { rho := 1 / 2, horizon := 100 }

variable {R} {limit : Option (Budget R)}

theorem market_valid : (market R).Valid := by
  constructor <;> simp only [market, cast_succ, cast_zero] <;> grind

theorem high_valid : ValidValues (market R) (high R) := by
  constructor <;> intros <;> simp only [high] <;> (repeat' split) <;> grind

theorem low_valid : ValidValues (market R) (low R) := by
  constructor <;> intros <;> simp only [low] <;> (repeat' split) <;> grind

theorem contexts_valid : ValidContexts (game R limit).market (game R limit).contexts where
  values := List.forall_mem_cons.mpr ⟨high_valid, List.forall_mem_singleton.mpr low_valid⟩
  chance_pos := List.forall_mem_cons.mpr ⟨by grind, List.forall_mem_singleton.mpr (by grind)⟩
  total := by simp only [game, sum_cons, sum_nil]; grind

theorem high_mem : (high R, 1 / 4) ∈ (game R limit).contexts := List.mem_cons_self

theorem rate_pos (t : Nat) : 0 < (game R limit).rate t := div_pos zero_lt_one (sqrt_pos _)

theorem rate_falls (t : Nat) : (game R none).rate (t + 2) ≤ (game R none).rate (t + 1) :=
  (decreasing_div_sqrt zero_lt_one).step t

theorem tuned_rates : Decreasing fun t => (tunedGame R).rate (t + 1) :=
  decreasing_div_sqrt (div_pos (sqrt_pos _) (cast_pos Nat.two_pos))

theorem zero_isPolicy : IsPolicy (game R limit) fun _ => zeroBid (market R) :=
  fun p member => zeroBid_isStrategy (contexts_valid.values p member)

theorem half_bounds : (0 : R) < 1 / 2 ∧ (1 / 2 : R) ≤ 1 := by grind

/-- The game has runs of every length. -/
theorem exists_run (limit : Option (Budget R)) (rounds : Nat) :
    ∃ run s, Reaches (game R limit).toSetting (full (game R limit).toSetting) run s ∧
      run.length = rounds := by
  have total := (isDist_states (g := game R limit) contexts_valid full_playsStrategies rounds).total
  obtain ⟨p, member⟩ := List.exists_mem_of_ne_nil
    (states (game R limit) (full (game R limit).toSetting) rounds) fun empty =>
      ne_of_gt zero_lt_one ((empty ▸ total).symm.trans (sum_nil _))
  obtain ⟨run, reached⟩ := reaches_of_mem_states contexts_valid member
  exact ⟨run, p.1, reached, reached.rounds_eq.symm.trans (rounds_of_mem_states member)⟩

theorem first_edge_mem : ⟨source (market R), 0⟩ ∈ edges (market R) (high R) :=
  mem_edges_of_mem_pathOf (zeroBid_isStrategy high_valid) List.mem_cons_self

end Paybid.Example
