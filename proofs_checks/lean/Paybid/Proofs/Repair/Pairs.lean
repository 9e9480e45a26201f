import Paybid.Analysis.Chance
import Paybid.Model.Game
import Paybid.Proofs.Strategies

/-! # The repair, step 1: a pair is on a strategy exactly when it is playable -/

namespace Paybid.Repair
open Lean.Grind

variable {R : Type} [OrderedField R] {m : Market R} {v : Values R} {bid : Bid} {j k : Nat}

omit [OrderedField R] in
theorem mem_pairs {a : Nat × Nat} : a ∈ pairs m ↔ a.1 < m.demand ∧ a.2 ≤ m.top := by
  obtain ⟨j, k⟩ := a
  simp [pairs, Nat.lt_succ_iff]

omit [OrderedField R] in
/-- A = M·(n + 1). -/
theorem length_pairs : (pairs m).length = m.demand * (m.top + 1) := by
  simp [pairs, List.map_const']

theorem pairCount_pos (hm : m.Valid) : (0 : R) < (pairs m).length :=
  cast_pos (length_pairs (m := m) ▸ Nat.mul_pos hm.demand_pos (Nat.succ_pos _))

theorem sum_pairs (f : Nat × Nat → R) :
    sumOver (pairs m) f = ∑ j < m.demand, ∑ k < (m.top + 1), f (j, k) := by
  simp only [pairs, sum_flatMap, sum_map]

private theorem mul_entry_le_sum_take (sorted : bid.Pairwise (· ≥ ·)) (entry : bid[j]? = some k) :
    (j + 1) * k ≤ (bid.take (j + 1)).sum := by
  induction bid generalizing j with
  | nil => simp at entry
  | cons b rest ih =>
    cases j with
    | zero => simp_all
    | succ j =>
      have ⟨first, later⟩ := List.pairwise_cons.mp sorted
      have := ih later entry
      have := first k (List.mem_of_getElem? (i := j) entry)
      rw [List.take_succ_cons, List.sum_cons, Nat.succ_mul]
      omega

/-- Bids do not increase, so each unit up to this one is bid at least as much. -/
theorem playable_of_entry (hm : m.Valid) (h : IsStrategy m v bid) (entry : bid[j]? = some k) :
    playable m v j k :=
  decide_eq_true <| le_trans (price_le_price hm (mul_entry_le_sum_take h.nonincreasing entry))
    (h.noOverbid j (h.length_eq ▸ (List.getElem?_eq_some_iff.mp entry).1))

/-- Values do not increase, so if `p` a unit is within the worth of some units, then it is within
the worth of fewer. -/
private theorem within_worth_of_fewer (hv : ValidValues m v) {p : R} {few many : Nat}
    (fewer : few ≤ many) (inside : many ≤ m.demand) (within : many * p ≤ worth v many) :
    few * p ≤ worth v few := by
  induction fewer with
  | refl => exact within
  | @step n _ ih =>
    refine ih (by omega) ?_
    have earlier : n * v n ≤ worth v n := sum_range_const n (v n) ▸
      sum_le_sum fun i hi => hv.nonincreasing i n (Nat.le_of_lt (List.mem_range.mp hi)) inside
    rw [worth_succ, cast_succ] at within
    have := @mul_le_mul_left R _ p (v n) n
    have := cast_nonneg (R := R) n
    grind

private theorem worth_mono (hv : ValidValues m v) {few many : Nat} (fewer : few ≤ many)
    (inside : many ≤ m.demand) : worth v few ≤ worth v many := by
  induction fewer with
  | refl => exact le_refl _
  | @step n _ ih =>
    have := add_le_add (ih (by omega)) (hv.nonneg n inside)
    rwa [Semiring.add_zero, ← worth_succ] at this

omit [OrderedField R] in
theorem exploringBid_entry : (exploringBid m j k)[j]? = some k := by
  simp [exploringBid, List.getElem?_append_left]

theorem exploringBid_isStrategy (hv : ValidValues m v) (pair : (j, k) ∈ pairs m)
    (can : playable m v j k) : IsStrategy m v (exploringBid m j k) := by
  have ⟨inside, onGrid⟩ : j < m.demand ∧ k ≤ m.top := mem_pairs.mp pair
  refine ⟨by simp [exploringBid]; omega, ?_, ?_, fun i hi => ?_⟩
  · simp only [exploringBid, List.mem_append, List.mem_replicate]; omega
  · simp +contextual [exploringBid, List.pairwise_append]
  · have spread (n : Nat) : price m (n * k) = n * price m k := by
      simp only [price, cast_mul, Semiring.mul_assoc]
    have total : ((exploringBid m j k).take (i + 1)).sum = min (i + 1) (j + 1) * k := by
      simp [exploringBid, List.take_append]
    rw [cost, total, spread]
    exact le_trans
      (within_worth_of_fewer hv (Nat.min_le_right ..) inside (spread _ ▸ of_decide_eq_true can))
      (worth_mono hv (Nat.min_le_left ..) hi)

theorem exploringBid_mem (pair : (j, k) ∈ pairs m) (can : playable m v j k) :
    exploringBid m j k ∈ exploringBids m v :=
  List.mem_map.mpr ⟨(j, k), List.mem_filter.mpr ⟨pair, can⟩, rfl⟩

theorem isStrategy_of_mem_exploringBids (hv : ValidValues m v) (h : bid ∈ exploringBids m v) :
    IsStrategy m v bid := by
  obtain ⟨a, ha, rfl⟩ := List.mem_map.mp h
  exact exploringBid_isStrategy hv (List.mem_filter.mp ha).1 (List.mem_filter.mp ha).2

theorem _root_.Paybid.IsStrategy.entry (h : IsStrategy m v bid) (inside : j < m.demand) :
    bid[j]? = some (bid.getD j 0) := by
  simp [h.length_eq, inside]

theorem _root_.Paybid.IsStrategy.pair_mem (h : IsStrategy m v bid) (inside : j < m.demand) :
    (j, bid.getD j 0) ∈ pairs m := mem_pairs.mpr ⟨inside, h.getD_le_top j⟩

theorem exploringBids_ne_nil (hm : m.Valid) (hv : ValidValues m v) : exploringBids m v ≠ [] :=
  have zero := zeroBid_isStrategy hv
  List.ne_nil_of_mem <| exploringBid_mem (zero.pair_mem hm.demand_pos)
    (playable_of_entry hm zero (zero.entry hm.demand_pos))

/-- Exploring reaches each playable pair with a chance of at least 1/A. -/
theorem le_pairChance_exploring (pair : (j, k) ∈ pairs m) (can : playable m v j k) :
    1 / ((pairs m).length : R) ≤ pairChance (uniform (exploringBids m v)) j k := by
  have member := exploringBid_mem pair can
  have once := le_sum_of_mem (f := fun bid : Bid => (indicator (bid[j]? = some k) : R))
    (fun _ _ => indicator_nonneg _) member
  rw [indicator, if_pos exploringBid_entry] at once
  rw [pairChance, chance, expect_uniform]
  refine le_trans (div_le_div_left zero_le_one (cast_pos (List.length_pos_of_mem member))
    (cast_le ?_))
    (div_le_div_right once (cast_nonneg _))
  rw [exploringBids, List.length_map]
  exact List.length_filter_le ..

/-! ## Sums over the pairs of a bid -/

/-- The sum of `f` over a bid's M pairs. -/
def along (m : Market R) (f : Nat → Nat → R) (bid : Bid) : R := ∑ j < m.demand, f j (bid.getD j 0)

theorem along_le_along (h : IsStrategy m v bid) {f f' : Nat → Nat → R}
    (le : ∀ j k, (j, k) ∈ pairs m → f j k ≤ f' j k) : along m f bid ≤ along m f' bid :=
  sum_le_sum fun _ hj => le _ _ (h.pair_mem (List.mem_range.mp hj))

theorem along_le_sum_playable (hm : m.Valid) (h : IsStrategy m v bid) {f : Nat → Nat → R}
    (nonneg : ∀ j k, 0 ≤ f j k) :
    along m f bid ≤ ∑ a ∈ pairs m, indicator (playable m v a.1 a.2) * f a.1 a.2 := by
  rw [sum_pairs]
  refine sum_le_sum fun j hj => ?_
  have term := le_sum_of_mem (f := fun k => indicator (playable m v j k) * f j k)
    (fun k _ => mul_nonneg (indicator_nonneg _) (nonneg j k))
    (List.mem_range.mpr (Nat.lt_succ_of_le (h.getD_le_top j)))
  rwa [indicator, if_pos (playable_of_entry hm h (h.entry (List.mem_range.mp hj))),
    Semiring.one_mul] at term

end Paybid.Repair
