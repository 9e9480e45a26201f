import Paybid.Proofs.Counting
import Paybid.Proofs.Repair.Round

/-! # The repair, step 5: the rounds add up, with or without a budget -/

namespace Paybid.Repair
open Lean.Grind

variable {R : Type} [Numbers R] {g : Game R} {δ : R} {policy : Policy R} {T : Nat}

/-- The potential after `t` rounds, averaged over the runs and over a fresh context. -/
def meanPotential (g : Game R) (δ : R) (policy : Policy R) (η : R) (t : Nat) : R :=
  expect (states g (banditUnknown g.toSetting δ) t) fun s =>
    expect g.contexts fun v => potential g.market η v (policy v) s

/-- What round `t + 1` may lose: by the mean squares, and by the two biases. -/
def roundError (g : Game R) (δ : R) (t : Nat) : R :=
  (g.market.demand : R) * (pairs g.market).length * (pairs g.market).length / δ * g.rate (t + 1) +
    2 * (sqrt ((g.market.demand : R) * (pairs g.market).length) / sqrt ((t + 1 : Nat) : R))

variable (hm : g.market.Valid) (hc : ValidContexts g.market g.contexts) (hδ : 0 < δ ∧ δ ≤ 1)
variable (hπ : IsPolicy g policy)
include hm hc hδ

theorem meanPotential_le_of_rate_le {η lower : R} (positive : 0 < lower) (falls : lower ≤ η)
    (t : Nat) : meanPotential g δ policy η t ≤ meanPotential g δ policy lower t :=
  (isDist_states hc (playsStrategies hm hδ) t).expect_mono fun s =>
    hc.isDist.expect_le_expect fun p hp => by
      simp only [potential, Ring.sub_eq_add_neg]
      exact add_le_add
        (Hedge.softmin_le_of_rate_le (strategies_ne_nil (hc.values p hp)) positive falls _)
          (le_refl _)

include hπ

theorem meanPotential_le {η : R} (positive : 0 < η) (t : Nat) :
    meanPotential g δ policy η t ≤ logBids g.market / η :=
  (isDist_states hc (playsStrategies hm hδ) t).expect_le fun q _ =>
  hc.isDist.expect_le fun p hp => by
    have near := Hedge.softmin_le positive (totalLoss g.market q.1 p.1)
      (mem_strategies.mpr (hπ p hp))
    have few := div_le_div_right (log_strategies_le (hc.values p hp)) (le_of_lt positive)
    rw [potential]
    grind only

/-- Hedge's penalty and the policy's surplus, averaged over the runs and a fresh context. -/
theorem mean_errors_le {t : Nat} (hη : 0 < g.rate (t + 1)) :
    (expect (states g (banditUnknown g.toSetting δ) t) fun s =>
      ruleMean g (hedgeBids g.toSetting s) (penalty g δ s) +
        ruleMean g (fun v => certain (policy v)) (surplus g s)) ≤ roundError g δ t := by
  have plays := playsStrategies (c := g.toSetting) hm hδ
  have runs := isDist_states hc plays t
  have ours (s : State R) : IsRule g (hedgeBids g.toSetting s) := fun p hp =>
    hedgeBids_overStrategies (hc.values p hp)
  have theirs : IsRule g fun v => certain (policy v) := fun p hp =>
    ⟨isDist_certain _, fun _ h => mem_certain.mp h ▸ hπ p hp⟩
  unfold penalty surplus
  simp only [ruleMean_add, ruleMean_mul_left, expect_add]
  refine le_trans (add_le_add
    (add_le_add (mean_shortfall_le hc plays hm ours t) (runs.expect_le fun q hq => ?squares))
    (add_le_add ?ratio (mean_shortfall_le hc plays hm (fun _ => theirs) t)) :
      _ ≤ _ + g.rate (t + 1) * g.market.demand * ((pairs g.market).length / δ) *
        (pairs g.market).length
        + (g.market.demand * 0 + _)) (le_of_eq ?_)
  case squares =>
    rw [rounds_of_mem_states hq]
    exact mul_le_mul_left (ruleMean_square_le hc hm (ours q.1) q.1)
      (mul_nonneg (mul_nonneg (le_of_lt hη) (cast_nonneg _))
        (div_nonneg (cast_nonneg _) (le_of_lt hδ.1)))
  case ratio =>
    rw [expect_ruleMean, ← ruleMean_const hc theirs]
    refine ruleMean_le_ruleMean hc theirs fun j k => ?_
    have := mean_ratio_le_one hc plays t j k
    rw [expect_sub, runs.expect_const]
    grind only
  rw [roundError]
  generalize sqrt (_ : R) / sqrt _ = σ
  simp only [Field.div_eq_mul_inv]
  grind only

theorem round_regret_le {t : Nat} (hη : 0 < g.rate (t + 1)) :
    (expect (states g (banditUnknown g.toSetting δ) t) fun s => expect g.contexts fun v =>
        pricedLead g.toSetting (banditUnknown g.toSetting δ) s (g.competing (t + 1)) v (policy v)) ≤
      lossScale g.toSetting * (meanPotential g δ policy (g.rate (t + 1)) (t + 1) -
          meanPotential g δ policy (g.rate (t + 1)) t + roundError g δ t) +
        (1 + dualCap g.toSetting) * δ * g.market.demand := by
  have runs := isDist_states hc (playsStrategies (c := g.toSetting) hm hδ) t
  have scale : 0 ≤ lossScale g.toSetting := le_of_lt (lossScale_pos hm (dualCap_nonneg _))
  refine le_trans ?_ (add_le_add (mul_le_mul_left
    (add_le_add (le_refl _) (mean_errors_le hm hc hδ hπ hη)) scale) (le_refl _))
  rw [meanPotential, meanPotential, expect_states_succ, ← expect_sub, ← expect_add,
    ← expect_mul_left, ← runs.expect_const (_ * δ * _), ← expect_add]
  refine runs.expect_le_expect fun q hq => ?_
  rw [expect_comm, ruleMean, ruleMean, ← expect_sub, ← expect_add, ← expect_add, ← expect_mul_left,
    ← hc.isDist.expect_const (_ * δ * _), ← expect_add]
  refine hc.isDist.expect_le_expect fun p hp => ?_
  have hdual := dual_bounds_of_mem_states hc hq
  obtain rfl := rounds_of_mem_states hq
  rw [expect_certain]
  exact pricedLead_le hm hc hδ hdual (hc.values p hp) hη (hπ p hp)

variable (rates : Decreasing fun t => g.rate (t + 1))
include rates

private theorem pricedRegret_le_potential (T : Nat) :
    pricedRegret g (banditUnknown g.toSetting δ) policy T ≤
      lossScale g.toSetting *
          (meanPotential g δ policy (g.rate (T - 1 + 1)) T + ∑ t < T, roundError g δ t) +
        (1 + dualCap g.toSetting) * δ * g.market.demand * T := by
  have scale : 0 ≤ lossScale g.toSetting := le_of_lt (lossScale_pos hm (dualCap_nonneg _))
  induction T with
  | zero =>
    have nothing (v : Values R) : totalLoss g.market start v = fun _ => 0 :=
      funext fun _ => sum_zero _
    simp only [pricedRegret, meanPotential, states, expect_certain, potential, nothing,
      Hedge.softmin_zero, AddCommGroup.sub_self, expect_zero, sum_range_zero, cast_zero,
      Semiring.add_zero, Semiring.mul_zero, le_refl]
  | succ T ih =>
    have lower := mul_le_mul_left (meanPotential_le_of_rate_le (policy := policy) hm hc hδ
      (rates.pos T) (rates.le (Nat.sub_le T 1)) T) scale
    rw [pricedRegret, sum_range_succ, sum_range_succ, Nat.add_sub_cancel, cast_succ]
    refine le_trans (add_le_add ih (round_regret_le hm hc hδ hπ (rates.pos T))) ?_
    grind only

/-- The regret in U − λP against any policy. It is the primal's bound under a budget. -/
theorem pricedRegret_le (hT : 0 < T) :
    pricedRegret g (banditUnknown g.toSetting δ) policy T ≤
      lossScale g.toSetting * (logBids g.market / g.rate T +
          (g.market.demand : R) * (pairs g.market).length * (pairs g.market).length / δ *
            (∑ t < T, g.rate (t + 1)) +
          4 * sqrt ((g.market.demand : R) * (pairs g.market).length * T)) +
        (1 + dualCap g.toSetting) * δ * g.market.demand * T := by
  have scale : 0 ≤ lossScale g.toSetting := le_of_lt (lossScale_pos hm (dualCap_nonneg _))
  refine le_trans (pricedRegret_le_potential hm hc hδ hπ rates T)
    (add_le_add (mul_le_mul_left ?_ scale) (le_refl _))
  have last := meanPotential_le hm hc hδ hπ (rates.pos (T - 1)) T
  have biases := sum_div_sqrt_le
    (le_of_lt (sqrt_pos ((g.market.demand : R) * (pairs g.market).length))) hT
  rw [sqrt_mul (mul_pos (cast_pos hm.demand_pos) (pairCount_pos hm)) (cast_pos hT)]
  simp only [roundError, sum_add, sum_mul_left, Nat.sub_add_cancel hT] at last ⊢
  grind only

end Paybid.Repair
