import Paybid.Analysis.Sums

/-! # Convexity, Cauchy–Schwarz, and the sum of the rates η/√t -/

namespace Paybid
open Lean.Grind

section
variable {ι R : Type} [OrderedField R] {xs : List ι}

/-- Cauchy–Schwarz with weights. -/
theorem sum_mul_self_le {w : ι → R} (nonneg : ∀ x ∈ xs, 0 ≤ w x) (f : ι → R) :
    (∑ x ∈ xs, w x * f x) * (∑ x ∈ xs, w x * f x)
      ≤ sumOver xs w * ∑ x ∈ xs, w x * (f x * f x) := by
  have squares : 0 ≤ ∑ x ∈ xs, ∑ y ∈ xs, w x * w y * ((f x - f y) * (f x - f y)) :=
    sum_nonneg fun x hx => sum_nonneg fun y hy =>
      mul_nonneg (mul_nonneg (nonneg x hx) (nonneg y hy)) (mul_self_nonneg _)
  have expand (x y) : w x * w y * ((f x - f y) * (f x - f y)) = w x * (f x * f x) * w y
      + w x * (w y * (f y * f y)) - 2 * (w x * f x * (w y * f y)) := by grind
  simp only [expand, sum_sub, sum_add, sum_mul_left, sum_mul_right] at squares
  clear expand nonneg; grind

/-- The square of a sum of `n` terms is at most `n` times the sum of their squares. -/
theorem sum_mul_self_le_length (xs : List ι) (f : ι → R) :
    sumOver xs f * sumOver xs f ≤ xs.length * ∑ x ∈ xs, f x * f x := by
  simpa only [Semiring.one_mul, sum_const, Semiring.mul_one] using
    sum_mul_self_le (xs := xs) (w := fun _ => 1) (fun _ _ => zero_le_one) f

/-- Rates that are positive and do not rise. Rounds count from 0, so the paper's η_T is
`rate (T - 1)`. -/
structure Decreasing (rate : Nat → R) : Prop where
  pos : ∀ t, 0 < rate t
  step : ∀ t, rate (t + 1) ≤ rate t

theorem Decreasing.le {rate : Nat → R} (h : Decreasing rate) {s t : Nat} (later : s ≤ t) :
    rate t ≤ rate s := by
  induction later with
  | refl => exact le_refl _
  | step _ ih => exact le_trans (h.step _) ih

theorem Decreasing.const {c : R} (h : 0 < c) : Decreasing fun _ => c :=
  ⟨fun _ => h, fun _ => le_refl c⟩

end

variable {R : Type} [Numbers R]

/-- `exp` lies below its chord from 0 to `z`. -/
theorem exp_mul_le_chord {θ : R} (low : 0 ≤ θ) (high : θ ≤ 1) (z : R) :
    exp (θ * z) ≤ θ * exp z + (1 - θ) := by
  have atEnd := mul_le_mul_left (exp_tangent (θ * z) z) low
  have atZero := mul_le_mul_left (exp_tangent (θ * z) 0) (show 0 ≤ 1 - θ by grind)
  rw [exp_zero] at atZero
  grind

theorem decreasing_div_sqrt {η : R} (h : 0 < η) :
    Decreasing fun t => η / sqrt ((t + 1 : Nat) : R) where
  pos _ := div_pos h (sqrt_pos _)
  step _ := div_le_div_left (le_of_lt h) (sqrt_pos _)
    (sqrt_le_sqrt (cast_pos (by omega)) (cast_le (by omega)))

/-- 1/√1 + … + 1/√T ≤ 2√T − 1. -/
theorem sum_inv_sqrt_le {T : Nat} (positive : 0 < T) :
    ∑ t < T, 1 / sqrt ((t + 1 : Nat) : R) ≤ 2 * sqrt (T : R) - 1 := by
  induction positive with
  | refl => simp only [sum_range_succ, sum_range_zero, Nat.zero_add, cast_one, sqrt_one]; grind
  | @step n positive ih =>
    have old := sqrt_mul_self (cast_pos (R := R) positive)
    have new := sqrt_mul_self (cast_pos (R := R) n.succ_pos)
    have step : 1 / sqrt ((n + 1 : Nat) : R) ≤ 2 * (sqrt ((n + 1 : Nat) : R) - sqrt (n : R)) := by
      rw [div_le_iff (sqrt_pos _)]
      have := mul_self_nonneg (sqrt ((n + 1 : Nat) : R) - sqrt (n : R))
      have := cast_succ (R := R) n
      clear ih; grind
    rw [sum_range_succ]
    exact le_trans (add_le_add ih step) (le_of_eq (by clear ih old new step; grind))

theorem sum_div_sqrt_le {η : R} (nonneg : 0 ≤ η) {T : Nat} (positive : 0 < T) :
    ∑ t < T, η / sqrt ((t + 1 : Nat) : R) ≤ 2 * η * sqrt (T : R) := by
  have := mul_le_mul_left (sum_inv_sqrt_le (R := R) positive) nonneg
  simp only [← sum_mul_left, Field.mul_div, Semiring.mul_one] at this
  exact le_trans this (by clear this; grind)

/-- At the rates η/√t, a bound of the form a/η_T + b·Σ η_t is at most (a/η + 2bη)·√T. -/
theorem bound_at_sqrt_rates {η b : R} (a : R) (hη : 0 < η) (hb : 0 ≤ b) {T : Nat} (hT : 0 < T) :
    a / (η / sqrt ((T - 1 + 1 : Nat) : R)) + b * ∑ t < T, η / sqrt ((t + 1 : Nat) : R)
      ≤ (a / η + 2 * b * η) * sqrt (T : R) := by
  rw [Nat.sub_add_cancel hT, Field.div_div_right]
  refine le_trans (add_le_add (le_refl _) (mul_le_mul_left (sum_div_sqrt_le (le_of_lt hη) hT) hb)) ?_
  exact le_of_eq (by grind)

end Paybid
