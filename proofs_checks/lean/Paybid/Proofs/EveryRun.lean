import Paybid.Model.Regret
import Paybid.Proofs.Runs

/-!
# One run at a time

On one run, a context's distributions are Hedge's on what the rounds charged. A bound that holds on
every run holds in expectation.
-/

namespace Paybid
open Lean.Grind

variable {R : Type} [Numbers R] {c : Setting R} {g : Game R} {learner : Learner R}
variable {run : Nat → Round R} {T : Nat}

@[simp] theorem rounds_stateAfter (t : Nat) : (stateAfter c learner run t).rounds = t := by
  induction t with
  | zero => rfl
  | succ t ih => exact congrArg (· + 1) ih

theorem dual_bounds_stateAfter (t : Nat) :
    0 ≤ (stateAfter c learner run t).dual ∧ (stateAfter c learner run t).dual ≤ dualCap c := by
  induction t with
  | zero => exact ⟨le_refl _, dualCap_nonneg c⟩
  | succ t ih =>
    simp only [stateAfter, update, nextDual]
    split
    · split
      · exact ⟨le_refl _, dualCap_nonneg c⟩
      · exact project_bounds (dualCap_nonneg c) _
    · exact ih

/-- What a round adds to a bid's total in a context. -/
def charged (c : Setting R) (learner : Learner R) (s : State R) (round : Round R) (v : Values R)
    (bid : Bid) : R :=
  if active c s then pathWeight (learner.charge s round v) (pathOf c.market bid) else 0

/-- The losses that Hedge sees in a context, round by round. -/
abbrev runLoss (c : Setting R) (learner : Learner R) (run : Nat → Round R) (v : Values R)
    (t : Nat) : Bid → R :=
  charged c learner (stateAfter c learner run t) (run t) v

theorem total_stateAfter (v : Values R) (bid : Bid) (t : Nat) :
    pathWeight ((stateAfter c learner run t).total v) (pathOf c.market bid)
      = Hedge.total (runLoss c learner run v) t bid := by
  induction t with
  | zero => exact sum_zero _
  | succ t ih =>
    simp only [Hedge.total_succ, ← ih]
    refine (sum_add ..).trans (congrArg _ ?_)
    simp only [charged, pathWeight]
    split
    · rfl
    · exact sum_zero _

theorem expect_hedgeBids_stateAfter (v : Values R) (t : Nat) (f : Bid → R) :
    expect (hedgeBids c (stateAfter c learner run t) v) f =
      Hedge.mean (strategies c.market v) (c.rate (t + 1))
        (Hedge.total (runLoss c learner run v) t) f := by
  simp only [hedgeBids, total_stateAfter, rounds_stateAfter, Hedge.expect_hedge]

/-- Each of the run's first `T` rounds is one that the game can draw. -/
def Possible (g : Game R) (learner : Learner R) (run : Nat → Round R) (T : Nat) : Prop :=
  ∀ t < T, ∃ r ∈ comingRound g learner (stateAfter g.toSetting learner run t), r.1 = run t

theorem Possible.round (h : Possible g learner run T) {t : Nat} (ht : t < T) :
    ∃ context ∈ g.contexts,
      ∃ drawn ∈ play g.toSetting learner (stateAfter g.toSetting learner run t) context.1,
        run t = cleared g.market context.1 drawn.1 (g.competing (t + 1)) := by
  obtain ⟨r, member, same⟩ := h t ht
  simpa only [same, rounds_stateAfter] using mem_comingRound member

/-- A possible run goes on with any round that the game can draw. -/
private theorem Possible.extend (h : Possible g learner run T) {r : Round R × R}
    (member : r ∈ comingRound g learner (stateAfter g.toSetting learner run T)) :
    ∃ longer, Possible g learner longer (T + 1) ∧ longer T = r.1 ∧ (∀ t < T, longer t = run t) ∧
      ∀ t ≤ T, stateAfter g.toSetting learner longer t = stateAfter g.toSetting learner run t := by
  let longer t := if t < T then run t else r.1
  have last : longer T = r.1 := if_neg (Nat.lt_irrefl T)
  have earlier (t) (ht : t < T) : longer t = run t := if_pos ht
  have same (t) (ht : t ≤ T) :
      stateAfter g.toSetting learner longer t = stateAfter g.toSetting learner run t := by
    induction t with
    | zero => rfl
    | succ t ih => rw [stateAfter, stateAfter, ih (by omega), earlier t ht]
  refine ⟨longer, fun t ht => ?_, last, earlier, same⟩
  rw [same t (by omega)]
  rcases Nat.lt_succ_iff_lt_or_eq.mp ht with ht | rfl
  · exact earlier t ht ▸ h t ht
  · exact ⟨r, member, last.symm⟩

/-- For the induction, `final` stands for what the later rounds are expected to add. -/
private theorem expected_le_with_final (hc : ValidContexts g.market g.contexts)
    (plays : PlaysStrategies g.market learner) (f : Nat → State R → Round R → R)
    (final : State R → R) {bound : R}
    (every : ∀ run, Possible g learner run T →
      ∑ t < T, f t (stateAfter g.toSetting learner run t) (run t)
        + final (stateAfter g.toSetting learner run T) ≤ bound) :
    (∑ t < T, expect (states g learner t) fun s => expect (comingRound g learner s) (f t s))
      + expect (states g learner T) final ≤ bound := by
  induction T generalizing final with
  | zero =>
    rw [states, expect_certain]
    exact every (fun _ => ⟨fun _ => 0, [], 0, []⟩) nofun
  | succ T ih =>
    rw [sum_range_succ, expect_states_succ, Semiring.add_assoc, ← expect_add]
    refine ih _ fun run possible => ?_
    have dist := isDist_comingRound (s := stateAfter g.toSetting learner run T) hc plays
    rw [← dist.expect_const (sumOver _ _), ← expect_add, ← expect_add]
    refine dist.expect_le fun r member => ?_
    obtain ⟨longer, possible, last, earlier, same⟩ := possible.extend member
    have := every longer possible
    rwa [sum_range_succ, stateAfter, last, same T (Nat.le_refl T), Semiring.add_assoc,
      sum_congr fun t ht => by
        rw [earlier t (List.mem_range.mp ht), same t (Nat.le_of_lt (List.mem_range.mp ht))]] at this

/-- A bound on a sum over the rounds of every possible run is a bound on its expected value. -/
theorem expected_le_of_every_run (hc : ValidContexts g.market g.contexts)
    (plays : PlaysStrategies g.market learner) (f : Nat → State R → Round R → R) {bound : R}
    (every : ∀ run, Possible g learner run T →
      ∑ t < T, f t (stateAfter g.toSetting learner run t) (run t) ≤ bound) :
    (∑ t < T, expect (states g learner t) fun s => expect (comingRound g learner s) (f t s))
      ≤ bound := by
  simpa only [expect_zero, Semiring.add_zero] using
    expected_le_with_final hc plays f (fun _ => 0) (by simpa only [Semiring.add_zero] using every)

theorem lossScale_of_no_budget (none : c.budget = none) : lossScale c = 1 + c.market.alpha := by
  rw [lossScale, dualCap_of_no_budget none, Semiring.add_zero]

theorem pricedUtility_zero (m : Market R) (v : Values R) (bid : Bid) (competing : List Nat) :
    pricedUtility m 0 v bid competing = utility m v bid competing := by
  unfold pricedUtility; grind

theorem pricedLead_of_no_budget (none : c.budget = none) (t : Nat) (competing : List Nat)
    (v : Values R) (best : Bid) :
    pricedLead c learner (stateAfter c learner run t) competing v best =
      utility c.market v best competing -
        expect (play c learner (stateAfter c learner run t) v) fun bid =>
          utility c.market v bid competing := by
  have ⟨low, high⟩ := dual_bounds_stateAfter (c := c) (learner := learner) (run := run) t
  simp only [pricedLead, play, active_of_no_budget none, if_true, pricedUtility_zero,
    Std.le_antisymm (dualCap_of_no_budget none ▸ high) low]

/-- One round's expected utility, in a state that the game reaches after `t` rounds. -/
theorem expect_utility {t : Nat} {p : State R × R} (member : p ∈ states g learner t) :
    (expect (comingRound g learner p.1) fun round =>
        utility g.market round.values round.bid round.competing) =
      expect g.contexts fun v => expect (play g.toSetting learner p.1 v) fun bid =>
        utility g.market v bid (g.competing (t + 1)) := by
  rw [expect_comingRound, rounds_of_mem_states member]; rfl

theorem regret_eq_pricedRegret (hc : ValidContexts g.market g.contexts)
    (plays : PlaysStrategies g.market learner) (none : g.budget = none) (policy : Policy R) :
    regret g learner policy T = pricedRegret g learner policy T := by
  rw [regret, policyUtility, expectedUtility, ← sum_sub]
  refine sum_congr fun t _ => ?_
  rw [← (isDist_states hc plays t).expect_const (expect g.contexts _), ← expect_sub]
  refine expect_congr fun p member => ?_
  simp only [expect_utility member, pricedLead, play, active_of_no_budget none, if_true,
    dual_of_no_budget hc none member, pricedUtility_zero, expect_sub]

end Paybid
