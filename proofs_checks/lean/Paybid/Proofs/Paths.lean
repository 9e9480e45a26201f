import Paybid.Model.Dag
import Paybid.Proofs.Strategies
/-! # The paths are the strategies, and every edge lies on one -/
namespace Paybid
open Lean.Grind

variable {R : Type} {m : Market R} {v : Values R} {bid : Bid} {u : Node} {e : Edge}

/-- The edge that a bid takes for unit `j`, on its way from `u`. -/
def edgeAt (u : Node) (bid : Bid) (j : Nat) : Edge :=
  ⟨⟨u.layer + j, (u.bid :: bid).getD j 0, u.total + (bid.take j).sum⟩, bid.getD j 0⟩

theorem pathFrom_eq_map (u : Node) (bid : Bid) :
    pathFrom u bid = (List.range bid.length).map (edgeAt u bid) := by
  induction bid generalizing u with
  | nil => rfl
  | cons b rest ih =>
    rw [pathFrom, ih, List.length_cons, List.range_succ_eq_map, List.map_cons, List.map_map]
    congr 1
    exact List.map_congr_left fun j _ => by simp [edgeAt, Edge.head]; omega

theorem head_edgeAt (j : Nat) : (edgeAt u bid j).head = (edgeAt u bid (j + 1)).tail := by
  simp only [edgeAt, Edge.head, sum_take_succ, List.getD_cons_succ, Nat.add_assoc]

@[simp] theorem unit_edgeAt (j : Nat) : (edgeAt (source m) bid j).unit = j := Nat.zero_add j

@[simp] theorem bid_edgeAt (j : Nat) : (edgeAt u bid j).bid = bid.getD j 0 := rfl

theorem mem_pathOf : e ∈ pathOf m bid ↔ ∃ j, j < bid.length ∧ edgeAt (source m) bid j = e := by
  simp only [pathOf, pathFrom_eq_map, List.mem_map, List.mem_range]

/-- An edge of a bid's path carries that bid's entry for its unit. -/
theorem unit_and_bid_of_mem_pathOf (h : e ∈ pathOf m bid) :
    e.unit < bid.length ∧ bid.getD e.unit 0 = e.bid := by
  obtain ⟨j, hj, rfl⟩ := mem_pathOf.mp h
  rw [unit_edgeAt]
  exact ⟨hj, rfl⟩

@[simp] theorem length_pathOf : (pathOf m bid).length = bid.length := by
  simp [pathOf, pathFrom_eq_map]

theorem nodup_pathOf : (pathOf m bid).Nodup := by
  rw [pathOf, pathFrom_eq_map]
  exact List.nodup_range.map _ fun i j differ same =>
    differ (by simpa using congrArg Edge.unit same)

@[simp] theorem bidOf_pathFrom (u : Node) (bid : Bid) : bidOf (pathFrom u bid) = bid := by
  induction bid generalizing u with
  | nil => rfl
  | cons b rest ih => exact congrArg (b :: ·) (ih _)

@[simp] theorem bidOf_pathOf : bidOf (pathOf m bid) = bid := bidOf_pathFrom _ _

theorem nodup_eraseDups {α : Type} [DecidableEq α] : (l : List α) → l.eraseDups.Nodup
  | [] => by simp
  | a :: l => by
    have : (l.filter (!· == a)).length < l.length + 1 :=
      Nat.lt_succ_of_le (List.length_filter_le _ _)
    rw [List.eraseDups_cons, List.nodup_cons]
    exact ⟨by simp, nodup_eraseDups _⟩
termination_by l => l.length

variable [OrderedField R]

/-- A sum along a bid's path is a sum over its units. -/
theorem sum_pathOf (f : Nat → Nat → R) :
    ∑ e ∈ pathOf m bid, f e.unit e.bid = ∑ j < bid.length, f j (bid.getD j 0) := by
  simp only [pathOf, pathFrom_eq_map, sum_map, unit_edgeAt, bid_edgeAt]

/-- Eq. (4). -/
abbrev Node.Fits (m : Market R) (v : Values R) (u : Node) : Prop :=
  price m u.total ≤ worth v u.layer

theorem mem_outEdges : e ∈ outEdges m v u ↔ e.tail = u ∧ e.bid ≤ u.bid ∧ e.head.Fits m v := by
  simp only [outEdges, List.mem_filter, List.mem_map, List.mem_range, decide_eq_true_eq]
  constructor
  · rintro ⟨⟨b, hb, rfl⟩, fits⟩
    exact ⟨rfl, Nat.le_of_lt_succ hb, fits⟩
  · rintro ⟨rfl, hb, fits⟩
    exact ⟨⟨e.bid, Nat.lt_succ_of_le hb, rfl⟩, fits⟩

theorem layer_head (h : e ∈ outEdges m v u) : e.head.layer = u.layer + 1 :=
  (mem_outEdges.mp h).1 ▸ rfl

theorem mem_pathsFrom_succ {steps : Nat} {path : Path} :
    path ∈ pathsFrom m v (steps + 1) u ↔
      ∃ e ∈ outEdges m v u, ∃ rest ∈ pathsFrom m v steps e.head, e :: rest = path := by
  simp only [pathsFrom, List.mem_flatMap, List.mem_map]

theorem pathsFrom_eq (steps : Nat) (u : Node) :
    pathsFrom m v steps u =
      ((bidVectors u.bid steps).filter fun bid => (pathFrom u bid).all (·.head.Fits m v)).map
        (pathFrom u) := by
  induction steps generalizing u with
  | zero => rfl
  | succ steps ih =>
    rw [pathsFrom, bidVectors, outEdges]
    induction List.range (u.bid + 1) with
    | nil => rfl
    | cons b others rest =>
      rw [List.flatMap_cons, List.filter_append, List.map_append, ← rest]
      by_cases fits : (Edge.head ⟨u, b⟩).Fits m v <;>
        simp [fits, ih, List.filter_map, Function.comp_def, pathFrom] <;> rfl

theorem fits_head_edgeAt (j : Nat) :
    (edgeAt (source m) bid j).head.Fits m v ↔ cost m bid (j + 1) ≤ worth v (j + 1) := by
  rw [head_edgeAt]
  simp only [Node.Fits, edgeAt, source, Nat.zero_add, cost]

/-- The paths are the strategies' paths, even in the same order. -/
theorem paths_eq : paths m v = (strategies m v).map (pathOf m) := by
  rw [paths, pathsFrom_eq]
  refine congrArg _ (List.filter_congr fun bid hb => Bool.eq_iff_iff.mpr ?_)
  simp only [pathFrom_eq_map, (mem_bidVectors.mp hb).1, List.all_eq_true, List.forall_mem_map,
    List.mem_range, decide_eq_true_eq, fits_head_edgeAt]
  rfl

theorem mem_paths {path : Path} :
    path ∈ paths m v ↔ ∃ bid, IsStrategy m v bid ∧ pathOf m bid = path := by
  simp only [paths_eq, List.mem_map, mem_strategies]

theorem bidOf_isStrategy {path : Path} (h : path ∈ paths m v) :
    IsStrategy m v (bidOf path) ∧ pathOf m (bidOf path) = path := by
  obtain ⟨bid, strategy, rfl⟩ := mem_paths.mp h
  rw [bidOf_pathOf]
  exact ⟨strategy, rfl⟩

/-- No node is a dead end: a bid of 0 always fits. -/
theorem pathsFrom_ne_nil (hv : ValidValues m v) {steps : Nat} (fits : u.Fits m v)
    (room : u.layer + steps ≤ m.demand) : pathsFrom m v steps u ≠ [] := by
  induction steps generalizing u with
  | zero => simp [pathsFrom]
  | succ steps ih =>
    have next : (Edge.head ⟨u, 0⟩).Fits m v := by
      have := hv.nonneg u.layer (by omega)
      show price m u.total ≤ worth v (u.layer + 1)
      rw [worth_succ]
      clear ih; grind
    obtain ⟨rest, h⟩ := List.exists_mem_of_ne_nil _ (ih next (by simp only [Edge.head]; omega))
    exact List.ne_nil_of_mem <| mem_pathsFrom_succ.mpr
      ⟨⟨u, 0⟩, mem_outEdges.mpr ⟨rfl, Nat.zero_le _, next⟩, rest, h, rfl⟩

theorem source_fits : (source m).Fits m v := le_of_eq price_zero

/-! ## The edges that the source reaches -/

theorem mem_nodes_succ {layer : Nat} :
    u ∈ nodes m v (layer + 1) ↔ ∃ e, (∃ w ∈ nodes m v layer, e ∈ outEdges m v w) ∧ e.head = u := by
  simp only [nodes, List.mem_eraseDups, List.mem_map, List.mem_flatMap]

theorem mem_edges_iff_layer :
    e ∈ edges m v ↔ ∃ layer, layer < m.demand ∧ ∃ u ∈ nodes m v layer, e ∈ outEdges m v u := by
  simp only [edges, List.mem_flatMap, List.mem_range]

theorem layer_of_mem_nodes {layer : Nat} (h : u ∈ nodes m v layer) : u.layer = layer := by
  induction layer generalizing u with
  | zero => rw [List.mem_singleton.mp h]; rfl
  | succ layer ih =>
    obtain ⟨e, ⟨w, hw, he⟩, rfl⟩ := mem_nodes_succ.mp h
    rw [layer_head he, ih hw]

theorem fits_of_mem_nodes {layer : Nat} (h : u ∈ nodes m v layer) : u.Fits m v := by
  cases layer with
  | zero => exact List.mem_singleton.mp h ▸ source_fits
  | succ layer =>
    obtain ⟨e, ⟨_, _, out⟩, rfl⟩ := mem_nodes_succ.mp h
    exact (mem_outEdges.mp out).2.2

/-- A path from a reached node is the end of a path from the source. -/
theorem exists_path_through {layer steps : Nat} {rest : Path} (h : u ∈ nodes m v layer)
    (hr : rest ∈ pathsFrom m v steps u) :
    ∃ path ∈ pathsFrom m v (layer + steps) (source m), rest ⊆ path := by
  induction layer generalizing u steps rest with
  | zero => exact ⟨rest, by rwa [Nat.zero_add, ← List.mem_singleton.mp h], fun _ h => h⟩
  | succ layer ih =>
    obtain ⟨e, ⟨w, hw, he⟩, rfl⟩ := mem_nodes_succ.mp h
    obtain ⟨path, hp, within⟩ := ih hw (mem_pathsFrom_succ.mpr ⟨e, he, rest, hr, rfl⟩)
    exact ⟨path, by rwa [Nat.add_right_comm], List.subset_of_cons_subset within⟩

theorem mem_edges_of_mem_pathOf (h : IsStrategy m v bid) (he : e ∈ pathOf m bid) :
    e ∈ edges m v := by
  have along (steps : Nat) : ∀ layer, ∀ u ∈ nodes m v layer, layer + steps ≤ m.demand →
      ∀ path ∈ pathsFrom m v steps u, e ∈ path → e ∈ edges m v := by
    induction steps with
    | zero => simp [pathsFrom]
    | succ steps ih =>
      intro layer u hu room path hp he
      obtain ⟨first, out, rest, hr, rfl⟩ := mem_pathsFrom_succ.mp hp
      rcases List.mem_cons.mp he with rfl | later
      · exact mem_edges_iff_layer.mpr ⟨layer, by omega, u, hu, out⟩
      · exact ih _ _ (mem_nodes_succ.mpr ⟨first, ⟨u, hu, out⟩, rfl⟩) (by omega) rest hr later
  exact along m.demand 0 _ (List.mem_singleton_self _) (by omega) _ (mem_paths.mpr ⟨bid, h, rfl⟩) he

/-- The DAG's edges are those of the strategies' paths. -/
theorem mem_edges (hv : ValidValues m v) :
    e ∈ edges m v ↔ ∃ bid, IsStrategy m v bid ∧ e ∈ pathOf m bid := by
  refine ⟨fun h => ?_, fun ⟨_, h, he⟩ => mem_edges_of_mem_pathOf h he⟩
  obtain ⟨layer, inside, u, hu, out⟩ := mem_edges_iff_layer.mp h
  obtain ⟨rest, hr⟩ := List.exists_mem_of_ne_nil _ <|
    pathsFrom_ne_nil (steps := m.demand - layer - 1) hv (mem_outEdges.mp out).2.2
      (by rw [layer_head out, layer_of_mem_nodes hu]; omega)
  obtain ⟨path, hp, within⟩ :=
    exists_path_through hu (mem_pathsFrom_succ.mpr ⟨e, out, rest, hr, rfl⟩)
  rw [show layer + (m.demand - layer - 1 + 1) = m.demand by omega] at hp
  obtain ⟨bid, hb, rfl⟩ := mem_paths.mp hp
  exact ⟨bid, hb, within List.mem_cons_self⟩

theorem IsStrategy.edge_bounds (h : IsStrategy m v bid) (he : e ∈ pathOf m bid) :
    e.unit < m.demand ∧ e.bid ≤ m.top :=
  have ⟨inside, entry⟩ := unit_and_bid_of_mem_pathOf he
  ⟨h.length_eq ▸ inside, entry ▸ h.getD_le_top _⟩

theorem bounds_of_mem_edges (hv : ValidValues m v) (he : e ∈ edges m v) :
    e.unit < m.demand ∧ e.bid ≤ m.top :=
  have ⟨_, h, on⟩ := (mem_edges hv).mp he
  h.edge_bounds on

theorem nodup_nodes (layer : Nat) : (nodes m v layer).Nodup := by
  cases layer with
  | zero => simp [nodes]
  | succ layer => exact nodup_eraseDups _

theorem nodup_edges : (edges m v).Nodup := by
  have tail {e u} (h : e ∈ outEdges m v u) := (mem_outEdges.mp h).1
  refine List.pairwise_flatMap.mpr
    ⟨fun layer _ => List.pairwise_flatMap.mpr ⟨fun u _ => ?_, ?_⟩, ?_⟩
  · exact (List.nodup_range.map _ (by simp)).filter _
  · exact (nodup_nodes layer).imp fun differ e he f hf same =>
      differ (by rw [← tail he, ← tail hf, same])
  · refine List.nodup_range.imp fun differ e he f hf same => differ ?_
    obtain ⟨u, hu, he⟩ := List.mem_flatMap.mp he
    obtain ⟨w, hw, hf⟩ := List.mem_flatMap.mp hf
    rw [← layer_of_mem_nodes hu, ← layer_of_mem_nodes hw, ← tail he, ← tail hf, same]

/-! ## The super DAG contains every context's DAG -/

theorem outEdges_subset_super (hv : ValidValues m v) (inside : u.layer < m.demand) :
    outEdges m v u ⊆ outEdges m (fun _ => 1) u := fun _ h =>
  have ⟨tail, lower, fits⟩ := mem_outEdges.mp h
  mem_outEdges.mpr ⟨tail, lower, le_trans fits (worth_le_worth_ones hv (layer_head h ▸ inside))⟩

theorem nodes_subset_super (hv : ValidValues m v) {layer : Nat} (inside : layer ≤ m.demand) :
    nodes m v layer ⊆ nodes m (fun _ => 1) layer := by
  induction layer with
  | zero => exact fun _ h => h
  | succ layer ih =>
    intro u h
    obtain ⟨e, ⟨w, hw, he⟩, rfl⟩ := mem_nodes_succ.mp h
    exact mem_nodes_succ.mpr ⟨e, ⟨w, ih (by omega) hw,
      outEdges_subset_super hv (layer_of_mem_nodes hw ▸ inside) he⟩, rfl⟩

theorem edges_subset_super (hv : ValidValues m v) : edges m v ⊆ edges m fun _ => 1 := fun _ h =>
  have ⟨layer, inside, u, hu, he⟩ := mem_edges_iff_layer.mp h
  mem_edges_iff_layer.mpr ⟨layer, inside, u, nodes_subset_super hv (Nat.le_of_lt inside) hu,
    outEdges_subset_super hv (layer_of_mem_nodes hu ▸ inside) he⟩

theorem edgeCount_le_super (hv : ValidValues m v) : edgeCount m v ≤ superEdgeCount m :=
  Nat.add_le_add (nodup_edges.length_le_of_subset (edges_subset_super hv))
    ((nodup_nodes _).length_le_of_subset (nodes_subset_super hv (Nat.le_refl _)))

/-! ## The path cover -/

theorem length_pathCover : (pathCover m v).length = edgeCount m v := by
  simp [pathCover, edgeCount]

theorem isStrategy_of_mem_pathCover (hv : ValidValues m v) (h : bid ∈ pathCover m v) :
    IsStrategy m v bid := by
  have first (p : Bid → Bool) : IsStrategy m v (((strategies m v).find? p).getD (zeroBid m)) := by
    cases found : (strategies m v).find? p with
    | none => exact zeroBid_isStrategy hv
    | some bid => exact mem_strategies.mp (List.mem_of_find?_eq_some found)
  simp only [pathCover, List.mem_append, List.mem_map] at h
  rcases h with ⟨_, _, rfl⟩ | ⟨_, _, rfl⟩ <;> exact first _

theorem pathCover_covers (hv : ValidValues m v) (he : e ∈ edges m v) :
    ∃ bid ∈ pathCover m v, e ∈ pathOf m bid := by
  refine ⟨_, List.mem_append_left _ (List.mem_map_of_mem he), ?_⟩
  obtain ⟨bid, hb, on⟩ := (mem_edges hv).mp he
  dsimp only
  cases found : (strategies m v).find? _ with
  | none =>
    exact absurd (by simpa using on) (List.find?_eq_none.mp found bid (mem_strategies.mpr hb))
  | some first => simpa using List.find?_some found

theorem pathCover_ne_nil (hm : m.Valid) (hv : ValidValues m v) : pathCover m v ≠ [] := by
  have zero := zeroBid_isStrategy hv
  have first := mem_pathOf (m := m).mpr ⟨0, zero.length_eq ▸ hm.demand_pos, rfl⟩
  obtain ⟨_, h, _⟩ := pathCover_covers hv (mem_edges_of_mem_pathOf zero first)
  exact List.ne_nil_of_mem h

end Paybid
