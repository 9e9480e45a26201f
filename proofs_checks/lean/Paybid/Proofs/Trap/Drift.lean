import Paybid.Proofs.Trap.Game

/-!
# The printed learner's regret is linear

When the value is 1, the bid 1/2 gains 3/4 and the bid 0 gains 1/2. But the bid 0 is also seen when
the value is 0, so the means of their estimates are 3/8 and 1/2. The bid 0 draws ahead, and Hedge's
chance of the only bid that earns anything falls geometrically.
-/

namespace Paybid.Trap
open Lean.Grind

variable {R : Type} [Numbers R] {rate : Nat → R} {δ η : R} {s : State R}

abbrev learner (rate : Nat → R) (δ : R) : Learner R := banditUnknownPrinted (game rate).toSetting δ

/-- The estimated gains of the bid 0 so far, less those of the bid 1/2, for the value 1. -/
def lead (s : State R) : R := s.total high (edge 1) - s.total high (edge 0)

/-- The chance of a bid when the value is 1. -/
def bidChance (rate : Nat → R) (δ : R) (s : State R) (ticks : Nat) : R :=
  edgeChance market (printedBids (game rate).toSetting δ s high) (edge ticks)

private theorem exp_le_quadratic {x : R} (small : x ≤ 1 / 3) : exp x ≤ 1 + x + 3 / 2 * (x * x) := by
  have := exp_mul_one_sub_le x
  have := mul_le_mul_left small (mul_self_nonneg x)
  exact le_of_mul_le_mul_left (c := 1 - x) (by grind only) (by grind only)

/-- What a bid of chance `p`, whose estimate adds `w / p` to the lead, adds to E exp(−η·lead). -/
private theorem term_le {p w : R} (hδ : 0 < δ ∧ δ < 1 / 8) (hη : 0 < η ∧ η ≤ δ * δ / 6)
    (floor : δ / 6 ≤ p) (hw : -1 ≤ w) :
    p * exp (-(η * (w / p))) ≤ p - η * w + 3 / 2 * (w * w * η * δ) := by
  have positive : 0 < p := by grind only
  have step : η / p ≤ δ := by
    have := mul_le_mul_left floor (le_of_lt hδ.1)
    rw [div_le_iff positive]; grind only
  have nonneg := le_of_lt (div_pos hη.1 positive)
  have cancel := div_mul_cancel η positive
  rw [show η * (w / p) = η / p * w by simp only [Field.div_eq_mul_inv]; grind only]
  generalize η / p = a at step nonneg cancel
  have small : -(a * w) ≤ 1 / 3 := by have := mul_le_mul_left hw nonneg; grind only
  have square := mul_le_mul_left step (mul_nonneg (mul_self_nonneg w) (le_of_lt hη.1))
  refine le_trans (mul_le_mul_left (exp_le_quadratic small) (le_of_lt positive)) ?_
  subst cancel
  grind only

private theorem lead_update (undual : s.dual = 0) (v : Values R) (ticks : Nat) :
    lead (update (game rate).toSetting (learner rate δ) s (cleared market v [ticks] [1])) =
      lead s + (if ticks = 0 then 1 / 2 else if ticks = 1 then -(3 / 4) else 0) /
        edgeChance market (printedBids (game rate).toSetting δ s v) (edge ticks) := by
  have left : active (game rate).toSetting s := rfl
  have onPath (k : Nat) : edge k ∈ pathOf (game rate).market [ticks] ↔ k = ticks := by
    simp [game, pathOf_eq]
  have gains (k : Nat) (won : Bool) : gain (game rate).toSetting s high (edge k) won =
      (1 + (1 - k / 2) * if won then 1 else 0) / 2 := by
    simp only [gain, pacedGain, undual, game, dualCap, market, price, indicator]
    cases won <;> grind only
  simp only [lead, update, if_pos left, banditUnknownPrinted, printedEstimate, cleared, onPath,
    gains, allocation_eq]
  clear left onPath gains undual
  simp only [show (game rate).market = market from rfl]
  match ticks with
  | 0 | 1 | _ + 2 => simp; grind only

variable (hδ : 0 < δ ∧ δ < 1 / 8)
include hδ

private theorem delta_bounds : 0 < δ ∧ δ ≤ 1 := by grind only

private theorem plays : PlaysStrategies (game rate).market (learner rate δ) :=
  printed_playsStrategies market_valid (le_of_lt hδ.1) (delta_bounds hδ).2

/-- A round has four outcomes: the value 1 with any of three bids, or the value 0 with the bid 0. -/
private theorem expect_round (f : Round R → R) :
    expect (comingRound (game rate) (learner rate δ) s) f =
      (bidChance rate δ s 0 * f (cleared market high [0] [1]) +
        bidChance rate δ s 1 * f (cleared market high [1] [1]) +
        bidChance rate δ s 2 * f (cleared market high [2] [1]) +
          f (cleared market low [0] [1])) / 2 := by
  rw [expect_comingRound, expect_contexts, play_of_active rfl, play_of_active rfl,
    expect_high (plays hδ s _ high_valid), expect_low (plays hδ s _ low_valid)]
  rfl

/-- In every state, the bid 0 gains ground in the coming round. -/
theorem worse_bid_gains_ground (hη : 0 < η ∧ η ≤ δ * δ / 6) (undual : s.dual = 0) :
    (expect (comingRound (game rate) (learner rate δ) s) fun round =>
        exp (-(η * lead (update (game rate).toSetting (learner rate δ) s round)))) ≤
      exp (-(η * lead s)) * (1 - η * (1 / 8 - δ)) := by
  have floor (ticks : Nat) (h : edge ticks ∈ [edge 0, edge 1, edge 2]) :
      δ / 6 ≤ bidChance rate δ s ticks := by
    have := printed_edgeChance_ge (c := (game rate).toSetting) (s := s) market_valid
      (delta_bounds hδ) high_valid (edges_high (R := R) ▸ h)
    rwa [show edgeCount (game rate).market high = 6 from superEdgeCount_eq,
      ← Semiring.ofNat_eq_natCast 6] at this
  have total : bidChance rate δ s 0 * 1 + bidChance rate δ s 1 * 1 + bidChance rate δ s 2 * 1 = 1 :=
    (expect_high (plays hδ s _ high_valid) fun _ => 1).symm.trans
      ((plays hδ s _ high_valid).isDist.expect_const 1)
  have forced : edgeChance market (printedBids (game rate).toSetting δ s low) (edge 0) = 1 :=
    (expect_low (plays (rate := rate) hδ s _ low_valid)
      fun bid => indicator (edge 0 ∈ pathOf (market : Market R) bid)).trans
        (if_pos List.mem_cons_self)
  simp only [Semiring.left_distrib, AddCommGroup.neg_add, exp_add, expect_round hδ,
    lead_update undual, ← bidChance.eq_1, forced]
  have scaled {a b : R} (h : a ≤ b) := mul_le_mul_left h (exp_nonneg (-(η * lead s)))
  have zero := scaled (term_le (w := 1 / 2) hδ hη (floor 0 (by decide)) (by grind only))
  have half := scaled (term_le (w := -(3 / 4)) hδ hη (floor 1 (by decide)) (by grind only))
  have one := scaled (term_le (w := 0) hδ hη (floor 2 (by decide)) (by grind only))
  have other := scaled (term_le (p := 1) (w := 1 / 2) hδ hη (by grind only) (by grind only))
  have slack := scaled (le_of_lt (mul_pos hη.1 hδ.1))
  have total := scaled (le_of_eq total)
  simp only [if_true, if_false, Nat.reduceEqDiff]
  clear scaled floor forced undual hδ hη
  generalize exp (-(η * (1 / 2 / bidChance rate δ s 0))) = a at *
  generalize exp (-(η * (-(3 / 4) / bidChance rate δ s 1))) = b at *
  generalize exp (-(η * (0 / bidChance rate δ s 2))) = c at *
  generalize exp (-(η * (1 / 2 / 1))) = d at *
  generalize exp (-(η * lead s)) = e at *
  grind only

theorem lead_grows (hη : 0 < η ∧ η ≤ δ * δ / 6) {r : R} (nonneg : 0 ≤ r)
    (slower : 1 - η * (1 / 8 - δ) ≤ r) (t : Nat) :
    expect (states (game rate) (learner rate δ) t) (fun s => exp (-(η * lead s))) ≤ r ^ t := by
  induction t with
  | zero =>
    simp only [states, expect_certain, lead, start, AddCommGroup.sub_self, Semiring.mul_zero,
      AddCommGroup.neg_zero, exp_zero, Semiring.pow_zero, le_refl]
  | succ t ih =>
    rw [expect_states_succ, Semiring.pow_succ]
    refine le_trans ?_ (mul_le_mul_right ih nonneg)
    rw [← expect_mul_right]
    exact (isDist_states contexts_valid (plays hδ) t).expect_le_expect fun p hp =>
      le_trans (worse_bid_gains_ground hδ hη (dual_of_no_budget contexts_valid rfl hp))
        (mul_le_mul_left slower (exp_nonneg _))

/-- The bid 1/2 comes from exploring, or from Hedge, which weighs it against the bid 0. -/
theorem bidChance_half_le : bidChance rate δ s 1 ≤ exp (-(rate (s.rounds + 1) * lead s)) + δ := by
  have over := hedgeBids_overStrategies (c := (game rate).toSetting) (s := s) high_valid
  have explored := mul_le_mul_left ((isDist_uniform (R := R)
    (pathCover_ne_nil (market_valid (R := R)) high_valid)).chance_le_one
      (edge 1 ∈ pathOf (market : Market R) ·)) (le_of_lt hδ.1)
  have usual := mul_nonneg (le_of_lt hδ.1)
    (over.isDist.chance_nonneg (edge 1 ∈ pathOf (market : Market R) ·))
  have hedged : edgeChance market (hedgeBids (game rate).toSetting s high) (edge 1) ≤
      exp (-(rate (s.rounds + 1) * lead s)) := by
    rw [edgeChance, chance, hedgeBids, Hedge.expect_hedge]
    simp only [game, strategies_high, Hedge.mean, sum_cons, sum_nil]
    simp [indicator, pathOf_eq, Semiring.mul_zero, Semiring.mul_one, Semiring.add_zero,
      AddCommMonoid.zero_add]
    refine le_trans (div_le_div_left (exp_nonneg _) (exp_pos _)
      (le_sum_of_mem (a := [0]) (f := fun bid => exp _)
        (fun _ _ => exp_nonneg _) List.mem_cons_self))
      (le_of_eq ?_)
    simp only [← exp_sub, pathOf_eq, pathWeight, sum_singleton, lead]
    congr 1; grind only
  rw [bidChance, edgeChance, chance, printedBids, expect_mix]
  simp only [edgeChance, chance, show (game rate).market = market from rfl]
    at explored usual hedged ⊢
  grind only

omit hδ in
private theorem geometric_sum_le {r : R} (nonneg : 0 ≤ r) (small : r < 1) (T : Nat) :
    ∑ t < T, r ^ t ≤ 1 / (1 - r) := by
  rw [le_div_iff (OrderedAdd.sub_pos_iff.mpr small)]
  induction T with
  | zero => rw [sum_range_zero, Semiring.zero_mul]; exact zero_le_one
  | succ T ih =>
    simp only [sum_range_succ_first, Semiring.pow_succ, Semiring.pow_zero, sum_mul_right]
    have := mul_le_mul_left ih nonneg
    generalize sumOver (List.range T) (r ^ ·) = S at *
    grind only

/-- For any rates between `least` and δ²/Ē, the learner earns only by exploring and early on. -/
theorem printedRegret_ge {least : R} (positive : 0 < least) {T : Nat} (rounds : 0 < T)
    (between : ∀ t < T, least ≤ rate (t + 1) ∧ rate (t + 1) ≤ δ * δ / 6) :
    (T - δ * T - 1 / (least * (1 / 8 - δ))) / 4 ≤ printedRegret rate δ T := by
  have drift : 0 < 1 / 8 - δ := OrderedAdd.sub_pos_iff.mpr hδ.2
  have fall := mul_pos positive drift
  have nonneg : 0 ≤ 1 - least * (1 / 8 - δ) := by
    have := mul_le_mul (le_of_lt hδ.2) (le_of_lt hδ.2) (le_of_lt hδ.1) (le_of_lt hδ.1)
    have := mul_pos positive hδ.1
    have := between 0 rounds
    grind only
  have earned : expectedUtility (game rate) (learner rate δ) T ≤
      ∑ t < T, ((1 - least * (1 / 8 - δ)) ^ t + δ) / 4 := sum_le_sum fun t ht => by
    have ⟨above, below⟩ := between t (List.mem_range.mp ht)
    have runs := isDist_states contexts_valid (plays (rate := rate) hδ) t
    have slower := mul_le_mul_right above (le_of_lt drift)
    have grows := lead_grows (rate := rate) hδ ⟨Std.lt_of_lt_of_le positive above, below⟩ nonneg
      (by grind only) t
    refine le_trans ?_ (div_le_div_right (add_le_add grows (le_of_eq (runs.expect_const δ)))
      (by grind only))
    rw [← expect_add, ← expect_div]
    refine runs.expect_le_expect fun p hp => ?_
    have half := bidChance_half_le (rate := rate) (s := p.1) hδ
    rw [rounds_of_mem_states hp] at half
    simp only [expect_round hδ, cleared, show (game rate).market = market from rfl, utility_eq]
    simp only [cast_succ, cast_zero, Nat.reduceLeDiff, Nat.le_refl, if_true, if_false]
    grind only
  have early := geometric_sum_le nonneg (by grind only) T
  rw [show 1 - (1 - least * (1 / 8 - δ)) = least * (1 / 8 - δ) by grind only]
    at early
  rw [sum_div, sum_add, sum_range_const] at earned
  rw [printedRegret, regret, policyUtility_eq_quarter]
  generalize 1 / (least * (1 / 8 - δ)) = x at early
  generalize sumOver (List.range T) ((1 - least * (1 / 8 - δ)) ^ ·) = S at early earned
  grind only

end Paybid.Trap
