import Paybid.Model.Regret
import Paybid.Proofs.Strategies

/-! # L, the log of the number of bid vectors -/

namespace Paybid
open Lean.Grind

/-- Pascal's rule: a bid vector either stays below the cap or begins with it. -/
theorem length_bidVectors_succ (cap units : Nat) :
    (bidVectors (cap + 1) (units + 1)).length
      = (bidVectors cap (units + 1)).length + (bidVectors (cap + 1) units).length := by
  rw [bidVectors, List.range_succ, List.flatMap_append, List.length_append, ← bidVectors]
  simp

theorem length_bidVectors_zero (units : Nat) : (bidVectors 0 units).length = 1 := by
  induction units <;> simp [bidVectors, *]

def factorial : Nat → Nat
  | 0 => 1
  | n + 1 => (n + 1) * factorial n

/-- There are C(n + M, M) bid vectors. -/
theorem length_bidVectors : ∀ cap units : Nat,
    (bidVectors cap units).length * (factorial cap * factorial units) = factorial (cap + units)
  | _, 0 => by simp [bidVectors, factorial]
  | 0, _ + 1 => by simp [length_bidVectors_zero, factorial]
  | cap + 1, units + 1 => by
    have below := length_bidVectors cap (units + 1)
    have atCap := length_bidVectors (cap + 1) units
    rw [Nat.add_right_comm cap 1 units] at atCap
    rw [length_bidVectors_succ, Nat.add_right_comm cap 1]
    simp only [factorial, ← Nat.add_assoc] at *
    grind

theorem length_bidVectors_le_pow : ∀ cap units : Nat,
    (bidVectors cap units).length ≤ (cap + 1) ^ units
  | _, 0 => Nat.le_refl 1
  | 0, _ + 1 => by simp [length_bidVectors_zero]
  | cap + 1, units + 1 => by
    have below := length_bidVectors_le_pow cap (units + 1)
    have atCap := length_bidVectors_le_pow (cap + 1) units
    have := Nat.mul_le_mul_right (cap + 1) (Nat.pow_le_pow_left (Nat.le_add_right (cap + 1) 1) units)
    rw [length_bidVectors_succ, Nat.pow_succ, Nat.mul_succ]
    rw [Nat.pow_succ] at below
    omega

theorem length_bidVectors_pos (cap units : Nat) : 0 < (bidVectors cap units).length :=
  List.length_pos_of_mem (a := List.replicate units 0) (mem_bidVectors.mpr (by simp))

variable {R : Type} [Numbers R] {m : Market R} {v : Values R}

theorem logBids_nonneg (m : Market R) : 0 ≤ logBids m :=
  log_nonneg (one_le_cast (length_bidVectors_pos _ _))

/-- With a tick of at most 1 there are at least two bid vectors. -/
theorem logBids_pos (hm : m.Valid) (fine : m.tick ≤ 1) : 0 < logBids m := by
  have top_pos : 0 < m.top := Nat.pos_of_ne_zero fun zero => by
    have := hm.top_greatest
    rw [zero, Nat.zero_add, cast_one] at this
    grind
  obtain ⟨cap, top⟩ := Nat.exists_eq_add_one.mpr top_pos
  obtain ⟨units, demand⟩ := Nat.exists_eq_add_one.mpr hm.demand_pos
  have below := one_le_cast (R := R) (length_bidVectors_pos cap (units + 1))
  have atCap := one_le_cast (R := R) (length_bidVectors_pos (cap + 1) units)
  rw [logBids, top, demand, length_bidVectors_succ, cast_add]
  exact log_pos (by grind)

theorem log_strategies_le (hv : ValidValues m v) : log ((strategies m v).length : R) ≤ logBids m :=
  log_le_log (cast_pos (List.length_pos_iff.mpr (strategies_ne_nil hv)))
    (cast_le length_strategies_le)

/-- For ε ≤ 1/2, L is at most twice the paper's M·log(1/ε). -/
theorem logBids_le (hm : m.Valid) (fine : m.tick ≤ 1 / 2) :
    logBids m ≤ 2 * m.demand * log (1 / m.tick) := by
  have inverse := div_pos zero_lt_one hm.tick_pos
  have choices : ((m.top + 1 : Nat) : R) ≤ exp (log (1 / m.tick) + log (1 / m.tick)) := by
    have top := (le_div_iff hm.tick_pos).mpr hm.top_le
    have two : 2 ≤ 1 / m.tick := (le_div_iff hm.tick_pos).mpr (by grind)
    have := mul_le_mul_left two (le_of_lt inverse)
    rw [exp_add, exp_log inverse, cast_succ]
    generalize 1 / m.tick = n at *
    grind
  rw [logBids, log_le_iff (cast_pos (length_bidVectors_pos _ _))]
  refine le_trans (cast_le (length_bidVectors_le_pow _ _)) ?_
  generalize log (1 / m.tick) = l at *
  induction m.demand with
  | zero => simp [Semiring.mul_zero, Semiring.zero_mul]
  | succ units ih =>
    rw [Nat.pow_succ, cast_mul, cast_succ units,
      show 2 * ((units : R) + 1) * l = 2 * units * l + (l + l) by clear ih choices; grind, exp_add]
    exact mul_le_mul ih choices (cast_nonneg _) (cast_nonneg _)

end Paybid
