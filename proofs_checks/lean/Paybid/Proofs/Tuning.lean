import Paybid.Analysis.Inequalities
import Paybid.Proofs.Counting

/-! # The bound L/η_T + V·Σ η_t at the default rates, and at the paper's -/

namespace Paybid
open Lean.Grind

variable {R : Type} [Numbers R] {m : Market R} {T : Nat}

theorem decreasing_decaying {eta : R} (h : 0 < eta) : Decreasing fun t => decaying eta (t + 1) :=
  decreasing_div_sqrt h

/-- With η = √(A/V), and L at most k·A, the bound is at most (k + 2)·√(A·V·T). -/
theorem tuned_le {L A V k : R} (hA : 0 < A) (hV : 0 < V) (hL : L ≤ k * A) (rounds : 0 < T) :
    L / decaying (sqrt (A / V)) T + V * ∑ t < T, decaying (sqrt (A / V)) (t + 1)
      ≤ (k + 2) * sqrt (A * V * T) := by
  have bound := bound_at_sqrt_rates (k * A) (sqrt_pos (A / V)) (le_of_lt hV) rounds
  rw [Nat.sub_add_cancel rounds] at bound
  refine le_trans (add_le_add (div_le_div_right hL (le_of_lt (div_pos (sqrt_pos _) (sqrt_pos _))))
    (le_refl _)) (le_trans bound (le_of_eq ?_))
  rw [sqrt_mul (mul_pos hA hV) (cast_pos rounds), sqrt_mul hA hV, sqrt_div hA hV]
  have := ne_of_gt (sqrt_pos A)
  have := ne_of_gt (sqrt_pos V)
  have squareA := sqrt_mul_self hA
  have squareV := sqrt_mul_self hV
  clear bound hL hA hV
  generalize sqrt A = a, sqrt V = v at *
  subst squareA squareV
  grind

/-- The default rate is η = √(L/V), where V is M² or, with known contexts, M·E. -/
theorem default_tuned_le (hm : m.Valid) (fine : m.tick ≤ 1) {V : R} (hV : 0 < V) (rounds : 0 < T) :
    logBids m / decaying (sqrt (logBids m / V)) T
        + V * ∑ t < T, decaying (sqrt (logBids m / V)) (t + 1) ≤ 3 * sqrt (logBids m * V * T) :=
  le_trans (tuned_le (k := 1) (logBids_pos hm fine) hV (le_of_eq (Semiring.one_mul _).symm) rounds)
    (le_of_eq (by grind))

theorem one_add_alpha_nonneg (hm : m.Valid) : 0 ≤ 1 + m.alpha := by have := hm.alpha_nonneg; grind

theorem sqrt_square {x : R} (h : 0 < x) : sqrt (x * x) = x := by rw [sqrt_mul h h, sqrt_mul_self h]

/-- Full information at the default rate, η = √L/M. -/
theorem full_tuned_le (hm : m.Valid) (fine : m.tick ≤ 1) (rounds : 0 < T) :
    logBids m / decaying (sqrt (logBids m) / m.demand) T
        + m.demand * m.demand * ∑ t < T, decaying (sqrt (logBids m) / m.demand) (t + 1)
      ≤ 3 * m.demand * sqrt (logBids m * T) := by
  have demand := cast_pos (R := R) hm.demand_pos
  have hL := logBids_pos hm fine
  have square := mul_pos demand demand
  have bound := default_tuned_le hm fine square rounds
  rw [sqrt_div hL square, sqrt_mul (mul_pos hL square) (cast_pos rounds), sqrt_mul hL square,
    sqrt_square demand] at bound
  rw [sqrt_mul hL (cast_pos rounds)]
  exact le_trans bound (le_of_eq (by clear bound; grind))

/-- Full information at the paper's rate, η = √(log(1/ε)/M), for ε ≤ 1/2. -/
theorem full_printed_le (hm : m.Valid) (fine : m.tick ≤ 1 / 2) (rounds : 0 < T) :
    logBids m / decaying (sqrt (log (1 / m.tick) / m.demand)) T
        + m.demand * m.demand * ∑ t < T, decaying (sqrt (log (1 / m.tick) / m.demand)) (t + 1)
      ≤ 4 * m.demand * sqrt (m.demand * log (1 / m.tick) * T) := by
  have demand := cast_pos (R := R) hm.demand_pos
  have two : 2 ≤ 1 / m.tick := (le_div_iff hm.tick_pos).mpr (by grind)
  have grid : 0 < log (1 / m.tick) := log_pos (Std.lt_of_lt_of_le (by clear two; grind) two)
  have hL := logBids_le hm fine
  clear two fine
  generalize log (1 / m.tick) = l at *
  have hA := mul_pos demand grid
  have square := mul_pos demand demand
  have bound := tuned_le (k := 2) hA square (Semiring.mul_assoc 2 _ l ▸ hL) rounds
  rw [show m.demand * l / (m.demand * m.demand) = l / m.demand by
      have := ne_of_gt demand; clear bound; grind,
    sqrt_mul (mul_pos hA square) (cast_pos rounds), sqrt_mul hA square, sqrt_square demand] at bound
  rw [sqrt_mul hA (cast_pos rounds)]
  exact le_trans bound (le_of_eq (by clear bound; grind))

end Paybid
