import Paybid.Evidence
import Paybid.Example
import Paybid.Proofs.Estimates
import Paybid.Proofs.FullInformation
import Paybid.Proofs.KnownContexts
import Paybid.Proofs.Pacing
import Paybid.Proofs.Policies
import Paybid.Proofs.Pushing
import Paybid.Proofs.Repair.Tuned
import Paybid.Proofs.ShortestPath
import Paybid.Proofs.Trap.Tuned
import Paybid.Proofs.Tuning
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
@[evidence proved "theorem-3.1" "bijection" "path-weight"]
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
@[evidence proved "claim-2" "claim-6" "eq-51"]
theorem gamma_is_a_sum_over_paths (m : Market R) (v : Values R) (factor : Edge → R) (steps : Nat)
    (u : Node) :
    pathSum m v factor steps u = ∑ path ∈ pathsFrom m v steps u, ∏ e ∈ path, factor e :=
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
@[evidence proved "theorem-d.1" "algorithm-1" "algorithm-5"]
theorem shared_coefficients_are_hedge {g : Game R} (hm : g.market.Valid)
    (hc : ValidContexts g.market g.contexts) (unlimited : g.budget = none)
    (positive : ∀ t, 0 < g.rate (t + 1)) {v : Values R} (hv : ValidValues g.market v) (t : Nat) :
    let m := g.market
    let algorithm5 := walk m v (sharedChances m v g.rate g.competing (t + 1))
    let losses (s : Nat) := edgeLoss m v (g.competing s)
    let algorithm1 := walk m v (pushedChances m v g.rate losses (t + 1))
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

/-- With known contexts a reachable edge's chance q is positive, and the estimate (11) is never
negative, has the true loss as its mean, and has a mean square of at most 1/q. -/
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

/-- The mean of the estimate (11) is the true loss. That of (14) is the true gain times the chance
that the drawn context has the edge. -/
@[evidence proved "unbiasedness"]
theorem estimates_have_their_means {g : Game R} (hm : g.market.Valid)
    (hc : ValidContexts g.market g.contexts) {delta : R} (hdelta : 0 < delta ∧ delta ≤ 1)
    {s : State R} (left : active g.toSetting s) {v : Values R} {p : R}
    (context : (v, p) ∈ g.contexts) {e : Edge} (he : e ∈ edges g.market v) :
    let c := g.toSetting; let known := banditKnown c g.contexts
    let won := wins g.market (g.competing (s.rounds + 1)) e.unit e.bid
    expect (comingRound g known s) (known.charge s · v e) = loss c s v e won ∧
    expect (comingRound g (banditUnknownPrinted c delta) s) (printedEstimate c delta s · v e) =
      gain c s v e won * chance g.contexts (e ∈ edges g.market ·) :=
  ⟨known_estimate_mean (p := (v, p)) hm hc left context he, printed_estimate_mean hm hc hdelta left⟩

example (s) := estimates_have_their_means (g := Example.game R none) Example.market_valid
  Example.contexts_valid Example.half_bounds (s := s) rfl Example.high_mem Example.first_edge_mem

-- A `Round` holds the competing bids, but no bandit learner reads them.
example (c : Setting R) (contexts delta s competing) (round : Round R) :
    ∀ learner ∈ [banditKnown c contexts, banditUnknownPrinted c delta, banditUnknown c delta],
      learner.charge s { round with competing } = learner.charge s round := by
  simp only [List.mem_cons, List.not_mem_nil, or_false]
  rintro _ (rfl | rfl | rfl) <;> rfl

/-! ## The budget -/

/-- Under Algorithm 2, no run of any of the four learners pays more than ρ·M·T, whatever the values
and the competing bids, and however long it goes on. -/
@[evidence proved "algorithm-2" "budget-feasibility"]
theorem budget_is_kept {c : Setting R} (hm : c.market.Valid) {budget : Budget R}
    (budgeted : c.budget = some budget) (hrho : 0 ≤ budget.rho) (contexts : Dist R (Values R))
    {delta : R} (hdelta : 0 < delta ∧ delta ≤ 1) {learner : Learner R}
    (ours : learner ∈
      [full c, banditKnown c contexts, banditUnknownPrinted c delta, banditUnknown c delta])
    {run : List (Round R)} {s : State R} (reached : Reaches c learner run s) :
    ∑ round ∈ run, payment c.market round.bid round.competing ≤
      budget.rho * c.market.demand * budget.horizon := by
  refine reached.spent_eq ▸ reached.spent_le_budget ?_ budgeted hrho
  simp only [List.mem_cons, List.not_mem_nil, or_false] at ours
  rcases ours with rfl | rfl | rfl | rfl
  · exact full_playsStrategies
  · exact banditKnown_playsStrategies
  · exact printed_playsStrategies hm (le_of_lt hdelta.1) hdelta.2
  · exact Repair.playsStrategies hm hdelta

example : True :=
  have ⟨_, _, reached, _⟩ := Example.exists_run (R := R) (some (Example.budget R)) 100
  have := budget_is_kept Example.market_valid rfl (le_of_lt Example.half_bounds.1) []
    Example.half_bounds List.mem_cons_self reached
  trivial

/-! ## Regret without a budget

In each bound the rates are positive and do not rise. -/

/-- A policy is optimal exactly when it makes a best bid in hindsight in each context. -/
@[evidence proved "lemma-3.1"]
theorem best_policy_is_best_in_each_context {g : Game R} (hc : ValidContexts g.market g.contexts)
    {policy : Policy R} (valid : IsPolicy g policy) (T : Nat) :
    let earned (v : Values R) (bid : Bid) := ∑ t < T, utility g.market v bid (g.competing (t + 1))
    (∀ other, IsPolicy g other → policyUtility g other T ≤ policyUtility g policy T) ↔
      ∀ p ∈ g.contexts, ∀ bid, IsStrategy g.market p.1 bid →
        earned p.1 bid ≤ earned p.1 (policy p.1) :=
  optimal_iff_best_in_each_context hc valid

example := best_policy_is_best_in_each_context (g := Example.game R none) Example.contexts_valid
  Example.zero_isPolicy 100

/-- Hedge's potential does not fall as the rate rises. -/
@[evidence proved "claim-3"]
theorem potential_rises_with_the_rate {ι : Type} {experts : List ι} (some : experts ≠ [])
    (total : ι → R) {low high : R} (positive : 0 < low) (rises : low ≤ high) :
    let potential (η : R) := log ((∑ x ∈ experts, exp (-(η * total x))) / experts.length) / η
    potential low ≤ potential high :=
  Hedge.potential_le some positive rises total

example (total) := potential_rises_with_the_rate (R := R) (experts := [0, 1]) (by decide) total
  Example.half_bounds.1 Example.half_bounds.2

/-- For losses that are not negative, Hedge's regret is at most the log of the number of experts
over the last rate, plus each round's second moment times its rate. -/
@[evidence proved "eq-25-constants"]
theorem hedge_regret_is_bounded_by_second_moments {ι : Type} {experts : List ι} {rate : Nat → R}
    (positive : ∀ t, 0 < rate (t + 1)) (falling : ∀ t, rate (t + 2) ≤ rate (t + 1))
    {loss : Nat → ι → R} (nonneg : ∀ t, ∀ x ∈ experts, 0 ≤ loss t x) {best : ι}
    (member : best ∈ experts) {T : Nat} (rounds : 0 < T) :
    let drawn (t : Nat) := hedge experts (rate (t + 1)) fun x => ∑ s < t, loss s x
    ∑ t < T, expect (drawn t) (loss t) - ∑ t < T, loss t best ≤
      log (experts.length : R) / rate T +
        ∑ t < T, rate (t + 1) * expect (drawn t) fun x => loss t x * loss t x := by
  simp only [Hedge.expect_hedge]
  have bound := Hedge.regret_le_second_moments (T := T) ⟨positive, falling⟩
    (fun t _ => nonneg t) member
  rwa [Nat.sub_add_cancel rounds] at bound

example := hedge_regret_is_bounded_by_second_moments (R := R) (experts := [0, 1]) (best := 1)
  (fun _ => Example.rate_pos (limit := none) _) Example.rate_falls
  (fun t x _ => cast_nonneg (t * x)) (by decide) (T := 100) (by decide)

/-- With full information, regret is at most (1+α)·(L/η_T + M²·Σ η_t), and at the default rate at
most 3(1+α)·M·√(LT), both in expectation and on every run in each context. -/
@[evidence proved "theorem-3.2-constants"]
theorem full_information_has_low_regret {g : Game R} (hm : g.market.Valid)
    (hc : ValidContexts g.market g.contexts) (unlimited : g.budget = none)
    (positive : ∀ t, 0 < g.rate (t + 1)) (falling : ∀ t, g.rate (t + 2) ≤ g.rate (t + 1))
    {T : Nat} (rounds : 0 < T) :
    let m := g.market; let c := g.toSetting; let M : R := m.demand; let L := logBids m
    let rates := ∑ t < T, g.rate (t + 1)
    let onEveryRun (bound : Values R → R) :=
      ∀ (run : Nat → Round R) v best, ValidValues m v → IsStrategy m v best →
        ∑ t < T, (utility m v best (run t).competing -
          expect (play c (full c) (stateAfter c (full c) run t) v)
            (utility m v · (run t).competing))
            ≤ bound v
    let regretAtMost (bound : R) := onEveryRun (fun _ => bound) ∧
      ∀ policy, IsPolicy g policy → regret g (full c) policy T ≤ bound
    (onEveryRun fun v => (1 + m.alpha) * log ((strategies m v).length : R) / g.rate T +
      M * M * rates / (8 * (1 + m.alpha))) ∧
    regretAtMost ((1 + m.alpha) * (L / g.rate T + M * M * rates)) ∧
    -- The default rate.
    (m.tick ≤ 1 → g.rate = decaying (sqrt L / M) →
      regretAtMost ((1 + m.alpha) * (3 * M * sqrt (L * T)))) ∧
    -- The paper's own terms, for ε ≤ 1/2.
    (m.tick ≤ 1 / 2 → L ≤ 2 * M * log (1 / m.tick)) ∧
    (m.tick ≤ 1 / 2 → g.rate = decaying (sqrt (log (1 / m.tick) / M)) →
      regretAtMost ((1 + m.alpha) * (4 * M * sqrt (M * log (1 / m.tick) * T)))) := by
  intro m c M L rates onEveryRun regretAtMost
  have decreasing : Decreasing fun t => g.rate (t + 1) := ⟨positive, falling⟩
  have atMost {bound} (h : L / g.rate T + M * M * ∑ t < T, g.rate (t + 1) ≤ bound) :
      regretAtMost ((1 + m.alpha) * bound) :=
    have scaled := mul_le_mul_left h (one_add_alpha_nonneg hm)
    ⟨fun run _ _ hv best =>
        le_trans (full_run_regret_le hm unlimited decreasing hv best run rounds).2 scaled,
      fun _ valid => le_trans (full_regret_le hm hc unlimited decreasing valid rounds) scaled⟩
  exact ⟨fun run _ _ hv best => (full_run_regret_le hm unlimited decreasing hv best run rounds).1,
    atMost (le_refl _), fun fine rate => atMost (rate ▸ full_tuned_le hm fine rounds),
    logBids_le hm, fun fine rate => atMost (rate ▸ full_printed_le hm fine rounds)⟩

example :=
  (full_information_has_low_regret (g := Example.tunedGame R) Example.market_valid
    (Example.contexts_valid (limit := none)) rfl Example.tuned_rates.pos Example.tuned_rates.step
    (T := 100) (by decide)).2.2.1 Example.half_bounds.2 rfl

/-- With bandit feedback and known contexts, expected regret is at most (1+α)·(L/η_T + M·E·Σ η_t),
and at the default rate at most 3(1+α)·√(L·M·E·T), where E ≤ 2M²(n+1)³ for any number of
contexts. -/
@[evidence proved "theorem-3.3-constants"]
theorem known_contexts_have_low_regret {g : Game R} (hm : g.market.Valid)
    (hc : ValidContexts g.market g.contexts) (unlimited : g.budget = none)
    (positive : ∀ t, 0 < g.rate (t + 1)) (falling : ∀ t, g.rate (t + 2) ≤ g.rate (t + 1))
    {T : Nat} (rounds : 0 < T) {policy : Policy R} (valid : IsPolicy g policy) :
    let M : R := g.market.demand; let L := logBids g.market; let E : R := unionEdgeCount g
    let lost := regret g (banditKnown g.toSetting g.contexts) policy T
    lost ≤ (1 + g.market.alpha) * (L / g.rate T + M * E * ∑ t < T, g.rate (t + 1)) ∧
    (g.market.tick ≤ 1 → g.rate = decaying (sqrt (L / (M * E))) →
      lost ≤ (1 + g.market.alpha) * (3 * sqrt (L * (M * E) * T))) ∧
    unionEdgeCount g ≤ 2 * g.market.demand ^ 2 * (g.market.top + 1) ^ 3 :=
  have bound := known_regret_le hm hc unlimited ⟨positive, falling⟩ valid rounds
  ⟨bound, fun fine rate => le_trans bound (mul_le_mul_left (rate ▸ default_tuned_le hm fine
    (mul_pos (cast_pos hm.demand_pos) (cast_pos (unionEdgeCount_pos hm hc))) rounds)
    (one_add_alpha_nonneg hm)), Nat.le_trans (unionEdgeCount_le_super hc) (edgeCount_le hm)⟩

example := known_contexts_have_low_regret (g := Example.game R none) Example.market_valid
  Example.contexts_valid rfl (fun _ => Example.rate_pos _) Example.rate_falls (T := 100) (by decide)
  Example.zero_isPolicy

/-! ## Regret under a budget -/

/-- If its rates do not rise, gradient descent on λ has regret at most 1/(2ζ_T·ρ²) + M²/2·Σ ζ_t, and
at Algorithm 2's rates at most 1.5·M·√T/ρ. -/
@[evidence proved "proposition-c.1-decreasing"]
theorem dual_has_low_regret {m : Market R} (hm : m.Valid) {rho : R} (hrho : 0 < rho ∧ rho ≤ 1)
    {T : Nat} (rounds : 0 < T) {paid : Nat → R} (payments : ∀ t < T, 0 ≤ paid t ∧ paid t ≤ m.demand)
    {fixed : R} (inside : 0 ≤ fixed ∧ fixed ≤ 1 / rho) :
    let M : R := m.demand
    let excess (t : Nat) := paid t - rho * M
    let lost (rate : Nat → R) := ∑ t < T, excess t * (fixed - descent (1 / rho) rate excess t)
    (∀ rate : Nat → R, (∀ t, 0 < rate (t + 1)) → (∀ t, rate (t + 2) ≤ rate (t + 1)) →
      lost rate ≤ 1 / (2 * rate T * (rho * rho)) + M * M / 2 * ∑ t < T, rate (t + 1)) ∧
    lost (dualRate m rho) ≤ 3 * M * sqrt (T : R) / (2 * rho) :=
  ⟨fun _ positive falling => dual_regret_le ⟨positive, falling⟩ hrho payments inside rounds,
    descent_regret_le_at_dualRate hm hrho.1 inside rounds fun t ht =>
      excess_bounds hrho (payments t ht)⟩

example := dual_has_low_regret (R := R) Example.market_valid Example.half_bounds (T := 100)
  (by decide) (paid := fun t => (t % 3 : Nat)) (fixed := 1)
  (fun t _ => ⟨cast_nonneg _, cast_le (Nat.le_of_lt_succ (Nat.mod_lt t (by decide)))⟩) (by grind)

/-- With full information or known contexts, the expected regret in utility less λ_t times payment,
over the rounds before the budget stops, is at most R_P.
This is the case of Algorithm 2's own λ_t, with competing bids that are fixed in advance. -/
@[evidence step "lemma-c.4-constants"]
theorem primal_has_low_regret {g : Game R} (hm : g.market.Valid)
    (hc : ValidContexts g.market g.contexts) (positive : ∀ t, 0 < g.rate (t + 1))
    (falling : ∀ t, g.rate (t + 2) ≤ g.rate (t + 1)) {T : Nat} (rounds : 0 < T) {policy : Policy R}
    (valid : IsPolicy g policy) :
    let c := g.toSetting; let M : R := g.market.demand
    let primal (V : R) := lossScale c * (logBids g.market / g.rate T + V * ∑ t < T, g.rate (t + 1))
    pricedRegret g (full c) policy T ≤ primal (M * M) ∧
    pricedRegret g (banditKnown c g.contexts) policy T ≤ primal (M * unionEdgeCount g) :=
  ⟨full_pricedRegret_le hm hc ⟨positive, falling⟩ valid rounds,
    known_pricedRegret_le hm hc ⟨positive, falling⟩ valid rounds⟩

example := primal_has_low_regret (g := Example.game R (some (Example.budget R)))
  Example.market_valid Example.contexts_valid (fun _ => Example.rate_pos _) Example.rate_falls
  (T := 100) (by decide) Example.zero_isPolicy

/-- With full information or known contexts, Algorithm 2 never overspends, and it earns the share ρ
of any policy's utility less M/ρ + 1.5·M·√T/ρ + R_P, which at the default rate is of order √T. -/
@[evidence proved "theorem-4.1-constants"]
theorem budgeted_learner_earns_its_share {g : Game R} (hm : g.market.Valid)
    (hc : ValidContexts g.market g.contexts) {rho : R} {T : Nat}
    (budgeted : g.budget = some ⟨rho, T⟩)
    (hrho : 0 < rho ∧ rho < 1) (rounds : 0 < T) (positive : ∀ t, 0 < g.rate (t + 1))
    (falling : ∀ t, g.rate (t + 2) ≤ g.rate (t + 1)) {policy : Policy R}
    (valid : IsPolicy g policy) :
    let c := g.toSetting; let M : R := g.market.demand; let L := logBids g.market
    let succeeds (learner : Learner R) (V : R) :=
      let primal := L / g.rate T + V * ∑ t < T, g.rate (t + 1)
      (∀ t, ∀ p ∈ states g learner t, p.1.spent ≤ rho * M * T) ∧
      rho * policyUtility g policy T - expectedUtility g learner T ≤
        M / rho + 3 * M * sqrt (T : R) / (2 * rho) + (1 + g.market.alpha + 1 / rho) * primal ∧
      (g.market.tick ≤ 1 → g.rate = decaying (sqrt (L / V)) → primal ≤ 3 * sqrt (L * V * T))
    succeeds (full c) (M * M) ∧ succeeds (banditKnown c g.contexts) (M * unionEdgeCount g) := by
  intro c M L succeeds
  have either {learner V} (plays : PlaysStrategies g.market learner) (hV : 0 < V)
      (primal : ∀ policy, IsPolicy g policy → pricedRegret g learner policy T ≤
        lossScale c * (L / g.rate T + V * ∑ t < T, g.rate (t + 1))) : succeeds learner V :=
    ⟨fun _ _ h => (reaches_of_mem_states hc h).elim fun _ reached =>
        reached.spent_le_budget plays budgeted (le_of_lt hrho.1),
      dualCap_of_budget budgeted hrho ▸
        budget_regret_le hm hc plays budgeted hrho rounds primal valid,
      fun fine rate => rate ▸ default_tuned_le hm fine hV rounds⟩
  have demand : 0 < M := cast_pos hm.demand_pos
  exact ⟨either full_playsStrategies (mul_pos demand demand) fun _ valid =>
      full_pricedRegret_le hm hc ⟨positive, falling⟩ valid rounds,
    either banditKnown_playsStrategies (mul_pos demand (cast_pos (unionEdgeCount_pos hm hc)))
      fun _ valid => known_pricedRegret_le hm hc ⟨positive, falling⟩ valid rounds⟩

example := budgeted_learner_earns_its_share (g := Example.game R (some (Example.budget R)))
  Example.market_valid Example.contexts_valid rfl (by grind) (by decide)
  (fun _ => Example.rate_pos _) Example.rate_falls Example.zero_isPolicy

/-! ## Bandit feedback with unknown contexts: the printed learner, and our repair

The printed learner plays Eqs. (14), (30) and (31), as Algorithms 3 and 6 do once their slips are
mended. Its tuned rates count Ē over the edges that the source reaches. -/

/-- In one game with one unit and three bids, the learner of Eqs. (14), (30) and (31) has expected
regret of at least T/8 at the tuned rates once T is a million, and so it passes every multiple of
the theorem's bound. -/
@[evidence counterexample "theorem-3.4"]
theorem printed_learner_has_linear_regret :
    let m : Market R := Trap.market
    let paperL := m.demand * log (1 / m.tick)
    -- The game and the policy are within the paper's model.
    (m.Valid ∧ 0 < m.tick ∧ m.tick < 1 ∧ ∀ (rate : Nat → R) budget,
      let g := Trap.game rate budget
      ValidContexts m g.contexts ∧ IsPolicy g Trap.policy) ∧
    -- Any rates between `least` and the tuned δ²/Ē.
    (∀ (δ least : R) (rate : Nat → R) (T : Nat), 0 < δ ∧ δ < 1 / 8 → 0 < least → 0 < T →
      (∀ t < T, least ≤ rate (t + 1) ∧ rate (t + 1) ≤ printedEta m δ) →
      (T - δ * T - 1 / (least * (1 / 8 - δ))) / 4 ≤ Trap.printedRegret rate δ T) ∧
    -- The paper's tuned rates, and the default rates of our code.
    (∀ L, L = paperL ∨ L = logBids m → ∀ T : Nat, 1000000 ≤ T →
      let δ := printedDelta m L T
      (T : R) / 8 ≤ Trap.printedRegret (fun _ => printedEta m δ) δ T) ∧
    -- No constant C will do, although the rates meet the theorem's conditions.
    (∀ C T : Nat, 1000000 * ((C + 1) * (C + 1) * (C + 1)) ≤ T →
      let δ := printedDelta m paperL T; let η := printedEta m δ
      (0 < δ ∧ δ ≤ 1) ∧ (0 < η ∧ η ≤ δ / (m.demand * superEdgeCount m)) ∧
      C * printedBound (Trap.game (fun _ => η) none).toSetting δ T <
        Trap.printedRegret (fun _ => η) δ T) :=
  ⟨⟨Trap.market_valid, Trap.tick_bounds.1, Trap.tick_bounds.2,
      fun _ _ => ⟨Trap.contexts_valid, Trap.policy_valid⟩⟩,
    fun δ _ _ _ hδ positive rounds between =>
      Trap.printedRegret_ge hδ positive rounds (Trap.printedEta_eq δ ▸ between),
    fun _ hL _ => Trap.tuned_regret_ge
      (hL.elim (· ▸ Trap.paper_log_bounds) (· ▸ Trap.logBids_bounds)),
    fun C _ => Trap.tuned_regret_gt C⟩

example := (printed_learner_has_linear_regret (R := R)).2.2.2 9 1000000000 (by decide)

/-- With the game, the learner and the tuned rates that refute Theorem 3.4,
Algorithm 2 with ρ ≥ 3/4 falls short of its share by at least T/16 once T is a million. -/
@[evidence counterexample "theorem-4.1"]
theorem budgeted_printed_learner_misses_its_share {rho : R} (large : 3 / 4 ≤ rho) {T : Nat}
    (long : 1000000 ≤ T) {L : R}
    (tuned : let m : Market R := Trap.market; L = m.demand * log (1 / m.tick) ∨ L = logBids m) :
    let m : Market R := Trap.market; let δ := printedDelta m L T
    let g := Trap.game (fun _ => printedEta m δ) (some ⟨rho, T⟩)
    -- The policy keeps to ρ·M in every round, so OPT is at least its utility on every reading.
    (∀ (v : Values R) t, payment m (Trap.policy v) (g.competing t) ≤ rho * m.demand) ∧
    (T : R) / 16 ≤ rho * policyUtility g Trap.policy T -
      expectedUtility g (banditUnknownPrinted g.toSetting δ) T :=
  ⟨fun v _ => Trap.policy_keeps_budget large v,
    Trap.tuned_share_missed (tuned.elim (· ▸ Trap.paper_log_bounds) (· ▸ Trap.logBids_bounds))
      long large⟩

example := budgeted_printed_learner_misses_its_share (R := R) (le_refl _) (Nat.le_refl _) (.inl rfl)

/-- With the game, the learner and the tuned rates that refute Theorem 3.4, Algorithm 2's own λ_t,
3/4 ≤ ρ < 1 and T at least a million, the expected regret in utility less λ_t times payment, over
the rounds before the budget stops, is at least T/16 less a term of order √T. -/
@[evidence counterexample "lemma-c.4" "eq-36"]
theorem printed_learner_has_linear_primal_regret {rho : R} (hrho : 3 / 4 ≤ rho ∧ rho < 1) {T : Nat}
    (long : 1000000 ≤ T) {L : R}
    (tuned : let m : Market R := Trap.market; L = m.demand * log (1 / m.tick) ∨ L = logBids m)
    (bound : R) :
    let m : Market R := Trap.market; let M : R := m.demand; let δ := printedDelta m L T
    let g := Trap.game (fun _ => printedEta m δ) (some ⟨rho, T⟩)
    let learner := banditUnknownPrinted g.toSetting δ
    (∀ policy, IsPolicy g policy → pricedRegret g learner policy T ≤ bound) →
      (T : R) / 16 ≤ M / rho + 3 * M * sqrt (T : R) / (2 * rho) + bound := by
  intro m M δ g learner bounded
  have hL : 1 / 2 ≤ L ∧ L ≤ 4 / 3 :=
    tuned.elim (· ▸ Trap.paper_log_bounds) (· ▸ Trap.logBids_bounds)
  have ⟨positive, small, _⟩ := Trap.printedDelta_small (k := 1) hL Nat.one_pos long
  have one : ((1 : Nat) : R) = 1 := Lean.Grind.Semiring.natCast_one
  have plays : PlaysStrategies g.market learner :=
    printed_playsStrategies Trap.market_valid (le_of_lt positive) (by grind only)
  exact le_trans (Trap.tuned_share_missed hL long hrho.1)
    (budget_regret_le (g := g) (b := ⟨rho, T⟩) Trap.market_valid Trap.contexts_valid plays rfl
      ⟨by grind only, hrho.2⟩ (by show 0 < T; omega) bounded Trap.policy_valid)

example := printed_learner_has_linear_primal_regret (R := R) (rho := 3 / 4) (by grind)
  (Nat.le_refl _) (.inl rfl)

/-- For any finite distribution of contexts, the repair's expected regret is at most
(1+α)·(L/η_T + M·A²/δ·Σ η_t + 4√(MAT)) + δMT, which at the default rates is of order T^(2/3). -/
@[evidence proved "repair-1"]
theorem repair_has_low_regret {g : Game R} (hm : g.market.Valid)
    (hc : ValidContexts g.market g.contexts) (unlimited : g.budget = none) {δ : R}
    (hδ : 0 < δ ∧ δ ≤ 1) (positive : ∀ t, 0 < g.rate (t + 1))
    (falling : ∀ t, g.rate (t + 2) ≤ g.rate (t + 1)) {T : Nat} (rounds : 0 < T) {policy : Policy R}
    (valid : IsPolicy g policy) :
    let m := g.market; let M : R := m.demand; let A : R := (pairs m).length
    let H := logBids m / g.rate T + M * A * A / δ * ∑ t < T, g.rate (t + 1)
    let lost := regret g (banditUnknown g.toSetting δ) policy T
    lost ≤ (1 + m.alpha) * (H + 4 * sqrt (M * A * T)) + δ * M * T ∧
    -- The default rates.
    (m.tick ≤ 1 → δ = atMostOne (repairedRoot m T) → (g.rate = fun _ => repairedEta m δ T) →
      lost ≤ 3 * repairedRoot m T * M * T + (1 + m.alpha) * (4 * sqrt (M * A * T))) := by
  have any := Repair.pricedRegret_le hm hc hδ valid ⟨positive, falling⟩ rounds
  have tuned := fun fine => Repair.default_pricedRegret_le (δ := δ) hm hc valid fine rounds
  simp only [lossScale, dualCap_of_no_budget unlimited, Lean.Grind.Semiring.add_zero,
    Lean.Grind.Semiring.one_mul,
    ← regret_eq_pricedRegret hc (Repair.playsStrategies hm hδ) unlimited] at any tuned
  exact ⟨any, tuned⟩

example :=
  have delta := Repair.default_delta_bounds (Example.market R) 100000
  (repair_has_low_regret (g := { Example.game R none with rate := fun _ => repairedEta _ _ 100000 })
    Example.market_valid (Example.contexts_valid (limit := none)) rfl delta (fun _ => sqrt_pos _)
    (fun _ => le_refl _) (T := 100000) (by decide) (policy := fun _ => zeroBid (Example.market R))
    (Example.zero_isPolicy (limit := none))).2 Example.half_bounds.2 rfl rfl

/-- Inside Algorithm 2, the repair earns the share ρ of any policy's utility, less an amount that at
the default rates is of order T^(2/3)/ρ. -/
@[evidence proved "repair-1-budget"]
theorem budgeted_repair_earns_its_share {g : Game R} (hm : g.market.Valid)
    (hc : ValidContexts g.market g.contexts) {rho : R} {T : Nat}
    (budgeted : g.budget = some ⟨rho, T⟩) (hrho : 0 < rho ∧ rho < 1) (rounds : 0 < T) {δ : R}
    (hδ : 0 < δ ∧ δ ≤ 1) (positive : ∀ t, 0 < g.rate (t + 1))
    (falling : ∀ t, g.rate (t + 2) ≤ g.rate (t + 1)) {policy : Policy R}
    (valid : IsPolicy g policy) :
    let m := g.market; let M : R := m.demand; let A : R := (pairs m).length
    let H := logBids m / g.rate T + M * A * A / δ * ∑ t < T, g.rate (t + 1)
    let pacing := M / rho + 3 * M * sqrt (T : R) / (2 * rho)
    let scale := 1 + m.alpha + 1 / rho
    let lost := rho * policyUtility g policy T - expectedUtility g (banditUnknown g.toSetting δ) T
    lost ≤ pacing + (scale * (H + 4 * sqrt (M * A * T)) + (1 + 1 / rho) * δ * M * T) ∧
    -- The default rates.
    (m.tick ≤ 1 → δ = atMostOne (repairedRoot m T) → (g.rate = fun _ => repairedEta m δ T) →
      lost ≤ pacing +
        ((1 + 1 / rho) * (3 * repairedRoot m T * M * T) + scale * (4 * sqrt (M * A * T)))) := by
  have paced {primal : R} bounded := budget_regret_le (primal := primal) hm hc
    (Repair.playsStrategies (c := g.toSetting) hm hδ) budgeted hrho rounds bounded valid
  rw [← dualCap_of_budget budgeted hrho]
  exact ⟨paced fun _ valid => Repair.pricedRegret_le hm hc hδ valid ⟨positive, falling⟩ rounds,
    fun fine delta rate => paced fun _ valid =>
      Repair.default_pricedRegret_le hm hc valid fine rounds delta rate⟩

example := budgeted_repair_earns_its_share (g := Example.game R (some (Example.budget R)))
  Example.market_valid Example.contexts_valid rfl (by grind) (by decide) Example.half_bounds
  (fun _ => Example.rate_pos _) Example.rate_falls Example.zero_isPolicy

end Paybid
