import Paybid.Analysis.Chance

/-! # The number of hits in independent trials -/

namespace Paybid
open Lean.Grind

variable {R : Type} [OrderedField R] {μ : R}

/-- The number N of hits in `n` trials that each hit with chance `μ`. -/
def binomial (μ : R) : (n : Nat) → Dist R Nat
  | 0 => certain 0
  | n + 1 => andThen (binomial μ n) fun k => mix μ (certain k) (certain (k + 1))

theorem isDist_binomial (low : 0 ≤ μ) (high : μ ≤ 1) : ∀ n, IsDist (binomial μ n)
  | 0 => isDist_certain 0
  | n + 1 => (isDist_binomial low high n).andThen fun _ _ =>
    (isDist_certain _).mix (isDist_certain _) low high

theorem expect_binomial_succ (n : Nat) (f : Nat → R) :
    expect (binomial μ (n + 1)) f = expect (binomial μ n) fun k =>
      (1 - μ) * f k + μ * f (k + 1) := by
  simp only [binomial, expect_andThen, expect_mix, expect_certain]

/-- Weighting by N is like taking one trial to be a hit. -/
theorem expect_binomial_weighted (n : Nat) (f : Nat → R) :
    expect (binomial μ (n + 1)) (fun k => k * f k)
      = (n + 1) * μ * expect (binomial μ n) fun k => f (k + 1) := by
  induction n generalizing f with
  | zero =>
    rw [expect_binomial_succ]
    simp only [binomial, expect_certain, cast_succ, cast_zero]
    grind
  | succ n ih =>
    have split (k : Nat) : (1 - μ) * (k * f k) + μ * ((k + 1 : Nat) * f (k + 1))
        = k * ((1 - μ) * f k + μ * f (k + 1)) + μ * f (k + 1) := by rw [cast_succ]; grind
    rw [expect_binomial_succ (n + 1)]
    simp only [split]
    rw [expect_add, ih, expect_mul_left, ← expect_binomial_succ n fun k => f (k + 1), cast_succ]
    grind

theorem binomial_mean (low : 0 ≤ μ) (high : μ ≤ 1) :
    ∀ n, expect (binomial μ n) (fun k => (k : R)) = n * μ
  | 0 => by rw [binomial, expect_certain, cast_zero, Semiring.zero_mul]
  | n + 1 => by
    simpa only [Semiring.mul_one, (isDist_binomial low high n).expect_const, cast_succ] using
      expect_binomial_weighted (μ := μ) n fun _ => 1

/-- With one more hit and one more trial, trials over hits is at most 1/μ on average. -/
theorem binomial_trials_per_hit_le (low : 0 ≤ μ) (high : μ ≤ 1) (n : Nat) :
    expect (binomial μ n) (fun k => μ * (((n + 1 : Nat) : R) / (k + 1 : Nat))) ≤ 1 := by
  have bound : expect (binomial μ (n + 1)) (fun k => k * (k : R)⁻¹) ≤ 1 :=
    (isDist_binomial low high _).expect_le fun p _ => by
      by_cases h : (p.1 : R) = 0
      · rw [h, Semiring.zero_mul]; exact zero_le_one
      · exact le_of_eq (Field.mul_inv_cancel h)
  rw [expect_binomial_weighted, ← expect_mul_left, ← cast_succ] at bound
  rw [CommSemiring.mul_comm _ μ] at bound
  simpa only [Field.div_eq_mul_inv, Semiring.mul_assoc] using bound

end Paybid
