import Paybid.Proofs.Descent
import Paybid.Proofs.EveryRun

/-!
# Theorem 4.1, for any learner with a bound on its priced regret

The paper treats the stopping time and the λ_t as given, though they depend on the draws. Here each
round is compared with one mixture that is fixed in advance: the policy with chance ρ, and otherwise
the zero bid. What is left over is `shortfall`, and the dual's regret bounds its sum on every run.
-/

namespace Paybid
open Lean.Grind

variable {R : Type} [Numbers R] {c : Setting R} {g : Game R} {learner : Learner R} {b : Budget R}
variable {run : Nat → Round R} {s : State R} {policy : Policy R} {T : Nat}

theorem dualCap_of_budget (budgeted : c.budget = some b) (hrho : 0 < b.rho ∧ b.rho < 1) :
    dualCap c = 1 / b.rho := by
  rw [dualCap, budgeted]; exact if_neg (by grind)

/-- What a round pays above ρ·M, while the budget lasts. -/
def excess (c : Setting R) (rho : R) (s : State R) (round : Round R) : R :=
  if active c s then cost c.market round.bid round.allocation - rho * c.market.demand else 0

/-- Algorithm 2's λ is that of gradient descent. -/
theorem dual_stateAfter (budgeted : c.budget = some b) (hrho : 0 < b.rho ∧ b.rho < 1) (t : Nat) :
    (stateAfter c learner run t).dual = descent (1 / b.rho) (dualRate c.market b.rho)
      (fun t => excess c b.rho (stateAfter c learner run t) (run t)) t := by
  induction t with
  | zero => rfl
  | succ t ih =>
    have inside := dual_bounds_stateAfter (c := c) (learner := learner) (run := run) t
    rw [descent, ← ih, excess, ← dualCap_of_budget budgeted hrho]
    simp only [stateAfter, update, nextDual, budgeted, rounds_stateAfter]
    split
    · rfl
    · rw [Semiring.mul_zero, Semiring.add_zero, project]; clear ih; grind

/-- Proposition C.1 for Algorithm 2, on every run whose payments lie in [0, M]. -/
theorem pacer_regret_le (hm : c.market.Valid) (budgeted : c.budget = some b)
    (hrho : 0 < b.rho ∧ b.rho < 1) (rounds : 0 < T) {fixed : R}
    (inside : 0 ≤ fixed ∧ fixed ≤ 1 / b.rho)
    (payments : ∀ t < T, cost c.market (run t).bid (run t).allocation ≤ c.market.demand) :
    ∑ t < T, excess c b.rho (stateAfter c learner run t) (run t)
        * (fixed - (stateAfter c learner run t).dual)
      ≤ 3 * c.market.demand * sqrt (T : R) / (2 * b.rho) := by
  simp only [dual_stateAfter budgeted hrho]
  refine descent_regret_le_at_dualRate hm hrho.1 inside rounds fun t ht => ?_
  rw [excess]
  split
  · exact excess_bounds ⟨hrho.1, le_of_lt hrho.2⟩ ⟨price_nonneg hm _, payments t ht⟩
  · have := cast_nonneg (R := R) c.market.demand
    clear payments inside; grind

/-- ρ·M in a round after the budget has stopped, and otherwise 0. -/
private def missed (c : Setting R) (rho : R) (s : State R) : R :=
  if active c s then 0 else rho * c.market.demand

/-- What the primal's regret leaves open of a round's gap to the share ρ. -/
private def shortfall (c : Setting R) (rho : R) (s : State R) (round : Round R) : R :=
  missed c rho s - s.dual * excess c rho s round

/-- What is spent is ρ·M for each round before the stop, plus the excesses. -/
private theorem spent_stateAfter (rho : R) (possible : Possible g learner run T) :
    (stateAfter g.toSetting learner run T).spent =
      rho * g.market.demand * T
        - ∑ t < T, missed g.toSetting rho (stateAfter g.toSetting learner run t)
        + ∑ t < T, excess g.toSetting rho (stateAfter g.toSetting learner run t) (run t) := by
  induction T with
  | zero => simp only [stateAfter, start, sum_range_zero, cast_zero]; grind
  | succ T ih =>
    obtain ⟨_, -, drawn, played, round⟩ := possible.round (Nat.lt_succ_self T)
    simp only [stateAfter, update, ih fun t ht => possible t (by omega), sum_range_succ, cast_succ]
    rw [missed.eq_1 _ _ (stateAfter _ _ _ T), excess.eq_1 _ _ (stateAfter _ _ _ T)]
    split
    next => clear ih round played; grind
    next stopped =>
      rw [play_of_stopped stopped] at played
      rw [round, mem_certain.mp played, cleared, cost_zeroBid]
      clear ih round played; grind

private theorem spent_le_spent (hm : c.market.Valid) {t : Nat} (later : t ≤ T) :
    (stateAfter c learner run t).spent ≤ (stateAfter c learner run T).spent := by
  induction later with
  | refl => exact le_refl _
  | step _ ih => exact Semiring.add_zero (State.spent (R := R) _) ▸ add_le_add ih (price_nonneg hm _)

/-- If the budget lasts, compare with λ = 0. If it stops, all but M of it is spent: compare with
λ = 1/ρ. -/
private theorem sum_shortfall_le (hm : g.market.Valid) (hc : ValidContexts g.market g.contexts)
    (plays : PlaysStrategies g.market learner) (budgeted : g.budget = some b)
    (hrho : 0 < b.rho ∧ b.rho < 1) (rounds : 0 < b.horizon)
    (possible : Possible g learner run b.horizon) :
    ∑ t < b.horizon, shortfall g.toSetting b.rho (stateAfter g.toSetting learner run t) (run t)
      ≤ g.market.demand / b.rho + 3 * g.market.demand * sqrt (b.horizon : R) / (2 * b.rho) := by
  have cap := le_of_lt (div_pos zero_lt_one hrho.1)
  have demand := cast_nonneg (R := R) g.market.demand
  have against (fixed) (inside) := pacer_regret_le (learner := learner) (run := run)
    (fixed := fixed) hm budgeted hrho rounds inside fun t ht => by
      obtain ⟨context, member, drawn, played, round⟩ := possible.round ht
      have hv := hc.values context member
      exact round ▸ payment_le_demand hv ((play_overStrategies plays hv).isStrategy _ played)
  simp only [show ∀ x y z : R, x * (y - z) = y * x - z * x by clear against; grind, sum_sub,
    sum_mul_left] at against
  simp only [shortfall, sum_sub]
  generalize 3 * g.market.demand * sqrt (b.horizon : R) / (2 * b.rho) = dualBound at *
  by_cases lasts : ∀ t < b.horizon, active g.toSetting (stateAfter g.toSetting learner run t)
  · have atZero := against 0 ⟨le_refl _, cap⟩
    have := div_nonneg demand (le_of_lt hrho.1)
    rw [sum_eq_zero fun t ht => show missed .. = 0 from if_pos (lasts t (List.mem_range.mp ht))]
    generalize (g.market.demand : R) / b.rho = stopping at *
    clear against lasts cap; grind
  · simp only [Classical.not_forall] at lasts
    obtain ⟨t, ht, stopped⟩ := lasts
    rw [active, budgeted, decide_eq_true_eq, Budget.total] at stopped
    have later := spent_le_spent (learner := learner) (run := run) hm (Nat.le_of_lt ht)
    rw [spent_stateAfter b.rho possible] at later
    have atCap := against (1 / b.rho) ⟨cap, le_refl _⟩
    have nonneg : 0 ≤ ∑ t < b.horizon,
      missed g.toSetting b.rho (stateAfter g.toSetting learner run t) :=
      sum_nonneg fun t _ => by
        rw [missed]; split
        · exact le_refl _
        · exact mul_nonneg (le_of_lt hrho.1) demand
    clear against
    generalize (∑ t < b.horizon, missed g.toSetting b.rho _) = lost at *
    generalize (∑ t < b.horizon, excess g.toSetting b.rho _ _) = over at *
    have : lost ≤ (g.market.demand + over) / b.rho := by
      have := mul_le_mul_left (le_of_lt hrho.2) nonneg
      rw [le_div_iff hrho.1]; clear atCap cap; grind
    simp only [Field.div_eq_mul_inv] at *
    generalize b.rho⁻¹ = inverse at *
    clear later stopped; grind

/-- One round in one context: the share ρ of a strategy's utility, less the learner's. -/
private theorem share_le (hm : c.market.Valid) (plays : PlaysStrategies c.market learner) {rho : R}
    (hrho : 0 < rho ∧ rho < 1) (hdual : 0 ≤ s.dual) {v : Values R} (hv : ValidValues c.market v)
    {best : Bid} (strategy : IsStrategy c.market v best) (competing : List Nat) :
    rho * utility c.market v best competing
        - (expect (play c learner s v) fun bid => utility c.market v bid competing)
      ≤ rho * pricedLead c learner s competing v best
        + (1 - rho) * pricedLead c learner s competing v (zeroBid c.market)
        + expect (play c learner s v) fun bid =>
          shortfall c rho s (cleared c.market v bid competing) := by
  have zero := utility_nonneg (competing := competing) hm (zeroBid_isStrategy hv)
  by_cases left : active c s
  · have := mul_le_mul_left (payment_le_demand (competing := competing) hv strategy)
      (mul_nonneg (le_of_lt hrho.1) hdual)
    have := mul_le_mul_left (le_of_lt hrho.2) zero
    simp only [play, pricedLead, shortfall, missed, excess, if_pos left, pricedUtility,
      payment_zeroBid, cleared, ← payment.eq_1, expect_sub, expect_mul_left,
      (plays s v hv).isDist.expect_const]
    grind
  · have := mul_le_mul_left (utility_le_demand (competing := competing) hm hv strategy)
      (le_of_lt hrho.1)
    simp only [play, pricedLead, shortfall, missed, excess, if_neg left, expect_certain]
    grind

/-- Theorem 4.1 from Lemma C.4: Algorithm 2 earns the share ρ of any policy's utility, less M/ρ, the
dual's regret and the primal's. -/
theorem budget_regret_le (hm : g.market.Valid) (hc : ValidContexts g.market g.contexts)
    (plays : PlaysStrategies g.market learner) (budgeted : g.budget = some b)
    (hrho : 0 < b.rho ∧ b.rho < 1) (rounds : 0 < b.horizon) {primal : R}
    (bounded : ∀ policy, IsPolicy g policy → pricedRegret g learner policy b.horizon ≤ primal)
    (valid : IsPolicy g policy) :
    b.rho * policyUtility g policy b.horizon - expectedUtility g learner b.horizon
      ≤ g.market.demand / b.rho + 3 * g.market.demand * sqrt (b.horizon : R) / (2 * b.rho)
        + primal := by
  have dual := expected_le_of_every_run hc plays (fun _ => shortfall g.toSetting b.rho)
    fun _ => sum_shortfall_le hm hc plays budgeted hrho rounds
  have ofPolicy := mul_le_mul_left (bounded policy valid) (le_of_lt hrho.1)
  have ofZero := mul_le_mul_left
    (bounded (fun _ => zeroBid g.market) fun p hp => zeroBid_isStrategy (hc.values p hp))
    (OrderedAdd.sub_nonneg_iff.mpr (le_of_lt hrho.2))
  refine le_trans ?_ (le_trans (add_le_add (add_le_add ofPolicy ofZero) dual) (le_of_eq ?_))
  · simp only [policyUtility, expectedUtility, pricedRegret, ← sum_mul_left, ← sum_sub, ← sum_add]
    refine sum_le_sum fun t _ => ?_
    have dist := isDist_states hc plays t
    rw [← dist.expect_const (b.rho * expect g.contexts _), ← expect_sub]
    simp only [← expect_mul_left, ← expect_add]
    refine dist.expect_le_expect fun p member => ?_
    rw [expect_utility member, expect_comingRound, rounds_of_mem_states member, ← expect_sub,
      ← expect_add]
    exact hc.isDist.expect_le_expect fun context hp => share_le hm plays hrho
      (dual_bounds_of_mem_states hc member).1 (hc.values context hp) (valid context hp) _
  · generalize g.market.demand / b.rho + 3 * g.market.demand * sqrt (b.horizon : R) / (2 * b.rho) = x
    clear dual ofPolicy ofZero bounded; grind

end Paybid
