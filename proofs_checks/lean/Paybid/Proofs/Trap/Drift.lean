import Paybid.Proofs.Trap.Game

/-!
# The printed learner's regret is linear

When the value is 1, the bid 1/2 gains 3/4 and the bid 0 gains 1/2. But the bid 0 is also seen when
the value is 0, so the means of their estimates are 3/8 and 1/2. The bid 0 draws ahead, and Hedge's
chance of the only bid that earns anything falls geometrically. A budget changes the two gains,
but only widens the gap between their means.
-/

namespace Paybid.Trap
open Lean.Grind

variable {R : Type} [Numbers R] {rate : Nat → R} {limit : Option (Budget R)} {δ η : R} {s : State R}

abbrev learner (rate : Nat → R) (limit : Option (Budget R)) (δ : R) : Learner R :=
  banditUnknownPrinted (game rate limit).toSetting δ

/-- The estimated gains of the bid 0 so far, less those of the bid 1/2, for the value 1. -/
def lead (s : State R) : R := s.total high (edge 1) - s.total high (edge 0)

/-- It bounds Hedge's chance of the bid 1/2 while the budget lasts, and is 0 afterwards. -/
def odds (c : Setting R) (η : R) (s : State R) : R := if active c s then exp (-(η * lead s)) else 0

/-- The chance of a bid when the value is 1. -/
def bidChance (rate : Nat → R) (limit : Option (Budget R)) (δ : R) (s : State R)
    (ticks : Nat) : R :=
  edgeChance market (printedBids (game rate limit).toSetting δ s high) (edge ticks)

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

private theorem gains_favour_zero (hδ : 0 < δ ∧ δ < 1 / 8)
    (hdual : 0 ≤ s.dual ∧ s.dual ≤ dualCap (game rate limit).toSetting) {zero half : R}
    (hzero : gain (game rate limit).toSetting s high (edge 0) false = zero)
    (hhalf : gain (game rate limit).toSetting s high (edge 1) true = half) :
    0 ≤ zero ∧ half ≤ 1 ∧
      1 / 8 - δ ≤ zero - half / 2 - 3 / 2 * δ * (zero * zero + half * half / 2) := by
  have ⟨low, high, nonneg, near⟩ : 1 / 2 ≤ zero ∧ zero ≤ 1 ∧ 0 ≤ half ∧ half ≤ (1 + zero) / 2 := by
    simp only [gain, pacedGain, show (game rate limit).market = market from rfl] at hzero hhalf
    generalize dualCap (game rate limit).toSetting = cap at *
    simp only [market, price, indicator, cast_one, Bool.false_eq_true, if_true, if_false]
      at hzero hhalf
    have scale : 0 < 1 + 1 + cap := by clear hzero hhalf; grind only
    replace hzero := hzero ▸ div_mul_cancel _ scale
    replace hhalf := hhalf ▸ div_mul_cancel _ scale
    refine ⟨?_, ?_, ?_, ?_⟩ <;> refine le_of_mul_le_mul_left ?_ scale <;> grind only
  clear hzero hhalf hdual
  have chord := mul_le_mul_left high (OrderedAdd.sub_nonneg_iff.mpr low)
  have square := mul_le_mul near near nonneg nonneg
  have := mul_le_mul_left (show zero * zero + half * half / 2 ≤ 2 / 3 + 2 * (zero - 1 / 2) by
    grind only) (le_of_lt hδ.1)
  have := mul_le_mul_right (le_of_lt hδ.2) (OrderedAdd.sub_nonneg_iff.mpr low)
  grind only

private theorem lead_update (left : active (game rate limit).toSetting s) (v : Values R)
    (ticks : Nat) :
    let c := (game rate limit).toSetting
    lead (update c (learner rate limit δ) s (cleared market v [ticks] [1])) =
      lead s + (if ticks = 0 then gain c s high (edge 0) false
        else if ticks = 1 then -gain c s high (edge 1) true else 0) /
          edgeChance market (printedBids c δ s v) (edge ticks) := by
  have onPath (k : Nat) : edge k ∈ pathOf (game rate limit).market [ticks] ↔ k = ticks := by
    simp [game, pathOf_eq]
  simp only [lead, update, if_pos left, banditUnknownPrinted, printedEstimate, cleared, onPath,
    allocation_eq]
  clear left onPath
  simp only [show (game rate limit).market = market from rfl]
  match ticks with
  | 0 | 1 | _ + 2 => simp [Edge.unit, Field.div_eq_mul_inv]; grind only

private theorem stays_stopped (stopped : ¬active (game rate limit).toSetting s) (round : Round R) :
    ¬active (game rate limit).toSetting
      (update (game rate limit).toSetting (learner rate limit δ) s round) := by
  have paid : (0 : R) ≤ cost market round.bid round.allocation := price_nonneg market_valid _
  cases limit with
  | none => exact absurd rfl stopped
  | some budget =>
    refine fun left => stopped (decide_eq_true_iff.mpr (le_trans (of_decide_eq_true left) ?_))
    simp only [update, game]
    clear left stopped
    grind only

variable (hδ : 0 < δ ∧ δ < 1 / 8)
include hδ

private theorem delta_bounds : 0 < δ ∧ δ ≤ 1 := by grind only

private theorem plays : PlaysStrategies (game rate limit).market (learner rate limit δ) :=
  printed_playsStrategies market_valid (le_of_lt hδ.1) (delta_bounds hδ).2

/-- A round has four outcomes: the value 1 with any of three bids, or the value 0 with the bid 0. -/
private theorem expect_round (left : active (game rate limit).toSetting s) (f : Round R → R) :
    expect (comingRound (game rate limit) (learner rate limit δ) s) f =
      (bidChance rate limit δ s 0 * f (cleared market high [0] [1]) +
        bidChance rate limit δ s 1 * f (cleared market high [1] [1]) +
        bidChance rate limit δ s 2 * f (cleared market high [2] [1]) +
          f (cleared market low [0] [1])) / 2 := by
  rw [expect_comingRound, expect_contexts, play_of_active left, play_of_active left,
    expect_high (plays hδ s _ high_valid), expect_low (plays hδ s _ low_valid)]
  rfl

/-- In every state, the bid 0 gains ground in the coming round. -/
theorem worse_bid_gains_ground (hη : 0 < η ∧ η ≤ δ * δ / 6)
    (left : active (game rate limit).toSetting s)
    (hdual : 0 ≤ s.dual ∧ s.dual ≤ dualCap (game rate limit).toSetting) :
    (expect (comingRound (game rate limit) (learner rate limit δ) s) fun round =>
        exp (-(η * lead (update (game rate limit).toSetting (learner rate limit δ) s round)))) ≤
      exp (-(η * lead s)) * (1 - η * (1 / 8 - δ)) := by
  have floor (ticks : Nat) (h : edge ticks ∈ [edge 0, edge 1, edge 2]) :
      δ / 6 ≤ bidChance rate limit δ s ticks := by
    have := printed_edgeChance_ge (c := (game rate limit).toSetting) (s := s) market_valid
      (delta_bounds hδ) high_valid (edges_high (R := R) ▸ h)
    rwa [show edgeCount (game rate limit).market high = 6 from superEdgeCount_eq,
      ← Semiring.ofNat_eq_natCast 6] at this
  have total : bidChance rate limit δ s 0 * 1 + bidChance rate limit δ s 1 * 1 +
      bidChance rate limit δ s 2 * 1 = 1 :=
    (expect_high (plays hδ s _ high_valid) fun _ => 1).symm.trans
      ((plays hδ s _ high_valid).isDist.expect_const 1)
  have forced : edgeChance market (printedBids (game rate limit).toSetting δ s low) (edge 0) = 1 :=
    (expect_low (plays (rate := rate) (limit := limit) hδ s _ low_valid)
      fun bid => indicator (edge 0 ∈ pathOf (market : Market R) bid)).trans
        (if_pos List.mem_cons_self)
  simp only [Semiring.left_distrib, AddCommGroup.neg_add, exp_add, expect_round hδ left,
    lead_update left, ← bidChance.eq_1, forced, if_true, if_false, Nat.reduceEqDiff]
  generalize hzero : gain (game rate limit).toSetting s high (edge 0) false = zero
  generalize hhalf : gain (game rate limit).toSetting s high (edge 1) true = half
  have ⟨nonneg, small, drift⟩ := gains_favour_zero hδ hdual hzero hhalf
  clear hzero hhalf hdual left forced
  have scaled {a b : R} (h : a ≤ b) := mul_le_mul_left h (exp_nonneg (-(η * lead s)))
  have bidsZero := scaled (term_le (w := zero) hδ hη (floor 0 (by decide)) (by grind only))
  have bidsHalf := scaled (term_le (w := -half) hδ hη (floor 1 (by decide)) (by grind only))
  have bidsOne := scaled (term_le (w := 0) hδ hη (floor 2 (by decide)) (by grind only))
  have valueZero := scaled (term_le (p := 1) (w := zero) hδ hη (by grind only) (by grind only))
  replace drift := scaled (mul_le_mul_left drift (le_of_lt hη.1))
  replace total := scaled (le_of_eq total)
  clear scaled floor hδ hη nonneg small
  generalize exp (-(η * (zero / bidChance rate limit δ s 0))) = a,
    exp (-(η * (-half / bidChance rate limit δ s 1))) = b,
    exp (-(η * (0 / bidChance rate limit δ s 2))) = c, exp (-(η * (zero / 1))) = d at *
  grind only

theorem odds_fall (hη : 0 < η ∧ η ≤ δ * δ / 6) {r : R} (nonneg : 0 ≤ r)
    (slower : 1 - η * (1 / 8 - δ) ≤ r) (t : Nat) :
    expect (states (game rate limit) (learner rate limit δ) t) (odds (game rate limit).toSetting η)
      ≤ r ^ t := by
  have odds_le (s : State R) : odds (game rate limit).toSetting η s ≤ exp (-(η * lead s)) := by
    rw [odds]; split
    · exact le_refl _
    · exact exp_nonneg _
  induction t with
  | zero =>
    rw [states, expect_certain]
    refine le_trans (odds_le _) ?_
    simp only [lead, start, AddCommGroup.sub_self, Semiring.mul_zero, AddCommGroup.neg_zero,
      exp_zero, Semiring.pow_zero, le_refl]
  | succ t ih =>
    rw [expect_states_succ, Semiring.pow_succ]
    refine le_trans ?_ (mul_le_mul_right ih nonneg)
    rw [← expect_mul_right]
    refine (isDist_states contexts_valid (plays hδ) t).expect_le_expect fun p hp => ?_
    by_cases left : active (game rate limit).toSetting p.1
    · rw [odds.eq_1 _ _ p.1, if_pos left]
      exact le_trans ((isDist_comingRound contexts_valid (plays hδ)).expect_mono fun _ => odds_le _)
        (le_trans (worse_bid_gains_ground hδ hη left (dual_bounds_of_mem_states contexts_valid hp))
          (mul_le_mul_left slower (exp_nonneg _)))
    · simp only [odds, if_neg left, if_neg (stays_stopped left _), expect_zero, Semiring.zero_mul,
        le_refl]

/-- The bid 1/2 comes from exploring, or from Hedge, which weighs it against the bid 0. -/
theorem bidChance_half_le :
    bidChance rate limit δ s 1 ≤ exp (-(rate (s.rounds + 1) * lead s)) + δ := by
  have over := hedgeBids_overStrategies (c := (game rate limit).toSetting) (s := s) high_valid
  have explored := mul_le_mul_left ((isDist_uniform (R := R)
    (pathCover_ne_nil (market_valid (R := R)) high_valid)).chance_le_one
      (edge 1 ∈ pathOf (market : Market R) ·)) (le_of_lt hδ.1)
  have usual := mul_nonneg (le_of_lt hδ.1)
    (over.isDist.chance_nonneg (edge 1 ∈ pathOf (market : Market R) ·))
  have hedged : edgeChance market (hedgeBids (game rate limit).toSetting s high) (edge 1) ≤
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
  simp only [edgeChance, chance, show (game rate limit).market = market from rfl]
    at explored usual hedged ⊢
  grind only

/-- Only the bid 1/2 for the value 1 earns anything. -/
theorem round_earns_little :
    (expect (comingRound (game rate limit) (learner rate limit δ) s) fun round =>
        utility market round.values round.bid round.competing) ≤
      (odds (game rate limit).toSetting (rate (s.rounds + 1)) s + δ) / 4 := by
  rw [odds]
  split
  next left =>
    have half := bidChance_half_le (rate := rate) (limit := limit) (s := s) hδ
    simp only [expect_round hδ left, cleared, utility_eq, cast_succ, cast_zero, Nat.reduceLeDiff,
      Nat.le_refl, if_true, if_false]
    grind only
  next stopped =>
    simp only [expect_comingRound, expect_contexts, play_of_stopped stopped, expect_certain]
    show (utility market high [0] [1] + utility market low [0] [1]) / 2 ≤ _
    simp only [utility_eq, Nat.reduceLeDiff, if_false]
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
theorem earned_le {least : R} (positive : 0 < least) {T : Nat} (rounds : 0 < T)
    (between : ∀ t < T, least ≤ rate (t + 1) ∧ rate (t + 1) ≤ δ * δ / 6) :
    earned rate limit δ T ≤ (δ * T + 1 / (least * (1 / 8 - δ))) / 4 := by
  have drift : 0 < 1 / 8 - δ := OrderedAdd.sub_pos_iff.mpr hδ.2
  have fall := mul_pos positive drift
  have nonneg : 0 ≤ 1 - least * (1 / 8 - δ) := by
    have := mul_le_mul (le_of_lt hδ.2) (le_of_lt hδ.2) (le_of_lt hδ.1) (le_of_lt hδ.1)
    have := mul_pos positive hδ.1
    have := between 0 rounds
    grind only
  have summed : earned rate limit δ T ≤
      ∑ t < T, ((1 - least * (1 / 8 - δ)) ^ t + δ) / 4 := sum_le_sum fun t ht => by
    have ⟨above, below⟩ := between t (List.mem_range.mp ht)
    have runs := isDist_states contexts_valid (plays (rate := rate) (limit := limit) hδ) t
    have slower := mul_le_mul_right above (le_of_lt drift)
    have falls := odds_fall (rate := rate) (limit := limit) hδ
      ⟨Std.lt_of_lt_of_le positive above, below⟩ nonneg (by grind only) t
    refine le_trans ?_ (div_le_div_right (add_le_add falls (le_of_eq (runs.expect_const δ)))
      (by grind only))
    rw [← expect_add, ← expect_div]
    exact runs.expect_le_expect fun p hp => rounds_of_mem_states hp ▸ round_earns_little hδ
  have early := geometric_sum_le nonneg (by grind only) T
  rw [show 1 - (1 - least * (1 / 8 - δ)) = least * (1 / 8 - δ) by grind only]
    at early
  rw [sum_div, sum_add, sum_range_const] at summed
  generalize 1 / (least * (1 / 8 - δ)) = x at early
  generalize sumOver (List.range T) ((1 - least * (1 / 8 - δ)) ^ ·) = S at early summed
  grind only

theorem printedRegret_ge {least : R} (positive : 0 < least) {T : Nat} (rounds : 0 < T)
    (between : ∀ t < T, least ≤ rate (t + 1) ∧ rate (t + 1) ≤ δ * δ / 6) :
    (T - δ * T - 1 / (least * (1 / 8 - δ))) / 4 ≤ printedRegret rate δ T := by
  have little := earned_le (limit := none) hδ positive rounds between
  rw [printedRegret, policyUtility_eq_quarter]
  generalize 1 / (least * (1 / 8 - δ)) = x at little
  grind only

end Paybid.Trap
