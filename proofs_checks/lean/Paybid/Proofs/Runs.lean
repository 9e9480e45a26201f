import Paybid.Analysis.Chance
import Paybid.Analysis.Hedge
import Paybid.Model.Game
import Paybid.Proofs.Weights
/-! # What holds on every run: bids are strategies, λ stays in range, and the budget is kept -/
namespace Paybid
open Lean.Grind

variable {R : Type} [Numbers R] {c : Setting R} {g : Game R} {learner : Learner R}
variable {m : Market R} {v : Values R} {s : State R} {run : List (Round R)} {delta : R}

/-- A distribution over a context's strategies. -/
structure OverStrategies (m : Market R) (v : Values R) (bids : Dist R Bid) : Prop where
  isDist : IsDist bids
  isStrategy : ∀ p ∈ bids, IsStrategy m v p.1

/-- In every state, the learner's bid is a draw from the context's strategies. -/
def PlaysStrategies (m : Market R) (learner : Learner R) : Prop :=
  ∀ s v, ValidValues m v → OverStrategies m v (learner.bids s v)

theorem hedgeBids_overStrategies (hv : ValidValues c.market v) :
    OverStrategies c.market v (hedgeBids c s v) :=
  ⟨Hedge.isDist_hedge (strategies_ne_nil hv) _ _,
    fun _ h => mem_strategies.mp (Hedge.mem_hedge h).1⟩

theorem OverStrategies.mix_uniform {usual : Dist R Bid} {explored : List Bid}
    (h : OverStrategies m v usual) (nonempty : explored ≠ [])
    (each : ∀ bid ∈ explored, IsStrategy m v bid) (low : 0 ≤ delta) (high : delta ≤ 1) :
    OverStrategies m v (mix delta usual (uniform explored)) := by
  refine ⟨h.isDist.mix (isDist_uniform nonempty) low high, fun q hq => ?_⟩
  rcases List.mem_append.mp hq with hq | hq <;> obtain ⟨p, hp, rfl⟩ := mem_scaled.mp hq
  · exact h.isStrategy p hp
  · obtain ⟨bid, hb, rfl⟩ := List.mem_map.mp hp
    exact each bid hb

theorem full_playsStrategies : PlaysStrategies c.market (full c) :=
  fun _ _ hv => hedgeBids_overStrategies hv

theorem banditKnown_playsStrategies {contexts : Dist R (Values R)} :
    PlaysStrategies c.market (banditKnown c contexts) :=
  fun _ _ hv => hedgeBids_overStrategies hv

theorem printed_playsStrategies (hm : c.market.Valid) (low : 0 ≤ delta) (high : delta ≤ 1) :
    PlaysStrategies c.market (banditUnknownPrinted c delta) := fun _ _ hv =>
  (hedgeBids_overStrategies hv).mix_uniform (pathCover_ne_nil hm hv)
    (fun _ => isStrategy_of_mem_pathCover hv) low high

theorem play_of_active (h : active c s) : play c learner s v = learner.bids s v := if_pos h

theorem play_of_stopped (h : ¬active c s) : play c learner s v = certain (zeroBid c.market) :=
  if_neg h

theorem active_of_no_budget (h : c.budget = none) : active c s := by rw [active, h]

theorem play_overStrategies (plays : PlaysStrategies c.market learner)
    (hv : ValidValues c.market v) : OverStrategies c.market v (play c learner s v) := by
  unfold play
  split
  · exact plays s v hv
  · exact ⟨isDist_certain _, fun _ h => mem_certain.mp h ▸ zeroBid_isStrategy hv⟩

/-! ## Runs -/

theorem dualCap_nonneg (c : Setting R) : 0 ≤ dualCap c := by
  unfold dualCap
  split
  · exact le_refl _
  · split
    · exact le_refl _
    · exact div_nonneg zero_le_one (by grind)

theorem dualCap_of_no_budget (h : c.budget = none) : dualCap c = 0 := by rw [dualCap, h]

theorem project_bounds {cap : R} (h : 0 ≤ cap) (x : R) :
    0 ≤ project cap x ∧ project cap x ≤ cap := by
  unfold project
  grind

theorem Reaches.rounds_eq (h : Reaches c learner run s) : s.rounds = run.length := by
  induction h with
  | start => rfl
  | round _ _ _ _ ih => exact congrArg (· + 1) ih

theorem Reaches.dual_bounds (h : Reaches c learner run s) : 0 ≤ s.dual ∧ s.dual ≤ dualCap c := by
  induction h with
  | start => exact ⟨le_refl _, dualCap_nonneg c⟩
  | round _ _ _ _ ih =>
    simp only [update, nextDual]
    split
    · split
      · exact ⟨le_refl _, dualCap_nonneg c⟩
      · exact project_bounds (dualCap_nonneg c) _
    · exact ih

theorem Reaches.dual_of_no_budget (h : Reaches c learner run s) (none : c.budget = none) :
    s.dual = 0 :=
  Std.le_antisymm (dualCap_of_no_budget none ▸ h.dual_bounds.2) h.dual_bounds.1

theorem Reaches.spent_eq (h : Reaches c learner run s) :
    s.spent = ∑ round ∈ run, payment c.market round.bid round.competing := by
  induction h with
  | start => rfl
  | round _ _ _ _ ih => rw [sum_cons, ← ih]; exact Semiring.add_comm _ _

/-- An active round starts with M or more left and pays at most M. Any other round pays nothing. -/
theorem Reaches.spent_le_budget (h : Reaches c learner run s)
    (plays : PlaysStrategies c.market learner) {budget : Budget R}
    (budgeted : c.budget = some budget) (hrho : 0 ≤ budget.rho) :
    s.spent ≤ budget.total c.market := by
  induction h with
  | start => exact mul_nonneg (mul_nonneg hrho (cast_nonneg _)) (cast_nonneg _)
  | @round _ s v drawn competing _ hv played ih =>
    show s.spent + payment c.market drawn.1 competing ≤ _
    by_cases left : active c s
    · have := payment_le_demand (competing := competing) hv
        ((play_overStrategies plays hv).isStrategy _ played)
      rw [active, budgeted, decide_eq_true_eq] at left
      grind
    · rw [play_of_stopped left] at played
      rwa [mem_certain.mp played, payment_zeroBid, Semiring.add_zero]

/-! ## The game -/

theorem ValidContexts.isDist {contexts : Dist R (Values R)} (h : ValidContexts m contexts) :
    IsDist contexts := ⟨fun p hp => le_of_lt (h.chance_pos p hp), h.total⟩

theorem expect_comingRound (f : Round R → R) :
    expect (comingRound g learner s) f =
      expect g.contexts fun v => expect (play g.toSetting learner s v) fun bid =>
        f (cleared g.market v bid (g.competing (s.rounds + 1))) := by
  simp only [comingRound, expect_andThen, expect_certain]

theorem expect_states_succ (t : Nat) (f : State R → R) :
    expect (states g learner (t + 1)) f =
      expect (states g learner t) fun s =>
        expect (comingRound g learner s) fun round => f (update g.toSetting learner s round) := by
  simp only [states, expect_andThen, expect_certain]

theorem mem_comingRound {r : Round R × R} (h : r ∈ comingRound g learner s) :
    ∃ context ∈ g.contexts, ∃ drawn ∈ play g.toSetting learner s context.1,
      r.1 = cleared g.market context.1 drawn.1 (g.competing (s.rounds + 1)) := by
  obtain ⟨context, hc, _, inner, rfl⟩ := mem_andThen.mp h
  obtain ⟨drawn, hd, _, last, rfl⟩ := mem_andThen.mp inner
  exact ⟨context, hc, drawn, hd, by rw [mem_certain.mp last]⟩

theorem valid_of_mem_comingRound (hc : ValidContexts g.market g.contexts)
    (plays : PlaysStrategies g.market learner) {r : Round R × R} (h : r ∈ comingRound g learner s) :
    ValidValues g.market r.1.values ∧ IsStrategy g.market r.1.values r.1.bid := by
  obtain ⟨context, member, drawn, played, round⟩ := mem_comingRound h
  have hv := hc.values context member
  exact round ▸ ⟨hv, (play_overStrategies plays hv).isStrategy drawn played⟩

theorem mem_states_succ {t : Nat} {q : State R × R} (h : q ∈ states g learner (t + 1)) :
    ∃ p ∈ states g learner t, ∃ r ∈ comingRound g learner p.1,
      q.1 = update g.toSetting learner p.1 r.1 := by
  obtain ⟨p, hp, _, inner, rfl⟩ := mem_andThen.mp h
  obtain ⟨r, hr, _, last, rfl⟩ := mem_andThen.mp inner
  exact ⟨p, hp, r, hr, by rw [mem_certain.mp last]⟩

theorem isDist_comingRound (hc : ValidContexts g.market g.contexts)
    (plays : PlaysStrategies g.market learner) : IsDist (comingRound g learner s) :=
  hc.isDist.andThen fun p hp =>
    (play_overStrategies plays (hc.values p hp)).isDist.andThen fun _ _ => isDist_certain _

theorem isDist_states (hc : ValidContexts g.market g.contexts)
    (plays : PlaysStrategies g.market learner) (t : Nat) : IsDist (states g learner t) := by
  induction t with
  | zero => exact isDist_certain _
  | succ t ih =>
    exact ih.andThen fun _ _ => (isDist_comingRound hc plays).andThen fun _ _ => isDist_certain _

theorem rounds_of_mem_states {t : Nat} {p : State R × R} (h : p ∈ states g learner t) :
    p.1.rounds = t := by
  induction t generalizing p with
  | zero => rw [mem_certain.mp h]; rfl
  | succ t ih =>
    obtain ⟨before, hb, _, _, same⟩ := mem_states_succ h
    rw [same, ← ih hb]; rfl

theorem reaches_of_mem_states (hc : ValidContexts g.market g.contexts) {t : Nat} {p : State R × R}
    (h : p ∈ states g learner t) : ∃ run, Reaches g.toSetting learner run p.1 := by
  induction t generalizing p with
  | zero => exact ⟨[], mem_certain.mp h ▸ .start⟩
  | succ t ih =>
    obtain ⟨before, hb, r, hr, same⟩ := mem_states_succ h
    obtain ⟨context, member, drawn, played, round⟩ := mem_comingRound hr
    obtain ⟨run, reached⟩ := ih hb
    rw [same, round]
    exact ⟨_, reached.round _ (hc.values context member) played⟩

theorem dual_bounds_of_mem_states (hc : ValidContexts g.market g.contexts) {t : Nat}
    {p : State R × R} (h : p ∈ states g learner t) :
    0 ≤ p.1.dual ∧ p.1.dual ≤ dualCap g.toSetting :=
  have ⟨_, reached⟩ := reaches_of_mem_states hc h
  reached.dual_bounds

theorem dual_of_no_budget (hc : ValidContexts g.market g.contexts) (none : g.budget = none)
    {t : Nat} {p : State R × R} (h : p ∈ states g learner t) : p.1.dual = 0 :=
  have ⟨_, reached⟩ := reaches_of_mem_states hc h
  reached.dual_of_no_budget none

end Paybid
