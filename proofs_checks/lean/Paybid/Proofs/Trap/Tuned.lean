import Paybid.Analysis.Cubes
import Paybid.Proofs.Trap.Drift

/-! # At Theorem 3.4's own rates, the regret passes every multiple of its bound -/

namespace Paybid.Trap
open Lean.Grind

variable {R : Type} [Numbers R] {L : R} {T : Nat}

private theorem edges_six : ((superEdgeCount (market : Market R) : Nat) : R) = 6 := by
  rw [superEdgeCount_eq, ← Semiring.ofNat_eq_natCast 6]

private theorem demand_one : (((market : Market R).demand : Nat) : R) = 1 := cast_one

theorem printedEta_eq (δ : R) : printedEta market δ = δ * δ / 6 := by
  rw [printedEta, edges_six, demand_one, Semiring.one_mul]

/-- Both the paper's log 2 and our log 3 lie between 1/2 and 4/3. -/
theorem log_bounds {x : R} (low : 2 ≤ x) (high : x ≤ 3) : 1 / 2 ≤ log x ∧ log x ≤ 4 / 3 := by
  have positive : 0 < x := by grind only
  rw [le_log_iff positive, log_le_iff positive]
  constructor
  · have := exp_mul_one_sub_le (1 / 2 : R)
    generalize exp (1 / 2 : R) = e at *
    grind only
  · have once : (4 / 3 : R) ≤ exp (1 / 3) := le_trans (by grind only) (one_add_le_exp _)
    have twice := mul_le_mul once once (by grind only) (by grind only)
    have four := mul_le_mul twice twice (mul_self_nonneg _) (mul_self_nonneg _)
    simp only [← exp_add] at four
    rw [show (1 / 3 + 1 / 3 + (1 / 3 + 1 / 3) : R) = 4 / 3 by grind only] at four
    exact le_trans (by grind only) four

theorem paper_log_bounds :
    let L : R := (market : Market R).demand * log (1 / (market : Market R).tick)
    1 / 2 ≤ L ∧ L ≤ 4 / 3 := by
  rw [demand_one, Semiring.one_mul]
  exact log_bounds (by simp only [market]; grind only) (by simp only [market]; grind only)

theorem logBids_bounds :
    1 / 2 ≤ logBids (market : Market R) ∧ logBids (market : Market R) ≤ 4 / 3 := by
  show 1 / 2 ≤ log ((3 : Nat) : R) ∧ log ((3 : Nat) : R) ≤ 4 / 3
  rw [← Semiring.ofNat_eq_natCast 3]
  exact log_bounds (by grind only) (le_refl _)

variable (hL : 1 / 2 ≤ L ∧ L ≤ 4 / 3)
include hL

/-- From T = (100k)³ on, the tuned δ is the cube root of 6L/T, and at most 1/(50k). -/
theorem printedDelta_small {k : Nat} (hk : 0 < k) (long : 1000000 * (k * k * k) ≤ T) :
    let δ := printedDelta market L T
    0 < δ ∧ δ * k ≤ 1 / 50 ∧ δ * δ * δ * T = 6 * L := by
  have rounds : (0 : R) < T := cast_pos (by have := Nat.mul_pos (Nat.mul_pos hk hk) hk; omega)
  have longer := cast_le (R := R) long
  rw [cast_mul, cast_mul, cast_mul, ← Semiring.ofNat_eq_natCast 1000000] at longer
  have cube := rpow_third_cubed (div_pos (show 0 < L * 6 by grind only) rounds)
  have positive := rpow_pos (L * 6 / T) (1 / 3)
  rw [printedDelta, edges_six]
  generalize rpow (L * 6 / T) (1 / 3) = δ at cube positive
  have cubed : δ * δ * δ * T = 6 * L := by
    rw [cube, div_mul_cancel _ rounds, CommSemiring.mul_comm]
  clear cube long
  have small : δ * k ≤ 1 / 50 := le_of_cube_le (by grind only) <| by
    have := mul_le_mul_left longer (le_of_lt (mul_pos (mul_pos positive positive) positive))
    grind only
  have := mul_le_mul_left (one_le_cast (R := R) hk) (le_of_lt positive)
  simp only [atMostOne, if_neg (show ¬1 ≤ δ by grind only)]
  exact ⟨positive, small, cubed⟩

/-- The policy earns T/4, so the learner loses at least half of what there is to earn. -/
theorem tuned_earned_le (long : 1000000 ≤ T) (limit : Option (Budget R)) :
    let δ := printedDelta market L T
    earned (fun _ => printedEta market δ) limit δ T ≤ T / 8 := by
  have ⟨positive, small, cubed⟩ := printedDelta_small (k := 1) hL Nat.one_pos long
  generalize printedDelta market L T = δ at positive small cubed
  rw [cast_one, Semiring.mul_one] at small
  have rate : 0 < δ * δ / 6 := div_pos (mul_pos positive positive) (by grind only)
  have drift : 0 < 1 / 8 - δ := by grind only
  simp only [printedEta_eq]
  refine le_trans (earned_le ⟨positive, OrderedAdd.sub_pos_iff.mp drift⟩ rate (by omega)
    fun _ _ => ⟨le_refl _, le_refl _⟩) ?_
  have early : 1 / (δ * δ / 6 * (1 / 8 - δ)) ≤ 20 * (δ * T) := by
    rw [div_le_iff (mul_pos rate drift),
      show 20 * (δ * T) * (δ * δ / 6 * (1 / 8 - δ)) = 20 * (δ * δ * δ * T) / 6 * (1 / 8 - δ) by
        grind only, cubed]
    have := mul_le_mul_right hL.1 (le_of_lt drift)
    grind only
  have explored := mul_le_mul_right small (cast_nonneg (R := R) T)
  have := cast_nonneg (R := R) T
  generalize 1 / (δ * δ / 6 * (1 / 8 - δ)) = x at early
  grind only

theorem tuned_regret_ge (long : 1000000 ≤ T) :
    let δ := printedDelta market L T
    (T : R) / 8 ≤ printedRegret (fun _ => printedEta market δ) δ T := by
  have little := tuned_earned_le hL long none
  simp only [printedRegret, policyUtility_eq_quarter] at little ⊢
  grind only

/-- Under a budget with ρ ≥ 3/4, it falls short of the policy's share by T/16. -/
theorem tuned_share_missed (long : 1000000 ≤ T) {rho : R} (large : 3 / 4 ≤ rho) :
    let δ := printedDelta market L T
    let rate := fun _ => printedEta market δ
    (T : R) / 16 ≤ rho * policyUtility (game rate (some ⟨rho, T⟩)) policy T -
      earned rate (some ⟨rho, T⟩) δ T := by
  have little := tuned_earned_le hL long (some ⟨rho, T⟩)
  have share := mul_le_mul_right large (cast_nonneg (R := R) T)
  simp only [policyUtility_eq_quarter] at little ⊢
  grind only

omit hL in
/-- At the paper's rates its bound is 3δT, a share of T that tends to 0. -/
theorem tuned_regret_gt (C : Nat) (long : 1000000 * ((C + 1) * (C + 1) * (C + 1)) ≤ T) :
    let δ : R := printedDelta market
      ((market : Market R).demand * log (1 / (market : Market R).tick)) T
    let rate := fun _ => printedEta market δ
    (0 < δ ∧ δ ≤ 1) ∧
    (0 < printedEta market δ ∧
      printedEta market δ ≤
        δ / ((market : Market R).demand * (superEdgeCount (market : Market R) : R))) ∧
    C * printedBound (game rate none).toSetting δ T < printedRegret rate δ T := by
  have million : 1000000 ≤ T := Nat.le_trans (Nat.le_mul_of_pos_right _
    (Nat.mul_pos (Nat.mul_pos C.succ_pos C.succ_pos) C.succ_pos)) long
  have linear := tuned_regret_ge (paper_log_bounds (R := R)) million
  have ⟨positive, small, cubed⟩ := printedDelta_small (paper_log_bounds (R := R)) C.succ_pos long
  simp only [printedBound, game, sum_range_const] at linear ⊢
  generalize ((market : Market R).demand : R) * log (1 / (market : Market R).tick) = L at *
  generalize printedDelta market L T = δ at *
  rw [cast_succ] at small
  have rounds : (0 : R) < T := cast_pos (by omega)
  have capped : δ ≤ 1 := by
    have := mul_nonneg (le_of_lt positive) (cast_nonneg (R := R) C)
    grind only
  refine ⟨⟨positive, capped⟩, ?_, Std.lt_of_lt_of_le ?_ linear⟩ <;>
    simp only [printedEta_eq, edges_six, demand_one, Semiring.one_mul] <;> clear linear long million
  · have := mul_pos positive positive
    have := mul_le_mul_left capped (le_of_lt positive)
    grind only
  · have := ne_of_gt positive
    rw [show L / (δ * δ / 6) + 6 / δ * (T * (δ * δ / 6)) + T * δ = 3 * δ * T by
      grind only]
    have := mul_le_mul_right small (le_of_lt rounds)
    have := mul_pos positive rounds
    grind only

end Paybid.Trap
