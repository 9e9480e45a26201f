import Paybid.Model.Regret
import Paybid.Proofs.Repair.Counts

/-!
# The repair, step 4: one round, in one context

The potential is Hedge's soft minimum less the estimated total of the strategy to compare with. A
round raises it by that round's regret, but for three errors: the shortfall, the mean square, and
what the comparator's estimate is too high by.
-/

namespace Paybid.Repair
open Lean.Grind

variable {R : Type} [Numbers R] {g : Game R} {s : State R} {v : Values R} {δ : R} {bid : Bid}

/-- A strategy's estimated loss over the rounds so far. -/
def totalLoss (m : Market R) (s : State R) (v : Values R) (bid : Bid) : R :=
  pathWeight (s.total v) (pathOf m bid)

def potential (m : Market R) (η : R) (v : Values R) (best : Bid) (s : State R) : R :=
  Hedge.softmin (strategies m v) η (totalLoss m s v) - totalLoss m s v best

/-- What a pair of Hedge's bid may cost: its shortfall, and η·M times its mean square. -/
def penalty (g : Game R) (δ : R) (s : State R) (j k : Nat) : R :=
  shortfall g s j k + g.rate (s.rounds + 1) * g.market.demand * ((pairs g.market).length / δ) *
    (playableChance g j k * (trimmed g s j k * trimmed g s j k))

/-- (X − 1)₊. -/
def surplus (g : Game R) (s : State R) (j k : Nat) : R :=
  (playableChance g j k * boost s j k - 1) + shortfall g s j k

/-- The round's estimate for a strategy, with `factor` in the place of t/N. -/
def estimate (g : Game R) (δ : R) (s : State R) (v : Values R) (factor : Nat → Nat → R)
    (round : Round R) : Bid → R :=
  along g.market fun j k => pairLoss g s v j k * factor j k * hit g.toSetting δ s round j k

private theorem along_nonneg {m : Market R} (h : IsStrategy m v bid) {f : Nat → Nat → R}
    (nonneg : ∀ j k, (j, k) ∈ pairs m → 0 ≤ f j k) : 0 ≤ along m f bid :=
  sum_nonneg fun _ hj => nonneg _ _ (h.pair_mem (List.mem_range.mp hj))

private theorem totalLoss_update {c : Setting R} {learner : Learner R} (left : active c s)
    (round : Round R) :
    totalLoss c.market (update c learner s round) v = fun bid =>
      totalLoss c.market s v bid + pathWeight (learner.charge s round v) (pathOf c.market bid) := by
  funext bid
  simp only [totalLoss, update, if_pos left, pathWeight, sum_add]

variable (hm : g.market.Valid) (hc : ValidContexts g.market g.contexts) (hδ : 0 < δ ∧ δ ≤ 1)

section Active
include hm hc hδ

private theorem charged_eq (h : IsStrategy g.market v bid) {r : Round R × R}
    (member : r ∈ comingRound g (banditUnknown g.toSetting δ) s) :
    pathWeight ((banditUnknown g.toSetting δ).charge s r.1 v) (pathOf g.market bid) =
      estimate g δ s v (boost s) r.1 bid := by
  rw [pathWeight, sum_congr fun e _ => charge_eq hm hc hδ member e,
    sum_pathOf fun j k => pairLoss g s v j k * boost s j k * hit g.toSetting δ s r.1 j k,
      h.length_eq]
  rfl

variable (left : active g.toSetting s)
include left

theorem estimate_mean (h : IsStrategy g.market v bid) (factor : Nat → Nat → R) :
    (expect (comingRound g (banditUnknown g.toSetting δ) s) fun r =>
      estimate g δ s v factor r bid) =
      along g.market (fun j k => pairLoss g s v j k * factor j k * playableChance g j k) bid := by
  simp only [estimate, along, expect_sum, expect_mul_left]
  exact sum_congr fun _ hj => by rw [hit_mean hm hc hδ left (h.pair_mem (List.mem_range.mp hj))]

variable (hdual : 0 ≤ s.dual ∧ s.dual ≤ dualCap g.toSetting) (hv : ValidValues g.market v)
include hdual hv

theorem estimate_square_le (h : IsStrategy g.market v bid) (factor : Nat → Nat → R) :
    (expect (comingRound g (banditUnknown g.toSetting δ) s) fun r =>
        estimate g δ s v factor r bid * estimate g δ s v factor r bid) ≤
      g.market.demand * along g.market (fun j k =>
        factor j k * factor j k * (playableChance g j k * ((pairs g.market).length / δ))) bid := by
  have rounds := isDist_comingRound (s := s) hc (playsStrategies hm hδ)
  refine le_trans (rounds.expect_mono fun r => sum_mul_self_le_length _ _) ?_
  rw [expect_mul_left, expect_sum, List.length_range]
  refine mul_le_mul_left (sum_le_sum fun j hj => ?_) (cast_nonneg _)
  have pair := h.pair_mem (List.mem_range.mp hj)
  generalize bid.getD j 0 = k at pair
  have ⟨low, high⟩ := pairLoss_bounds hm hdual hv pair
  refine le_trans ?_ (mul_le_mul_left (hit_square_le hm hc hδ left pair) (mul_self_nonneg _))
  rw [← expect_mul_left]
  refine rounds.expect_mono fun r => ?_
  have := mul_le_mul_right (mul_le_mul high high low low)
    (mul_self_nonneg (factor j k * hit g.toSetting δ s r j k))
  grind only

/-- The comparator's estimate is too high by at most its surplus. -/
theorem total_rises_by_at_most (h : IsStrategy g.market v bid) :
    (expect (comingRound g (banditUnknown g.toSetting δ) s) fun r =>
        totalLoss g.market (update g.toSetting (banditUnknown g.toSetting δ) s r) v bid) ≤
      totalLoss g.market s v bid +
        (along g.market (pairLoss g s v) bid + along g.market (surplus g s) bid) := by
  simp only [totalLoss_update left]
  rw [expect_add, (isDist_comingRound hc (playsStrategies hm hδ)).expect_const,
    expect_congr (g := fun r => estimate g δ s v (boost s) r bid) fun _ => charged_eq hm hc hδ h,
    estimate_mean hm hc hδ left h]
  refine add_le_add (le_refl _) (le_trans (along_le_along h fun j k pair => ?_)
    (le_of_eq (sum_add ..) : along _ (fun j k => pairLoss g s v j k + surplus g s j k) bid ≤ _))
  have ⟨low, high⟩ := pairLoss_bounds hm hdual hv pair
  have ⟨_, less, small⟩ := trimmed_bounds hc s j k
  have cut := mul_le_mul_right high
    (mul_nonneg (playableChance_nonneg hc j k) (OrderedAdd.sub_nonneg_iff.mpr less))
  have kept := mul_le_mul_left small low
  rw [surplus, shortfall]
  grind only

/-- Hedge's soft minimum rises by its true loss, less the penalty. -/
theorem softmin_rises_by_at_least (hη : 0 < g.rate (s.rounds + 1)) :
    Hedge.softmin (strategies g.market v) (g.rate (s.rounds + 1)) (totalLoss g.market s v) +
        (expect (hedgeBids g.toSetting s v) (along g.market (pairLoss g s v)) -
          expect (hedgeBids g.toSetting s v) (along g.market (penalty g δ s))) ≤
      expect (comingRound g (banditUnknown g.toSetting δ) s) fun r =>
        Hedge.softmin (strategies g.market v) (g.rate (s.rounds + 1))
          (totalLoss g.market (update g.toSetting (banditUnknown g.toSetting δ) s r) v) := by
  have rounds := isDist_comingRound (s := s) hc (playsStrategies hm hδ)
  have over := hedgeBids_overStrategies (c := g.toSetting) (s := s) hv
  let part := estimate g δ s v (trimmed g s)
  -- On every draw, by the trimmed estimate, which lies between 0 and the one that is charged.
  refine le_trans ?_ (rounds.expect_le_expect (f := fun r =>
    Hedge.softmin (strategies g.market v) (g.rate (s.rounds + 1)) (totalLoss g.market s v) +
      expect (hedgeBids g.toSetting s v) fun bid =>
        part r bid - g.rate (s.rounds + 1) * (part r bid * part r bid)) fun r member => ?draw)
  case draw =>
    rw [totalLoss_update left, expect_sub, expect_mul_left, hedgeBids, Hedge.expect_hedge,
      Hedge.expect_hedge]
    refine Hedge.softmin_add_second_moment (strategies_ne_nil hv) hη _ fun bid hb => ?_
    have h := mem_strategies.mp hb
    have loss {j k} (pair : (j, k) ∈ pairs g.market) := (pairLoss_bounds hm hdual hv pair).1
    rw [charged_eq hm hc hδ h member]
    exact ⟨along_nonneg h fun j k pair =>
        mul_nonneg (mul_nonneg (loss pair) (trimmed_bounds hc s j k).1)
          (hit_nonneg hm hc hδ member),
      along_le_along h fun j k pair => mul_le_mul_right
        (mul_le_mul_left (trimmed_bounds hc s j k).2.1 (loss pair)) (hit_nonneg hm hc hδ member)⟩
  -- Then the mean over the draws, one strategy and one pair at a time.
  rw [expect_add, rounds.expect_const, expect_comm, ← expect_sub]
  refine add_le_add (le_refl _) (over.isDist.expect_le_expect fun q hq => ?_)
  have h := over.isStrategy q hq
  rw [expect_sub, expect_mul_left, estimate_mean hm hc hδ left h]
  have square := mul_le_mul_left (estimate_square_le hm hc hδ left hdual hv h (trimmed g s))
    (le_of_lt hη)
  refine le_trans ?_ ((show ∀ a b c : R, a ≤ b → c - b ≤ c - a by grind only) _ _ _ square)
  clear square
  simp only [along, ← sum_mul_left, ← sum_sub]
  refine sum_le_sum fun j hj => ?_
  have high := (pairLoss_bounds hm hdual hv (h.pair_mem (List.mem_range.mp hj))).2
  generalize q.1.getD j 0 = k at high
  have := mul_le_mul_right high (OrderedAdd.sub_nonneg_iff.mpr (trimmed_bounds hc s j k).2.2)
  rw [penalty, shortfall]
  generalize ((pairs g.market).length : R) / δ = K
  grind only

end Active

include hm in
private theorem pricedUtility_eq (h : IsStrategy g.market v bid) :
    pricedUtility g.market s.dual v bid (g.competing (s.rounds + 1)) =
      g.market.demand - lossScale g.toSetting * along g.market (pairLoss g s v) bid := by
  have weight := pathWeight_pacedLoss (dual := s.dual) (cap := dualCap g.toSetting)
    (competing := g.competing (s.rounds + 1)) hm h
  rw [pathWeight, sum_pathOf fun j k => pacedLoss g.market s.dual (dualCap g.toSetting) (v j) k
    (wins g.market (g.competing (s.rounds + 1)) j k), h.length_eq] at weight
  rw [show along g.market (pairLoss g s v) bid = _ from weight, CommSemiring.mul_comm, lossScale,
    div_mul_cancel _ (lossScale_pos hm (dualCap_nonneg _)), pricedUtility]
  grind only

variable (hdual : 0 ≤ s.dual ∧ s.dual ≤ dualCap g.toSetting) (hv : ValidValues g.market v)
include hm hδ hdual hv

omit hδ in
/-- U − λP lies in [−M/ρ, M]. -/
theorem pricedUtility_bounds (h : IsStrategy g.market v bid) (competing : List Nat) :
    -(dualCap g.toSetting * g.market.demand) ≤ pricedUtility g.market s.dual v bid competing ∧
      pricedUtility g.market s.dual v bid competing ≤ g.market.demand := by
  have paid := payment_nonneg (bid := bid) (competing := competing) hm
  have := utility_nonneg (competing := competing) hm h
  have := utility_le_demand (competing := competing) hm hv h
  have := mul_nonneg hdual.1 paid
  have := mul_le_mul hdual.2 (payment_le_demand (competing := competing) hv h) hdual.1 paid
  rw [pricedUtility]
  grind only

/-- Exploring costs at most δ·(1 + 1/ρ)·M. -/
private theorem exploring_costs_little (competing : List Nat) :
    expect (hedgeBids g.toSetting s v) (pricedUtility g.market s.dual v · competing) ≤
      expect (repairedBids g.toSetting δ s v) (pricedUtility g.market s.dual v · competing) +
        (1 + dualCap g.toSetting) * δ * g.market.demand := by
  have over := hedgeBids_overStrategies (c := g.toSetting) (s := s) hv
  have high := over.isDist.expect_le (f := (pricedUtility g.market s.dual v · competing))
    fun q hq => (pricedUtility_bounds hm hdual hv (over.isStrategy q hq) competing).2
  have low := (isDist_uniform (exploringBids_ne_nil hm hv)).le_expect
    (f := (pricedUtility g.market s.dual v · competing))
    (c := -(dualCap g.toSetting * g.market.demand))
    fun q hq => by
      obtain ⟨bid, member, rfl⟩ := List.mem_map.mp hq
      exact (pricedUtility_bounds hm hdual hv
        (isStrategy_of_mem_exploringBids hv member) competing).1
  have := mul_le_mul_left high (le_of_lt hδ.1)
  have := mul_le_mul_left low (le_of_lt hδ.1)
  rw [repairedBids, expect_mix]
  grind only

include hc in
/-- One round's regret in one context, whether or not the budget has stopped. -/
theorem pricedLead_le (hη : 0 < g.rate (s.rounds + 1)) {best : Bid}
    (h : IsStrategy g.market v best) :
    pricedLead g.toSetting (banditUnknown g.toSetting δ) s (g.competing (s.rounds + 1)) v best ≤
      lossScale g.toSetting *
        ((expect (comingRound g (banditUnknown g.toSetting δ) s) fun r =>
            potential g.market (g.rate (s.rounds + 1)) v best
              (update g.toSetting (banditUnknown g.toSetting δ) s r)) -
          potential g.market (g.rate (s.rounds + 1)) v best s +
          (expect (hedgeBids g.toSetting s v) (along g.market (penalty g δ s)) +
            along g.market (surplus g s) best)) +
      (1 + dualCap g.toSetting) * δ * g.market.demand := by
  have scale : 0 ≤ lossScale g.toSetting := le_of_lt (lossScale_pos hm (dualCap_nonneg _))
  have over := hedgeBids_overStrategies (c := g.toSetting) (s := s) hv
  rw [pricedLead]
  split
  next left =>
    have explores := exploring_costs_little hm hδ hdual hv (g.competing (s.rounds + 1))
    rw [expect_congr (g := fun bid => g.market.demand - lossScale g.toSetting * along _ _ bid)
      fun q hq => pricedUtility_eq hm (over.isStrategy q hq), expect_sub, expect_mul_left,
      over.isDist.expect_const] at explores
    have ours := mul_le_mul_left (softmin_rises_by_at_least hm hc hδ left hdual hv hη) scale
    have theirs := mul_le_mul_left (total_rises_by_at_most hm hc hδ left hdual hv h) scale
    simp only [potential, expect_sub, pricedUtility_eq hm h]
    change _ - expect (repairedBids g.toSetting δ s v) _ ≤ _
    grind only
  next stopped =>
    have frozen (r) : potential g.market (g.rate (s.rounds + 1)) v best
        (update g.toSetting (banditUnknown g.toSetting δ) s r) =
          potential g.market (g.rate (s.rounds + 1)) v best s := by
      unfold potential totalLoss
      simp only [update, if_neg stopped, Semiring.add_zero]
    have plus {a b : R} (ha : 0 ≤ a) (hb : 0 ≤ b) : 0 ≤ a + b := by
      simpa only [Semiring.add_zero] using add_le_add ha hb
    simp only [frozen]
    rw [(isDist_comingRound hc (playsStrategies hm hδ)).expect_const, AddCommGroup.sub_self]
    refine plus (mul_nonneg scale (plus (le_refl _) (plus ?_ ?_)))
      (mul_nonneg (mul_nonneg (plus zero_le_one (dualCap_nonneg _)) (le_of_lt hδ.1))
        (cast_nonneg _))
    · exact over.isDist.le_expect fun q hq => along_nonneg (over.isStrategy q hq) fun j k _ =>
        plus (OrderedAdd.sub_nonneg_iff.mpr (trimmed_bounds hc s j k).2.2)
          (mul_nonneg (mul_nonneg (mul_nonneg (le_of_lt hη) (cast_nonneg _))
            (div_nonneg (cast_nonneg _) (le_of_lt hδ.1)))
            (mul_nonneg (playableChance_nonneg hc j k) (mul_self_nonneg _)))
    · refine along_nonneg h fun j k _ => ?_
      have := mul_le_mul_left (trimmed_bounds hc s j k).2.1 (playableChance_nonneg hc j k)
      rw [surplus, shortfall]
      grind only

end Paybid.Repair
