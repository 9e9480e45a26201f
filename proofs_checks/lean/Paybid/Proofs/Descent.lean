import Paybid.Analysis.Inequalities
import Paybid.Model.Regret

/-! # Proposition C.1: the regret of projected gradient descent on λ -/

namespace Paybid
open Lean.Grind

section
variable {R : Type} [OrderedField R] {cap fixed : R} {rate excess : Nat → R}

theorem descent_bounds (nonneg : 0 ≤ cap) (t : Nat) :
    0 ≤ descent cap rate excess t ∧ descent cap rate excess t ≤ cap := by
  cases t <;> simp only [descent, project] <;> grind

/-- Projecting moves no farther from any point of [0, cap]. -/
theorem project_closer (inside : 0 ≤ fixed ∧ fixed ≤ cap) (x : R) :
    (project cap x - fixed) * (project cap x - fixed) ≤ (x - fixed) * (x - fixed) := by
  unfold project
  split
  · have := mul_nonneg (a := -x) (b := 2 * fixed - x) (by grind) (by grind)
    grind
  split
  · have := mul_nonneg (a := x - cap) (b := x + cap - 2 * fixed) (by grind) (by grind)
    grind
  · exact le_refl _

/-- The regret so far, with the room that is left between λ's distance from `fixed` and `cap`. -/
private theorem descent_invariant (rates : Decreasing fun t => rate (t + 1))
    (inside : 0 ≤ fixed ∧ fixed ≤ cap) (T : Nat) :
    2 * ∑ t < T, excess t * (fixed - descent cap rate excess t)
      ≤ (cap * cap - (descent cap rate excess T - fixed) * (descent cap rate excess T - fixed))
          / rate (T - 1 + 1) + ∑ t < T, rate (t + 1) * (excess t * excess t) := by
  have room (t) :
      0 ≤ cap * cap - (descent cap rate excess t - fixed) * (descent cap rate excess t - fixed) := by
    have := descent_bounds (rate := rate) (excess := excess) (le_trans inside.1 inside.2) t
    generalize descent cap rate excess t = x at *
    have := mul_nonneg (a := cap - x + fixed) (b := cap + x - fixed) (by grind) (by grind)
    grind
  induction T with
  | zero =>
    simpa only [sum_range_zero, Semiring.mul_zero, Semiring.add_zero] using
      div_nonneg (room 0) (le_of_lt (rates.pos 0))
  | succ T ih =>
    have positive : 0 < rate (T + 1) := rates.pos T
    have slower := div_le_div_left (room T) positive (rates.le (Nat.sub_le T 1))
    have closer := project_closer inside (descent cap rate excess T + rate (T + 1) * excess T)
    simp only [sum_range_succ, Nat.add_sub_cancel, descent]
    clear room
    generalize descent cap rate excess T = x at *
    generalize project cap (x + rate (T + 1) * excess T) = next at *
    have step : (cap * cap - (x - fixed) * (x - fixed)) / rate (T + 1)
        + (2 * (excess T * (fixed - x)) - rate (T + 1) * (excess T * excess T))
          ≤ (cap * cap - (next - fixed) * (next - fixed)) / rate (T + 1) := by
      rw [le_div_iff positive, Semiring.right_distrib, div_mul_cancel _ positive]
      clear ih slower; grind
    generalize (cap * cap - (x - fixed) * (x - fixed)) / rate (T + 1) = a,
      (cap * cap - (x - fixed) * (x - fixed)) / rate (T - 1 + 1) = b,
      (cap * cap - (next - fixed) * (next - fixed)) / rate (T + 1) = c at *
    clear closer; grind

/-- If no round's excess is beyond ±M, the regret is at most cap²/(2ζ_T) + M²/2 · Σ ζ_t. -/
theorem descent_regret_le (rates : Decreasing fun t => rate (t + 1))
    (inside : 0 ≤ fixed ∧ fixed ≤ cap) {M : R} {T : Nat}
    (bounded : ∀ t < T, -M ≤ excess t ∧ excess t ≤ M) :
    ∑ t < T, excess t * (fixed - descent cap rate excess t)
      ≤ cap * cap / 2 / rate (T - 1 + 1) + M * M / 2 * ∑ t < T, rate (t + 1) := by
  have invariant := descent_invariant (excess := excess) rates inside T
  have squares : ∑ t < T, rate (t + 1) * (excess t * excess t) ≤ ∑ t < T, rate (t + 1) * (M * M) :=
    sum_le_sum fun t ht => mul_le_mul_left (by
      have := bounded t (List.mem_range.mp ht)
      clear bounded invariant
      have := mul_nonneg (a := M - excess t) (b := M + excess t) (by grind) (by grind)
      grind) (le_of_lt (rates.pos t))
  have distance := mul_nonneg (mul_self_nonneg (descent cap rate excess T - fixed))
    (inv_nonneg (le_of_lt (rates.pos (T - 1))))
  rw [sum_mul_right] at squares
  simp only [Field.div_eq_mul_inv _ (rate _)] at *
  generalize (rate (T - 1 + 1))⁻¹ = inverse at *
  clear bounded; grind

theorem excess_bounds {rho M paid : R} (hrho : 0 < rho ∧ rho ≤ 1) (h : 0 ≤ paid ∧ paid ≤ M) :
    -M ≤ paid - rho * M ∧ paid - rho * M ≤ M := by
  have := mul_nonneg (le_of_lt hrho.1) (le_trans h.1 h.2)
  have := mul_le_mul_right hrho.2 (le_trans h.1 h.2)
  grind

/-- Proposition C.1, for rates that do not rise. -/
theorem dual_regret_le {rho M : R} {paid : Nat → R} {T : Nat}
    (rates : Decreasing fun t => rate (t + 1)) (hrho : 0 < rho ∧ rho ≤ 1)
    (payments : ∀ t < T, 0 ≤ paid t ∧ paid t ≤ M) (inside : 0 ≤ fixed ∧ fixed ≤ 1 / rho)
    (rounds : 0 < T) :
    ∑ t < T, (paid t - rho * M) * (fixed - descent (1 / rho) rate (fun t => paid t - rho * M) t)
      ≤ 1 / (2 * rate T * (rho * rho)) + M * M / 2 * ∑ t < T, rate (t + 1) := by
  refine le_trans (descent_regret_le rates inside fun t ht => excess_bounds hrho (payments t ht))
    (add_le_add (le_of_eq ?_) (le_refl _))
  simp only [Nat.sub_add_cancel rounds, Field.div_eq_mul_inv, Field.inv_mul]
  generalize rho⁻¹ = a, (rate T)⁻¹ = b, (2 : R)⁻¹ = c
  clear payments inside; grind

end

variable {R : Type} [Numbers R] {m : Market R} {rho fixed : R} {excess : Nat → R} {T : Nat}

/-- At Algorithm 2's rates the regret is at most 1.5·M·√T/ρ. -/
theorem descent_regret_le_at_dualRate (hm : m.Valid) (hrho : 0 < rho)
    (inside : 0 ≤ fixed ∧ fixed ≤ 1 / rho) (rounds : 0 < T)
    (bounded : ∀ t < T, -(m.demand : R) ≤ excess t ∧ excess t ≤ m.demand) :
    ∑ t < T, excess t * (fixed - descent (1 / rho) (dualRate m rho) excess t)
      ≤ 3 * m.demand * sqrt (T : R) / (2 * rho) := by
  have demand := cast_pos (R := R) hm.demand_pos
  have first := div_pos zero_lt_one (mul_pos hrho demand)
  have form (t) : dualRate m rho t = 1 / (rho * m.demand) / sqrt (t : R) := Field.div_div_left.symm
  refine le_trans (descent_regret_le (by simpa only [form] using decreasing_div_sqrt first) inside
    bounded) ?_
  simp only [form]
  refine le_trans (bound_at_sqrt_rates _ first
    (div_nonneg (mul_self_nonneg _) (by clear form bounded inside; grind)) rounds) (le_of_eq ?_)
  have := ne_of_gt demand
  have := ne_of_gt hrho
  clear form bounded inside first; grind

end Paybid
