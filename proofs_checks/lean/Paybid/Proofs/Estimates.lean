import Paybid.Proofs.Runs
/-!
# The moments of the estimates (11) and (14)

Each is taken over the coming round's context and bid, in any state in which the budget lasts.
-/
namespace Paybid
open Lean.Grind

variable {R : Type} [Numbers R] {c : Setting R} {g : Game R} {m : Market R} {learner : Learner R}
variable {v : Values R} {s : State R} {e : Edge} {delta : R} {bids : Dist R Bid} {won : Bool}

/-- Whether an edge's bid wins its unit in the coming round. -/
abbrev winsNext (g : Game R) (s : State R) (e : Edge) : Bool :=
  wins g.market (g.competing (s.rounds + 1)) e.unit e.bid

theorem loss_bounds (hm : c.market.Valid) (hdual : 0 ≤ s.dual ∧ s.dual ≤ dualCap c)
    (hv : ValidValues c.market v) (he : e ∈ edges c.market v) :
    0 ≤ loss c s v e won ∧ loss c s v e won ≤ 1 :=
  have ⟨unit, ticks⟩ := bounds_of_mem_edges hv he
  pacedLoss_bounds hm hdual ⟨hv.nonneg _ unit, hv.le_one _ unit⟩ ticks

theorem gain_bounds (hm : c.market.Valid) (hdual : 0 ≤ s.dual ∧ s.dual ≤ dualCap c)
    (hv : ValidValues c.market v) (he : e ∈ edges c.market v) :
    0 ≤ gain c s v e won ∧ gain c s v e won ≤ 1 :=
  have ⟨unit, ticks⟩ := bounds_of_mem_edges hv he
  pacedGain_bounds hm hdual ⟨hv.nonneg _ unit, hv.le_one _ unit⟩ ticks

/-- Anything that is 0 unless the edge is played has the mean: its chance, times its value then. -/
theorem expect_if_played (hm : m.Valid) (h : OverStrategies m v bids) (competing : List Nat)
    {f : Bid → R} (value : Bool → R)
    (hf : ∀ bid, f bid =
      if e ∈ pathOf m bid then value (e.unit < allocation m bid competing) else 0) :
    expect bids f = edgeChance m bids e * value (wins m competing e.unit e.bid) := by
  rw [edgeChance, chance, ← expect_mul_right]
  refine expect_congr fun p hp => ?_
  rw [hf, indicator]
  split
  next on => rw [(h.isStrategy p hp).won_eq_wins hm (getElem?_of_mem_pathOf on), Semiring.one_mul]
  next => rw [Semiring.zero_mul]

theorem edgeChance_eq_zero (h : OverStrategies m v bids) (outside : e ∉ edges m v) :
    edgeChance m bids e = 0 := by
  rw [edgeChance, chance, ← expect_zero bids]
  exact expect_congr fun p hp =>
    if_neg fun on => outside (mem_edges_of_mem_pathOf (h.isStrategy p hp) on)

theorem le_edgeChance (h : IsDist bids) {p : Bid × R} (member : p ∈ bids) (on : e ∈ pathOf m p.1) :
    p.2 ≤ edgeChance m bids e := by
  have := h.term_le_expect (f := fun bid => indicator (e ∈ pathOf m bid))
    (fun _ _ => indicator_nonneg _) member
  rwa [indicator, if_pos on, Semiring.mul_one] at this

/-! ## A known distribution: Lemma C.2 -/

theorem hedge_edgeChance_pos (hv : ValidValues c.market v) (he : e ∈ edges c.market v) :
    0 < edgeChance c.market (hedgeBids c s v) e := by
  obtain ⟨bid, hb, on⟩ := (mem_edges hv).mp he
  have : ∃ share, (bid, share) ∈ hedgeBids c s v := by
    rw [hedgeBids, Hedge.hedge_eq]
    exact ⟨_, List.mem_map_of_mem (mem_strategies.mpr hb)⟩
  obtain ⟨_, member⟩ := this
  exact Std.lt_of_lt_of_le (Hedge.mem_hedge member).2
    (le_edgeChance (hedgeBids_overStrategies hv).isDist member on)

theorem overallEdgeChance_nonneg {contexts : Dist R (Values R)}
    (hc : ValidContexts c.market contexts) : 0 ≤ overallEdgeChance c contexts s e :=
  hc.isDist.le_expect fun p hp => (hedgeBids_overStrategies (hc.values p hp)).isDist.chance_nonneg _

theorem overallEdgeChance_pos {contexts : Dist R (Values R)} (hc : ValidContexts c.market contexts)
    {p : Values R × R} (member : p ∈ contexts) (he : e ∈ edges c.market p.1) :
    0 < overallEdgeChance c contexts s e :=
  Std.lt_of_lt_of_le
    (mul_pos (hc.chance_pos p member) (hedge_edgeChance_pos (hc.values p member) he))
    (hc.isDist.term_le_expect (f := fun v => edgeChance c.market (hedgeBids c s v) e)
      (fun p hp => (hedgeBids_overStrategies (hc.values p hp)).isDist.chance_nonneg _) member)

theorem known_estimate_nonneg {contexts : Dist R (Values R)} (hm : c.market.Valid)
    (hc : ValidContexts c.market contexts) (hdual : 0 ≤ s.dual ∧ s.dual ≤ dualCap c)
    (hv : ValidValues c.market v) (he : e ∈ edges c.market v) (round : Round R) :
    0 ≤ (banditKnown c contexts).charge s round v e := by
  simp only [banditKnown]
  split
  · exact div_nonneg (loss_bounds hm hdual hv he).1 (overallEdgeChance_nonneg hc)
  · exact le_refl _

/-- The mean of any function of the estimate (11) that is 0 at 0. -/
theorem known_estimate_moment (hm : g.market.Valid) (hc : ValidContexts g.market g.contexts)
    (left : active g.toSetting s) (f : R → R) (zero : f 0 = 0) :
    (expect (comingRound g (banditKnown g.toSetting g.contexts) s) fun round =>
        f ((banditKnown g.toSetting g.contexts).charge s round v e)) =
      overallEdgeChance g.toSetting g.contexts s e *
        f (loss g.toSetting s v e (winsNext g s e) /
          overallEdgeChance g.toSetting g.contexts s e) := by
  rw [expect_comingRound]
  refine (expect_congr fun p hp => ?_).trans (expect_mul_right g.contexts _ _)
  rw [play_of_active left]
  exact expect_if_played hm (hedgeBids_overStrategies (hc.values p hp)) _
    (fun won => f (loss g.toSetting s v e won / overallEdgeChance g.toSetting g.contexts s e))
    fun _ => (apply_ite f _ _ _).trans (by rw [zero]; rfl)

theorem known_estimate_mean (hm : g.market.Valid) (hc : ValidContexts g.market g.contexts)
    (left : active g.toSetting s) {p : Values R × R} (member : p ∈ g.contexts)
    (he : e ∈ edges g.market p.1) :
    (expect (comingRound g (banditKnown g.toSetting g.contexts) s) fun round =>
        (banditKnown g.toSetting g.contexts).charge s round p.1 e) =
      loss g.toSetting s p.1 e (winsNext g s e) := by
  rw [known_estimate_moment hm hc left (fun x => x) rfl, CommSemiring.mul_comm,
    div_mul_cancel _ (overallEdgeChance_pos hc member he)]

theorem mul_square_div_le {chance weight : R} (positive : 0 < chance)
    (bounds : 0 ≤ weight ∧ weight ≤ 1) :
    chance * (weight / chance * (weight / chance)) ≤ 1 / chance := by
  have := ne_of_gt positive
  rw [show chance * (weight / chance * (weight / chance)) = weight * weight / chance by grind]
  exact div_le_div_right (Semiring.mul_one (1 : R) ▸ mul_le_mul bounds.2 bounds.2 bounds.1 bounds.1)
    (le_of_lt positive)

theorem known_estimate_square (hm : g.market.Valid) (hc : ValidContexts g.market g.contexts)
    (left : active g.toSetting s) (hdual : 0 ≤ s.dual ∧ s.dual ≤ dualCap g.toSetting)
    {p : Values R × R} (member : p ∈ g.contexts) (he : e ∈ edges g.market p.1) :
    (expect (comingRound g (banditKnown g.toSetting g.contexts) s) fun round =>
        (banditKnown g.toSetting g.contexts).charge s round p.1 e *
          (banditKnown g.toSetting g.contexts).charge s round p.1 e) ≤
      1 / overallEdgeChance g.toSetting g.contexts s e := by
  rw [known_estimate_moment hm hc left (fun x => x * x) (Semiring.mul_zero 0)]
  exact mul_square_div_le (overallEdgeChance_pos hc member he)
    (loss_bounds hm hdual (hc.values p member) he)

/-! ## An unknown distribution: Lemma C.3, corrected -/

/-- Eq. (32). -/
theorem printed_edgeChance_ge (hm : c.market.Valid) (hdelta : 0 < delta ∧ delta ≤ 1)
    (hv : ValidValues c.market v) (he : e ∈ edges c.market v) :
    delta / (edgeCount c.market v : Nat) ≤ edgeChance c.market (printedBids c delta s v) e := by
  obtain ⟨bid, covering, on⟩ := pathCover_covers hv he
  have member : (bid, delta * (1 / ((pathCover c.market v).length : R))) ∈
    printedBids c delta s v :=
    List.mem_append_right _ (mem_scaled.mpr ⟨_, List.mem_map_of_mem covering, rfl⟩)
  refine le_trans (le_of_eq ?_) <|
    le_edgeChance (printed_playsStrategies hm (le_of_lt hdelta.1) hdelta.2 s v hv).isDist member on
  simp only [length_pathCover, Field.div_eq_mul_inv, Semiring.one_mul]

theorem printed_edgeChance_bounds (hm : c.market.Valid) (hdelta : 0 < delta ∧ delta ≤ 1)
    (hv : ValidValues c.market v) (he : e ∈ edges c.market v) :
    0 < edgeChance c.market (printedBids c delta s v) e ∧
      1 / edgeChance c.market (printedBids c delta s v) e ≤
        (superEdgeCount c.market : Nat) / delta := by
  have some : (0 : R) < (edgeCount c.market v : Nat) :=
    cast_pos (Nat.lt_add_right _ (List.length_pos_of_mem he))
  have floor := printed_edgeChance_ge (s := s) hm hdelta hv he
  have positive := div_pos hdelta.1 some
  refine ⟨Std.lt_of_lt_of_le positive floor,
    le_trans (div_le_div_left zero_le_one positive floor) ?_⟩
  refine le_trans (le_of_eq ?_)
    (div_le_div_right (cast_le (edgeCount_le_super hv)) (le_of_lt hdelta.1))
  simp only [Field.div_eq_mul_inv, Field.inv_mul, Field.inv_inv, Semiring.one_mul]
  exact CommSemiring.mul_comm _ _

theorem printed_estimate_bounds (hm : c.market.Valid) (hdelta : 0 < delta ∧ delta ≤ 1)
    (hdual : 0 ≤ s.dual ∧ s.dual ≤ dualCap c) (hv : ValidValues c.market v)
    (he : e ∈ edges c.market v) {round : Round R} (drawn : ValidValues c.market round.values)
    (played : IsStrategy c.market round.values round.bid) :
    0 ≤ printedEstimate c delta s round v e ∧
      printedEstimate c delta s round v e ≤ (superEdgeCount c.market : Nat) / delta := by
  unfold printedEstimate
  split
  next on =>
    have ⟨positive, small⟩ :=
      printed_edgeChance_bounds (s := s) hm hdelta drawn (mem_edges_of_mem_pathOf played on)
    exact ⟨div_nonneg (gain_bounds hm hdual hv he).1 (le_of_lt positive),
      le_trans (div_le_div_right (gain_bounds hm hdual hv he).2 (le_of_lt positive)) small⟩
  next => exact ⟨le_refl _, div_nonneg (cast_nonneg _) (le_of_lt hdelta.1)⟩

/-- The mean of any function of the estimate (14) that is 0 at 0. -/
theorem printed_estimate_moment (hm : g.market.Valid) (hc : ValidContexts g.market g.contexts)
    (hdelta : 0 < delta ∧ delta ≤ 1) (left : active g.toSetting s) (f : R → R) (zero : f 0 = 0) :
    (expect (comingRound g (banditUnknownPrinted g.toSetting delta) s) fun round =>
        f (printedEstimate g.toSetting delta s round v e)) =
      expect g.contexts fun drawn =>
        if e ∈ edges g.market drawn then
          edgeChance g.market (printedBids g.toSetting delta s drawn) e *
            f (gain g.toSetting s v e (winsNext g s e) /
              edgeChance g.market (printedBids g.toSetting delta s drawn) e)
        else 0 := by
  rw [expect_comingRound]
  refine expect_congr fun p hp => ?_
  have over := printed_playsStrategies hm (le_of_lt hdelta.1) hdelta.2 s p.1 (hc.values p hp)
  rw [play_of_active left, expect_if_played (e := e) hm over (g.competing (s.rounds + 1))
    (fun won => f (gain g.toSetting s v e won /
      edgeChance g.market (printedBids g.toSetting delta s p.1) e))
    ?ifPlayed]
  case ifPlayed => exact fun _ => (apply_ite f _ _ _).trans (by rw [zero]; rfl)
  split
  next => rfl
  next outside => rw [edgeChance_eq_zero over outside, Semiring.zero_mul]

theorem printed_estimate_mean (hm : g.market.Valid) (hc : ValidContexts g.market g.contexts)
    (hdelta : 0 < delta ∧ delta ≤ 1) (left : active g.toSetting s) :
    (expect (comingRound g (banditUnknownPrinted g.toSetting delta) s) fun round =>
        printedEstimate g.toSetting delta s round v e) =
      gain g.toSetting s v e (winsNext g s e) * chance g.contexts (e ∈ edges g.market ·) := by
  rw [printed_estimate_moment hm hc hdelta left (fun x => x) rfl, chance, ← expect_mul_left]
  refine expect_congr fun p hp => ?_
  rw [indicator]
  split
  next inside =>
    rw [CommSemiring.mul_comm, Semiring.mul_one,
      div_mul_cancel _ (printed_edgeChance_bounds hm hdelta (hc.values p hp) inside).1]
  next => rw [Semiring.mul_zero]

theorem printed_estimate_square (hm : g.market.Valid) (hc : ValidContexts g.market g.contexts)
    (hdelta : 0 < delta ∧ delta ≤ 1) (left : active g.toSetting s)
    (hdual : 0 ≤ s.dual ∧ s.dual ≤ dualCap g.toSetting) (hv : ValidValues g.market v)
    (he : e ∈ edges g.market v) :
    (expect (comingRound g (banditUnknownPrinted g.toSetting delta) s) fun round =>
        printedEstimate g.toSetting delta s round v e *
          printedEstimate g.toSetting delta s round v e) ≤
      (superEdgeCount g.market : Nat) / delta := by
  rw [printed_estimate_moment hm hc hdelta left (fun x => x * x) (Semiring.mul_zero 0)]
  refine hc.isDist.expect_le fun p hp => ?_
  split
  next inside =>
    have ⟨positive, small⟩ := printed_edgeChance_bounds (s := s) hm hdelta (hc.values p hp) inside
    exact le_trans (mul_square_div_le positive (gain_bounds hm hdual hv he)) small
  next => exact div_nonneg (cast_nonneg _) (le_of_lt hdelta.1)

end Paybid
