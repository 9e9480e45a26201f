import Paybid.Model.Trap
import Paybid.Proofs.Estimates

/-! # The game that refutes Theorem 3.4, worked out -/

namespace Paybid.Trap
open Lean.Grind

variable {R : Type} [Numbers R] {rate : Nat → R} {limit : Option (Budget R)} {bids : Dist R Bid}

/-- The context whose value is 1. -/
abbrev high : Values R := fun _ => 1

/-- The context whose value is 0. -/
abbrev low : Values R := fun _ => 0

/-- The one edge of a bid of `ticks`. -/
abbrev edge (ticks : Nat) : Edge := ⟨⟨0, 2, 0⟩, ticks⟩

private theorem cast_two : ((2 : Nat) : R) = 2 := (Semiring.ofNat_eq_natCast 2).symm

theorem market_valid : (market : Market R).Valid := by
  constructor <;> simp only [market, cast_succ, cast_zero] <;> grind only

theorem tick_bounds : 0 < (market : Market R).tick ∧ (market : Market R).tick < 1 := by
  simp only [market]; grind only

theorem high_valid : ValidValues (market : Market R) high :=
  ⟨fun _ _ => zero_le_one, fun _ _ => le_refl _, fun _ _ _ _ => le_refl _⟩

theorem low_valid : ValidValues (market : Market R) low :=
  ⟨fun _ _ => le_refl _, fun _ _ => zero_le_one, fun _ _ _ _ => le_refl _⟩

theorem contexts_valid : ValidContexts (game rate limit).market (game rate limit).contexts := by
  refine ⟨?_, ?_, ?_⟩ <;> simp only [game, List.forall_mem_cons, sum_cons, sum_nil]
  · exact ⟨high_valid, low_valid, nofun⟩
  · exact ⟨by grind only, by grind only, nofun⟩
  · grind only

theorem expect_contexts (f : Values R → R) :
    expect (game rate limit).contexts f = (f high + f low) / 2 := by
  simp only [expect, game, sum_cons, sum_nil]
  generalize f high = a, f low = b
  grind only

private theorem affordable (x : R) (ticks : Nat) :
    price market ticks ≤ worth (fun _ => x) 1 ↔ (ticks : R) ≤ 2 * x := by
  simp only [price, market, worth_succ, worth_zero]
  grind only

private theorem strategies_eq (x : R) :
    strategies market (fun _ => x) =
      ([0, 1, 2].filter fun ticks : Nat => (ticks : R) ≤ 2 * x).map ([·]) := by
  have all : bidVectors (market : Market R).top (market : Market R).demand = [0, 1, 2].map ([·]) :=
    rfl
  rw [strategies, all, List.filter_map]
  refine congrArg _ (List.filter_congr fun ticks _ => decide_eq_decide.mpr ?_)
  rw [← affordable]
  exact ⟨fun h => h 0 Nat.one_pos, fun h j hj => Nat.lt_one_iff.mp hj ▸ h⟩

private theorem all_affordable : ∀ ticks ∈ [0, 1, 2], ((ticks : Nat) : R) ≤ 2 * 1 := fun _ h => by
  rw [Semiring.mul_one, ← cast_two]
  exact cast_le (by grind)

theorem strategies_high : strategies (market : Market R) high = [[0], [1], [2]] := by
  rw [strategies_eq, List.filter_eq_self.mpr fun _ h => decide_eq_true_iff.mpr (all_affordable _ h)]
  rfl

theorem strategies_low : strategies (market : Market R) low = [[0]] := by
  have : ¬(1 : R) ≤ 0 ∧ ¬(2 : R) ≤ 0 := by grind only
  simp [strategies_eq, cast_two, Semiring.mul_zero, this]

private theorem outEdges_high :
    outEdges (market : Market R) high (source (market : Market R)) = [0, 1, 2].map edge :=
  List.filter_eq_self.mpr fun _ h => by
    obtain ⟨ticks, member, rfl⟩ := List.mem_map.mp h
    exact decide_eq_true ((affordable 1 (0 + ticks)).mpr (all_affordable _ (by rwa [Nat.zero_add])))

theorem edges_high : edges (market : Market R) high = [edge 0, edge 1, edge 2] := by
  simp only [edges, show List.range (market : Market R).demand = [0] from rfl, nodes,
    List.flatMap_singleton, outEdges_high]
  rfl

/-- Ē = 6: three bids, and from each an edge into the sink. -/
theorem superEdgeCount_eq : superEdgeCount (market : Market R) = 6 := by
  simp only [superEdgeCount, edgeCount, edges_high,
    show (market : Market R).demand = 0 + 1 from rfl, nodes, List.flatMap_singleton, outEdges_high]
  rfl

theorem policy_high : policy (high : Values R) = [1] := if_pos (le_refl _)
theorem policy_low : policy (low : Values R) = [0] := if_neg (Std.not_le.mpr zero_lt_one)

theorem policy_valid : IsPolicy (game rate limit) policy := by
  simp only [IsPolicy, game, List.forall_mem_cons, ← mem_strategies]
  refine ⟨?_, ?_, nofun⟩
  · rw [policy_high, strategies_high]; decide
  · rw [policy_low, strategies_low]; decide

theorem pathOf_eq (ticks : Nat) : pathOf (market : Market R) [ticks] = [edge ticks] := rfl

/-- Any bid of 1/2 or more wins. -/
theorem allocation_eq (ticks : Nat) :
    allocation (market : Market R) [ticks] [1] = if 1 ≤ ticks then 1 else 0 := by
  have most : allocation (market : Market R) [ticks] [1] ≤ 1 := allocation_le_length
  have won := lt_allocation_iff_wins (bid := [ticks]) (competing := [1]) (market_valid (R := R))
    (List.pairwise_singleton ..) rfl Nat.one_pos
  rw [show wins (market : Market R) [1] 0 ([ticks].getD 0 0) = decide (1 ≤ ticks) by
    simp [wins, threshold, market], decide_eq_true_eq] at won
  split <;> omega

theorem utility_eq (x : R) (ticks : Nat) :
    utility market (fun _ => x) [ticks] [1] = if 1 ≤ ticks then x - ticks / 2 else 0 := by
  rw [utility, payment, allocation_eq]
  split <;> simp only [worth_succ, worth_zero, cost_succ, cost_zero, List.getD_cons_zero] <;>
    simp only [price, market] <;> grind only

/-- The policy earns 1/4 a round. -/
theorem policyUtility_eq_quarter (T : Nat) :
    policyUtility (game rate limit) policy T = T / 4 := by
  simp only [policyUtility, expect_contexts, policy_high, policy_low]
  simp only [game, utility_eq, sum_range_const, cast_one, Nat.le_refl, if_true]
  rw [if_neg (by decide)]
  grind only

/-- The policy never pays more than 1/2. -/
theorem policy_keeps_budget {rho : R} (large : 3 / 4 ≤ rho) (v : Values R) :
    payment market (policy v) [1] ≤ rho * (market : Market R).demand := by
  rw [policy, payment]
  split <;> simp only [allocation_eq, Nat.le_refl, Nat.reduceLeDiff, if_true, if_false, cost_succ,
    cost_zero, List.getD_cons_zero] <;> simp only [price, market, cast_one] <;> grind only

theorem expect_high (over : OverStrategies market high bids) (f : Bid → R) :
    expect bids f = edgeChance market bids (edge 0) * f [0] +
      edgeChance market bids (edge 1) * f [1] + edgeChance market bids (edge 2) * f [2] := by
  simp only [edgeChance, chance, ← expect_mul_right, ← expect_add]
  refine expect_congr fun p hp => ?_
  have member := mem_strategies.mpr (over.isStrategy p hp)
  simp only [strategies_high, List.mem_cons, List.not_mem_nil, or_false] at member
  rcases member with h | h | h <;>
    simp [h, indicator, pathOf_eq, Semiring.one_mul, Semiring.zero_mul, Semiring.add_zero,
      AddCommMonoid.zero_add]

theorem expect_low (over : OverStrategies market low bids) (f : Bid → R) :
    expect bids f = f [0] := by
  refine (expect_congr (g := fun _ => f [0]) fun p hp => ?_).trans (over.isDist.expect_const _)
  have member := mem_strategies.mpr (over.isStrategy p hp)
  rw [strategies_low, List.mem_singleton] at member
  rw [member]

end Paybid.Trap
