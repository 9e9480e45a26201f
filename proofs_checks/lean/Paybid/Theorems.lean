import Paybid.Evidence
import Paybid.Example
import Paybid.Proofs.Estimates
import Paybid.Proofs.Pushing
import Paybid.Proofs.ShortestPath
/-!
# The final theorems

To trust these, read them and the definitions in `Operations.lean` and `Model/`. Lean checks the
rest. `R` is any ordered field with the three laws of `Numbers`, such as the reals. Where `t` counts
the rounds already played, the paper's round is `t + 1`. The `example` after a theorem meets its
hypotheses.
-/
namespace Paybid

variable {R : Type} [Numbers R]

/-! ## The auction and its DAG -/

/-- Sorting the order book gives a bid exactly the units whose thresholds it reaches, so its utility
is the sum in Eq. (3). -/
@[evidence proved "eq-3"]
theorem order_book_is_unit_by_unit {m : Market R} (hm : m.Valid) (v : Values R) {bid : Bid}
    (sorted : bid.Pairwise (· ≥ ·)) (length : bid.length = m.demand) (competing : List Nat) :
    (∀ j < m.demand, j < allocation m bid competing ↔ wins m competing j (bid.getD j 0)) ∧
    utility m v bid competing = utilityByUnit m v bid competing :=
  ⟨fun _ => lt_allocation_iff_wins hm sorted length, utility_eq_utilityByUnit hm sorted length⟩

example := order_book_is_unit_by_unit Example.market_valid (Example.high R) (bid := [2, 1])
  (by decide) rfl [2, 1, 0]

/-- Paths and strategies match one to one, a path's weight is affine in its strategy's utility, and
the shortest path, in a DAG of at most 2M²(n+1)³ edges, is a best bid in hindsight. -/
@[evidence proved "theorem-3.1"]
theorem best_bid_is_a_shortest_path {m : Market R} (hm : m.Valid) {v : Values R}
    (hv : ValidValues m v) (history : List (List Nat)) :
    let earned (bid : Bid) := ∑ competing ∈ history, utility m v bid competing
    -- The bijection.
    (∀ bid, IsStrategy m v bid → pathOf m bid ∈ paths m v ∧ bidOf (pathOf m bid) = bid) ∧
    (∀ path ∈ paths m v, IsStrategy m v (bidOf path) ∧ pathOf m (bidOf path) = path) ∧
    -- The path weight.
    (∀ bid, IsStrategy m v bid → pathWeight (hindsightWeight m v history) (pathOf m bid) =
      (m.demand * history.length - earned bid) / (1 + m.alpha)) ∧
    -- The shortest path.
    IsStrategy m v (bestBid m v history) ∧
    (∀ bid, IsStrategy m v bid → earned bid ≤ earned (bestBid m v history)) ∧
    edgeCount m v ≤ 2 * m.demand ^ 2 * (m.top + 1) ^ 3 :=
  ⟨fun bid h => ⟨mem_paths.mpr ⟨bid, h, rfl⟩, bidOf_pathOf⟩, fun _ => bidOf_isStrategy,
    fun _ h => pathWeight_hindsight hm h history, (bestBid_is_best hm hv history).1,
    (bestBid_is_best hm hv history).2, edgeCount_le hm⟩

example := best_bid_is_a_shortest_path (R := R) Example.market_valid Example.high_valid [[2, 1], []]

/-! ## Hedge, edge by edge -/

/-- A node's Γ is the sum, over the paths from it to the sink, of the product of their factors. -/
@[evidence proved "claim-2"]
theorem gamma_is_a_sum_over_paths (m : Market R) (v : Values R) (factor : Edge → R) (steps : Nat)
    (u : Node) : pathSum m v factor steps u = ∑ path ∈ pathsFrom m v steps u, ∏ e ∈ path, factor e :=
  pathSum_eq_sum_over_paths factor steps u

example := gamma_is_a_sum_over_paths (Example.market R) (Example.high R) (fun _ => 1) 2 ⟨0, 2, 0⟩

/-- After Eq. (9), the chances of the edges out of each node add up to 1. -/
@[evidence proved "eq-9"]
theorem pushed_chances_add_up_to_one {m : Market R} {v : Values R} (hv : ValidValues m v)
    (rate : Nat → R) (loss : Nat → Edge → R) (t : Nat) {layer : Nat} (inside : layer < m.demand) :
    ∀ u ∈ nodes m v layer, ∑ e ∈ outEdges m v u, pushedChances m v rate loss (t + 1) e = 1 :=
  fun _ h => pushedChances_succ (m := m) loss t ▸
    sum_push hv (fits_of_mem_nodes h) (layer_of_mem_nodes h ▸ inside)

example (rate loss) := pushed_chances_add_up_to_one (R := R) Example.high_valid rate loss 5
  (layer := 1) (Nat.lt_succ_self 1)

/-- For any losses and any positive rates, a walk by the chances of Eqs. (8) and (9) gives each
strategy the chance that Hedge gives it. -/
@[evidence proved "lemma-c.1"]
theorem weight_pushing_is_hedge {m : Market R} {v : Values R} (hv : ValidValues m v)
    {rate : Nat → R} (positive : ∀ t, 0 < rate (t + 1)) (loss : Nat → Edge → R) (t : Nat) :
    walk m v (pushedChances m v rate loss (t + 1)) =
      hedge (strategies m v) (rate (t + 1)) fun bid =>
        ∑ s < t, pathWeight (loss (s + 1)) (pathOf m bid) :=
  walk_pushedChances hv positive loss t

example (loss) := weight_pushing_is_hedge (R := R) Example.high_valid
  (fun t => Example.rate_pos (limit := none) (t + 1)) loss 5

/-- In every round and context, Algorithms 5 and 1 both bid as the learner `full` does, and the
coefficients are needed only on the super DAG's at most 2M²(n+1)³ edges. -/
@[evidence proved "theorem-d.1"]
theorem shared_coefficients_are_hedge {g : Game R} (hm : g.market.Valid)
    (hc : ValidContexts g.market g.contexts) (unlimited : g.budget = none)
    (positive : ∀ t, 0 < g.rate (t + 1)) {v : Values R} (hv : ValidValues g.market v) (t : Nat) :
    let m := g.market
    let algorithm5 := walk m v (sharedChances m v g.rate g.competing (t + 1))
    let algorithm1 := walk m v (pushedChances m v g.rate (fun s => edgeLoss m v (g.competing s)) (t + 1))
    algorithm5 = algorithm1 ∧
    (∀ p ∈ states g (full g.toSetting) t, play g.toSetting (full g.toSetting) p.1 v = algorithm5) ∧
    edges m v ⊆ edges m (fun _ => 1) ∧ superEdgeCount m ≤ 2 * m.demand ^ 2 * (m.top + 1) ^ 3 :=
  have shared := walk_sharedChances hv positive g.competing t
  ⟨shared.trans (walk_pushedChances hv positive (fun s => edgeLoss _ v (g.competing s)) t).symm,
    fun _ h => (full_plays_hedge hc unlimited h).trans shared.symm, edges_subset_super hv,
    edgeCount_le hm⟩

example := shared_coefficients_are_hedge (g := Example.game R none) Example.market_valid
  Example.contexts_valid rfl (fun _ => Example.rate_pos _) Example.high_valid 5

/-! ## The estimates

These hold after any run, for as long as a budget lasts. Without one, `loss` and `gain` are
Eqs. (10) and (13). -/

/-- With known contexts an edge's chance q is positive, and the estimate (11) is never negative, has
the true loss as its mean, and has a mean square of at most 1/q. -/
@[evidence proved "lemma-c.2"]
theorem known_estimate_is_unbiased {g : Game R} (hm : g.market.Valid)
    (hc : ValidContexts g.market g.contexts) {run : List (Round R)} {s : State R}
    (reached : Reaches g.toSetting (banditKnown g.toSetting g.contexts) run s)
    (left : active g.toSetting s) {v : Values R} {p : R} (context : (v, p) ∈ g.contexts) {e : Edge}
    (he : e ∈ edges g.market v) :
    let learner := banditKnown g.toSetting g.contexts
    let estimate (round : Round R) := learner.charge s round v e
    let q := overallEdgeChance g.toSetting g.contexts s e
    let won := wins g.market (g.competing (s.rounds + 1)) e.unit e.bid
    0 < q ∧ (∀ round, 0 ≤ estimate round) ∧
    expect (comingRound g learner s) estimate = loss g.toSetting s v e won ∧
    expect (comingRound g learner s) (fun round => estimate round * estimate round) ≤ 1 / q :=
  ⟨overallEdgeChance_pos (p := (v, p)) hc context he,
    known_estimate_nonneg (v := v) hm hc reached.dual_bounds (hc.values (v, p) context) he,
    known_estimate_mean (p := (v, p)) hm hc left context he,
    known_estimate_square (p := (v, p)) hm hc left reached.dual_bounds context he⟩

example := known_estimate_is_unbiased (g := Example.game R none) Example.market_valid
  Example.contexts_valid .start rfl Example.high_mem Example.first_edge_mem

/-- The mean of the estimate (14) is the true gain times the chance that the drawn context has the
edge, and both the estimate and its mean square are at most Ē/δ. -/
@[evidence proved "lemma-c.3-corrected"]
theorem printed_estimate_is_scaled_by_availability {g : Game R} (hm : g.market.Valid)
    (hc : ValidContexts g.market g.contexts) {delta : R} (hdelta : 0 < delta ∧ delta ≤ 1)
    {run : List (Round R)} {s : State R}
    (reached : Reaches g.toSetting (banditUnknownPrinted g.toSetting delta) run s)
    (left : active g.toSetting s) {v : Values R} (hv : ValidValues g.market v) {e : Edge}
    (he : e ∈ edges g.market v) :
    let rounds := comingRound g (banditUnknownPrinted g.toSetting delta) s
    let estimate (round : Round R) := printedEstimate g.toSetting delta s round v e
    let won := wins g.market (g.competing (s.rounds + 1)) e.unit e.bid
    let most := (superEdgeCount g.market : R) / delta
    expect rounds estimate = gain g.toSetting s v e won * chance g.contexts (e ∈ edges g.market ·) ∧
    (∀ p ∈ rounds, 0 ≤ estimate p.1 ∧ estimate p.1 ≤ most) ∧
    expect rounds (fun round => estimate round * estimate round) ≤ most :=
  ⟨printed_estimate_mean hm hc hdelta left,
    fun _ h =>
      have ⟨drawn, played⟩ := valid_of_mem_comingRound hc
        (printed_playsStrategies hm (le_of_lt hdelta.1) hdelta.2) h
      printed_estimate_bounds hm hdelta reached.dual_bounds hv he drawn played,
    printed_estimate_square hm hc hdelta left reached.dual_bounds hv he⟩

example := printed_estimate_is_scaled_by_availability (g := Example.game R none)
  Example.market_valid Example.contexts_valid Example.half_bounds .start rfl Example.high_valid
  Example.first_edge_mem

end Paybid
