import Paybid.Proofs.Counting
import Paybid.Proofs.Estimates
import Paybid.Proofs.EveryRun

/-!
# Theorem 3.3 and Lemma C.4 with bandit feedback and a known distribution of contexts

On every run, Hedge's regret in estimates is bounded by their second moments. The estimates are
unbiased, and averaged over the contexts each edge adds at most M to a second moment.
-/

namespace Paybid
open Lean.Grind

variable {R : Type} [Numbers R] {g : Game R} {s : State R} {v : Values R} {bid : Bid}
variable {policy : Policy R} {T : Nat}

local notation:max "known" g:max => banditKnown (Game.toSetting g) (Game.contexts g)
local notation:max "estimate" g:max => charged (Game.toSetting g) (known g)

theorem mem_unionEdges {e : Edge} :
    e ∈ unionEdges g ↔ ∃ p ∈ g.contexts, e ∈ edges g.market p.1 := by
  simp only [unionEdges, List.mem_eraseDups, List.mem_flatMap]

theorem unionEdgeCount_pos (hm : g.market.Valid) (hc : ValidContexts g.market g.contexts) :
    0 < unionEdgeCount g := by
  obtain ⟨p, member⟩ := List.exists_mem_of_ne_nil g.contexts fun empty =>
    ne_of_gt zero_lt_one (empty ▸ hc.total).symm
  have zero := zeroBid_isStrategy (hc.values p member)
  obtain ⟨e, on⟩ := List.exists_mem_of_length_pos (l := pathOf g.market (zeroBid g.market))
    (by rw [length_pathOf, zero.length_eq]; exact hm.demand_pos)
  exact Nat.lt_add_right _
    (List.length_pos_of_mem (mem_unionEdges.mpr ⟨p, member, mem_edges_of_mem_pathOf zero on⟩))

theorem unionEdgeCount_le_super (hc : ValidContexts g.market g.contexts) :
    unionEdgeCount g ≤ superEdgeCount g.market := by
  refine Nat.add_le_add ((nodup_eraseDups _).length_le_of_subset fun _ h => ?_)
    ((nodup_eraseDups _).length_le_of_subset fun _ h => ?_) <;>
    obtain ⟨p, member, inside⟩ := List.mem_flatMap.mp (List.mem_eraseDups.mp h)
  · exact edges_subset_super (hc.values p member) inside
  · exact nodes_subset_super (hc.values p member) (Nat.le_refl _) inside

/-- A strategy's estimate is unbiased. -/
theorem expect_estimate (hm : g.market.Valid) (hc : ValidContexts g.market g.contexts)
    (left : active g.toSetting s) {p : Values R × R} (member : p ∈ g.contexts)
    (h : IsStrategy g.market p.1 bid) :
    (expect (comingRound g (known g) s) fun round =>
        estimate g s round p.1 bid) =
      (g.market.demand - pricedUtility g.market s.dual p.1 bid (g.competing (s.rounds + 1)))
        / lossScale g.toSetting := by
  rw [pricedUtility, lossScale, ← pathWeight_pacedLoss hm h]
  simp only [charged, if_pos left, pathWeight, expect_sum]
  exact sum_congr fun e on => known_estimate_mean hm hc left member (mem_edges_of_mem_pathOf h on)

/-- A sum over a path, as a sum over any list of distinct edges that includes it. -/
private theorem sum_path_eq {path all : List Edge} (distinct : path.Nodup) (allDistinct : all.Nodup)
    (inside : path ⊆ all) (f : Edge → R) :
    sumOver path f = ∑ e ∈ all, indicator (e ∈ path) * f e := by
  have same : path.Perm (all.filter (· ∈ path)) :=
    (List.perm_ext_iff_of_nodup distinct (allDistinct.filter _)).mpr fun e => by
      simpa using @inside e
  rw [sum_perm same, sum_filter]
  exact sum_congr fun e _ => by
    by_cases on : e ∈ path <;> simp [indicator, on, Semiring.one_mul, Semiring.zero_mul]

/-- By Cauchy–Schwarz and Eq. (27), a strategy's second moment is at most M·Σ 1/q over its edges. -/
theorem expect_estimate_square_le (hm : g.market.Valid) (hc : ValidContexts g.market g.contexts)
    (left : active g.toSetting s) (hdual : 0 ≤ s.dual ∧ s.dual ≤ dualCap g.toSetting)
    {p : Values R × R} (member : p ∈ g.contexts) (h : IsStrategy g.market p.1 bid) :
    (expect (comingRound g (known g) s) fun round =>
      estimate g s round p.1 bid * estimate g s round p.1 bid)
      ≤ g.market.demand * ∑ e ∈ unionEdges g,
          indicator (e ∈ pathOf g.market bid) *
            (1 / overallEdgeChance g.toSetting g.contexts s e) := by
  simp only [charged, if_pos left, pathWeight]
  refine le_trans ((isDist_comingRound hc banditKnown_playsStrategies).expect_le_expect
    (g := fun round => (pathOf g.market bid).length * ∑ e ∈ pathOf g.market bid,
      (known g).charge s round p.1 e * (known g).charge s round p.1 e)
    fun _ _ => sum_mul_self_le_length _ _) ?_
  rw [expect_mul_left, expect_sum, length_pathOf, h.length_eq,
    ← sum_path_eq (all := unionEdges g) nodup_pathOf (nodup_eraseDups _) fun e on =>
      mem_unionEdges.mpr ⟨p, member, mem_edges_of_mem_pathOf h on⟩]
  exact mul_le_mul_left (sum_le_sum fun e on =>
    known_estimate_square hm hc left hdual member (mem_edges_of_mem_pathOf h on)) (cast_nonneg _)

/-- Averaged over the context and Hedge's draw, each edge's 1/q meets its own chance q. -/
theorem second_moment_le (hm : g.market.Valid) (hc : ValidContexts g.market g.contexts)
    (left : active g.toSetting s) (hdual : 0 ≤ s.dual ∧ s.dual ≤ dualCap g.toSetting) :
    (expect g.contexts fun v => expect (hedgeBids g.toSetting s v) fun bid =>
        expect (comingRound g (known g) s) fun round =>
          estimate g s round v bid * estimate g s round v bid)
      ≤ g.market.demand * unionEdgeCount g := by
  refine le_trans ?_ (mul_le_mul_left (cast_le (Nat.le_add_right _ _)) (cast_nonneg _))
  refine le_trans (hc.isDist.expect_le_expect
    (g := fun v => expect (hedgeBids g.toSetting s v) fun bid => g.market.demand *
      ∑ e ∈ unionEdges g,
        indicator (e ∈ pathOf g.market bid) * (1 / overallEdgeChance g.toSetting g.contexts s e))
    fun p member =>
      have over := hedgeBids_overStrategies (s := s) (hc.values p member)
      over.isDist.expect_le_expect fun b hb =>
        expect_estimate_square_le hm hc left hdual member (over.isStrategy b hb)) (le_of_eq ?_)
  simp only [expect_mul_left, expect_sum, expect_mul_right]
  rw [sum_congr (g := fun _ => 1) fun e he => ?_, sum_const, Semiring.mul_one]
  obtain ⟨p, member, he⟩ := mem_unionEdges.mp he
  exact (CommSemiring.mul_comm _ _).trans (div_mul_cancel 1 (overallEdgeChance_pos hc member he))

/-- One round's term in Hedge's bound on the estimates, averaged over the contexts. -/
private def estimatedLead (g : Game R) (policy : Policy R) (η : R) (s : State R)
    (round : Round R) : R :=
  let loss := estimate g s round
  expect g.contexts fun v => expect (hedgeBids g.toSetting s v) (loss v) - loss v (policy v)
    - η * expect (hedgeBids g.toSetting s v) fun bid => loss v bid * loss v bid

/-- Eq. (28), on every run. -/
private theorem sum_estimatedLead_le (hm : g.market.Valid) (hc : ValidContexts g.market g.contexts)
    (rates : Decreasing fun t => g.rate (t + 1)) (valid : IsPolicy g policy) (run : Nat → Round R) :
    ∑ t < T, estimatedLead g policy (g.rate (t + 1)) (stateAfter g.toSetting (known g) run t) (run t)
      ≤ logBids g.market / g.rate (T - 1 + 1) := by
  simp only [estimatedLead, ← expect_sum]
  refine hc.isDist.expect_le fun p member => ?_
  have hv := hc.values p member
  have hedge := Hedge.regret_le_second_moments (loss := runLoss g.toSetting (known g) run p.1)
    (T := T)
    rates (fun t _ bid hb => by
      simp only [charged]
      split
      · exact sum_nonneg fun e on => known_estimate_nonneg hm hc (dual_bounds_stateAfter t) hv
          (mem_edges_of_mem_pathOf (mem_strategies.mp hb) on) _
      · exact le_refl _) (mem_strategies.mpr (valid p member))
  simp only [expect_hedgeBids_stateAfter, sum_sub]
  refine le_trans ?_ (div_le_div_right (log_strategies_le hv) (le_of_lt (rates.pos (T - 1))))
  exact (show ∀ a b c : R, a ≤ b + c → a - c ≤ b by clear hedge; grind) _ _ _ hedge

private theorem pricedLead_le (hm : g.market.Valid) (hc : ValidContexts g.market g.contexts)
    (valid : IsPolicy g policy) (hdual : 0 ≤ s.dual ∧ s.dual ≤ dualCap g.toSetting) {η : R}
    (hη : 0 ≤ η) :
    (expect g.contexts fun v =>
        pricedLead g.toSetting (known g) s (g.competing (s.rounds + 1)) v (policy v))
      ≤ lossScale g.toSetting * (expect (comingRound g (known g) s) (estimatedLead g policy η s)
        + g.market.demand * unionEdgeCount g * η) := by
  have scale : 0 < lossScale g.toSetting := lossScale_pos hm (dualCap_nonneg _)
  unfold estimatedLead
  by_cases left : active g.toSetting s
  case neg =>
    unfold charged
    simp only [pricedLead, if_neg left, Semiring.mul_zero, expect_zero, AddCommGroup.sub_self,
      AddCommMonoid.zero_add]
    exact mul_nonneg (le_of_lt scale) (mul_nonneg (mul_nonneg (cast_nonneg _) (cast_nonneg _)) hη)
  have unbiased : (expect g.contexts fun v =>
        pricedLead g.toSetting (known g) s (g.competing (s.rounds + 1)) v (policy v)) =
      lossScale g.toSetting * expect g.contexts fun v =>
        (expect (hedgeBids g.toSetting s v) fun bid =>
          expect (comingRound g (known g) s) fun round => estimate g s round v bid)
        - expect (comingRound g (known g) s) fun round => estimate g s round v (policy v) := by
    rw [← expect_mul_left]
    refine expect_congr fun p member => ?_
    have over := hedgeBids_overStrategies (s := s) (hc.values p member)
    rw [expect_estimate hm hc left member (valid p member), expect_congr (d := hedgeBids ..)
      (g := fun bid => (g.market.demand - pricedUtility g.market s.dual p.1 bid
        (g.competing (s.rounds + 1))) / lossScale g.toSetting)
      fun b hb => expect_estimate hm hc left member (over.isStrategy b hb)]
    have := ne_of_gt scale
    simp only [pricedLead, if_pos left, banditKnown, expect_div, expect_sub,
      over.isDist.expect_const]
    grind
  rw [unbiased, expect_comm (comingRound ..)]
  refine mul_le_mul_left ?_ (le_of_lt scale)
  have moment := mul_le_mul_left (second_moment_le hm hc left hdual) hη
  simp only [expect_sub, expect_mul_left]
  simp only [fun v => expect_comm (comingRound g (known g) s) (hedgeBids g.toSetting s v)]
  clear unbiased; grind

/-- Lemma C.4 with a known distribution of contexts. -/
theorem known_pricedRegret_le (hm : g.market.Valid) (hc : ValidContexts g.market g.contexts)
    (rates : Decreasing fun t => g.rate (t + 1)) (valid : IsPolicy g policy) (rounds : 0 < T) :
    pricedRegret g (banditKnown g.toSetting g.contexts) policy T
      ≤ lossScale g.toSetting * (logBids g.market / g.rate T
        + g.market.demand * unionEdgeCount g * ∑ t < T, g.rate (t + 1)) := by
  have plays := banditKnown_playsStrategies (c := g.toSetting) (contexts := g.contexts)
  have hedge := expected_le_of_every_run (T := T) hc plays
    (fun t => estimatedLead g policy (g.rate (t + 1))) fun run _ =>
      sum_estimatedLead_le hm hc rates valid run
  rw [Nat.sub_add_cancel rounds] at hedge
  refine le_trans ?_ (mul_le_mul_left (add_le_add hedge (le_refl _))
    (le_of_lt (lossScale_pos hm (dualCap_nonneg _))))
  rw [← sum_mul_left, ← sum_add, ← sum_mul_left]
  refine sum_le_sum fun t _ => ?_
  have dist := isDist_states hc plays t
  rw [← dist.expect_const (_ * g.rate (t + 1)), ← expect_add, ← expect_mul_left]
  refine dist.expect_le_expect fun p member => ?_
  simpa only [rounds_of_mem_states member, lossScale] using
    pricedLead_le hm hc valid (dual_bounds_of_mem_states hc member) (le_of_lt (rates.pos t))

/-- Theorem 3.3. -/
theorem known_regret_le (hm : g.market.Valid) (hc : ValidContexts g.market g.contexts)
    (none : g.budget = none) (rates : Decreasing fun t => g.rate (t + 1))
    (valid : IsPolicy g policy) (rounds : 0 < T) :
    regret g (banditKnown g.toSetting g.contexts) policy T
      ≤ (1 + g.market.alpha) * (logBids g.market / g.rate T
        + g.market.demand * unionEdgeCount g * ∑ t < T, g.rate (t + 1)) := by
  rw [regret_eq_pricedRegret hc banditKnown_playsStrategies none, ← lossScale_of_no_budget none]
  exact known_pricedRegret_le hm hc rates valid rounds

end Paybid
