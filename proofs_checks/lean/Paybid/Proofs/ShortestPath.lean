import Paybid.Proofs.Weights
/-! # A shortest path is a best bid in hindsight, and the DAG is small -/
namespace Paybid
open Lean.Grind

variable {R : Type} [OrderedField R] {m : Market R} {v : Values R} {u : Node} {bid : Bid}

theorem lightest_is_lightest (weight : Edge → R) : (paths : List Path) → paths ≠ [] →
    lightest weight paths ∈ paths ∧
      ∀ path ∈ paths, pathWeight weight (lightest weight paths) ≤ pathWeight weight path
  | [path], _ => by simp [lightest]
  | first :: second :: others, _ => by
    have ⟨member, least⟩ := lightest_is_lightest weight (second :: others) (by simp)
    rw [lightest.eq_3 _ _ _ (by simp), List.forall_mem_cons]
    split
    next lighter =>
      exact ⟨List.mem_cons_self, le_refl _, fun path h => le_trans lighter (least path h)⟩
    next heavier => exact ⟨List.mem_cons_of_mem _ member, Std.le_of_not_ge heavier, least⟩

theorem shortestFrom_is_shortest (hv : ValidValues m v) (weight : Edge → R) {steps : Nat}
    (fits : u.Fits m v) (room : u.layer + steps ≤ m.demand) :
    shortestFrom m v weight steps u ∈ pathsFrom m v steps u ∧
      ∀ path ∈ pathsFrom m v steps u,
        pathWeight weight (shortestFrom m v weight steps u) ≤ pathWeight weight path := by
  induction steps generalizing u with
  | zero => simp [shortestFrom, pathsFrom]
  | succ steps ih =>
    have next {e} (out : e ∈ outEdges m v u) :=
      ih (mem_outEdges.mp out).2.2 (by rw [layer_head out]; omega)
    obtain ⟨_, some⟩ := List.exists_mem_of_ne_nil _ (pathsFrom_ne_nil hv fits room)
    obtain ⟨_, someEdge, _⟩ := mem_pathsFrom_succ.mp some
    have ⟨member, least⟩ := lightest_is_lightest weight
      ((outEdges m v u).map fun e => e :: shortestFrom m v weight steps e.head)
      (List.ne_nil_of_mem (List.mem_map_of_mem someEdge))
    constructor
    · obtain ⟨e, out, chosen⟩ := List.mem_map.mp member
      exact mem_pathsFrom_succ.mpr ⟨e, out, _, (next out).1, chosen⟩
    · intro path h
      obtain ⟨e, out, rest, later, rfl⟩ := mem_pathsFrom_succ.mp h
      exact le_trans (least _ (List.mem_map_of_mem out))
        (add_le_add (le_refl _) ((next out).2 rest later))

/-- One path is no heavier than another exactly when its strategy earns no less. -/
theorem lighter_iff_earns_more (hm : m.Valid) {other : Bid} (h : IsStrategy m v bid)
    (h' : IsStrategy m v other) (history : List (List Nat)) :
    pathWeight (hindsightWeight m v history) (pathOf m bid) ≤
        pathWeight (hindsightWeight m v history) (pathOf m other) ↔
      ∑ competing ∈ history, utility m v other competing ≤
        ∑ competing ∈ history, utility m v bid competing := by
  have scale : 0 < 1 + m.alpha := by have := hm.alpha_nonneg; grind
  rw [pathWeight_hindsight hm h, pathWeight_hindsight hm h', div_le_iff scale,
    div_mul_cancel _ scale]
  grind

theorem bestBid_is_best (hm : m.Valid) (hv : ValidValues m v) (history : List (List Nat)) :
    IsStrategy m v (bestBid m v history) ∧ ∀ bid, IsStrategy m v bid →
      ∑ competing ∈ history, utility m v bid competing ≤
        ∑ competing ∈ history, utility m v (bestBid m v history) competing := by
  have ⟨member, least⟩ := shortestFrom_is_shortest hv (hindsightWeight m v history) source_fits
    (Nat.le_of_eq (Nat.zero_add _))
  obtain ⟨best, strategy, shortest⟩ := mem_paths.mp member
  rw [← shortest] at least
  rw [bestBid, ← shortest, bidOf_pathOf]
  exact ⟨strategy, fun bid h =>
    (lighter_iff_earns_more hm strategy h history).mp (least _ (mem_paths.mpr ⟨bid, h, rfl⟩))⟩

/-! ## Size -/

theorem length_flatMap_le {α β : Type} {l : List α} {f : α → List β} {most : Nat}
    (h : ∀ x ∈ l, (f x).length ≤ most) : (l.flatMap f).length ≤ l.length * most := by
  induction l with
  | nil => simp
  | cons x l ih =>
    rw [List.forall_mem_cons] at h
    have := ih h.2
    rw [List.flatMap_cons, List.length_append, List.length_cons, Nat.succ_mul]
    omega

theorem bounds_of_mem_nodes {layer : Nat} (h : u ∈ nodes m v layer) :
    u.bid ≤ m.top ∧ u.total ≤ layer * m.top := by
  induction layer generalizing u with
  | zero => rw [List.mem_singleton.mp h]; exact ⟨Nat.le_refl _, Nat.zero_le _⟩
  | succ layer ih =>
    obtain ⟨e, ⟨w, hw, out⟩, rfl⟩ := mem_nodes_succ.mp h
    obtain ⟨rfl, lower, _⟩ := mem_outEdges.mp out
    have := ih hw
    simp only [Edge.head, Nat.succ_mul]
    omega

/-- A node is fixed by its layer, one of n+1 bids, and one of at most M(n+1) totals. -/
theorem length_nodes_le (hm : m.Valid) {layer : Nat} (inside : layer ≤ m.demand) :
    (nodes m v layer).length ≤ (m.top + 1) * (m.demand * (m.top + 1)) := by
  let grid := (List.range (m.top + 1)).flatMap fun b =>
    (List.range (m.demand * (m.top + 1))).map (Node.mk layer b)
  refine Nat.le_trans ((nodup_nodes layer).length_le_of_subset (l₂ := grid) fun u h => ?_) ?_
  · have := bounds_of_mem_nodes h
    have := Nat.mul_le_mul_right m.top inside
    have := hm.demand_pos
    refine List.mem_flatMap.mpr ⟨u.bid, List.mem_range.mpr (by omega), List.mem_map.mpr
      ⟨u.total, List.mem_range.mpr (by rw [Nat.mul_succ]; omega), layer_of_mem_nodes h ▸ rfl⟩⟩
  · exact Nat.le_trans (length_flatMap_le (most := m.demand * (m.top + 1)) (by simp)) (by simp)

theorem edgeCount_le (hm : m.Valid) : edgeCount m v ≤ 2 * m.demand ^ 2 * (m.top + 1) ^ 3 := by
  have perLayer (layer : Nat) (h : layer ∈ List.range m.demand) :
      ((nodes m v layer).flatMap (outEdges m v)).length ≤
        (m.top + 1) * (m.demand * (m.top + 1)) * (m.top + 1) := by
    refine Nat.le_trans (length_flatMap_le (most := m.top + 1) fun u hu => ?_)
      (Nat.mul_le_mul_right _ (length_nodes_le hm (Nat.le_of_lt (List.mem_range.mp h))))
    exact Nat.le_trans (List.length_filter_le _ _) (by simpa using (bounds_of_mem_nodes hu).1)
  have last := Nat.le_trans (length_nodes_le (v := v) hm (Nat.le_refl _))
    (Nat.le_mul_of_pos_right _ (Nat.mul_pos hm.demand_pos (Nat.add_one_pos m.top)))
  refine Nat.le_trans (Nat.add_le_add (length_flatMap_le perLayer) last) (Nat.le_of_eq ?_)
  rw [List.length_range]
  clear perLayer last; grind

end Paybid
