import Paybid.Analysis.Hoeffding
import Paybid.Proofs.Counting
import Paybid.Proofs.EveryRun

/-!
# Theorem 3.2 and Lemma C.4 with full information

A strategy's loss is M less its priced utility, over the scale. So Hedge's regret in losses is the
regret in priced utility, over the scale.
-/

namespace Paybid
open Lean.Grind

variable {R : Type} [Numbers R] {c : Setting R} {g : Game R} {s : State R} {v : Values R}
variable {best bid : Bid} {policy : Policy R} {T : Nat}

theorem charged_full (hm : c.market.Valid) (h : IsStrategy c.market v bid) (round : Round R) :
    charged c (full c) s round v bid =
      if active c s then
        (c.market.demand - pricedUtility c.market s.dual v bid round.competing) / lossScale c
      else 0 := by
  rw [pricedUtility, lossScale, ← pathWeight_pacedLoss hm h]; rfl

theorem charged_full_bounds (hm : c.market.Valid) (hv : ValidValues c.market v)
    (hdual : 0 ≤ s.dual ∧ s.dual ≤ dualCap c) (h : IsStrategy c.market v bid) (round : Round R) :
    0 ≤ charged c (full c) s round v bid ∧
      charged c (full c) s round v bid ≤ c.market.demand * (1 + dualCap c) / lossScale c := by
  have scale : 0 ≤ lossScale c := le_of_lt (lossScale_pos hm (dualCap_nonneg c))
  have := utility_nonneg (competing := round.competing) hm h
  have := utility_le_demand (competing := round.competing) hm hv h
  have paid := payment_nonneg (bid := bid) (competing := round.competing) hm
  have := mul_nonneg hdual.1 paid
  have := mul_le_mul hdual.2 (payment_le_demand hv h) hdual.1 paid
  rw [charged_full hm h, pricedUtility]
  split
  · exact ⟨div_nonneg (by grind) scale, div_le_div_right (by grind) scale⟩
  · exact ⟨le_refl _, div_nonneg (by grind) scale⟩

theorem pricedLead_full (hm : c.market.Valid) (hv : ValidValues c.market v)
    (strategy : IsStrategy c.market v best) (round : Round R) :
    pricedLead c (full c) s round.competing v best =
      (expect (hedgeBids c s v) (charged c (full c) s round v)
        - charged c (full c) s round v best) * lossScale c := by
  have over := hedgeBids_overStrategies (s := s) hv
  have scale : 0 < lossScale c := lossScale_pos hm (dualCap_nonneg c)
  rw [expect_congr (d := hedgeBids c s v) (g := fun bid => if active c s then
      (c.market.demand - pricedUtility c.market s.dual v bid round.competing) / lossScale c else 0)
    fun p hp => charged_full hm (over.isStrategy p hp) round, charged_full hm strategy, pricedLead]
  split
  · have := ne_of_gt scale
    simp only [full, expect_div, expect_sub, over.isDist.expect_const]
    grind
  · rw [expect_zero]; grind

/-- Lemma C.4 with Hoeffding's constant, on every run and in each context. -/
theorem full_lead_le (hm : c.market.Valid) (rates : Decreasing fun t => c.rate (t + 1))
    (hv : ValidValues c.market v) (strategy : IsStrategy c.market v best) (run : Nat → Round R)
    (rounds : 0 < T) :
    ∑ t < T, pricedLead c (full c) (stateAfter c (full c) run t) (run t).competing v best
      ≤ lossScale c * log ((strategies c.market v).length : R) / c.rate T
        + (c.market.demand * (1 + dualCap c)) * (c.market.demand * (1 + dualCap c))
          * (∑ t < T, c.rate (t + 1)) / (8 * lossScale c) := by
  have scale : 0 < lossScale c := lossScale_pos hm (dualCap_nonneg c)
  have spread : 0 < c.market.demand * (1 + dualCap c) :=
    mul_pos (cast_pos hm.demand_pos) (by have := dualCap_nonneg c; grind)
  have hedge := Hedge.regret_le_of_bounded_losses (loss := runLoss c (full c) run v) (T := T) rates
    (div_pos spread scale) (fun t _ _ member => charged_full_bounds hm hv
      (dual_bounds_stateAfter t) (mem_strategies.mp member) _) (mem_strategies.mpr strategy)
  simp only [pricedLead_full hm hv strategy, expect_hedgeBids_stateAfter, sum_mul_right, sum_sub]
  refine le_trans (mul_le_mul_right hedge (le_of_lt scale)) (le_of_eq ?_)
  have := ne_of_gt scale
  simp only [Nat.sub_add_cancel rounds, Field.div_eq_mul_inv _ (c.rate T)]
  generalize (c.rate T)⁻¹ = inverse, c.market.demand * (1 + dualCap c) = spread
  clear hedge; grind

/-- Lemma C.4's R_P, on every run and in each context. -/
theorem full_lead_le_logBids (hm : c.market.Valid) (rates : Decreasing fun t => c.rate (t + 1))
    (hv : ValidValues c.market v) (strategy : IsStrategy c.market v best) (run : Nat → Round R)
    (rounds : 0 < T) :
    ∑ t < T, pricedLead c (full c) (stateAfter c (full c) run t) (run t).competing v best
      ≤ lossScale c * (logBids c.market / c.rate T
        + c.market.demand * c.market.demand * ∑ t < T, c.rate (t + 1)) := by
  have scale : 0 < lossScale c := lossScale_pos hm (dualCap_nonneg c)
  have last : 0 < c.rate T := Nat.sub_add_cancel rounds ▸ rates.pos (T - 1)
  have summed := sum_nonneg (xs := List.range T) fun t _ => le_of_lt (rates.pos t)
  refine le_trans (full_lead_le hm rates hv strategy run rounds) ?_
  rw [Semiring.left_distrib (lossScale c), Field.mul_div]
  refine add_le_add
    (div_le_div_right (mul_le_mul_left (log_strategies_le hv) (le_of_lt scale)) (le_of_lt last)) ?_
  have low : 0 ≤ 1 + dualCap c := by have := dualCap_nonneg c; grind
  have high : 1 + dualCap c ≤ lossScale c := by have := hm.alpha_nonneg; unfold lossScale; grind
  have weight := mul_nonneg (mul_self_nonneg (c.market.demand : R)) summed
  have := mul_le_mul_left (mul_le_mul high high low low) weight
  have := mul_nonneg weight (mul_self_nonneg (lossScale c))
  rw [div_le_iff (by grind)]
  grind

/-- Theorem 3.2 on every run and in each context, with Hoeffding's constant and then with L. -/
theorem full_run_regret_le (hm : c.market.Valid) (none : c.budget = none)
    (rates : Decreasing fun t => c.rate (t + 1)) (hv : ValidValues c.market v)
    (strategy : IsStrategy c.market v best) (run : Nat → Round R) (rounds : 0 < T) :
    let lost := ∑ t < T, (utility c.market v best (run t).competing
      - expect (play c (full c) (stateAfter c (full c) run t) v) fun bid =>
          utility c.market v bid (run t).competing)
    let squares := c.market.demand * c.market.demand * ∑ t < T, c.rate (t + 1)
    lost ≤ (1 + c.market.alpha) * log ((strategies c.market v).length : R) / c.rate T
        + squares / (8 * (1 + c.market.alpha)) ∧
      lost ≤ (1 + c.market.alpha) * (logBids c.market / c.rate T + squares) := by
  simpa only [pricedLead_of_no_budget none, lossScale_of_no_budget none, dualCap_of_no_budget none,
    Semiring.add_zero, Semiring.mul_one] using And.intro
    (full_lead_le hm rates hv strategy run rounds)
      (full_lead_le_logBids hm rates hv strategy run rounds)

/-- Lemma C.4 with full information, in expectation. -/
theorem full_pricedRegret_le (hm : g.market.Valid) (hc : ValidContexts g.market g.contexts)
    (rates : Decreasing fun t => g.rate (t + 1)) (valid : IsPolicy g policy) (rounds : 0 < T) :
    pricedRegret g (full g.toSetting) policy T
      ≤ lossScale g.toSetting * (logBids g.market / g.rate T
        + g.market.demand * g.market.demand * ∑ t < T, g.rate (t + 1)) := by
  have plays := full_playsStrategies (c := g.toSetting)
  refine le_trans (le_of_eq ?_) <| expected_le_of_every_run (T := T) hc plays
    (fun _ s round => expect g.contexts fun v =>
      pricedLead g.toSetting (full g.toSetting) s round.competing v (policy v)) fun run _ => ?_
  · refine sum_congr fun t _ => expect_congr fun p member => ?_
    rw [← (isDist_comingRound (s := p.1) hc plays).expect_const (expect g.contexts _),
      expect_comingRound, expect_comingRound, rounds_of_mem_states member]
    rfl
  · rw [← expect_sum]
    exact hc.isDist.expect_le fun p hp =>
      full_lead_le_logBids hm rates (hc.values p hp) (valid p hp) run rounds

/-- Theorem 3.2, in expectation. -/
theorem full_regret_le (hm : g.market.Valid) (hc : ValidContexts g.market g.contexts)
    (none : g.budget = none) (rates : Decreasing fun t => g.rate (t + 1))
    (valid : IsPolicy g policy) (rounds : 0 < T) :
    regret g (full g.toSetting) policy T
      ≤ (1 + g.market.alpha) * (logBids g.market / g.rate T
        + g.market.demand * g.market.demand * ∑ t < T, g.rate (t + 1)) := by
  rw [regret_eq_pricedRegret hc full_playsStrategies none, ← lossScale_of_no_budget none]
  exact full_pricedRegret_le hm hc rates valid rounds

end Paybid
