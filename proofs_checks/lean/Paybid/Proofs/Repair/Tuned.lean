import Paybid.Analysis.Cubes
import Paybid.Model.BanditRates
import Paybid.Proofs.Repair.Regret

/-! # The repair's bound at its default rates -/

namespace Paybid.Repair
open Lean.Grind

variable {R : Type} [Numbers R] {g : Game R} {m : Market R} {policy : Policy R} {T : Nat}

theorem default_delta_bounds (m : Market R) (T : Nat) :
    0 < atMostOne (repairedRoot m T) ∧ atMostOne (repairedRoot m T) ≤ 1 := by
  rw [atMostOne]
  split
  next => exact ⟨zero_lt_one, le_refl _⟩
  next small => exact ⟨rpow_pos _ _, le_of_lt (Std.not_le.mp small)⟩

/-- At the default rates, each of Hedge's two terms is δ·M·T/(1 + α). -/
theorem hedge_terms_balance (hm : m.Valid) (fine : m.tick ≤ 1) (rounds : 0 < T) :
    let δ := repairedRoot m T; let η := repairedEta m δ T
    logBids m / η + (m.demand : R) * (pairs m).length * (pairs m).length / δ * (T * η) =
      2 * δ * m.demand * T / (1 + m.alpha) := by
  have hL := logBids_pos hm fine
  have hA := pairCount_pos hm
  have hM := cast_pos (R := R) hm.demand_pos
  have hT := cast_pos (R := R) rounds
  have hS : 0 < 1 + m.alpha := by have := hm.alpha_nonneg; grind only
  have hδ : 0 < repairedRoot m T := rpow_pos _ _
  have cubed := div_mul_cancel ((1 + m.alpha) * (1 + m.alpha) * logBids m * (pairs m).length *
    (pairs m).length) (mul_pos hM hT)
  rw [← rpow_third_cubed
    (div_pos (mul_pos (mul_pos (mul_pos (mul_pos hS hS) hL) hA) hA) (mul_pos hM hT)),
    ← repairedRoot] at cubed
  simp only [repairedEta]
  clear hm fine rounds
  generalize repairedRoot m T = δ, logBids m = L, ((pairs m).length : R) = A, (m.demand : R) = M,
    (T : R) = n, 1 + m.alpha = S at *
  have root := div_pos (mul_pos hδ hδ) (mul_pos (mul_pos hS hA) hA)
  replace hA := ne_of_gt hA; replace hM := ne_of_gt hM; replace hT := ne_of_gt hT
  replace hS := ne_of_gt hS; replace hδ := ne_of_gt hδ; clear hL
  obtain rfl : L = δ * δ * δ * M * n / (S * S * A * A) := by grind only
  clear cubed
  rw [show δ * δ * δ * M * n / (S * S * A * A) * δ / (M * A * A * n) =
    δ * δ / (S * A * A) * (δ * δ / (S * A * A)) by grind only, sqrt_mul root root,
    sqrt_mul_self root]
  clear root; grind only

variable (hm : g.market.Valid) (hc : ValidContexts g.market g.contexts) (hπ : IsPolicy g policy)
include hm hc hπ

/-- No learner loses more than the span of U − λP in a round. -/
theorem pricedRegret_le_span {learner : Learner R} (plays : PlaysStrategies g.market learner) :
    pricedRegret g learner policy T ≤ T * ((1 + dualCap g.toSetting) * g.market.demand) := by
  rw [← sum_range_const]
  refine sum_le_sum fun t _ => (isDist_states hc plays t).expect_le fun q hq =>
    hc.isDist.expect_le fun p hp => ?_
  have bounds {bid} (h : IsStrategy g.market p.1 bid) :=
    pricedUtility_bounds hm (dual_bounds_of_mem_states hc hq) (hc.values p hp) h
      (g.competing (t + 1))
  have over := plays q.1 p.1 (hc.values p hp)
  have low := over.isDist.le_expect
    (f := (pricedUtility g.market q.1.dual p.1 · (g.competing (t + 1))))
    fun r hr => (bounds (over.isStrategy r hr)).1
  have best := bounds (hπ p hp)
  rw [pricedLead]
  clear hm hc hπ plays bounds over hp hq
  split <;> grind only

/-- The first term is of order T^(2/3). -/
theorem default_pricedRegret_le (fine : g.market.tick ≤ 1) (rounds : 0 < T) {δ : R}
    (hδ : δ = atMostOne (repairedRoot g.market T))
    (hη : g.rate = fun _ => repairedEta g.market δ T) :
    pricedRegret g (banditUnknown g.toSetting δ) policy T ≤
      (1 + dualCap g.toSetting) * (3 * repairedRoot g.market T * g.market.demand * T) +
        lossScale g.toSetting *
          (4 * sqrt ((g.market.demand : R) * (pairs g.market).length * T)) := by
  have inside : 0 < δ ∧ δ ≤ 1 := hδ ▸ default_delta_bounds ..
  have cap := dualCap_nonneg g.toSetting
  have size := mul_nonneg (cast_nonneg (R := R) g.market.demand) (cast_nonneg T)
  rw [atMostOne] at hδ
  split at hδ
  next large =>
    refine le_trans (pricedRegret_le_span hm hc hπ (playsStrategies hm inside)) ?_
    have bias := mul_pos (lossScale_pos hm cap)
      (sqrt_pos ((g.market.demand : R) * (pairs g.market).length * T))
    have span := mul_nonneg (show 0 ≤ 1 + dualCap g.toSetting by grind only) size
    have := mul_le_mul_left large span
    rw [lossScale]
    grind only
  next =>
    subst hδ
    refine le_trans (pricedRegret_le hm hc inside hπ (hη ▸ Decreasing.const (sqrt_pos _)) rounds) ?_
    simp only [hη, sum_range_const, hedge_terms_balance hm fine rounds]
    have hS : 0 < 1 + g.market.alpha := by have := hm.alpha_nonneg; grind only
    have share := div_mul_cancel (2 * repairedRoot g.market T * g.market.demand * T) hS
    have nonneg : 0 ≤ 2 * repairedRoot g.market T * g.market.demand * T / (1 + g.market.alpha) :=
      div_nonneg (by have := mul_nonneg (le_of_lt inside.1) size; grind only) (le_of_lt hS)
    generalize 2 * repairedRoot g.market T * g.market.demand * T / (1 + g.market.alpha) = H at *
    have := mul_nonneg (mul_nonneg cap hm.alpha_nonneg) nonneg
    refine le_trans (b := (1 + dualCap g.toSetting) * (H * (1 + g.market.alpha)) +
      lossScale g.toSetting * (4 * sqrt ((g.market.demand : R) * (pairs g.market).length * T)) +
      (1 + dualCap g.toSetting) * repairedRoot g.market T * g.market.demand * T) ?_ (le_of_eq ?_)
    · rw [lossScale]; grind only
    · rw [share]; grind only

end Paybid.Repair
